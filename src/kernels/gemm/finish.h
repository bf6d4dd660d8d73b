/* From a vector of sums to a vector of C, for outer and dot products alike. Complex scalars are
 * made into vectors once for a sweep; real ones cost no more to take from the struct gemm. */
#pragma once
#include "kernels/gemm/tile.h"

#if IS_COMPLEX

#define MINUS_IF_EVEN(lane) ((lane) % 2 ? 1 : -1)
#define MINUS_IF_ODD(lane) ((lane) % 2 ? -1 : 1)

/* With `conjugating`, it multiplies the conjugate. */
INLINE struct factor factor_of(scalar x, bool conjugating)
{
    const vec re = vec_splat(real_part(x)), im = vec_splat(imag_part(x));
    return (struct factor){conjugating ? re * (vec){EACH_LANE(MINUS_IF_ODD)} : re,
                           conjugating ? im : im * (vec){EACH_LANE(MINUS_IF_EVEN)},
                           imag_part(x) != 0, x == 0, x == 1 && !conjugating};
}

INLINE struct factor alpha_of(const struct gemm *g, const struct sweep *s)
{
    return (void)g, s->alpha;
}
INLINE struct factor beta_of(const struct gemm *g, const struct sweep *s)
{
    return (void)g, s->beta;
}

#else

INLINE struct factor factor_of(double x)
{
    return (struct factor){vec_splat((real)x), vec_zero(), false, x == 0, x == 1};
}

INLINE struct factor alpha_of(const struct gemm *g, const struct sweep *s)
{
    return (void)s, factor_of(g->alpha);
}
INLINE struct factor beta_of(const struct gemm *g, const struct sweep *s)
{
    return (void)s, factor_of(g->beta);
}

#endif

/* Kernels sum a b, or a conj(b) if one operand alone is conjugated. If that is A, or if both are,
 * the product wanted is the conjugate of the sum. */
INLINE void start_sweep(struct sweep *s, const struct product *p, bool in_order)
{
    s->in_order = in_order;
    s->fetch_c = s->prefetch.ran = false;
    s->prefetch.runs = 0;
#if IS_COMPLEX
    s->sign = p->a_form.conjugate != p->b_form.conjugate ? -1 : 1;
    s->alpha =
        factor_of(make_scalar((real)p->gemm.alpha, (real)p->alpha_imag), p->a_form.conjugate);
    s->beta = factor_of(make_scalar((real)p->gemm.beta, (real)p->beta_imag), false);
#endif
    (void)p;
}

/* For when the operands change places: b conj(a) is the conjugate of a conj(b). */
INLINE struct sweep *flip_sweep(struct sweep *s)
{
#if IS_COMPLEX
    if (s->sign > 0) return s;
    s->alpha.straight *= (vec){EACH_LANE(MINUS_IF_ODD)};
    s->alpha.crossed *= (vec){EACH_LANE(MINUS_IF_EVEN)};
    s->alpha.is_one = false;
#endif
    return s;
}

/* Beta, to set aside while some tiles run with 0 or 1. */
struct saved_beta {
    struct factor factor;
    double real_part;
};

INLINE struct saved_beta replace_beta(struct gemm *g, struct sweep *s, int beta)
{
    const struct saved_beta saved = {beta_of(g, s), g->beta};
    g->beta = beta;
#if IS_COMPLEX
    s->beta = factor_of((real)beta, false);
#endif
    return saved;
}

INLINE void restore_beta(struct gemm *g, struct sweep *s, const struct saved_beta *saved)
{
    g->beta = saved->real_part;
#if IS_COMPLEX
    s->beta = saved->factor;
#endif
    (void)s;
}

/* Adds what an imaginary part makes of v. A factor without one leaves an infinity as it is. */
INLINE vec plus_crossed(const struct factor *f, vec v, vec sum)
{
    if (!IS_COMPLEX || !f->is_complex) return sum;
    /* Clang would multiply before the test, and infinity times that zero raises a flag. */
#if defined(__clang__) && defined(ISA_IS_NEON)
    __asm__ volatile("" : "+w"(v));
#elif defined(__clang__) && (defined(ISA_IS_GENERIC) || MOPA_PORTABLE_AVX512)
    __asm__ volatile("" : "+m"(v));
#elif defined(__clang__)
    __asm__ volatile("" : "+v"(v));
#endif
    return vec_fma(vec_swap_pairs(v), f->crossed, sum);
}

INLINE vec scaled(const struct factor *f, vec v) { return plus_crossed(f, v, v * f->straight); }

INLINE vec plus_scaled(const struct factor *f, vec v, vec sum)
{
    return plus_crossed(f, v, vec_fma(v, f->straight, sum));
}
