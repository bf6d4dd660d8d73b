/* Partial sums of dot products.
 *
 * A column's partial sums form a ring of lanes, which its elements go round in order. Aligning the
 * loads only rotates the ring. It is summed by adding opposite halves again and again, which pairs
 * the same lanes however it is rotated, so the bits do not depend on alignment. */
#pragma once
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"

/* Vectors of partial sums: enough to cover the latency of the multiply-adds. */
enum { SUMS = IS_COMPLEX && REGISTERS < 32 ? 4 : 8 };

/* The rings of a constant number of `columns`, each of a constant `depth` in vectors. */
struct rings {
    vec direct[SUMS], crossed[SUMS]; /* a * x, and for complex a * swap_pairs(x) */
};

INLINE void add_to_ring(struct rings *rings, ptrdiff_t at, vec a, vec x)
{
    rings->direct[at] = vec_fma(a, x, rings->direct[at]);
    if (IS_COMPLEX) rings->crossed[at] = vec_fma(a, vec_swap_pairs(x), rings->crossed[at]);
}

/* A vector of a ring as complex products, with `conjugate` applied to a. */
INLINE vec products_at(const struct rings *rings, ptrdiff_t at, bool conjugate)
{
#define FIRST_PARTS(i) ((i) / 2 * 2 + (i) % 2 * LANES)
#define SECOND_PARTS(i) (FIRST_PARTS(i) + 1)
    if (!IS_COMPLEX) return rings->direct[at];
    const vec direct = rings->direct[at], crossed = rings->crossed[at];
    return VEC_SHUFFLE(direct, crossed, FIRST_PARTS) +
           negate_parts(VEC_SHUFFLE(direct, crossed, SECOND_PARTS), !conjugate, conjugate);
}

/* a, then b, hold rings of 2 * half lanes. The result holds them all, halved. */
INLINE vec halve(vec a, vec b, ptrdiff_t half)
{
#define HALF_LANE(i, half, upper) (((i) + (i) / (half) * (half) + (upper) * (half)) % (2 * LANES))
#define LOWER_1(i) HALF_LANE(i, 1, 0)
#define UPPER_1(i) HALF_LANE(i, 1, 1)
#define LOWER_2(i) HALF_LANE(i, 2, 0)
#define UPPER_2(i) HALF_LANE(i, 2, 1)
#define LOWER_4(i) HALF_LANE(i, 4, 0)
#define UPPER_4(i) HALF_LANE(i, 4, 1)
#define LOWER_8(i) HALF_LANE(i, 8, 0)
#define UPPER_8(i) HALF_LANE(i, 8, 1)
    if (half == 1) return VEC_SHUFFLE(a, b, LOWER_1) + VEC_SHUFFLE(a, b, UPPER_1);
    if (half == 2) return VEC_SHUFFLE(a, b, LOWER_2) + VEC_SHUFFLE(a, b, UPPER_2);
    if (half == 4) return VEC_SHUFFLE(a, b, LOWER_4) + VEC_SHUFFLE(a, b, UPPER_4);
    return VEC_SHUFFLE(a, b, LOWER_8) + VEC_SHUFFLE(a, b, UPPER_8);
}

/* One round of the sum: first whole vectors are added, and then their halves. */
INLINE void fold_vectors(vec v[SUMS], ptrdiff_t columns, ptrdiff_t depth)
{
    UNROLLED
    for (ptrdiff_t i = 0; i < depth * columns; i++) v[i] += v[i + depth * columns];
}

INLINE void fold_lanes(vec v[SUMS], ptrdiff_t columns, ptrdiff_t half)
{
    if (half >= LANES || half < REALS) return;
    const ptrdiff_t vectors = columns * 2 * half / LANES;
    if (vectors <= 1) v[0] = halve(v[0], v[0], half);
    UNROLLED
    for (ptrdiff_t i = 0; i < vectors / 2; i++) v[i] = halve(v[2 * i], v[2 * i + 1], half);
}

INLINE void sum_rings(const struct rings *rings, ptrdiff_t columns, ptrdiff_t depth, bool conjugate,
                      scalar *sums)
{
    vec v[SUMS];
    UNROLLED
    for (ptrdiff_t i = 0; i < columns * depth; i++) v[i] = products_at(rings, i, conjugate);
    if (depth > 4) fold_vectors(v, columns, 4);
    if (depth > 2) fold_vectors(v, columns, 2);
    if (depth > 1) fold_vectors(v, columns, 1);
    fold_lanes(v, columns, 8);
    fold_lanes(v, columns, 4);
    fold_lanes(v, columns, 2);
    fold_lanes(v, columns, 1);
    __builtin_memcpy(sums, v, (size_t)columns * sizeof(scalar));
}
