#include "interface/gemm.h"

#include "blas/level2.h"
#include "config/tuning.h"
#include "gemm/gemm.h"

/* One row or column of C is a gemv, whose kernels stream a large matrix faster than tiles do. */
static NOINLINE bool as_gemv(const struct gemm *g)
{
    const bool column = g->n == 1;
    const struct view a = column ? g->a : g->b, x = column ? g->b : g->a;
    const ptrdiff_t length = column ? g->m : g->n;
    (void)mopa_runtime(); /* which reads the tuning */
    if (g->alpha == 0 || length < 2 || g->k < 2 || length * g->k < mopa_tuning.gemv_work)
        return false;
    const bool transposed = a.stride != 1;
    const struct matrix shape = {.m = transposed ? g->k : length,
                                 .n = transposed ? length : g->k,
                                 .ld = transposed ? a.stride : a.step};
    TYPED(mopa_gemv)(&shape,
                     &(struct matvec){a.data, x.data, g->c, x.step, column ? 1 : g->ldc,
                                      (real)g->alpha, (real)g->beta, transposed},
                     true);
    return true;
}

INLINE bool ran_as_gemv(const struct gemm *g)
{
    return UNLIKELY(g->m == 1 || g->n == 1) && (g->m | g->n | g->k) >= 32 && as_gemv(g);
}

/* The long way: a complex product, the first call, or one that is logged or profiled. */
static NOINLINE void watched_gemm(struct gemm_arguments x, scalar alpha, const void *a,
                                  const void *b, scalar beta, void *c)
{
    PROFILE(GEMM_SHAPE(&x, beta));
    const struct product product = product_of(&x, alpha, a, b, beta, c);
    if (IS_COMPLEX || !ran_as_gemv(&product.gemm))
        mopa_report("gemm", &product, mopa_multiply(&product));
}

/* Returns the position in Fortran's list of a bad argument, or 0. */
INLINE int gemm(const struct gemm_arguments *x, scalar alpha, const void *a, const void *b,
                scalar beta, void *c)
{
    const int bad = bad_gemm_argument(x);
    if (bad) return bad;
    const struct runtime *runtime =
        IS_COMPLEX ? NULL : atomic_load_explicit(&mopa_unwatched, memory_order_acquire);
    if (UNLIKELY(!runtime)) {
        watched_gemm(*x, alpha, a, b, beta, c);
    } else {
        const struct gemm product = gemm_of(x, alpha, a, b, beta, c);
        if (!ran_as_gemv(&product)) mopa_gemm(runtime, TYPE, &product);
    }
    return 0;
}

void CBLAS(gemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, CBLAS_INT m,
                 CBLAS_INT n, CBLAS_INT k, cblas_scalar alpha, const cblas_element *a,
                 CBLAS_INT lda, const cblas_element *b, CBLAS_INT ldb, cblas_scalar beta,
                 cblas_element *c, CBLAS_INT ldc)
{
    /* One copy for each layout keeps the choice out of every check. */
    int bad = -1;
    if (layout == CblasColMajor)
        bad = gemm(&(struct gemm_arguments){false, transa, transb, m, n, k, lda, ldb, ldc},
                   scalar_from(alpha), a, b, scalar_from(beta), c);
    else if (layout == CblasRowMajor)
        bad = gemm(&(struct gemm_arguments){true, transa, transb, m, n, k, lda, ldb, ldc},
                   scalar_from(alpha), a, b, scalar_from(beta), c);
    if (bad) mopa_cblas_error(ROUTINE(gemm), bad < 0 ? 1 : bad + 1);
}

typedef void fortran_gemm(const char *transa, const char *transb, const CBLAS_INT *m,
                          const CBLAS_INT *n, const CBLAS_INT *k, const scalar *alpha,
                          const scalar *a, const CBLAS_INT *lda, const scalar *b,
                          const CBLAS_INT *ldb, const scalar *beta, scalar *c,
                          const CBLAS_INT *ldc);
MOPA_API fortran_gemm FORTRAN(gemm);

void FORTRAN(gemm)(const char *transa, const char *transb, const CBLAS_INT *m, const CBLAS_INT *n,
                   const CBLAS_INT *k, const scalar *alpha, const scalar *a, const CBLAS_INT *lda,
                   const scalar *b, const CBLAS_INT *ldb, const scalar *beta, scalar *c,
                   const CBLAS_INT *ldc)
{
    const struct gemm_arguments x = {
        false, transpose_from(transa), transpose_from(transb), *m, *n, *k, *lda, *ldb, *ldc};
    const int bad = gemm(&x, *alpha, a, b, *beta, c);
    if (bad) mopa_fortran_error(ROUTINE(gemm), bad);
}

#if IS_COMPLEX

/* The 3m method would give up the error bounds, so these are plain GEMM. */

void CBLAS(gemm3m)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, CBLAS_INT m,
                   CBLAS_INT n, CBLAS_INT k, const void *alpha, const void *a, CBLAS_INT lda,
                   const void *b, CBLAS_INT ldb, const void *beta, void *c, CBLAS_INT ldc)
{
    const struct gemm_arguments x = {
        layout == CblasRowMajor, transa, transb, m, n, k, lda, ldb, ldc};
    const int bad =
        is_layout(layout) ? gemm(&x, scalar_from(alpha), a, b, scalar_from(beta), c) : -1;
    if (bad) mopa_cblas_error(ROUTINE(gemm3m), bad < 0 ? 1 : bad + 1);
}

MOPA_API fortran_gemm FORTRAN(gemm3m);

void FORTRAN(gemm3m)(const char *transa, const char *transb, const CBLAS_INT *m, const CBLAS_INT *n,
                     const CBLAS_INT *k, const scalar *alpha, const scalar *a, const CBLAS_INT *lda,
                     const scalar *b, const CBLAS_INT *ldb, const scalar *beta, scalar *c,
                     const CBLAS_INT *ldc)
{
    const struct gemm_arguments x = {
        false, transpose_from(transa), transpose_from(transb), *m, *n, *k, *lda, *ldb, *ldc};
    const int bad = gemm(&x, *alpha, a, b, *beta, c);
    if (bad) mopa_fortran_error(ROUTINE(gemm3m), bad);
}

#endif
