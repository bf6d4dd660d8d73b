/* Division by an element of a triangle's diagonal, prepared once for many vectors. */
#pragma once
#include <float.h>

#include "base/index.h"
#include "base/scalar.h"

/* x / d is x (re + i im) / divisor. The factor is d's conjugate times a power of two, so it is
 * exact, and x times it is a little smaller than the quotient, so it is in range if that is. */
struct pivot {
    real re, im, divisor;
    bool rotates; /* otherwise d is real, and the factor is 1 */
};

#if IS_DOUBLE
typedef uint64_t real_bits;
enum { FRACTION_BITS = DBL_MANT_DIG - 1, EXPONENT_BIAS = DBL_MAX_EXP - 1 };
#else
typedef uint32_t real_bits;
enum { FRACTION_BITS = FLT_MANT_DIG - 1, EXPONENT_BIAS = FLT_MAX_EXP - 1 };
#endif

union pun {
    real value;
    real_bits bits;
};

/* Of the larger part. Zero has the least, and infinity and NaN the greatest. */
INLINE int exponent_of(scalar d)
{
    const real_bits re = (union pun){real_part(d)}.bits << 1;
    const real_bits im = (union pun){imag_part(d)}.bits << 1;
    return (int)((re > im ? re : im) >> (FRACTION_BITS + 1)) - EXPONENT_BIAS;
}

/* Whether d's reciprocal is far from both ends of the range. */
INLINE bool is_moderate(scalar d)
{
    return exponent_of(d) >= -EXPONENT_BIAS / 2 && exponent_of(d) <= EXPONENT_BIAS / 2;
}

/* d must be real or moderate. */
INLINE struct pivot pivot_of(scalar d)
{
    if (imag_part(d) == 0) return (struct pivot){1, 0, real_part(d), false};
    const real_bits bits = (real_bits)(EXPONENT_BIAS - 1 - exponent_of(d)) << FRACTION_BITS;
    const real scale = (union pun){.bits = bits}.value;
    const real re = real_part(d) * scale, im = imag_part(d) * scale; /* the larger is 1/2 to 1 */
    return (struct pivot){re * (scale / 2), -im * (scale / 2), (re * re + im * im) / 2, true};
}
