/* Part of spectral.c: Householder reflectors on columns that are padded with zeros, so that all
 * loops take whole SIMD vectors. */
#pragma once
#include <math.h>

#include "kernels/factor/factor.h"
#include "kernels/spectral/spectral.h"
#include "simd/arithmetic.h"

extern INTERNAL const struct factor_kernels VARIANT(mopa_factors);

/* Loops take COLUMNS at a time, whose dot products are four reals. */
enum { COLUMNS = 4 / REALS, GRAIN = (int)WIDTH > COLUMNS ? (int)WIDTH : COLUMNS };

#define EACH_VECTOR(i, rows) for (ptrdiff_t i = (rows).from; (i) < (rows).to; (i) += WIDTH)

INLINE void store_vector(scalar *p, vec v) { vec_store((real *)p, v); }

INLINE struct range rows_between(ptrdiff_t first, ptrdiff_t end)
{
    return (struct range){first & -GRAIN, (end + GRAIN - 1) & -GRAIN};
}

/* The number of each lane's element. */
INLINE vec element_numbers(void)
{
#define ELEMENT_NUMBER(i) (real)((i) >> IS_COMPLEX)
    return (vec){EACH_LANE(ELEMENT_NUMBER)};
}

INLINE vec keep_after(vec v, ptrdiff_t element)
{
    return vec_keep(v, element_numbers() > vec_splat((real)element));
}

static real largest(ptrdiff_t m, ptrdiff_t n, const scalar *a, ptrdiff_t ld)
{
    vec most[2] = {0};
    vec_mask unordered = {0};
    if (m == ld) m *= n, n = 1;
    for (; n > 0; n--, a += ld)
        EACH_GROUP(
            2, 0, m, UNROLLED for (int v = 0; v < vectors; v++) {
                const vec x = vec_abs(load_padded(a + i + v * WIDTH, count));
                unordered |= x != x; // NOLINT(misc-redundant-expression)
                most[v] = vec_max(x, most[v]);
            });
    const vec both = vec_max(most[0], most[1]);
    return vec_any(unordered) ? (real)NAN : largest_lane(vec_max(both, vec_swap_pairs(both)))[0];
}

struct reflector {
    scalar tau, scale; /* v is the column times `scale`, or that is 0 if it needed more care */
    real beta;
};

/* larfg on elements `head` to end - 1. It leaves all of v in x, with its 1 and zeros before. */
static struct reflector make_reflector(scalar *x, ptrdiff_t head, ptrdiff_t end, struct range rows,
                                       real negligible)
{
    const real enough = IS_DOUBLE ? (real)0x1p-800 : (real)0x1p-80;
    const real re = real_part(x[head]), im = imag_part(x[head]);
    vec squares = vec_zero();
    EACH_VECTOR (i, rows) {
        const vec below = keep_after(load_vector(x + i), head - i);
        squares = vec_fma(below, below, squares);
    }
    real tail = vec_sum(squares);
    const bool dropped = UNLIKELY(tail < negligible);
    if (dropped) {
        for (; end > head + 1; end--) x[end - 1] = 0;
        tail = 0;
    }
    const real rest = fused(im, im, tail), sum = fused(re, re, rest);
    struct reflector h = {0, 0, re};
    scalar scale = 1;
    if (rest > 0 && sum > enough) {
        h.beta = signbit(re) ? square_root(sum) : -square_root(sum);
        const real gap = re - h.beta;
        scale = IS_COMPLEX ? make_scalar(gap, -im) / fused(gap, gap, im * im) : 1 / gap;
        h.scale = dropped ? 0 : scale; /* the column as it came is then no multiple of v */
        h.tau = make_scalar(-gap, -im) / h.beta;
    } else if (head + 1 < end || im != 0) {
        VARIANT(mopa_factors).qr(end - head, 1, x + head, end, &h.tau);
        h.beta = real_part(x[head]);
    }
    EACH_VECTOR (i, rows) {
        const vec below = times_scalar(keep_after(load_vector(x + i), head - i), scale);
        store_vector(x + i,
                     vec_select(element_numbers() == vec_splat((real)(head - i)), splat(1), below));
    }
    return h;
}

/* The sum of a's lanes and that of b's, in the first two. */
INLINE vec two_sums(vec a, vec b)
{
#define EVEN_OF_EACH(i) ((i) % 2 ? (i) - 1 + LANES : (i))
#define ODD_OF_EACH(i) ((i) % 2 ? (i) + LANES : (i) + 1)
    return vec_sum_pairs(VEC_SHUFFLE(a, b, EVEN_OF_EACH) + VEC_SHUFFLE(a, b, ODD_OF_EACH));
}

/* Adds to the parts of x^H u, for column c of COLUMNS. */
INLINE void add_dot(vec sums[4], int c, vec x, vec u)
{
    sums[c * REALS] = vec_fma(x, u, sums[c * REALS]);
    if (IS_COMPLEX) sums[c * REALS + 1] = vec_fma(x, -times_i(u), sums[c * REALS + 1]);
}

INLINE void finish_dots(const vec sums[4], scalar *dots)
{
    const vec low = two_sums(sums[0], sums[1]), high = two_sums(sums[2], sums[3]);
    __builtin_memcpy(dots, &low, 2 * sizeof(real));
    __builtin_memcpy((real *)dots + 2, &high, 2 * sizeof(real));
}

/* a - p s - q t */
INLINE vec updated(vec a, vec p, scalar s, vec q, scalar t)
{
    return minus_product(minus_product(a, p, times_i(p), s), q, times_i(q), t);
}
