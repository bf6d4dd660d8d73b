/* Part of level2.c: products with narrow bands. Their columns would not fill a vector, so a vector
 * runs along a diagonal instead, and takes WIDTH rows at once. */
#pragma once
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"

/* Element (i, i + d) or (i, i - d) of op(A), for d up to `count`, is a[i * ld + d * step]. */
struct wing {
    ptrdiff_t count, step;
    bool conjugate;
};

struct diagonals {
    const scalar *a, *x;
    scalar *y;
    ptrdiff_t m, n, ld; /* op(A) is m x n */
    struct wing left, right;
    enum { MAIN_STORED, MAIN_REAL, MAIN_UNIT } main;
    bool conjugate; /* the main diagonal */
    bool skips_zeros;
};

/* Whether the band is narrow, and long enough: rows near either end go one by one. Columns overtake
 * diagonals sooner if they are real, and sooner still in a triangle. */
INLINE bool is_narrow(const struct matrix *shape, ptrdiff_t wings, bool triangular)
{
    const ptrdiff_t most = IS_COMPLEX || wings == 2 ? 16 : triangular && SEGMENTS > 1 ? 8 : 12;
    const ptrdiff_t widest = min(3 * WIDTH, most), stored = shape->below + shape->above;
    return shape->storage == STORAGE_BAND && stored <= widest / wings &&
           min(shape->m, shape->n) >= 2 * WIDTH + 4 * wings * stored;
}

INLINE struct diagonals diagonals_of(const struct matrix *shape, const scalar *a, bool transposed,
                                     const scalar *x, scalar *y)
{
    const ptrdiff_t step = transposed ? 1 : shape->ld - 1;
    return (struct diagonals){a + shape->above,
                              x,
                              y,
                              transposed ? shape->n : shape->m,
                              transposed ? shape->m : shape->n,
                              shape->ld,
                              {transposed ? shape->above : shape->below, -step, shape->conjugate},
                              {transposed ? shape->below : shape->above, step, shape->conjugate},
                              MAIN_STORED,
                              shape->conjugate,
                              false};
}

struct row_sums {
    vec by_real, by_imag; /* with those parts of x */
};

INLINE void add_diagonal(struct row_sums *sums, bool triangular, const struct diagonals *d, vec a,
                         vec x)
{
    if (triangular && d->skips_zeros) {
        const vec used = (vec)(x != vec_zero());
        a = vec_keep(a, (vec_mask)used | (vec_mask)(IS_COMPLEX ? vec_swap_pairs(used) : used));
    }
    sums->by_real = vec_fma(a, real_parts(x), sums->by_real);
    if (IS_COMPLEX) sums->by_imag = vec_fma(a, imag_parts(x), sums->by_imag);
}

INLINE vec along_diagonal(const scalar *a, ptrdiff_t ld, ptrdiff_t count)
{
    return count == 1 ? load_repeated(a, 1) : gather(a, ld);
}

/* Diagonals `first` to `last` of a wing; `way` is -1 for the left one. */
INLINE void add_wing(struct row_sums *sums, bool triangular, const struct diagonals *d,
                     struct wing wing, ptrdiff_t way, ptrdiff_t first, ptrdiff_t last, ptrdiff_t i,
                     ptrdiff_t count)
{
    const vec signs = signs_of(false, wing.conjugate);
    const scalar *a = d->a + i * d->ld, *x = d->x + i;
    ROLLED
    for (ptrdiff_t k = first; k <= last; k++)
        add_diagonal(sums, triangular, d,
                     with_signs(along_diagonal(a + k * wing.step, d->ld, count), signs),
                     load_repeated(x + k * way, count));
}

/* One row anywhere, or WIDTH of them that have all the diagonals. */
INLINE void band_rows(bool triangular, const struct diagonals *d, struct multiplier alpha,
                      ptrdiff_t i, ptrdiff_t count, bool whole)
{
    struct row_sums sums = {0};
    if (triangular && d->main == MAIN_UNIT) {
        sums.by_real = load_repeated(d->x + i, count);
    } else if (whole || i < d->n) {
        vec a = along_diagonal(d->a + i * d->ld, d->ld, count);
        if (IS_COMPLEX && d->main == MAIN_REAL) a = vec_keep(a, vec_pairs(1, 0) != vec_zero());
        add_diagonal(&sums, triangular, d, negate_parts(a, false, d->conjugate),
                     load_repeated(d->x + i, count));
    }
    add_wing(&sums, triangular, d, d->left, -1, whole ? 1 : max(1, i - d->n + 1),
             whole ? d->left.count : min(d->left.count, i), i, count);
    add_wing(&sums, triangular, d, d->right, 1, 1,
             whole ? d->right.count : min(d->right.count, d->n - 1 - i), i, count);
    const vec sum = IS_COMPLEX ? sums.by_real + times_i(sums.by_imag) : sums.by_real;
    store_piece(d->y + i,
                triangular ? sum : multiply_add(sum, alpha, load_repeated(d->y + i, count)), count);
}

/* y += alpha op(A) x, or if `triangular` x = op(A) x, in the order that overwrites no element
 * before its last use. */
INLINE void by_diagonals(bool triangular, const struct diagonals d, scalar multiplier)
{
    const struct multiplier alpha = multiplier_of(multiplier, false);
    const ptrdiff_t rows = min(d.m, d.n + d.left.count);
    const ptrdiff_t first = d.left.count, last = min(d.m, d.n - d.right.count) - WIDTH;
    const bool backward = triangular && d.left.count;
    for (ptrdiff_t done = 0; done < rows; done++) {
        for (ptrdiff_t i = backward ? rows - done - WIDTH : done; i >= first && i <= last;
             i += backward ? -WIDTH : WIDTH, done += WIDTH)
            band_rows(triangular, &d, alpha, i, WIDTH, true);
        if (done < rows)
            band_rows(triangular, &d, alpha, backward ? rows - done - 1 : done, 1, false);
    }
}

static NOINLINE void narrow_product(const struct matrix *shape, const struct matvec *p,
                                    bool hermitian)
{
    struct diagonals d = diagonals_of(shape, p->a, p->transposed, p->x, p->y);
    if (hermitian) {
        const struct wing mirror = {shape->below + shape->above, shape->upper ? -1 : 1,
                                    !shape->conjugate};
        d.left = shape->upper ? mirror : d.left;
        d.right = shape->upper ? d.right : mirror;
        d.main = MAIN_REAL;
    }
    by_diagonals(false, d, p->alpha);
}

static NOINLINE void narrow_triangular(const struct matrix *shape, const struct triangular *t)
{
    struct diagonals d = diagonals_of(shape, t->a, t->transposed, t->x, t->x);
    d.main = t->unit ? MAIN_UNIT : MAIN_STORED;
    d.skips_zeros = !t->transposed && !t->keeps_zeros;
    by_diagonals(true, d, 1);
}
