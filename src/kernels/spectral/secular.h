/* Part of spectral.c: the secular equation, with a root in each lane. A root is held as an offset
 * from its nearest pole, which gives its distance from every pole to a small relative error. Each
 * term is scaled by that offset, so none overflows. */
#pragma once
#include "kernels/spectral/spectral.h"
#include "simd/arithmetic.h"

#define EACH_BUNCH(j, count, range)                                                                \
    for (ptrdiff_t j = (range).from, count; ((count) = min((range).to - (j), LANES)) > 0;          \
         (j) += LANES)

/* Runs the statement for each pole i, from the far ones to the near ones, so that the sums'
 * rounding errors are those of their last few terms. */
#define EACH_POLE(k, near, ...)                                                                    \
    do {                                                                                           \
        for (ptrdiff_t i = 0; i < (near); i++) __VA_ARGS__;                                        \
        for (ptrdiff_t i = (k) - 1; i >= (near); i--) __VA_ARGS__;                                 \
    } while (0)

/* a - b, or a^2 - b^2, less the offset. */
INLINE vec distance(bool singular, vec a, vec b, vec offset)
{
    return singular ? vec_fma(a - b, a + b, -offset) : a - b - offset;
}

/* With r the offset over the distance from a pole: the sums of w r, |w r|, w r^2 and w r^3. */
struct moments {
    vec first, size, second, third;
};

INLINE void add_moments(struct moments *m, const struct secular *s, bool singular, ptrdiff_t i,
                        vec origin, vec offset)
{
    const vec ratio = offset / distance(singular, vec_splat(s->poles[i]), origin, offset);
    const vec term = ratio * s->weights[i], square = term * ratio;
    m->first += term;
    m->size += vec_abs(term);
    m->second += square;
    m->third = vec_fma(square, ratio, m->third);
}

/* The factor by which to multiply the offset. It solves a model with the two nearest poles and a
 * constant, which matches the function and two derivatives. That is Gragg's method, whose
 * convergence is cubic and monotone. `other` is r of the pole across the root, or 0 if none. */
INLINE vec gragg_step(struct moments m, vec own_weight, vec other)
{
    const vec both = 1 + other;
    const vec near = vec_max(vec_fma(other, m.second, -m.third) / both, own_weight);
    const vec far = vec_max(m.second - near, vec_zero()), rest = m.first + near;
    const vec a = far - other * rest, b = vec_fma(rest, both, near * other - far), c = near * both;
    const vec sum = vec_abs(b) + vec_sqrt(vec_max(vec_fma(b, b, 4 * a * c), vec_zero()));
    const vec_mask positive = b > 0;
    const vec above = vec_select(positive, 2 * c, sum), below = vec_select(positive, sum, 2 * a);
    return above / vec_max(below, vec_max(above * EPSILON, vec_splat(LEAST_NORMAL)));
}

INLINE void find_bunch(const struct secular *s, bool singular, ptrdiff_t j, ptrdiff_t count)
{
    enum { MOST_STEPS = 100 }; /* three are usual, and the slowest halve the offset */
    /* A step this small leaves an error below the rounding, since convergence is cubic. */
    const real settled = IS_DOUBLE ? (real)0x1p-19 : (real)0x1p-9;
    vec origin = {0}, weight = {0}, upper = {0}, upper_weight = {0};
    for (int l = 0; l < LANES; l++) {
        const ptrdiff_t i = j + min(l, count - 1), next = min(i + 1, s->k - 1);
        origin[l] = s->poles[i], weight[l] = s->weights[i];
        upper[l] = s->poles[next], upper_weight[l] = s->weights[next];
    }
    /* Start midway between the poles, or for the last root at its upper bound. */
    const vec_mask inner = upper > origin;
    const vec start =
        vec_select(inner, distance(singular, upper, origin, vec_zero()) / 2, vec_splat(s->total));
    vec offset = start;
    vec_mask open = start > 0;
    for (int step = 0; step < MOST_STEPS && vec_any(open); step++) {
        struct moments m = {offset, vec_abs(offset), {0}, {0}};
        EACH_POLE(s->k, min(j + LANES / 2, s->k), add_moments(&m, s, singular, i, origin, offset));
        if (step == 0) {
            const vec_mask beyond = inner & (m.first < 0);
            const vec signs = vec_keep(vec_splat((real)-0.0), beyond);
            origin = vec_select(beyond, upper, origin);
            weight = vec_select(beyond, upper_weight, weight);
            offset = vec_flip_signs(offset, signs);
            m.first = vec_flip_signs(m.first, signs);
            m.third = vec_flip_signs(m.third, signs);
        }
        const vec size = vec_abs(offset), most = start / size;
        vec factor = gragg_step(m, weight, vec_keep(size / (2 * start - size), inner));
        factor = vec_select(factor > most, most, factor);
        /* Once the function is lost in its rounding errors, a long step would only follow those. */
        const vec_mask long_step = vec_abs(factor - 1) > settled;
        open &= ~long_step | (vec_abs(m.first) > EPSILON * m.size);
        offset = vec_select(open, offset * factor, offset);
        open &= long_step;
    }
    store_part(s->origins + j, origin, count);
    store_part(s->offsets + j, offset, count);
    store_part(s->roots + j, singular ? vec_sqrt(vec_fma(origin, origin, offset)) : origin + offset,
               count);
}

static void find_roots(const struct secular *s, struct range range)
{
    EACH_BUNCH (j, count, range) {
        if (s->singular)
            find_bunch(s, true, j, count);
        else
            find_bunch(s, false, j, count);
    }
}

/* Loewner's formula, which makes the vectors orthogonal however close the roots are (Gu and
 * Eisenstat, "A divide-and-conquer algorithm for the symmetric tridiagonal eigenproblem"). */
static void fit_weights(const struct secular *s, struct range range)
{
    const bool singular = s->singular;
    EACH_BUNCH (i, count, range) {
        const vec poles = load_part(s->poles + i, count);
        vec product = vec_splat(1);
        for (ptrdiff_t j = 0; j < s->k; j++) {
            const vec to_pole = distance(singular, poles, vec_splat(s->poles[j]), vec_zero());
            product *=
                distance(singular, poles, vec_splat(s->origins[j]), vec_splat(s->offsets[j])) /
                vec_select(to_pole == 0, vec_splat(1), to_pole);
        }
        const vec signs = vec_keep(vec_splat((real)-0.0), load_part(s->z + i, count) < 0);
        store_part(s->z + i, vec_flip_signs(vec_sqrt(vec_abs(product)), signs), count);
    }
}

/* Element i of some right vectors, before they are normalised. That of the left ones is the pole
 * times this, but the first is -|offset|. */
INLINE vec element_of(const struct secular *s, ptrdiff_t i, vec origin, vec offset)
{
    return vec_abs(offset) / distance(s->singular, vec_splat(s->poles[i]), origin, offset) *
           s->z[i];
}

static void normalise(const struct secular *s, struct range range)
{
    EACH_BUNCH (j, count, range) {
        const vec origin = load_part(s->origins + j, count),
                  offset = load_part(s->offsets + j, count);
        /* A left vector is longer than the right one by its singular value, which may be tiny. */
        const vec shrink = s->singular ? 1 / load_part(s->roots + j, count) : vec_zero();
        vec right = {0}, left = (offset * shrink) * (offset * shrink), first = {0}, last = {0};
        EACH_POLE(s->k, min(j + LANES / 2, s->k), {
            const vec x = element_of(s, i, origin, offset), y = x * (shrink * s->poles[i]);
            right = vec_fma(x, x, right);
            left = vec_fma(y, y, left);
            first = vec_fma(x, vec_splat(s->edges[0][i]), first);
            last = vec_fma(x, vec_splat(s->edges[1][i]), last);
        });
        const vec scale = 1 / vec_sqrt(right);
        store_part(s->scales[0] + j, scale, count);
        if (s->singular) store_part(s->scales[1] + j, shrink / vec_sqrt(left), count);
        store_part(s->new_edges[0] + j, first * scale, count);
        store_part(s->new_edges[1] + j, last * scale, count);
    }
}

static void secular_row(const struct secular *whole, int side, ptrdiff_t pole, struct range roots,
                        real *row)
{
    const struct secular s = *whole;
    const real *const scales = whole->scales[side], factor = side ? s.poles[pole] : 1;
    EACH_GROUP(1, roots.from, roots.to, {
        const vec offset = load_part(s.offsets + i, count);
        const vec x = side && pole == 0
                          ? vec_negative_abs(offset)
                          : element_of(&s, pole, load_part(s.origins + i, count), offset) * factor;
        store_part(row + (i - roots.from), x * load_part(scales + i, count), count * vectors);
    });
}
