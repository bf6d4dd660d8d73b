/* Reflectors and reductions in place, on matrices with any two strides, for when there is no
 * memory. A transposed or reversed view turns each wide or upper case into the tall or lower one.
 * For a file that is compiled per type. */
#pragma once
#include "lapack/spectral/common.h"

struct strided {
    scalar *data;
    ptrdiff_t m, n, down, across;
};

INLINE scalar *element(struct strided a, ptrdiff_t i, ptrdiff_t j)
{
    return a.data + i * a.down + j * a.across;
}

INLINE struct strided transposed(struct strided a)
{
    return (struct strided){a.data, a.n, a.m, a.across, a.down};
}

INLINE struct strided strided_of(struct dense a, bool transpose)
{
    const struct strided plain = {a.data, a.m, a.n, 1, a.ld};
    return transpose ? transposed(plain) : plain;
}

/* From (i, j) on. An empty one keeps the origin, since (i, j) may be outside the matrix. */
INLINE struct strided rest_of(struct strided a, ptrdiff_t i, ptrdiff_t j)
{
    return (struct strided){i < a.m && j < a.n ? element(a, i, j) : a.data, a.m - i, a.n - j,
                            a.down, a.across};
}

/* Its columns, or none if it has no data. */
INLINE struct basis basis_of(struct strided a)
{
    return (struct basis){(real *)a.data, a.across * REALS, a.data ? a.m : 0, a.down * REALS,
                          REALS};
}

/* Q = H(0) ... H(count - 1), where reflector j starts in row j + skip of column j. */
struct strided_q {
    struct strided v;
    const scalar *tau;
    ptrdiff_t count, skip;
};

/* Reflects the first column onto its first element, as larfg does, and the other columns with it.
 * It returns tau. */
scalar TYPED(mopa_eliminate_column)(struct strided a);

/* C becomes Q C, or Q^H C. */
void TYPED(mopa_apply_strided)(struct strided_q q, bool adjoint, struct strided c);

/* The first columns of Q, in a matrix that may be the reflectors' own. */
void TYPED(mopa_form_strided)(struct strided_q q, struct strided to);

/* Of the lower triangle: A = Q T Q^H, where Q has a skip of 1. `tau` has room for n. */
void TYPED(mopa_tridiagonalise_strided)(struct strided a, real *d, real *e, scalar *tau);

/* A = Q B P^T, with Q's reflectors in A, and P's in its transpose with a skip of 1. */
void TYPED(mopa_bidiagonalise_strided)(struct strided a, real *d, real *e, scalar *tau,
                                       scalar *right_tau);

/* Sorts values, and with them the columns of two matrices whose data may be NULL. */
void TYPED(mopa_sort_strided)(ptrdiff_t n, real *values, bool descending, struct strided x,
                              struct strided y);
