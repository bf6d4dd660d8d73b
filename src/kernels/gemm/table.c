/* The GEMM kernel of one SIMD instruction set for one type. */
#include "kernels/gemm/entries.h"
#include "threading/limits.h"

/* A panel of B holds whole tiles of columns. If its partner has few rows the product is flipped, so
 * it also fills more than a vector. */
static struct panels layout(enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width =
        side == SIDE_A ? TILE_ROWS : round_up(VECTOR_ROWS * 3 / 2, TILE_COLUMNS);
    return (struct panels){PACK_NOW, NULL, width, width * depth * REALS, .interleaved = true};
}

const struct gemm_kernel VARIANT(mopa_gemm) = {
    .lanes = VECTOR_ROWS,
    .tile_rows = TILE_ROWS,
    .tile_columns = TILE_COLUMNS,
#if !IS_COMPLEX
    .direct = VARIANT(mopa_direct),
    .direct_batch = VARIANT(mopa_direct_batch),
#endif
    .small = VARIANT(mopa_small),
    .plan = mopa_plan_simd,
    .thread_limit = mopa_thread_limit,
    .layout = layout,
    .block = VARIANT(mopa_block),
    .pack = REAL_VARIANT(mopa_pack),
    .transpose = TRANSPOSE,
};
