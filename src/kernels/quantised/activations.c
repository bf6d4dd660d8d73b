/* Rounds floats to TYPE_X8, on one SIMD instruction set. */
#include "base/real.h"
#include "kernels/narrow/int8.h"
#include "kernels/quantised/quantised.h"

static void quantise(void *memory, const float *from, ptrdiff_t count, float row_scale)
{
    (void)row_scale;
    for (struct x8 *to = memory; count > 0; count -= GROUP_WEIGHTS, from += GROUP_WEIGHTS, to++) {
        to->scale = int8_scale(from, GROUP_WEIGHTS);
        round_to_int8(to->values, from, GROUP_WEIGHTS, to->scale);
    }
}

const struct quantiser VARIANT(mopa_quantiser) = {.quantise = quantise};
