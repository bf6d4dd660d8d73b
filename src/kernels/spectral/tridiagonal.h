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
INLINE void hermitian_pass(const struct pass pass, ptrdiff_t share, bool updates)
{
    const ptrdiff_t end = triangle_cut(pass.columns, share + 1, pass.tasks);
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
    hermitian_pass(*(const struct pass *)pass, share_of(pass, task), true);
}

/* x -= P factors, for some rows and columns of the panel P. */
INLINE void subtract_panel(const struct pass *step, struct range rows, struct range columns,
                           const scalar *factors, scalar *x)
{
    const struct columns p = {rows.to - rows.from, columns.to - columns.from,
                              step->panel + rows.from + columns.from * step->ld, step->ld, false};
    VARIANT(mopa_vector).combine(&p, FEW_COLUMNS, pass(-1), factors, 1, pass(1), x + rows.from);
}

/* Besides its columns of A, a share takes some pairs of the panel for their product with u, and
 * some rows of it for the next column. */
static void reading_pass(void *context, ptrdiff_t task)
{
    const struct pass *const pass = context;
    const ptrdiff_t share = share_of(pass, task), next = pass->columns.from, end = pass->columns.to;
    hermitian_pass(*pass, share, false);
    scalar products[2 * DEFERRED_STEPS], factors[2 * DEFERRED_STEPS];
    const struct range pairs = {pass->deferred / 2 * share / pass->tasks * 2,
                                pass->deferred / 2 * (share + 1) / pass->tasks * 2};
    if (pairs.from < pairs.to) {
        const struct columns p = {end - next, pairs.to - pairs.from,
                                  pass->panel + next + pairs.from * pass->ld, pass->ld, IS_COMPLEX};
        VARIANT(mopa_vector).dots(&p, 0, pass->u + next, products);
        for (ptrdiff_t c = 0; c < p.n; c++) factors[c ^ 1] = products[c];
        subtract_panel(pass, pass->columns, pairs, factors, pass->sums + share * pass->apart);
    }
    const ptrdiff_t each = round_up(ceil_div(end - pass->rows.from, pass->tasks), LINE_ELEMENTS);
    const ptrdiff_t first = pass->rows.from + share * each;
    const struct range rows = {first, min(first + each, end)};
    for (ptrdiff_t i = rows.from; i < rows.to; i++) pass->ahead[i] = pass->a[i + next * pass->ld];
    for (ptrdiff_t c = 0; c < pass->deferred; c++)
        factors[c ^ 1] = conjugated(pass->panel[next + c * pass->ld]);
    if (pass->deferred && rows.from < rows.to)
        subtract_panel(pass, rows, (struct range){0, pass->deferred}, factors, pass->ahead);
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
                        .ahead = u + 2 * apart,
                        .sums = u + 3 * apart,
                        .panel = panel};
    for (ptrdiff_t j = first; !panel || j < first + DEFERRED_STEPS; j++) {
        pass.deferred = panel ? 2 * (j - first) : 0;
        scalar *const v = panel ? panel + pass.deferred * r->ld : p, *const w =
                                                                         panel ? v + r->ld : q;
        pass.rows = rows_between(j, n);
        pass.columns = (struct range){j + 1, n};
        take_column(&pass, j, pass.deferred ? pass.ahead : r->a + j * r->ld);
        r->d[j] = real_part(u[j]);
        if (j == n - 1) return;
        const struct reflector h = make_reflector(u, j + 1, n, pass.rows, r->negligible);
        r->e[j] = h.beta;
        r->tau[j] = h.tau;
        /* Where the matrix is tridiagonal already, no update is pending and none is made. */
        if (h.tau == 0 && !panel && (j == first || r->tau[j - 1] == 0)) continue;
        run_pass(&pass, (n - j) * (n - j) / 2, r->threads, panel ? reading_pass : updating_pass);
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
        pass.p = pass.t = v, pass.q = pass.s = w;
    }
}
