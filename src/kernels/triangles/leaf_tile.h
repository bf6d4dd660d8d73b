/* A few unknowns of a strip of trmm or trsm, summed in registers. Every lane does the same
 * arithmetic, so no bit depends on where the strips are cut. */
#pragma once
#include "kernels/triangles/leaf_strip.h"
#include "kernels/triangles/pivot.h"
#include "simd/arithmetic.h"

/* Lines of sums in a tile. A complex row has two: its multiples of T's real and imaginary parts. */
enum { SUMS = 6, ROWS = SUMS / REALS };

/* Rows of the triangle: element (r, l) is at[r * stride + l * step]. Strides count reals. */
struct triangle_rows {
    const real *at;
    ptrdiff_t stride, step;
};

/* Line l of strip s is at[l * next + s * apart]. */
struct strip_lines {
    real *at;
    ptrdiff_t next, apart;
};

/* The leaf as a lower triangle: an upper one is read backwards. */
struct lower_leaf {
    struct triangle_rows t;
    struct strip_lines x; /* the caller's if they are whole vectors there, or else the same as... */
    struct strip_lines saved; /* ...the lines that later rows read: solved, or not yet multiplied */
    ptrdiff_t strips;         /* that go through each tile's rows together */
    ptrdiff_t order;
    ptrdiff_t singles;          /* leading rows that are taken one at a time */
    real *panels;               /* the other rows, packed for each tile; or NULL */
    const struct pivot *pivots; /* if complex; NULL if some need all the care of quotient() */
    const real *ahead;          /* the next strip's columns, to prefetch; or NULL */
    ptrdiff_t ld;
    bool packed; /* the first strip has filled the panels */
    bool left, unit, conjugate;
    bool scaled, rotated; /* alpha is not 1; it is not real */
    real alpha, alpha_imag;
};

/* Adds an element of T times a line to a row's sums, or subtracts it. */
INLINE void add_product(vec sums[][VECTORS], const real *t, const vec *x, int vectors,
                        bool subtract)
{
    UNROLLED
    for (int part = 0; part < REALS; part++) {
        const vec factor = vec_splat(t[part]);
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[part][v] = vec_fma(subtract ? -x[v] : x[v], factor, sums[part][v]);
    }
}

INLINE void load_line(vec *line, const real *from, int vectors)
{
    UNROLLED
    for (ptrdiff_t v = 0; v < vectors; v++) line[v] = vec_load(from + v * LANES);
}

INLINE void scale_line(const struct lower_leaf *w, vec *line, int vectors)
{
    if (!w->scaled) return;
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        const vec x = line[v];
        line[v] = x * w->alpha;
        if (IS_COMPLEX && w->rotated) line[v] = plus_i_times(line[v], x * w->alpha_imag, 1);
    }
}

INLINE scalar element_at(const real *t, bool conjugate)
{
    return conjugated_if(conjugate, make_scalar(t[0], t[REALS - 1]));
}

static NOINLINE vec divided_with_care(vec x, scalar divisor)
{
    for (int i = 0; i < LANES; i += REALS) {
        const scalar q = quotient(make_scalar(x[i], x[i + REALS - 1]), divisor);
        x[i + REALS - 1] = imag_part(q);
        x[i] = real_part(q);
    }
    return x;
}

/* A true division, since the reciprocal of a tiny element overflows. */
INLINE vec divided(const struct lower_leaf *w, vec x, const real *t, ptrdiff_t i, bool single)
{
    if (!IS_COMPLEX) return x / vec_splat(*t);
    if (single && !w->pivots) return divided_with_care(x, element_at(t, w->conjugate));
    const struct pivot *pivot = &w->pivots[i];
    if (pivot->rotates) x = plus_i_times(x * pivot->re, x * pivot->im, 1);
    return x / vec_splat(pivot->divisor);
}

/* Finishes `rows` unknowns of a strip, whose lines are from x on and which depend on `depth` saved
 * ones. The last three arguments are constants. */
INLINE void finish_tile(const struct lower_leaf *w, struct triangle_rows t, real *x, real *saved,
                        ptrdiff_t depth, int rows, int vectors, bool solve)
{
    vec sums[SUMS][VECTORS], line[VECTORS];
    const ptrdiff_t next = w->x.next, next_saved = w->saved.next;
    const bool unit = w->unit;
    UNROLLED
    for (ptrdiff_t i = 0; i < rows * REALS; i++) {
        UNROLLED
        for (int v = 0; v < vectors; v++) sums[i][v] = vec_zero();
        if (i % REALS || !solve) continue;
        load_line(sums[i], x + i / REALS * next, vectors);
        scale_line(w, sums[i], vectors);
    }
    ROLLED
    for (ptrdiff_t l = depth; l > 0; l--, t.at += t.step, saved += next_saved) {
        load_line(line, saved, vectors);
        UNROLLED
        for (ptrdiff_t r = 0; r < rows; r++)
            add_product(sums + r * REALS, t.at + r * t.stride, line, vectors, solve);
    }
    UNROLLED
    for (ptrdiff_t r = 0; r < rows; r++, t.at += t.step, x += next, saved += next_saved) {
        const real *const diagonal = t.at + r * t.stride;
        if (!solve) load_line(line, x, vectors);
        if (!solve && !unit) add_product(sums + r * REALS, diagonal, line, vectors, false);
        vec *const sum = sums[r * REALS];
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++) {
            if (!solve && unit) sum[v] += line[v];
            if (IS_COMPLEX)
                sum[v] = plus_i_times(sum[v], sums[(r + 1) * REALS - 1][v], w->conjugate ? -1 : 1);
            if (solve && !unit) sum[v] = divided(w, sum[v], diagonal, depth + r, rows == 1);
            if (solve) line[v] = sum[v];
        }
        if (!solve) scale_line(w, sum, vectors);
        UNROLLED
        for (ptrdiff_t v = 0; v < vectors; v++) {
            vec_store(saved + v * LANES, line[v]);
            vec_store(x + v * LANES, sum[v]);
        }
        UNROLLED
        for (ptrdiff_t below = 1; below < rows; below++)
            if (below > r)
                add_product(sums + below * REALS, t.at + below * t.stride, line, vectors, solve);
    }
}
