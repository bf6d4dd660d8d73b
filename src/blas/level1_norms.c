/* asum and nrm2. */
#include <math.h>

#include "blas/level1.h"

static NOINLINE real long_asum(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    double sum = 0;
    for (ptrdiff_t i = 0; i < n; i += MOST_TERMS)
        sum += (double)vector_kernels()->asum(min(MOST_TERMS, n - i), x + i * incx, incx);
    return (real)sum;
}

real TYPED(mopa_asum)(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    if (n == 1) return magnitude(*x);
    return n <= 0 || n > MOST_TERMS ? long_asum(n, x, incx) : vector_kernels()->asum(n, x, incx);
}

#if IS_DOUBLE

/* nrm2 first sums the squares of the parts as they are, but with those left out or clamped that
 * would leave the range. The sum shows whether that mattered. If so, it sums again with every part
 * scaled up or down, exactly. So it raises a flag only if the norm itself is out of range, and
 * makes no subnormal number, which would trap even if exact. */
static const double LEAST_SUM = 0x1p-800, UP = 0x1p600;

static NOINLINE real scaled_norm(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool small)
{
    const real factor = small ? UP : 1 / UP, least = small ? 0 : LEAST_TO_SQUARE * UP;
    double sum = 0;
    for (ptrdiff_t i = 0; i < n; i += MOST_TERMS)
        sum += vector_kernels()->scaled_squares(min(MOST_TERMS, n - i), x + i * incx, incx, least,
                                                factor);
    return sqrt(sum) / factor;
}

static NOINLINE double long_squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    double sum = 0;
    for (ptrdiff_t i = 0; i < n; i += MOST_TERMS)
        sum += vector_kernels()->squares(min(MOST_TERMS, n - i), x + i * incx, incx);
    return sum;
}

INLINE real norm(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    const double sum =
        n > MOST_TERMS ? long_squares(n, x, incx) : vector_kernels()->squares(n, x, incx);
    if (UNLIKELY(sum < LEAST_SUM || sum >= MOST_TO_SQUARE * MOST_TO_SQUARE))
        return scaled_norm(n, x, incx, sum < LEAST_SUM);
    return sqrt(sum);
}

#else

/* In double, a float's square is exact and in range. In blocks, so that even 2^40 of them add up to
 * within a float's last bit. */
static NOINLINE double long_squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    double sum = 0;
    for (ptrdiff_t i = 0; i < n; i += MOST_TERMS) {
        const ptrdiff_t count = min(MOST_TERMS, n - i), step = incx * REALS;
        const float *const re = (const float *)(x + i * incx);
        if (incx == 1)
            sum += mopa_wide_dot(count * REALS, re, 1, re, 1);
        else
            for (int part = 0; part < REALS; part++)
                sum += mopa_wide_dot(count, re + part, step, re + part, step);
    }
    return sum;
}

INLINE real norm(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    if (n >= (incx == 1 ? 16 / REALS : 32)) {
        const float *const parts = (const float *)x;
        return (real)sqrt(incx == 1 && n <= MOST_TERMS
                              ? mopa_wide_dot(n * REALS, parts, 1, parts, 1)
                              : long_squares(n, x, incx));
    }
    double sum = 0;
    for (; n > 0; n--, x += incx) {
        double square = (double)real_part(*x) * (double)real_part(*x);
        if (IS_COMPLEX) square += (double)imag_part(*x) * (double)imag_part(*x);
        sum += square;
    }
    return (real)sqrt(sum);
}

#endif

real TYPED(mopa_nrm2)(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    if (n <= 0) return 0;
    return !IS_COMPLEX && n == 1 ? magnitude(*x) : norm(n, x, incx);
}
