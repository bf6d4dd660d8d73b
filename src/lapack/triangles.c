/* Triangles: products and solutions by the quickest way, the inverse, and the product with the
 * adjoint. */
#include "lapack/lapack.h"

static NOINLINE void on_engine(struct context *context, real alpha, struct dense t, unsigned t_is,
                               struct dense x, bool solve)
{
    const struct leaf whole = leaf_of(alpha, t, t_is, x, solve);
    note(context, mopa_triangular(TYPE, &whole));
}

void TYPED(mopa_trmm)(struct context *context, real alpha, struct dense t, unsigned t_is,
                      struct dense x)
{
    on_engine(context, alpha, t, t_is, x, false);
}

void TYPED(mopa_trsm)(struct context *context, struct dense t, unsigned t_is, struct dense x)
{
    on_engine(context, 1, t, t_is, x, true);
}

/* As in the reference, the inverse X makes X T - I small, which getri's error bound needs. */
void TYPED(mopa_trtri)(struct context *context, struct dense t, unsigned t_is)
{
    const bool upper = t_is & IS_UPPER;
    const ptrdiff_t h = half_of(t.n);
    const struct dense leading = block(t, 0, 0, h, h), trailing = corner(t, h, h);
    const struct dense off = upper ? block(t, 0, h, h, t.n - h) : block(t, h, 0, t.n - h, h);
    const struct dense left = upper ? leading : trailing, right = upper ? trailing : leading;
    HOLD_SIGNALS_IF(holds_signals(t.n * t.n));
    trtri(context, left, t_is);
    TYPED(mopa_trmm)(context, -1, left, t_is, off);
    trsm(context, right, t_is | ON_RIGHT, off);
    trtri(context, right, t_is);
}

static NOINLINE void add_gram(struct context *context, struct dense a, bool upper, struct dense c)
{
    const struct product p = gram_of(1, a, upper ? PLAIN : ADJOINT, upper, c);
    note(context, TYPED(mopa_rank_update)(&p, IS_COMPLEX));
}

void TYPED(mopa_lauum)(struct context *context, struct dense t, bool upper)
{
    const ptrdiff_t h = half_of(t.n);
    const struct dense leading = block(t, 0, 0, h, h), trailing = corner(t, h, h);
    const struct dense off = upper ? block(t, 0, h, h, t.n - h) : block(t, h, 0, t.n - h, h);
    HOLD_SIGNALS_IF(holds_signals(t.n * t.n));
    lauum(context, leading, upper);
    add_gram(context, off, upper, leading);
    TYPED(mopa_trmm)(context, 1, trailing, upper ? ADJOINT | IS_UPPER | ON_RIGHT : ADJOINT, off);
    lauum(context, trailing, upper);
}
