/* Part of spectral.c: bisection, with an eigenvalue in each lane. It halves the count of numbers in
 * an interval, not its length, so any eigenvalue gets all its bits in one step for each. */
#pragma once
#include "kernels/spectral/spectral.h"
#include "simd/arithmetic.h"

enum { CHAINS = 4 }; /* of divisions, to fill the divider */

/* An integer that is ordered as the numbers are. */
INLINE vec_mask ordinal(vec x)
{
    const vec_mask negative = (vec_mask)x < 0;
    return ((vec_mask)vec_abs(x) ^ negative) - negative;
}

INLINE vec number_at(vec_mask place)
{
    const vec_mask negative = place < 0;
    return vec_flip_signs((vec)((place ^ negative) - negative),
                          vec_keep(vec_splat((real)-0.0), negative));
}

/* How many eigenvalues are at most x: the pivots of T - x that are not positive. */
INLINE void count_up_to(ptrdiff_t n, const real *d, const real *e, real least_pivot,
                        const vec x[CHAINS], vec_mask counts[CHAINS])
{
    vec pivots[CHAINS];
    UNROLLED
    for (int c = 0; c < CHAINS; c++) pivots[c] = vec_splat(1), counts[c] = (vec_mask){0};
    for (ptrdiff_t i = 0; i < n; i++) {
        const vec diagonal = vec_splat(d ? d[i] : 0), joint = vec_splat(i ? e[i - 1] : 0);
        UNROLLED
        for (int c = 0; c < CHAINS; c++) {
            const vec pivot = vec_fma(-joint, joint / pivots[c], diagonal - x[c]);
            const vec_mask counted = pivot < least_pivot;
            pivots[c] = vec_select(counted, -vec_max(-pivot, vec_splat(least_pivot)), pivot);
            counts[c] -= counted;
        }
    }
}

static void bisect(ptrdiff_t n, const real *d, const real *e, struct range wanted, real radius,
                   real *values)
{
    real size = 1;
    for (ptrdiff_t i = 0; i < n - 1; i++) size = greater(size, absolute(e[i]));
    const real least_pivot = 8 * LEAST_NORMAL * size * size;
    for (; wanted.from < wanted.to; wanted.from += CHAINS * LANES, values += CHAINS * LANES) {
        const ptrdiff_t count = min(wanted.to - wanted.from, (ptrdiff_t)CHAINS * LANES);
        vec_mask low[CHAINS], high[CHAINS], middle[CHAINS], index[CHAINS], counts[CHAINS];
        vec x[CHAINS];
        for (int c = 0; c < CHAINS; c++) {
            vec guess = vec_zero();
            for (int l = 0; l < LANES; l++) {
                const ptrdiff_t i = min(c * LANES + l, count - 1);
                guess[l] = values[i];
                index[c][l] = (int32_t)(wanted.from + i);
            }
            low[c] = ordinal(guess - radius);
            high[c] = ordinal(guess + radius);
        }
        for (bool open = true; open;) {
            for (int c = 0; c < CHAINS; c++) {
                middle[c] = (low[c] >> 1) + (high[c] >> 1) + (low[c] & high[c] & 1);
                x[c] = number_at(middle[c]);
            }
            count_up_to(n, d, e, least_pivot, x, counts);
            open = false;
            for (int c = 0; c < CHAINS; c++) {
                const vec_mask wide = low[c] + 1 < high[c], below = counts[c] > index[c];
                high[c] ^= (high[c] ^ middle[c]) & below & wide;
                low[c] ^= (low[c] ^ middle[c]) & ~below;
                open |= vec_any(low[c] + 1 < high[c]);
            }
        }
        for (int c = 0; c < CHAINS; c++) x[c] = number_at(high[c]);
        for (ptrdiff_t i = 0; i < count; i++) {
            const real value = x[i / LANES][i % LANES];
            values[i] = absolute(value) > 2 * least_pivot ? value : 0;
        }
    }
}
