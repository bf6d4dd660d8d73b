/* Entry points of level 2. */
#include "interface/level2_checks.h"

#if IS_COMPLEX
#define GER geru
#define SY(name) he##name
#define SB(name) hb##name
#define SP(name) hp##name
#else
#define GER ger
#define SY(name) sy##name
#define SB(name) sb##name
#define SP(name) sp##name
#endif

#define C_MATVEC                                                                                   \
    &(struct matvec) { a, x, y, incx, incy, scalar_from(alpha), scalar_from(beta), false }
#define F_MATVEC                                                                                   \
    &(struct matvec) { a, x, y, *incx, *incy, *alpha, *beta, false }

void CBLAS(gemv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_INT m, CBLAS_INT n,
                 cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda, const cblas_element *x,
                 CBLAS_INT incx, cblas_scalar beta, cblas_element *y, CBLAS_INT incy)
{
    general_product(C_ENTRY(gemv), STORAGE_FULL, trans, m, n, 0, 0, lda, C_MATVEC);
}

MOPA_API void FORTRAN(gemv)(letter trans, integer m, integer n, const scalar *alpha,
                            const scalar *a, integer lda, const scalar *x, integer incx,
                            const scalar *beta, scalar *y, integer incy)
{
    general_product(F_ENTRY(gemv), STORAGE_FULL, transpose_from(trans), *m, *n, 0, 0, *lda,
                    F_MATVEC);
}

void CBLAS(gbmv)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_INT m, CBLAS_INT n, CBLAS_INT kl,
                 CBLAS_INT ku, cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda,
                 const cblas_element *x, CBLAS_INT incx, cblas_scalar beta, cblas_element *y,
                 CBLAS_INT incy)
{
    general_product(C_ENTRY(gbmv), STORAGE_BAND, trans, m, n, kl, ku, lda, C_MATVEC);
}

MOPA_API void FORTRAN(gbmv)(letter trans, integer m, integer n, integer kl, integer ku,
                            const scalar *alpha, const scalar *a, integer lda, const scalar *x,
                            integer incx, const scalar *beta, scalar *y, integer incy)
{
    general_product(F_ENTRY(gbmv), STORAGE_BAND, transpose_from(trans), *m, *n, *kl, *ku, *lda,
                    F_MATVEC);
}

void CBLAS(SY(mv))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, cblas_scalar alpha,
                   const cblas_element *a, CBLAS_INT lda, const cblas_element *x, CBLAS_INT incx,
                   cblas_scalar beta, cblas_element *y, CBLAS_INT incy)
{
    hermitian_product(C_ENTRY(SY(mv)), STORAGE_FULL, uplo, n, 0, lda, C_MATVEC);
}

MOPA_API void FORTRAN(SY(mv))(letter uplo, integer n, const scalar *alpha, const scalar *a,
                              integer lda, const scalar *x, integer incx, const scalar *beta,
                              scalar *y, integer incy)
{
    hermitian_product(F_ENTRY(SY(mv)), STORAGE_FULL, uplo_from(uplo), *n, 0, *lda, F_MATVEC);
}

void CBLAS(SB(mv))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, CBLAS_INT k,
                   cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda,
                   const cblas_element *x, CBLAS_INT incx, cblas_scalar beta, cblas_element *y,
                   CBLAS_INT incy)
{
    hermitian_product(C_ENTRY(SB(mv)), STORAGE_BAND, uplo, n, k, lda, C_MATVEC);
}

MOPA_API void FORTRAN(SB(mv))(letter uplo, integer n, integer k, const scalar *alpha,
                              const scalar *a, integer lda, const scalar *x, integer incx,
                              const scalar *beta, scalar *y, integer incy)
{
    hermitian_product(F_ENTRY(SB(mv)), STORAGE_BAND, uplo_from(uplo), *n, *k, *lda, F_MATVEC);
}

void CBLAS(SP(mv))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, cblas_scalar alpha,
                   const cblas_element *a, const cblas_element *x, CBLAS_INT incx,
                   cblas_scalar beta, cblas_element *y, CBLAS_INT incy)
{
    hermitian_product(C_ENTRY(SP(mv)), STORAGE_PACKED, uplo, n, 0, 0, C_MATVEC);
}

MOPA_API void FORTRAN(SP(mv))(letter uplo, integer n, const scalar *alpha, const scalar *a,
                              const scalar *x, integer incx, const scalar *beta, scalar *y,
                              integer incy)
{
    hermitian_product(F_ENTRY(SP(mv)), STORAGE_PACKED, uplo_from(uplo), *n, 0, 0, F_MATVEC);
}

void CBLAS(trmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,
                 CBLAS_INT n, const cblas_element *a, CBLAS_INT lda, cblas_element *x,
                 CBLAS_INT incx)
{
    triangular(C_ENTRY(trmv), STORAGE_FULL, MULTIPLY, uplo, trans, diag, n, 0, a, lda, x, incx);
}

MOPA_API void FORTRAN(trmv)(letter uplo, letter trans, letter diag, integer n, const scalar *a,
                            integer lda, scalar *x, integer incx)
{
    triangular(F_ENTRY(trmv), STORAGE_FULL, MULTIPLY, uplo_from(uplo), transpose_from(trans),
               diag_from(diag), *n, 0, a, *lda, x, *incx);
}

void CBLAS(tbmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,
                 CBLAS_INT n, CBLAS_INT k, const cblas_element *a, CBLAS_INT lda, cblas_element *x,
                 CBLAS_INT incx)
{
    triangular(C_ENTRY(tbmv), STORAGE_BAND, MULTIPLY, uplo, trans, diag, n, k, a, lda, x, incx);
}

MOPA_API void FORTRAN(tbmv)(letter uplo, letter trans, letter diag, integer n, integer k,
                            const scalar *a, integer lda, scalar *x, integer incx)
{
    triangular(F_ENTRY(tbmv), STORAGE_BAND, MULTIPLY, uplo_from(uplo), transpose_from(trans),
               diag_from(diag), *n, *k, a, *lda, x, *incx);
}

void CBLAS(tpmv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,
                 CBLAS_INT n, const cblas_element *a, cblas_element *x, CBLAS_INT incx)
{
    triangular(C_ENTRY(tpmv), STORAGE_PACKED, MULTIPLY, uplo, trans, diag, n, 0, a, 0, x, incx);
}

MOPA_API void FORTRAN(tpmv)(letter uplo, letter trans, letter diag, integer n, const scalar *a,
                            scalar *x, integer incx)
{
    triangular(F_ENTRY(tpmv), STORAGE_PACKED, MULTIPLY, uplo_from(uplo), transpose_from(trans),
               diag_from(diag), *n, 0, a, 0, x, *incx);
}

void CBLAS(trsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,
                 CBLAS_INT n, const cblas_element *a, CBLAS_INT lda, cblas_element *x,
                 CBLAS_INT incx)
{
    triangular(C_ENTRY(trsv), STORAGE_FULL, SOLVE, uplo, trans, diag, n, 0, a, lda, x, incx);
}

MOPA_API void FORTRAN(trsv)(letter uplo, letter trans, letter diag, integer n, const scalar *a,
                            integer lda, scalar *x, integer incx)
{
    triangular(F_ENTRY(trsv), STORAGE_FULL, SOLVE, uplo_from(uplo), transpose_from(trans),
               diag_from(diag), *n, 0, a, *lda, x, *incx);
}

void CBLAS(tbsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,
                 CBLAS_INT n, CBLAS_INT k, const cblas_element *a, CBLAS_INT lda, cblas_element *x,
                 CBLAS_INT incx)
{
    triangular(C_ENTRY(tbsv), STORAGE_BAND, SOLVE, uplo, trans, diag, n, k, a, lda, x, incx);
}

MOPA_API void FORTRAN(tbsv)(letter uplo, letter trans, letter diag, integer n, integer k,
                            const scalar *a, integer lda, scalar *x, integer incx)
{
    triangular(F_ENTRY(tbsv), STORAGE_BAND, SOLVE, uplo_from(uplo), transpose_from(trans),
               diag_from(diag), *n, *k, a, *lda, x, *incx);
}

void CBLAS(tpsv)(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag,
                 CBLAS_INT n, const cblas_element *a, cblas_element *x, CBLAS_INT incx)
{
    triangular(C_ENTRY(tpsv), STORAGE_PACKED, SOLVE, uplo, trans, diag, n, 0, a, 0, x, incx);
}

MOPA_API void FORTRAN(tpsv)(letter uplo, letter trans, letter diag, integer n, const scalar *a,
                            scalar *x, integer incx)
{
    triangular(F_ENTRY(tpsv), STORAGE_PACKED, SOLVE, uplo_from(uplo), transpose_from(trans),
               diag_from(diag), *n, 0, a, 0, x, *incx);
}

void CBLAS(GER)(CBLAS_LAYOUT layout, CBLAS_INT m, CBLAS_INT n, cblas_scalar alpha,
                const cblas_element *x, CBLAS_INT incx, const cblas_element *y, CBLAS_INT incy,
                cblas_element *a, CBLAS_INT lda)
{
    general_update(C_ENTRY(GER), STORAGE_FULL, false, m, n, scalar_from(alpha), x, incx, y, incy, a,
                   lda);
}

MOPA_API void FORTRAN(GER)(integer m, integer n, const scalar *alpha, const scalar *x, integer incx,
                           const scalar *y, integer incy, scalar *a, integer lda)
{
    general_update(F_ENTRY(GER), STORAGE_FULL, false, *m, *n, *alpha, x, *incx, y, *incy, a, *lda);
}

#if IS_COMPLEX
void CBLAS(gerc)(CBLAS_LAYOUT layout, CBLAS_INT m, CBLAS_INT n, cblas_scalar alpha,
                 const cblas_element *x, CBLAS_INT incx, const cblas_element *y, CBLAS_INT incy,
                 cblas_element *a, CBLAS_INT lda)
{
    general_update(C_ENTRY(gerc), STORAGE_FULL, true, m, n, scalar_from(alpha), x, incx, y, incy, a,
                   lda);
}

MOPA_API void FORTRAN(gerc)(integer m, integer n, const scalar *alpha, const scalar *x,
                            integer incx, const scalar *y, integer incy, scalar *a, integer lda)
{
    general_update(F_ENTRY(gerc), STORAGE_FULL, true, *m, *n, *alpha, x, *incx, y, *incy, a, *lda);
}
#endif

void CBLAS(SY(r))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, real alpha,
                  const cblas_element *x, CBLAS_INT incx, cblas_element *a, CBLAS_INT lda)
{
    hermitian_update(C_ENTRY(SY(r)), STORAGE_FULL, 1, uplo, n, alpha, x, incx, NULL, 0, a, lda);
}

MOPA_API void FORTRAN(SY(r))(letter uplo, integer n, const real *alpha, const scalar *x,
                             integer incx, scalar *a, integer lda)
{
    hermitian_update(F_ENTRY(SY(r)), STORAGE_FULL, 1, uplo_from(uplo), *n, *alpha, x, *incx, NULL,
                     0, a, *lda);
}

void CBLAS(SP(r))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, real alpha,
                  const cblas_element *x, CBLAS_INT incx, cblas_element *a)
{
    hermitian_update(C_ENTRY(SP(r)), STORAGE_PACKED, 1, uplo, n, alpha, x, incx, NULL, 0, a, 0);
}

MOPA_API void FORTRAN(SP(r))(letter uplo, integer n, const real *alpha, const scalar *x,
                             integer incx, scalar *a)
{
    hermitian_update(F_ENTRY(SP(r)), STORAGE_PACKED, 1, uplo_from(uplo), *n, *alpha, x, *incx, NULL,
                     0, a, 0);
}

void CBLAS(SY(r2))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, cblas_scalar alpha,
                   const cblas_element *x, CBLAS_INT incx, const cblas_element *y, CBLAS_INT incy,
                   cblas_element *a, CBLAS_INT lda)
{
    hermitian_update(C_ENTRY(SY(r2)), STORAGE_FULL, 2, uplo, n, scalar_from(alpha), x, incx, y,
                     incy, a, lda);
}

MOPA_API void FORTRAN(SY(r2))(letter uplo, integer n, const scalar *alpha, const scalar *x,
                              integer incx, const scalar *y, integer incy, scalar *a, integer lda)
{
    hermitian_update(F_ENTRY(SY(r2)), STORAGE_FULL, 2, uplo_from(uplo), *n, *alpha, x, *incx, y,
                     *incy, a, *lda);
}

void CBLAS(SP(r2))(CBLAS_LAYOUT layout, CBLAS_UPLO uplo, CBLAS_INT n, cblas_scalar alpha,
                   const cblas_element *x, CBLAS_INT incx, const cblas_element *y, CBLAS_INT incy,
                   cblas_element *a)
{
    hermitian_update(C_ENTRY(SP(r2)), STORAGE_PACKED, 2, uplo, n, scalar_from(alpha), x, incx, y,
                     incy, a, 0);
}

MOPA_API void FORTRAN(SP(r2))(letter uplo, integer n, const scalar *alpha, const scalar *x,
                              integer incx, const scalar *y, integer incy, scalar *a)
{
    hermitian_update(F_ENTRY(SP(r2)), STORAGE_PACKED, 2, uplo_from(uplo), *n, *alpha, x, *incx, y,
                     *incy, a, 0);
}
