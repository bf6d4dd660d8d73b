/* From a panel's bytes (layout.h) to integers and factors in registers. This is all that differs
 * between the block formats, for a file that CMake compiles once for each, with BLOCK_TYPE. */
#pragma once
#include "kernels/quantised/layout.h"
#include "simd/bytes.h"
#include "simd/halves.h"

enum {
    STEPS = GROUP_WEIGHTS / 4, /* a lane sums four products at a time */
    HAS_MINIMUM = BLOCK_TYPE == TYPE_Q4_K || BLOCK_TYPE == TYPE_Q5_K,
    PARTS = BLOCK_TYPE == TYPE_Q6_K ? 2 : 1, /* of a group, each with a scale */
    GROUPS = HAS_MINIMUM || PARTS > 1 ? 8 : 1,

    /* The integers go up to MOST, as add_dots() takes it, and ZERO stands for nought. */
    MOST = BLOCK_TYPE == TYPE_Q8_0                              ? 255
           : BLOCK_TYPE == TYPE_Q6_K                            ? 63
           : BLOCK_TYPE == TYPE_Q4_0 || BLOCK_TYPE == TYPE_Q4_K ? 15
                                                                : 31,
    ZERO = HAS_MINIMUM               ? 0
           : BLOCK_TYPE == TYPE_Q8_0 ? BYTE_EXCESS
                                     : (MOST + 1) / 2,
};

/* A group of each of LANES rows. A weight is (integer - ZERO) scale - minimum. */
struct group {
    bytes integers[STEPS];
    vec scales[PARTS], minimum;
};

/* LANES rows of a block in a panel, from `row` on. */
struct rows {
    const char *block;
    int row;
};

INLINE const char *field(struct rows from, int offset, int size)
{
    return from.block + PANEL_ROWS * offset + from.row * size;
}

INLINE bytes bytes_at(struct rows from, int offset) { return load_bytes(field(from, offset, 4)); }

INLINE bytes nibbles(bytes both, int upper) { return upper ? both >> 4 : both & 15; }

/* The `count` bits of each byte from `first` on, moved to above a nibble. */
INLINE bytes over_nibbles(bytes high, int first, int count)
{
    const words moved = first < 4 ? (words)high << (4 - first) : (words)high >> (first - 4);
    return (bytes)moved & (uint8_t)(((1 << count) - 1) << 4);
}

INLINE vec to_floats(words x) { return __builtin_convertvector((vec_mask)x, vec); }

INLINE bytes integers_of(struct rows from, int g, int step)
{
    const int low = LAYOUTS[BLOCK_TYPE].low, high = LAYOUTS[BLOCK_TYPE].high, l = 4 * step;
    if (BLOCK_TYPE == TYPE_Q8_0) return bytes_at(from, low + l) ^ BYTE_EXCESS;
    if (BLOCK_TYPE == TYPE_Q6_K)
        return nibbles(bytes_at(from, low + g / 4 * 64 + g % 2 * 32 + l), g / 2 % 2) |
               over_nibbles(bytes_at(from, high + g / 4 * 32 + l), g % 4 * 2, 2);
    const bytes q = HAS_MINIMUM ? nibbles(bytes_at(from, low + g / 2 * 32 + l), g % 2)
                                : nibbles(bytes_at(from, low + l % 16), l / 16);
    if (BLOCK_TYPE == TYPE_Q5_K) return q | over_nibbles(bytes_at(from, high + l), g, 1);
    if (BLOCK_TYPE == TYPE_Q5_0) return q | over_nibbles(bytes_at(from, high), step, 1);
    if (BLOCK_TYPE != TYPE_MXFP4) return q;
    int8_t table[COUNT_OF(FP4_VALUES)];
    UNROLLED
    for (size_t i = 0; i < sizeof table; i++) table[i] = (int8_t)(FP4_VALUES[i] + ZERO);
    return look_up(table, q);
}

/* Of Q4_K or Q5_K: the scale of group g, or with `which` 1 its minimum. The first four of each are
 * in the low six bits of a word; the rest have a nibble of the third word, under those words' top
 * bits. */
INLINE vec six_bits(struct rows from, int g, int which)
{
    const int at = LAYOUTS[BLOCK_TYPE].scales;
    bytes four = bytes_at(from, at + 4 * which);
    if (g >= 4) four = nibbles(bytes_at(from, at + 8), which) | over_nibbles(four, 6, 2);
    return to_floats((words)four >> (g % 4 * 8) & 63);
}

/* 2^(e - 128), of which the least two are subnormal. */
INLINE vec power_of_two(words e)
{
    return vec_select((vec_mask)e < 2, (vec)((e + 1) << 21), (vec)((e - 1) << 23));
}

INLINE void unpack(struct group *to, struct rows from, int g)
{
    const int factor = LAYOUTS[BLOCK_TYPE].factor;
    UNROLLED
    for (int step = 0; step < STEPS; step++) to->integers[step] = integers_of(from, g, step);
    const vec d = BLOCK_TYPE == TYPE_MXFP4
                      ? power_of_two(load_bytes_as_words(field(from, factor, 1)))
                      : vec_load_f16(field(from, factor, 2));
    to->scales[0] = HAS_MINIMUM ? d * six_bits(from, g, 0) : d;
    if (HAS_MINIMUM) to->minimum = vec_load_f16(field(from, factor + 2, 2)) * six_bits(from, g, 1);
    UNROLLED
    for (int part = 0; part < (PARTS > 1 ? PARTS : 0); part++) {
        const words four = (words)bytes_at(from, LAYOUTS[BLOCK_TYPE].scales + g / 2 * 4);
        const vec_mask at_top = (vec_mask)(four << (24 - 8 * (g % 2 * 2 + part)));
        to->scales[part] = d * to_floats((words)(at_top >> 24));
    }
}
