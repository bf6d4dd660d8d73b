/* libmopa-accelerate.a, for callers of Accelerate's old Fortran names. Those follow f2c, where
 * libmopa's follow gfortran: a REAL comes back as a double, and a COMPLEX through an added first
 * argument. The names are hidden, so other libraries in the process keep libmopa's. */
#include "mopa/cblas.h"

typedef const CBLAS_INT *integer;

#define REAL_FUNCTION(name, parameters, ...)                                                       \
    double name##_ parameters;                                                                     \
    double name##_ parameters { return cblas_##name(__VA_ARGS__); }

#define NORM(name) REAL_FUNCTION(name, (integer n, const float *x, integer incx), *n, x, *incx)

#define COMPLEX_DOT(name)                                                                          \
    void name##_(void *result, integer n, const void *x, integer incx, const void *y,              \
                 integer incy);                                                                    \
    void name##_(void *result, integer n, const void *x, integer incx, const void *y,              \
                 integer incy)                                                                     \
    {                                                                                              \
        cblas_##name##_sub(*n, x, *incx, y, *incy, result);                                        \
    }

REAL_FUNCTION(sdot, (integer n, const float *x, integer incx, const float *y, integer incy), *n, x,
              *incx, y, *incy)
REAL_FUNCTION(sdsdot,
              (integer n, const float *alpha, const float *x, integer incx, const float *y,
               integer incy),
              *n, *alpha, x, *incx, y, *incy)
REAL_FUNCTION(scabs1, (const float *x), x)
NORM(sasum)
NORM(scasum)
NORM(snrm2)
NORM(scnrm2)
COMPLEX_DOT(cdotu)
COMPLEX_DOT(cdotc)
COMPLEX_DOT(zdotu)
COMPLEX_DOT(zdotc)
