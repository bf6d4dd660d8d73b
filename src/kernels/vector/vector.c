/* The table of level 1 and 2 kernels for one type and instruction set. */
#include "kernels/vector/vector.h"

#include "kernels/vector/combine.h"
#include "kernels/vector/dots.h"
#include "kernels/vector/level2.h"
#include "kernels/vector/maps.h"
#include "kernels/vector/norms.h"
#include "kernels/vector/transposes.h"

#if defined(NARROWER) && SEGMENTS > 2
#define HALF_LINE NARROWER(mopa_vector)
#else
#define HALF_LINE VARIANT(mopa_vector)
#endif
extern const struct vector_kernels HALF_LINE;

const struct vector_kernels VARIANT(mopa_vector) = {
    .axpy = axpy,
    .axpby = axpby,
    .scale = scale,
#if IS_COMPLEX
    .scale_parts = scale_parts,
#else
    .scale_parts = scale,
#endif
    .swap = swap,
    .rotate = rotate,
    .asum = asum,
    .iamax = iamax,
    .iamin = iamin,
#if IS_DOUBLE
    .squares = squares,
    .scaled_squares = scaled_squares,
#endif
    .dot = dot,
#if IS_DOUBLE && !IS_COMPLEX
    .wide_dot = wide_dot,
#endif
    .dots = dots,
    .sweep = sweep,
    .combine = combine,
    .transpose = transpose,
    .band = VARIANT(mopa_band),
    .hermitian = VARIANT(mopa_hermitian),
    .triangular = VARIANT(mopa_trmv_trsv),
    .ger = VARIANT(mopa_ger),
    .rank_1 = VARIANT(mopa_rank_1),
    .rank_2 = VARIANT(mopa_rank_2),
    .half_line = &HALF_LINE,
};
