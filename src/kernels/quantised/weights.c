/* Q4_0 and Q8_0 from floats, rounded as by the quantize_row functions of ggml-quants.c. */
#include <math.h>
#include <string.h>

#include "kernels/narrow/int8.h"
#include "kernels/quantised/quantised.h"

/* A block's factor is an fp16, so a row that is too large or too small for those gets a power of
 * two besides. */
static float scale_of(const float *row, ptrdiff_t count)
{
    const uint32_t bits = (uint32_t)largest_bits(row, count, true);
    const float most = float_of(bits);
    if (most == 0 || (most >= 0x1p-8F && most <= 0x1p18F)) return 1;
    /* Small rows grow no more than they must, since their sums grow with them. */
    const float power = float_of(bits < bits_of(FLT_MIN) ? bits_of(FLT_MIN) : bits & INFINITY_BITS);
    return most < 1 ? power * 0x1p6F : power;
}

/* Stores the block's factor, its largest value over `top`, and returns the values over that. A
 * block that is not finite has the factor NaN. */
static void divide(float ratios[GROUP_WEIGHTS], char *to, const float *from, float scale, float top)
{
    float largest = 0;
    for (int l = 0; l < GROUP_WEIGHTS; l++)
        if ((bits_of(from[l]) & MAGNITUDE_BITS) > (bits_of(largest) & MAGNITUDE_BITS))
            largest = from[l];
    const float factor =
        isfinite(largest) ? (top > 0 ? fabsf(largest) : largest) / scale / top : NAN;
    const uint16_t half = to_f16(factor);
    memcpy(to, &half, sizeof half);
    if (isnormal(factor))
        for (int l = 0; l < GROUP_WEIGHTS; l++) ratios[l] = from[l] / scale * (1 / factor);
    else
        memset(ratios, 0, GROUP_WEIGHTS * sizeof *ratios);
}

static void quantise_q8_0(void *memory, const float *from, ptrdiff_t count, float scale)
{
    for (char *to = memory; count > 0; count -= GROUP_WEIGHTS, from += GROUP_WEIGHTS) {
        float ratios[GROUP_WEIGHTS];
        divide(ratios, to, from, scale, 127);
        for (int l = 0; l < GROUP_WEIGHTS; l++)
            to[LAYOUTS[TYPE_Q8_0].low + l] = (char)(int)roundf(ratios[l]);
        to += FORMATS[TYPE_Q8_0].bytes;
    }
}

static void quantise_q4_0(void *memory, const float *from, ptrdiff_t count, float scale)
{
    enum { HALF = GROUP_WEIGHTS / 2 };
    for (char *to = memory; count > 0; count -= GROUP_WEIGHTS, from += GROUP_WEIGHTS) {
        float ratios[GROUP_WEIGHTS];
        divide(ratios, to, from, scale, -8);
        for (int l = 0; l < HALF; l++)
            to[LAYOUTS[TYPE_Q4_0].low + l] = (char)(min((int)(ratios[l] + 8.5F), 15) |
                                                    min((int)(ratios[l + HALF] + 8.5F), 15) << 4);
        to += FORMATS[TYPE_Q4_0].bytes;
    }
}

const struct quantiser mopa_quantiser_generic_q4_0 = {scale_of, quantise_q4_0};
const struct quantiser mopa_quantiser_generic_q8_0 = {scale_of, quantise_q8_0};
