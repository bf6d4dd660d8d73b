/* What the SIMD kernels and their planner share. Sizes count elements, complex or real. */
#pragma once
#include "kernels/plan.h"

/* The most columns of sums in a tile. A complex column takes two. */
enum { MOST_SUM_COLUMNS = 8 };

/* Whether the tiles can read an operand where it lies, given the right strides. */
INLINE bool is_readable(const struct form *form, const struct panels *panels)
{
    return form->structure == GENERAL && panels->packing == IN_PLACE;
}

void mopa_plan_simd(struct plan *plan, const struct product *product,
                    const struct gemm_kernel *kernel, const struct machine *machine);
