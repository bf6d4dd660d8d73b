/* The entries of struct quantiser, for each narrow format. */
#pragma once
#include "kernels/narrow/format.h"
#include "kernels/narrow/int8.h"
#include "simd/halves.h"

#if IS_I8

#define scale_of int8_scale
#define quantise round_to_int8

#elif IS_F16

/* The least normal power of two that brings the finite values down to 65504, fp16's largest. */
static float scale_of(const float *row, ptrdiff_t count)
{
    enum { EXPONENT_ONE = 1 << 23, BITS_THAT_F16_LACKS = (1 << 13) - 1 };
    int32_t most = largest_bits(row, count, false);
    if (most >= INFINITY_BITS) most = largest_bits(row, count, true);
    const int32_t exponent = (most + BITS_THAT_F16_LACKS) / EXPONENT_ONE;
    return most ? float_of((uint32_t)max(exponent - 15, 1) * EXPONENT_ONE) : 1;
}

static void quantise(void *restrict memory, const float *restrict from, ptrdiff_t count,
                     float scale)
{
    narrow *to = memory;
    const float factor = 1 / scale; /* exactly */
    ptrdiff_t l = 0;
    BY_FOURS
    for (; l + LANES <= count; l += LANES) vec_store_f16(to + l, vec_load(from + l) * factor);
    for (; l < count; l++) to[l] = to_f16(from[l] * factor);
}

#else

#define scale_of NULL

/* As to_bf16(), but the few finite floats that would round to infinity are truncated. */
static void quantise(void *restrict memory, const float *restrict from, ptrdiff_t count,
                     float scale)
{
    enum { HALF = 0x8000, QUIET = 0x400000 };
    narrow *to = memory;
    (void)scale;
    for (ptrdiff_t l = 0; l < count; l++) {
        const uint32_t bits = bits_of(from[l]);
        const int32_t magnitude = (int32_t)(bits & MAGNITUDE_BITS);
        const uint32_t rounded = bits + HALF - 1 + (bits >> 16 & 1);
        const uint32_t kept = bits | choose_bits(magnitude > INFINITY_BITS, QUIET, 0);
        to[l] = (narrow)(choose_bits(magnitude < INFINITY_BITS - HALF, rounded, kept) >> 16);
    }
}

#endif
