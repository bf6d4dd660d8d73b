/* The ABI that a fake BLAS and its client are compiled for: PREFIX, the suffixes CBLAS_SUFFIX and
 * FORTRAN_SUFFIX, INTEGER, and F2C. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

#define FORTRAN(name) __asm__(PREFIX #name FORTRAN_SUFFIX)
#define CBLAS(name) __asm__(PREFIX #name CBLAS_SUFFIX)

typedef const INTEGER *integer;

/* What the fake's routines give where the probes do not look. */
enum { FROM_THE_FAKE = -7 };

double ddot(integer n, const double *x, integer incx, const double *y, integer incy) FORTRAN(ddot);
void dgemm(const char *transa, const char *transb, integer m, integer n, integer k,
           const double *alpha, const double *a, integer lda, const double *b, integer ldb,
           const double *beta, double *c, integer ldc) FORTRAN(dgemm);
void dgetrf(integer m, integer n, double *a, integer lda, INTEGER *pivots, INTEGER *info)
    FORTRAN(dgetrf);
void dgeadd(double *c) FORTRAN(dgeadd);
void dsteqr(double *c) FORTRAN(dsteqr);
void cblas_dgemm(int layout, int transa, int transb, INTEGER m, INTEGER n, INTEGER k, double alpha,
                 const double *a, INTEGER lda, const double *b, INTEGER ldb, double beta, double *c,
                 INTEGER ldc) CBLAS(cblas_dgemm);
void xerbla(const char *routine, integer position, size_t length) FORTRAN(xerbla);
void cblas_xerbla(INTEGER position, const char *routine, const char *format, ...)
    CBLAS(cblas_xerbla);

#if F2C
double sdot(integer n, const float *x, integer incx, const float *y, integer incy) FORTRAN(sdot);
void zdotc(double _Complex *result, integer n, const double _Complex *x, integer incx,
           const double _Complex *y, integer incy) FORTRAN(zdotc);
#else
float sdot(integer n, const float *x, integer incx, const float *y, integer incy) FORTRAN(sdot);
double _Complex zdotc(integer n, const double _Complex *x, integer incx, const double _Complex *y,
                      integer incy) FORTRAN(zdotc);
#endif

#pragma GCC visibility pop
