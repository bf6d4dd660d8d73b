/* Products whose weights are expanded for a matrix unit (kernels/quantised/expander.h). */
#pragma once
#include "gemm/gemm.h"
#include "gemm/prepack.h"
#include "kernels/quantised/expander.h"

/* Whether a unit can take these weights. It reads all of their factors. */
bool mopa_can_expand(const struct prepacked *w);

/* In both, `product` has the expander's type, and `w` stands for its A. */
struct plan mopa_plan_expanded(const struct product *product, const struct prepacked *w);

/* B is packed, and should have at most nc columns. With PATH_NO_MEMORY, C is not complete. */
struct outcome mopa_multiply_expanded(const struct plan *plan, const struct product *product,
                                      const struct prepacked *w);
