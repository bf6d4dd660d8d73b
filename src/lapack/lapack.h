/* The routines of LAPACK, for a file that is compiled per type. No matrix is empty, and a returned
 * number is info. What is inline here goes straight to a kernel if the order is tiny, since a call
 * then costs as much as the arithmetic; TYPED() functions do the rest. */
#pragma once
#include "lapack/dense.h"

/* Triangles. */

/* X becomes alpha T X. */
void TYPED(mopa_trmm)(struct context *context, real alpha, struct dense t, unsigned t_is,
                      struct dense x);
void TYPED(mopa_trsm)(struct context *context, struct dense t, unsigned t_is, struct dense x);
void TYPED(mopa_trtri)(struct context *context, struct dense t, unsigned t_is);
void TYPED(mopa_lauum)(struct context *context, struct dense t, bool upper);

/* Whether the vectors that T acts on meet it transposed, and whether what they meet is lower. */
INLINE bool meets_transpose(unsigned t_is) { return !(t_is & TRANSPOSED) != !(t_is & ON_RIGHT); }
INLINE bool meets_lower(unsigned t_is) { return !(t_is & IS_UPPER) != meets_transpose(t_is); }

INLINE struct leaf leaf_of(real alpha, struct dense t, unsigned t_is, struct dense x, bool solve)
{
    const bool right = t_is & ON_RIGHT;
    return (struct leaf){.order = t.n,
                         .count = right ? x.m : x.n,
                         .t = view_of_dense(t, meets_transpose(t_is)),
                         .x = x.data,
                         .ld = x.ld,
                         .alpha = alpha,
                         .left = !right,
                         .lower = meets_lower(t_is),
                         .unit = t_is & IS_UNIT,
                         .conjugate = IS_COMPLEX && t_is & CONJUGATED,
                         .solve = solve};
}

/* What the vectors meet, walked backwards if that is upper. */
INLINE struct lower lower_of(struct dense t, unsigned t_is)
{
    const ptrdiff_t way = meets_lower(t_is) ? 1 : -1, last = meets_lower(t_is) ? 0 : t.n - 1;
    const bool transposed = meets_transpose(t_is);
    return (struct lower){at(t, last, last),
                          t.n,
                          transposed ? way * t.ld : way,
                          transposed ? way : way * t.ld,
                          t_is & IS_UNIT,
                          IS_COMPLEX && t_is & CONJUGATED};
}

/* Beyond this many vectors, it is faster to put one in each SIMD lane. */
INLINE bool is_tiny(ptrdiff_t n, ptrdiff_t vectors)
{
    return n <= TINY_ORDER ? vectors <= 8 : n <= 48 && n * vectors <= 48 / REALS;
}

/* X becomes X divided by T. */
INLINE void trsm(struct context *context, struct dense t, unsigned t_is, struct dense x)
{
    const bool right = t_is & ON_RIGHT, forwards = meets_lower(t_is);
    const ptrdiff_t count = right ? x.m : x.n, inc = right ? x.ld : 1;
    if (!is_tiny(t.n, count)) {
        TYPED(mopa_trsm)(context, t, t_is, x);
        return;
    }
    const struct lower l = lower_of(t, t_is);
    context->kernels->solve(&l, count, x.data + (forwards ? 0 : (t.n - 1) * inc),
                            forwards ? inc : -inc, right ? 1 : x.ld);
}

/* The place of the first zero on the diagonal, which trtri() must not meet. */
INLINE ptrdiff_t first_zero(struct dense t)
{
    for (ptrdiff_t j = 0; j < t.n; j++)
        if (UNLIKELY(*at(t, j, j) == 0)) return j + 1;
    return 0;
}

INLINE void trtri(struct context *context, struct dense t, unsigned t_is)
{
    const struct lower transpose = lower_of(t, t_is | TRANSPOSED);
    if (t.n <= TINY_ORDER)
        context->kernels->invert(&transpose);
    else
        TYPED(mopa_trtri)(context, t, t_is);
}

INLINE void lauum(struct context *context, struct dense t, bool upper)
{
    const struct lower l = lower_of(t, upper ? IS_UPPER | TRANSPOSED : PLAIN);
    if (t.n <= 2 * TINY_ORDER)
        context->kernels->square(&l);
    else
        TYPED(mopa_lauum)(context, t, upper);
}

/* LU. */

/* Each row i in `rows` changes places with the one in pivots[(i - rows.from) * step]. */
struct swaps {
    struct pivots pivots;
    struct range rows;
    ptrdiff_t step;
    bool backwards;
};
void TYPED(mopa_laswp)(struct context *context, struct dense a, const struct swaps *swaps);
ptrdiff_t TYPED(mopa_getrf)(struct context *context, struct dense a, struct pivots pivots);

/* It needs `work`, of at least n elements, only if it can get no other memory. */
void TYPED(mopa_getri)(struct context *context, struct dense a, struct pivots pivots, scalar *work,
                       ptrdiff_t work_size);

INLINE ptrdiff_t getrf(struct context *context, struct dense a, struct pivots pivots)
{
    if (a.m != a.n || a.n > TINY_ORDER) return TYPED(mopa_getrf)(context, a, pivots);
    return context->kernels->lu(a.m, a.n, a.data, a.ld, pivots);
}

INLINE void permute(struct context *context, struct dense b, struct pivots pivots, bool backwards)
{
    if (!is_tiny(b.m, b.n)) {
        TYPED(mopa_laswp)(context, b, &(struct swaps){pivots, {0, b.m}, 1, backwards});
        return;
    }
    for (ptrdiff_t step = 0; step < b.m; step++) {
        const ptrdiff_t i = backwards ? b.m - 1 - step : step, row = pivot_at(pivots, i);

        ROLLED
        for (ptrdiff_t j = 0; j < b.n; j++) exchange(at(b, i, j), at(b, row, j));
    }
}

INLINE void getrs(struct context *context, struct dense a, unsigned a_is, struct pivots pivots,
                  struct dense b)
{
    const struct lower first = lower_of(a, a_is | (a_is & TRANSPOSED ? IS_UPPER : IS_UNIT));
    if (is_tiny(a.n, b.n) && context->kernels->solve_lu(&first, pivots, b.n, b.data, b.ld)) return;
    if (a_is & TRANSPOSED) {
        trsm(context, a, a_is | IS_UPPER, b);
        trsm(context, a, a_is | IS_UNIT, b);
        permute(context, b, pivots, true);
    } else {
        permute(context, b, pivots, false);
        trsm(context, a, IS_UNIT, b);
        trsm(context, a, IS_UPPER, b);
    }
}

INLINE ptrdiff_t getri(struct context *context, struct dense a, struct pivots pivots, scalar *work,
                       ptrdiff_t work_size)
{
    const ptrdiff_t info = first_zero(a);
    if (info) return info;
    if (a.n <= REGISTER_ORDER)
        context->kernels->invert_lu(a.n, a.data, a.ld, pivots);
    else
        TYPED(mopa_getri)(context, a, pivots, work, work_size);
    return 0;
}

/* Cholesky. */

ptrdiff_t TYPED(mopa_potrf)(struct context *context, struct dense a, bool upper);

INLINE ptrdiff_t potrf(struct context *context, struct dense a, bool upper)
{
    if (a.n > max(TINY_ORDER, widest_panel(context))) return TYPED(mopa_potrf)(context, a, upper);
    return context->kernels->cholesky(a.n, a.data, a.ld, upper);
}

INLINE void potrs(struct context *context, struct dense a, bool upper, struct dense b)
{
    trsm(context, a, upper ? IS_UPPER | ADJOINT : PLAIN, b);
    trsm(context, a, upper ? IS_UPPER : ADJOINT, b);
}

/* QR. ormqr takes the reflectors in the columns of `v`, and does not write to it. */

void TYPED(mopa_geqrf)(struct context *context, struct dense a, scalar *tau);
void TYPED(mopa_orgqr)(struct context *context, struct dense a, ptrdiff_t k, const scalar *tau);
void TYPED(mopa_ormqr)(struct context *context, struct dense v, const scalar *tau, unsigned q_is,
                       struct dense c);

INLINE void geqrf(struct context *context, struct dense a, scalar *tau)
{
    if (a.m <= TINY_ORDER)
        context->kernels->qr(a.m, a.n, a.data, a.ld, tau);
    else
        TYPED(mopa_geqrf)(context, a, tau);
}
