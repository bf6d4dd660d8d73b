/* The bidiagonal form of a matrix, or of its adjoint if that is the tall one: Q B P^H. For the SVD
 * and least squares, in a file that is compiled per type. */
#pragma once
#include "lapack/spectral/band.h"
#include "lapack/spectral/strided.h"

struct tall {
    bool adjoint;
    struct dense
        qr; /* a much taller matrix is factored first, and R reduced; or the data is NULL */
    scalar *qr_tau;
    struct reduction reduction;
    struct condensed condensed;
};

/* The QR factors go in A's place if they can, and `keeps_a` says that nothing else will. So many
 * `vectors`, as a mean of the two sides, will be transformed. The caller lays out the condensed
 * problem. */
INLINE void lay_out_tall(struct tall *t, struct arena *arena, struct dense a, bool keeps_a,
                         ptrdiff_t vectors)
{
    const ptrdiff_t m = max(a.m, a.n), n = t->condensed.n = min(a.m, a.n);
    const bool factors = m > n && m >= n * 11 / 6; /* the reference's ratio, which decides signs */
    t->adjoint = a.m < a.n;
    t->condensed.singular = true;
    lay_out_reduction(&t->reduction, arena, factors ? n : m, n, true);
    lay_out_band(&t->reduction, arena, vectors);
    if (!factors) return;
    t->qr_tau = take(arena, n, sizeof(scalar));
    const ptrdiff_t ld = m > 2 * STACK_ORDER ? spread(m) : m;
    t->qr =
        keeps_a && !t->adjoint ? a : (struct dense){take(arena, ld * n, sizeof(scalar)), m, n, ld};
}

/* Reduces A, whose largest element is given, after scaling it by scale_for(). */
void TYPED(mopa_reduce_tall)(struct context *context, struct tall *t, struct dense a, real largest);

/* The same form of A or of its transpose, in place and in the spare workspace. The diagonal goes to
 * the problem's values. */
struct tall_in_place {
    struct strided_q sides[2];
    real *e;
};

INLINE struct tall_in_place reduce_in_place(const struct svd *p, real scale)
{
    const struct strided a = strided_of(p->a, p->a.m < p->a.n);
    scalar *const tau = p->spare.scalars;
    const struct tall_in_place t = {
        {[RIGHT] = {transposed(a), tau + a.n, a.n - 1, 1}, [LEFT] = {a, tau, a.n, 0}},
        IS_COMPLEX ? p->spare.reals : (real *)(tau + 2 * a.n)};
    scale_matrix(p->a, scale);
    TYPED(mopa_bidiagonalise_strided)(a, p->values, t.e, tau, tau + a.n);
    return t;
}

/* Solves it, rotating and sorting the columns of two matrices whose data may be NULL. */
INLINE bool iterate_in_place(ptrdiff_t n, real *d, real *e, const struct strided sides[2])
{
    const struct basis left = basis_of(sides[LEFT]), right = basis_of(sides[RIGHT]);
    if (!real_kernels()->iterate_bidiagonal(n, d, e, false, &left, &right)) return false;
    TYPED(mopa_sort_strided)(n, d, true, sides[LEFT], sides[RIGHT]);
    return true;
}

/* The column of a solved problem that has its j-th largest value. */
INLINE ptrdiff_t ranked(const struct condensed *c, ptrdiff_t j) { return c->order[c->n - 1 - j]; }

/* Undoes the scaling of the values, or if there are none makes them NaNs. */
INLINE void finish_values(const struct svd *p, enum ending ending, real scale)
{
    for (ptrdiff_t i = 0; (ending != SOLVED || scale != 1) && i < min(p->a.m, p->a.n); i++)
        p->values[i] = ending == SOLVED ? p->values[i] / scale : (real)NAN;
}
