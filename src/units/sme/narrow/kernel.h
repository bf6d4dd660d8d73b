/* A block of a narrow product, as the core hands it to the SME unit. Both operands are packed in
 * groups of four bytes: A in panels of four vectors, B in panels of one, or as a single column. */
#pragma once
#include "kernels/narrow/format.h"
#include "units/sme/gateway.h"

struct narrow_block {
    ptrdiff_t m, n, lines; /* a line is a group from each row of a panel */
    const float *a, *b;
    ptrdiff_t a_stride, b_stride;
    float *c;
    ptrdiff_t ldc;
    bool one_row; /* of the layer's input: B is a single column */
    bool prefetch;
    bool apply_alpha, add_c, apply_beta, final, has_low, has_high;
    float alpha, beta;
    struct epilogue epilogue; /* zeros unless the block is final */
};

streaming_fn TYPED(mopa_narrow_block_sme), TYPED(mopa_narrow_block_sme2);
