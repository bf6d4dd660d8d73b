/* The choice among outer products, dot products and the flipped product, by counting the
 * instructions of each. It is inlined, so that it costs little where no plan is made. */
#pragma once
#include "base/product.h"

/* The values of the knob `method`. */
enum method { CHEAPEST, OUTER, DOTS, FLIPPED };

/* With a side up to FEW long, the other operand is read too few times for packing to pay. Up to
 * THIN, lanes may be left empty too. */
enum { FEW = 128, THIN = 32 };

/* In multiply-add instructions. */
enum {
    TRANSPOSE_COST = 5, /* of a vector in L1 */
    SUM_COST = 6,       /* across a vector */
    MOVE_COST = 2,      /* of a single element */
    FLIP_COST = 64,     /* of starting on a flipped product... */
    DOTS_COST = 20,     /* ...and on dot products */
    NEVER = -1,         /* in place of the cost of what cannot be done */
};

/* What it costs to bring a vector of an operand into the form that each role needs. */
struct operand_cost {
    int64_t as_a, as_b, as_rows; /* the last is for dot products */
};

struct costs {
    ptrdiff_t lanes, reals; /* elements in a vector; multiply-adds for each of its products */
    struct operand_cost a, b;
    int64_t transposing_c; /* a vector of it */
    int64_t dots_penalty;  /* in quarters of their time, for waiting on their operands */
    bool triangle;         /* only half of C is wanted */
};

INLINE int64_t vectors_in(ptrdiff_t length, const struct costs *p)
{
    return (length + p->lanes - 1) >> __builtin_ctzll((unsigned long long)p->lanes);
}

INLINE int64_t outer_cost(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, struct operand_cost a,
                          struct operand_cost b, const struct costs *p)
{
    const int64_t down = vectors_in(m, p);
    const int64_t columns = p->triangle ? min(n, (n + p->lanes) / 2 + 2) : n;
    /* A single vector down needs a load for each multiply-add. */
    const int64_t loads = down == 1 ? columns >> 3 : 0;
    return k * ((down * columns + loads) * p->reals + down * a.as_a + vectors_in(n, p) * b.as_b);
}

INLINE int64_t dots_cost(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, const struct costs *p)
{
    const int64_t steps = vectors_in(k, p), columns = p->triangle ? min(n, n / 2 + 2) : n;
    const int64_t slowed = steps + (steps * p->dots_penalty >> 2);
    return m * columns * (slowed + SUM_COST) * p->reals +
           steps * (m * p->a.as_rows + n * p->b.as_rows) + DOTS_COST;
}

/* Sides must be capped at this, or the costs could overflow. Longer ones change no choice. */
enum { LONG_SIDE = 1 << 16 };

INLINE enum method cheapest_method(const struct gemm *g, const struct costs *p)
{
    const ptrdiff_t m = g->m, n = g->n, k = g->k, thin = min(m, n);
    const int64_t outer = outer_cost(m, n, k, p->a, p->b, p);
    if (outer <= DOTS_COST + SUM_COST) return OUTER;
    int64_t flipped = INT64_MAX, dots = INT64_MAX;
    if (!p->triangle && p->b.as_a != NEVER && outer > FLIP_COST && (thin <= FEW)) {
        const int64_t vectors =
            vectors_in(m, p) * n + (g->beta != 0 ? vectors_in(n, p) * m : 0); /* of C, moved */
        flipped = outer_cost(n, m, k, p->b, p->a, p) + p->transposing_c * vectors + FLIP_COST;
    }
    if (p->a.as_rows != NEVER && p->b.as_rows != NEVER && thin <= (p->triangle ? FEW : THIN))
        dots = dots_cost(m, n, k, p);
    return flipped < min(outer, dots) ? FLIPPED : dots < outer ? DOTS : OUTER;
}
