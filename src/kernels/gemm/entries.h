/* What the files of a SIMD GEMM kernel call in each other. */
#pragma once
#include "kernels/gemm/finish.h"
#include "pack/pack.h"

/* Entries of struct gemm_kernel. */
unsigned VARIANT(mopa_direct)(const struct gemm *gemm);
unsigned VARIANT(mopa_direct_batch)(const struct gemm *first, const struct batch *batch);
unsigned VARIANT(mopa_small)(const struct product *product);
unsigned VARIANT(mopa_block)(const struct block *block);

/* A whole product of general operands, which is_direct(). */
unsigned VARIANT(mopa_without_plan)(const struct gemm *g, struct sweep *s);

/* Sweeps each strip of A's rows across B, which is in place. With `far`, A is prefetched. */
unsigned VARIANT(mopa_strips)(const struct gemm *g, struct sweep *s, bool far);

/* Dot products of operands that both run along the depth, for a triangle of C or all of it. */
unsigned VARIANT(mopa_dots)(const struct gemm *g, struct triangle triangle, struct sweep *s);

/* An operand's panels, packed or not: `width` rows or columns, and then `hop` elements on. */
struct walk {
    ptrdiff_t width, hop;
};

/* Sweeps each panel of B down the panels of A that meet the triangle. g's views are of the first
 * panels. With `b_far`, the next panel of B is prefetched. */
void VARIANT(mopa_sweep_down)(const struct gemm *g, struct walk a, struct walk b,
                              struct triangle triangle, struct sweep *s, bool b_far);

/* C = beta C + sums within the triangle, rounded as a tile would. */
void VARIANT(mopa_add_triangle)(scalar *c, ptrdiff_t ldc, const scalar *sums, ptrdiff_t ld,
                                struct extent extent, struct triangle triangle,
                                const struct factor *beta);

/* Copies a general operand into panels, without conjugating it. */
INLINE void pack_general(scalar *to, struct walk walk, struct view from, ptrdiff_t extent,
                         ptrdiff_t depth)
{
    const struct panels panels = {PACK_NOW, to, walk.width, walk.hop * REALS, .interleaved = true};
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
