#include "client.h"

#include "abi.h"

#ifdef PARTIAL
#pragma weak dgemm
#endif

static const INTEGER ONE = 1, TWO = 2;
static const double A[] = {1, 2, 3, 4}, ALPHA = 2, BETA = 3;
static INTEGER reported;

void xerbla(const char *routine, integer position, size_t length)
{
    reported = length >= 5 && *routine ? *position : -1;
}

static double call_ddot(void) { return ddot(&TWO, A, &ONE, A + 2, &ONE); }

static __typeof__(ddot) *volatile table[] = {ddot};
static double call_table(void) { return table[0](&TWO, A, &ONE, A + 2, &ONE); }

static double call_old_pointer(void)
{
    static __typeof__(ddot) *volatile pointer;
    if (!pointer) pointer = table[0];
    return pointer(&TWO, A, &ONE, A + 2, &ONE);
}

static double stand_in(integer n, const double *x, integer incx, const double *y, integer incy)
{
    return (double)(*n + *incx + *incy) + *x + *y;
}

static double pointers_agree(void) { return table[0] == ddot; }
static double change_table(void) { return table[0] = stand_in, call_table(); }

static double call_sdot(void)
{
    const float x[] = {1, 2};
    return sdot(&TWO, x, &ONE, x, &ONE);
}

static double call_zdotc(void)
{
    const double _Complex x[] = {1, 2}, y[] = {3, 4};
    double _Complex result = 0;
#if F2C
    zdotc(&result, &TWO, x, &ONE, y, &ONE);
#else
    result = zdotc(&TWO, x, &ONE, y, &ONE);
#endif
    return __real__ result;
}

static double multiply(INTEGER lda)
{
    double c[] = {1, 1, 1, 1};
    dgemm("N", "N", &TWO, &TWO, &TWO, &ALPHA, A, &lda, A, &TWO, &BETA, c, &TWO);
    return c[0];
}

static double cblas_multiply(INTEGER lda)
{
    double c[] = {1, 1, 1, 1};
    cblas_dgemm(102, 111, 111, 2, 2, 2, ALPHA, A, lda, A, 2, BETA, c, 2);
    return c[0];
}

static double call_dgemm(void) { return multiply(2); }
static double call_cblas_dgemm(void) { return cblas_multiply(2); }
static double bad_dgemm(void) { return reported = 0, multiply(1), (double)reported; }
static double bad_cblas_dgemm(void) { return reported = 0, cblas_multiply(1), (double)reported; }

static double second_pivot(void)
{
    double a[] = {1, 2, 3, 4};
    INTEGER pivots[] = {0, 0, 0}, info = 0;
    dgetrf(&TWO, &TWO, a, &TWO, pivots, &info);
    return (double)(pivots[0] == 2 && !pivots[2] ? pivots[1] : pivots[0]);
}

static double call_dgeadd(void)
{
    double c = 0;
    return dgeadd(&c), c;
}

static double call_dsteqr(void)
{
    double c = 0;
    return dsteqr(&c), c;
}

__attribute__((visibility("default"))) const struct client CLIENT = {
    call_ddot,    call_sdot,       call_zdotc,     call_dgemm,  call_cblas_dgemm,
    second_pivot, call_dgeadd,     call_dsteqr,    call_table,  call_old_pointer,
    bad_dgemm,    bad_cblas_dgemm, pointers_agree, change_table};
