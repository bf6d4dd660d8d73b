/* Hermitian eigenproblems, the SVD and least squares, for a file that is compiled per type. No
 * matrix is empty. They work on a padded copy, and only for lack of memory in place. */
#pragma once
#include "lapack/lapack.h"

/* A routine that meets a NaN or an infinity fills its results with NaNs. */
enum ending { SOLVED, MET_NAN, MET_INFINITY, NOT_CONVERGED };

/* The caller's work and, for a complex type, rwork. They have the reference's least sizes, or more.
 */
struct spare {
    scalar *scalars;
    ptrdiff_t count;
    real *reals;
};

struct eigenproblem {
    struct dense a; /* one triangle is read, and may be destroyed */
    bool upper;
    enum selection { ALL_VALUES, BY_INDEX, BY_VALUE } selection;
    struct range indices; /* counting from the least value; it becomes those that were found */
    real above, up_to;
    real tolerance;       /* a positive one that is below the rounding errors asks for bisection */
    real *values;         /* room for n */
    struct dense vectors; /* may be `a`; its data is NULL if they are not wanted */
    struct spare spare;
};

enum ending TYPED(mopa_eigen)(struct context *context, struct eigenproblem *p);

/* The same for A x = l B x, A B x = l x or B A x = l x, which are kinds 1 to 3, given B's Cholesky
 * factor in the same triangle as A. All values are found, and any vectors are in A. */
enum ending TYPED(mopa_generalised_eigen)(struct context *context, struct eigenproblem *p, int kind,
                                          struct dense factor);

struct svd {
    struct dense a;     /* is destroyed */
    struct dense u, vt; /* one may be in A's place; the data is NULL if it is not wanted */
    bool relative;      /* small values of the bidiagonal form must have small relative errors */
    real *values;
    struct spare spare;
};

enum ending TYPED(mopa_svd)(struct context *context, const struct svd *p);

/* The X of least norm that minimises A X - B, if values up to `cutoff` times the largest count as
 * zero. B has max(m, n) rows, and may have no columns. The vectors in `p` are not used. */
enum ending TYPED(mopa_gelsd)(struct context *context, const struct svd *p, struct dense b,
                              real cutoff, ptrdiff_t *rank);

/* The same for A or its adjoint, of full rank, which it factors as geqrf or gelqf would. It returns
 * info. */
ptrdiff_t TYPED(mopa_gels)(struct context *context, struct dense a, bool adjoint, struct dense b,
                           scalar *tau);
