/* Hermitian eigenproblems. An upper triangle is read backwards, as a lower one, which gives the
 * reflectors that the reference has for it. */
#include "lapack/spectral/band.h"
#include "lapack/spectral/strided.h"

INLINE struct strided backwards_if(bool wanted, struct dense a)
{
    return wanted ? (struct strided){at(a, a.m - 1, a.n - 1), a.m, a.n, -1, -a.ld}
                  : strided_of(a, false);
}

static void reverse(real *x, ptrdiff_t n)
{
    for (ptrdiff_t i = 0, j = n - 1; i < j; i++, j--) {
        const real old = x[i];
        x[i] = x[j];
        x[j] = old;
    }
}

static void reverse_rows(struct dense a)
{
    for (ptrdiff_t j = 0; j < a.n; j++)
        for (ptrdiff_t i = 0; i < a.m / 2; i++) exchange(at(a, i, j), at(a, a.m - 1 - i, j));
}

INLINE ptrdiff_t count_of(const struct eigenproblem *p) { return p->indices.to - p->indices.from; }

INLINE struct dense wanted_vectors(const struct eigenproblem *p)
{
    return (struct dense){p->vectors.data, p->a.n, count_of(p), p->vectors.ld};
}

/* Given all the values, of the matrix times `scale`, keeps those that are wanted. */
static void select_values(struct eigenproblem *p, real scale)
{
    if (p->selection == BY_VALUE) {
        p->indices = (struct range){0, 0};
        for (ptrdiff_t i = 0; i < p->a.n; i++) {
            p->indices.from += p->values[i] / scale <= p->above;
            p->indices.to += p->values[i] / scale <= p->up_to;
        }
        p->indices.to = max(p->indices.to, p->indices.from);
    }
    if (p->indices.from)
        memmove(p->values, p->values + p->indices.from, (size_t)count_of(p) * sizeof(real));
}

INLINE bool asks_for_bisection(const struct eigenproblem *p, const real *d, const real *e,
                               real scale)
{
    return p->tolerance > 0 && p->tolerance < EPSILON / 2 * tridiagonal_norm(p->a.n, d, e) / scale;
}

/* Finds the wanted values by bisection. */
static void bisect_values(struct eigenproblem *p, const real *d, const real *e, real scale)
{
    REAL_TYPED(mopa_bisect)(p->a.n, d, e, p->indices, p->values + p->indices.from);
    select_values(p, scale);
}

/* With memory. */

struct eigen_arrays {
    struct reduction reduction;
    struct condensed condensed;
    scalar *panel; /* for deferred updates, and then again with each pair of columns exchanged */
    real *d, *e, *scratch; /* for a selection: the tridiagonal matrix, and inverse iteration */
};

/* A triangle beyond the caches is only read at each step, which halves the traffic, and is updated
 * by a product after many. */
INLINE bool defers(ptrdiff_t n)
{
    return n > 2 * DEFERRED_STEPS &&
           n * n / 2 * (ptrdiff_t)sizeof(scalar) > mopa_tuning.eigen_defer_bytes;
}

static void tridiagonalise(struct context *context, const struct eigen_arrays *l)
{
    const struct reduction *const r = &l->reduction;
    if (r->chain) {
        TYPED(mopa_reduce_by_band)(context, r);
        return;
    }
    ptrdiff_t done = 0;
    while (defers(r->n - done)) {
        spectral_kernels()->tridiagonalise(r, done, l->panel);
        done += DEFERRED_STEPS;
        const struct dense a = corner((struct dense){r->a, r->n, r->n, r->ld}, done, done);
        const struct dense pairs = {l->panel + done, a.n, (ptrdiff_t)2 * DEFERRED_STEPS, r->ld},
                           exchanged = block(pairs, 0, pairs.n, a.n, pairs.n);
        for (ptrdiff_t c = 0; c < pairs.n; c++)
            memcpy(at(exchanged, 0, c ^ 1), at(pairs, 0, c), (size_t)a.n * sizeof(scalar));
        struct product update = product_of_dense(-1, pairs, PLAIN, exchanged, ADJOINT, 1, a);
        update.c_triangle.uplo = LOWER;
        note(context, mopa_multiply(&update));
    }
    spectral_kernels()->tridiagonalise(r, done, NULL);
}

INLINE void lay_out(struct eigen_arrays *l, struct arena *arena, const struct eigenproblem *p)
{
    const ptrdiff_t n = l->condensed.n = p->a.n;
    lay_out_reduction(&l->reduction, arena, n, n, false);
    lay_out_band(&l->reduction, arena, p->vectors.data ? count_of(p) : 0);
    lay_out_condensed(&l->condensed, arena, p->vectors.data, false,
                      p->selection == ALL_VALUES ? p->vectors : (struct dense){0});
    l->panel = take(arena, defers(n) ? l->reduction.ld * 4 * DEFERRED_STEPS : 0, sizeof(scalar));
    l->d = take(arena, n, sizeof(real));
    l->e = take(arena, n, sizeof(real));
    l->scratch = take(arena, p->selection == ALL_VALUES ? 0 : 4 * n, sizeof(real));
}

/* The reference solves an upper triangle's tridiagonal matrix from the other end, which decides the
 * vectors' signs. The matrix in `l` is kept. */
static bool divide_and_conquer(struct context *context, struct eigen_arrays *l, bool upper,
                               bool vectors)
{
    struct condensed *const c = &l->condensed;
    for (ptrdiff_t i = 0; i < c->n; i++) c->d[i] = l->d[upper ? c->n - 1 - i : i];
    for (ptrdiff_t i = 0; i < c->n - 1; i++) c->e[i] = l->e[upper ? c->n - 2 - i : i];
    real *const room = c->vectors[RIGHT];
    if (!vectors) c->vectors[RIGHT] = NULL;
    const bool converged = REAL_TYPED(mopa_solve_condensed)(c);
    c->vectors[RIGHT] = room;
    note(context, c->outcome);
    return converged;
}

/* Whether inverse iteration finds so many vectors sooner than divide and conquer finds all. */
INLINE bool is_few(ptrdiff_t count, ptrdiff_t n) { return n > LEAF_ORDER && count * 6 <= n; }

struct copying {
    const struct eigenproblem *p;
    const struct eigen_arrays *l;
};

INLINE void share_copies(const struct eigenproblem *p, const struct eigen_arrays *l,
                         ptrdiff_t columns, columns_fn *copy)
{
    share_columns(p->a.n * (ptrdiff_t)sizeof(scalar), columns, copy, &(struct copying){p, l});
}

/* Each of the columns gets the largest element of them all, in tau's place. */
static inline void copy_triangle(void *context, struct range columns)
{
    const struct copying *const c = context;
    const struct reduction *const r = &c->l->reduction;
    const struct dense a = {r->a, r->ld, r->n, r->ld};
    const struct strided from = backwards_if(c->p->upper, c->p->a);
    for (ptrdiff_t j = columns.from; j < columns.to; j++) {
        *at(a, j, j) = real_part(*element(from, j, j));
        for (ptrdiff_t i = j + 1; i < a.n; i++) *at(a, i, j) = *element(from, i, j);
    }
    const ptrdiff_t first = columns.from, count = columns.to - first;
    fill_matrix((struct dense){r->tau + first, count, 1, count},
                largest_of(block(a, first, first, a.m - first, count)));
}

static inline void copy_vectors(void *context, struct range columns)
{
    const struct eigenproblem *const p = ((const struct copying *)context)->p;
    const struct condensed *const c = &((const struct copying *)context)->l->condensed;
    for (ptrdiff_t j = columns.from, n = c->n; j < columns.to; j++) {
        const real *const from = c->vectors[RIGHT] + c->order[p->indices.from + j] * c->ld;
        scalar *const to = at(p->vectors, 0, j);
        for (ptrdiff_t i = 0; p->upper && i < n; i++) to[i] = from[n - 1 - i];
        for (ptrdiff_t i = 0; !p->upper && i < n; i++) to[i] = from[i];
    }
}

/* Leaves the wanted values, and the tridiagonal matrix's vectors in their place. */
static bool solve_tridiagonal(struct context *context, struct eigenproblem *p,
                              struct eigen_arrays *l, real scale)
{
    const ptrdiff_t n = p->a.n;
    const struct condensed *const c = &l->condensed;
    bool have_vectors = false;
    if (asks_for_bisection(p, l->d, l->e, scale) || count_of(p) * 16 <= n) {
        bisect_values(p, l->d, l->e, scale);
    } else {
        have_vectors = p->vectors.data && p->selection != BY_VALUE && !is_few(count_of(p), n);
        if (!divide_and_conquer(context, l, p->upper, have_vectors)) return false;
        for (ptrdiff_t i = 0; i < n; i++) p->values[i] = c->d[c->order[i]];
        select_values(p, scale);
    }
    const struct dense z = wanted_vectors(p);
    if (!z.data) return true;
    if (!have_vectors) {
        const struct basis vectors = basis_of(strided_of(z, false));
        if (is_few(z.n, n) &&
            REAL_TYPED(mopa_invert_shifts)(n, l->d, l->e, z.n, p->values, &vectors, l->scratch))
            return true;
        if (!divide_and_conquer(context, l, p->upper, true)) return false;
    }
    share_copies(p, l, z.n, copy_vectors);
    return true;
}

static enum ending solve_in_memory(struct context *context, struct eigenproblem *p,
                                   struct eigen_arrays *l, real *scale)
{
    const ptrdiff_t n = p->a.n;
    struct reduction *const r = &l->reduction;
    const struct dense padded = {start_reduction(context, r, &l->condensed).data, r->ld, n, r->ld};
    share_copies(p, l, n, copy_triangle);
    const real largest = largest_of((struct dense){r->tau, n, 1, n});
    if (!isfinite(largest)) return ending_for(largest);
    scale_matrix(padded, *scale = scale_for(largest));
    r->d = l->d, r->e = l->e;
    tridiagonalise(context, l);
    if (!solve_tridiagonal(context, p, l, *scale)) return NOT_CONVERGED;
    const struct dense z = wanted_vectors(p);
    if (!z.data) return SOLVED;
    apply_reduction(context, r, LEFT, PLAIN, z);
    if (p->upper) reverse_rows(z);
    return SOLVED;
}

/* Without memory. */

/* Where inverse iteration fails, each row of the vectors takes a QR iteration of its own. */
static bool iterate_by_rows(const struct eigenproblem *p, const real *d, const real *e,
                            real *scratch)
{
    const ptrdiff_t n = p->a.n;
    real *const values = scratch, *const joints = values + n;
    const struct strided row = {(scalar *)(joints + n), 1, n, 1, 1};
    const struct basis basis = basis_of(row);
    for (ptrdiff_t i = 0; i < n; i++) {
        memcpy(values, d, (size_t)n * sizeof(real));
        memcpy(joints, e, (size_t)(n - 1) * sizeof(real));
        for (ptrdiff_t j = 0; j < n; j++) row.data[j] = (real)(i == j);
        if (!real_kernels()->iterate_tridiagonal(n, values, joints, &basis)) return false;
        TYPED(mopa_sort_strided)(n, values, false, row, (struct strided){0});
        for (ptrdiff_t j = 0; j < count_of(p); j++)
            *at(p->vectors, i, j) = row.data[p->indices.from + j];
    }
    return true;
}

/* A selection has 6 n spare reals, besides tau. Otherwise there are only n - 1. */
static NOINLINE enum ending solve_in_place(struct eigenproblem *p, real *scale)
{
    const ptrdiff_t n = p->a.n;
    const struct strided a = backwards_if(p->upper, p->a);
    real largest = 0;
    for (ptrdiff_t j = 0; j < n; j++) {
        *element(a, j, j) = real_part(*element(a, j, j));
        const real own =
            largest_of(block(p->a, p->upper ? 0 : j, p->upper ? n - 1 - j : j, n - j, 1));
        if (!isfinite(own)) return ending_for(own);
        largest = greater(largest, own);
    }
    *scale = scale_for(largest);
    for (ptrdiff_t j = 0; j < n; j++)
        scale_matrix(block(p->a, p->upper ? 0 : j, j, p->upper ? j + 1 : n - j, 1), *scale);
    scalar *const tau = p->spare.scalars;
    real *const e = IS_COMPLEX ? p->spare.reals : (real *)(tau + n);
    real *const d = p->selection == ALL_VALUES ? p->values : e + n;
    const struct strided_q q = {a, tau, n - 1, 1};
    TYPED(mopa_tridiagonalise_strided)(a, d, e, tau);
    if (p->selection == ALL_VALUES) {
        const struct strided z = strided_of(wanted_vectors(p), false);
        const struct basis vectors = basis_of(z);
        if (z.data) TYPED(mopa_form_strided)(q, backwards_if(p->upper, wanted_vectors(p)));
        if (p->upper) reverse(d, n), reverse(e, n - 1);
        if (!real_kernels()->iterate_tridiagonal(n, d, e, &vectors)) return NOT_CONVERGED;
        TYPED(mopa_sort_strided)(n, d, false, z, (struct strided){0});
        return SOLVED;
    }
    bisect_values(p, d, e, *scale);
    const struct dense z = wanted_vectors(p);
    const struct basis vectors = basis_of(strided_of(z, false));
    if (!z.data) return SOLVED;
    if (!REAL_TYPED(mopa_invert_shifts)(n, d, e, z.n, p->values, &vectors, d + n) &&
        !iterate_by_rows(p, d, e, d + n))
        return NOT_CONVERGED;
    TYPED(mopa_apply_strided)(q, false, strided_of(z, false));
    if (p->upper) reverse_rows(z);
    return SOLVED;
}

/* Order 1, and a real matrix of order 2, need no reduction. */
INLINE enum ending solve_tiny(struct eigenproblem *p)
{
    const ptrdiff_t n = p->a.n;
    real d[2] = {real_part(*p->a.data), real_part(*at(p->a, n - 1, n - 1))};
    real e = n == 2 ? real_part(*at(p->a, !p->upper, p->upper)) : 0, z[2][2] = {{1, 0}, {0, 1}};
    if (!isfinite(d[0]) || !isfinite(d[1]) || !isfinite(e)) return MET_NAN;
    if (n == 2)
        real_kernels()->iterate_tridiagonal(
            2, d, &e, &(struct basis){z[0], 2, p->vectors.data ? 2 : 0, 1, 1});
    const bool swapped = d[1] < d[0];
    for (ptrdiff_t i = 0; i < n; i++) p->values[i] = d[i ^ swapped];
    select_values(p, 1);
    for (ptrdiff_t j = 0; p->vectors.data && j < count_of(p); j++)
        for (ptrdiff_t i = 0; i < n; i++)
            *at(p->vectors, i, j) = z[(p->indices.from + j) ^ swapped][i];
    return SOLVED;
}

static NOINLINE enum ending solve(struct context *context, struct eigenproblem *p)
{
    struct eigen_arrays l = {0};
    struct arena arena = arena_over(p->spare);
    struct memory memory;
    real scale = 1;
    lay_out(&l, &arena, p);
    const bool roomy = provide(context, &arena, &memory);
    if (roomy) lay_out(&l, &arena, p);
    const enum ending ending =
        roomy ? solve_in_memory(context, p, &l, &scale) : solve_in_place(p, &scale);
    mopa_release(memory.held);
    for (ptrdiff_t i = 0; ending == SOLVED && scale != 1 && i < count_of(p); i++)
        p->values[i] /= scale;
    return ending;
}

enum ending TYPED(mopa_eigen)(struct context *context, struct eigenproblem *p)
{
    if (p->selection != BY_INDEX) p->indices = (struct range){0, p->a.n};
    const enum ending ending = p->a.n * REALS <= 2 ? solve_tiny(p) : solve(context, p);
    if (ending == SOLVED) return SOLVED;
    if (p->selection == BY_VALUE) p->indices.to = p->indices.from;
    fill_values(p->values, count_of(p), (real)NAN);
    fill_matrix(wanted_vectors(p), (real)NAN);
    return ending;
}
