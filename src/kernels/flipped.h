/* The flipped product: C' = B' A', for when only that fills the vectors. */
#pragma once
#include "kernels/kernels.h"

INLINE struct gemm flipped_gemm(const struct gemm *g, void *c, ptrdiff_t ldc)
{
    return (struct gemm){g->n, g->m, g->k, g->b, g->a, c, ldc, g->alpha, g->beta};
}

INLINE struct product flipped_product(const struct product *p, struct gemm flipped)
{
    struct product q = *p;
    q.gemm = flipped;
    q.a_form = p->b_form;
    q.b_form = p->a_form;
    q.a_panels = p->b_panels;
    q.b_panels = p->a_panels;
    return q;
}

typedef unsigned flipped_fn(const struct gemm *flipped, void *context);

/* Has `multiply` compute C' in `scratch`, and transposes that into C. */
INLINE unsigned run_flipped(const struct gemm *g, bool reads_c, void *scratch, ptrdiff_t ld,
                            transpose_fn *transpose, flipped_fn *multiply, void *context)
{
    const bool same = g->m == 1 && g->ldc == 1; /* a row of adjacent elements is a column too */
    const struct gemm flipped = flipped_gemm(g, same ? g->c : scratch, ld);
    if (reads_c && !same) transpose(scratch, ld, g->c, g->ldc, g->n, g->m);
    const unsigned path = multiply(&flipped, context);
    if (!same) transpose(g->c, g->ldc, scratch, ld, g->m, g->n);
    return path | PATH_FLIPPED;
}
