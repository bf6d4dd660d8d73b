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

/* The same on some of the vectors, with the bits of the whole if the cuts are at multiples of the
 * grain. That is all of them, unless a kernel takes the triangle as one leaf. */
ptrdiff_t mopa_triangular_grain(enum type type, const struct leaf *whole);
struct outcome mopa_triangular_part(enum type type, const struct leaf *whole, struct range vectors);
