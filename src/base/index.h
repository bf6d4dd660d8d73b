/* Arithmetic on sizes and offsets. Always inlined, so streaming code may use it too. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

INLINE ptrdiff_t min(ptrdiff_t a, ptrdiff_t b) { return a < b ? a : b; }
INLINE ptrdiff_t max(ptrdiff_t a, ptrdiff_t b) { return a > b ? a : b; }
INLINE ptrdiff_t clamp(ptrdiff_t x, ptrdiff_t low, ptrdiff_t high)
{
    return min(max(x, low), high);
}
INLINE ptrdiff_t ceil_div(ptrdiff_t a, ptrdiff_t b) { return (a + b - 1) / b; }
INLINE ptrdiff_t round_up(ptrdiff_t a, ptrdiff_t unit) { return ceil_div(a, unit) * unit; }
INLINE ptrdiff_t round_down(ptrdiff_t a, ptrdiff_t unit) { return a / unit * unit; }

/* For estimates of cost, which stay clear of floating point because it would raise the caller's
 * inexact flag. The cap is beyond any real call, and can still be added to and scaled. */
INLINE int64_t capped_product(int64_t a, int64_t b)
{
    const int64_t cap = INT64_C(1) << 48;
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) || product > cap ? cap : product;
}

/* A leading dimension of whole lines that spreads its columns over the sets of the cache. */
INLINE ptrdiff_t spread(ptrdiff_t length) { return (ceil_div(length, 16) | 1) * 16; }

/* The block size, a multiple of `unit`, that cuts `total` into the fewest and most even blocks of
 * at most `limit`. One unit is always allowed. */
INLINE ptrdiff_t balanced(ptrdiff_t total, ptrdiff_t limit, ptrdiff_t unit)
{
    const ptrdiff_t units = ceil_div(total, unit);
    return ceil_div(units, ceil_div(units, max(limit / unit, 1))) * unit;
}
