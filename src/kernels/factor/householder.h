/* Part of factor.c: Householder reflectors, one at a time. A strip of columns stays in L1 while all
 * the reflectors pass, and each pass applies one and takes the dot products with the next. */
#pragma once
#include "kernels/factor/common.h"

enum { STRIP = IS_COMPLEX && REGISTERS == 16 ? 2 : 4 };

/* Squares of parts between LEAST and MOST can be summed without overflow or underflow. In a sum
 * above ENOUGH, smaller parts do not count. */
static const real LEAST = IS_DOUBLE ? (real)0x1p-500 : (real)0x1p-60;
static const real MOST = IS_DOUBLE ? (real)0x1p480 : (real)0x1p40;
static const real ENOUGH = IS_DOUBLE ? (real)0x1p-800 : (real)0x1p-64;

/* A long sum of floats loses bits, so a column is summed in runs, and those are added in double. */
INLINE ptrdiff_t end_of_run(ptrdiff_t from, ptrdiff_t m)
{
    return IS_DOUBLE ? m : min(from + (ptrdiff_t)128 * WIDTH, m);
}

/* A small part counts as 0, and a large one or NaN as MOST. */
INLINE real square_of(real x) { return vec_add_squares(vec_zero(), vec_splat(x), LEAST, MOST)[0]; }

INLINE void sum_squares(vec *sums, const scalar *x, int vectors, ptrdiff_t count)
{
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums[v] = vec_add_squares(sums[v], load_padded(x + v * WIDTH, count), LEAST, MOST);
}

/* Given the square of a column's norm, puts beta in its first element and returns tau. The others
 * are to be multiplied by `scale`. */
INLINE scalar start_reflector(scalar *x, real sum, scalar *scale)
{
    const real re = real_part(x[0]), im = imag_part(x[0]);
    const real beta = signbit(re) ? square_root(sum) : -square_root(sum), gap = re - beta;
    const real divisor = IS_COMPLEX ? gap * gap + square_of(im) : gap;
    *scale = IS_COMPLEX ? make_scalar(gap, -im) / divisor : 1 / divisor;
    x[0] = beta;
    return make_scalar(-gap, -im) / beta;
}

/* Whether start_reflector() can use `sum`, of which `rest` is all but the first real's square. */
INLINE bool is_safe(real rest, real sum) { return rest != 0 && sum >= ENOUGH && sum < MOST * MOST; }

/* make_reflector() for a column that is finished, or must first be scaled by a power of two. */
static NOINLINE scalar make_scaled_reflector(scalar *x, ptrdiff_t n)
{
    real *const parts = (real *)x, largest = absolute(parts[0]);
    double sum = 0;
    bool finished = true;
    for (ptrdiff_t i = 1; i < n * REALS; i++) {
        finished &= parts[i] == 0;
        if (isgreater(absolute(parts[i]), largest)) largest = absolute(parts[i]);
    }
    if (finished) return 0;
    const int exponent = isfinite(largest) && largest != 0 ? ilogb(largest) : 0;
    for (ptrdiff_t i = 0; i < n * REALS; i++) {
        parts[i] = (real)scalbn(parts[i], -exponent);
        sum += (double)(isfinite(parts[i]) ? square_of(parts[i]) : absolute(parts[i]));
    }
    scalar scale;
    const scalar tau = start_reflector(x, (real)sum, &scale);
    scale_column(x + 1, n - 1, scale);
    x[0] = (real)scalbn(real_part(x[0]), exponent);
    return tau;
}

/* larfg: turns n elements into beta and v, and returns tau. */
INLINE scalar make_reflector(scalar *x, ptrdiff_t n)
{
    if (n == 1 && imag_part(x[0]) == 0) return 0;
    double below = 0;
    ptrdiff_t from = 1;
    do {
        const ptrdiff_t end = end_of_run(from, n);
        vec sums[2] = {0};
        EACH_GROUP(2, from, end, sum_squares(sums, x + i, vectors, count));
        below += (double)vec_sum(sums[0] + sums[1]);
        from = end;
    } while (from < n);
    const real rest = (real)below + (IS_COMPLEX ? square_of(imag_part(x[0])) : 0);
    const real sum = rest + square_of(real_part(x[0]));
    if (UNLIKELY(!is_safe(rest, sum))) return make_scaled_reflector(x, n);
    scalar scale;
    const scalar tau = start_reflector(x, sum, &scale);
    scale_column(x + 1, n - 1, scale);
    return tau;
}

/* A few rows of update_and_dot(), which sums the real and the imaginary parts of its dot products
 * apart. */
INLINE void update_and_dot_rows(scalar *c, ptrdiff_t ld, const scalar *v, const scalar *w,
                                const scalar *next, vec sums[2][STRIP], int columns, int vectors,
                                ptrdiff_t count)
{
    vec x[STRIP][2];
    UNROLLED
    for (int e = 0; e < columns * vectors; e++) {
        const int j = e % columns, k = e / columns;
        x[j][k] = load_part(c + j * ld + k * WIDTH, count);
        if (w) {
            /* A complex product is summed first, which rounds less. */
            const vec a = load_part(v + k * WIDTH, count);
            x[j][k] =
                IS_COMPLEX ? x[j][k] - times_scalar(a, w[j]) : minus_product(x[j][k], a, a, w[j]);
        }
        if (sums) {
            const vec b = load_padded(next + k * WIDTH, count);
            sums[0][j] = vec_fma(x[j][k], b, sums[0][j]);
            if (IS_COMPLEX) sums[1][j] = vec_fma(x[j][k], times_i(b), sums[1][j]);
        }
    }
    UNROLLED
    for (int e = 0; e < columns * vectors; e++)
        if (w)
            store_part(c + e / vectors * ld + e % vectors * WIDTH, x[e / vectors][e % vectors],
                       count);
}

/* Over rows `from` to m - 1 of a strip: C -= v w unless w is NULL, then dots += next^H C unless
 * dots is. */
INLINE void update_and_dot(scalar *c, ptrdiff_t ld, ptrdiff_t from, ptrdiff_t m, const scalar *v,
                           const scalar *w, const scalar *next, scalar *dots, int columns)
{
    double re[STRIP], im[STRIP];
    UNROLLED
    for (int j = 0; j < columns; j++) {
        re[j] = dots ? (double)real_part(dots[j]) : 0;
        im[j] = dots ? (double)imag_part(dots[j]) : 0;
    }
    do {
        const ptrdiff_t end = dots ? end_of_run(from, m) : m;
        vec sums[2][STRIP] = {0};
        EACH_GROUP(GROUP / 2, from, end,
                   update_and_dot_rows(c + i, ld, v + i, w, next + i, dots ? sums : NULL, columns,
                                       vectors, count));
        UNROLLED
        for (int j = 0; j < columns; j++) {
            re[j] += (double)vec_sum(sums[0][j]);
            im[j] += (double)vec_sum(sums[1][j]);
        }
        from = end;
    } while (from < m);
    UNROLLED
    for (int j = 0; j < columns; j++)
        if (dots) dots[j] = make_scalar((real)re[j], (real)im[j]);
}

/* As in the reference, a reflector whose tau is 0 touches nothing. */
INLINE void reflect_strip(const struct reflectors *reflectors, bool adjoint, scalar *c,
                          ptrdiff_t ld, int columns)
{
    const struct reflectors q = *reflectors;
    const ptrdiff_t way = adjoint ? 1 : -1, end = adjoint ? q.k : -1;
    for (ptrdiff_t i = adjoint ? 0 : q.k - 1; i != end; i += way) {
        if (q.tau[i] == 0) continue;
        const scalar *v = q.v + i * q.ld;
        scalar dots[STRIP], w[STRIP];
        UNROLLED
        for (int j = 0; j < columns; j++) dots[j] = c[j * ld + i];
        update_and_dot(c, ld, i + 1, q.m, v, NULL, v, dots, columns);
        for (;; i += way, v += way * q.ld) {
            UNROLLED
            for (int j = 0; j < columns; j++) {
                w[j] = times(conjugated_if(adjoint, q.tau[i]), dots[j]);
                c[j * ld + i] -= w[j];
            }
            if (i + way == end || q.tau[i + way] == 0) break;
            const scalar *const next = v + way * q.ld;
            UNROLLED
            for (int j = 0; j < columns; j++) {
                scalar *const x = c + j * ld + i;
                if (adjoint)
                    dots[j] = x[1] = minus(x[1], v[i + 1], w[j]);
                else
                    dots[j] = plus(x[-1], conjugated(next[i]), x[0]);
            }
            update_and_dot(c, ld, i + 1 + adjoint, q.m, v, w, next, dots, columns);
        }
        update_and_dot(c, ld, i + 1, q.m, v, w, v, NULL, columns);
    }
}

static NOINLINE void reflect_columns(const struct reflectors *q, bool adjoint, ptrdiff_t n,
                                     scalar *c, ptrdiff_t ld)
{
    OPAQUE(adjoint); /* or GCC makes a copy of all this for each value */
    for (; n >= STRIP; n -= STRIP, c += STRIP * ld) reflect_strip(q, adjoint, c, ld, STRIP);
    if (n == 1) reflect_strip(q, adjoint, c, ld, 1);
    if (STRIP > 2 && n == 2) reflect_strip(q, adjoint, c, ld, 2);
    if (STRIP > 3 && n == 3) reflect_strip(q, adjoint, c, ld, 3);
}

/* From the right, each vector of rows is on its own. */
INLINE void reflect_rows(const struct reflectors *q, bool adjoint, ptrdiff_t count, scalar *c,
                         ptrdiff_t ld)
{
    for (ptrdiff_t step = 0; step < q->k; step++) {
        const ptrdiff_t i = adjoint ? q->k - 1 - step : step;
        const scalar *const v = q->v + i * q->ld;
        if (q->tau[i] == 0) continue;
        vec w = load_part(c + i * ld, count);
        for (ptrdiff_t j = i + 1; j < q->m; j++) {
            const vec x = load_part(c + j * ld, count);
            w = minus_product(w, x, times_i(x), -v[j]);
        }
        w = times_scalar(w, conjugated_if(adjoint, q->tau[i]));
        store_part(c + i * ld, load_part(c + i * ld, count) - w, count);
        for (ptrdiff_t j = i + 1; j < q->m; j++)
            store_part(c + j * ld,
                       minus_product(load_part(c + j * ld, count), w, times_i(w), conjugated(v[j])),
                       count);
    }
}

static void reflect(const struct reflectors *q, bool left, bool adjoint, ptrdiff_t n, scalar *c,
                    ptrdiff_t ld)
{
    if (left)
        reflect_columns(q, adjoint, n, c, ld);
    else
        EACH_GROUP(1, 0, n, reflect_rows(q, adjoint, count, c + i, ld));
}

static NOINLINE void qr_strips(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld, scalar *tau)
{
    /* The narrow strip comes first, where no reflector has to pass over it. */
    for (ptrdiff_t j = 0, end = (n - 1) % STRIP + 1; j < n; j = end, end += STRIP) {
        if (j)
            reflect_columns(&(struct reflectors){m, min(j, m), a, ld, tau}, true, STRIP, a + j * ld,
                            ld);
        for (ptrdiff_t i = j; i < min(end, m); i++) {
            scalar *const x = a + i * (ld + 1);
            tau[i] = make_reflector(x, m - i);
            if (i + 1 < end)
                reflect_columns(&(struct reflectors){m - i, 1, x, ld, tau + i}, true, end - i - 1,
                                x + ld, ld);
        }
    }
}

/* Every height enters the same unrolled steps, at the one with that many rows left. */
INLINE void qr_tiny(ptrdiff_t m, ptrdiff_t n, scalar *x, ptrdiff_t ld, scalar *tau)
{
    UNROLLED
    for (int left = SCALAR_ORDER; left > 0; left--) {
        if (left > m || n == 0) continue;
        real rest = IS_COMPLEX ? square_of(imag_part(x[0])) : 0;
        scalar v[SCALAR_ORDER], scale = 1;
        UNROLLED
        for (int i = REALS; i < left * REALS; i++) rest += square_of(((const real *)x)[i]);
        const real sum = rest + square_of(real_part(x[0]));
        const scalar t = *tau++ = left * REALS == 1    ? 0
                                  : is_safe(rest, sum) ? start_reflector(x, sum, &scale)
                                                       : make_scaled_reflector(x, left);
        UNROLLED
        for (int i = 1; i < left; i++) x[i] = v[i] = times(x[i], scale);
        const scalar *const end = x + (t == 0 ? 1 : n) * ld;
        ROLLED
        for (scalar *c = x + ld; c != end; c += ld) {
            scalar w = c[0];
            UNROLLED
            for (int i = 1; i < left; i++) w = plus(w, conjugated(v[i]), c[i]);
            w = times(conjugated(t), w);
            c[0] -= w;
            UNROLLED
            for (int i = 1; i < left; i++) c[i] = minus(c[i], v[i], w);
        }
        n--;
        x += ld + 1;
    }
}

static void qr(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld, scalar *tau)
{
    if (m <= SCALAR_ORDER)
        qr_tiny(m, n, a, ld, tau);
    else
        qr_strips(m, n, a, ld, tau);
}

static void expand(const struct reflectors *q, ptrdiff_t n, scalar *a)
{
    const ptrdiff_t m = q->m, ld = q->ld;
    for (ptrdiff_t end = n, j; end > 0; end = j) {
        j = max(end - STRIP, 0);
        for (ptrdiff_t column = end - 1; column >= j; column--) {
            scalar *const top = a + column * ld, *const x = top + column;
            const scalar tau = column < q->k ? q->tau[column] : 0;
            if (column < q->k) {
                reflect_columns(&(struct reflectors){m - column, 1, x, ld, q->tau + column}, false,
                                end - column - 1, x + ld, ld);
                scale_column(x + 1, m - column - 1, -tau);
            }
            const ptrdiff_t zeros = column < q->k ? column : m;
            EACH_GROUP(1, 0, zeros, store_part(top + i, vec_zero(), count));
            x[0] = 1 - tau;
        }
        reflect_columns(&(struct reflectors){m, min(j, q->k), a, ld, q->tau}, false, end - j,
                        a + j * ld, ld);
    }
}
