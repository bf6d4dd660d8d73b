/* Rounding floats to int8 by their largest magnitude. The bits of floats' magnitudes are in the
 * order of their values, with infinity and then the NaNs last. */
#pragma once
#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/float16.h"

INLINE int32_t largest_bits(const float *row, ptrdiff_t count, bool only_finite)
{
    int32_t most = 0;
    for (ptrdiff_t l = 0; l < count; l++) {
        const int32_t magnitude = (int32_t)(bits_of(row[l]) & MAGNITUDE_BITS);
        if (!only_finite || magnitude < INFINITY_BITS) most = magnitude > most ? magnitude : most;
    }
    return most;
}

/* NaN unless the row is finite. */
static inline float int8_scale(const float *row, ptrdiff_t count)
{
    const int32_t most = largest_bits(row, count, false);
    if (most >= INFINITY_BITS) return __builtin_nanf("");
    if (most == 0) return 1;
    const float scale = float_of((uint32_t)most) / 127;
    if (scale >= FLT_MIN) return scale;
    /* A subnormal scale is coarse, so it must not fall short; the caller's modes may flush it. */
    const float above = scale + FLT_TRUE_MIN;
    return above > 0 ? above : FLT_MIN;
}

static inline void round_to_int8(void *restrict memory, const float *restrict from, ptrdiff_t count,
                                 float scale)
{
    int8_t *to = memory;
    const float rounder = 0x1.8p23F; /* its last place is 1 */
    if (__builtin_isnan(scale)) {
        memset(to, 0, (size_t)count);
        return;
    }
    for (ptrdiff_t l = 0; l < count; l++) {
        /* Only a directed rounding mode can pass 127. */
        const int16_t whole = (int16_t)bits_of(from[l] / scale + rounder);
        const int16_t capped = (int16_t)(whole > 127 ? 127 : whole);
        to[l] = (int8_t)(capped < -127 ? -127 : capped);
    }
}
