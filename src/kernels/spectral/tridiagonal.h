/* Part of spectral.c: the reduction of a Hermitian matrix to tridiagonal form. */
#pragma once
#include "kernels/spectral/passes.h"
#include "kernels/vector/vector.h"

extern INTERNAL const struct vector_kernels VARIANT(mopa_vector);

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
