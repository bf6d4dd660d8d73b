/* A BLAS that is right for up to one element, as the probes need, and easy to tell from Mopa
 * beyond. Like OpenBLAS, it cannot be called before its constructor, and its cblas_xerbla is fatal.
 */
#include <stdlib.h>

#include "abi.h"

/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */
#pragma GCC visibility push(default)

static int ready;
int fake_threads = 3;

__attribute__((constructor)) static void initialise(void) { ready = 1; }

static double dot(INTEGER n, double product)
{
    if (!ready) abort();
    return n < 1 ? 0 : n == 1 ? product : FROM_THE_FAKE;
}

double ddot(integer n, const double *x, integer incx, const double *y, integer incy)
{
    return dot(*n, *x * *y);
}

#if F2C
double sdot(integer n, const float *x, integer incx, const float *y, integer incy)
{
    return dot(*n, *x * *y);
}

void zdotc(double _Complex *result, integer n, const double _Complex *x, integer incx,
           const double _Complex *y, integer incy)
{
    *result = dot(*n, __real__ * x * __real__ * y);
}
#else
float sdot(integer n, const float *x, integer incx, const float *y, integer incy)
{
    return (float)dot(*n, *x * *y);
}

double _Complex zdotc(integer n, const double _Complex *x, integer incx, const double _Complex *y,
                      integer incy)
{
    return *n < 1 ? 0 : dot(*n, __real__ * x * __real__ * y);
}
#endif

#ifndef PARTIAL
void dgemm(const char *transa, const char *transb, integer m, integer n, integer k,
           const double *alpha, const double *a, integer lda, const double *b, integer ldb,
           const double *beta, double *c, integer ldc)
{
    *c = FROM_THE_FAKE;
}
#endif

void cblas_dgemm(int layout, int transa, int transb, INTEGER m, INTEGER n, INTEGER k, double alpha,
                 const double *a, INTEGER lda, const double *b, INTEGER ldb, double beta, double *c,
                 INTEGER ldc)
{
    *c = FROM_THE_FAKE;
}

void dgetrf(integer m, integer n, double *a, integer lda, INTEGER *pivots, INTEGER *info)
{
    *pivots = FROM_THE_FAKE;
}

void dgeadd(double *c) { *c = FROM_THE_FAKE; }
void dsteqr(double *c) { *c = FROM_THE_FAKE; }
void xerbla(const char *routine, integer position, size_t length) {}
void cblas_xerbla(INTEGER position, const char *routine, const char *format, ...) { abort(); }

int get_parallel(void) CBLAS(openblas_get_parallel);
int get_parallel(void) { return 1; }
int get_num_threads(void) CBLAS(openblas_get_num_threads);
int get_num_threads(void) { return fake_threads; }
/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
