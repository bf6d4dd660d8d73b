/* symm, hemm, trmm and trsm: a square matrix of some structure stands on one side of B. */
#include "interface/level3.h"

struct sided {
    CBLAS_SIDE side;
    CBLAS_UPLO uplo;
    CBLAS_INT m, n;
    const void *a;
    CBLAS_INT lda;
    const void *b;
    CBLAS_INT ldb;
};

INLINE CBLAS_INT order_of(const struct sided *x) { return x->side == CblasLeft ? x->m : x->n; }

/* A row-major call is the column-major one with the other side and the other triangle. */
INLINE struct product symmetric_product(bool row_major, const struct sided *x,
                                        enum structure structure, scalar alpha, scalar beta,
                                        void *c, CBLAS_INT ldc)
{
    const bool left = (x->side == CblasLeft) != row_major;
    const bool lower = ((x->uplo == CblasLower) != row_major) == left;
    const struct view square = view_of(!left, x->a, x->lda), other = view_of(left, x->b, x->ldb);
    const struct form form = {structure, false, {lower ? LOWER : UPPER, 0}}, general = {0};
    return (struct product){.gemm = {row_major ? x->n : x->m, row_major ? x->m : x->n, order_of(x),
                                     left ? square : other, left ? other : square, c, ldc,
                                     real_part(alpha), real_part(beta)},
                            .type = TYPE,
                            .alpha_imag = imag_part(alpha),
                            .beta_imag = imag_part(beta),
                            .a_form = left ? form : general,
                            .b_form = left ? general : form};
}

/* From m to ldb. */
INLINE void check_sided(struct checks *c, bool row_major, const struct sided *x)
{
    require(c, x->m >= 0);
    require(c, x->n >= 0);
    skip(c, 1);
    check_matrix(c, x->lda, order_of(x));
    check_matrix(c, x->ldb, row_major ? x->n : x->m);
}

static void symmetric(struct entry entry, enum structure structure, const struct sided *x,
                      scalar alpha, scalar beta, void *c, CBLAS_INT ldc)
{
    struct checks checks = CHECKS(entry);
    const bool row_major = check_layout(&checks);
    require(&checks, is_side(x->side));
    require(&checks, is_uplo(x->uplo));
    check_sided(&checks, row_major, x);
    skip(&checks, 1);
    check_matrix(&checks, ldc, row_major ? x->n : x->m);
    if (refused(&checks)) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {x->side, x->uplo}, SIZES(x->m, x->n),
            BETA(beta == 0));
    const struct product p = symmetric_product(row_major, x, structure, alpha, beta, c, ldc);
    report(entry, &p, mopa_multiply(&p));
}

enum action { MULTIPLY, SOLVE };

static void triangular(struct entry entry, enum action action, const struct sided *x,
                       CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, scalar alpha, void *b)
{
    struct checks checks = CHECKS(entry);
    const bool row_major = check_layout(&checks);
    require(&checks, is_side(x->side));
    require(&checks, is_uplo(x->uplo));
    require(&checks, is_operation(trans));
    require(&checks, is_diag(diag));
    check_sided(&checks, row_major, x);
    if (refused(&checks)) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {x->side, x->uplo, trans, diag},
            SIZES(x->m, x->n));
    const bool left = (x->side == CblasLeft) != row_major;
    const bool transposed = left == transposes(trans);
    const struct leaf whole = {.order = order_of(x),
                               .count = x->side == CblasLeft ? x->n : x->m,
                               .t = view_of(transposed, x->a, x->lda),
                               .x = b,
                               .ld = x->ldb,
                               .alpha = real_part(alpha),
                               .alpha_imag = imag_part(alpha),
                               .left = left,
                               .lower = ((x->uplo == CblasLower) != row_major) != transposed,
                               .unit = diag == CblasUnit,
                               .conjugate = IS_COMPLEX && conjugates(trans),
                               .solve = action == SOLVE};
    const struct outcome outcome = mopa_triangular(TYPE, &whole);
    if (!UNLIKELY(mopa_runtime()->verbose)) return;
    const struct gemm sizes = {
        .m = row_major ? x->n : x->m, .n = row_major ? x->m : x->n, .k = whole.order};
    report(entry, &(struct product){.gemm = sizes, .type = TYPE}, outcome);
}

void CBLAS(symm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_INT m, CBLAS_INT n,
                 cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda, const cblas_element *b,
                 CBLAS_INT ldb, cblas_scalar beta, cblas_element *c, CBLAS_INT ldc)
{
    const struct sided x = {side, uplo, m, n, a, lda, b, ldb};
    symmetric(C_ENTRY(symm), SYMMETRIC, &x, scalar_from(alpha), scalar_from(beta), c, ldc);
}

MOPA_API void FORTRAN(symm)(letter side, letter uplo, integer m, integer n, const scalar *alpha,
                            const scalar *a, integer lda, const scalar *b, integer ldb,
                            const scalar *beta, scalar *c, integer ldc)
{
    const struct sided x = {side_from(side), uplo_from(uplo), *m, *n, a, *lda, b, *ldb};
    symmetric(F_ENTRY(symm), SYMMETRIC, &x, *alpha, *beta, c, *ldc);
}

void CBLAS(trmm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
                 CBLAS_DIAG diag, CBLAS_INT m, CBLAS_INT n, cblas_scalar alpha,
                 const cblas_element *a, CBLAS_INT lda, cblas_element *b, CBLAS_INT ldb)
{
    const struct sided x = {side, uplo, m, n, a, lda, b, ldb};
    triangular(C_ENTRY(trmm), MULTIPLY, &x, transa, diag, scalar_from(alpha), b);
}

MOPA_API void FORTRAN(trmm)(letter side, letter uplo, letter transa, letter diag, integer m,
                            integer n, const scalar *alpha, const scalar *a, integer lda, scalar *b,
                            integer ldb)
{
    const struct sided x = {side_from(side), uplo_from(uplo), *m, *n, a, *lda, b, *ldb};
    triangular(F_ENTRY(trmm), MULTIPLY, &x, transpose_from(transa), diag_from(diag), *alpha, b);
}

void CBLAS(trsm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_TRANSPOSE transa,
                 CBLAS_DIAG diag, CBLAS_INT m, CBLAS_INT n, cblas_scalar alpha,
                 const cblas_element *a, CBLAS_INT lda, cblas_element *b, CBLAS_INT ldb)
{
    const struct sided x = {side, uplo, m, n, a, lda, b, ldb};
    triangular(C_ENTRY(trsm), SOLVE, &x, transa, diag, scalar_from(alpha), b);
}

MOPA_API void FORTRAN(trsm)(letter side, letter uplo, letter transa, letter diag, integer m,
                            integer n, const scalar *alpha, const scalar *a, integer lda, scalar *b,
                            integer ldb)
{
    const struct sided x = {side_from(side), uplo_from(uplo), *m, *n, a, *lda, b, *ldb};
    triangular(F_ENTRY(trsm), SOLVE, &x, transpose_from(transa), diag_from(diag), *alpha, b);
}

#if IS_COMPLEX

void CBLAS(hemm)(CBLAS_LAYOUT layout, CBLAS_SIDE side, CBLAS_UPLO uplo, CBLAS_INT m, CBLAS_INT n,
                 cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda, const cblas_element *b,
                 CBLAS_INT ldb, cblas_scalar beta, cblas_element *c, CBLAS_INT ldc)
{
    const struct sided x = {side, uplo, m, n, a, lda, b, ldb};
    symmetric(C_ENTRY(hemm), HERMITIAN, &x, scalar_from(alpha), scalar_from(beta), c, ldc);
}

MOPA_API void FORTRAN(hemm)(letter side, letter uplo, integer m, integer n, const scalar *alpha,
                            const scalar *a, integer lda, const scalar *b, integer ldb,
                            const scalar *beta, scalar *c, integer ldc)
{
    const struct sided x = {side_from(side), uplo_from(uplo), *m, *n, a, *lda, b, *ldb};
    symmetric(F_ENTRY(hemm), HERMITIAN, &x, *alpha, *beta, c, *ldc);
}

#endif
