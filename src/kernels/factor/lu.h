/* Part of factor.c: LU with partial pivoting, in Crout's order. Each element is read and written
 * about once, and loses its products in the order of the textbook's elimination.
 *
 * Small matrices round each product before they subtract it. In [3 3; 1 1] the multiplier is a
 * rounded 1/3, whose product with 3 rounds to 1 and leaves the exact zero that callers test for. A
 * fused multiply-add would leave the multiplier's rounding error as the pivot. */
#pragma once
#include "kernels/factor/eliminate.h"

/* Below this magnitude, a pivot's modulus may be subnormal, and its reciprocal overflow. */
static const real LEAST_PIVOT = (IS_DOUBLE ? (real)DBL_MIN : (real)FLT_MIN) * (1 + IS_COMPLEX);

/* The first of n elements whose magnitude is the largest in `largest`. As in iamax, nothing beats a
 * NaN in first place, and a later NaN beats nothing. */
INLINE ptrdiff_t find_pivot(const scalar *x, ptrdiff_t n, vec largest)
{
    largest = largest_lane(largest);
    if (!isless(magnitude(x[0]), largest[0])) return 0;
    ptrdiff_t i = 0;
    for (const ptrdiff_t end = n - n % (4 * WIDTH); i != end; i += 4 * WIDTH) {
        vec_mask found = {0};
        UNROLLED
        for (int v = 0; v < 4; v++)
            found |= magnitudes(load_part(x + i + v * WIDTH, WIDTH)) >= largest;
        if (vec_any(found)) break;
    }
    while (i + WIDTH < n && !vec_any(magnitudes(load_part(x + i, WIDTH)) == largest)) i += WIDTH;
    while (i + 1 < n && magnitude(x[i]) != largest[0]) i++;
    return i;
}

/* Divides the column under a pivot that is zero, tiny or NaN, as the reference does. */
static NOINLINE void divide_column(scalar *x, ptrdiff_t n)
{
    for (ptrdiff_t i = 1; i < n && x[0] != 0; i++) x[i] = careful_quotient(x[i], x[0]);
}

/* What is left to multiply the column by, under the pivot x[0]. */
INLINE scalar pivot_multiplier(scalar *x, ptrdiff_t n, scalar pivot)
{
    if (UNLIKELY(!isgreaterequal(magnitude(pivot), LEAST_PIVOT))) {
        divide_column(x, n);
        return 1;
    }
    return reciprocal(pivot);
}

INLINE vec largest_of(vec largest, const vec *x, int vectors)
{
    UNROLLED
    for (int v = 0; v < vectors; v++) largest = vec_max(magnitudes(x[v]), largest);
    return largest;
}

INLINE vec search(vec largest, const scalar *x, int vectors, ptrdiff_t count)
{
    vec y[GROUP];
    UNROLLED
    for (int v = 0; v < vectors; v++) y[v] = load_part(x + v * WIDTH, count);
    return largest_of(largest, y, vectors);
}

/* Multiplies a few rows of a column by u[0], and takes them u[c] times from each of the `right`
 * columns beside it. The first of those is searched. */
INLINE vec eliminate_rows(bool fuse, vec largest, scalar *x, ptrdiff_t ld, const scalar *u,
                          int right, int vectors, ptrdiff_t count)
{
    vec y[BLOCK][GROUP];
    UNROLLED
    for (int e = 0; e < (right + 1) * vectors; e++) {
        const int c = e / vectors, v = e % vectors;
        const vec old = load_part(x + c * ld + v * WIDTH, count);
        if (c)
            y[c][v] = subtract_product(fuse, old, y[0][v], times_i(y[0][v]), u[c]);
        else
            y[0][v] = fuse ? times_scalar(old, u[0]) : times_unfused(old, times_i(old), u[0]);
    }
    UNROLLED
    for (int e = 0; e < (right + 1) * vectors; e++)
        store_part(x + e / vectors * ld + e % vectors * WIDTH, y[e / vectors][e % vectors], count);
    return right ? largest_of(largest, y[1], vectors) : largest;
}

/* One step of elimination on n rows, from the pivot at x down. */
INLINE vec pivot_step(bool fuse, scalar *x, ptrdiff_t ld, ptrdiff_t n, int right)
{
    scalar u[BLOCK] = {pivot_multiplier(x, n, x[0])};
    vec largest = vec_zero();
    UNROLLED
    for (int c = 1; c <= right; c++) u[c] = x[c * ld];
    if (fuse)
        EACH_GROUP(GROUP / REALS, 1, n,
                   largest = eliminate_rows(true, largest, x + i, ld, u, right, vectors, count));
    else
        EACH_GROUP(HAS_FMA ? 1 : GROUP / REALS, 1, n,
                   largest = eliminate_rows(false, largest, x + i, ld, u, right, vectors, count));
    return largest;
}

/* Factors m x `columns`, and gives each pivot's row. */
INLINE void lu_block(bool fuse, scalar *a, ptrdiff_t ld, ptrdiff_t m, ptrdiff_t columns,
                     ptrdiff_t *rows)
{
    vec largest = vec_zero();
    EACH_GROUP(GROUP, 0, m, largest = search(largest, a + i, vectors, count));
    for (ptrdiff_t j = 0; j < columns; j++) {
        scalar *const x = a + j * (ld + 1);
        rows[j] = j + find_pivot(x, m - j, largest);
        UNROLLED
        for (int c = 0; c < BLOCK; c++)
            if (c < columns) exchange(a + c * ld + j, a + c * ld + rows[j]);
        if (j + 1 == m) break;
        switch (columns - 1 - j) {
        case 0: pivot_step(fuse, x, ld, m - j, 0); break;
        case 1: largest = pivot_step(fuse, x, ld, m - j, 1); break;
        case 2: largest = pivot_step(fuse, x, ld, m - j, 2); break;
        default: largest = pivot_step(fuse, x, ld, m - j, 3); break;
        }
    }
}

INLINE void lu_eliminate(ptrdiff_t m, const struct elimination *e, ptrdiff_t from, ptrdiff_t to)
{
    (m <= UNFUSED_ORDER ? eliminate_unfused : eliminate)(e, from, to);
}

/* Finishes rows j to j + count - 1 on both sides of their block. `ut` holds the transpose of U from
 * its second block on, so that its rows are columns to the micro-kernel. */
INLINE void lu_rows(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld, ptrdiff_t j, ptrdiff_t count,
                    const ptrdiff_t *rows, scalar *ut, ptrdiff_t ldu)
{
    const ptrdiff_t right = n - j - count;
    scalar *column = a + j, *const own = ut + j * ldu + ldu - right;
    for (ptrdiff_t c = 0; c < j; c++, column += ld) {
        UNROLLED
        for (int r = 0; r < BLOCK; r++) exchange(column + r, column + rows[r]);
    }
    if (right == 0) return;
    column += count * ld;
    for (ptrdiff_t c = 0; c < right; c++, column += ld) {
        UNROLLED
        for (int r = 0; r < BLOCK; r++) {
            if (r >= count) continue;
            own[r * ldu + c] = column[rows[r]];
            column[rows[r]] = column[r];
        }
    }
    lu_eliminate(m, &(struct elimination){ut, a + j, ldu, ld, j, count, true, NULL}, ldu - right,
                 ldu);
    column -= right * ld;
    for (ptrdiff_t c = 0; c < right; c++, column += ld) {
        UNROLLED
        for (int r = 0; r < BLOCK; r++)
            if (r < count) column[r] = own[r * ldu + c];
    }
}

static NOINLINE void lu_panel(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld,
                              struct pivots pivots)
{
    _Alignas(64) scalar ut[(WIDEST_PANEL - BLOCK) * (WIDEST_PANEL - BLOCK)];
    const ptrdiff_t first = first_block(n), ldu = n - first;
    for (ptrdiff_t j = 0, count = first; j < n; j += count, count = BLOCK) {
        ptrdiff_t rows[BLOCK] = {0};
        if (j)
            lu_eliminate(
                m, &(struct elimination){a, ut + j - first, ld, ldu, j, BLOCK, false, NULL}, j, m);
        lu_block(HAS_FMA && m > UNFUSED_ORDER, a + j * (ld + 1), ld, m - j, count, rows);
        for (ptrdiff_t r = 0; r < count; r++) set_pivot(pivots, j + r, j + rows[r]);
        if (count == BLOCK)
            lu_rows(m, n, a, ld, j, BLOCK, rows, ut, ldu);
        else
            lu_rows(m, n, a, ld, 0, count, rows, ut, ldu);
    }
}

/* Every order enters the same unrolled steps, at the one with that many rows left. */
INLINE void lu_tiny(ptrdiff_t n, scalar *a, ptrdiff_t ld, struct pivots pivots)
{
    UNROLLED
    for (int left = SCALAR_ORDER; left > 1; left--) {
        if (left > n) continue;
        const ptrdiff_t j = n - left;
        scalar *const x = a + j * (ld + 1), l[SCALAR_ORDER];
        ptrdiff_t row = 0;
        real largest = magnitude(x[0]);
        UNROLLED
        for (int i = 1; i < left; i++) {
            row = magnitude(x[i]) > largest ? i : row;
            largest = magnitude(x[i]) > largest ? magnitude(x[i]) : largest;
        }
        set_pivot(pivots, j, j + row);
        const scalar pivot = x[row];
        ROLLED
        for (ptrdiff_t c = 0; c <= j; c++) exchange(x - c * ld, x - c * ld + row);
        const scalar multiplier = pivot_multiplier(x, left, pivot);
        UNROLLED
        for (int i = 1; i < left; i++) x[i] = l[i] = times(x[i], multiplier);
        ROLLED
        for (scalar *column = x + ld; column != x + left * ld; column += ld) {
            const scalar u = column[row];
            exchange(column, column + row);
            UNROLLED
            for (int i = 1; i < left; i++) column[i] -= times(l[i], u);
        }
    }
    set_pivot(pivots, n - 1, n - 1);
}

static ptrdiff_t lu(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld, struct pivots pivots)
{
    if (m == n && n <= SCALAR_ORDER)
        lu_tiny(n, a, ld, pivots);
    else
        lu_panel(m, n, a, ld, pivots);
    for (ptrdiff_t j = 0; j < n; j++)
        if (UNLIKELY(a[j * (ld + 1)] == 0)) return j + 1;
    return 0;
}
