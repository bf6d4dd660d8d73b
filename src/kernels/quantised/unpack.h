/* From a panel's bytes (layout.h) to integers and factors in registers. This is all that differs
 * between the block formats, for a file that CMake compiles once for each, with BLOCK_TYPE. */
#pragma once
#include "kernels/quantised/layout.h"
#include "simd/bytes.h"
#include "simd/halves.h"

#define IS_EITHER(a, b) ((1 << (a) | 1 << (b)) >> BLOCK_TYPE & 1)

enum {
    STEPS = GROUP_WEIGHTS / 4, /* a lane sums four products at a time */
    HAS_MINIMUM = IS_EITHER(TYPE_Q4_K, TYPE_Q5_K),
    PARTS = BLOCK_TYPE == TYPE_Q6_K ? 2 : 1, /* of a group, each with a scale */
    GROUPS = HAS_MINIMUM || PARTS > 1 ? 8 : 1,

    /* The integers go up to MOST, as add_dots() takes it, and ZERO stands for nought. */
    MOST = BLOCK_TYPE == TYPE_Q8_0           ? 255
           : BLOCK_TYPE == TYPE_Q6_K         ? 63
           : IS_EITHER(TYPE_Q4_0, TYPE_Q4_K) ? 15
                                             : 31,
    ZERO = HAS_MINIMUM               ? 0
           : BLOCK_TYPE == TYPE_Q8_0 ? BYTE_EXCESS
                                     : (MOST + 1) / 2,
};

#define BLOCK_BYTES (PANEL_ROWS * FORMATS[BLOCK_TYPE].bytes) /* in a panel */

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

INLINE bytes nibbles(bytes both, int upper)
{
    if (__builtin_constant_p(upper) && upper) return both >> 4;
    return (bytes)((words)both >> 4 * upper) & 15;
}

/* Those nibbles, under the `count` bits of each byte of `high` from `first` on. */
INLINE bytes with_high_bits(bytes both, int upper, bytes high, int first, int count)
{
    const uint8_t mask = (uint8_t)((1 << count) - 1);
    if (HAS_NIBBLE_INSERT && __builtin_constant_p(upper) && !upper)
        return insert_high_nibbles(both, (bytes)((words)high >> first) & mask);
    const int up = first < 4 ? 4 - first : 0, down = first > 4 ? first - 4 : 0;
    return nibbles(both, upper) | ((bytes)((words)high << up >> down) & (uint8_t)(mask << 4));
}

INLINE vec to_floats(words x) { return __builtin_convertvector((vec_mask)x, vec); }

/* Where the low and the high bits of a group start. */
struct bits {
    const char *low, *high;
};

INLINE struct bits bits_of_group(const char *block, int g)
{
    const int low = PARTS > 1 ? g / 4 * 64 + g % 2 * 32 : g / 2 * 32,
              high = PARTS > 1 ? g / 4 * 32 : 0;
    struct bits at = {block + PANEL_ROWS * (LAYOUTS[BLOCK_TYPE].low + low),
                      block + PANEL_ROWS * (LAYOUTS[BLOCK_TYPE].high + high)};
    if (HAS_PAIRED_ACCESS && GROUPS > 1) { /* which reaches only 1 KB from its base */
        OPAQUE(at.low);
        OPAQUE(at.high);
    }
    return at;
}

INLINE bytes step_at(const char *first, int row, int step)
{
    return load_bytes(first + 4 * (PANEL_ROWS * step + row));
}

INLINE bytes integers_of(struct bits at, int row, int g, int step)
{
    if (BLOCK_TYPE == TYPE_Q8_0) return step_at(at.low, row, step) ^ BYTE_EXCESS;
    const bytes both = step_at(at.low, row, GROUPS > 1 ? step : step % 4);
    const int upper = GROUPS > 1 ? g / PARTS % 2 : step / 4;
    if (BLOCK_TYPE == TYPE_Q6_K)
        return with_high_bits(both, upper, step_at(at.high, row, step), g % 4 * 2, 2);
    if (BLOCK_TYPE == TYPE_Q5_K)
        return with_high_bits(both, upper, step_at(at.high, row, step), g, 1);
    if (BLOCK_TYPE == TYPE_Q5_0)
        return with_high_bits(both, upper, step_at(at.high, row, 0), step, 1);
    if (BLOCK_TYPE != TYPE_MXFP4) return nibbles(both, upper);
    int8_t table[COUNT_OF(FP4_VALUES)];
    UNROLLED
    for (size_t i = 0; i < sizeof table; i++) table[i] = (int8_t)(FP4_VALUES[i] + ZERO);
    return look_up(table, nibbles(both, upper));
}

/* One byte of each row of the panel. */
INLINE sixteen of_all_rows(struct rows from, int offset)
{
    sixteen x;
    __builtin_memcpy(&x, from.block + PANEL_ROWS * offset, sizeof x);
    return x;
}

/* Of Q4_K or Q5_K: the scale of group g, or with `which` 1 its minimum. The first four of each are
 * the low six bits of a byte; the rest have a nibble of the last four bytes, under those bytes' top
 * bits. */
INLINE words six_bits(struct rows from, int g, int which)
{
    const int at = LAYOUTS[BLOCK_TYPE].scales + g % 4;
    const sixteen own = of_all_rows(from, at + 4 * which), shared = of_all_rows(from, at + 8);
    const sixteen x = g < 4 ? own & 63 : (which ? shared >> 4 : shared & 15) | own >> 6 << 4;
    return widen_bytes(x, from.row);
}

/* 2^(e - 128), of which the least two are subnormal. */
INLINE vec power_of_two(words e)
{
    return vec_select((vec_mask)e < 2, (vec)((e + 1) << 21), (vec)((e - 1) << 23));
}

/* d, or what e stands for. */
INLINE vec factor_of(struct rows from)
{
    const int at = LAYOUTS[BLOCK_TYPE].factor;
    return BLOCK_TYPE == TYPE_MXFP4 ? power_of_two(widen_bytes(of_all_rows(from, at), from.row))
                                    : vec_load_f16(field(from, at, 2));
}

/* All of a group but its integers. */
INLINE void unpack_factors(struct group *to, struct rows from, int g)
{
    const vec d = factor_of(from);
    to->scales[0] = HAS_MINIMUM ? d * to_floats(six_bits(from, g, 0)) : d;
    if (HAS_MINIMUM)
        to->minimum = vec_load_f16(field(from, LAYOUTS[BLOCK_TYPE].factor + 2, 2)) *
                      to_floats(six_bits(from, g, 1));
    UNROLLED
    for (int part = 0; part < (PARTS > 1 ? PARTS : 0); part++) {
        const sixteen x = of_all_rows(from, LAYOUTS[BLOCK_TYPE].scales + PARTS * g + part);
        to->scales[part] = d * to_floats(widen_bytes(x ^ 128, from.row) - 128);
    }
}

INLINE void unpack(struct group *to, struct rows from, int g)
{
    const struct bits at = bits_of_group(from.block, g);
    UNROLLED
    for (int step = 0; step < STEPS; step++)
        to->integers[step] = integers_of(at, from.row, g, step);
    unpack_factors(to, from, g);
}
