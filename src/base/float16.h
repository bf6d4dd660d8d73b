/* Conversions of one value between float and the 16-bit formats. They round to nearest, ties to
 * even, keep a NaN a NaN, and have no branches, so that compilers vectorise loops over them. */
#pragma once
#include <stdint.h>

#include "base/compiler.h"

enum { MAGNITUDE_BITS = 0x7fffffff, INFINITY_BITS = 0x7f800000 };

union float_bits {
    float value;
    uint32_t bits;
};

INLINE uint32_t bits_of(float x) { return (union float_bits){.value = x}.bits; }
INLINE float float_of(uint32_t bits) { return (union float_bits){.bits = bits}.value; }

INLINE uint32_t choose_bits(int condition, uint32_t yes, uint32_t no)
{
    return no ^ ((yes ^ no) & -(uint32_t)condition);
}

INLINE uint32_t rounded_shift(uint32_t x, int by)
{
    return (x + (1U << (by - 1)) - 1 + (x >> by & 1)) >> by;
}

INLINE float from_bf16(uint16_t x) { return float_of((uint32_t)x << 16); }

INLINE uint16_t to_bf16(float x)
{
    const uint32_t bits = bits_of(x), quiet = 0x40;
    const int is_nan = (int32_t)(bits & MAGNITUDE_BITS) > INFINITY_BITS;
    return (uint16_t)choose_bits(is_nan, bits >> 16 | quiet, rounded_shift(bits, 16));
}

/* Float's exponent bias less fp16's, in place; and fp16's least normal and its infinity. */
enum { REBIAS = (127 - 15) << 23, F16_NORMAL = 0x0400, F16_INFINITY = 0x7c00 };

INLINE float from_f16(uint16_t x)
{
    const int32_t magnitude = x & 0x7fff;
    const uint32_t normal =
        ((uint32_t)magnitude << 13) + choose_bits(magnitude >= F16_INFINITY, 2 * REBIAS, REBIAS);
    const uint32_t subnormal = bits_of((float)magnitude * 0x1p-24F);
    return float_of(choose_bits(magnitude < F16_NORMAL, subnormal, normal) | (x & 0x8000U) << 16);
}

INLINE uint16_t to_f16(float x)
{
    const int32_t magnitude = (int32_t)(bits_of(x) & MAGNITUDE_BITS);
    const int is_small = magnitude < REBIAS + (F16_NORMAL << 13);
    /* The last place of 0.5 is fp16's least subnormal. */
    const uint32_t small = choose_bits(is_small, (uint32_t)magnitude, 0);
    uint32_t bits = choose_bits(is_small, bits_of(float_of(small) + 0.5F) - bits_of(0.5F),
                                rounded_shift((uint32_t)(magnitude - REBIAS), 13));
    bits = choose_bits((int32_t)bits > F16_INFINITY, F16_INFINITY, bits);
    bits = choose_bits(magnitude > INFINITY_BITS, F16_INFINITY | 0x200, bits);
    return (uint16_t)(bits | (bits_of(x) >> 16 & 0x8000));
}
