/* What the files of a SIMD GEMM kernel call in each other. */
#pragma once
#include "kernels/gemm/finish.h"
#include "pack/pack.h"

/* Entries of struct gemm_kernel. */
unsigned VARIANT(mopa_direct)(const struct gemm *gemm);
unsigned VARIANT(mopa_direct_batch)(const struct gemm *first, const struct batch *batch);
unsigned VARIANT(mopa_small)(const struct product *product);

/* A whole product of general operands that is_small() or is_slender() (direct.h). */
unsigned VARIANT(mopa_without_plan)(const struct gemm *g, struct sweep *s);

/* A sweep across of MR rows, whose tiles start to prefetch `lead` bytes after `a`. */
INLINE void run_streaming(const struct gemm *g, const scalar *a, scalar *c, struct sweep *s,
                          ptrdiff_t lead)
{
    tile_fn *const tile = VARIANT(mopa_tiles)[KIND_STREAMING][next_piece(g->n, TILE_COLUMNS) - 1];
    s->ahead = (const char *)a + lead;
    tile(g, a, g->b.data, c, extent_of(TILE_ROWS, g->n), s);
}

/* Sweeps each strip of MR rows of A across all of B. Both are in place. With `fetch_a`, the tiles
 * prefetch a few cache lines down A, each one further: more for a shallow strip, which is done
 * sooner. */
INLINE void sweep_strips(const struct gemm *g, struct sweep *s, bool fetch_a)
{
    const ptrdiff_t lead = (g->k <= 16 ? 8 : 4) * (ptrdiff_t)SHORTEST_LINE;
    if (fetch_a) s->pace = g->a.step * SIZE, s->skip = SHORTEST_LINE;
    for (ptrdiff_t i = 0, rows; i < g->m; i += rows) {
        const scalar *a = (const scalar *)g->a.data + i;
        rows = next_rows(g->m - i);
        if (fetch_a && rows == TILE_ROWS)
            run_streaming(g, a, (scalar *)g->c + i, s, lead);
        else
            run_tiles(g, a, g->b.data, (scalar *)g->c + i, rows, g->n, s);
    }
}

/* Dot products of operands that both run along the depth, for a triangle of C or all of it. */
unsigned VARIANT(mopa_dots)(const struct gemm *g, struct triangle triangle, struct sweep *s);

/* An operand's panels, packed or not: each has `width` rows or columns, and they start `stride`
 * elements apart. */
struct paneling {
    ptrdiff_t width, stride;
};

/* Sweeps each panel of B down the panels of A that meet the triangle. g's views are of the first
 * panels. With `fetch_b`, the next panel of B is prefetched. */
void VARIANT(mopa_sweep_down)(const struct gemm *g, struct paneling a, struct paneling b,
                              struct triangle triangle, struct sweep *s, bool fetch_b);

/* C = beta C + sums within the triangle, rounded as a tile would. */
void VARIANT(mopa_add_triangle)(scalar *c, ptrdiff_t ldc, const scalar *sums, ptrdiff_t ld,
                                struct extent extent, struct triangle triangle,
                                const struct factor *beta);

/* Copies a general operand into panels, without conjugating it. */
INLINE void pack_general(scalar *to, struct paneling panel, struct view from, ptrdiff_t extent,
                         ptrdiff_t depth)
{
    const struct panels panels = {PACK_NOW, to, panel.width, panel.stride * REALS,
                                  .interleaved = true};
    if (IS_COMPLEX)
        REAL_VARIANT(mopa_pack_complex)(&panels, &from, extent, depth, &(struct treatment){0});
    else
        REAL_VARIANT(mopa_pack_plain)(&panels, &from, extent, depth);
}

#if IS_COMPLEX
#define TRANSPOSE REAL_VARIANT(mopa_transpose_complex)
#else
#define TRANSPOSE VARIANT(mopa_transpose)
#endif
