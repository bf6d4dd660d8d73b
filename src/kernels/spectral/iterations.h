/* Part of spectral.c: implicit QR iterations on tridiagonal and bidiagonal matrices. Their speed is
 * that of a chain of square roots and divisions, behind which the vectors' rotations are free. The
 * shifts, directions and signs of rotations are the customary ones, so that the vectors of small
 * matrices have the signs that users know. */
#pragma once
#include <math.h>

#include "kernels/spectral/spectral.h"
#include "simd/arithmetic.h"

enum { SWEEPS_EACH = 40 }; /* for each value; two are usual */

INLINE real with_sign_of(real size, real x)
{
    return IS_DOUBLE ? (real)copysign((double)size, (double)x)
                     : (real)copysignf((float)size, (float)x);
}

/* Turns (f, g) into (r, 0), with c >= 0. */
struct givens {
    real c, s, r;
};

static NOINLINE struct givens scaled_rotation(real f, real g)
{
    if (g == 0) return (struct givens){1, 0, f};
    const real scale = unit_scale(greater(absolute(f), absolute(g)));
    f *= scale;
    g *= scale;
    const real r = with_sign_of(square_root(fused(f, f, g * g)), f);
    return (struct givens){f / r, g / r, r / scale};
}

INLINE struct givens rotation_of(real f, real g)
{
    const real sum = fused(f, f, g * g), least = LEAST_NORMAL / EPSILON;
    if (UNLIKELY(sum < least || sum > 1 / least)) return scaled_rotation(f, g);
    const real r = with_sign_of(square_root(sum), f);
    return (struct givens){f / r, g / r, r};
}

INLINE real length_of(real f, real g) { return absolute(rotation_of(f, g).r); }

static NOINLINE void rotate_strided(const struct basis *b, real *x, real *y, real c, real s)
{
    for (ptrdiff_t i = 0; i < b->length; i++, x += b->step, y += b->step)
        for (ptrdiff_t part = 0; part < b->parts; part++) {
            const real p = x[part], q = y[part];
            x[part] = fused(c, p, s * q);
            y[part] = fused(c, q, -s * p);
        }
}

/* Vectors i and j, x and y, become c x + s y and c y - s x. */
INLINE void rotate(const struct basis *b, ptrdiff_t i, ptrdiff_t j, real c, real s)
{
    if (!b->length) return;
    real *const x = b->data + i * b->next, *const y = b->data + j * b->next;
    if (UNLIKELY(b->parts)) {
        rotate_strided(b, x, y, c, s);
        return;
    }
    for (ptrdiff_t l = 0, length = b->length; l < length; l += LANES) {
        const vec p = vec_load(x + l), q = vec_load(y + l);
        vec_store(x + l, vec_fma(p, vec_splat(c), q * s));
        vec_store(y + l, vec_fma(q, vec_splat(c), p * -s));
    }
}

/* A block is walked from either end: element i of the walk is d[i * way], and e[i * way] joins it
 * to the next. Its vector is number start + i * way. */
struct walk {
    real *d, *e;
    ptrdiff_t start, way;
};

INLINE struct walk walk_of(real *d, real *e, ptrdiff_t first, ptrdiff_t last, bool backwards)
{
    return backwards ? (struct walk){d + last, e + last - 1, last, -1}
                     : (struct walk){d + first, e + first, first, 1};
}

/* Tridiagonal matrices. */

/* The block of order 2 at j. The eigenvalue of larger size comes first. */
static void solve_symmetric_pair(real *d, real b, ptrdiff_t j, const struct basis *vectors)
{
    const real sum = d[j] + d[j + 1], gap = d[j] - d[j + 1];
    const real root = square_root(fused(gap, gap, 4 * b * b));
    const real large = (sum < 0 ? sum - root : sum + root) / 2;
    d[j + 1] = fused(d[j], d[j + 1], -b * b) / large;
    d[j] = large;
    if (!vectors->length) return;
    const struct givens g = rotation_of(gap < 0 ? gap - root : gap + root, 2 * b);
    const real sign = gap == 0 && b > 0 ? 1 : -1;
    if ((sum < 0) == (gap < 0))
        rotate(vectors, j, j + 1, sign * g.c, sign * g.s);
    else
        rotate(vectors, j, j + 1, sign * g.s, -sign * g.c);
}

/* Chases a bulge from element `far` to `near`, whose end gives Wilkinson's shift. */
INLINE void symmetric_sweep(struct walk w, ptrdiff_t near, ptrdiff_t far,
                            const struct basis *vectors)
{
    const real corner = w.d[near * w.way], square = w.e[near * w.way] * w.e[near * w.way];
    const real half = (w.d[(near + 1) * w.way] - corner) / 2;
    real lead = w.d[far * w.way] - corner +
                square / (half + with_sign_of(square_root(fused(half, half, square)), half));
    real moved = 0; /* from the next diagonal element to the last */
    struct givens g = {1, 1, 0};
    for (ptrdiff_t i = far - 1; i >= near; i--) {
        const ptrdiff_t here = i * w.way, behind = here + w.way;
        const real joint = g.c * w.e[here], diagonal = w.d[behind] - moved;
        g = rotation_of(lead, g.s * w.e[here]);
        if (i + 1 < far) w.e[behind] = g.r;
        const real mixed = fused(w.d[here] - diagonal, g.s, g.c * (2 * joint));
        moved = g.s * mixed;
        w.d[behind] = diagonal + moved;
        lead = fused(g.c, mixed, -joint);
        rotate(vectors, w.start + behind, w.start + here, g.c, g.s);
    }
    w.d[near * w.way] -= moved;
    w.e[near * w.way] = lead;
}

/* The same without vectors, on the squares of e, which spares the roots (Pal, Walker and Kahan).
 * The two divisions of a step overlap. */
INLINE void root_free_sweep(struct walk w, ptrdiff_t near, ptrdiff_t far)
{
    const real corner = w.d[near * w.way], square = w.e[near * w.way];
    const real half = (w.d[(near + 1) * w.way] - corner) / 2;
    const real shift =
        corner - square / (half + with_sign_of(square_root(fused(half, half, square)), half));
    real gamma = w.d[far * w.way] - shift, lead = gamma * gamma, c = 1, s = 0; /* squares, too */
    for (ptrdiff_t i = far - 1; i >= near; i--) {
        const ptrdiff_t here = i * w.way, behind = here + w.way;
        if (UNLIKELY(lead < LEAST_NORMAL)) lead = gamma = 0; /* it has too few bits to divide by */
        const real joint = w.e[here], sum = lead + joint, diagonal = w.d[here], old = gamma;
        const real old_c = c;
        if (i + 1 < far) w.e[behind] = s * sum;
        c = lead / sum, s = joint / sum;
        gamma = fused(c, diagonal - shift, -s * old);
        w.d[behind] = old + (diagonal - gamma);
        lead = UNLIKELY(c < LEAST_NORMAL) ? old_c * joint : gamma * (sum / lead) * gamma;
    }
    w.d[near * w.way] = shift + gamma;
    w.e[near * w.way] = s * lead;
}

/* Elements `first` to `last`, scaled to about 1. It converges at the smaller end first. */
INLINE bool iterate_block(real *d, real *e, ptrdiff_t first, ptrdiff_t last,
                          const struct basis *vectors)
{
    const struct walk w = walk_of(d, e, first, last, absolute(d[last]) < absolute(d[first]));
    const ptrdiff_t end = last - first;
    const bool squared = !vectors->length && end > 1;
    for (ptrdiff_t i = first; squared && i < last; i++) e[i] *= e[i];
    for (ptrdiff_t near = 0, sweeps = SWEEPS_EACH * end; near < end;) {
        ptrdiff_t far = near;
        for (; far < end; far++) {
            const real joint = w.e[far * w.way];
            const real sides = absolute(w.d[far * w.way] * w.d[(far + 1) * w.way]);
            if ((squared ? joint : joint * joint) <=
                fused(sides, EPSILON * EPSILON / 4, LEAST_NORMAL))
                break;
        }
        if (far < end) w.e[far * w.way] = 0;
        if (far == near + 1) {
            /* The compiler may take the root in either case, so it must raise no flag. */
            const real joint = w.e[near * w.way];
            solve_symmetric_pair(d, squared ? square_root(absolute(joint)) : joint,
                                 w.start + (w.way > 0 ? near : -far), vectors);
        }
        if (far <= near + 1)
            near = far + 1;
        else if (sweeps-- > 0)
            squared ? root_free_sweep(w, near, far) : symmetric_sweep(w, near, far, vectors);
        else
            return false;
    }
    return true;
}

static bool iterate_tridiagonal(ptrdiff_t n, real *d, real *e, const struct basis *vectors)
{
    for (ptrdiff_t first = 0, last; first < n; first = last + 1) {
        real size = absolute(d[first]);
        for (last = first; last < n - 1; last++) {
            const real joint = absolute(e[last]), next = absolute(d[last + 1]);
            if (joint <= EPSILON / 2 * lesser(absolute(d[last]), next)) break;
            size = greater(size, greater(joint, next));
        }
        if (last == first) continue;
        const real scale = unit_scale(size), back = 1 / scale;
        for (ptrdiff_t i = first; i < last; i++) d[i] *= scale, e[i] *= scale;
        d[last] *= scale;
        if (!iterate_block(d, e, first, last, vectors)) return false;
        for (ptrdiff_t i = first; i <= last; i++) d[i] *= back;
    }
    return true;
}

/* Bidiagonal matrices, after Demmel and Kahan, "Accurate singular values of bidiagonal matrices".
 */

#define BIDIAGONAL_TOLERANCE ((IS_DOUBLE ? 49 : 5) * EPSILON)

/* The singular values of (f, g; 0, h) are half the sum and half the difference of two lengths. */
INLINE real smaller_singular_value(real f, real g, real h)
{
    f = absolute(f), h = absolute(h);
    return 2 * greater(f, h) / (length_of(f + h, g) + length_of(f - h, g)) * lesser(f, h);
}

/* The block of order 2 at j. The larger value comes first. */
static void solve_triangular_pair(real *d, real g, ptrdiff_t j, const struct basis *left,
                                  const struct basis *right)
{
    const bool flipped = absolute(d[j + 1]) > absolute(d[j]);
    const real f = d[j + flipped], h = d[j + !flipped];
    const real sum = absolute(f) + absolute(h), gap = absolute(f) - absolute(h);
    const real outer = length_of(sum, g), inner = length_of(gap, g), large = (outer + inner) / 2;
    d[j] = with_sign_of(large, f);
    d[j + 1] = f / d[j] * h;
    if (!left->length && !right->length) return;
    /* The right vector is along (f g, large^2 - f^2), here without cancellation. */
    const struct givens v =
        rotation_of(2 * f, (g / (outer + sum) + g / (inner + gap)) * (large + absolute(f)));
    const real c = fused(f, v.c, g * v.s) / d[j], s = h * v.s / d[j];
    rotate(right, j, j + 1, flipped ? s : v.c, flipped ? c : v.s);
    rotate(left, j, j + 1, flipped ? v.s : c, flipped ? v.c : s);
}

/* It subtracts nothing, so every element keeps its relative accuracy. */
INLINE void unshifted_sweep(struct walk w, ptrdiff_t end, const struct basis *left,
                            const struct basis *right)
{
    struct givens columns = {1, 0, 0}, rows = {1, 0, 0};
    for (ptrdiff_t i = 0; i != end * w.way; i += w.way) {
        columns = rotation_of(w.d[i] * columns.c, w.e[i]);
        if (i) w.e[i - w.way] = rows.s * columns.r;
        rows = rotation_of(rows.c * columns.r, w.d[i + w.way] * columns.s);
        w.d[i] = rows.r;
        rotate(right, w.start + i, w.start + i + w.way, columns.c, columns.s);
        rotate(left, w.start + i, w.start + i + w.way, rows.c, rows.s);
    }
    const real corner = w.d[end * w.way] * columns.c;
    w.d[end * w.way] = corner * rows.c;
    w.e[(end - 1) * w.way] = corner * rows.s;
}

INLINE void shifted_sweep(struct walk w, ptrdiff_t end, real shift, const struct basis *left,
                          const struct basis *right)
{
    real diagonal = w.d[0];
    real lead = (absolute(diagonal) - shift) * (with_sign_of(1, diagonal) + shift / diagonal);
    struct givens rows = {1, 1, 0};
    for (ptrdiff_t i = 0; i != end * w.way; i += w.way) {
        const struct givens columns = rotation_of(lead, rows.s * w.e[i]);
        const real joint = rows.c * w.e[i], next = w.d[i + w.way];
        if (i) w.e[i - w.way] = columns.r;
        rows = rotation_of(fused(columns.c, diagonal, columns.s * joint), columns.s * next);
        const real above = fused(columns.c, joint, -columns.s * diagonal), below = columns.c * next;
        w.d[i] = rows.r;
        lead = fused(rows.c, above, rows.s * below);
        diagonal = fused(rows.c, below, -rows.s * above);
        rotate(right, w.start + i, w.start + i + w.way, columns.c, columns.s);
        rotate(left, w.start + i, w.start + i + w.way, rows.c, rows.s);
    }
    w.d[end * w.way] = diagonal;
    w.e[(end - 1) * w.way] = lead;
}

/* Zeroes an element of e that no singular value would notice, and returns -1. If there is none, it
 * returns an estimate of the least singular value. */
INLINE real split_or_estimate(struct walk w, ptrdiff_t end)
{
    real *const last = w.e + (end - 1) * w.way;
    if (absolute(*last) <= BIDIAGONAL_TOLERANCE * absolute(w.d[end * w.way])) {
        *last = 0;
        return -1;
    }
    real bound = absolute(w.d[0]), least = bound;
    for (ptrdiff_t i = 0; i != end * w.way; i += w.way) {
        if (absolute(w.e[i]) <= BIDIAGONAL_TOLERANCE * bound) {
            w.e[i] = 0;
            return -1;
        }
        bound = absolute(w.d[i + w.way]) * (bound / (bound + absolute(w.e[i])));
        least = lesser(least, bound);
    }
    return least;
}

/* Rotates e[n - 1], in column n, into the other columns. */
INLINE void fold_extra_column(ptrdiff_t n, real *d, real *e, const struct basis *right)
{
    real outside = e[n - 1];
    for (ptrdiff_t i = n - 1; i >= 0; i--) {
        const struct givens g = rotation_of(d[i], outside);
        d[i] = g.r;
        if (i) outside = -g.s * e[i - 1], e[i - 1] *= g.c;
        rotate(right, i, n, g.c, g.s);
    }
}

static bool iterate_bidiagonal(ptrdiff_t n, real *d, real *e, bool extra_column,
                               const struct basis *left, const struct basis *right)
{
    if (extra_column) fold_extra_column(n, d, e, right);
    const real negligible = LEAST_NORMAL * 8 * (real)n;
    ptrdiff_t sweeps = SWEEPS_EACH * n, block = n; /* where the last one swept began */
    bool upwards = false;
    for (ptrdiff_t last = n - 1; last > 0;) {
        ptrdiff_t first = last;
        real size = absolute(d[last]);
        for (; first > 0 && absolute(e[first - 1]) > negligible; first--)
            size = greater(size, greater(absolute(d[first - 1]), absolute(e[first - 1])));
        const ptrdiff_t end = last - first;
        if (end == 1) solve_triangular_pair(d, e[first], first, left, right);
        if (end <= 1) {
            last = first - 1;
            continue;
        }
        /* Sweeps go from the larger end. Upwards, they work on the transpose. */
        if (last < block) upwards = absolute(d[first]) < absolute(d[last]);
        block = first;
        const struct walk w = walk_of(d, e, first, last, upwards);
        const real least = split_or_estimate(w, end);
        if (least < 0) continue;
        if (sweeps-- == 0) return false;
        const ptrdiff_t corner = (end - 1) * w.way;
        const real shift =
            (real)n * BIDIAGONAL_TOLERANCE * least <= EPSILON / 2 * size
                ? 0
                : smaller_singular_value(w.d[corner], w.e[corner], w.d[corner + w.way]);
        if (shift <= square_root(EPSILON / 2) * absolute(w.d[0]))
            unshifted_sweep(w, end, upwards ? right : left, upwards ? left : right);
        else
            shifted_sweep(w, end, shift, upwards ? right : left, upwards ? left : right);
    }
    for (ptrdiff_t i = 0; i < n; i++)
        if (signbit(d[i])) d[i] = -d[i], rotate(right, i, i, -1, 0);
    return true;
}
