/* A triangle applied in place to many vectors. trsm and trmm halve theirs until a backend takes it
 * whole, as a leaf of the recursion. */
#pragma once
#include "kernels/backend.h"

/* Each of `count` vectors x becomes alpha T x, or with `solve` alpha x divided by T. They are the
 * columns of a matrix if T stands on its left, and otherwise the rows. Sizes count elements. */
struct leaf {
    ptrdiff_t order, count;
    struct view t;
    void *x;
    ptrdiff_t ld;
    double alpha, alpha_imag;
    bool left, lower, unit, conjugate, solve;
};

struct leaf_plan {
    const struct backend *backend; /* that takes the leaf; NULL if it is to be halved */
    int grain;                     /* no bit depends on cuts at multiples of this many vectors */
    bool by_vectors;               /* it does so with its trmv or trsv */
};

struct triangle_kernels {
    /* May read T's diagonal. `self` is the backend that has these kernels. */
    struct leaf_plan (*plan)(const struct leaf *leaf, const struct backend *self);

    /* Takes any of the vectors of a leaf that was planned for `self`. Returns the paths taken, or 0
     * having done nothing, which the last backend of a chain never does. */
    unsigned (*run)(const struct leaf *leaf, const struct backend *self);

    ptrdiff_t task; /* real multiply-adds that repay a thread */
};
