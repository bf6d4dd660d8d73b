/* Least squares, by the SVD and by QR. */
#include "lapack/spectral/tall.h"

INLINE struct dense top_rows(struct dense b, ptrdiff_t rows) { return block(b, 0, 0, rows, b.n); }
INLINE struct dense rows_from(struct dense b, ptrdiff_t row)
{
    return block(b, row, 0, b.m - row, b.n);
}

static void conjugate_matrix(struct dense a)
{
    for (ptrdiff_t j = 0; IS_COMPLEX && j < a.n; j++)
        for (ptrdiff_t i = 0; i < a.m; i++) *at(a, i, j) = conjugated(*at(a, i, j));
}

/* B holds a solution over its residuals, of a problem whose matrix and right side were multiplied
 * by these powers of two. Their quotient may be out of range. */
static void undo_scales(struct dense b, ptrdiff_t unknowns, real a_scale, real b_scale)
{
    if (a_scale == 1 && b_scale == 1) return;
    for (ptrdiff_t j = 0; j < b.n; j++)
        for (ptrdiff_t i = 0; i < b.m; i++) {
            const int exponent =
                (i < unknowns ? ilogb((double)a_scale) : 0) - ilogb((double)b_scale);
            real *const parts = (real *)at(b, i, j);
            for (int part = 0; part < REALS; part++)
                parts[part] = (real)scalbn((double)parts[part], exponent);
        }
}

static ptrdiff_t rank_of(ptrdiff_t n, const real *values, real cutoff)
{
    ptrdiff_t rank = 0;
    while (rank < n && values[rank] > cutoff * values[0]) rank++;
    return rank;
}

struct gelsd_arrays {
    struct tall tall;
    real *d, *e;          /* the bidiagonal matrix, kept */
    real *parts, *middle; /* some columns of B, and of their product with one side's vectors */
};

enum { CHUNK_COLUMNS = 96 / REALS };

INLINE void lay_out(struct gelsd_arrays *l, struct arena *arena, struct dense a, ptrdiff_t columns)
{
    const ptrdiff_t n = min(a.m, a.n), chunk = n * min(columns, CHUNK_COLUMNS) * REALS;
    lay_out_tall(&l->tall, arena, a, true, columns);
    lay_out_condensed(&l->tall.condensed, arena, true, true,
                      l->tall.qr.data == a.data ? (struct dense){0} : a);
    l->d = take(arena, n, sizeof(real));
    l->e = take(arena, n, sizeof(real));
    l->parts = take(arena, chunk, sizeof(real));
    l->middle = take(arena, chunk, sizeof(real));
}

/* With full rank, no vectors are needed: X is divided by the bidiagonal matrix or its transpose. */
static void substitute(const struct gelsd_arrays *l, struct dense x)
{
    const ptrdiff_t n = x.m, way = l->tall.adjoint ? 1 : -1;
    for (ptrdiff_t j = 0; j < x.n; j++) {
        scalar *const column = at(x, 0, j);
        for (ptrdiff_t step = 0, i = way > 0 ? 0 : n - 1; step < n; step++, i += way)
            column[i] =
                (step ? column[i] - l->e[i - (way > 0)] * column[i - way] : column[i]) / l->d[i];
    }
}

/* to = Q from, or Q' from, for a side's real vectors Q and `count` real columns. */
static void multiply(struct context *context, const struct condensed *c, int side, bool transpose,
                     const real *from, real *to, ptrdiff_t count)
{
    const struct view q = {c->vectors[side], transpose ? c->ld : 1, transpose ? 1 : c->ld};
    const struct product product = {.gemm = {c->n, count, c->n, q, {from, c->n, 1}, to, c->n, 1, 0},
                                    .type = real_type(TYPE)};
    note(context, mopa_multiply(&product));
}

/* X is multiplied by the pseudo-inverse, with its real and imaginary parts as columns of their own.
 */
static void pseudo_invert(struct context *context, const struct gelsd_arrays *l, const real *values,
                          ptrdiff_t rank, struct dense x)
{
    const struct condensed *const c = &l->tall.condensed;
    const int in = l->tall.adjoint ? RIGHT : LEFT;
    const ptrdiff_t n = c->n;
    for (ptrdiff_t first = 0; first < x.n; first += CHUNK_COLUMNS) {
        const ptrdiff_t count = min(CHUNK_COLUMNS, x.n - first) * REALS;
        for (ptrdiff_t j = 0; j < count; j++)
            for (ptrdiff_t i = 0; i < n; i++)
                l->parts[i + j * n] = ((real *)at(x, i, first + j / REALS))[j % REALS];
        multiply(context, c, in, true, l->parts, l->middle, count);
        for (ptrdiff_t j = 0; j < count; j++)
            for (ptrdiff_t i = 0; i < n; i++) {
                real *const y = l->middle + ranked(c, i) + j * n;
                *y = i < rank ? *y / values[i] : 0;
            }
        multiply(context, c, !in, false, l->middle, l->parts, count);
        for (ptrdiff_t j = 0; j < count; j++)
            for (ptrdiff_t i = 0; i < n; i++)
                ((real *)at(x, i, first + j / REALS))[j % REALS] = l->parts[i + j * n];
    }
}

/* These two return the rank, or -1 if an iteration did not converge. */
static ptrdiff_t solve_in_memory(struct context *context, const struct svd *p,
                                 struct gelsd_arrays *l, real largest, struct dense b, real cutoff)
{
    struct tall *const t = &l->tall;
    struct condensed *const c = &t->condensed;
    const size_t bytes = (size_t)c->n * sizeof(real);
    TYPED(mopa_reduce_tall)(context, t, p->a, largest);
    memcpy(l->d, c->d, bytes);
    memcpy(l->e, c->e, bytes - sizeof(real));
    struct condensed values = *c;
    values.vectors[RIGHT] = values.vectors[LEFT] = NULL;
    values.relative =
        cutoff < 16 * EPSILON; /* or divide and conquer's errors would count as rank */
    if (!REAL_TYPED(mopa_solve_condensed)(&values)) return -1;
    for (ptrdiff_t j = 0; j < c->n; j++) p->values[j] = c->d[ranked(c, j)];
    const ptrdiff_t rank = rank_of(c->n, p->values, cutoff);
    if (b.n == 0) return rank;
    const struct dense x = top_rows(b, c->n), longer = top_rows(b, t->reduction.m);
    if (t->qr.data && !t->adjoint) apply_reflectors(context, t->qr, t->qr_tau, ADJOINT, b);
    apply_reduction(context, &t->reduction, t->adjoint ? RIGHT : LEFT, ADJOINT,
                    t->adjoint ? x : longer);
    bool invertible = rank == c->n;
    for (ptrdiff_t j = 0; j < c->n; j++) invertible &= l->d[j] != 0;
    if (invertible) {
        substitute(l, x);
    } else {
        memcpy(c->d, l->d, bytes);
        memcpy(c->e, l->e, bytes - sizeof(real));
        if (!REAL_TYPED(mopa_solve_condensed)(c)) return -1;
        note(context, c->outcome);
        pseudo_invert(context, l, p->values, rank, x);
    }
    apply_reduction(context, &t->reduction, t->adjoint ? LEFT : RIGHT, PLAIN,
                    t->adjoint ? longer : x);
    if (t->qr.data && t->adjoint) apply_reflectors(context, t->qr, t->qr_tau, PLAIN, b);
    return rank;
}

/* The iteration rotates B's rows on one side, and on the other vectors that are formed in A. */
static NOINLINE ptrdiff_t solve_in_place(const struct svd *p, real scale, struct dense b,
                                         real cutoff)
{
    const ptrdiff_t n = min(p->a.m, p->a.n), unknowns = p->a.n;
    const int in = p->a.m < p->a.n ? RIGHT : LEFT;
    const struct tall_in_place t = reduce_in_place(p, scale);
    struct strided sides[2];
    sides[in] = strided_of(top_rows(b, n), true);
    const struct strided v = sides[!in] = strided_of(block(p->a, 0, 0, n, unknowns), true);
    TYPED(mopa_apply_strided)(t.sides[in], true, strided_of(top_rows(b, p->a.m), false));
    TYPED(mopa_form_strided)(t.sides[!in], v);
    if (!iterate_in_place(n, p->values, t.e, sides)) return -1;
    const ptrdiff_t rank = rank_of(n, p->values, cutoff);
    scalar *const y = p->spare.scalars;
    for (ptrdiff_t j = 0; j < b.n; j++) {
        for (ptrdiff_t l = 0; l < rank; l++) y[l] = *at(b, l, j) / p->values[l];
        for (ptrdiff_t i = 0; i < unknowns; i++) {
            scalar sum = 0;
            for (ptrdiff_t l = 0; l < rank; l++) sum += times(conjugated(*element(v, i, l)), y[l]);
            *at(b, i, j) = sum;
        }
    }
    return rank;
}

enum ending TYPED(mopa_gelsd)(struct context *context, const struct svd *p, struct dense b,
                              real cutoff, ptrdiff_t *rank)
{
    const real largest = largest_of(p->a), scale = scale_for(largest);
    enum ending ending = ending_for(largest);
    *rank = 0;
    if (ending != SOLVED || largest == 0) {
        fill_matrix(b, ending == SOLVED ? 0 : (real)NAN);
        fill_values(p->values, min(p->a.m, p->a.n), ending == SOLVED ? 0 : (real)NAN);
        return ending;
    }
    const real b_scale = b.n ? scale_for(largest_of(top_rows(b, p->a.m))) : 1;
    fill_matrix(rows_from(b, p->a.m), 0);
    scale_matrix(b, b_scale);
    struct gelsd_arrays l = {0};
    struct arena arena = arena_over(p->spare);
    struct memory memory;
    lay_out(&l, &arena, p->a, b.n);
    const bool roomy = provide(context, &arena, &memory);
    if (roomy) lay_out(&l, &arena, p->a, b.n);
    const ptrdiff_t found = roomy ? solve_in_memory(context, p, &l, largest, b, cutoff)
                                  : solve_in_place(p, scale, b, cutoff);
    mopa_release(memory.held);
    if (found < 0) ending = NOT_CONVERGED;
    *rank = max(found, 0);
    finish_values(p, ending, scale);
    undo_scales(b, p->a.n, scale, b_scale);
    return ending;
}

/* gels. */

/* QR itself is safe, so only what is near the ends of the range is scaled. */
INLINE real extreme_scale(real largest)
{
    const real least = LEAST_NORMAL / EPSILON;
    return isless(largest, least) || isgreater(largest, 1 / least) ? scale_for(largest) : 1;
}

/* Multiplies B by the Q of A's tall form, whose reflectors are in `qr`. If that has no data, they
 * are A's rows, conjugated. */
static void apply_q(struct context *context, struct dense a, struct dense qr, const scalar *tau,
                    unsigned is, struct dense b)
{
    if (qr.data) {
        apply_reflectors(context, qr, tau, is, b);
        return;
    }
    conjugate_matrix(b);
    TYPED(mopa_apply_strided)((struct strided_q){strided_of(a, true), tau, a.m, 0}, is == ADJOINT,
                              strided_of(b, false));
    conjugate_matrix(b);
}

ptrdiff_t TYPED(mopa_gels)(struct context *context, struct dense a, bool adjoint, struct dense b,
                           scalar *tau)
{
    const ptrdiff_t n = min(a.m, a.n), equations = adjoint ? a.n : a.m;
    const bool wide = a.m < a.n;
    const real largest = largest_of(a), a_scale = extreme_scale(largest);
    if (largest == 0) {
        fill_matrix(b, 0);
        return 0;
    }
    const real b_scale = extreme_scale(largest_of(top_rows(b, equations)));
    scale_matrix(a, a_scale);
    scale_matrix(top_rows(b, equations), b_scale);
    struct dense qr = a;
    struct memory memory;
    memory.held = NULL;
    if (wide) {
        const ptrdiff_t ld = a.n > 2 * STACK_ORDER ? spread(a.n) : a.n;
        struct arena arena = {.used = ld * n * (ptrdiff_t)sizeof(scalar)};
        qr = (struct dense){provide(context, &arena, &memory) ? (scalar *)arena.block : NULL, a.n,
                            n, ld};
        if (qr.data) copy_matrix(qr, a, true);
    }
    if (qr.data) geqrf(context, qr, tau);
    if (qr.data && wide) copy_matrix(a, qr, true);
    for (ptrdiff_t j = 0; !qr.data && j < n; j++) {
        /* The transpose's reflectors are the conjugates of the adjoint's. */
        tau[j] = TYPED(mopa_eliminate_column)(rest_of(strided_of(a, true), j, j));
    }
    const struct dense triangle = block(a, 0, 0, n, n);
    const ptrdiff_t info = first_zero(triangle);
    if (adjoint == wide) apply_q(context, a, qr, tau, ADJOINT, b);
    if (!info)
        trsm(context, triangle, (wide ? PLAIN : IS_UPPER) | (adjoint ? ADJOINT : PLAIN),
             top_rows(b, n));
    if (!info && adjoint != wide) {
        fill_matrix(rows_from(b, n), 0);
        apply_q(context, a, qr, tau, PLAIN, b);
    }
    mopa_release(memory.held);
    if (!info) undo_scales(b, adjoint ? a.m : a.n, a_scale, b_scale);
    return info;
}
