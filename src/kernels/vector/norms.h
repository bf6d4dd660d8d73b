/* Part of vector.c: kernels that measure one vector. */
#pragma once
#include <math.h>

#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"

enum summing { ASUM, SQUARES, SCALED_SQUARES };

struct window {
    vec least, scale;
};

INLINE vec add_measure(enum summing summing, const struct window *window, vec v, vec sum)
{
    if (summing == ASUM) return sum + vec_abs(v);
    if (summing == SQUARES) return vec_add_squares(sum, v, LEAST_TO_SQUARE, MOST_TO_SQUARE);
    v = vec_select(vec_abs(v) < window->least, vec_zero(), v) * window->scale;
    return vec_fma(v, v, sum);
}

/* Takes whole groups of `vectors`, and moves n and x on. */
INLINE vec sum_groups(enum summing summing, const struct window *window, ptrdiff_t vectors,
                      ptrdiff_t *n, const scalar **x, bool strided, ptrdiff_t incx)
{
    vec v[8] = {0};
    for (; *n >= vectors * WIDTH; *n -= vectors * WIDTH) {
        OPAQUE(*n);
        UNROLLED
        for (ptrdiff_t u = 0; u < vectors; u++, *x += WIDTH * incx)
            v[u] = add_measure(summing, window, strided ? gather(*x, incx) : load_vector(*x), v[u]);
    }
    UNROLLED
    for (ptrdiff_t u = vectors - 1; u > 0; u--) v[(u - 1) / 2] += v[u];
    return v[0];
}

/* `many` elements are enough for a group. */
INLINE real sum_all(enum summing summing, bool many, const struct window window, ptrdiff_t n,
                    const scalar *x, ptrdiff_t incx)
{
    vec sum = vec_zero();
    if (incx == 1) {
        if (many) sum = sum_groups(summing, &window, summing == ASUM ? 8 : 4, &n, &x, false, 1);
        for (; n >= WIDTH; n -= WIDTH, x += WIDTH) {
            OPAQUE(n);
            sum = add_measure(summing, &window, load_padded(x, WIDTH), sum);
        }
        if (n > 0) sum = add_measure(summing, &window, load_padded(x, partial(n)), sum);
    } else {
        enum { GATHERS = WIDTH >= 8 ? 1 : WIDTH == 4 ? 2 : 4 };
        if (many) sum = sum_groups(summing, &window, GATHERS, &n, &x, true, incx);
        ROLLED
        for (; n > 0; n--, x += incx) sum = add_measure(summing, &window, load_once(x, 1), sum);
    }
    return vec_sum(sum);
}

/* A short vector is spared the saving of registers that a long one needs. */
INLINE bool is_long(ptrdiff_t n, ptrdiff_t incx) { return n >= (incx == 1 ? 8 * WIDTH : 8); }

static NOINLINE real long_asum(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return sum_all(ASUM, true, (struct window){0}, n, x, incx);
}

static real asum(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return is_long(n, incx) ? long_asum(n, x, incx)
                            : sum_all(ASUM, false, (struct window){0}, n, x, incx);
}

#if IS_DOUBLE

static NOINLINE real long_squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return sum_all(SQUARES, true, (struct window){0}, n, x, incx);
}

static real squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return is_long(n, incx) ? long_squares(n, x, incx)
                            : sum_all(SQUARES, false, (struct window){0}, n, x, incx);
}

static real scaled_squares(ptrdiff_t n, const scalar *x, ptrdiff_t incx, real least, real factor)
{
    const struct window window = {vec_splat(least), vec_splat(factor)};
    return sum_all(SCALED_SQUARES, true, window, n, x, incx);
}

#endif

/* The search for the smallest magnitude is one for the largest of their negatives. */
INLINE vec ranks(vec v, bool smallest)
{
    return add_parts(smallest ? vec_negative_abs(v) : vec_abs(v));
}

INLINE real rank_of(scalar x, bool smallest) { return smallest ? -magnitude(x) : magnitude(x); }

/* Of at least WIDTH elements, passing over NaNs. */
INLINE real highest_rank(bool smallest, ptrdiff_t n, const scalar *x)
{
    enum { GROUP = 4, STRIDE = GROUP * WIDTH };
    vec most = vec_max(ranks(load_vector(x + n - WIDTH), smallest), vec_splat(-(real)INFINITY));
    if (n > STRIDE) {
        vec v[GROUP] = {most, most, most, most};
        for (; n > STRIDE; n -= STRIDE) {
            OPAQUE(n);
            UNROLLED
            for (ptrdiff_t u = 0; u < GROUP; u++, x += WIDTH)
                v[u] = vec_max(ranks(load_vector(x), smallest), v[u]);
        }
        most = vec_max(vec_max(v[0], v[1]), vec_max(v[2], v[3]));
    }
    ROLLED
    for (; n > WIDTH; n -= WIDTH, x += WIDTH) most = vec_max(ranks(load_vector(x), smallest), most);
    return largest_lane(most)[0];
}

/* Finds the block with the highest rank, and then looks through that block again. */
INLINE ptrdiff_t search_twice(bool smallest, ptrdiff_t n, const scalar *x)
{
    enum { BLOCK = 64 * WIDTH };
    real best = -(real)INFINITY;
    ptrdiff_t start = 0;
    for (ptrdiff_t i = 0, count; i < n; i += count) {
        count = n - i < BLOCK + WIDTH ? n - i : BLOCK;
        const real rank = highest_rank(smallest, count, x + i);
        start = rank > best ? i : start;
        best = rank > best ? rank : best;
    }
    for (;; start += WIDTH) {
        const ptrdiff_t i = min(start, n - WIDTH);
        const vec_mask found = ranks(load_vector(x + i), smallest) == vec_splat(best);
        if (vec_any(found)) return i + vec_first_lane(found) / REALS;
        if (i == n - WIDTH) return 0; /* another thread has changed x */
    }
}

/* Strided elements cost too much to load twice, so each lane notes where its best was. It notes the
 * negative, for largest_lane() to find the first, and in a real, which can count this far. */
enum { MOST_NOTED = 1 << 24 };

INLINE ptrdiff_t search_once(bool smallest, ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
#define PLACE_OF_LANE(i) ((real)((i) >> IS_COMPLEX))
    const vec first = -(vec){EACH_LANE(PLACE_OF_LANE)}, lowest = vec_splat(-(real)INFINITY);
    const vec last_places = first - vec_splat((real)(n - WIDTH));
    const vec last = ranks(gather(x + (n - WIDTH) * incx, incx), smallest);
    vec best = lowest, noted = first, places = first;
    for (; n > WIDTH; n -= WIDTH, x += WIDTH * incx, places -= vec_splat(WIDTH)) {
        const vec rank = ranks(gather(x, incx), smallest);
        noted = vec_select(rank > best, places, noted);
        best = vec_max(rank, best);
    }
    noted = vec_select(last > best, last_places, noted);
    best = vec_max(last, best);
    return -(ptrdiff_t)largest_lane(vec_select(best == largest_lane(best), noted, lowest))[0];
}

static NOINLINE ptrdiff_t search(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool smallest)
{
    if (incx == 1) return smallest ? search_twice(true, n, x) : search_twice(false, n, x);
    return smallest ? search_once(true, n, x, incx) : search_once(false, n, x, incx);
}

/* As in the reference, nothing beats a NaN in first place, and a later NaN beats nothing. */
INLINE ptrdiff_t extreme(bool smallest, ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    real best = rank_of(x[0], smallest);
    if (n >= max(WIDTH, 8) && (incx == 1 || (WIDTH > 2 / REALS && n <= MOST_NOTED)) && !isnan(best))
        return search(n, x, incx, smallest);
    ptrdiff_t place = 0;
    for (ptrdiff_t i = 1; i < n; i++) {
        const real rank = rank_of(x[i * incx], smallest);
        place = rank > best ? i : place;
        best = rank > best ? rank : best;
    }
    return place;
}

static ptrdiff_t iamax(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return extreme(false, n, x, incx);
}

static ptrdiff_t iamin(ptrdiff_t n, const scalar *x, ptrdiff_t incx)
{
    return extreme(true, n, x, incx);
}
