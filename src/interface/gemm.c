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

/* The long way: the first call, or one that is logged or profiled. */
static NOINLINE void watched_gemm(struct gemm_arguments x, scalar alpha, const void *a,
                                  const void *b, scalar beta, void *c)
{
    PROFILE(GEMM_SHAPE(&x, beta));
    const struct product product = product_of(&x, alpha, a, b, beta, c);
    if (IS_COMPLEX || !ran_as_gemv(&product.gemm))
        mopa_report("gemm", &product, mopa_multiply(&product));
}

INLINE void gemm(struct entry entry, const struct gemm_arguments *x, scalar alpha, const void *a,
                 const void *b, scalar beta, void *c)
{
    const struct checks checks = check_gemm(entry, x);
    if (refused(&checks)) return;
    const struct runtime *runtime = atomic_load_explicit(&mopa_unwatched, memory_order_acquire);
    if (UNLIKELY(!runtime)) {
        watched_gemm(*x, alpha, a, b, beta, c);
    } else if (IS_COMPLEX) {
        const struct product p = product_of(x, alpha, a, b, beta, c);
        const struct gemm_kernel *kernel = kernel_for(runtime, TYPE, &p.gemm);
        const bool empty = x->m == 0 || x->n == 0 || x->k == 0 || alpha == 0;
        if (empty || !kernel->small || !kernel->small(&p)) (void)mopa_multiply(&p);
    } else {
        const struct gemm product = gemm_of(x, alpha, a, b, beta, c);
        if (!ran_as_gemv(&product)) mopa_gemm(runtime, TYPE, &product);
    }
}

void CBLAS(gemm)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, CBLAS_INT m,
                 CBLAS_INT n, CBLAS_INT k, cblas_scalar alpha, const cblas_element *a,
                 CBLAS_INT lda, const cblas_element *b, CBLAS_INT ldb, cblas_scalar beta,
                 cblas_element *c, CBLAS_INT ldc)
{
    /* One copy for each layout keeps the choice out of every check. */
    if (layout == CblasRowMajor)
        gemm(C_ENTRY(gemm), &(struct gemm_arguments){true, transa, transb, m, n, k, lda, ldb, ldc},
             scalar_from(alpha), a, b, scalar_from(beta), c);
    else
        gemm(C_ENTRY(gemm), &(struct gemm_arguments){false, transa, transb, m, n, k, lda, ldb, ldc},
             scalar_from(alpha), a, b, scalar_from(beta), c);
}

MOPA_API void FORTRAN(gemm)(letter transa, letter transb, integer m, integer n, integer k,
                            const scalar *alpha, const scalar *a, integer lda, const scalar *b,
                            integer ldb, const scalar *beta, scalar *c, integer ldc)
{
    gemm(F_ENTRY(gemm), FORTRAN_GEMM_ARGUMENTS, *alpha, a, b, *beta, c);
}

#if IS_COMPLEX

/* The 3m method would give up the error bounds, so these are plain GEMM. */

void CBLAS(gemm3m)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, CBLAS_INT m,
                   CBLAS_INT n, CBLAS_INT k, const void *alpha, const void *a, CBLAS_INT lda,
                   const void *b, CBLAS_INT ldb, const void *beta, void *c, CBLAS_INT ldc)
{
    gemm(C_ENTRY(gemm3m), CBLAS_GEMM_ARGUMENTS, scalar_from(alpha), a, b, scalar_from(beta), c);
}

MOPA_API void FORTRAN(gemm3m)(letter transa, letter transb, integer m, integer n, integer k,
                              const scalar *alpha, const scalar *a, integer lda, const scalar *b,
                              integer ldb, const scalar *beta, scalar *c, integer ldc)
{
    gemm(F_ENTRY(gemm3m), FORTRAN_GEMM_ARGUMENTS, *alpha, a, b, *beta, c);
}

#endif
