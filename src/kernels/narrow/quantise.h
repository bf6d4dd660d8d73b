/* The entries of struct quantiser, for each narrow format. The bits of floats' magnitudes are in
 * the order of their values, with infinity and then the NaNs last. */
#pragma once
#include <float.h>

#include "kernels/narrow/format.h"
#include "simd/halves.h"

#if IS_I8

/* NaN unless the row is finite. */
static float scale_of(const float *row, ptrdiff_t count)
{
    int32_t most = 0;
    for (ptrdiff_t l = 0; l < count; l++) {
        const int32_t magnitude = (int32_t)(bits_of(row[l]) & MAGNITUDE_BITS);
        most = magnitude > most ? magnitude : most;
    }
    if (most >= INFINITY_BITS) return __builtin_nanf("");
    if (most == 0) return 1;
    const float scale = float_of((uint32_t)most) / 127;
    if (scale >= FLT_MIN) return scale;
    /* A subnormal scale is coarse, so it must not fall short; the caller's modes may flush it. */
    const float above = scale + FLT_TRUE_MIN;
    return above > 0 ? above : FLT_MIN;
}

static void quantise(void *restrict memory, const float *restrict from, ptrdiff_t count,
                     float scale)
{
    narrow *to = memory;
    const float rounder = 0x1.8p23F; /* its last place is 1 */
    if (__builtin_isnan(scale)) {
        memset(to, 0, (size_t)count);
        return;
    }
    for (ptrdiff_t l = 0; l < count; l++) {
        /* Only a directed rounding mode can pass 127. */
        const int16_t whole = (int16_t)bits_of(from[l] / scale + rounder);
        const int16_t capped = (int16_t)(whole > 127 ? 127 : whole);
        to[l] = (narrow)(capped < -127 ? -127 : capped);
    }
}

#elif IS_F16

/* The least normal power of two that brings the row's finite values down to 65504, fp16's largest.
 */
static float scale_of(const float *row, ptrdiff_t count)
{
    enum {
        ONE = 1 << 23,
        BEYOND_F16 = (1 << 13) - 1
    }; /* of the exponent; the bits that fp16 lacks */
    int32_t most = ONE;
    for (ptrdiff_t l = 0; l < count; l++) {
        /* Adding to the exponent makes what is not finite negative. */
        const int32_t raised = (int32_t)((bits_of(row[l]) & MAGNITUDE_BITS) + ONE);
        most = raised > most ? raised : most;
    }
    if (most == ONE) return 1;
    return float_of((uint32_t)max((most - ONE + BEYOND_F16) / ONE - 15, 1) * ONE);
}

static void quantise(void *restrict memory, const float *restrict from, ptrdiff_t count,
                     float scale)
{
    narrow *to = memory;
    const float factor = 1 / scale; /* exactly */
    ptrdiff_t l = 0;
    for (; l + LANES <= count; l += LANES) vec_store_f16(to + l, vec_load(from + l) * factor);
    for (; l < count; l++) to[l] = to_f16(from[l] * factor);
}

#else

#define scale_of NULL

/* The few finite floats that would round to infinity take bf16's largest value. */
static void quantise(void *restrict memory, const float *restrict from, ptrdiff_t count,
                     float scale)
{
    enum { TO_INFINITY = 0x8000 }; /* floats below it that round to it */
    narrow *to = memory;
    (void)scale;
    for (ptrdiff_t l = 0; l < count; l++)
        to[l] =
            (narrow)(to_bf16(from[l]) - ((bits_of(from[l]) & (MAGNITUDE_BITS + 1U - TO_INFINITY)) ==
                                         INFINITY_BITS - TO_INFINITY));
}

#endif
