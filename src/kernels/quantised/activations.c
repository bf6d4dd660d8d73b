/* Rounds floats to TYPE_X8, on one SIMD instruction set. */
#include "base/real.h"
#include "cpu/cache.h"
#include "kernels/narrow/int8.h"
#include "kernels/quantised/quantised.h"

/* Rows come by turns, in pieces too short for a processor to foresee the next. Each scale is a long
 * chain, so they are all found first. */
static void quantise(void *memory, const float *from, ptrdiff_t count, float row_scale)
{
    struct x8 *const to = memory;
    (void)row_scale;
    for (ptrdiff_t l = 0; l < count; l += GROUP_WEIGHTS) {
        const uintptr_t next = (uintptr_t)(from + l) + (uintptr_t)count * sizeof *from;
        __builtin_prefetch((const void *)next, 0, 2);
        __builtin_prefetch((const void *)(next + SHORTEST_LINE), 0, 2);
        to[l / GROUP_WEIGHTS].scale = int8_scale(from + l, GROUP_WEIGHTS);
    }
    for (struct x8 *x = to; count > 0; count -= GROUP_WEIGHTS, from += GROUP_WEIGHTS, x++)
        round_to_int8(x->values, from, GROUP_WEIGHTS, x->scale);
}

const struct quantiser VARIANT(mopa_quantiser) = {.quantise = quantise};
