/* From a vector of sums to a vector of C, for outer and dot products alike. */
#pragma once
#include "kernels/gemm/tile.h"

/* With `conjugating`, it multiplies the conjugate. */
INLINE struct factor factor_of(scalar x, bool conjugating)
{
    return (struct factor){multiplier_of(x, conjugating), imag_part(x) != 0, x == 0,
                           x == 1 && !conjugating};
}

INLINE struct factor real_factor(double x)
{
    return (struct factor){multiplier_of((real)x, false), false, x == 0, x == 1};
}

INLINE struct factor alpha_of(const struct gemm *g, const struct sweep *s)
{
    return IS_COMPLEX ? s->alpha : real_factor(g->alpha);
}

INLINE struct factor beta_of(const struct gemm *g, const struct sweep *s)
{
    return IS_COMPLEX ? s->beta : real_factor(g->beta);
}

/* Kernels sum a b, or a conj(b) if one operand alone is conjugated. If that is A, or if both are,
 * the product wanted is the conjugate of the sum. */
INLINE void start_sweep(struct sweep *s, const struct product *p, bool in_order)
{
    s->in_order = in_order;
    s->fetch_c = s->prefetch.ran = false;
    s->prefetch.runs = 0;
    s->streams = PREFETCH_NONE;
    if (!IS_COMPLEX) return;
    s->sign = p->a_form.conjugate != p->b_form.conjugate ? -1 : 1;
    s->alpha =
        factor_of(make_scalar((real)p->gemm.alpha, (real)p->alpha_imag), p->a_form.conjugate);
    s->beta = factor_of(make_scalar((real)p->gemm.beta, (real)p->beta_imag), false);
}

/* For when the operands change places: b conj(a) is the conjugate of a conj(b). */
INLINE struct sweep *flip_sweep(struct sweep *s)
{
    if (!IS_COMPLEX || s->sign > 0) return s;
    s->alpha.by.direct = negate_parts(s->alpha.by.direct, false, true);
    s->alpha.by.crossed = negate_parts(s->alpha.by.crossed, true, false);
    s->alpha.is_one = false;
    return s;
}

/* Beta, to set aside while some tiles run with 0 or 1. */
struct saved_beta {
    struct factor factor;
    double real_part;
};

/* Member by member: a whole factor is copied as vectors, which wait for the stores of its flags. */
INLINE void copy_factor(struct factor *to, const struct factor *from)
{
    to->by.direct = from->by.direct, to->by.crossed = from->by.crossed;
    to->is_complex = from->is_complex, to->is_zero = from->is_zero, to->is_one = from->is_one;
}

INLINE void replace_beta(struct gemm *g, struct sweep *s, int beta, struct saved_beta *saved)
{
    const struct factor old = beta_of(g, s), replacement = real_factor(beta);
    if (saved) copy_factor(&saved->factor, &old), saved->real_part = g->beta;
    g->beta = beta;
    if (IS_COMPLEX) copy_factor(&s->beta, &replacement);
}

INLINE void restore_beta(struct gemm *g, struct sweep *s, const struct saved_beta *saved)
{
    g->beta = saved->real_part;
    if (IS_COMPLEX) copy_factor(&s->beta, &saved->factor);
}

/* Adds what an imaginary part makes of v. A factor without one leaves an infinity as it is. */
INLINE vec plus_crossed(const struct factor *f, vec v, vec sum)
{
    if (!IS_COMPLEX || !f->is_complex) return sum;
#if defined(__clang__) /* would multiply before the test, and infinity times zero raises a flag */
    v = vec_fence(v);
#endif
    return vec_fma(vec_swap_pairs(v), f->by.crossed, sum);
}

INLINE vec scaled(const struct factor *f, vec v) { return plus_crossed(f, v, v * f->by.direct); }

INLINE vec plus_scaled(const struct factor *f, vec v, vec sum)
{
    return plus_crossed(f, v, vec_fma(v, f->by.direct, sum));
}
