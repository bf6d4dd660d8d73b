/* A triangle applied in place to many vectors. trsm and trmm halve theirs until a kernel takes it
 * whole, as a leaf of the recursion. */
#pragma once
#include "kernels/kernels.h"

/* Each of `count` vectors x becomes alpha T x, or with `solve` alpha x divided by T. They are the
 * columns of a matrix if T stands on its left, and otherwise the rows. Sizes count elements. */
struct leaf {
    ptrdiff_t order, count;
    struct view t;
    void *x;
    ptrdiff_t ld;
    double alpha, alpha_imag;
    bool left, lower, unit, conjugate, solve;
    bool in_order; /* no bit of a vector may depend on the others that come with it */
};

struct leaf_plan {
    enum leaf_verdict {
        LEAF_TAKEN,
        LEAF_BY_VECTORS, /* it goes to trmv or trsv */
        LEAF_HALVED,
        LEAF_DECLINED /* by a matrix unit, in favour of the SIMD kernels */
    } verdict;
    int grain; /* no bit depends on cuts at multiples of this many vectors */
};

struct triangle_kernels {
    /* May read T's diagonal. */
    struct leaf_plan (*plan)(const struct leaf *leaf);

    /* Takes any of the vectors of a leaf that plan() took. Returns the paths taken. Only a matrix
     * unit may return 0, having done nothing. */
    unsigned (*run)(const struct leaf *leaf);

    int (*thread_limit)(void);
    ptrdiff_t task; /* real multiply-adds that are worth a thread */
};
