/* Part of vector.c: B = alpha A'. */
#pragma once
#include "kernels/vector/strides.h"
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"
#include "simd/transpose.h"

/* An alpha of 1 copies any bits, and a real one keeps an infinite part from spoiling the other. */
enum scaling { UNSCALED, BY_PARTS, IN_FULL };

INLINE vec scaled_by(enum scaling scaling, vec v, struct multiplier alpha)
{
    return scaling == UNSCALED ? v : scaling == BY_PARTS ? v * alpha.direct : multiplied(v, alpha);
}

/* SEGMENT_WIDTH rows of A, in WIDTH or SEGMENT_WIDTH `columns`. */
INLINE void transpose_tile(enum scaling scaling, ptrdiff_t columns, const scalar *a, ptrdiff_t lda,
                           struct multiplier alpha, scalar *b, ptrdiff_t ldb)
{
    vec v[SEGMENT_LANES];
    const scalar *column[WIDTH] = {0};
    if (columns == WIDTH) spread_out(column, a, lda);
    UNROLLED
    for (ptrdiff_t i = 0; i < SEGMENT_WIDTH; i++) {
        const real *from[SEGMENTS];
        UNROLLED
        for (ptrdiff_t s = 0; s < SEGMENTS; s++)
            from[s] = (const real *)column[s * SEGMENT_WIDTH + i];
        v[i] = columns == WIDTH ? vec_load_segments(from) : load_repeated(a + i * lda, columns);
    }
    transpose_segments(v);
    UNROLLED
    for (ptrdiff_t i = 0; i < SEGMENT_WIDTH; i++)
        store_piece(b + i * ldb, scaled_by(scaling, v[i], alpha), columns);
}

/* `tiles` side by side, from row i down to those that start at row `last`. */
INLINE void transpose_strip(enum scaling scaling, ptrdiff_t tiles, const struct columns *a,
                            struct multiplier alpha, scalar *b, ptrdiff_t ldb, ptrdiff_t i,
                            ptrdiff_t last, ptrdiff_t j)
{
    for (;; i += SEGMENT_WIDTH) {
        const scalar *from = a->a + min(i, last) + j * a->lda;
        scalar *to = b + j + min(i, last) * ldb;
        UNROLLED
        for (ptrdiff_t t = 0; t < tiles; t++, from += WIDTH * a->lda)
            transpose_tile(scaling, WIDTH, from, a->lda, alpha, to + t * WIDTH, ldb);
        if (i >= last) return;
    }
}

/* Blocks that fit L1, each in strips that fill whole lines of B. A strip is shorter if all those
 * lines fall in one set of the cache. The last tiles overlap their neighbours. */
INLINE void transpose_tiles(enum scaling scaling, const struct columns a, struct multiplier alpha,
                            scalar *b, ptrdiff_t ldb)
{
    enum { DOWN = 128 / sizeof(scalar), STRIP = 64 / sizeof(scalar) };
    const bool shorter = DOWN > 16 && ldb % (4096 / sizeof(scalar)) == 0;
    const ptrdiff_t down = shorter ? DOWN / 4 : DOWN, across = shorter ? 16 * DOWN : 4 * DOWN;
    for (ptrdiff_t left = 0; left < a.n; left += across) {
        for (ptrdiff_t top = 0; top < a.m; top += down) {
            const ptrdiff_t last = min(top + down, a.m) - SEGMENT_WIDTH;
            for (ptrdiff_t j = left; j < min(left + across, a.n); j += STRIP) {
                if (a.n - j > STRIP - WIDTH && a.n >= STRIP) {
                    transpose_strip(scaling, STRIP / WIDTH, &a, alpha, b, ldb, top, last,
                                    min(j, a.n - STRIP));
                    continue;
                }
                for (ptrdiff_t next = j; next < a.n; next += WIDTH)
                    transpose_strip(scaling, 1, &a, alpha, b, ldb, top, last,
                                    min(next, a.n - WIDTH));
            }
        }
    }
}

/* Without tiles: in place by exchanges, or in squares of a segment's side, of which the last
 * overlap their neighbours, or else by single elements along the longer side. */
INLINE void transpose_narrow(enum scaling scaling, const struct columns a, struct multiplier alpha,
                             scalar *b, ptrdiff_t ldb)
{
    enum { SIDE = SEGMENT_WIDTH };
    if (a.a == b && a.m == a.n) {
        for (ptrdiff_t left = a.n; left > 0; left--, b += ldb + 1) {
            for (ptrdiff_t i = 0; i < left; i++) {
                const vec old = load_repeated(b + i, 1);
                store_piece(b + i, scaled_by(scaling, load_repeated(b + i * ldb, 1), alpha), 1);
                store_piece(b + i * ldb, scaled_by(scaling, old, alpha), 1);
            }
        }
        return;
    }
    if (SEGMENTS > 1 && SIDE > 1 && min(a.m, a.n) >= SIDE) {
        for (ptrdiff_t left = 0; left < a.n; left += SIDE) {
            for (ptrdiff_t top = 0; top < a.m; top += SIDE) {
                const ptrdiff_t i = min(top, a.m - SIDE), j = min(left, a.n - SIDE);
                transpose_tile(scaling, SIDE, a.a + i + j * a.lda, a.lda, alpha, b + j + i * ldb,
                               ldb);
            }
        }
        return;
    }
    const bool tall = a.m > a.n;
    const ptrdiff_t a_step = tall ? 1 : a.lda, b_step = tall ? ldb : 1;
    for (ptrdiff_t line = 0; line < min(a.m, a.n); line++) {
        const scalar *from = a.a + line * (a.lda + 1 - a_step);
        scalar *to = b + line * (ldb + 1 - b_step);
        ptrdiff_t length = max(a.m, a.n);
        EACH_STRIDED(length, from, a_step, to, b_step,
                     store_piece(y_i, scaled_by(scaling, load_repeated(x_i, 1), alpha), 1));
    }
}

INLINE void transpose_scaled(bool narrow, const struct columns *a, scalar alpha, scalar *b,
                             ptrdiff_t ldb)
{
#define TRANSPOSE(scaling)                                                                         \
    narrow ? transpose_narrow(scaling, *a, factor, b, ldb)                                         \
           : transpose_tiles(scaling, *a, factor, b, ldb)
    const struct multiplier factor = multiplier_of(alpha, a->conjugate);
    if (imag_part(alpha) != 0)
        TRANSPOSE(IN_FULL);
    else if (alpha != 1 || (IS_COMPLEX && a->conjugate))
        TRANSPOSE(BY_PARTS);
    else
        TRANSPOSE(UNSCALED);
}

static NOINLINE void wide_transpose(const struct columns *a, passed alpha, scalar *b, ptrdiff_t ldb)
{
    transpose_scaled(false, a, received(alpha), b, ldb);
}

static void transpose(const struct columns *a, passed alpha, scalar *b, ptrdiff_t ldb)
{
    if (a->m >= SEGMENT_WIDTH && a->n >= WIDTH && a->a != b)
        wide_transpose(a, alpha, b, ldb);
    else
        transpose_scaled(true, a, received(alpha), b, ldb);
}
