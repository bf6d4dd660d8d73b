/* Many products in one call, with MKL's signatures. */
#include "gemm/gemm.h"
#include "interface/gemm.h"

static void run(const struct gemm_arguments *x, struct product first, struct batch batch)
{
    PROFILE(GEMM_SHAPE(x, first.gemm.beta != 0 || first.beta_imag != 0), .batch = batch.count);
    if (x->row_major)
        batch = (struct batch){batch.count,    batch.b,        batch.a,       batch.c,
                               batch.b_stride, batch.a_stride, batch.c_stride};
    mopa_report("gemm_batch", &first, mopa_multiply_batch(&first, &batch));
}

/* Whether the results of neighbouring products would share an element. */
static bool results_overlap(const struct gemm_arguments *x, CBLAS_INT stride, CBLAS_INT count)
{
    const ptrdiff_t length = x->row_major ? x->n : x->m, lines = x->row_major ? x->m : x->n;
    if (count < 2 || length == 0 || lines == 0) return false;
    const ptrdiff_t line = stride / x->ldc, offset = stride % x->ldc;
    return (line < lines && offset < length) || (line + 1 < lines && offset > x->ldc - length);
}

void CBLAS(gemm_batch_strided)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,
                               CBLAS_INT m, CBLAS_INT n, CBLAS_INT k, cblas_scalar alpha,
                               const cblas_element *a, CBLAS_INT lda, CBLAS_INT stridea,
                               const cblas_element *b, CBLAS_INT ldb, CBLAS_INT strideb,
                               cblas_scalar beta, cblas_element *c, CBLAS_INT ldc,
                               CBLAS_INT stridec, CBLAS_INT batch_size)
{
    const struct gemm_arguments *x = CBLAS_GEMM_ARGUMENTS;
    struct checks checks = CHECKS(C_ENTRY(gemm_batch_strided));
    check_layout(&checks);
    check_transposes(&checks, x);
    check_sizes(&checks, x);
    skip(&checks, 1);
    check_operand(&checks, x, SIDE_A);
    require(&checks, stridea >= 0);
    check_operand(&checks, x, SIDE_B);
    require(&checks, strideb >= 0);
    check_result(&checks, x);
    require(&checks, !checks.bad && stridec >= 0 && !results_overlap(x, stridec, batch_size));
    require(&checks, batch_size >= 0);
    if (refused(&checks)) return;
    run(x, product_of(x, scalar_from(alpha), a, b, scalar_from(beta), c),
        (struct batch){batch_size, NULL, NULL, NULL, stridea, strideb, stridec});
}

void CBLAS(gemm_batch)(CBLAS_LAYOUT layout, const CBLAS_TRANSPOSE *transa,
                       const CBLAS_TRANSPOSE *transb, const CBLAS_INT *m, const CBLAS_INT *n,
                       const CBLAS_INT *k, const cblas_element *alpha, const cblas_element **a,
                       const CBLAS_INT *lda, const cblas_element **b, const CBLAS_INT *ldb,
                       const cblas_element *beta, cblas_element **c, const CBLAS_INT *ldc,
                       CBLAS_INT group_count, const CBLAS_INT *group_size)
{
#define GROUP(g)                                                                                   \
    {layout == CblasRowMajor, transa[g], transb[g], m[g], n[g], k[g], lda[g], ldb[g], ldc[g]}
    /* Every group is checked before any runs, so that a bad one changes nothing. */
    enum { GEMM_ARGUMENTS_AFTER_LAYOUT = 13 };
    struct checks checks = CHECKS(C_ENTRY(gemm_batch));
    check_layout(&checks);
    skip(&checks, GEMM_ARGUMENTS_AFTER_LAYOUT);
    require(&checks, group_count >= 0);
    for (CBLAS_INT g = 0; g < group_count && !checks.bad; g++) {
        checks = check_gemm(checks.entry, &(struct gemm_arguments)GROUP(g));
        skip(&checks, 1);
        require(&checks, group_size[g] >= 0);
    }
    if (refused(&checks)) return;
    for (ptrdiff_t g = 0, at = 0; g < group_count; at += group_size[g++]) {
        const struct gemm_arguments x = GROUP(g);
        if (group_size[g] == 0) continue;
        run(&x,
            product_of(&x, ((const scalar *)alpha)[g], a[at], b[at], ((const scalar *)beta)[g],
                       c[at]),
            (struct batch){group_size[g], (const void *const *)a + at, (const void *const *)b + at,
                           (void *const *)c + at, 0, 0, 0});
    }
}
