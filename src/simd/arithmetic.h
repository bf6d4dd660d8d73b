/* Arithmetic on vectors of elements, real or complex, and on single ones that must round alike. */
#pragma once
#include "simd/access.h"

/* a * b + c, rounded as a lane of vec_fma() is. */
INLINE real fused(real a, real b, real c)
{
    if (!HAS_FMA) return a * b + c;
    return IS_DOUBLE ? (real)__builtin_fma((double)a, (double)b, (double)c)
                     : (real)__builtin_fmaf((float)a, (float)b, (float)c);
}

/* The same, rounded whichever way is quicker among many loads and stores: on Zen 3, a strided loop
 * is a fifth faster unfused. */
INLINE real real_multiply_add(real a, real b, real c)
{
    return USES_AVX ? a * b + c : fused(a, b, c);
}

/* c + a b, with one rounding at the size of c. */
INLINE scalar plus(scalar c, scalar a, scalar b)
{
    if (!IS_COMPLEX) return fused(real_part(a), real_part(b), real_part(c));
    return c + make_scalar(fused(real_part(a), real_part(b), -imag_part(a) * imag_part(b)),
                           fused(real_part(a), imag_part(b), imag_part(a) * real_part(b)));
}

INLINE scalar minus(scalar c, scalar a, scalar b) { return plus(c, -a, b); }

INLINE vec splat(scalar x)
{
    return IS_COMPLEX ? vec_pairs(real_part(x), imag_part(x)) : vec_splat(real_part(x));
}

/* Each element's real or imaginary part, in both its lanes. */
INLINE vec real_parts(vec v)
{
#define REAL_LANE(i) ((i) & ~1)
    return IS_COMPLEX ? VEC_SHUFFLE(v, v, REAL_LANE) : v;
}

INLINE vec imag_parts(vec v)
{
#define IMAG_LANE(i) ((i) | 1)
    return VEC_SHUFFLE(v, v, IMAG_LANE);
}

/* Which parts of complex elements to negate. */
INLINE vec signs_of(bool re, bool im)
{
    static const real table[4][2] = {
        {0, 0}, {(real)-0.0, 0}, {0, (real)-0.0}, {(real)-0.0, (real)-0.0}};
    return load_repeated((const scalar *)table[re + 2 * im], 1);
}

/* These two leave real elements alone. */
INLINE vec with_signs(vec v, vec signs) { return IS_COMPLEX ? vec_flip_signs(v, signs) : v; }

INLINE vec negate_parts(vec v, bool re, bool im) { return with_signs(v, signs_of(re, im)); }

/* v times it is v * direct + swap_pairs(v) * crossed. */
struct multiplier {
    vec direct, crossed;
};

/* The signs of a multiplier of v, or with `conjugate` of the conjugate of v. */
INLINE struct multiplier multiplier_signs(bool conjugate)
{
    return (struct multiplier){signs_of(false, conjugate), signs_of(!conjugate, false)};
}

/* Multiplies each element by its own element of t. */
INLINE struct multiplier multiplier_from(vec t, struct multiplier signs)
{
    return (struct multiplier){with_signs(real_parts(t), signs.direct),
                               with_signs(imag_parts(t), signs.crossed)};
}

INLINE struct multiplier multiplier_of(scalar t, bool conjugate)
{
    const struct multiplier signs = multiplier_signs(conjugate);
    return (struct multiplier){with_signs(vec_splat(real_part(t)), signs.direct),
                               with_signs(vec_splat(imag_part(t)), signs.crossed)};
}

INLINE vec multiplied(vec v, struct multiplier t)
{
    return IS_COMPLEX ? vec_fma(vec_swap_pairs(v), t.crossed, v * t.direct) : v * t.direct;
}

INLINE vec multiply_add(vec v, struct multiplier t, vec sum)
{
    sum = vec_fma(v, t.direct, sum);
    return IS_COMPLEX ? vec_fma(vec_swap_pairs(v), t.crossed, sum) : sum;
}

/* sum + a[0] t[0] + a[1] t[1] + ... For complex that is two chains of multiply-adds, and one swap
 * in all. */
INLINE vec add_products(vec sum, ptrdiff_t terms, const vec *a, const struct multiplier *t)
{
    if (terms == 1) return multiply_add(a[0], t[0], sum);
    UNROLLED
    for (ptrdiff_t c = 0; c < terms; c++) sum = vec_fma(a[c], t[c].direct, sum);
    if (!IS_COMPLEX) return sum;
    vec crossed = a[0] * vec_swap_pairs(t[0].crossed);
    UNROLLED
    for (ptrdiff_t c = 1; c < terms; c++)
        crossed = vec_fma(a[c], vec_swap_pairs(t[c].crossed), crossed);
    return sum + vec_swap_pairs(crossed);
}

/* Where one vector meets many scalars, it is cheaper to make i v once than a multiplier of each. */
INLINE vec times_i(vec v) { return vec_flip_signs(vec_swap_pairs(v), vec_pairs((real)-0.0, 0)); }

/* a + i b, or with a `sign` of -1, a - i b. */
INLINE vec plus_i_times(vec a, vec b, real sign)
{
    return vec_fma(vec_swap_pairs(b), vec_pairs(-1, 1) * sign, a);
}

INLINE vec times_scalar(vec v, scalar t)
{
    const vec product = v * vec_splat(real_part(t));
    return IS_COMPLEX ? vec_fma(times_i(v), vec_splat(imag_part(t)), product) : product;
}

/* v t, given iv = times_i(v), with every product rounded. */
INLINE vec times_unfused(vec v, vec iv, scalar t)
{
    const vec product = v * vec_splat(real_part(t));
    return IS_COMPLEX ? product + iv * vec_splat(imag_part(t)) : product;
}

/* c - v t, given iv = times_i(v). */
INLINE vec minus_product(vec c, vec v, vec iv, scalar t)
{
    c = vec_fma(-v, vec_splat(real_part(t)), c);
    return IS_COMPLEX ? vec_fma(-iv, vec_splat(imag_part(t)), c) : c;
}

/* Adds each complex element's parts, in both its lanes. */
INLINE vec add_parts(vec v) { return IS_COMPLEX ? v + vec_swap_pairs(v) : v; }

/* |re| + |im| */
INLINE vec magnitudes(vec v) { return add_parts(vec_abs(v)); }

INLINE scalar sum_elements(vec v)
{
    return IS_COMPLEX ? first_element(vec_sum_pairs(v)) : vec_sum(v);
}

/* The largest, in every lane. None may be a NaN, and both lanes of a complex element are equal. */
INLINE vec largest_lane(vec v)
{
    if (LANES > 8) v = vec_max(v, VEC_SHUFFLE(v, v, ACROSS_8));
    if (LANES > 4) v = vec_max(v, VEC_SHUFFLE(v, v, ACROSS_4));
    if (LANES > 2) v = vec_max(v, VEC_SHUFFLE(v, v, ACROSS_2));
    return IS_COMPLEX ? v : vec_max(v, vec_swap_pairs(v));
}
