/* The macro-kernel. It runs a block: packs its operands, cuts C into micro-tiles and chooses a grid
 * of tiles for each.
 *
 * Only a depth split changes the order of summation. Grids are chosen within squares of SPAN x SPAN
 * tiles, from the square's shape alone, so cutting C between squares changes no bit. */
#include "units/sme/stages.h"

/* Fetches the C of the same micro-tile in the next square. */
INLINE void prefetch_next(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING
{
    const ptrdiff_t side = SPAN * lanes();
    const bool below = i + side < block->m;
    const ptrdiff_t row = below ? i + side : i % side, first = below ? j : j + side;
    for (ptrdiff_t column = first; column < min(first + nt * lanes(), block->n); column++)
        for (int x = 0; x < mt; x += 2)
            prefetch_line(block->c + row + x * lanes() + column * block->ldc);
}

/* With `copied` not negative, it also packs A's next panel from that depth step on. */
INLINE unsigned run_microtile(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt,
                              int nt, ptrdiff_t copied) STREAMING
{
    if (first_row(block, j) >= min(i + mt * lanes(), block->m) ||
        end_row(block, min(j + nt * lanes(), block->n) - 1) <= i)
        return 0;
    start_tiles(block, i, j, mt, nt);
    if (block->a.prefetch) prefetch_next(block, i, j, mt, nt);
    if (copied >= 0)
        add_packing(block, i, j, copied);
    else
        add_products(block, i, j, mt, nt);
    if (mt * nt < 4) sum_tiles(mt * nt, 4);
    if (block->apply_alpha || block->apply_beta) scale_tiles(block, i, j, mt, nt);
    store_tiles(block, i, j, mt, nt);
    return mt * nt < 4 ? PATH_DEPTH_SPLIT
           : nt == 1   ? PATH_GRID_TALL
           : mt == 1   ? PATH_GRID_WIDE
                       : PATH_GRID_SQUARE;
}

/* The grid's height for a strip of a square, with `rows` x `columns` tiles still to do. */
INLINE int grid_height(const struct unit_block *block, ptrdiff_t rows, ptrdiff_t columns,
                       bool masked) STREAMING
{
    /* Along the diagonal of a triangle, short grids can leave more out. */
    if (IS_DOUBLE && rows == 4 && !masked) return 4;
    if (!block->narrow_grids) return 2;
    if ((rows == 4 && !masked) || (rows > 2 && columns == 1)) return 4;
    return rows > 1 ? 2 : 1;
}

INLINE int grid_width(const struct unit_block *block, int mt, ptrdiff_t columns) STREAMING
{
    if (IS_DOUBLE && mt == 4 && (columns > 1 || !block->narrow_grids)) return 2;
    const ptrdiff_t least = block->split_depth;
    return mt * columns <= 2 && least && block->k >= least ? (int)columns : 4 / mt;
}

INLINE unsigned run_square(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j) STREAMING
{
    const ptrdiff_t rows = min(SPAN, ceil_div(block->m - i, lanes()));
    const ptrdiff_t columns = min(SPAN, ceil_div(block->n - j, lanes()));
    const bool masked = is_masked(block, i, j, SPAN, SPAN);
    const bool packs_next = block->pack_in_loop && j == 0 && i + SPAN * lanes() < block->m;
    ptrdiff_t copied = 0; /* depth steps of that next panel */
    unsigned path = 0;
    for (int x = 0, mt; x < rows; x += mt) {
        mt = grid_height(block, rows - x, columns, masked);
        for (int y = 0, nt; y < columns; y += nt) {
            nt = grid_width(block, mt, columns - y);
            const bool packs = packs_next && !masked && mt * nt == TILES;
            path |=
                run_microtile(block, i + x * lanes(), j + y * lanes(), mt, nt, packs ? copied : -1);
            if (packs) copied += nt * (block->k / 4), path |= PATH_PACK_IN_LOOP;
        }
    }
    if (packs_next) copy_panel(block, i + SPAN * lanes(), copied);
    return path;
}

INLINE unsigned prepare(const struct unit_block *block, enum side side) STREAMING
{
    const struct operand *operand = side == SIDE_A ? &block->a : &block->b;
    if (operand->panels.packing == IN_PLACE)
        return side == SIDE_A ? PATH_A_IN_PLACE : PATH_B_IN_PLACE;
    if (operand->panels.packing == PACK_NOW && block->reals == 2)
        pack_complex(block, side);
    else if (side == SIDE_A && block->pack_in_loop)
        copy_panel(block, 0, 0);
    else if (operand->panels.packing == PACK_NOW)
        pack_real(operand, side == SIDE_A ? block->m : block->n, block->k);
    return side == SIDE_A ? PATH_A_PACKED : PATH_B_PACKED;
}

/* batch_item() returns a struct, which an unoptimised build would copy with a call. */
INLINE void move_to_item(struct unit_block *block, ptrdiff_t index) STREAMING
{
    const struct batch *batch = block->batch;
    if (batch->c) {
        block->a.view.data = batch->a[index];
        block->b.view.data = batch->b[index];
        block->c = batch->c[index];
    } else if (index > 0) {
        block->a.view.data = (const real *)block->a.view.data + batch->a_stride;
        block->b.view.data = (const real *)block->b.view.data + batch->b_stride;
        block->c += batch->c_stride;
    }
}

unsigned VARIANT(mopa_run_block)(const void *argument) STREAMING
{
    const struct unit_block *block = argument;
    unsigned path = PATH_STREAMING;
    for (ptrdiff_t index = 0; index < (block->batch ? block->batch->count : 1); index++) {
        if (block->batch) move_to_item(block->item, index);
        path |= prepare(block, SIDE_A);
        path |= prepare(block, SIDE_B);
        for (ptrdiff_t j = 0; j < block->n; j += SPAN * lanes())
            for (ptrdiff_t i = 0; i < block->m; i += SPAN * lanes())
                path |= run_square(block, i, j);
    }
    return path;
}
