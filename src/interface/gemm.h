/* GEMM's arguments, which its plain, batched and pre-packed forms share. Compiled per type. */
#pragma once
#include "base/product.h"
#include "interface/checks.h"
#include "runtime/profile.h"

struct gemm_arguments {
    bool row_major;
    CBLAS_TRANSPOSE trans_a, trans_b;
    CBLAS_INT m, n, k, lda, ldb, ldc;
};

/* From an entry point's own arguments. */
#define CBLAS_GEMM_ARGUMENTS                                                                       \
    (&(struct gemm_arguments){layout == CblasRowMajor, transa, transb, m, n, k, lda, ldb, ldc})
#define FORTRAN_GEMM_ARGUMENTS                                                                     \
    (&(struct gemm_arguments){false, transpose_from(transa), transpose_from(transb), *m, *n, *k,   \
                              *lda, *ldb, *ldc})

/* PROFILE()'s description of them. */
#define GEMM_SHAPE(x, beta)                                                                        \
    ROUTINE(gemm), .layout = (x)->row_major ? CblasRowMajor : CblasColMajor,                       \
        .options = {(x)->trans_a, (x)->trans_b}, SIZES((x)->m, (x)->n, (x)->k), BETA((beta) == 0)

/* Whether the depth is the contiguous direction of an operand as the caller stores it. */
INLINE bool along_depth(bool row_major, enum side side, CBLAS_TRANSPOSE trans)
{
    return (transposes(trans) != row_major) == (side == SIDE_A);
}

/* OpenBLAS's GEMM lets an empty matrix have a leading dimension of 0, and SciPy passes that. */
INLINE void check_gemm_matrix(struct checks *c, ptrdiff_t ld, ptrdiff_t length)
{
    skip(c, 1);
    require(c, ld >= length);
}

/* Checks A or B, and its leading dimension. */
INLINE void check_operand(struct checks *c, const struct gemm_arguments *x, enum side side)
{
    const bool is_a = side == SIDE_A;
    const bool deep = along_depth(x->row_major, side, is_a ? x->trans_a : x->trans_b);
    check_gemm_matrix(c, is_a ? x->lda : x->ldb, deep ? x->k : is_a ? x->m : x->n);
}

INLINE void check_transposes(struct checks *c, const struct gemm_arguments *x)
{
    require(c, is_operation(x->trans_a));
    require(c, is_operation(x->trans_b));
}

INLINE void check_sizes(struct checks *c, const struct gemm_arguments *x)
{
    require(c, x->m >= 0);
    require(c, x->n >= 0);
    require(c, x->k >= 0);
}

/* From beta to ldc. */
INLINE void check_result(struct checks *c, const struct gemm_arguments *x)
{
    skip(c, 1);
    check_gemm_matrix(c, x->ldc, x->row_major ? x->n : x->m);
}

/* From alpha to ldc. */
INLINE void check_operands(struct checks *c, const struct gemm_arguments *x)
{
    skip(c, 1);
    check_operand(c, x, SIDE_A);
    check_operand(c, x, SIDE_B);
    check_result(c, x);
}

INLINE struct checks check_gemm(struct entry entry, const struct gemm_arguments *x)
{
    struct checks c = CHECKS(entry);
    check_layout(&c);
    check_transposes(&c, x);
    check_sizes(&c, x);
    check_operands(&c, x);
    return c;
}

INLINE struct view view_of(bool runs_along_depth, const void *data, CBLAS_INT ld)
{
    return runs_along_depth ? (struct view){data, ld, 1} : (struct view){data, 1, ld};
}

/* A row-major product is the column-major one with its operands exchanged. */
INLINE struct gemm gemm_of(const struct gemm_arguments *x, scalar alpha, const void *a,
                           const void *b, scalar beta, void *c)
{
    const struct view left = view_of(along_depth(x->row_major, SIDE_A, x->trans_a), a, x->lda);
    const struct view right = view_of(along_depth(x->row_major, SIDE_B, x->trans_b), b, x->ldb);
    if (x->row_major)
        return (struct gemm){x->n,           x->m, x->k, right, left, c, x->ldc, real_part(alpha),
                             real_part(beta)};
    return (struct gemm){x->m,           x->n, x->k, left, right, c, x->ldc, real_part(alpha),
                         real_part(beta)};
}

INLINE struct product product_of(const struct gemm_arguments *x, scalar alpha, const void *a,
                                 const void *b, scalar beta, void *c)
{
    const bool conjugate_a = IS_COMPLEX && conjugates(x->trans_a);
    const bool conjugate_b = IS_COMPLEX && conjugates(x->trans_b);
    return (struct product){.gemm = gemm_of(x, alpha, a, b, beta, c),
                            .type = TYPE,
                            .alpha_imag = imag_part(alpha),
                            .beta_imag = imag_part(beta),
                            .a_form.conjugate = x->row_major ? conjugate_b : conjugate_a,
                            .b_form.conjugate = x->row_major ? conjugate_a : conjugate_b};
}
