/* Part of factor.c: Cholesky, looking left from a block of columns at a time. */
#pragma once
#include "kernels/factor/eliminate.h"

enum {
    DIAGONAL_COUNT = (int)WIDTH < BLOCK ? WIDTH : BLOCK,
    DIAGONAL_VECTORS = BLOCK / DIAGONAL_COUNT
};

/* Takes the products of a few columns from a block on the diagonal. Summing them first rounds less
 * than one long sum does, whether the diagonal dominates or cancels, and no sum waits for long. */
INLINE void take_products(vec block[BLOCK][DIAGONAL_VECTORS], const scalar *a, ptrdiff_t ld,
                          int columns)
{
    UNROLLED
    for (int v = 0; v < DIAGONAL_VECTORS; v++) {
        vec sums[BLOCK] = {0};
        UNROLLED
        for (int l = 0; l < columns; l++) {
            const vec x = load_part(a + l * ld + v * DIAGONAL_COUNT, DIAGONAL_COUNT),
                      ix = times_i(x);
            UNROLLED
            for (int c = 0; c < BLOCK; c++)
                sums[c] = minus_product(sums[c], x, ix, conjugated(a[l * ld + c]));
        }
        UNROLLED
        for (int c = 0; c < BLOCK; c++)
            if (c < (v + 1) * DIAGONAL_COUNT) block[c][v] += sums[c];
    }
}

/* Brings the lower triangle of a block on the diagonal up to date with the `depth` columns on its
 * left, which start at a. */
INLINE void update_diagonal(scalar *a, ptrdiff_t ld, ptrdiff_t depth)
{
    scalar *const own = a + depth * ld;
    vec block[BLOCK][DIAGONAL_VECTORS] = {0};
    UNROLLED
    for (int e = 0; e < BLOCK * BLOCK; e++) {
        const int i = e % BLOCK, c = e / BLOCK, lane = i % DIAGONAL_COUNT * REALS;
        if (i >= c) block[c][i / DIAGONAL_COUNT][lane] = real_part(own[i + c * ld]);
        if (i > c && IS_COMPLEX)
            block[c][i / DIAGONAL_COUNT][lane + 1] = imag_part(own[i + c * ld]);
    }
    ROLLED
    for (; depth % BLOCK; depth--, a += ld) take_products(block, a, ld, 1);
    for (; a != own; a += BLOCK * ld) take_products(block, a, ld, BLOCK);
    UNROLLED
    for (int e = 0; e < BLOCK * BLOCK; e++) {
        const int i = e % BLOCK, c = e / BLOCK, lane = i % DIAGONAL_COUNT * REALS;
        const vec v = block[c][i / DIAGONAL_COUNT];
        if (i >= c) own[i + c * ld] = make_scalar(v[lane], v[lane + IS_COMPLEX]);
    }
}

/* Factors up to `most` rows, a constant, in registers, and gives the reciprocals of the diagonal. A
 * pivot that is not positive stays in its place, as in the reference. */
INLINE ptrdiff_t cholesky_rows(struct lower a, int most, real *scales)
{
    scalar l[TINY_ORDER][TINY_ORDER];
    UNROLLED
    for (int i = 0; i < most; i++) {
        if (i >= a.n) continue;
        scalar *const row = a.data + i * a.down;
        real lost = 0;
        UNROLLED
        for (int j = 0; j < most; j++) {
            if (j >= i) continue;
            scalar x = row[j * a.across];
            UNROLLED
            for (int k = 0; k < most; k++)
                if (k < j) x = minus(x, l[i][k], conjugated(l[j][k]));
            row[j * a.across] = l[i][j] = x * scales[j];
            lost = real_part(plus(lost, l[i][j], conjugated(l[i][j])));
        }
        real pivot = real_part(row[i * a.across]) - lost;
        if (UNLIKELY(!isgreater(pivot, 0))) {
            row[i * a.across] = pivot;
            return i + 1;
        }
        row[i * a.across] = pivot = square_root(pivot);
        scales[i] = 1 / pivot;
    }
    return 0;
}

static NOINLINE ptrdiff_t cholesky_lower(ptrdiff_t n, scalar *a, ptrdiff_t ld)
{
    for (ptrdiff_t j = 0, count = first_block(n); j < n; j += count, count = BLOCK) {
        real scales[BLOCK];
        if (j) update_diagonal(a + j, ld, j);
        const struct lower block = {a + j * (ld + 1), count, 1, ld, false, false};
        const ptrdiff_t info = cholesky_rows(block, BLOCK, scales);
        if (info) return j + info;
        eliminate(&(struct elimination){a, a + j, ld, ld, j, count, true, scales}, j + count, n);
    }
    return 0;
}

/* Copies a lower triangle between any two layouts. */
INLINE void copy_lower(struct lower to, struct lower from)
{
    for (ptrdiff_t j = 0; j < to.n; j++) {
        scalar *x = to.data + j * (to.down + to.across);
        const scalar *y = from.data + j * (from.down + from.across);
        BY_FOURS
        for (ptrdiff_t i = j; i < to.n; i++, x += to.down, y += from.down) *x = *y;
    }
}

/* The transpose of U is the lower factor of the transpose of A. */
static NOINLINE ptrdiff_t cholesky_upper(ptrdiff_t n, scalar *a, ptrdiff_t ld)
{
    _Alignas(64) scalar buffer[WIDEST_PANEL * WIDEST_PANEL];
    const struct lower stored = {a, n, ld, 1, false, false}, copy = {buffer, n, 1, n, false, false};
    copy_lower(copy, stored);
    const ptrdiff_t info = cholesky_lower(n, buffer, n);
    copy_lower(stored, copy);
    return info;
}

static ptrdiff_t cholesky(ptrdiff_t n, scalar *a, ptrdiff_t ld, bool upper)
{
    if (n > SCALAR_ORDER) return upper ? cholesky_upper(n, a, ld) : cholesky_lower(n, a, ld);
    real scales[TINY_ORDER];
    const struct lower l = {a, n, upper ? ld : 1, upper ? 1 : ld, false, false};
    return cholesky_rows(l, SCALAR_ORDER, scales);
}
