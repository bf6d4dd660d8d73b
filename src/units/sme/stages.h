/* What the streaming files give each other. A micro-tile is the MR x NR piece of C that ZA holds:
 * `mt` x `nt` of its tiles, from row i and column j, cut off at the edges of the block. Its tile
 * number mt * y + x is x tiles down and y across. Micro-tiles are passed as four integers, since a
 * struct would go through memory, and a core store holds up the unit. */
#pragma once
#include "kernels/kernels.h"
#include "units/sme/unit_block.h"
#include "units/sme/za.h"

#define pack_real VARIANT(mopa_pack_real)
#define copy_panel VARIANT(mopa_copy_panel)
#define pack_complex VARIANT(mopa_pack_complex)
#define pack_transposed VARIANT(mopa_pack_transposed)
#define start_tiles VARIANT(mopa_start_tiles)
#define add_products VARIANT(mopa_add_products)
#define add_packing VARIANT(mopa_add_packing)
#define sum_tiles VARIANT(mopa_sum_tiles)
#define scale_tiles VARIANT(mopa_scale_tiles)
#define store_tiles VARIANT(mopa_store_tiles)

/* Fill the panels of an operand with `count` rows or columns, through ZA. Lanes past `count` are
 * left undefined: they reach only the rows and columns of tiles that are never stored. */
void pack_real(const struct operand *operand, ptrdiff_t count, ptrdiff_t depth) STREAMING;
void pack_complex(const struct unit_block *block, enum side side) STREAMING;

/* The same for A's panel at row i, from depth step l on, where A needs only copying. */
void copy_panel(const struct unit_block *block, ptrdiff_t i, ptrdiff_t l) STREAMING;

/* Packs `count` rows of reals that run along the depth, `stride` apart, as the operand's panels. */
void pack_transposed(const struct operand *operand, const real *from, ptrdiff_t stride,
                     ptrdiff_t count, ptrdiff_t depth, real *to) STREAMING;

/* Sets the micro-tile's tiles to C or to zero, and the others among the first four to zero. */
void start_tiles(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING;

/* The micro-kernel. A micro-tile of one or two tiles has its steps spread over four. */
void add_products(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING;

/* The same for a micro-tile that fills ZA and is four tiles high. For each column of tiles, it also
 * packs block->k / 4 depth steps of A's next panel, from step l on. */
void add_packing(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, ptrdiff_t l) STREAMING;

/* Adds the tiles from `used` up to `spread` into the first `used`. */
void sum_tiles(int used, int spread) STREAMING;

/* Applies alpha and beta. */
void scale_tiles(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING;

void store_tiles(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING;

/* The rows of column j of C that may be touched are those from first_row() up to end_row(). */
INLINE ptrdiff_t first_row(const struct unit_block *block, ptrdiff_t j) STREAMING
{
    return block->c_triangle.uplo == LOWER ? (j - block->c_triangle.diagonal) * block->reals : 0;
}

INLINE ptrdiff_t end_row(const struct unit_block *block, ptrdiff_t j) STREAMING
{
    if (block->c_triangle.uplo != UPPER) return block->m;
    return min(block->m, (j - block->c_triangle.diagonal + 1) * block->reals);
}

/* Whether some of a micro-tile may not be touched. */
INLINE bool is_masked(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING
{
    return first_row(block, min(j + nt * lanes(), block->n) - 1) > i ||
           end_row(block, j) < min(i + mt * lanes(), block->m);
}

/* The offset from what is read to what is prefetched meanwhile, `prefetch` depth steps later; or 0,
 * for no prefetching. */
INLINE ptrdiff_t ahead_in_depth(ptrdiff_t prefetch, ptrdiff_t depth, ptrdiff_t step) STREAMING
{
    return depth > prefetch ? prefetch * step : 0;
}

/* The same for an operand of `count` rows that is read `span` rows at a time: the offset to the
 * next such rows at the same depth, if there are any. */
INLINE ptrdiff_t ahead_in_panels(ptrdiff_t prefetch, ptrdiff_t count, ptrdiff_t span,
                                 ptrdiff_t stride, ptrdiff_t depth, ptrdiff_t step) STREAMING
{
    if (!prefetch || count <= span) return ahead_in_depth(prefetch, depth, step);
    /* Unaligned rows start in a line that is being read already, and end in one more. */
    return span * stride + (stride == 1 ? LONGEST_LINE / (ptrdiff_t)sizeof(real) - 1 : 0);
}
