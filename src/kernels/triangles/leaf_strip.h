/* The right-hand sides that a leaf takes at a time, copied so that each unknown has a line of
 * vectors. Complex values stay interleaved. Spare lanes repeat a right-hand side that is there, so
 * they raise no flag of their own. */
#pragma once
#include "base/scalar.h"
#include "simd/transpose.h"

/* Vectors and reals in a line; elements in a vector and in a segment of one. */
enum { VECTORS = REGISTERS == 32 ? 4 : 2, WIDTH = VECTORS * LANES };
enum { ELEMENTS = LANES / REALS, SEGMENT_ELEMENTS = SEGMENT_LANES / REALS };

/* From the right, a line is a piece of a column. `count` is at most ELEMENTS, here and below. */
INLINE void load_rows(real *to, const real *x, ptrdiff_t ld, ptrdiff_t order, ptrdiff_t count)
{
    if (count == ELEMENTS) {
        for (ptrdiff_t l = 0; l < order; l++) vec_store(to + l * WIDTH, vec_load(x + l * ld));
        return;
    }
#define LANE_NUMBER(i) (i)
#define FIRST_ELEMENT(i) x[(i) % REALS]
    const vec_part part = vec_part_of(count * REALS);
    const vec_mask there = (vec){EACH_LANE(LANE_NUMBER)} < vec_splat((real)(count * REALS));
    for (ptrdiff_t l = 0; l < order; l++, x += ld)
        vec_store(to + l * WIDTH,
                  vec_select(there, vec_load_padded(x, part), (vec){EACH_LANE(FIRST_ELEMENT)}));
}

INLINE void store_rows(real *x, ptrdiff_t ld, const real *from, ptrdiff_t order, ptrdiff_t count)
{
    if (count == ELEMENTS) {
        for (ptrdiff_t l = 0; l < order; l++) vec_store(x + l * ld, vec_load(from + l * WIDTH));
        return;
    }
    const vec_part part = vec_part_of(count * REALS);
    for (ptrdiff_t l = 0; l < order; l++)
        vec_store_part(x + l * ld, vec_load(from + l * WIDTH), part);
}

/* Transposes the square of elements that each segment of the vectors makes. */
INLINE void transpose_elements(vec v[SEGMENT_LANES])
{
#define LOW_PAIRS(i) ((i) - (i) % SEGMENT_LANES + (i) % 2 + (i) % SEGMENT_LANES / 2 * LANES)
#define HIGH_PAIRS(i) ((LOW_PAIRS(i) + 2) % (2 * LANES))
    if (!IS_COMPLEX) vec_transpose_segments(v);
    if (!IS_COMPLEX || IS_DOUBLE) return;
    const vec low = VEC_SHUFFLE(v[0], v[1], LOW_PAIRS);
    v[1] = VEC_SHUFFLE(v[0], v[1], HIGH_PAIRS);
    v[0] = low;
}

/* From the left, lines are transposed a segment at a time, and the last segment of a column
 * overlaps its neighbour. The last column stands in for those that are missing. */
INLINE void load_columns(real *to, const real *x, ptrdiff_t ld, ptrdiff_t order, ptrdiff_t count)
{
#define ACROSS(i) x[min((i) / REALS, count - 1) * ld + l * REALS + (i) % REALS]
    if (order < SEGMENT_ELEMENTS) {
        for (ptrdiff_t l = 0; l < order; l++) vec_store(to + l * WIDTH, (vec){EACH_LANE(ACROSS)});
        return;
    }
    for (ptrdiff_t next = 0; next < order; next += SEGMENT_ELEMENTS) {
        const ptrdiff_t l = min(next, order - SEGMENT_ELEMENTS);
        vec v[SEGMENT_LANES];
        UNROLLED
        for (int i = 0; i < SEGMENT_ELEMENTS; i++) {
            const real *column[SEGMENTS];
            UNROLLED
            for (int s = 0; s < SEGMENTS; s++)
                column[s] = x + min(s * SEGMENT_ELEMENTS + i, count - 1) * ld + l * REALS;
            v[i] = vec_load_segments(column);
        }
        transpose_elements(v);
        UNROLLED
        for (int i = 0; i < SEGMENT_ELEMENTS; i++) vec_store(to + (l + i) * WIDTH, v[i]);
    }
}

INLINE void store_columns(real *x, ptrdiff_t ld, const real *from, ptrdiff_t order, ptrdiff_t count)
{
    if (order < SEGMENT_ELEMENTS) {
        for (ptrdiff_t l = 0; l < order; l++) {
            UNROLLED
            for (int i = 0; i < LANES; i++) ACROSS(i) = from[l * WIDTH + i];
        }
        return;
    }
    for (ptrdiff_t next = 0; next < order; next += SEGMENT_ELEMENTS) {
        const ptrdiff_t l = min(next, order - SEGMENT_ELEMENTS);
        vec v[SEGMENT_LANES];
        UNROLLED
        for (int i = 0; i < SEGMENT_ELEMENTS; i++) v[i] = vec_load(from + (l + i) * WIDTH);
        transpose_elements(v);
        UNROLLED
        for (int e = 0; e < ELEMENTS; e++)
            __builtin_memcpy(
                x + min(e, count - 1) * ld + l * REALS,
                (real *)&v[e % SEGMENT_ELEMENTS] + e / SEGMENT_ELEMENTS * SEGMENT_LANES, 16);
    }
}

/* Copies `count` right-hand sides to strips that follow each other, or back. */
INLINE void copy_strips(real *strips, real *x, ptrdiff_t ld, ptrdiff_t order, ptrdiff_t count,
                        bool left, bool back)
{
    for (size_t v = 1; count > 0; v++, count -= ELEMENTS, x += left ? ELEMENTS * ld : LANES) {
        if (!left)
            back ? store_rows(x, ld, strips, order, min(count, ELEMENTS))
                 : load_rows(strips, x, ld, order, min(count, ELEMENTS));
        else if (count >= ELEMENTS)
            back ? store_columns(x, ld, strips, order, ELEMENTS)
                 : load_columns(strips, x, ld, order, ELEMENTS);
        else
            back ? store_columns(x, ld, strips, order, count)
                 : load_columns(strips, x, ld, order, count);
        strips += v % VECTORS ? LANES : LANES + (order - 1) * WIDTH;
    }
}
