/* Which products need no plan, and what their methods cost. */
#pragma once
#include "config/tuning.h"
#include "kernels/gemm/entries.h"
#include "kernels/gemm/method.h"

/* Depth steps of a strip of A that are kept on the stack: 32 KB at the widest. */
enum { STRIP_LENGTH = 128 };

/* A complex product has four times the work, so its limit is about the cube root of four lower. */
INLINE ptrdiff_t direct_side(void)
{
    return IS_COMPLEX ? mopa_tuning.direct_side * 5 >> 3 : mopa_tuning.direct_side;
}

INLINE bool is_small(const struct gemm *g) { return max(g->m, max(g->n, g->k)) <= direct_side(); }

/* One long side needs no plan either, if the result fits the registers or the whole product holds
 * no more than half of the largest small one. */
INLINE bool is_slender(const struct gemm *g)
{
    const ptrdiff_t side = min(direct_side(), 1 << 12), thin = min(g->m, g->n),
                    length = max(g->m, g->n);
    if (g->k <= mopa_tuning.tiny_depth && g->m <= TILE_ROWS && g->n <= columns_for(g->m))
        return true;
    /* A few dot products are done in the time that planning them would take. */
    if (g->a.step == 1 && g->b.step == 1 && thin <= 4 && length <= side / 8 && g->k <= 32 * side)
        return true;
    return g->k <= side && thin <= side / 4 && length <= side * side / 4 &&
           length * (thin + g->k) <= 8 * side * side &&
           2 * length * thin * g->k <= side * side * side;
}

/* With no workspace, only a strip of A can be transposed. */
INLINE enum method direct_method(const struct gemm *g, bool triangle)
{
    const struct costs costs = {
        .lanes = VECTOR_ROWS,
        .reals = REALS,
        .a = {g->a.stride == 1 ? 0 : TRANSPOSE_COST, 0, g->a.step == 1 ? 0 : NEVER},
        .b = {g->b.stride == 1 && g->m <= STRIP_LENGTH ? 0 : NEVER, 0, g->b.step == 1 ? 0 : NEVER},
        /* A column of C of a few whole segments goes straight from a transposed vector. */
        .transposing_c = !IS_COMPLEX && g->m % SEGMENT_LANES == 0 && 2 * g->m <= VECTOR_ROWS
                             ? MOVE_COST + 1
                             : TRANSPOSE_COST,
        .triangle = triangle};
    return cheapest_method(g, &costs);
}

/* If the columns of a strip of A conflict in L1, each tile would fetch them again. The copy must
 * hold the whole depth, or it would change the rounding. An L2 that sends a line at a time, as it
 * does where vectors are that wide, keeps up without. */
INLINE bool worth_copying(const struct gemm *g)
{
    enum { LEAST_COLUMNS = 24, LEAST_DEPTH = 32 };
    return VECTOR_BYTES < SHORTEST_LINE && g->n * REALS > LEAST_COLUMNS && g->k > LEAST_DEPTH &&
           g->k <= STRIP_LENGTH && is_crowded(&mopa_this_cpu, g->a.step * SIZE, g->k);
}
