/* Part of factor.c: what its kernels share. */
#pragma once
#include <float.h>
#include <math.h>

#include "kernels/factor/factor.h"
#include "simd/arithmetic.h"

/* Up to this order, scalars factor a matrix sooner than vectors do. */
enum { SCALAR_ORDER = TINY_ORDER / REALS };

static NOINLINE scalar careful_quotient(scalar a, scalar b) { return quotient(a, b); }

/* Whether the square of a complex number's modulus is far from both ends of the range, and so is
 * that of each part that is not zero. */
INLINE bool is_tame(scalar x)
{
    const real most = IS_DOUBLE ? (real)0x1p250 : (real)0x1p30;
    const real re = absolute(real_part(x)), im = absolute(imag_part(x));
    return isless(re, most) & isless(im, most) & (re > 1 / most) & ((im > 1 / most) | (im == 0));
}

INLINE scalar reciprocal(scalar x)
{
    if (!IS_COMPLEX) return 1 / real_part(x);
    if (UNLIKELY(!is_tame(x))) return careful_quotient(1, x);
    return conjugated(x) / fused(real_part(x), real_part(x), imag_part(x) * imag_part(x));
}

INLINE scalar divided(scalar a, scalar b)
{
    if (!IS_COMPLEX) return real_part(a) / real_part(b);
    if (imag_part(b) == 0) return a / real_part(b);
    return is_tame(b) ? times(a, reciprocal(b)) : careful_quotient(a, b);
}

/* Vectors that a pass over a column takes in one turn of its loop. */
enum { GROUP = HAS_PAIRED_ACCESS ? 4 : 2 };

/* x = t x */
INLINE void scale_vectors(scalar *x, scalar t, int vectors, ptrdiff_t count)
{
    vec y[GROUP];
    UNROLLED
    for (int v = 0; v < vectors; v++) y[v] = times_scalar(load_part(x + v * WIDTH, count), t);
    UNROLLED
    for (int v = 0; v < vectors; v++) store_part(x + v * WIDTH, y[v], count);
}

INLINE void scale_column(scalar *x, ptrdiff_t n, scalar t)
{
    EACH_GROUP(GROUP, 0, n, scale_vectors(x + i, t, vectors, count));
}
