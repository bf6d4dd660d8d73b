/* Part of spectral.c: from a band to tridiagonal or bidiagonal form, by chasing bulges (Lang, "A
 * parallel algorithm for reducing symmetric banded matrices to tridiagonal form"). spectral.h
 * describes the chain of blocks. */
#pragma once
#include <stdalign.h>

#include "kernels/spectral/reflections.h"

/* The vectors of a column that a loop keeps in registers. */
enum { BAND_VECTORS = BAND / WIDTH, MOST_STRIP = REGISTERS / 8 };
enum { STRIP = (int)BAND_VECTORS < MOST_STRIP ? (int)BAND_VECTORS : MOST_STRIP };

#define EACH_STRIP(i) for (ptrdiff_t i = 0; (i) < BAND; (i) += (ptrdiff_t)STRIP * WIDTH)
#define EACH_IN_STRIP(v)                                                                           \
    UNROLLED                                                                                       \
    for (ptrdiff_t v = 0; (v) < STRIP; (v)++)

static const struct range BAND_ROWS = {0, BAND};

/* y = tau X u, where tau follows u. Even and odd reals of u have sums of their own. */
static void multiply_block(const scalar *x, const scalar *u, scalar *y)
{
    const real *const factors = (const real *)u;
    EACH_STRIP (i) {
        vec sums[2][STRIP] = {0};
        for (ptrdiff_t l = 0; l < (ptrdiff_t)BAND * REALS; l += 2) {
            UNROLLED
            for (int odd = 0; odd < 2; odd++)
                EACH_IN_STRIP (v)
                    sums[odd][v] =
                        vec_fma(load_vector(x + (l / REALS + odd / REALS) * BAND + i + v * WIDTH),
                                vec_splat(factors[l + odd]), sums[odd][v]);
        }
        EACH_IN_STRIP (v) {
            const vec sum =
                IS_COMPLEX ? plus_i_times(sums[0][v], sums[1][v], 1) : sums[0][v] + sums[1][v];
            store_vector(y + i + v * WIDTH, times_scalar(sum, u[BAND]));
        }
    }
}

/* z = X^H v */
INLINE void multiply_adjoint(const scalar *x, const scalar *v, scalar *z)
{
    for (ptrdiff_t j = 0; j < BAND; j += COLUMNS) {
        vec sums[4] = {0};
        EACH_STRIP (i)
            EACH_IN_STRIP (k) {
                const vec rows = load_vector(v + i + k * WIDTH);
                UNROLLED
                for (int c = 0; c < COLUMNS; c++)
                    add_dot(sums, c, load_vector(x + (j + c) * BAND + i + k * WIDTH), rows);
            }
        finish_dots(sums, z + j);
    }
}

/* X -= p s^H + q t^H */
static void update_block(scalar *restrict x, const scalar *p, const scalar *s, const scalar *q,
                         const scalar *t)
{
    EACH_STRIP (i) {
        vec left[2][STRIP];
        EACH_IN_STRIP (v) {
            left[0][v] = load_vector(p + i + v * WIDTH);
            left[1][v] = load_vector(q + i + v * WIDTH);
        }
        for (ptrdiff_t j = 0; j < BAND; j++) {
            const scalar first = conjugated(s[j]), second = conjugated(t[j]);
            scalar *const column = x + j * BAND + i;
            vec strip[STRIP];
            EACH_IN_STRIP (v)
                strip[v] =
                    updated(load_vector(column + v * WIDTH), left[0][v], first, left[1][v], second);
            EACH_IN_STRIP (v) store_vector(column + v * WIDTH, strip[v]);
        }
    }
}

/* x^H y */
INLINE scalar band_dot(const scalar *x, const scalar *y)
{
    vec parts[4] = {0};
    EACH_VECTOR (i, BAND_ROWS) add_dot(parts, 0, load_vector(x + i), load_vector(y + i));
    return first_element(two_sums(parts[0], parts[1]));
}

/* Turns v into the reflector that leaves only its element `head`, and tau. Returns that element. */
INLINE real reflect_onto(scalar *v, ptrdiff_t head, real negligible)
{
    const scalar first = v[head];
    v[head] = v[0];
    v[0] = first;
    const struct reflector h = make_reflector(v, 0, BAND, BAND_ROWS, negligible);
    v[0] = v[head];
    v[head] = 1;
    v[BAND] = h.tau;
    return h.beta;
}

/* X becomes H^H X H, for the reflector u. It returns the first element. */
INLINE real reflect_hermitian(scalar *x, const scalar *u, ptrdiff_t head)
{
    alignas(64) scalar w[BAND];
    multiply_block(x, u, w);
    const vec along = vec_splat(real_part(times(u[BAND], band_dot(w, u))) / -2);
    EACH_VECTOR (i, BAND_ROWS)
        store_vector(w + i, vec_fma(load_vector(u + i), along, load_vector(w + i)));
    update_block(x, u, w, w, u);
    return real_part(x[head * (BAND + 1)]);
}

/* X becomes G^H X H, where H is the reflector u, and G, which replaces it, clears the first column.
 * It returns what is left of that. */
INLINE real reflect_general(scalar *x, scalar *u, ptrdiff_t head, real negligible)
{
    alignas(64) scalar y[BAND], z[BAND], v[CARRIED];
    multiply_block(x, u, y);
    EACH_VECTOR (i, BAND_ROWS)
        store_vector(v + i, load_vector(x + head * BAND + i) - load_vector(y + i));
    const real beta = reflect_onto(v, head, negligible);
    multiply_adjoint(x, v, z);
    const scalar overlap = band_dot(y, v);
    EACH_VECTOR (i, BAND_ROWS) {
        const vec old = load_vector(u + i);
        store_vector(
            z + i,
            times_scalar(minus_product(load_vector(z + i), old, times_i(old), overlap), v[BAND]));
    }
    update_block(x, y, u, v, z);
    __builtin_memcpy(u, v, (BAND + 1) * sizeof(scalar));
    return beta;
}

/* Moves the first row to the block before, as the last column for the next sweep. That one's corner
 * will come from the block after. */
INLINE void hand_back(scalar *x, ptrdiff_t head, bool to_hermitian)
{
    scalar *const before = x - BAND_BLOCK;
    EACH_VECTOR (i, BAND_ROWS) store_vector(x + head * BAND + i, vec_zero());
    for (ptrdiff_t j = 0; j < BAND; j++) {
        const scalar element = x[head + j * BAND];
        x[head + j * BAND] = 0;
        before[j + head * BAND] = conjugated(element);
        if (to_hermitian) before[head + j * BAND] = element;
    }
}

static void chase(const struct reduction *r, ptrdiff_t sweep, struct range blocks)
{
    const ptrdiff_t head = sweep % BAND, length = r->n - 1 - sweep;
    scalar *const u = r->carried + sweep * CARRIED;
    for (ptrdiff_t p = blocks.from; p < blocks.to && p / 2 * BAND < length; p++) {
        scalar *const x = r->chain + p * BAND_BLOCK;
        const bool diagonal = r->hermitian && p % 2;
        if (p == 0) {
            __builtin_memcpy(u, x + (head + BAND - 1) % BAND * BAND, BAND * sizeof(scalar));
            r->e[sweep] = reflect_onto(u, head, r->negligible);
        } else {
            const real first = diagonal ? reflect_hermitian(x, u, head)
                                        : reflect_general(x, u, head, r->negligible);
            hand_back(x, head, r->hermitian && !diagonal);
            if (p == 1)
                r->d[sweep + 1] = first;
            else
                (x - (ptrdiff_t)2 * BAND_BLOCK)[head * (BAND + 1)] = first;
        }
        if (diagonal) continue;
        scalar *const kept = chased_reflector(r, !r->hermitian && p % 2 == 0, sweep, p / 2);
        for (ptrdiff_t i = 1, end = min(BAND, length - p / 2 * BAND); i < end; i++)
            kept[i] = u[(head + i) & (BAND - 1)];
        kept[0] = u[BAND];
    }
}
