/* Part of vector.c: dot products of columns with one vector. */
#pragma once
#include "kernels/vector/rings.h"

/* The last `count` lanes from p, the others zero. */
INLINE vec load_head(const scalar *p, ptrdiff_t count)
{
    return vec_load_last((const real *)p, count * REALS);
}

/* Adds `count` rows to vector u of each ring. */
INLINE void add_rows(struct rings *rings, ptrdiff_t columns, ptrdiff_t u, const scalar *a,
                     ptrdiff_t lda, const scalar *x, ptrdiff_t count, bool head)
{
    const vec xs = head ? load_head(x, count) : load_padded(x, count);
    UNROLLED
    for (ptrdiff_t j = 0; j < columns; j++) {
        const vec as = head ? load_head(a + j * lda, count) : load_padded(a + j * lda, count);
        add_to_ring(rings, u * columns + j, as, xs);
    }
}

/* Brings each ring's next vector to the front. */
INLINE void advance(struct rings *rings, ptrdiff_t columns, ptrdiff_t depth)
{
    const struct rings old = *rings;
    const ptrdiff_t used = columns * depth;
    UNROLLED
    for (ptrdiff_t i = 0; i < used; i++) {
        rings->direct[i] = old.direct[(i + columns) % used];
        rings->crossed[i] = old.crossed[(i + columns) % used];
    }
}

/* Each column has a ring of `depth` vectors. */
INLINE void dot_columns(ptrdiff_t columns, ptrdiff_t depth, ptrdiff_t m, const scalar *a,
                        ptrdiff_t lda, bool conjugate, const scalar *x, scalar *sums)
{
    struct rings rings = {0};
    ptrdiff_t i = head_of(a, m);
    if (i) add_rows(&rings, columns, depth - 1, a, lda, x, i, true);
    for (const ptrdiff_t last = m - depth * WIDTH; i <= last; i += depth * WIDTH) {
        UNROLLED
        for (ptrdiff_t u = 0; u < depth; u++)
            add_rows(&rings, columns, u, a + i + u * WIDTH, lda, x + i + u * WIDTH, WIDTH, false);
    }
    ROLLED
    for (ptrdiff_t left = min((m - i) / WIDTH, depth - 1); left > 0; left--, i += WIDTH) {
        add_rows(&rings, columns, 0, a + i, lda, x + i, WIDTH, false);
        advance(&rings, columns, depth);
    }
    if (i < m) add_rows(&rings, columns, 0, a + i, lda, x + i, partial(m - i), false);
    sum_rings(&rings, columns, depth, conjugate, sums);
}

enum { DEPTH = IS_COMPLEX ? 4 : 8, ROUND = DEPTH * WIDTH }; /* of one dot product's sums */

/* Fewer than ROUND elements, in one vector. */
INLINE vec few_products(ptrdiff_t n, const scalar *x, bool conjugate, const scalar *y)
{
    struct rings rings = {0};
    ptrdiff_t i = 0;
    for (; i + WIDTH <= n; i += WIDTH) {
        OPAQUE(i);
        add_rows(&rings, 1, 0, x + i, 0, y + i, WIDTH, false);
    }
    if (i < n) add_rows(&rings, 1, 0, x + i, 0, y + i, partial(n - i), false);
    return products_at(&rings, 0, conjugate);
}

static NOINLINE passed long_dot(ptrdiff_t n, const scalar *x, bool conjugate, const scalar *y)
{
    scalar sum;
    dot_columns(1, DEPTH, n, x, 0, conjugate, y, &sum);
    return pass(sum);
}

#if IS_COMPLEX

static NOINLINE passed strided_dot(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool conjugate,
                                   const scalar *y, ptrdiff_t incy)
{
    struct rings rings = {0};
    for (; n >= 2 * WIDTH; n -= 2 * WIDTH) {
        OPAQUE(n);
        UNROLLED
        for (ptrdiff_t u = 0; u < 2; u++, x += WIDTH * incx, y += WIDTH * incy)
            add_to_ring(&rings, u, gather(x, incx), gather(y, incy));
    }
    rings.direct[0] += rings.direct[1];
    rings.crossed[0] += rings.crossed[1];
    ROLLED
    for (; n > 0; n--, x += incx, y += incy)
        add_to_ring(&rings, 0, load_once(x, 1), load_once(y, 1));
    return pass(sum_elements(products_at(&rings, 0, conjugate)));
}

#else

INLINE real dot_singly(ptrdiff_t n, const real *x, ptrdiff_t incx, const real *y, ptrdiff_t incy)
{
    real sums[4] = {0};
    for (; n >= 4; n -= 4) {
        OPAQUE(n);
        UNROLLED
        for (int u = 0; u < 4; u += 2, x += 2 * incx, y += 2 * incy) {
            OPAQUE(x);
            OPAQUE(y);
            sums[u] = real_multiply_add(x[0], y[0], sums[u]);
            sums[u + 1] = real_multiply_add(x[incx], y[incy], sums[u + 1]);
        }
    }
    ROLLED
    for (; n > 0; n--, x += incx, y += incy) sums[0] = real_multiply_add(*x, *y, sums[0]);
    return sums[0] + (sums[1] + (sums[2] + sums[3]));
}

/* A contiguous y saves half the loads. */
static NOINLINE real row_dot(ptrdiff_t n, const real *x, ptrdiff_t incx, const real *y)
{
    vec sums[2] = {0};
    for (; n >= 2 * WIDTH; n -= 2 * WIDTH) {
        OPAQUE(n);
        UNROLLED
        for (int u = 0; u < 2; u++, x += WIDTH * incx, y += WIDTH)
            sums[u] = vec_fma(gather(x, incx), load_vector(y), sums[u]);
    }
    return vec_sum(sums[0] + sums[1]) + dot_singly(n, x, incx, y, 1);
}

INLINE real strided_dot(ptrdiff_t n, const real *x, ptrdiff_t incx, bool conjugate, const real *y,
                        ptrdiff_t incy)
{
    (void)conjugate;
    if (WIDTH > 2 && n >= 32 && (incx == 1 || incy == 1))
        return incy == 1 ? row_dot(n, x, incx, y) : row_dot(n, y, incy, x);
    return dot_singly(n, x, incx, y, incy);
}

#endif

static passed dot(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool conjugate, const scalar *y,
                  ptrdiff_t incy)
{
    if (UNLIKELY(incx != 1 || incy != 1)) {
        if ((incx & incy) != -1) return strided_dot(n, x, incx, conjugate, y, incy);
        x -= n - 1, y -= n - 1; /* both run backwards, so the same pairs meet forwards */
    }
    if (n >= ROUND) return long_dot(n, x, conjugate, y);
    return pass(sum_elements(few_products(n, x, conjugate, y)));
}

#if IS_DOUBLE && !IS_COMPLEX

INLINE vec load_widened(const float *p, bool strided, ptrdiff_t step)
{
#define NARROW(i) p[(i) * step]
    if (strided) return vec_widen((vec_floats){EACH_LANE(NARROW)});
    vec_floats floats;
    __builtin_memcpy(&floats, p, sizeof floats);
    return vec_widen(floats);
}

INLINE double wide_dot_singly(double sum, ptrdiff_t n, const float *x, ptrdiff_t incx,
                              const float *y, ptrdiff_t incy)
{
    double other = 0;
    ROLLED
    for (; n >= 2; n -= 2, x += 2 * incx, y += 2 * incy) {
        OPAQUE(n);
        sum = fused((double)*x, (double)*y, sum);
        other = fused((double)x[incx], (double)y[incy], other);
    }
    return (n ? fused((double)*x, (double)*y, sum) : sum) + other;
}

INLINE double widened_dot(bool strided, ptrdiff_t n, const float *x, ptrdiff_t incx, const float *y,
                          ptrdiff_t incy)
{
    const ptrdiff_t vectors = strided ? 2 : SUMS;
    vec v[SUMS] = {0};
    if (n < (strided ? 6 : 1) * LANES) return wide_dot_singly(0, n, x, incx, y, incy);
    if (n >= vectors * LANES) {
        for (; n >= vectors * LANES; n -= vectors * LANES) {
            UNROLLED
            for (ptrdiff_t u = 0; u < vectors; u++, x += LANES * incx, y += LANES * incy)
                v[u] =
                    vec_fma(load_widened(x, strided, incx), load_widened(y, strided, incy), v[u]);
        }
        UNROLLED
        for (ptrdiff_t u = vectors - 1; u > 0; u--) v[(u - 1) / 2] += v[u];
    }
    if (strided) return wide_dot_singly(vec_sum(v[0]), n, x, incx, y, incy);
    ROLLED
    for (; n >= LANES; n -= LANES, x += LANES, y += LANES) {
        OPAQUE(n);
        v[0] = vec_fma(load_widened(x, false, 1), load_widened(y, false, 1), v[0]);
    }
    if (n == 0) return vec_sum(v[0]);
    /* The last vector overlaps those before it. */
#define LANES_AFTER(i) (LANES - 1 - (i))
    const vec_mask fresh = (vec_mask){EACH_LANE(LANES_AFTER)} < n;
    return vec_sum(vec_fma(vec_keep(load_widened(x + n - LANES, false, 1), fresh),
                           vec_keep(load_widened(y + n - LANES, false, 1), fresh), v[0]));
}

/* nrm2 gives one vector as both, which saves half the loads and conversions. */
static NOINLINE double strided_wide_dot(ptrdiff_t n, const float *x, ptrdiff_t incx, const float *y,
                                        ptrdiff_t incy)
{
    return x == y && incx == incy ? widened_dot(true, n, x, incx, x, incx)
                                  : widened_dot(true, n, x, incx, y, incy);
}

static double wide_dot(ptrdiff_t n, const float *x, ptrdiff_t incx, const float *y, ptrdiff_t incy)
{
    if (UNLIKELY(incx != 1 || incy != 1)) return strided_wide_dot(n, x, incx, y, incy);
    return x == y ? widened_dot(false, n, x, 1, x, 1) : widened_dot(false, n, x, 1, y, 1);
}

#endif

/* Columns this short would be mostly spare lanes, so a vector takes one row of WIDTH of them. If
 * they have no gaps between them, a few shuffles do the gathering, and longer ones gain too. */
enum { FEW_ROWS = WIDTH >= 4 ? 3 : WIDTH, GAPLESS_ROWS = WIDTH >= 8 ? WIDTH / 2 : FEW_ROWS };

/* Every `hands`th element of that many vectors, from element `first` on. */
INLINE vec dealt(const vec *v, int hands, int first)
{
#define WANTED(i) (((i) / REALS * hands + first) * REALS + (i) % REALS)
#define SOURCE(i)                                                                                  \
    (WANTED(i) / LANES == k ? WANTED(i) % LANES + LANES : k == 1 ? WANTED(i) % LANES : (i))
#define FROM_SOURCE(i) (SOURCE(i) < LANES ? hand : v[k])[SOURCE(i) % LANES]
    vec hand = v[0];
    UNROLLED
    for (int k = 1; k < hands; k++) {
#if defined(__clang__) /* whose shuffles take only literal indices */
        hand = (vec){EACH_LANE(FROM_SOURCE)};
#else
        hand = VEC_SHUFFLE(hand, v[k], SOURCE);
#endif
    }
    return hand;
}

/* Deals the elements of m vectors out like cards. Doing so for each factor of m turns columns of m
 * elements into rows. */
INLINE void deal(vec v[GAPLESS_ROWS], int m, int hands)
{
    vec old[GAPLESS_ROWS];
    UNROLLED
    for (int i = 0; i < m; i++) old[i] = v[i];
    UNROLLED
    for (int i = 0; i < m; i++) v[i] = dealt(old + i % (m / hands) * hands, hands, i / (m / hands));
}

INLINE void dots_across(int m, bool gapless, const struct columns *matrix, const scalar *x,
                        scalar *sums)
{
    const ptrdiff_t n = matrix->n, lda = gapless ? m : matrix->lda;
    const scalar *a = matrix->a;
    struct multiplier t[GAPLESS_ROWS];
    UNROLLED
    for (ptrdiff_t i = 0; i < m; i++) t[i] = multiplier_of(x[i], matrix->conjugate);
    ptrdiff_t j = 0;
    for (vec rows[GAPLESS_ROWS]; j + WIDTH <= n; j += WIDTH, a += WIDTH * lda) {
        UNROLLED
        for (ptrdiff_t i = 0; i < m; i++)
            rows[i] = gapless ? vec_pin(load_vector(a + i * WIDTH)) : gather(a + i, lda);
        UNROLLED
        for (int power = 2; power <= 8; power *= 2)
            if (gapless && m % power == 0) deal(rows, m, 2);
        if (gapless) deal(rows, m, m / (m & -m));
        store_piece(sums + j, add_products(vec_zero(), m, rows, t), WIDTH);
    }
    ROLLED
    for (vec rows[GAPLESS_ROWS]; j < n; j++, a += lda) {
        UNROLLED
        for (ptrdiff_t i = 0; i < m; i++) rows[i] = load_repeated(a + i, 1);
        store_piece(sums + j, add_products(vec_zero(), m, rows, t), 1);
    }
}

/* Takes all the whole groups of `columns`, and returns the next column. */
INLINE ptrdiff_t dot_groups(ptrdiff_t columns, struct columns matrix, const scalar *x, scalar *sums)
{
    const ptrdiff_t groups = matrix.n / columns;
    for (ptrdiff_t j = 0; j < groups; j++) {
        scalar apart[SUMS];
        dot_columns(columns, SUMS / columns, matrix.m, matrix.a + j * matrix.lda,
                    groups * matrix.lda, matrix.conjugate, x, apart);
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++) sums[j + c * groups] = apart[c];
    }
    return groups * columns;
}

static void dots(const struct columns *matrix, ptrdiff_t streams, const scalar *x, scalar *sums)
{
    const ptrdiff_t m = matrix->m, n = matrix->n, lda = matrix->lda;
    const scalar *a = matrix->a;
    const bool conjugate = matrix->conjugate;
#define GAPLESS(k)                                                                                 \
    (m == (k) && (k) <= GAPLESS_ROWS ? dots_across(k, true, matrix, x, sums) : (void)0)
    if (SEGMENTS > 1 && lda == m && m > 1 && m <= GAPLESS_ROWS) {
        GAPLESS(2), GAPLESS(3), GAPLESS(4), GAPLESS(5), GAPLESS(6), GAPLESS(7), GAPLESS(8);
        return;
    }
    if (m <= FEW_ROWS) {
        if (m == 1) dots_across(1, false, matrix, x, sums);
        if (m == 2 && FEW_ROWS >= 2) dots_across(2, false, matrix, x, sums);
        if (m == 3 && FEW_ROWS >= 3) dots_across(3, false, matrix, x, sums);
        return;
    }
    ptrdiff_t j = 0;
    if (streams == MANY_STREAMS && SUMS == (int)MANY_STREAMS)
        j = dot_groups(SUMS, *matrix, x, sums);
    else if (streams)
        j = dot_groups(FEW_STREAMS, *matrix, x, sums);
    for (; j + SUMS <= n; j += SUMS)
        dot_columns(SUMS, 1, m, a + j * lda, lda, conjugate, x, sums + j);
    for (; j + 2 <= n; j += 2) dot_columns(2, 2, m, a + j * lda, lda, conjugate, x, sums + j);
    if (j < n) sums[j] = received(dot(m, a + j * lda, 1, conjugate, x, 1));
}
