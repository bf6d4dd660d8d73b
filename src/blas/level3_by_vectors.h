/* A leaf of trmm or trsm, one vector at a time. */
#pragma once
#include "kernels/triangles/leaf.h"

typedef void by_vectors_fn(const struct leaf *leaf);
by_vectors_fn mopa_triangle_by_vectors_s, mopa_triangle_by_vectors_d, mopa_triangle_by_vectors_c,
    mopa_triangle_by_vectors_z;
