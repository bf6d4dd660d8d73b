/* Views of dense matrices, and the engine's products on them. For a file compiled per type. */
#pragma once
#include "blas/level3.h"
#include "config/tuning.h"
#include "kernels/factor/factor.h"
#include "lapack/graph.h"

struct dense {
    scalar *data;
    ptrdiff_t m, n, ld;
};

INLINE scalar *at(struct dense a, ptrdiff_t i, ptrdiff_t j) { return a.data + i + j * a.ld; }

INLINE struct dense block(struct dense a, ptrdiff_t i, ptrdiff_t j, ptrdiff_t m, ptrdiff_t n)
{
    return (struct dense){at(a, i, j), m, n, a.ld};
}

/* From (i, j) to the last row and column. */
INLINE struct dense corner(struct dense a, ptrdiff_t i, ptrdiff_t j)
{
    return block(a, i, j, a.m - i, a.n - j);
}

/* How a matrix takes part in a product, as a set of these. The last three are for triangles. */
enum {
    PLAIN = 0,
    TRANSPOSED = 1,
    CONJUGATED = 2,
    ADJOINT = TRANSPOSED | CONJUGATED,
    IS_UPPER = 4,
    IS_UNIT = 8,
    ON_RIGHT = 16
};

/* What a whole call shares: its kernels, and how it ran. */
struct context {
    const struct gemm_kernel *gemm;
    const struct factor_kernels *kernels;
    atomic_uint path;
    atomic_int threads;
};

INLINE struct context new_context(void)
{
    const struct kernels *best = mopa_kernels(TYPE);
    return (struct context){best->gemm, best->factors, PATH_PANEL, 1};
}

INLINE void note(struct context *context, struct outcome outcome)
{
    if (outcome.path & ~context->path) context->path |= outcome.path;
    if (outcome.threads > context->threads) context->threads = outcome.threads;
}

/* Factors the first panel, and with threads all that leave a wide matrix. Returns the last one's j.
 */
INLINE ptrdiff_t run_graph(struct context *context, const struct factorization *f, int threads)
{
    ptrdiff_t last = 0;
    if (threads > 1)
        note(context, mopa_run_graph(f, threads, &last));
    else
        (void)f->factor(f->argument, 0);
    return last;
}

/* A routine on a large matrix runs many jobs, or enters streaming mode many times. */
INLINE bool holds_signals(ptrdiff_t elements)
{
    if (elements < (ptrdiff_t)64 * 64) return false;
    return masks_signals(TYPE) ||
           (elements >= (ptrdiff_t)128 * 128 && mopa_kernels(TYPE)->gemm->thread_limit() > 1);
}

/* The most columns that the kernels should take. */
INLINE ptrdiff_t widest_panel(const struct context *context)
{
    const ptrdiff_t reals =
        mopa_tuning.factor_panel ? mopa_tuning.factor_panel : context->gemm->factor_panel;
    return reals ? clamp(reals / REALS, 1, WIDEST_PANEL) : WIDEST_PANEL;
}

/* Where to cut n > 1 columns in two, at whole vectors and tiles. */
INLINE ptrdiff_t half_of(ptrdiff_t n)
{
    const ptrdiff_t grain = n > 48 ? 16 : n > 16 ? 8 : n > 4 ? 4 : 1;
    return (n / 2 + grain - 1) & -grain;
}

/* The columns that LU and Cholesky of order n take at a time. Wide blocks make deep products, which
 * a matrix unit needs most. Narrow ones shorten the panels, which threads share poorly. */
INLINE ptrdiff_t block_width(ptrdiff_t n, ptrdiff_t least)
{
    const ptrdiff_t usual = mopa_kernels(TYPE)->gemm->accepts ? max(round_up(n / 12, 64), 128)
                                                              : max(round_up(n / 24, 32), least);
    return min(mopa_tuning.factor_block ? mopa_tuning.factor_block : min(usual, 256 / REALS),
               half_of(n));
}

INLINE struct view view_of_dense(struct dense x, bool along_depth)
{
    return along_depth ? (struct view){x.data, x.ld, 1} : (struct view){x.data, 1, x.ld};
}

/* C = alpha A B + beta C */
INLINE struct product product_of_dense(real alpha, struct dense a, unsigned a_is, struct dense b,
                                       unsigned b_is, real beta, struct dense c)
{
    return (struct product){
        .gemm = {c.m, c.n, a_is & TRANSPOSED ? a.m : a.n, view_of_dense(a, a_is & TRANSPOSED),
                 view_of_dense(b, !(b_is & TRANSPOSED)), c.data, c.ld, alpha, beta},
        .type = TYPE,
        .a_form.conjugate = IS_COMPLEX && a_is & CONJUGATED,
        .b_form.conjugate = IS_COMPLEX && b_is & CONJUGATED};
}

/* C += alpha A A^H in one triangle of C. */
INLINE struct product gram_of(real alpha, struct dense a, unsigned a_is, bool upper, struct dense c)
{
    struct product p = product_of_dense(alpha, a, a_is, a, a_is ^ ADJOINT, 1, c);
    p.c_triangle.uplo = upper ? UPPER : LOWER;
    return p;
}
