/* The routines of macOS's liblapack.3.dylib that cannot be jumps to Accelerate's $NEWLAPACK ones.
 */
#include <dlfcn.h>
#include <stddef.h>
#include <time.h>

#include "mopa/cblas.h"

/* Defined by the jumps that cmake/DropIns.cmake writes. */
void sladiv_(const float *a, const float *b, const float *c, const float *d, float *p, float *q);
void dladiv_(const double *a, const double *b, const double *c, const double *d, double *p,
             double *q);

/* vecLib's lapack.h gives the complex divisions an added first argument for their result. */
#define DIVISION(name, real, result, by_parts)                                                     \
    MOPA_API result name(const real x[2], const real y[2]);                                        \
    result name(const real x[2], const real y[2])                                                  \
    {                                                                                              \
        real p, q;                                                                                 \
        by_parts(x, x + 1, y, y + 1, &p, &q);                                                      \
        return __builtin_complex(p, q);                                                            \
    }

DIVISION(cladiv_, float, float _Complex, sladiv_)
DIVISION(zladiv_, double, double _Complex, dladiv_)

/* Accelerate lacks LAPACK's timers. */
MOPA_API double dsecnd_(void);
MOPA_API float second_(void);
double dsecnd_(void) { return (double)clock() / CLOCKS_PER_SEC; }
float second_(void) { return (float)dsecnd_(); }

/* The reference's liblapack repeats these three of the BLAS, so a program may be bound to them
 * here. They are weak, as libmopa's are, so that a program's own come first. */
#define REPEATED MOPA_API __attribute__((weak))
REPEATED int lsame_(const char *a, const char *b);
REPEATED void xerbla_(const char *routine, const int *position, size_t length);
REPEATED void xerbla_array_(const char *routine, const int *length, const int *position);

static int capital(char letter)
{
    return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}
int lsame_(const char *a, const char *b) { return capital(*a) == capital(*b); }

/* dyld's RTLD_NEXT searches the libraries that this one links (DyldAPIs.cpp), libmopa first. */
void xerbla_(const char *routine, const int *position, size_t length)
{
    void (*mopas)(const char *, const int *, size_t);
    *(void **)&mopas = dlsym(RTLD_NEXT, "xerbla_");
    mopas(routine, position, length);
}

void xerbla_array_(const char *routine, const int *length, const int *position)
{
    xerbla_(routine, position, (size_t)(*length > 0 ? *length : 0));
}
