/* Part of level2.c: a *group* is four neighbouring columns, or one, each with a pointer of its
 * own, so that full, packed and band storage look alike. The rows that all its columns store make a
 * rectangle, which goes in vectors. The few others go one by one, each element repeated across a
 * vector, so that a result can multiply a column as it is. */
#pragma once
#include "kernels/vector/rings.h"

enum { GROUP = 4 };

/* What is done with each element a of column c in row i. */
enum work {
    SWEEP = 1,             /* y[i] += a t[c] */
    DOTS = 2,              /* sums[c] += a x[i] */
    MIRROR = SWEEP | DOTS, /* both, but the sums take the conjugate of a */
    RANK_1 = 4,            /* a += x[i] t[c] */
    RANK_2 = 8             /* a += x[i] t[c] + y[i] u[c] */
};

struct operands {
    const scalar *x;
    scalar *y; /* only SWEEP writes to it */
    ptrdiff_t incx, incy;
    bool conjugate;
    struct multiplier signs; /* of every multiplier that meets the matrix */
};

struct column_group {
    scalar *a[GROUP]; /* row i of column c is a[c][i]; only RANK_1 and RANK_2 write to it */
    struct multiplier t[GROUP], u[GROUP];
    vec sums[GROUP];
};

/* Only a single column may meet strided vectors. */
INLINE ptrdiff_t step_for(ptrdiff_t columns, ptrdiff_t inc) { return columns == 1 ? inc : 1; }

INLINE const scalar *x_at(const struct operands *v, ptrdiff_t columns, ptrdiff_t i)
{
    return v->x + i * step_for(columns, v->incx);
}

INLINE scalar *y_at(const struct operands *v, ptrdiff_t columns, ptrdiff_t i)
{
    return v->y + i * step_for(columns, v->incy);
}

INLINE vec reused(enum work work, vec a) { return work == MIRROR && SEGMENTS > 1 ? vec_pin(a) : a; }

/* All but the sums, for `count` rows in the columns `from` up to `to`: a piece, or RUN vectors. */
INLINE void change_rows(enum work work, const struct column_group *p, ptrdiff_t from, ptrdiff_t to,
                        ptrdiff_t i, ptrdiff_t count, const scalar *x, scalar *y)
{
    if (work == DOTS) return;
    const ptrdiff_t vectors = ceil_div(count, WIDTH);
    vec a[RUN][GROUP], xs[RUN], ys[RUN];
    UNROLLED
    for (ptrdiff_t u = 0; u < vectors; u++) {
        UNROLLED
        for (ptrdiff_t c = from; c < to; c++)
            a[u][c] = reused(work, load_repeated(p->a[c] + i + u * WIDTH, count));
        xs[u] = work & SWEEP ? vec_zero() : load_repeated(x + u * WIDTH, count);
        ys[u] = work == RANK_1 ? vec_zero() : load_repeated(y + u * WIDTH, count);
    }
    if (work & SWEEP) {
        UNROLLED
        for (ptrdiff_t u = 0; u < vectors; u++)
            store_piece(y + u * WIDTH, add_products(ys[u], to - from, a[u] + from, p->t + from),
                        count);
        return;
    }
    UNROLLED
    for (ptrdiff_t c = from; c < to; c++) {
        UNROLLED
        for (ptrdiff_t u = 0; u < vectors; u++) {
            const vec sum = multiply_add(xs[u], p->t[c], a[u][c]);
            store_piece(p->a[c] + i + u * WIDTH,
                        work == RANK_2 ? multiply_add(ys[u], p->u[c], sum) : sum, count);
        }
    }
}

INLINE void one_row(enum work work, ptrdiff_t columns, struct column_group *p,
                    const struct operands *v, ptrdiff_t from, ptrdiff_t to, ptrdiff_t i)
{
    if (work & DOTS) {
        const struct multiplier x =
            multiplier_from(load_repeated(x_at(v, columns, i), 1), v->signs);
        UNROLLED
        for (ptrdiff_t c = from; c < to; c++) {
            const vec a = load_repeated(p->a[c] + i, 1);
            p->sums[c] =
                multiply_add(work == MIRROR ? negate_parts(a, false, true) : a, x, p->sums[c]);
        }
    }
    change_rows(work, p, from, to, i, 1, x_at(v, columns, i), y_at(v, columns, i));
}

INLINE void whole_rows(enum work work, ptrdiff_t columns, const struct column_group *p,
                       const struct operands *v, struct rings *rings, ptrdiff_t i, ptrdiff_t count)
{
    const ptrdiff_t vectors = work & DOTS ? ceil_div(count, WIDTH) : 0;
    UNROLLED
    for (ptrdiff_t u = 0; u < vectors; u++) {
        const vec x = load_once(v->x + i + u * WIDTH, count);
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++)
            add_to_ring(rings, u * columns + c,
                        reused(work, load_once(p->a[c] + i + u * WIDTH, count)), x);
    }
    change_rows(work, p, 0, columns, i, count, v->x + i, v->y + i);
}

/* Rows i up to `end`, in every column. */
INLINE void rectangle(enum work work, ptrdiff_t columns, struct column_group *p,
                      const struct operands *v, ptrdiff_t i, ptrdiff_t end)
{
    if (columns == 1 && (end - i < GROUP || v->incx != 1 || v->incy != 1)) {
        ROLLED
        for (; i < end; i++) one_row(work, 1, p, v, 0, 1, i);
    }
    if (i >= end) return;
    struct rings rings = {0};
    /* Vectors of y keep their places from one group to the next. */
    for (int piece = GROUP; work != DOTS && piece < WIDTH; piece += GROUP) {
        if (!(i & (WIDTH - GROUP)) || i + GROUP > end) break;
        whole_rows(work, columns, p, v, &rings, i, GROUP);
        i += GROUP;
    }
    ROLLED
    for (const ptrdiff_t last = end - RUN * WIDTH; i <= last; i += RUN * WIDTH)
        whole_rows(work, columns, p, v, &rings, i, RUN * WIDTH);
    if (RUN > 1 && i + WIDTH <= end) whole_rows(work, columns, p, v, &rings, i, WIDTH), i += WIDTH;
    IN_PIECES(end - i, i, whole_rows(work, columns, p, v, &rings, i, COUNT));
    if (work & DOTS) {
        scalar sums[GROUP];
        sum_rings(&rings, columns, RUN, v->conjugate != (work == MIRROR), sums);
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++) p->sums[c] += load_repeated(sums + c, 1);
    }
}

INLINE bool is_zero(vec element) { return !vec_any(element != vec_zero()); }
