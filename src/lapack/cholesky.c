/* Cholesky: blocks that look right, each factored in the same way. */
#include "lapack/lapack.h"

struct cholesky {
    struct context *context;
    struct dense a;
    bool upper;
    ptrdiff_t j, width, info;
};

/* The part of the block in hand that is off the diagonal. */
static struct dense beside(const struct cholesky *f)
{
    const ptrdiff_t end = f->j + f->width, rest = f->a.n - end;
    return f->upper ? block(f->a, f->j, end, f->width, rest)
                    : block(f->a, end, f->j, rest, f->width);
}

static void factor_block(void *argument)
{
    struct cholesky *f = argument;
    const struct dense diagonal = block(f->a, f->j, f->j, f->width, f->width);
    const ptrdiff_t info = potrf(f->context, diagonal, f->upper);
    if (info)
        f->info = f->j + info;
    else if (f->j + f->width < f->a.n)
        trsm(f->context, diagonal, ADJOINT | (f->upper ? IS_UPPER : ON_RIGHT), beside(f));
}

ptrdiff_t TYPED(mopa_potrf)(struct context *context, struct dense a, bool upper)
{
    HOLD_SIGNALS_IF(holds_signals(a.n * a.n));
    struct cholesky f = {context, a, upper, 0, block_width(a.n, 96), 0};
    factor_block(&f);
    while (!f.info && f.j + f.width < a.n) {
        const struct dense done = beside(&f);
        f.j += f.width;
        f.width = min(f.width, a.n - f.j);
        const struct product update =
            gram_of(-1, done, upper ? ADJOINT : PLAIN, upper, corner(a, f.j, f.j));
        note(context,
             mopa_multiply_ahead(&update, NULL, &(struct sequel){f.width, factor_block, &f}));
    }
    return f.info;
}
