/* Linear layers: weights that were packed once as A, times rows of floats as the columns of B. */
#pragma once
#include "gemm/gemm.h"
#include "gemm/prepack.h"
#include "kernels/narrow/narrow.h"

/* The rows of `w` are floats if `from_floats`, and otherwise of the type, with `scales` if the
 * caller has any. Returns NULL if memory cannot be had. */
struct prepacked *mopa_pack_weights(enum type type, struct view w, bool from_floats,
                                    ptrdiff_t outputs, ptrdiff_t inputs, const float *scales);

struct layer {
    const struct prepacked *weights;
    ptrdiff_t rows;
    const float *x;
    ptrdiff_t ldx;
    const float *bias;
    float low, high;
    float *y;
    ptrdiff_t ldy;
};

/* It has at least one row and one output. */
struct outcome mopa_run_layer(const struct layer *layer);
