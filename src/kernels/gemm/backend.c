/* The backend of one SIMD instruction set for one type. */
#include "kernels/factor/factor.h"
#include "kernels/triangles/leaf.h"
#include "kernels/gemm/entries.h"
#include "kernels/vector/vector.h"
#include "threading/limits.h"

#if defined(ISA_IS_AVX512) && !MOPA_PORTABLE_AVX512
#define NEEDS FEATURE_AVX512
#elif defined(ISA_IS_AVX2)
#define NEEDS FEATURE_AVX2
#elif defined(ISA_IS_SSE2)
#define NEEDS FEATURE_SSE2
#elif defined(ISA_IS_NEON)
#define NEEDS FEATURE_NEON
#elif defined(ISA_IS_GENERIC) || defined(ISA_IS_AVX512)
#define NEEDS 0
#endif

void REAL_TYPED(mopa_scale)(const struct product *product);
extern INTERNAL const struct triangle_kernels VARIANT(mopa_triangles);
extern INTERNAL const struct vector_kernels VARIANT(mopa_vector);
extern INTERNAL const struct factor_kernels VARIANT(mopa_factors);

/* A panel of B holds whole tiles of columns. If its partner has few rows the product is flipped, so
 * it also fills more than a vector. */
static struct panels layout(enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width =
        side == SIDE_A ? TILE_ROWS : round_up(VECTOR_ROWS * 3 / 2, TILE_COLUMNS);
    return (struct panels){PACK_NOW, NULL, width, width * depth * REALS, .interleaved = true};
}

const struct backend VARIANT(mopa_backend) = {
    .name = QUOTE(ISA),
    .needs = NEEDS,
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
    .scale = REAL_TYPED(mopa_scale),
    .triangles = &VARIANT(mopa_triangles),
    .vectors = &VARIANT(mopa_vector),
    .factors = &VARIANT(mopa_factors),
};
