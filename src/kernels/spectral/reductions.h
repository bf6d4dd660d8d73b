/* Part of spectral.c: reductions that pass over the matrix once a step. A pass applies the last
 * step's update, and multiplies by this step's reflector while the columns are in registers (Van
 * Zee, van de Geijn, Quintana-Orti and Elizondo, "Families of algorithms for reducing a matrix to
 * condensed form"). Vectors are zero outside their rows, so all loops take whole SIMD vectors. */
#pragma once
#include <math.h>
#include <pthread.h>

#include "kernels/factor/factor.h"
#include "kernels/spectral/spectral.h"
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"
#include "threading/job.h"

extern INTERNAL const struct factor_kernels VARIANT(mopa_factors);
extern INTERNAL const struct vector_kernels VARIANT(mopa_vector);

/* A pass takes COLUMNS at a time, whose dot products are four reals. */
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

/* Adds to the parts of x^H u, for column c of a pass. */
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

/* Which threads have helped with a reduction, and which shares of this pass they have taken. */
struct claims {
    atomic_uintptr_t seats[MOST_PASS_TASKS];
    alignas(LONGEST_LINE) _Atomic uint64_t taken;
};

static void seat_caller(struct claims *claims)
{
    for (int i = 0; i < MOST_PASS_TASKS; i++)
        atomic_init(&claims->seats[i], i ? 0 : (uintptr_t)pthread_self());
}

/* A step of either reduction. The update that is still to be applied is A -= p s^H + q t^H. */
struct pass {
    scalar *a;
    ptrdiff_t ld, apart; /* between columns, and between the tasks' sums */
    struct range rows, columns;
    scalar *p, *q, *s, *t;
    scalar *u, tau;      /* this step's reflector from the left */
    scalar *dots, *sums; /* along the columns, and along the rows */
    ptrdiff_t tasks, threads;
    struct claims *claims;
};

/* A thread returns to the same columns in each pass, and takes others' only when those are done:
 * moving them between cores would cost more than the pass. */
static NOINLINE ptrdiff_t claim_share(struct claims *claims, ptrdiff_t shares, ptrdiff_t threads,
                                      bool backwards)
{
    const uintptr_t self = (uintptr_t)pthread_self();
    ptrdiff_t seat = 0;
    for (; seat < MOST_PASS_TASKS - 1; seat++) {
        uintptr_t holder = claims->seats[seat];
        if (holder == self ||
            (!holder && atomic_compare_exchange_strong(&claims->seats[seat], &holder, self)))
            break;
    }
    const ptrdiff_t start = (seat % threads + backwards) * shares / threads;
    for (ptrdiff_t i = 0;; i++) {
        const ptrdiff_t share = (backwards ? start + shares - 1 - i : start + i) % shares;
        const uint64_t bit = UINT64_C(1) << share;
        if (!(claims->taken & bit) && !(atomic_fetch_or(&claims->taken, bit) & bit)) return share;
    }
}

/* Every other pass goes backwards, and so starts with what the last left in the cache. */
INLINE ptrdiff_t share_of(const struct pass *pass, ptrdiff_t task)
{
    const bool backwards = pass->columns.from % 2;
    if (pass->threads > 1) return claim_share(pass->claims, pass->tasks, pass->threads, backwards);
    return backwards ? pass->tasks - 1 - task : task;
}

INLINE void run_pass(struct pass *pass, ptrdiff_t elements, int threads, task_fn *run)
{
    pass->tasks = tasks_of_pass(elements);
    pass->threads = clamp(pass->tasks / 2, 1, threads);
    if (pass->threads > 1) pass->claims->taken = 0;
    mopa_parallel((int)pass->threads, pass->tasks, run, pass);
}

/* The tasks' sums for one vector of rows, which it clears for the next pass. */
INLINE vec collect_sums(const struct pass *pass, ptrdiff_t i)
{
    vec sum = vec_zero();
    for (ptrdiff_t task = 0; task < pass->tasks; task++, i += pass->apart) {
        sum += load_vector(pass->sums + i);
        store_vector(pass->sums + i, vec_zero());
    }
    return sum;
}

/* Brings column j up to date, in u. */
INLINE void take_column(const struct pass *pass, ptrdiff_t j)
{
    const scalar s = conjugated(pass->s[j]), t = conjugated(pass->t[j]);
    EACH_VECTOR (i, pass->rows)
        store_vector(pass->u + i,
                     updated(load_vector(pass->a + j * pass->ld + i), load_vector(pass->p + i), s,
                             load_vector(pass->q + i), t));
}

/* What a pass holds in registers for its COLUMNS. */
struct group {
    scalar s[COLUMNS], t[COLUMNS];
    struct multiplier factors[COLUMNS]; /* of the columns that it adds to the sums */
    vec dots[4];
};

INLINE void start_group(struct group *g, const struct pass *pass, ptrdiff_t j,
                        const scalar *factors)
{
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) {
        g->s[c] = conjugated(pass->s[j + c]);
        g->t[c] = conjugated(pass->t[j + c]);
        g->factors[c] = multiplier_of(factors[c], false);
    }
    UNROLLED
    for (int c = 0; c < 4; c++) g->dots[c] = vec_zero();
}

INLINE void load_rows(const struct pass *pass, const scalar *a, ptrdiff_t i, vec x[COLUMNS])
{
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) x[c] = vec_pin(load_vector(a + c * pass->ld + i));
}

/* Updates a vector of each column, and leaves them in x. */
INLINE void update_rows(const struct group *g, const struct pass *pass, scalar *a, ptrdiff_t i,
                        vec x[COLUMNS])
{
    const vec p = vec_pin(load_vector(pass->p + i)), q = vec_pin(load_vector(pass->q + i));
    UNROLLED
    for (int c = 0; c < COLUMNS; c++)
        x[c] = updated(load_vector(a + c * pass->ld + i), p, g->s[c], q, g->t[c]);
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) store_vector(a + c * pass->ld + i, x[c]);
}

INLINE void add_dots(struct group *g, const vec x[COLUMNS], const scalar *u)
{
    const vec rows = vec_pin(load_vector(u));
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) add_dot(g->dots, c, x[c], rows);
}

INLINE void add_columns(const struct group *g, const vec x[COLUMNS], scalar *sums)
{
    store_vector(sums, add_products(load_vector(sums), COLUMNS, x, g->factors));
}

/* Tridiagonal form. */

/* How much each lane counts in a product with the lower triangle and its mirror image, if element
 * `diagonal` of the vector is on the diagonal. */
INLINE vec triangle_weights(ptrdiff_t diagonal)
{
#define FOUR(x) x, x, x, x
    static const real weights[36] = {[16] = (real)0.5, !IS_COMPLEX, 1, 1, FOUR(FOUR(1))};
    return vec_load(weights + 16 - diagonal * REALS);
}

/* Shares of a triangle have equal areas. */
INLINE ptrdiff_t triangle_cut(struct range columns, ptrdiff_t share, ptrdiff_t shares)
{
    if (share == 0) return columns.from & -COLUMNS;
    if (share == shares) return columns.to;
    const real left = square_root((real)(shares - share) / (real)shares);
    return (columns.to - (ptrdiff_t)(left * (real)(columns.to - columns.from))) & -COLUMNS;
}

/* dots + sums = A u */
INLINE void hermitian_pass(const struct pass pass, ptrdiff_t task, bool updates)
{
    const ptrdiff_t share = share_of(&pass, task),
                    end = triangle_cut(pass.columns, share + 1, pass.tasks);
    scalar *const sums = pass.sums + share * pass.apart;
    for (ptrdiff_t j = triangle_cut(pass.columns, share, pass.tasks); j < end; j += COLUMNS) {
        scalar *const a = pass.a + j * pass.ld;
        struct group g;
        vec x[COLUMNS];
        start_group(&g, &pass, j, pass.u + j);
        ptrdiff_t i = j & -GRAIN;
        UNROLLED
        for (int v = 0; v < GRAIN / WIDTH; v++, i += WIDTH) {
            updates ? update_rows(&g, &pass, a, i, x) : load_rows(&pass, a, i, x);
            UNROLLED
            for (int c = 0; c < COLUMNS; c++) x[c] *= triangle_weights(j + c - i);
            add_dots(&g, x, pass.u + i);
            add_columns(&g, x, sums + i);
        }
        for (; i < pass.rows.to; i += WIDTH) {
            updates ? update_rows(&g, &pass, a, i, x) : load_rows(&pass, a, i, x);
            add_dots(&g, x, pass.u + i);
            add_columns(&g, x, sums + i);
        }
        finish_dots(g.dots, pass.dots + j);
    }
}

static void updating_pass(void *pass, ptrdiff_t task)
{
    hermitian_pass(*(const struct pass *)pass, task, true);
}
static void reading_pass(void *pass, ptrdiff_t task)
{
    hermitian_pass(*(const struct pass *)pass, task, false);
}

/* Subtracts the deferred updates' product with u from x, from row j on. If u is NULL, it subtracts
 * their column j. */
static void catch_up(const struct reduction *r, const scalar *panel, ptrdiff_t count, ptrdiff_t j,
                     const scalar *u, scalar *x)
{
    const struct columns p = {r->n - j, count, panel + j, r->ld, IS_COMPLEX && u};
    scalar products[2 * DEFERRED_STEPS], factors[2 * DEFERRED_STEPS];
    if (u) VARIANT(mopa_vector).dots(&p, 0, u + j, products);
    for (ptrdiff_t c = 0; c < count; c++)
        factors[c ^ 1] = u ? products[c] : conjugated(p.a[c * p.lda]);
    VARIANT(mopa_vector)
        .combine(&(struct columns){p.m, p.n, p.a, p.lda, false}, FEW_COLUMNS, pass(-1), factors, 1,
                 pass(1), x + j);
}

/* With y = A u, the update is by u and w = tau y - |tau|^2 (u^H y) u / 2. */
static void tridiagonalise(const struct reduction *r, ptrdiff_t first, scalar *panel)
{
    HOLD_SIGNALS_IF(r->threads > 1);
    struct claims claims;
    if (r->threads > 1) seat_caller(&claims);
    const ptrdiff_t n = r->n, apart = r->ld + LINE_ELEMENTS;
    scalar *const p = r->scratch, *const q = p + apart, *const u = q + apart;
    struct pass pass = {.claims = &claims,
                        .a = r->a,
                        .ld = r->ld,
                        .apart = apart,
                        .p = p,
                        .q = q,
                        .s = q,
                        .t = p,
                        .u = u,
                        .dots = u + apart,
                        .sums = u + 2 * apart};
    for (ptrdiff_t j = first; !panel || j < first + DEFERRED_STEPS; j++) {
        const ptrdiff_t deferred = panel ? 2 * (j - first) : 0;
        scalar *const v = panel ? panel + deferred * r->ld : p, *const w = panel ? v + r->ld : q;
        pass.rows = rows_between(j, n);
        pass.columns = (struct range){j + 1, n};
        take_column(&pass, j);
        if (deferred) catch_up(r, panel, deferred, j, NULL, u);
        r->d[j] = real_part(u[j]);
        if (j == n - 1) return;
        const struct reflector h = make_reflector(u, j + 1, n, pass.rows, r->negligible);
        r->e[j] = h.beta;
        r->tau[j] = h.tau;
        run_pass(&pass, (n - j) * (n - j) / 2, r->threads, panel ? reading_pass : updating_pass);
        if (deferred) catch_up(r, panel, deferred, j, u, pass.dots);
        vec products = vec_zero();
        EACH_VECTOR (i, pass.rows) {
            const vec y = keep_after(collect_sums(&pass, i) + load_vector(pass.dots + i), j - i);
            products = vec_fma(y, load_vector(u + i), products);
            store_vector(w + i, y);
        }
        const vec along =
            vec_splat(real_part(times(h.tau, conjugated(h.tau))) / -2 * vec_sum(products));
        EACH_VECTOR (i, pass.rows) {
            const vec x = load_vector(u + i);
            store_vector(w + i, vec_fma(x, along, times_scalar(load_vector(w + i), h.tau)));
            store_vector(v + i, x);
            store_vector(r->a + j * r->ld + i, x);
        }
    }
}

/* Bidiagonal form. */

/* The new s is tau A^H u. The new t is the adjoint of the first row after that reflection, and the
 * sums are A t: all that the reflector from the right needs, though t is not yet scaled. A group of
 * columns joins the sums while the next one streams in. */
static void general_pass(void *context, ptrdiff_t task)
{
    const struct pass pass = *(const struct pass *)context;
    const ptrdiff_t share = share_of(&pass, task), row = pass.columns.from - 1;
    const ptrdiff_t length = pass.columns.to - pass.columns.from;
    const ptrdiff_t each =
        pass.tasks == 1 ? length : round_up(ceil_div(length, pass.tasks), COLUMNS);
    const ptrdiff_t first = row + 1 + share * each, end = min(first + each, pass.columns.to);
    scalar *const sums = pass.sums + share * pass.apart, factors[COLUMNS] = {0};
    if (first >= end) return;
    const scalar *before = pass.a + first * pass.ld;
    struct group g;
    vec x[COLUMNS];
    for (ptrdiff_t j = first; j < end; j += COLUMNS) {
        scalar *const a = pass.a + j * pass.ld, dots[COLUMNS];
        start_group(&g, &pass, j, factors);
        EACH_VECTOR (i, pass.rows) {
            load_rows(&pass, before, i, x);
            add_columns(&g, x, sums + i);
            update_rows(&g, &pass, a, i, x);
            add_dots(&g, x, pass.u + i);
        }
        finish_dots(g.dots, dots);
        UNROLLED
        for (int c = 0; c < COLUMNS; c++) {
            const scalar s = pass.s[j + c] = times(pass.tau, dots[c]);
            pass.t[j + c] = factors[c] = conjugated(a[c * pass.ld + row]) - s;
        }
        before = a;
    }
    UNROLLED
    for (int c = 0; c < COLUMNS; c++) g.factors[c] = multiplier_of(factors[c], false);
    EACH_VECTOR (i, pass.rows) {
        load_rows(&pass, before, i, x);
        add_columns(&g, x, sums + i);
    }
}

/* q = A t, once t has become the reflector h. */
INLINE void finish_product(const struct pass *pass, struct reflector h)
{
    const scalar *const first = pass->a + pass->columns.from * pass->ld;
    EACH_VECTOR (i, pass->rows) {
        const vec sum = vec_fma(load_vector(first + i), vec_splat(-h.beta), collect_sums(pass, i));
        store_vector(pass->q + i, times_scalar(sum, h.scale));
    }
    if (h.scale != 0 || h.tau == 0) return;
    /* The sums may have underflowed, or be of a row or a matrix that has changed since. */
    for (ptrdiff_t j = pass->columns.from; j < pass->columns.to; j++)
        EACH_VECTOR (i, pass->rows)
            store_vector(pass->q + i,
                         multiply_add(load_vector(pass->a + j * pass->ld + i),
                                      multiplier_of(pass->t[j], false), load_vector(pass->q + i)));
}

/* Applies the left reflector at once, and not in the next pass. The right one then meets the zeros
 * that this leaves, so a small matrix of low rank keeps exact ones, as in the reference. */
static void reflect_now(const struct pass *pass)
{
    for (ptrdiff_t j = pass->columns.from; j < pass->columns.to; j++) {
        scalar *const a = pass->a + j * pass->ld;
        const struct multiplier s = multiplier_of(-conjugated(pass->s[j]), false);
        EACH_VECTOR (i, pass->rows)
            store_vector(a + i, multiply_add(load_vector(pass->u + i), s, load_vector(a + i)));
        pass->s[j] = 0;
    }
}

static void bidiagonalise(const struct reduction *r)
{
    HOLD_SIGNALS_IF(r->threads > 1);
    struct claims claims;
    if (r->threads > 1) seat_caller(&claims);
    const ptrdiff_t m = r->m, n = r->n, apart = r->ld + LINE_ELEMENTS;
    scalar *const p = r->scratch, *const q = p + apart, *const s = q + apart, *const t = s + apart;
    struct pass pass = {.claims = &claims,
                        .a = r->a,
                        .ld = r->ld,
                        .apart = apart,
                        .p = p,
                        .q = q,
                        .s = s,
                        .t = t,
                        .u = t + apart,
                        .sums = t + 2 * apart};
    for (ptrdiff_t j = 0;; j++) {
        pass.rows = rows_between(j, m);
        pass.columns = (struct range){j + 1, n};
        take_column(&pass, j);
        const struct reflector left = make_reflector(pass.u, j, m, pass.rows, r->negligible);
        r->d[j] = left.beta;
        r->tau[j] = pass.tau = left.tau;
        EACH_VECTOR (i, pass.rows) store_vector(r->a + j * r->ld + i, load_vector(pass.u + i));
        if (j == n - 1) return;
        run_pass(&pass, (m - j) * (n - j), r->threads, general_pass);

        const struct range across = rows_between(j + 1, n);
        struct reflector right = make_reflector(t, j + 1, n, across, r->negligible);
        if (j == 0 && r->keeps_zeros) reflect_now(&pass), right.scale = 0;
        r->e[j] = right.beta;
        r->right_tau[j] = right.tau;
        vec parts[4] = {0};
        EACH_VECTOR (i, across) {
            add_dot(parts, 0, load_vector(s + i), load_vector(t + i));
            store_vector(r->right + j * r->ld + i, load_vector(t + i));
        }
        const scalar overlap = first_element(two_sums(parts[0], parts[1]));
        finish_product(&pass, right);
        EACH_VECTOR (i, pass.rows) {
            const vec u = load_vector(pass.u + i);
            const vec product = minus_product(load_vector(q + i), u, times_i(u), overlap);
            store_vector(q + i, times_scalar(product, right.tau));
            store_vector(p + i, u);
        }
    }
}
