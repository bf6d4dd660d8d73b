/* The SME backends' planner. */
#pragma once
#include "kernels/plan.h"

void mopa_plan_sme(struct plan *plan, const struct product *product,
                   const struct gemm_kernel *kernel, const struct machine *machine,
                   ptrdiff_t vector_bytes);
