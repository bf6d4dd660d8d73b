/* The right-hand sides that a leaf takes at a time, copied so that each unknown has a line of
 * vectors. Complex values stay interleaved. Spare lanes repeat a right-hand side that is there, so
 * they raise no flag of their own. */
#pragma once
#include "simd/transpose.h"

/* Vectors and reals in a line. */
enum { VECTORS = REGISTERS == 32 ? 4 : 2, LINE_LANES = VECTORS * LANES };

/* From the right, a line is a piece of a column. `count` is at most WIDTH, here and below. */
INLINE void load_rows(real *to, const real *x, ptrdiff_t ld, ptrdiff_t order, ptrdiff_t count)
{
    for (ptrdiff_t l = 0; l < order; l++)
        vec_store(to + l * LINE_LANES, load_part((const scalar *)(x + l * ld), count));
}

INLINE void store_rows(real *x, ptrdiff_t ld, const real *from, ptrdiff_t order, ptrdiff_t count)
{
    for (ptrdiff_t l = 0; l < order; l++)
        store_part((scalar *)(x + l * ld), vec_load(from + l * LINE_LANES), count);
}

/* From the left, lines are transposed a segment at a time, and the last segment of a column
 * overlaps its neighbour. The last column stands in for those that are missing. */
INLINE void load_columns(real *to, const real *x, ptrdiff_t ld, ptrdiff_t order, ptrdiff_t count)
{
    if (order < SEGMENT_WIDTH) {
        for (ptrdiff_t l = 0; l < order; l++)
            vec_store(to + l * LINE_LANES, vec_load_strided(x + l * REALS, ld, count));
        return;
    }
    for (ptrdiff_t next = 0; next < order; next += SEGMENT_WIDTH) {
        const ptrdiff_t l = min(next, order - SEGMENT_WIDTH);
        vec v[SEGMENT_LANES];
        vec_load_transposed(v, x + l * REALS, ld, count);
        UNROLLED
        for (int i = 0; i < SEGMENT_WIDTH; i++) vec_store(to + (l + i) * LINE_LANES, v[i]);
    }
}

INLINE void store_columns(real *x, ptrdiff_t ld, const real *from, ptrdiff_t order, ptrdiff_t count)
{
    if (order < SEGMENT_WIDTH) {
        for (ptrdiff_t l = 0; l < order; l++) {
            UNROLLED
            for (int i = 0; i < LANES; i++)
                x[min(i / REALS, count - 1) * ld + l * REALS + i % REALS] =
                    from[l * LINE_LANES + i];
        }
        return;
    }
    for (ptrdiff_t next = 0; next < order; next += SEGMENT_WIDTH) {
        const ptrdiff_t l = min(next, order - SEGMENT_WIDTH);
        vec v[SEGMENT_LANES];
        UNROLLED
        for (int i = 0; i < SEGMENT_WIDTH; i++) v[i] = vec_load(from + (l + i) * LINE_LANES);
        transpose_segments(v);
        UNROLLED
        for (int e = 0; e < WIDTH; e++)
            __builtin_memcpy(x + min(e, count - 1) * ld + l * REALS,
                             (real *)&v[e % SEGMENT_WIDTH] + e / SEGMENT_WIDTH * SEGMENT_LANES, 16);
    }
}

/* Copies `count` right-hand sides to strips that follow each other, or back. */
INLINE void copy_strips(real *strips, real *x, ptrdiff_t ld, ptrdiff_t order, ptrdiff_t count,
                        bool left, bool back)
{
    for (size_t v = 1; count > 0; v++, count -= WIDTH, x += left ? WIDTH * ld : LANES) {
        if (!left)
            back ? store_rows(x, ld, strips, order, min(count, WIDTH))
                 : load_rows(strips, x, ld, order, min(count, WIDTH));
        else if (count >= WIDTH)
            back ? store_columns(x, ld, strips, order, WIDTH)
                 : load_columns(strips, x, ld, order, WIDTH);
        else
            back ? store_columns(x, ld, strips, order, count)
                 : load_columns(strips, x, ld, order, count);
        strips += v % VECTORS ? LANES : LANES + (order - 1) * LINE_LANES;
    }
}
