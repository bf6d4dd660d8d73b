/* The level 3 routines that are more than one product of the engine's. */
#pragma once
#include "gemm/gemm.h"
#include "kernels/triangles/leaf.h"

#ifdef LETTER
#include "base/real.h"

/* Updates the triangle of C with `product`. A Hermitian update leaves a real diagonal. */
struct outcome TYPED(mopa_rank_update)(const struct product *product, bool hermitian);

/* The same, adding also the product whose operands have changed places. A Hermitian update
 * conjugates alpha there. */
struct outcome TYPED(mopa_rank_2_update)(const struct product *product, bool hermitian);
#endif

/* trmm or trsm of any size, stated as its leaves are. It reads nothing if alpha is 0. */
struct outcome mopa_triangular(enum type type, const struct leaf *whole);

/* The same on some of the vectors, with bits that do not depend on which. The vectors are columns,
 * is_wide() holds for all of them together, and alpha is 1. */
struct outcome mopa_triangular_part(enum type type, const struct leaf *whole, struct range vectors);
