/* Part of spectral.c: the reduction of a matrix to bidiagonal form. */
#pragma once
#include "kernels/spectral/passes.h"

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
        take_column(&pass, j, r->a + j * r->ld);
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
