/* syrk, herk, syr2k, her2k and gemmt: products that update one triangle of C. */
#include "interface/level3.h"

INLINE struct triangle triangle_of(bool row_major, CBLAS_UPLO uplo, CBLAS_INT order)
{
    return (struct triangle){order == 1                          ? WHOLE
                             : (uplo == CblasLower) != row_major ? LOWER
                                                                 : UPPER,
                             0};
}

struct rank_update {
    CBLAS_UPLO uplo;
    CBLAS_TRANSPOSE trans;
    CBLAS_INT n, k;
    const void *a;
    CBLAS_INT lda;
    const void *b;
    CBLAS_INT ldb;
    void *c;
    CBLAS_INT ldc;
};

enum { RANK_K = 0, RANK_2K = 1, CONJUGATED = 2 };

static void update(struct entry entry, unsigned kind, const struct rank_update *x, scalar alpha,
                   scalar beta)
{
    struct checks checks = CHECKS(entry);
    const bool row_major = check_layout(&checks);
    const bool barred = IS_COMPLEX && x->trans == (kind & CONJUGATED ? CblasTrans : CblasConjTrans);
    const CBLAS_INT line = along_depth(row_major, SIDE_A, x->trans) ? x->k : x->n;
    require(&checks, is_uplo(x->uplo));
    require(&checks, is_transpose(x->trans) && !barred);
    require(&checks, x->n >= 0);
    require(&checks, x->k >= 0);
    skip(&checks, 1);
    check_matrix(&checks, x->lda, line);
    if (kind & RANK_2K) check_matrix(&checks, x->ldb, line);
    skip(&checks, 1);
    check_matrix(&checks, x->ldc, x->n);
    if (refused(&checks)) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {x->uplo, x->trans},
            SIZES(x->n, x->k), BETA(beta == 0));
    const CBLAS_TRANSPOSE transposed = kind & CONJUGATED ? CblasConjTrans : CblasTrans;
    const struct gemm_arguments gemm = {
        row_major, x->trans, x->trans == CblasNoTrans ? transposed : CblasNoTrans,
        x->n,      x->n,     x->k,
        x->lda,    x->ldb,   x->ldc};
    struct product p = product_of(&gemm, alpha, x->a, x->b, beta, x->c);
    p.c_triangle = triangle_of(row_major, x->uplo, x->n);
    report(entry, &p,
           (kind & RANK_2K ? TYPED(mopa_rank_2_update)
                           : TYPED(mopa_rank_update))(&p, kind & CONJUGATED));
}

static void gemmt(struct entry entry, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
                  CBLAS_TRANSPOSE transb, CBLAS_INT n, CBLAS_INT k, scalar alpha, const void *a,
                  CBLAS_INT lda, const void *b, CBLAS_INT ldb, scalar beta, void *c, CBLAS_INT ldc)
{
    const struct gemm_arguments x = {
        entry.layout == CblasRowMajor, transa, transb, n, n, k, lda, ldb, ldc};
    struct checks checks = CHECKS(entry);
    check_layout(&checks);
    require(&checks, is_uplo(uplo));
    check_transposes(&checks, &x);
    require(&checks, n >= 0);
    require(&checks, k >= 0);
    check_operands(&checks, &x);
    if (refused(&checks)) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {uplo, transa, transb}, SIZES(n, k),
            BETA(beta == 0));
    struct product p = product_of(&x, alpha, a, b, beta, c);
    p.c_triangle = triangle_of(x.row_major, uplo, n);
    report(entry, &p, mopa_multiply(&p));
}

void CBLAS(gemmt)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
                  CBLAS_TRANSPOSE transb, CBLAS_INT n, CBLAS_INT k, cblas_scalar alpha,
                  const cblas_element *a, CBLAS_INT lda, const cblas_element *b, CBLAS_INT ldb,
                  cblas_scalar beta, cblas_element *c, CBLAS_INT ldc)
{
    gemmt(C_ENTRY(gemmt), uplo, transa, transb, n, k, scalar_from(alpha), a, lda, b, ldb,
          scalar_from(beta), c, ldc);
}

MOPA_API void FORTRAN(gemmt)(letter uplo, letter transa, letter transb, integer n, integer k,
                             const scalar *alpha, const scalar *a, integer lda, const scalar *b,
                             integer ldb, const scalar *beta, scalar *c, integer ldc)
{
    gemmt(F_ENTRY(gemmt), uplo_from(uplo), transpose_from(transa), transpose_from(transb), *n, *k,
          *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
}

void CBLAS(gemmtr)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
                   CBLAS_TRANSPOSE transb, CBLAS_INT n, CBLAS_INT k, cblas_scalar alpha,
                   const cblas_element *a, CBLAS_INT lda, const cblas_element *b, CBLAS_INT ldb,
                   cblas_scalar beta, cblas_element *c, CBLAS_INT ldc)
{
    gemmt(C_ENTRY(gemmtr), uplo, transa, transb, n, k, scalar_from(alpha), a, lda, b, ldb,
          scalar_from(beta), c, ldc);
}

MOPA_API void FORTRAN(gemmtr)(letter uplo, letter transa, letter transb, integer n, integer k,
                              const scalar *alpha, const scalar *a, integer lda, const scalar *b,
                              integer ldb, const scalar *beta, scalar *c, integer ldc)
{
    gemmt(F_ENTRY(gemmtr), uplo_from(uplo), transpose_from(transa), transpose_from(transb), *n, *k,
          *alpha, a, *lda, b, *ldb, *beta, c, *ldc);
}

void CBLAS(syrk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_INT n,
                 CBLAS_INT k, cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda,
                 cblas_scalar beta, cblas_element *c, CBLAS_INT ldc)
{
    const struct rank_update x = {uplo, trans, n, k, a, lda, a, lda, c, ldc};
    update(C_ENTRY(syrk), RANK_K, &x, scalar_from(alpha), scalar_from(beta));
}

MOPA_API void FORTRAN(syrk)(letter uplo, letter trans, integer n, integer k, const scalar *alpha,
                            const scalar *a, integer lda, const scalar *beta, scalar *c,
                            integer ldc)
{
    const struct rank_update x = {
        uplo_from(uplo), transpose_from(trans), *n, *k, a, *lda, a, *lda, c, *ldc};
    update(F_ENTRY(syrk), RANK_K, &x, *alpha, *beta);
}

void CBLAS(syr2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_INT n,
                  CBLAS_INT k, cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda,
                  const cblas_element *b, CBLAS_INT ldb, cblas_scalar beta, cblas_element *c,
                  CBLAS_INT ldc)
{
    const struct rank_update x = {uplo, trans, n, k, a, lda, b, ldb, c, ldc};
    update(C_ENTRY(syr2k), RANK_2K, &x, scalar_from(alpha), scalar_from(beta));
}

MOPA_API void FORTRAN(syr2k)(letter uplo, letter trans, integer n, integer k, const scalar *alpha,
                             const scalar *a, integer lda, const scalar *b, integer ldb,
                             const scalar *beta, scalar *c, integer ldc)
{
    const struct rank_update x = {
        uplo_from(uplo), transpose_from(trans), *n, *k, a, *lda, b, *ldb, c, *ldc};
    update(F_ENTRY(syr2k), RANK_2K, &x, *alpha, *beta);
}

#if IS_COMPLEX

void CBLAS(herk)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_INT n,
                 CBLAS_INT k, real alpha, const cblas_element *a, CBLAS_INT lda, real beta,
                 cblas_element *c, CBLAS_INT ldc)
{
    const struct rank_update x = {uplo, trans, n, k, a, lda, a, lda, c, ldc};
    update(C_ENTRY(herk), RANK_K | CONJUGATED, &x, alpha, beta);
}

MOPA_API void FORTRAN(herk)(letter uplo, letter trans, integer n, integer k, const real *alpha,
                            const scalar *a, integer lda, const real *beta, scalar *c, integer ldc)
{
    const struct rank_update x = {
        uplo_from(uplo), transpose_from(trans), *n, *k, a, *lda, a, *lda, c, *ldc};
    update(F_ENTRY(herk), RANK_K | CONJUGATED, &x, *alpha, *beta);
}

void CBLAS(her2k)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_INT n,
                  CBLAS_INT k, cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda,
                  const cblas_element *b, CBLAS_INT ldb, real beta, cblas_element *c, CBLAS_INT ldc)
{
    const struct rank_update x = {uplo, trans, n, k, a, lda, b, ldb, c, ldc};
    update(C_ENTRY(her2k), RANK_2K | CONJUGATED, &x, scalar_from(alpha), beta);
}

MOPA_API void FORTRAN(her2k)(letter uplo, letter trans, integer n, integer k, const scalar *alpha,
                             const scalar *a, integer lda, const scalar *b, integer ldb,
                             const real *beta, scalar *c, integer ldc)
{
    const struct rank_update x = {
        uplo_from(uplo), transpose_from(trans), *n, *k, a, *lda, b, *ldb, c, *ldc};
    update(F_ENTRY(her2k), RANK_2K | CONJUGATED, &x, *alpha, *beta);
}

#endif
