/* Part of vector.c: B = alpha A'. */
#pragma once
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"
#include "simd/transpose.h"

/* An alpha of 1 copies any bits, and a real one keeps an infinite part from spoiling the other. */
enum scaling { UNSCALED, BY_PARTS, IN_FULL };

INLINE vec scaled_by(enum scaling scaling, vec v, struct multiplier alpha)
{
    return scaling == UNSCALED ? v : scaling == BY_PARTS ? v * alpha.direct : multiplied(v, alpha);
}

/* SEGMENT_WIDTH rows of WIDTH columns of A. */
INLINE void transpose_tile(enum scaling scaling, const scalar *a, ptrdiff_t lda,
                           struct multiplier alpha, scalar *b, ptrdiff_t ldb)
{
    vec v[SEGMENT_LANES];
    const scalar *column[WIDTH];
    spread_out(column, a, lda);
    UNROLLED
    for (ptrdiff_t i = 0; i < SEGMENT_WIDTH; i++) {
        const real *from[SEGMENTS];
        UNROLLED
        for (ptrdiff_t s = 0; s < SEGMENTS; s++)
            from[s] = (const real *)column[s * SEGMENT_WIDTH + i];
        v[i] = vec_load_segments(from);
    }
    transpose_segments(v);
    UNROLLED
    for (ptrdiff_t i = 0; i < SEGMENT_WIDTH; i++)
        store_piece(b + i * ldb, scaled_by(scaling, v[i], alpha), WIDTH);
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
            transpose_tile(scaling, from, a->lda, alpha, to + t * WIDTH, ldb);
        if (i >= last) return;
    }
}

/* Blocks that fit L1 even if both leading dimensions are powers of two, each in strips that fill
 * whole lines of B. The last tiles overlap their neighbours. */
INLINE void transpose_tiles(enum scaling scaling, const struct columns a, struct multiplier alpha,
                            scalar *b, ptrdiff_t ldb)
{
    enum { DOWN = 128 / sizeof(scalar), ACROSS = 4 * DOWN, STRIP = 64 / sizeof(scalar) };
    for (ptrdiff_t left = 0; left < a.n; left += ACROSS) {
        for (ptrdiff_t top = 0; top < a.m; top += DOWN) {
            const ptrdiff_t last = min(top + DOWN, a.m) - SEGMENT_WIDTH;
            for (ptrdiff_t j = left; j < min(left + ACROSS, a.n); j += STRIP) {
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

static void transpose(const struct columns *matrix, passed multiplier, scalar *b, ptrdiff_t ldb)
{
    const scalar alpha = received(multiplier);
    const struct columns a = *matrix;
    const struct multiplier factor = multiplier_of(alpha, a.conjugate);
    const enum scaling scaling = imag_part(alpha) != 0                       ? IN_FULL
                                 : alpha != 1 || (IS_COMPLEX && a.conjugate) ? BY_PARTS
                                                                             : UNSCALED;
    if (a.m >= SEGMENT_WIDTH && a.n >= WIDTH) {
        if (scaling == UNSCALED) transpose_tiles(UNSCALED, a, factor, b, ldb);
        if (scaling == BY_PARTS) transpose_tiles(BY_PARTS, a, factor, b, ldb);
        if (scaling == IN_FULL) transpose_tiles(IN_FULL, a, factor, b, ldb);
        return;
    }
    /* The inner loop takes the longer side. */
    const bool tall = a.m > a.n;
    const ptrdiff_t a_step = tall ? 1 : a.lda, b_step = tall ? ldb : 1, length = max(a.m, a.n);
    for (ptrdiff_t line = 0; line < min(a.m, a.n); line++) {
        const scalar *from = a.a + line * (a.lda + 1 - a_step);
        scalar *to = b + line * (ldb + 1 - b_step);
        for (ptrdiff_t i = 0; i < length; i++, from += a_step, to += b_step)
            store_piece(to, scaled_by(scaling, load_repeated(from, 1), factor), 1);
    }
}
