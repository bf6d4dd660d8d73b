/* What the SIMD backends' planner and kernels share. Sizes count elements, complex or real. */
#pragma once
#include "cpu/cache.h"
#include "kernels/plan.h"

/* The most columns of sums in a tile. A complex column takes two. */
enum { MOST_SUM_COLUMNS = 8 };

/* Whether the tiles can read an operand where it lies, given the right strides. */
INLINE bool is_readable(const struct form *form, const struct panels *panels)
{
    return form->structure == GENERAL && panels->packing == IN_PLACE;
}

/* Whether a B whose depth steps lie `bytes` apart is worth packing for a few strips of A. It is if
 * even an eighth of its lines would crowd L1: milder crowding costs less than the copy. */
INLINE bool b_is_crowded(const struct cpu *cpu, const struct gemm *g, ptrdiff_t bytes,
                         ptrdiff_t tile_rows)
{
    return g->m > 3 * tile_rows && g->n > 4 * (ptrdiff_t)MOST_SUM_COLUMNS &&
           is_crowded(cpu, bytes, g->k / 8);
}

void mopa_plan_simd(struct plan *plan, const struct product *product,
                    const struct gemm_kernel *kernel, const struct machine *machine);
