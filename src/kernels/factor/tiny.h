/* Part of factor.c: triangles so small that scalars finish before vectors have been set up. */
#pragma once
#include "kernels/factor/common.h"

enum { SOLVED_ROWS = 4 };

/* Finishes the `rows` unknowns, a constant, that follow the first `done`. */
INLINE void solve_rows(const struct lower *l, ptrdiff_t done, int rows, scalar *x, ptrdiff_t inc)
{
    scalar sums[SOLVED_ROWS] = {0};
    const scalar *column = l->data + done * l->down;
    ROLLED
    for (; done > 0; done--, column += l->across, x += inc) {
        const scalar known = conjugated_if(l->conjugate, *x);
        UNROLLED
        for (int i = 0; i < rows; i++) sums[i] = plus(sums[i], column[i * l->down], known);
    }
    UNROLLED
    for (int i = 0; i < rows; i++, x += inc, column += l->down) {
        scalar rest = conjugated_if(l->conjugate, *x) - sums[i];
        UNROLLED
        for (int j = 0; j < rows; j++)
            if (j < i) rest = minus(rest, column[j * l->across], sums[j]);
        sums[i] = l->unit ? rest : divided(rest, column[i * l->across]);
        *x = conjugated_if(l->conjugate, sums[i]);
    }
}

/* The vectors are the inner loop, where their divisions overlap. */
INLINE void solve_all(const struct lower *l, ptrdiff_t done, int rows, ptrdiff_t count, scalar *x,
                      ptrdiff_t inc, ptrdiff_t next)
{
    ROLLED
    for (; count > 0; count--, x += next) solve_rows(l, done, rows, x, inc);
}

static void solve(const struct lower *triangle, ptrdiff_t count, scalar *x, ptrdiff_t inc,
                  ptrdiff_t next)
{
    const struct lower l = *triangle;
    ptrdiff_t done = (l.n - 1) % SOLVED_ROWS + 1;
    switch (done) {
    case 1: solve_all(&l, 0, 1, count, x, inc, next); break;
    case 2: solve_all(&l, 0, 2, count, x, inc, next); break;
    case 3: solve_all(&l, 0, 3, count, x, inc, next); break;
    default: solve_all(&l, 0, 4, count, x, inc, next); break;
    }
    for (; done < l.n; done += SOLVED_ROWS) solve_all(&l, done, SOLVED_ROWS, count, x, inc, next);
}

/* getrs in registers, for a constant n. The interchanges become the places of loads or stores. */
INLINE void solve_order(int n, const struct lower *lu, struct pivots pivots, ptrdiff_t count,
                        scalar *b, ptrdiff_t ld)
{
    const bool transposed = !lu->unit;
    scalar t[REGISTER_ORDER][REGISTER_ORDER];
    ptrdiff_t rows[REGISTER_ORDER] = {0, 1, 2, 3, 4, 5};
    UNROLLED
    for (int i = 0; i < n; i++) {
        const ptrdiff_t p = pivot_at(pivots, i), row = rows[p];
        rows[p] = rows[i];
        rows[i] = row;
        UNROLLED
        for (int j = 0; j < n; j++)
            t[i][j] = conjugated_if(lu->conjugate, lu->data[i * lu->down + j * lu->across]);
    }
    ROLLED
    for (; count > 0; count--, b += ld) {
        scalar x[REGISTER_ORDER];
        UNROLLED
        for (int i = 0; i < n; i++) {
            x[i] = b[transposed ? i : rows[i]];
            UNROLLED
            for (int j = 0; j < n; j++)
                if (j < i) x[i] = minus(x[i], t[i][j], x[j]);
            if (transposed) x[i] = divided(x[i], t[i][i]);
        }
        UNROLLED
        for (int i = n - 1; i >= 0; i--) {
            UNROLLED
            for (int j = n - 1; j >= 0; j--)
                if (j > i) x[i] = minus(x[i], t[i][j], x[j]);
            if (!transposed) x[i] = divided(x[i], t[i][i]);
            b[transposed ? rows[i] : i] = x[i];
        }
    }
}

/* Complex arithmetic hides what the longer way costs. */
static bool solve_lu(const struct lower *lu, struct pivots pivots, ptrdiff_t count, scalar *b,
                     ptrdiff_t ld)
{
    switch (IS_COMPLEX ? 0 : lu->n) {
    case 2: solve_order(2, lu, pivots, count, b, ld); return true;
    case 3: solve_order(3, lu, pivots, count, b, ld); return true;
    case 4: solve_order(4, lu, pivots, count, b, ld); return true;
    case 5: solve_order(5, lu, pivots, count, b, ld); return true;
    case 6: solve_order(6, lu, pivots, count, b, ld); return true;
    default: return false;
    }
}

/* A row at a time, so that one unrolled body serves every order. */
static void invert(const struct lower *triangle)
{
    const struct lower l = *triangle;
    scalar x[TINY_ORDER][TINY_ORDER], *row = l.data;
    UNROLLED
    for (int i = 0; i < TINY_ORDER; i++, row += l.down) {
        if (i >= l.n) continue;
        x[i][i] = 1;
        if (!l.unit) row[i * l.across] = x[i][i] = reciprocal(row[i * l.across]);
        UNROLLED
        for (int j = 0; j < TINY_ORDER; j++) {
            if (j >= i) continue;
            scalar sum = times(row[j * l.across], x[j][j]);
            UNROLLED
            for (int k = 0; k < TINY_ORDER; k++)
                if (k > j && k < i) sum = plus(sum, row[k * l.across], x[k][j]);
            row[j * l.across] = x[i][j] = times(sum, -x[i][i]);
        }
    }
}

static void square(const struct lower *triangle)
{
    enum { SUMS = 4 };
    const struct lower l = *triangle;
    scalar *row = l.data;
    for (ptrdiff_t i = 0; i < l.n; i++, row += l.down) {
        /* Sums beyond the diagonal repeat it. */
        for (ptrdiff_t j = 0; j <= i; j += SUMS) {
            scalar sums[SUMS] = {0};
            const scalar *below = row;
            ROLLED
            for (ptrdiff_t k = i; k < l.n; k++, below += l.down) {
                UNROLLED
                for (int c = 0; c < SUMS; c++)
                    sums[c] = plus(sums[c], below[min(j + c, i) * l.across],
                                   conjugated(below[i * l.across]));
            }
            UNROLLED
            for (int c = 0; c < SUMS; c++) row[min(j + c, i) * l.across] = sums[c];
        }
        row[i * l.across] = real_part(row[i * l.across]);
    }
}

/* getri in registers, for a constant n: X U = I, then X L = that, then the columns go home. */
INLINE void invert_order(int n, scalar *a, ptrdiff_t ld, struct pivots pivots)
{
    scalar x[REGISTER_ORDER][REGISTER_ORDER], *homes[REGISTER_ORDER];
    UNROLLED
    for (int j = 0; j < n; j++) {
        homes[j] = a + j * ld;
        x[j][j] = reciprocal(a[j + j * ld]);
        UNROLLED
        for (int i = 0; i < n; i++) {
            if (i >= j) continue;
            scalar sum = times(x[i][i], a[i + j * ld]);
            UNROLLED
            for (int k = 0; k < n; k++)
                if (k > i && k < j) sum = plus(sum, x[k][i], a[k + j * ld]);
            x[j][i] = times(sum, -x[j][j]);
            x[i][j] = 0;
        }
    }
    UNROLLED
    for (int j = n - 2; j >= 0; j--) {
        UNROLLED
        for (int k = n - 1; k > 0; k--) {
            UNROLLED
            for (int i = 0; i < n; i++)
                if (k > j) x[j][i] = minus(x[j][i], x[k][i], a[k + j * ld]);
        }
    }
    UNROLLED
    for (int j = 0; j < n; j++) {
        const ptrdiff_t p = j + 1 < n ? pivot_at(pivots, j) : j;
        scalar *const home = homes[p];
        homes[p] = homes[j];
        homes[j] = home;
    }
    UNROLLED
    for (int j = 0; j < n; j++) {
        UNROLLED
        for (int i = 0; i < n; i++) homes[j][i] = x[j][i];
    }
}

static void invert_lu(ptrdiff_t n, scalar *a, ptrdiff_t ld, struct pivots pivots)
{
    if (n == 1) invert_order(1, a, ld, pivots);
    if (n == 2) invert_order(2, a, ld, pivots);
    if (n == 3) invert_order(3, a, ld, pivots);
    if (n == 4) invert_order(4, a, ld, pivots);
    if (n == 5) invert_order(5, a, ld, pivots);
    if (n == 6) invert_order(6, a, ld, pivots);
}
