/* Reductions in two stages: to a band by products, and from there by chasing bulges. That spares
 * the passes over the whole matrix, but the vectors meet two sets of reflectors. For a file that is
 * compiled per type. */
#pragma once
#include "lapack/spectral/common.h"

/* Whether two stages are faster, if so many vectors are to be transformed. A matrix unit's products
 * cost an eighth of the passes' arithmetic. SIMD's cost as much, and gain only beyond the caches.
 */
INLINE bool band_pays(const struct reduction *r, ptrdiff_t vectors)
{
    if (mopa_tuning.eigen_band_order) return r->n >= max(mopa_tuning.eigen_band_order, 2);
    if (r->n < 128) return false;
    const bool many = vectors > r->n / 16;
    if (mopa_kernels(TYPE)->gemm->accepts)
        return r->n >= (r->hermitian ? (many ? 448 : 256) : (many ? 256 : 128));
    const ptrdiff_t megabytes = r->m * r->n * (ptrdiff_t)sizeof(scalar) >> 20;
    return r->hermitian ? !many && megabytes >= 16 : megabytes >= (many ? 64 : 5);
}

INLINE ptrdiff_t chain_length(ptrdiff_t n) { return 2 * ceil_div(n - 1, BAND); }

/* The chain's memory first holds the first stage's panels, and last the blocks of reflectors. */
enum { CHAIN_COLUMNS = 6 * BAND };

INLINE void lay_out_band(struct reduction *r, struct arena *arena, ptrdiff_t vectors)
{
    if (!band_pays(r, vectors)) return;
    r->chain = take(arena, (r->ld + (ptrdiff_t)2 * BAND) * CHAIN_COLUMNS, sizeof(scalar));
    r->carried = take(arena, r->n * CARRIED, sizeof(scalar));
}

/* The first stage's reflectors are where a single stage has them, but those that would start one
 * row below the diagonal start BAND below. */
void TYPED(mopa_reduce_by_band)(struct context *context, const struct reduction *r);

/* apply_reduction(), for the second stage's reflectors alone. */
void TYPED(mopa_apply_chased)(struct context *context, const struct reduction *r, int side,
                              unsigned is, struct dense c);

/* Multiplies C by a reduction's Q, which is the LEFT side's, or its P. `is` may have ADJOINT and
 * ON_RIGHT. */
INLINE void apply_reduction(struct context *context, const struct reduction *r, int side,
                            unsigned is, struct dense c)
{
    const bool right = is & ON_RIGHT, chased_first = right == !!(is & TRANSPOSED);
    const ptrdiff_t skip = side == LEFT && !r->hermitian ? 0 : r->chain ? BAND : 1;
    const struct dense v = {side == LEFT ? r->a : r->right, side == LEFT ? r->m : r->n, r->n,
                            r->ld};
    if (r->chain && chased_first) TYPED(mopa_apply_chased)(context, r, side, is, c);
    if (r->n > skip)
        apply_reflectors(context, block(v, skip, 0, v.m - skip, v.n - skip),
                         side == LEFT ? r->tau : r->right_tau, is,
                         corner(c, right ? 0 : skip, right ? skip : 0));
    if (r->chain && !chased_first) TYPED(mopa_apply_chased)(context, r, side, is, c);
}
