/* Part of spectral.c: for reductions that pass over the matrix once a step. A pass applies the last
 * step's update, and multiplies by this step's reflector while the columns are in registers (Van
 * Zee, van de Geijn, Quintana-Orti and Elizondo, "Families of algorithms for reducing a matrix to
 * condensed form"). Vectors are zero outside their rows. */
#pragma once
#include <pthread.h>

#include "kernels/spectral/reflections.h"
#include "threading/job.h"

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
    const scalar *panel; /* `deferred` columns of updates, in pairs, that A has not had */
    scalar *ahead;       /* the next column, with those */
    ptrdiff_t deferred, tasks, threads;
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
INLINE void take_column(const struct pass *pass, ptrdiff_t j, const scalar *column)
{
    const scalar s = conjugated(pass->s[j]), t = conjugated(pass->t[j]);
    EACH_VECTOR (i, pass->rows)
        store_vector(pass->u + i, updated(load_vector(column + i), load_vector(pass->p + i), s,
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
