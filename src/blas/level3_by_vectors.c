/* trmm and trsm of so few vectors that trmv and trsv, whose lanes run along each one, are faster.
 */
#include "blas/level3_by_vectors.h"

#include "blas/level2.h"

void TYPED(mopa_triangle_by_vectors)(const struct leaf *leaf)
{
    const ptrdiff_t n = leaf->order;
    const bool transposed = leaf->t.stride != 1, upper = leaf->lower == transposed;
    const struct matrix shape = {.m = n,
                                 .n = n,
                                 .below = upper ? 0 : n - 1,
                                 .above = upper ? n - 1 : 0,
                                 .ld = transposed ? leaf->t.stride : leaf->t.step,
                                 .upper = upper,
                                 .conjugate = leaf->conjugate};
    struct triangular problem = {.a = leaf->t.data,
                                 .incx = leaf->left ? 1 : leaf->ld,
                                 .transposed = transposed,
                                 .unit = leaf->unit,
                                 .solve = leaf->solve,
                                 .keeps_zeros = true};
    const real alpha = (real)leaf->alpha, alpha_imag = (real)leaf->alpha_imag;
    for (ptrdiff_t j = 0; j < leaf->count; j++) {
        problem.x = (scalar *)leaf->x + j * (leaf->left ? leaf->ld : 1);
        if (IS_COMPLEX && alpha_imag == 0 && alpha != 1)
            TYPED(mopa_scal_parts)(n, alpha, problem.x, problem.incx);
        else if (alpha != 1 || alpha_imag != 0)
            TYPED(mopa_scal)(n, make_scalar(alpha, alpha_imag), problem.x, problem.incx);
        TYPED(mopa_triangular_vector)(&shape, &problem);
    }
}
