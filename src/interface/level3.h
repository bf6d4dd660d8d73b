/* What the entry points of level 3 share. Compiled per type. */
#pragma once
#include "blas/level3.h"
#include "interface/gemm.h"

INLINE void report(struct entry entry, const struct product *product, struct outcome outcome)
{
    mopa_report(entry.routine + 1, product, outcome);
}
