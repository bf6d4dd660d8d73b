/* Products with an operand that was packed beforehand. */
#include "config/text.h"
#include "gemm/gemm.h"
#include "gemm/prepack.h"
#include "interface/gemm.h"
#include "mopa.h"

#define MOPA(name) MOPA_SYMBOL(PASTE(mopa_, PASTE(LETTER, name)))

/* A handle is a struct prepacked. Its side is the engine's, which row-major order exchanges. */
static enum side side_of(CBLAS_LAYOUT layout, mopa_operand operand)
{
    return (operand == MOPA_OPERAND_A) == (layout == CblasColMajor) ? SIDE_A : SIDE_B;
}

INLINE struct checks check_operand_choice(const char *routine, CBLAS_LAYOUT layout,
                                          mopa_operand operand, CBLAS_TRANSPOSE trans)
{
    struct checks checks = {.entry = {routine, OWN_API, layout}};
    check_layout(&checks);
    require(&checks, operand == MOPA_OPERAND_A || operand == MOPA_OPERAND_B);
    require(&checks, is_operation(trans));
    return checks;
}

mopa_packed *MOPA(gemm_pack)(CBLAS_LAYOUT layout, mopa_operand operand, CBLAS_TRANSPOSE trans,
                             CBLAS_INT rows, CBLAS_INT columns, const real *x, CBLAS_INT ldx)
{
    const bool is_a = operand == MOPA_OPERAND_A;
    const CBLAS_INT extent = is_a ? rows : columns, depth = is_a ? columns : rows;
    const bool deep = along_depth(layout == CblasRowMajor, is_a ? SIDE_A : SIDE_B, trans);
    struct checks checks = check_operand_choice(ROUTINE(gemm_pack), layout, operand, trans);
    require(&checks, rows >= 0);
    require(&checks, columns >= 0);
    require(&checks, x || !rows || !columns);
    require(&checks, ldx >= max(deep ? depth : extent, 1));
    if (refused(&checks)) return NULL;
    void *packed =
        mopa_prepack(TYPE, side_of(layout, operand), view_of(deep, x, ldx), extent, depth);
    if (!packed) mopa_say("mopa_%s is out of memory", ROUTINE(gemm_pack));
    return packed;
}

static const char *mismatch(const struct prepacked *packed, enum side side, ptrdiff_t extent,
                            ptrdiff_t depth)
{
    if (!packed) return "is NULL";
    if (packed->type != TYPE) return "was packed in the other precision";
    if (packed->side != side) return "was packed as the other operand, or for the other layout";
    if (packed->extent != extent || packed->depth != depth) return "was packed with another shape";
    return mopa_prepacked_fits_thread(packed) ? NULL : "was packed at another vector length";
}

int MOPA(gemm_packed)(CBLAS_LAYOUT layout, mopa_operand operand, CBLAS_TRANSPOSE trans, CBLAS_INT m,
                      CBLAS_INT n, CBLAS_INT k, real alpha, const mopa_packed *handle,
                      const real *other, CBLAS_INT ld, real beta, real *c, CBLAS_INT ldc)
{
    const struct prepacked *packed = (const void *)handle;
    const bool is_a = operand == MOPA_OPERAND_A;
    const struct gemm_arguments x = {layout == CblasRowMajor, trans, trans, m, n, k, ld, ld, ldc};
    const char *reason = mismatch(packed, side_of(layout, operand), is_a ? m : n, k);
    struct checks checks = check_operand_choice(ROUTINE(gemm_packed), layout, operand, trans);
    check_sizes(&checks, &x);
    skip(&checks, 1);
    require_or(&checks, !reason, reason);
    check_operand(&checks, &x, is_a ? SIDE_B : SIDE_A);
    check_result(&checks, &x);
    if (refused(&checks)) return checks.bad;

    PROFILE(GEMM_SHAPE(&x, beta), .packed = true);
    struct product product =
        product_of(&x, alpha, is_a ? NULL : other, is_a ? other : NULL, beta, c);
    *(packed->side == SIDE_A ? &product.a_panels : &product.b_panels) = packed->panels;
    struct outcome outcome = mopa_multiply(&product);
    outcome.path |= PATH_PREPACKED;
    mopa_report("gemm_packed", &product, outcome);
    return 0;
}
