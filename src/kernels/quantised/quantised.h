/* What all the kernels for block formats share. */
#pragma once
#include "kernels/kernels.h"
#include "kernels/quantised/layout.h"

/* Fills the panels of A from its rows, which are as ggml has them. */
void mopa_repack_blocks(const struct product *product);
