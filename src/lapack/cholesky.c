/* Cholesky: blocks that look right, each factored in the same way. */
#include "lapack/lapack.h"

struct cholesky {
    struct context *context;
    struct dense a;
    bool upper;
    ptrdiff_t width, info;
};

/* The part of panel j that meets the diagonal from `from` to `to`. */
static struct dense beside(const struct cholesky *f, ptrdiff_t j, ptrdiff_t from, ptrdiff_t to)
{
    return f->upper ? block(f->a, j, from, f->width, to - from)
                    : block(f->a, from, j, to - from, f->width);
}

static bool factor_panel(void *argument, ptrdiff_t j)
{
    struct cholesky *f = argument;
    const ptrdiff_t end = min(j + f->width, f->a.n);
    const struct dense diagonal = block(f->a, j, j, end - j, end - j);
    const ptrdiff_t info = potrf(f->context, diagonal, f->upper);
    if (info)
        f->info = j + info;
    else if (end < f->a.n)
        trsm(f->context, diagonal, ADJOINT | (f->upper ? IS_UPPER : ON_RIGHT),
             beside(f, j, end, f->a.n));
    return !info;
}

/* Some columns of the lower triangle, or rows of the upper. */
static struct product update_of(void *argument, ptrdiff_t j, struct range part)
{
    const struct cholesky *f = argument;
    struct product p = gram_of(-1, beside(f, j, part.from, f->a.n), f->upper ? ADJOINT : PLAIN,
                               f->upper, corner(f->a, part.from, part.from));
    *(f->upper ? &p.gemm.m : &p.gemm.n) = part.to - part.from;
    return p;
}

ptrdiff_t TYPED(mopa_potrf)(struct context *context, struct dense a, bool upper)
{
    HOLD_SIGNALS_IF(holds_signals(a.n * a.n));
    const ptrdiff_t width = block_width(a.n, 96);
    struct cholesky f = {context, a, upper, width, 0};
    const struct factorization steps = {&f,   width,     a.n, a.n,  factor_panel,
                                        NULL, update_of, 48,  1024, 0};
    const int threads = is_wide(a.n - width) ? mopa_graph_threads(&steps) : 1;
    for (ptrdiff_t j = run_graph(context, &steps, threads); !f.info && j + width < a.n;
         j += width) {
        const struct product update = update_of(&f, j, (struct range){j + width, a.n});
        note(context, mopa_multiply_part(&update, &update));
        (void)factor_panel(&f, j + width);
    }
    return f.info;
}
