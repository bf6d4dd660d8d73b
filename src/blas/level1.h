/* Level 1, for a file that is compiled per type. Element i of x is x[i * incx], whatever the sign
 * of the step. A length below 1 is an empty vector. */
#pragma once

/* Otherwise clang computes both sides of a choice, and raises the flags of the side not taken. */
#if defined(__clang__)
#pragma clang fp exceptions(maytrap)
#endif

#include "base/index.h"
#include "base/scalar.h"
#include "kernels/vector/vector.h"
#include "runtime/runtime.h"

INLINE const struct vector_kernels *vector_kernels(void) { return mopa_kernels(TYPE)->vector; }

enum { CHUNK = 4096 / sizeof(scalar) }; /* elements in a buffer on the stack */

/* A float that has added 2^24 like terms adds no more, and loses bits long before. So a kernel sums
 * at most this many elements, and those sums are added in double. */
enum { MOST_TERMS = 1 << 14 };

/* (x, y) becomes (xx x + xy y, yx x + yy y). */
struct rotation {
    real xx, xy, yx, yy;
};

/* Short calls are common, so most of these are inline and go straight to a kernel. */

void TYPED(mopa_copy)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy);
void TYPED(mopa_swap)(ptrdiff_t n, scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy);
void TYPED(mopa_zero)(ptrdiff_t n, scalar *y, ptrdiff_t incy);

/* These multiply even by zero, so a NaN stays. */
INLINE void TYPED(mopa_scal)(ptrdiff_t n, scalar alpha, scalar *x, ptrdiff_t incx)
{
    if (n > 0 && alpha != 1) vector_kernels()->scale(n, pass(alpha), x, incx, false, x, incx);
}

INLINE void TYPED(mopa_scal_parts)(ptrdiff_t n, real alpha, scalar *x, ptrdiff_t incx)
{
    if (n > 0) vector_kernels()->scale_parts(n, alpha, x, incx, false, x, incx);
}

/* y = beta y and y = alpha x + beta y, without reading a vector whose multiplier is zero. */
INLINE void TYPED(mopa_apply_beta)(ptrdiff_t n, scalar beta, scalar *y, ptrdiff_t incy)
{
    beta == 0 ? TYPED(mopa_zero)(n, y, incy) : TYPED(mopa_scal)(n, beta, y, incy);
}

INLINE void TYPED(mopa_axpby)(ptrdiff_t n, scalar alpha, const scalar *x, ptrdiff_t incx,
                              scalar beta, scalar *y, ptrdiff_t incy)
{
    if (n <= 0) return;
    const struct vector_kernels *kernels = vector_kernels();
    if (UNLIKELY(alpha == 0))
        TYPED(mopa_apply_beta)(n, beta, y, incy);
    else if (beta == 0)
        kernels->scale(n, pass(alpha), x, incx, false, y, incy);
    else if (beta == 1)
        kernels->axpy(n, pass(alpha), x, incx, false, y, incy);
    else
        kernels->axpby(n, pass(alpha), x, incx, pass(beta), y, incy);
}

/* As the kernels, on several threads if that pays. */
void TYPED(mopa_long_axpy)(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, scalar *y,
                           ptrdiff_t incy);
passed TYPED(mopa_long_dot)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool conjugate,
                            const scalar *y, ptrdiff_t incy);

INLINE void TYPED(mopa_axpy)(ptrdiff_t n, scalar alpha, const scalar *x, ptrdiff_t incx, scalar *y,
                             ptrdiff_t incy)
{
    if (UNLIKELY(n <= 0 || alpha == 0)) return;
    if (n > CHUNK)
        TYPED(mopa_long_axpy)(n, pass(alpha), x, incx, y, incy);
    else
        vector_kernels()->axpy(n, pass(alpha), x, incx, false, y, incy);
}

/* `conjugate` applies to x. */
INLINE scalar TYPED(mopa_dot)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool conjugate,
                              const scalar *y, ptrdiff_t incy)
{
    if (n <= 1) return n == 1 ? times(conjugated_if(conjugate, *x), *y) + (scalar)0 : 0;
    return received(n > CHUNK ? TYPED(mopa_long_dot)(n, x, incx, conjugate, y, incy)
                              : vector_kernels()->dot(n, x, incx, conjugate, y, incy));
}

/* Summed in double. */
INLINE double mopa_wide_dot(ptrdiff_t n, const float *x, ptrdiff_t incx, const float *y,
                            ptrdiff_t incy)
{
    return n > 0 ? mopa_kernels(TYPE_D)->vector->wide_dot(n, x, incx, y, incy) : 0;
}

real TYPED(mopa_asum)(ptrdiff_t n, const scalar *x, ptrdiff_t incx);
real TYPED(mopa_nrm2)(ptrdiff_t n, const scalar *x, ptrdiff_t incx);
/* Counts from 0. Needs n > 0. */
INLINE ptrdiff_t TYPED(mopa_iamax)(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return n == 1 ? 0 : vector_kernels()->iamax(n, x, incx);
}

void TYPED(mopa_rotg)(scalar *a, scalar *b, real *c, scalar *s);

#if !IS_COMPLEX
void TYPED(mopa_rotmg)(real *d1, real *d2, real *x1, real y1, real param[5]);
void TYPED(mopa_rotm)(ptrdiff_t n, real *x, ptrdiff_t incx, real *y, ptrdiff_t incy,
                      const real param[5]);
#endif

INLINE void TYPED(mopa_rotate)(ptrdiff_t n, scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy,
                               const struct rotation *h)
{
    if (n > 0) vector_kernels()->rotate(n, x, incx, y, incy, h->xx, h->xy, h->yx, h->yy);
}

/* x itself if it is contiguous, and otherwise a copy in `buffer`. */
INLINE const scalar *contiguous(ptrdiff_t n, const scalar *x, ptrdiff_t incx, scalar *buffer)
{
    if (incx == 1) return x;
    TYPED(mopa_copy)(n, x, incx, buffer, 1);
    return buffer;
}
