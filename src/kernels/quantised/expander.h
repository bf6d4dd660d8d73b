/* A matrix unit cannot afford a scale for each block of the depth. So the core expands the weights,
 * a cache block at a time, into a plain format that the unit multiplies. That format has less
 * range, and whatever it cannot hold stays with the SIMD kernel, whose panels the weights are in.
 */
#pragma once
#include "kernels/plan.h"

/* Rows of weights in a block format, from the start of a panel and of a block. */
struct weights {
    const char *panels;
    ptrdiff_t apart; /* bytes from one panel to the next */
    ptrdiff_t rows, depth;
};

struct expander {
    enum type type; /* of both operands of the unit's product; it has row_scales */

    /* Whether that format keeps the promised precision: of weights, and of a row of floats. */
    bool (*holds_weights)(const struct weights *weights);
    bool (*holds_row)(const float *row, ptrdiff_t count);

    /* Whether expanding pays. Never for an empty product. */
    bool (*accepts)(const struct gemm *gemm);

    /* Sets mc, nc and kc in the unit's plan, for weights that are cut between `step`s of the depth.
     */
    void (*size_blocks)(struct plan *plan, const struct gemm *gemm, ptrdiff_t step,
                        const struct machine *machine);

    /* Fills the unit's panels of A. */
    void (*expand)(const struct panels *to, const struct weights *from);
};
