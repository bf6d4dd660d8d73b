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

INLINE struct outcome merged(struct outcome a, struct outcome b)
{
    return (struct outcome){a.path | b.path, (int)max(a.threads, b.threads)};
}
