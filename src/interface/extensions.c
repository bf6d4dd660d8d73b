/* Entry points that OpenBLAS adds to the BLAS, with its arguments (its cblas.h of 0.3.21). Those on
 * vectors are in level1.c. */
#include "blas/matcopy.h"
#include "interface/checks.h"
#include "runtime/profile.h"

INLINE void matcopy(struct entry entry, bool in_place, CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans,
                    ptrdiff_t rows, ptrdiff_t columns, scalar alpha, const scalar *a, ptrdiff_t lda,
                    scalar *b, ptrdiff_t ldb)
{
    const ptrdiff_t m = layout == CblasRowMajor ? columns : rows, n = m == rows ? columns : rows;
    struct checks checks = CHECKS(entry);
    require(&checks, is_layout(layout)); /* which Fortran's list has too */
    require(&checks, is_operation(trans));
    require(&checks, rows >= 0);
    require(&checks, columns >= 0);
    skip(&checks, 1);
    check_matrix(&checks, lda, m);
    skip(&checks, !in_place);
    require(&checks, ldb >= max(transposes(trans) ? n : m, 1));
    if (refused(&checks) || m == 0 || n == 0) return;
    PROFILE(entry.routine, .layout = layout, .options = {trans}, SIZES(rows, columns));
    (in_place ? TYPED(mopa_copy_in_place) : TYPED(mopa_copy_matrix))(
        &(struct columns){m, n, a, lda, IS_COMPLEX && conjugates(trans)}, transposes(trans),
        pass(alpha), b, ldb);
}

INLINE CBLAS_LAYOUT layout_from(letter order)
{
    const int c = *order | 0x20;
    return c == 'c' ? CblasColMajor : c == 'r' ? CblasRowMajor : 0;
}

void CBLAS(omatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_INT rows, CBLAS_INT columns,
                     cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda, cblas_element *b,
                     CBLAS_INT ldb)
{
    matcopy(C_ENTRY(omatcopy), false, layout, trans, rows, columns, scalar_from(alpha), a, lda, b,
            ldb);
}

MOPA_API void FORTRAN(omatcopy)(letter order, letter trans, integer rows, integer columns,
                                const scalar *alpha, const scalar *a, integer lda, scalar *b,
                                integer ldb)
{
    matcopy(F_ENTRY(omatcopy), false, layout_from(order), transpose_from(trans), *rows, *columns,
            *alpha, a, *lda, b, *ldb);
}

void CBLAS(imatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_INT rows, CBLAS_INT columns,
                     cblas_scalar alpha, cblas_element *a, CBLAS_INT lda, CBLAS_INT ldb)
{
    matcopy(C_ENTRY(imatcopy), true, layout, trans, rows, columns, scalar_from(alpha), a, lda, a,
            ldb);
}

MOPA_API void FORTRAN(imatcopy)(letter order, letter trans, integer rows, integer columns,
                                const scalar *alpha, scalar *a, integer lda, integer ldb)
{
    matcopy(F_ENTRY(imatcopy), true, layout_from(order), transpose_from(trans), *rows, *columns,
            *alpha, a, *lda, a, *ldb);
}

static void geadd(struct entry entry, ptrdiff_t rows, ptrdiff_t columns, scalar alpha,
                  const scalar *a, ptrdiff_t lda, scalar beta, scalar *c, ptrdiff_t ldc)
{
    struct checks checks = CHECKS(entry);
    const ptrdiff_t m = check_layout(&checks) ? columns : rows, n = m == rows ? columns : rows;
    require(&checks, rows >= 0);
    require(&checks, columns >= 0);
    skip(&checks, 1);
    check_matrix(&checks, lda, m);
    skip(&checks, 1);
    check_matrix(&checks, ldc, m);
    if (refused(&checks) || m == 0 || n == 0) return;
    PROFILE(entry.routine, .layout = entry.layout, SIZES(rows, columns), BETA(beta == 0));
    TYPED(mopa_add_matrix)(&(struct columns){m, n, a, lda, false}, alpha, beta, c, ldc);
}

void CBLAS(geadd)(CBLAS_LAYOUT layout, CBLAS_INT rows, CBLAS_INT columns, cblas_scalar alpha,
                  const cblas_element *a, CBLAS_INT lda, cblas_scalar beta, cblas_element *c,
                  CBLAS_INT ldc)
{
    geadd(C_ENTRY(geadd), rows, columns, scalar_from(alpha), a, lda, scalar_from(beta), c, ldc);
}

MOPA_API void FORTRAN(geadd)(integer m, integer n, const scalar *alpha, const scalar *a,
                             integer lda, const scalar *beta, scalar *c, integer ldc)
{
    geadd(F_ENTRY(geadd), *m, *n, *alpha, a, *lda, *beta, c, *ldc);
}
