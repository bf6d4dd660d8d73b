/* The SME backends' planner. */
#pragma once
#include "kernels/plan.h"

/* Hands a product that does not repay streaming mode to the next backend, unless it is pre-packed.
 */
void mopa_plan_sme(struct plan *plan, const struct product *product, const struct backend *backend,
                   const struct machine *machine, ptrdiff_t vector_bytes);
