/* Part of spectral.c: bisection, with a point in each lane. It divides the count of numbers in an
 * interval, not its length, so any eigenvalue gets all its bits in at most one step for each. */
#pragma once
#include "kernels/spectral/spectral.h"
#include "simd/arithmetic.h"

enum { CHAINS = 4 }; /* of divisions, to fill the divider */
enum { POINTS = CHAINS * LANES };

/* An integer that is ordered as the numbers are. */
INLINE real_bits ordinal(real x)
{
    const real_bits size = (union real_word){absolute(x)}.bits;
    return x < 0 ? -size : size;
}

INLINE real number_at(real_bits place)
{
    const real size = (union real_word){.bits = place < 0 ? -place : place}.value;
    return place < 0 ? -size : size;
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

/* Ascending points, of which the first is inside the interval if any place is. */
INLINE void cut_interval(real_bits low, real_bits high, ptrdiff_t count, real_bits *places)
{
    const uint64_t length = (uint64_t)high - (uint64_t)low, share = length / (uint64_t)(count + 1),
                   step = share + !share;
    for (ptrdiff_t i = 0; i < count; i++)
        places[i] = (real_bits)((uint64_t)low + step * (uint64_t)(i + 1));
}

/* Fewer values than lanes get several points each. */
static void bisect(ptrdiff_t n, const real *d, const real *e, struct range wanted, real radius,
                   real *values)
{
    real size = 1;
    for (ptrdiff_t i = 0; i < n - 1; i++) size = greater(size, absolute(e[i]));
    const real least_pivot = 8 * LEAST_NORMAL * size * size;
    for (; wanted.from < wanted.to; wanted.from += POINTS, values += POINTS) {
        const ptrdiff_t count = min(wanted.to - wanted.from, POINTS), each = POINTS / count;
        real_bits low[POINTS], high[POINTS], places[POINTS];
        union {
            vec vectors[CHAINS];
            real lanes[POINTS];
        } x = {0};
        union {
            vec_mask vectors[CHAINS];
            real_bits lanes[POINTS];
        } counts;
        for (ptrdiff_t v = 0; v < count; v++)
            low[v] = ordinal(values[v] - radius), high[v] = ordinal(values[v] + radius);
        for (bool open = true; open;) {
            for (ptrdiff_t v = 0; v < count; v++)
                cut_interval(low[v], high[v], each, places + v * each);
            for (ptrdiff_t l = 0; l < count * each; l++) x.lanes[l] = number_at(places[l]);
            count_up_to(n, d, e, least_pivot, x.vectors, counts.vectors);
            open = false;
            for (ptrdiff_t v = 0; v < count; v++) {
                real_bits from = low[v], to = high[v];
                for (ptrdiff_t l = v * each; l < (v + 1) * each; l++) {
                    const bool inside = (places[l] > from) & (places[l] < to),
                               above = counts.lanes[l] > wanted.from + v;
                    to = (inside & above) ? places[l] : to;
                    from = (inside & !above) ? places[l] : from;
                }
                low[v] = from, high[v] = to;
                open |= from + 1 < to;
            }
        }
        for (ptrdiff_t v = 0; v < count; v++)
            values[v] = absolute(number_at(high[v])) > 2 * least_pivot ? number_at(high[v]) : 0;
    }
}
