/* The end of an epilogue, on a vector. */
#pragma once
#include "kernels/narrow/narrow.h"
#include "simd/access.h"

/* `v` has `rows` elements of a column of C, from row i on. */
INLINE vec biased_and_clamped(const struct epilogue *e, vec v, ptrdiff_t i, ptrdiff_t rows)
{
    if (e->bias) v += load_part(e->bias + i, rows);
    v = vec_select(v < e->low, vec_splat(e->low), v);
    return vec_select(v > e->high, vec_splat(e->high), v);
}
