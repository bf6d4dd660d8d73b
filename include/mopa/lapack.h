/* The part of LAPACK that Mopa has, under its Fortran names: every argument goes by address, and
 * matrices are column-major. A complex number is two adjacent reals. The lengths that Fortran
 * passes after the last argument are not needed.
 *
 * MOPA_ILP64 selects the 64-bit-integer library, as in <mopa/cblas.h>. */
#ifndef MOPA_LAPACK_H
#define MOPA_LAPACK_H

#include "cblas.h"

/* The reference's <lapack.h>, which <lapacke.h> includes, declares the same names in its own way.
 */
#if !defined(LAPACK_H) || defined(MOPA_ILP64)

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* LU with partial pivoting. */

void MOPA_SYMBOL(sgetrf_)(const mopa_int *m, const mopa_int *n, float *a, const mopa_int *lda,
                          mopa_int *ipiv, mopa_int *info);
void MOPA_SYMBOL(dgetrf_)(const mopa_int *m, const mopa_int *n, double *a, const mopa_int *lda,
                          mopa_int *ipiv, mopa_int *info);
void MOPA_SYMBOL(cgetrf_)(const mopa_int *m, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *ipiv, mopa_int *info);
void MOPA_SYMBOL(zgetrf_)(const mopa_int *m, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *ipiv, mopa_int *info);

void MOPA_SYMBOL(sgetrs_)(const char *trans, const mopa_int *n, const mopa_int *nrhs,
                          const float *a, const mopa_int *lda, const mopa_int *ipiv, float *b,
                          const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(dgetrs_)(const char *trans, const mopa_int *n, const mopa_int *nrhs,
                          const double *a, const mopa_int *lda, const mopa_int *ipiv, double *b,
                          const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(cgetrs_)(const char *trans, const mopa_int *n, const mopa_int *nrhs, const void *a,
                          const mopa_int *lda, const mopa_int *ipiv, void *b, const mopa_int *ldb,
                          mopa_int *info);
void MOPA_SYMBOL(zgetrs_)(const char *trans, const mopa_int *n, const mopa_int *nrhs, const void *a,
                          const mopa_int *lda, const mopa_int *ipiv, void *b, const mopa_int *ldb,
                          mopa_int *info);

void MOPA_SYMBOL(sgesv_)(const mopa_int *n, const mopa_int *nrhs, float *a, const mopa_int *lda,
                         mopa_int *ipiv, float *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(dgesv_)(const mopa_int *n, const mopa_int *nrhs, double *a, const mopa_int *lda,
                         mopa_int *ipiv, double *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(cgesv_)(const mopa_int *n, const mopa_int *nrhs, void *a, const mopa_int *lda,
                         mopa_int *ipiv, void *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(zgesv_)(const mopa_int *n, const mopa_int *nrhs, void *a, const mopa_int *lda,
                         mopa_int *ipiv, void *b, const mopa_int *ldb, mopa_int *info);

void MOPA_SYMBOL(sgetri_)(const mopa_int *n, float *a, const mopa_int *lda, const mopa_int *ipiv,
                          float *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(dgetri_)(const mopa_int *n, double *a, const mopa_int *lda, const mopa_int *ipiv,
                          double *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(cgetri_)(const mopa_int *n, void *a, const mopa_int *lda, const mopa_int *ipiv,
                          void *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(zgetri_)(const mopa_int *n, void *a, const mopa_int *lda, const mopa_int *ipiv,
                          void *work, const mopa_int *lwork, mopa_int *info);

void MOPA_SYMBOL(slaswp_)(const mopa_int *n, float *a, const mopa_int *lda, const mopa_int *k1,
                          const mopa_int *k2, const mopa_int *ipiv, const mopa_int *incx);
void MOPA_SYMBOL(dlaswp_)(const mopa_int *n, double *a, const mopa_int *lda, const mopa_int *k1,
                          const mopa_int *k2, const mopa_int *ipiv, const mopa_int *incx);
void MOPA_SYMBOL(claswp_)(const mopa_int *n, void *a, const mopa_int *lda, const mopa_int *k1,
                          const mopa_int *k2, const mopa_int *ipiv, const mopa_int *incx);
void MOPA_SYMBOL(zlaswp_)(const mopa_int *n, void *a, const mopa_int *lda, const mopa_int *k1,
                          const mopa_int *k2, const mopa_int *ipiv, const mopa_int *incx);

/* Cholesky. */

void MOPA_SYMBOL(spotrf_)(const char *uplo, const mopa_int *n, float *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(dpotrf_)(const char *uplo, const mopa_int *n, double *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(cpotrf_)(const char *uplo, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(zpotrf_)(const char *uplo, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *info);

void MOPA_SYMBOL(spotrs_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, const float *a,
                          const mopa_int *lda, float *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(dpotrs_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs,
                          const double *a, const mopa_int *lda, double *b, const mopa_int *ldb,
                          mopa_int *info);
void MOPA_SYMBOL(cpotrs_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, const void *a,
                          const mopa_int *lda, void *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(zpotrs_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, const void *a,
                          const mopa_int *lda, void *b, const mopa_int *ldb, mopa_int *info);

void MOPA_SYMBOL(sposv_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, float *a,
                         const mopa_int *lda, float *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(dposv_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, double *a,
                         const mopa_int *lda, double *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(cposv_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, void *a,
                         const mopa_int *lda, void *b, const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(zposv_)(const char *uplo, const mopa_int *n, const mopa_int *nrhs, void *a,
                         const mopa_int *lda, void *b, const mopa_int *ldb, mopa_int *info);

void MOPA_SYMBOL(spotri_)(const char *uplo, const mopa_int *n, float *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(dpotri_)(const char *uplo, const mopa_int *n, double *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(cpotri_)(const char *uplo, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(zpotri_)(const char *uplo, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *info);

/* Triangles. */

void MOPA_SYMBOL(strtri_)(const char *uplo, const char *diag, const mopa_int *n, float *a,
                          const mopa_int *lda, mopa_int *info);
void MOPA_SYMBOL(dtrtri_)(const char *uplo, const char *diag, const mopa_int *n, double *a,
                          const mopa_int *lda, mopa_int *info);
void MOPA_SYMBOL(ctrtri_)(const char *uplo, const char *diag, const mopa_int *n, void *a,
                          const mopa_int *lda, mopa_int *info);
void MOPA_SYMBOL(ztrtri_)(const char *uplo, const char *diag, const mopa_int *n, void *a,
                          const mopa_int *lda, mopa_int *info);

void MOPA_SYMBOL(strtrs_)(const char *uplo, const char *trans, const char *diag, const mopa_int *n,
                          const mopa_int *nrhs, const float *a, const mopa_int *lda, float *b,
                          const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(dtrtrs_)(const char *uplo, const char *trans, const char *diag, const mopa_int *n,
                          const mopa_int *nrhs, const double *a, const mopa_int *lda, double *b,
                          const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(ctrtrs_)(const char *uplo, const char *trans, const char *diag, const mopa_int *n,
                          const mopa_int *nrhs, const void *a, const mopa_int *lda, void *b,
                          const mopa_int *ldb, mopa_int *info);
void MOPA_SYMBOL(ztrtrs_)(const char *uplo, const char *trans, const char *diag, const mopa_int *n,
                          const mopa_int *nrhs, const void *a, const mopa_int *lda, void *b,
                          const mopa_int *ldb, mopa_int *info);

void MOPA_SYMBOL(slauum_)(const char *uplo, const mopa_int *n, float *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(dlauum_)(const char *uplo, const mopa_int *n, double *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(clauum_)(const char *uplo, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *info);
void MOPA_SYMBOL(zlauum_)(const char *uplo, const mopa_int *n, void *a, const mopa_int *lda,
                          mopa_int *info);

/* Householder QR. */

void MOPA_SYMBOL(sgeqrf_)(const mopa_int *m, const mopa_int *n, float *a, const mopa_int *lda,
                          float *tau, float *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(dgeqrf_)(const mopa_int *m, const mopa_int *n, double *a, const mopa_int *lda,
                          double *tau, double *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(cgeqrf_)(const mopa_int *m, const mopa_int *n, void *a, const mopa_int *lda,
                          void *tau, void *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(zgeqrf_)(const mopa_int *m, const mopa_int *n, void *a, const mopa_int *lda,
                          void *tau, void *work, const mopa_int *lwork, mopa_int *info);

void MOPA_SYMBOL(sorgqr_)(const mopa_int *m, const mopa_int *n, const mopa_int *k, float *a,
                          const mopa_int *lda, const float *tau, float *work, const mopa_int *lwork,
                          mopa_int *info);
void MOPA_SYMBOL(dorgqr_)(const mopa_int *m, const mopa_int *n, const mopa_int *k, double *a,
                          const mopa_int *lda, const double *tau, double *work,
                          const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(cungqr_)(const mopa_int *m, const mopa_int *n, const mopa_int *k, void *a,
                          const mopa_int *lda, const void *tau, void *work, const mopa_int *lwork,
                          mopa_int *info);
void MOPA_SYMBOL(zungqr_)(const mopa_int *m, const mopa_int *n, const mopa_int *k, void *a,
                          const mopa_int *lda, const void *tau, void *work, const mopa_int *lwork,
                          mopa_int *info);

void MOPA_SYMBOL(sormqr_)(const char *side, const char *trans, const mopa_int *m, const mopa_int *n,
                          const mopa_int *k, const float *a, const mopa_int *lda, const float *tau,
                          float *c, const mopa_int *ldc, float *work, const mopa_int *lwork,
                          mopa_int *info);
void MOPA_SYMBOL(dormqr_)(const char *side, const char *trans, const mopa_int *m, const mopa_int *n,
                          const mopa_int *k, const double *a, const mopa_int *lda,
                          const double *tau, double *c, const mopa_int *ldc, double *work,
                          const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(cunmqr_)(const char *side, const char *trans, const mopa_int *m, const mopa_int *n,
                          const mopa_int *k, const void *a, const mopa_int *lda, const void *tau,
                          void *c, const mopa_int *ldc, void *work, const mopa_int *lwork,
                          mopa_int *info);
void MOPA_SYMBOL(zunmqr_)(const char *side, const char *trans, const mopa_int *m, const mopa_int *n,
                          const mopa_int *k, const void *a, const mopa_int *lda, const void *tau,
                          void *c, const mopa_int *ldc, void *work, const mopa_int *lwork,
                          mopa_int *info);

/* Symmetric and Hermitian eigenproblems. */

void MOPA_SYMBOL(ssyev_)(const char *jobz, const char *uplo, const mopa_int *n, float *a,
                         const mopa_int *lda, float *w, float *work, const mopa_int *lwork,
                         mopa_int *info);
void MOPA_SYMBOL(dsyev_)(const char *jobz, const char *uplo, const mopa_int *n, double *a,
                         const mopa_int *lda, double *w, double *work, const mopa_int *lwork,
                         mopa_int *info);
void MOPA_SYMBOL(cheev_)(const char *jobz, const char *uplo, const mopa_int *n, void *a,
                         const mopa_int *lda, float *w, void *work, const mopa_int *lwork,
                         float *rwork, mopa_int *info);
void MOPA_SYMBOL(zheev_)(const char *jobz, const char *uplo, const mopa_int *n, void *a,
                         const mopa_int *lda, double *w, void *work, const mopa_int *lwork,
                         double *rwork, mopa_int *info);

void MOPA_SYMBOL(ssyevd_)(const char *jobz, const char *uplo, const mopa_int *n, float *a,
                          const mopa_int *lda, float *w, float *work, const mopa_int *lwork,
                          mopa_int *iwork, const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(dsyevd_)(const char *jobz, const char *uplo, const mopa_int *n, double *a,
                          const mopa_int *lda, double *w, double *work, const mopa_int *lwork,
                          mopa_int *iwork, const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(cheevd_)(const char *jobz, const char *uplo, const mopa_int *n, void *a,
                          const mopa_int *lda, float *w, void *work, const mopa_int *lwork,
                          float *rwork, const mopa_int *lrwork, mopa_int *iwork,
                          const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(zheevd_)(const char *jobz, const char *uplo, const mopa_int *n, void *a,
                          const mopa_int *lda, double *w, void *work, const mopa_int *lwork,
                          double *rwork, const mopa_int *lrwork, mopa_int *iwork,
                          const mopa_int *liwork, mopa_int *info);

void MOPA_SYMBOL(ssyevr_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          float *a, const mopa_int *lda, const float *vl, const float *vu,
                          const mopa_int *il, const mopa_int *iu, const float *abstol, mopa_int *m,
                          float *w, float *z, const mopa_int *ldz, mopa_int *isuppz, float *work,
                          const mopa_int *lwork, mopa_int *iwork, const mopa_int *liwork,
                          mopa_int *info);
void MOPA_SYMBOL(dsyevr_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          double *a, const mopa_int *lda, const double *vl, const double *vu,
                          const mopa_int *il, const mopa_int *iu, const double *abstol, mopa_int *m,
                          double *w, double *z, const mopa_int *ldz, mopa_int *isuppz, double *work,
                          const mopa_int *lwork, mopa_int *iwork, const mopa_int *liwork,
                          mopa_int *info);
void MOPA_SYMBOL(cheevr_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          void *a, const mopa_int *lda, const float *vl, const float *vu,
                          const mopa_int *il, const mopa_int *iu, const float *abstol, mopa_int *m,
                          float *w, void *z, const mopa_int *ldz, mopa_int *isuppz, void *work,
                          const mopa_int *lwork, float *rwork, const mopa_int *lrwork,
                          mopa_int *iwork, const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(zheevr_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          void *a, const mopa_int *lda, const double *vl, const double *vu,
                          const mopa_int *il, const mopa_int *iu, const double *abstol, mopa_int *m,
                          double *w, void *z, const mopa_int *ldz, mopa_int *isuppz, void *work,
                          const mopa_int *lwork, double *rwork, const mopa_int *lrwork,
                          mopa_int *iwork, const mopa_int *liwork, mopa_int *info);

void MOPA_SYMBOL(ssyevx_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          float *a, const mopa_int *lda, const float *vl, const float *vu,
                          const mopa_int *il, const mopa_int *iu, const float *abstol, mopa_int *m,
                          float *w, float *z, const mopa_int *ldz, float *work,
                          const mopa_int *lwork, mopa_int *iwork, mopa_int *ifail, mopa_int *info);
void MOPA_SYMBOL(dsyevx_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          double *a, const mopa_int *lda, const double *vl, const double *vu,
                          const mopa_int *il, const mopa_int *iu, const double *abstol, mopa_int *m,
                          double *w, double *z, const mopa_int *ldz, double *work,
                          const mopa_int *lwork, mopa_int *iwork, mopa_int *ifail, mopa_int *info);
void MOPA_SYMBOL(cheevx_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          void *a, const mopa_int *lda, const float *vl, const float *vu,
                          const mopa_int *il, const mopa_int *iu, const float *abstol, mopa_int *m,
                          float *w, void *z, const mopa_int *ldz, void *work, const mopa_int *lwork,
                          float *rwork, mopa_int *iwork, mopa_int *ifail, mopa_int *info);
void MOPA_SYMBOL(zheevx_)(const char *jobz, const char *range, const char *uplo, const mopa_int *n,
                          void *a, const mopa_int *lda, const double *vl, const double *vu,
                          const mopa_int *il, const mopa_int *iu, const double *abstol, mopa_int *m,
                          double *w, void *z, const mopa_int *ldz, void *work,
                          const mopa_int *lwork, double *rwork, mopa_int *iwork, mopa_int *ifail,
                          mopa_int *info);

void MOPA_SYMBOL(ssygvd_)(const mopa_int *itype, const char *jobz, const char *uplo,
                          const mopa_int *n, float *a, const mopa_int *lda, float *b,
                          const mopa_int *ldb, float *w, float *work, const mopa_int *lwork,
                          mopa_int *iwork, const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(dsygvd_)(const mopa_int *itype, const char *jobz, const char *uplo,
                          const mopa_int *n, double *a, const mopa_int *lda, double *b,
                          const mopa_int *ldb, double *w, double *work, const mopa_int *lwork,
                          mopa_int *iwork, const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(chegvd_)(const mopa_int *itype, const char *jobz, const char *uplo,
                          const mopa_int *n, void *a, const mopa_int *lda, void *b,
                          const mopa_int *ldb, float *w, void *work, const mopa_int *lwork,
                          float *rwork, const mopa_int *lrwork, mopa_int *iwork,
                          const mopa_int *liwork, mopa_int *info);
void MOPA_SYMBOL(zhegvd_)(const mopa_int *itype, const char *jobz, const char *uplo,
                          const mopa_int *n, void *a, const mopa_int *lda, void *b,
                          const mopa_int *ldb, double *w, void *work, const mopa_int *lwork,
                          double *rwork, const mopa_int *lrwork, mopa_int *iwork,
                          const mopa_int *liwork, mopa_int *info);

/* The singular value decomposition, and least squares. */

void MOPA_SYMBOL(sgesdd_)(const char *jobz, const mopa_int *m, const mopa_int *n, float *a,
                          const mopa_int *lda, float *s, float *u, const mopa_int *ldu, float *vt,
                          const mopa_int *ldvt, float *work, const mopa_int *lwork, mopa_int *iwork,
                          mopa_int *info);
void MOPA_SYMBOL(dgesdd_)(const char *jobz, const mopa_int *m, const mopa_int *n, double *a,
                          const mopa_int *lda, double *s, double *u, const mopa_int *ldu,
                          double *vt, const mopa_int *ldvt, double *work, const mopa_int *lwork,
                          mopa_int *iwork, mopa_int *info);
void MOPA_SYMBOL(cgesdd_)(const char *jobz, const mopa_int *m, const mopa_int *n, void *a,
                          const mopa_int *lda, float *s, void *u, const mopa_int *ldu, void *vt,
                          const mopa_int *ldvt, void *work, const mopa_int *lwork, float *rwork,
                          mopa_int *iwork, mopa_int *info);
void MOPA_SYMBOL(zgesdd_)(const char *jobz, const mopa_int *m, const mopa_int *n, void *a,
                          const mopa_int *lda, double *s, void *u, const mopa_int *ldu, void *vt,
                          const mopa_int *ldvt, void *work, const mopa_int *lwork, double *rwork,
                          mopa_int *iwork, mopa_int *info);

void MOPA_SYMBOL(sgesvd_)(const char *jobu, const char *jobvt, const mopa_int *m, const mopa_int *n,
                          float *a, const mopa_int *lda, float *s, float *u, const mopa_int *ldu,
                          float *vt, const mopa_int *ldvt, float *work, const mopa_int *lwork,
                          mopa_int *info);
void MOPA_SYMBOL(dgesvd_)(const char *jobu, const char *jobvt, const mopa_int *m, const mopa_int *n,
                          double *a, const mopa_int *lda, double *s, double *u, const mopa_int *ldu,
                          double *vt, const mopa_int *ldvt, double *work, const mopa_int *lwork,
                          mopa_int *info);
void MOPA_SYMBOL(cgesvd_)(const char *jobu, const char *jobvt, const mopa_int *m, const mopa_int *n,
                          void *a, const mopa_int *lda, float *s, void *u, const mopa_int *ldu,
                          void *vt, const mopa_int *ldvt, void *work, const mopa_int *lwork,
                          float *rwork, mopa_int *info);
void MOPA_SYMBOL(zgesvd_)(const char *jobu, const char *jobvt, const mopa_int *m, const mopa_int *n,
                          void *a, const mopa_int *lda, double *s, void *u, const mopa_int *ldu,
                          void *vt, const mopa_int *ldvt, void *work, const mopa_int *lwork,
                          double *rwork, mopa_int *info);

void MOPA_SYMBOL(sgelsd_)(const mopa_int *m, const mopa_int *n, const mopa_int *nrhs, float *a,
                          const mopa_int *lda, float *b, const mopa_int *ldb, float *s,
                          const float *rcond, mopa_int *rank, float *work, const mopa_int *lwork,
                          mopa_int *iwork, mopa_int *info);
void MOPA_SYMBOL(dgelsd_)(const mopa_int *m, const mopa_int *n, const mopa_int *nrhs, double *a,
                          const mopa_int *lda, double *b, const mopa_int *ldb, double *s,
                          const double *rcond, mopa_int *rank, double *work, const mopa_int *lwork,
                          mopa_int *iwork, mopa_int *info);
void MOPA_SYMBOL(cgelsd_)(const mopa_int *m, const mopa_int *n, const mopa_int *nrhs, void *a,
                          const mopa_int *lda, void *b, const mopa_int *ldb, float *s,
                          const float *rcond, mopa_int *rank, void *work, const mopa_int *lwork,
                          float *rwork, mopa_int *iwork, mopa_int *info);
void MOPA_SYMBOL(zgelsd_)(const mopa_int *m, const mopa_int *n, const mopa_int *nrhs, void *a,
                          const mopa_int *lda, void *b, const mopa_int *ldb, double *s,
                          const double *rcond, mopa_int *rank, void *work, const mopa_int *lwork,
                          double *rwork, mopa_int *iwork, mopa_int *info);

void MOPA_SYMBOL(sgels_)(const char *trans, const mopa_int *m, const mopa_int *n,
                         const mopa_int *nrhs, float *a, const mopa_int *lda, float *b,
                         const mopa_int *ldb, float *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(dgels_)(const char *trans, const mopa_int *m, const mopa_int *n,
                         const mopa_int *nrhs, double *a, const mopa_int *lda, double *b,
                         const mopa_int *ldb, double *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(cgels_)(const char *trans, const mopa_int *m, const mopa_int *n,
                         const mopa_int *nrhs, void *a, const mopa_int *lda, void *b,
                         const mopa_int *ldb, void *work, const mopa_int *lwork, mopa_int *info);
void MOPA_SYMBOL(zgels_)(const char *trans, const mopa_int *m, const mopa_int *n,
                         const mopa_int *nrhs, void *a, const mopa_int *lda, void *b,
                         const mopa_int *ldb, void *work, const mopa_int *lwork, mopa_int *info);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
#endif
