/* The loops over cache blocks that one thread runs. */
#pragma once
#include "kernels/plan.h"

/* A box of a product's rows, columns and depth. */
struct box {
    ptrdiff_t i, j, l, m, n, k;
};

/* The product that a box holds. Packed operands are cut between panels only. */
struct product mopa_cut(const struct product *whole, struct box box);

/* An operand's panels at the plan's width, without their data; and their bytes for `extent` rows.
 */
struct panels mopa_panels(const struct plan *plan, enum type type, enum side side, ptrdiff_t depth);
ptrdiff_t mopa_panels_bytes(const struct plan *plan, enum type type, enum side side,
                            ptrdiff_t extent, ptrdiff_t depth);

/* The bytes of workspace that mopa_nest() wants for a block of each matrix. */
struct buffer_sizes {
    ptrdiff_t a, b, c;
};
struct buffer_sizes mopa_buffer_sizes(const struct plan *plan, const struct product *product);

/* Computes the whole product, whose beta is real, and returns the paths taken. */
unsigned mopa_nest(const struct plan *plan, const struct product *product);
