/* The entries of struct expander that are the same for every block format. */
#pragma once
#include "kernels/quantised/expander.h"

bool mopa_f16_holds_row(const float *row, ptrdiff_t count);
bool mopa_worth_expanding(const struct gemm *gemm);
void mopa_size_expanded(struct plan *plan, const struct gemm *gemm, ptrdiff_t step,
                        const struct machine *machine);
