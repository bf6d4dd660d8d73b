/* Part of factor.c: what its kernels share. */
#pragma once
#include <float.h>
#include <math.h>

#include "kernels/factor/factor.h"
#include "simd/scalars.h"

/* Up to this order, scalars factor a matrix sooner than vectors do. */
enum { SCALAR_ORDER = TINY_ORDER / REALS };

#if defined(ISA_IS_NEON) || (defined(__FMA__) && SEGMENTS > 1)
#define HAS_FMA 1
#else
#define HAS_FMA 0
#endif

/* Rounds as a lane of vec_fma() does, so that equal rows stay equal whichever way they go. */
INLINE real fused(real a, real b, real c)
{
#if HAS_FMA
    return IS_DOUBLE ? (real)__builtin_fma(a, b, c)
                     : (real)__builtin_fmaf((float)a, (float)b, (float)c);
#else
    return a * b + c;
#endif
}

/* c + a b, with one rounding at the size of c. */
INLINE scalar plus(scalar c, scalar a, scalar b)
{
    if (!IS_COMPLEX) return fused(real_part(a), real_part(b), real_part(c));
    return c + make_scalar(fused(real_part(a), real_part(b), -imag_part(a) * imag_part(b)),
                           fused(real_part(a), imag_part(b), imag_part(a) * real_part(b)));
}

INLINE scalar minus(scalar c, scalar a, scalar b) { return plus(c, -a, b); }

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

/* i v. With it, a complex product is two real ones whose other factor is a plain splat. */
INLINE vec times_i(vec v) { return negate_parts(vec_swap_pairs(v), true, false); }

/* c - v t, given iv = times_i(v). */
INLINE vec vec_minus(vec c, vec v, vec iv, scalar t)
{
    c = vec_fma(-v, vec_splat(real_part(t)), c);
    return IS_COMPLEX ? vec_fma(-iv, vec_splat(imag_part(t)), c) : c;
}

/* v t, with every product rounded. */
INLINE vec vec_times_unfused(vec v, vec iv, scalar t)
{
    const vec product = v * vec_splat(real_part(t));
    return IS_COMPLEX ? product + iv * vec_splat(imag_part(t)) : product;
}

INLINE vec vec_times(vec v, scalar t)
{
    const vec product = v * vec_splat(real_part(t));
    return IS_COMPLEX ? vec_fma(times_i(v), vec_splat(imag_part(t)), product) : product;
}

/* Vectors that a pass over a column takes in one turn of its loop. */
enum { GROUP = REGISTERS == 32 && SEGMENTS == 1 ? 4 : 2 };

/* Runs the statement on elements `from` to `to` - 1, with `i` the first of `vectors` vectors of
 * `count` elements. Those are constants, but for the count of a last, partial vector. */
#define EACH_GROUP(group, from, to, ...)                                                           \
    do {                                                                                           \
        ptrdiff_t i = (from);                                                                      \
        const size_t length_ = (size_t)((to) - i), each_ = (size_t)(group) * WIDTH;                \
        ROLLED                                                                                     \
        for (size_t turns_ = length_ / each_; turns_; turns_--, i += each_) {                      \
            enum { vectors = (group), count = WIDTH };                                             \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        ROLLED                                                                                     \
        for (size_t turns_ = length_ % each_ / WIDTH; turns_; turns_--, i += WIDTH) {              \
            enum { vectors = 1, count = WIDTH };                                                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        if (length_ % WIDTH) {                                                                     \
            enum { vectors = 1 };                                                                  \
            const ptrdiff_t count = (ptrdiff_t)(length_ % WIDTH);                                  \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* x = t x */
INLINE void scale_vectors(scalar *x, scalar t, int vectors, ptrdiff_t count)
{
    vec y[GROUP];
    UNROLLED
    for (int v = 0; v < vectors; v++) y[v] = vec_times(load(x + v * WIDTH, count), t);
    UNROLLED
    for (int v = 0; v < vectors; v++) store(x + v * WIDTH, y[v], count);
}

INLINE void scale_column(scalar *x, ptrdiff_t n, scalar t)
{
    EACH_GROUP(GROUP, 0, n, scale_vectors(x + i, t, vectors, count));
}
