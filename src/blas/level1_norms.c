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

/* In double, a float's square is exact and in range. With no flags to fear, clang may use vectors.
 */
#if defined(__clang__)
#pragma clang fp exceptions(ignore)
#endif

typedef double two_doubles __attribute__((vector_size(16)));

INLINE two_doubles two_squares(const float *p, ptrdiff_t second)
{
    float __attribute__((vector_size(8))) parts = {p[0], p[second]};
    if (IS_COMPLEX) __builtin_memcpy(&parts, p, sizeof parts); /* or GCC converts them singly */
    const two_doubles v = {(double)parts[0], (double)parts[1]};
    return v * v;
}

/* Short vectors go two reals at a time. Long strided complex ones take a pass for each part. */
INLINE double squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    const float *p = (const float *)x;
    if (incx == 1 ? n >= 16 / REALS : !IS_COMPLEX && n >= 32)
        return mopa_wide_dot(n * REALS, p, incx, p, incx);
    const ptrdiff_t second = IS_COMPLEX ? 1 : incx, next = 2 * incx;
    if (IS_COMPLEX && n >= 256)
        return mopa_wide_dot(n, p, next, p, next) + mopa_wide_dot(n, p + 1, next, p + 1, next);
    two_doubles sum = {0}, other = {0};
    ROLLED
    for (n *= REALS; n >= 4; n -= 4, p += 2 * next) {
        OPAQUE(n);
        sum += two_squares(p, second);
        other += two_squares(p + next, second);
    }
    if (n & 2) sum += two_squares(p, second);
    if (!IS_COMPLEX && n & 1) other[0] += (double)p[(n - 1) * incx] * (double)p[(n - 1) * incx];
    sum += other;
    return sum[0] + sum[1];
}

/* In blocks, so that even 2^40 squares add up to within a float's last bit. */
static NOINLINE double long_squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    double sum = 0;
    for (ptrdiff_t i = 0; i < n; i += MOST_TERMS)
        sum += squares(min(MOST_TERMS, n - i), x + i * incx, incx);
    return sum;
}

INLINE real norm(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return (real)sqrt(UNLIKELY(n > MOST_TERMS) ? long_squares(n, x, incx) : squares(n, x, incx));
}

#endif

real TYPED(mopa_nrm2)(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    if (n <= 0) return 0;
    return !IS_COMPLEX && n == 1 ? magnitude(*x) : norm(n, x, incx);
}
