/* Entry points of level 1, which has no errors to report. Fortran's ...sub_ forms return a
 * function's result in an argument. */
#include "blas/level1.h"

#include "interface/abi.h"

/* Names that also hold the letter of the real type: scnrm2, csrot. */
#if IS_DOUBLE
#define REAL_LETTER d
#else
#define REAL_LETTER s
#endif
#if IS_COMPLEX
#define REAL_RESULT(name) PASTE(REAL_LETTER, PASTE(LETTER, name))
#define REAL_FACTOR(name) PASTE(LETTER, PASTE(REAL_LETTER, name))
#else
#define REAL_RESULT(name) PASTE(LETTER, name)
#define REAL_FACTOR(name) PASTE(LETTER, name)
#endif
#define INDEX_RESULT(name) PASTE(i, PASTE(LETTER, name))

/* A vector as the layer below takes it. */
#define IN(x, n, inc) (const scalar *)(x) + origin(n, inc), inc
#define OUT(x, n, inc) (scalar *)(x) + origin(n, inc), inc

void CBLAS(copy)(CBLAS_INT n, const cblas_element *x, CBLAS_INT incx, cblas_element *y,
                 CBLAS_INT incy)
{
    TYPED(mopa_copy)(n, IN(x, n, incx), OUT(y, n, incy));
}

MOPA_API void FORTRAN(copy)(integer n, const scalar *x, integer incx, scalar *y, integer incy)
{
    TYPED(mopa_copy)(*n, IN(x, *n, *incx), OUT(y, *n, *incy));
}

void CBLAS(swap)(CBLAS_INT n, cblas_element *x, CBLAS_INT incx, cblas_element *y, CBLAS_INT incy)
{
    TYPED(mopa_swap)(n, OUT(x, n, incx), OUT(y, n, incy));
}

MOPA_API void FORTRAN(swap)(integer n, scalar *x, integer incx, scalar *y, integer incy)
{
    TYPED(mopa_swap)(*n, OUT(x, *n, *incx), OUT(y, *n, *incy));
}

void CBLAS(axpy)(CBLAS_INT n, cblas_scalar alpha, const cblas_element *x, CBLAS_INT incx,
                 cblas_element *y, CBLAS_INT incy)
{
    TYPED(mopa_axpy)(n, scalar_from(alpha), IN(x, n, incx), OUT(y, n, incy));
}

MOPA_API void FORTRAN(axpy)(integer n, const scalar *alpha, const scalar *x, integer incx,
                            scalar *y, integer incy)
{
    TYPED(mopa_axpy)(*n, *alpha, IN(x, *n, *incx), OUT(y, *n, *incy));
}

void CBLAS(axpby)(CBLAS_INT n, cblas_scalar alpha, const cblas_element *x, CBLAS_INT incx,
                  cblas_scalar beta, cblas_element *y, CBLAS_INT incy)
{
    TYPED(mopa_axpby)(n, scalar_from(alpha), IN(x, n, incx), scalar_from(beta), OUT(y, n, incy));
}

MOPA_API void FORTRAN(axpby)(integer n, const scalar *alpha, const scalar *x, integer incx,
                             const scalar *beta, scalar *y, integer incy)
{
    TYPED(mopa_axpby)(*n, *alpha, IN(x, *n, *incx), *beta, OUT(y, *n, *incy));
}

/* For scal, asum, iamax and iamin, as in the reference, an increment below 1 makes a vector empty.
 */

void CBLAS(scal)(CBLAS_INT n, cblas_scalar alpha, cblas_element *x, CBLAS_INT incx)
{
    if (incx > 0) TYPED(mopa_scal)(n, scalar_from(alpha), x, incx);
}

MOPA_API void FORTRAN(scal)(integer n, const scalar *alpha, scalar *x, integer incx)
{
    if (*incx > 0) TYPED(mopa_scal)(*n, *alpha, x, *incx);
}

INLINE real asum(ptrdiff_t n, const void *x, ptrdiff_t incx)
{
    return incx > 0 ? TYPED(mopa_asum)(n, x, incx) : 0;
}

real CBLAS_NAME(REAL_RESULT(asum))(CBLAS_INT n, const cblas_element *x, CBLAS_INT incx)
{
    return asum(n, x, incx);
}

MOPA_API real FORTRAN_NAME(REAL_RESULT(asum))(integer n, const scalar *x, integer incx)
{
    return asum(*n, x, *incx);
}

MOPA_API void FORTRAN_NAME(REAL_RESULT(asumsub))(integer n, const scalar *x, integer incx,
                                                 real *result)
{
    *result = asum(*n, x, *incx);
}

CBLAS_INDEX CBLAS_NAME(INDEX_RESULT(amax))(CBLAS_INT n, const cblas_element *x, CBLAS_INT incx)
{
    return n > 0 && incx > 0 ? (CBLAS_INDEX)TYPED(mopa_iamax)(n, x, incx) : 0;
}

INLINE CBLAS_INT iamax_from_1(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return n > 0 && incx > 0 ? (CBLAS_INT)TYPED(mopa_iamax)(n, x, incx) + 1 : 0;
}

MOPA_API CBLAS_INT FORTRAN_NAME(INDEX_RESULT(amax))(integer n, const scalar *x, integer incx)
{
    return iamax_from_1(*n, x, *incx);
}

MOPA_API void FORTRAN_NAME(INDEX_RESULT(amaxsub))(integer n, const scalar *x, integer incx,
                                                  CBLAS_INT *result)
{
    *result = iamax_from_1(*n, x, *incx);
}

CBLAS_INDEX CBLAS_NAME(INDEX_RESULT(amin))(CBLAS_INT n, const cblas_element *x, CBLAS_INT incx)
{
    return n > 0 && incx > 0 ? (CBLAS_INDEX)vector_kernels()->iamin(n, x, incx) : 0;
}

MOPA_API CBLAS_INT FORTRAN_NAME(INDEX_RESULT(amin))(integer n, const scalar *x, integer incx)
{
    return *n > 0 && *incx > 0 ? (CBLAS_INT)vector_kernels()->iamin(*n, x, *incx) + 1 : 0;
}

real CBLAS_NAME(REAL_RESULT(nrm2))(CBLAS_INT n, const cblas_element *x, CBLAS_INT incx)
{
    return TYPED(mopa_nrm2)(n, IN(x, n, incx));
}

MOPA_API real FORTRAN_NAME(REAL_RESULT(nrm2))(integer n, const scalar *x, integer incx)
{
    return TYPED(mopa_nrm2)(*n, IN(x, *n, *incx));
}

MOPA_API void FORTRAN_NAME(REAL_RESULT(nrm2sub))(integer n, const scalar *x, integer incx,
                                                 real *result)
{
    *result = TYPED(mopa_nrm2)(*n, IN(x, *n, *incx));
}

void CBLAS_NAME(REAL_FACTOR(rot))(CBLAS_INT n, cblas_element *x, CBLAS_INT incx, cblas_element *y,
                                  CBLAS_INT incy, real c, real s)
{
    TYPED(mopa_rotate)(n, OUT(x, n, incx), OUT(y, n, incy), &(struct rotation){c, s, -s, c});
}

MOPA_API void FORTRAN_NAME(REAL_FACTOR(rot))(integer n, scalar *x, integer incx, scalar *y,
                                             integer incy, const real *c, const real *s)
{
    TYPED(mopa_rotate)(*n, OUT(x, *n, *incx), OUT(y, *n, *incy),
                       &(struct rotation){*c, *s, -*s, *c});
}

void CBLAS(rotg)(cblas_element *a, cblas_element *b, real *c, cblas_element *s)
{
    TYPED(mopa_rotg)(a, b, c, s);
}

MOPA_API void FORTRAN(rotg)(scalar *a, scalar *b, real *c, scalar *s)
{
    TYPED(mopa_rotg)(a, b, c, s);
}

INLINE scalar dot_of(ptrdiff_t n, const void *x, ptrdiff_t incx, bool conjugate, const void *y,
                     ptrdiff_t incy)
{
    return TYPED(mopa_dot)(n, IN(x, n, incx), conjugate, IN(y, n, incy));
}

#if IS_COMPLEX

void CBLAS(dotu_sub)(CBLAS_INT n, const void *x, CBLAS_INT incx, const void *y, CBLAS_INT incy,
                     void *result)
{
    *(scalar *)result = dot_of(n, x, incx, false, y, incy);
}

void CBLAS(dotc_sub)(CBLAS_INT n, const void *x, CBLAS_INT incx, const void *y, CBLAS_INT incy,
                     void *result)
{
    *(scalar *)result = dot_of(n, x, incx, true, y, incy);
}

scalar CBLAS(dotu)(CBLAS_INT n, const void *x, CBLAS_INT incx, const void *y, CBLAS_INT incy)
{
    return dot_of(n, x, incx, false, y, incy);
}

scalar CBLAS(dotc)(CBLAS_INT n, const void *x, CBLAS_INT incx, const void *y, CBLAS_INT incy)
{
    return dot_of(n, x, incx, true, y, incy);
}

MOPA_API scalar FORTRAN(dotu)(integer n, const scalar *x, integer incx, const scalar *y,
                              integer incy)
{
    return dot_of(*n, x, *incx, false, y, *incy);
}

MOPA_API scalar FORTRAN(dotc)(integer n, const scalar *x, integer incx, const scalar *y,
                              integer incy)
{
    return dot_of(*n, x, *incx, true, y, *incy);
}

MOPA_API void FORTRAN(dotusub)(integer n, const scalar *x, integer incx, const scalar *y,
                               integer incy, scalar *result)
{
    *result = dot_of(*n, x, *incx, false, y, *incy);
}

MOPA_API void FORTRAN(dotcsub)(integer n, const scalar *x, integer incx, const scalar *y,
                               integer incy, scalar *result)
{
    *result = dot_of(*n, x, *incx, true, y, *incy);
}

void CBLAS_NAME(REAL_FACTOR(scal))(CBLAS_INT n, real alpha, void *x, CBLAS_INT incx)
{
    if (incx > 0) TYPED(mopa_scal_parts)(n, alpha, x, incx);
}

MOPA_API void FORTRAN_NAME(REAL_FACTOR(scal))(integer n, const real *alpha, scalar *x, integer incx)
{
    if (*incx > 0) TYPED(mopa_scal_parts)(*n, *alpha, x, *incx);
}

real CBLAS_NAME(PASTE(REAL_LETTER, cabs1))(const void *x) { return magnitude(scalar_from(x)); }

MOPA_API real FORTRAN_NAME(PASTE(REAL_LETTER, cabs1))(const scalar *x) { return magnitude(*x); }

MOPA_API void FORTRAN_NAME(PASTE(REAL_LETTER, cabs1sub))(const scalar *x, real *result)
{
    *result = magnitude(*x);
}

#else

real CBLAS(dot)(CBLAS_INT n, const real *x, CBLAS_INT incx, const real *y, CBLAS_INT incy)
{
    return dot_of(n, x, incx, false, y, incy);
}

MOPA_API real FORTRAN(dot)(integer n, const real *x, integer incx, const real *y, integer incy)
{
    return dot_of(*n, x, *incx, false, y, *incy);
}

MOPA_API void FORTRAN(dotsub)(integer n, const real *x, integer incx, const real *y, integer incy,
                              real *result)
{
    *result = dot_of(*n, x, *incx, false, y, *incy);
}

void CBLAS(rotm)(CBLAS_INT n, real *x, CBLAS_INT incx, real *y, CBLAS_INT incy, const real *param)
{
    TYPED(mopa_rotm)(n, OUT(x, n, incx), OUT(y, n, incy), param);
}

MOPA_API void FORTRAN(rotm)(integer n, real *x, integer incx, real *y, integer incy,
                            const real *param)
{
    TYPED(mopa_rotm)(*n, OUT(x, *n, *incx), OUT(y, *n, *incy), param);
}

void CBLAS(rotmg)(real *d1, real *d2, real *x1, real y1, real *param)
{
    TYPED(mopa_rotmg)(d1, d2, x1, y1, param);
}

MOPA_API void FORTRAN(rotmg)(real *d1, real *d2, real *x1, const real *y1, real *param)
{
    TYPED(mopa_rotmg)(d1, d2, x1, *y1, param);
}

#endif

#if !IS_COMPLEX && !IS_DOUBLE

INLINE double wide_dot(ptrdiff_t n, const float *x, ptrdiff_t incx, const float *y, ptrdiff_t incy)
{
    return mopa_wide_dot(n, IN(x, n, incx), IN(y, n, incy));
}

double CBLAS_NAME(dsdot)(CBLAS_INT n, const float *x, CBLAS_INT incx, const float *y,
                         CBLAS_INT incy)
{
    return wide_dot(n, x, incx, y, incy);
}

MOPA_API double FORTRAN_NAME(dsdot)(integer n, const float *x, integer incx, const float *y,
                                    integer incy)
{
    return wide_dot(*n, x, *incx, y, *incy);
}

MOPA_API void FORTRAN_NAME(dsdotsub)(integer n, const float *x, integer incx, const float *y,
                                     integer incy, double *result)
{
    *result = wide_dot(*n, x, *incx, y, *incy);
}

float CBLAS_NAME(sdsdot)(CBLAS_INT n, float alpha, const float *x, CBLAS_INT incx, const float *y,
                         CBLAS_INT incy)
{
    return (float)((double)alpha + wide_dot(n, x, incx, y, incy));
}

MOPA_API float FORTRAN_NAME(sdsdot)(integer n, const float *alpha, const float *x, integer incx,
                                    const float *y, integer incy)
{
    return (float)((double)*alpha + wide_dot(*n, x, *incx, y, *incy));
}

MOPA_API void FORTRAN_NAME(sdsdotsub)(integer n, const float *alpha, const float *x, integer incx,
                                      const float *y, integer incy, float *result)
{
    *result = (float)((double)*alpha + wide_dot(*n, x, *incx, y, *incy));
}

#endif
