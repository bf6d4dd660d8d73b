/* Copies and sums of whole matrices, for a file that is compiled per type. No size is zero, and a
 * matrix whose multiplier is zero is not read. */
#pragma once
#include "blas/level1.h"

/* B = alpha A or alpha A', where B does not overlap A. */
void TYPED(mopa_copy_matrix)(const struct columns *a, bool transposed, passed alpha, scalar *b,
                             ptrdiff_t ldb);

/* The same where B starts at A's address. */
void TYPED(mopa_copy_in_place)(const struct columns *a, bool transposed, passed alpha, scalar *b,
                               ptrdiff_t ldb);

/* C = alpha A + beta C. */
void TYPED(mopa_add_matrix)(const struct columns *a, scalar alpha, scalar beta, scalar *c,
                            ptrdiff_t ldc);
