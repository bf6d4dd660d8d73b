/* Generalised Hermitian eigenproblems. With B = L L^H, the standard matrix is L^-1 A L^-H for the
 * first kind, and L^H A L for the others. */
#include "lapack/spectral/strided.h"

/* On lower triangles, in place, an elementary factor of L at a time. */
static void divide_in_place(struct strided a, struct strided l)
{
    for (ptrdiff_t k = 0; k < a.n; k++) {
        const real pivot = real_part(*element(l, k, k)),
                   diagonal = real_part(*element(a, k, k)) / pivot / pivot;
        *element(a, k, k) = diagonal;
        for (ptrdiff_t j = 0; j < k; j++) {
            const scalar x = *element(a, k, j) /= pivot;
            for (ptrdiff_t i = k + 1; i < a.n; i++)
                *element(a, i, j) -= times(*element(l, i, k), x);
        }
        for (ptrdiff_t i = k + 1; i < a.n; i++)
            *element(a, i, k) = *element(a, i, k) / pivot - diagonal / 2 * *element(l, i, k);
        for (ptrdiff_t j = k + 1; j < a.n; j++)
            for (ptrdiff_t i = j; i < a.n; i++)
                *element(a, i, j) -= times(*element(a, i, k), conjugated(*element(l, j, k))) +
                                     times(*element(l, i, k), conjugated(*element(a, j, k)));
        for (ptrdiff_t i = k + 1; i < a.n; i++)
            *element(a, i, k) -= diagonal / 2 * *element(l, i, k);
    }
}

INLINE scalar hermitian_element(struct strided a, ptrdiff_t i, ptrdiff_t j)
{
    return i > j   ? *element(a, i, j)
           : i < j ? conjugated(*element(a, j, i))
                   : real_part(*element(a, i, i));
}

/* A column of the product needs no earlier one of A. */
static void multiply_in_place(struct strided a, struct strided l, scalar *column)
{
    for (ptrdiff_t j = 0; j < a.n; j++) {
        for (ptrdiff_t i = j; i < a.n; i++) {
            column[i] = 0;
            for (ptrdiff_t k = j; k < a.n; k++)
                column[i] += times(hermitian_element(a, i, k), *element(l, k, j));
        }
        for (ptrdiff_t i = j; i < a.n; i++) {
            scalar sum = 0;
            for (ptrdiff_t k = i; k < a.n; k++)
                sum += times(conjugated(*element(l, k, i)), column[k]);
            *element(a, i, j) = sum;
        }
    }
}

/* The whole matrix takes twice the arithmetic of its triangle, but in two calls of level 3. */
static void transform(struct context *context, struct dense to, struct dense a, bool upper,
                      int kind, struct dense factor)
{
    const unsigned l = upper ? IS_UPPER | ADJOINT : PLAIN;
    const struct strided from = strided_of(a, upper), whole = strided_of(to, upper);
    for (ptrdiff_t j = 0; j < a.n; j++)
        for (ptrdiff_t i = j; i < a.n; i++) {
            const scalar x = hermitian_element(from, i, j);
            *element(whole, j, i) = conjugated(x);
            *element(whole, i, j) = x;
        }
    if (kind == 1) {
        trsm(context, factor, l, to);
        trsm(context, factor, (l ^ ADJOINT) | ON_RIGHT, to);
    } else {
        TYPED(mopa_trmm)(context, 1, factor, l ^ ADJOINT, to);
        TYPED(mopa_trmm)(context, 1, factor, l | ON_RIGHT, to);
    }
}

enum ending TYPED(mopa_generalised_eigen)(struct context *context, struct eigenproblem *p, int kind,
                                          struct dense factor)
{
    const ptrdiff_t n = p->a.n;
    const struct dense a = p->a;
    /* Only vectors may overwrite the other triangle. */
    const bool copies = !p->vectors.data && n > TINY_ORDER;
    alignas(64) scalar small[STACK_ORDER * STACK_ORDER];
    scalar *const held =
        copies && n > STACK_ORDER ? mopa_workspace(n * n * (ptrdiff_t)sizeof(scalar)) : NULL;
    scalar *const copy = copies && n <= STACK_ORDER ? small : held;
    if (copy) p->a = (struct dense){copy, n, n, n};
    if (copy || (p->vectors.data && n > TINY_ORDER))
        transform(context, p->a, a, p->upper, kind, factor);
    else if (kind == 1)
        divide_in_place(strided_of(a, p->upper), strided_of(factor, p->upper));
    else
        multiply_in_place(strided_of(a, p->upper), strided_of(factor, p->upper), p->spare.scalars);
    const enum ending ending = TYPED(mopa_eigen)(context, p);
    mopa_release(held);
    if (ending != SOLVED || !p->vectors.data) return ending;
    const unsigned l = p->upper ? IS_UPPER | ADJOINT : PLAIN;
    if (kind == 3)
        TYPED(mopa_trmm)(context, 1, factor, l, a);
    else
        trsm(context, factor, l ^ ADJOINT, a);
    return SOLVED;
}
