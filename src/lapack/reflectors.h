/* Householder reflectors, for a file that is compiled per type. One is H = I - tau v v^H, where the
 * first element of v is 1 and is not stored. A block of them, in the columns of V, acts at once as
 * I - V T V^H. */
#pragma once
#include "lapack/dense.h"
#include "threading/workspace.h"

/* Finds the H whose adjoint turns n > 0 elements into (beta, 0, ...). It stores beta over the
 * first and v over the others, and returns tau. */
INLINE scalar larfg(const struct context *context, scalar *x, ptrdiff_t n)
{
    scalar tau;
    context->kernels->qr(n, 1, x, n, &tau);
    return tau;
}

/* V is `top` over `rest`. `top` and `t` are copies with all their zeros and ones. A short V is all
 * `top`, which saves products. */
struct block_reflector {
    struct dense top, rest, t;
};

struct reflector_workspace {
    scalar *block, *products;
    ptrdiff_t rows;  /* the most that a block's `top` can hold */
    ptrdiff_t chunk; /* the columns or rows of C that larfb() takes at a time */
};

/* For blocks of up to `width` reflectors of length m, that act on `count` vectors. If it returns
 * true, the caller must release_reflector_workspace(). */
bool TYPED(mopa_reflector_workspace)(struct context *context, struct reflector_workspace *workspace,
                                     ptrdiff_t m, ptrdiff_t width, ptrdiff_t count);

INLINE void release_reflector_workspace(const struct reflector_workspace *workspace)
{
    mopa_release(workspace->block);
}

/* H(0) H(1) ..., from the part of `v` below its diagonal, in the workspace's block. */
struct block_reflector TYPED(mopa_larft)(struct context *context, struct dense v, const scalar *tau,
                                         const struct reflector_workspace *workspace);

/* Multiplies C by the block. `h_is` may have ADJOINT and ON_RIGHT. */
void TYPED(mopa_larfb)(struct context *context, struct block_reflector h, unsigned h_is,
                       struct dense c, const struct reflector_workspace *workspace);

/* The products that do so, in their order, and how many. Each room takes a number for every
 * reflector and vector. */
int TYPED(mopa_larfb_products)(struct product products[5], const struct block_reflector *h,
                               unsigned h_is, struct dense c, scalar *room, scalar *more_room);

/* `count` of the vectors that a reflector acts on, and `length` elements of each. */
INLINE struct dense vectors_of(struct dense c, bool right, ptrdiff_t vector, ptrdiff_t element,
                               ptrdiff_t count, ptrdiff_t length)
{
    return right ? block(c, vector, element, count, length)
                 : block(c, element, vector, length, count);
}
