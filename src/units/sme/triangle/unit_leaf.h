/* A leaf of trmm or trsm as the SME unit sees it. Everything is counted in reals: a complex
 * triangle acts as the real one of twice the order whose 2 x 2 blocks are (re, -im; im, re). */
#pragma once
#include <stdbool.h>

#include "base/index.h"
#include "base/real.h"
#include "units/sme/gateway.h"

/* Tiles side by side in a strip of right-hand sides: as many as keep the unit busy. */
enum { STRIP_TILES = 4 };

enum { QUADWORD_REALS = 16 / sizeof(real) };

struct unit_leaf {
    ptrdiff_t order, count;
    ptrdiff_t reals; /* in an element */
    const real *t;
    ptrdiff_t ldt;
    real *x;
    ptrdiff_t ldx;
    bool left, lower, unit, conjugate, solve, in_order;
    bool transposed; /* T's rows are contiguous, not its columns */
    bool scaled;     /* alpha is not 1 */
    bool complex_alpha, prefetch;

    real *panels; /* for the packed triangle, or NULL to read it in place */
    real *lines;  /* for a strip's solved unknowns, each STRIP_TILES vectors */

    /* A solution multiplies unknown i by high[i] + low[i], a reciprocal of twice the precision. A
     * complex one is first multiplied by the 2 x 2 block whose two columns are in `rotation`. */
    const real *high, *low, *rotation[2];
    real alpha[2][QUADWORD_REALS]; /* the two columns of its block, repeated */
};

/* The reals in the panels before the one that has `rows` rows above it, in whole blocks. */
INLINE ptrdiff_t panels_before(ptrdiff_t rows, ptrdiff_t lanes) STREAMING
{
    const ptrdiff_t padded = (rows + lanes - 1) & -lanes;
    return padded * (padded + lanes) / 2;
}

/* Each takes a struct unit_leaf and returns the paths taken. */
streaming_fn REAL_TYPED(mopa_run_triangle_sme), REAL_TYPED(mopa_run_triangle_sme2);
