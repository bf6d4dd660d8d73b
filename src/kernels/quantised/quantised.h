/* What all the kernels for block formats share. */
#pragma once
#include "kernels/kernels.h"
#include "kernels/quantised/layout.h"

INLINE struct panels block_panels(enum type type, ptrdiff_t depth)
{
    return (struct panels){.packing = PACK_NOW,
                           .width = PANEL_ROWS,
                           .stride = PANEL_ROWS * bytes_in(type, depth) / real_size(type)};
}

/* Fills the panels of A from its rows, which are as ggml has them. */
void mopa_repack_blocks(const struct product *product);
