/* Entry points that OpenBLAS adds to the BLAS, with its arguments (its cblas.h of 0.3.21). Those on
 * vectors are in level1.c. */
#include "blas/matcopy.h"
#include "interface/abi.h"
#include "runtime/profile.h"

/* Fortran's names have no header. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef const CBLAS_INT *integer;
typedef const char *letter;

/* Returns the position of a bad argument, which is the same in C and Fortran, or 0. */
INLINE int matcopy(bool in_place, CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, ptrdiff_t rows,
                   ptrdiff_t columns, scalar alpha, const scalar *a, ptrdiff_t lda, scalar *b,
                   ptrdiff_t ldb)
{
    const ptrdiff_t m = layout == CblasRowMajor ? columns : rows, n = m == rows ? columns : rows;
    if (!is_layout(layout)) return 1;
    if (!is_operation(trans)) return 2;
    if (rows < 0) return 3;
    if (columns < 0) return 4;
    if (lda < max(m, 1)) return 7;
    if (ldb < max(transposes(trans) ? n : m, 1)) return in_place ? 8 : 9;
    if (m == 0 || n == 0) return 0;
    PROFILE(in_place ? ROUTINE(imatcopy) : ROUTINE(omatcopy), .layout = layout, .options = {trans},
            SIZES(rows, columns));
    (in_place ? TYPED(mopa_copy_in_place) : TYPED(mopa_copy_matrix))(
        &(struct columns){m, n, a, lda, IS_COMPLEX && conjugates(trans)}, transposes(trans), alpha,
        b, ldb);
    return 0;
}

INLINE CBLAS_LAYOUT layout_from(letter order)
{
    const int c = *order | 0x20;
    return c == 'c' ? CblasColMajor : c == 'r' ? CblasRowMajor : 0;
}

INLINE CBLAS_TRANSPOSE operation_from(letter trans)
{
    return (*trans | 0x20) == 'r' ? CblasConjNoTrans : transpose_from(trans);
}

void CBLAS(omatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_INT rows, CBLAS_INT columns,
                     cblas_scalar alpha, const cblas_element *a, CBLAS_INT lda, cblas_element *b,
                     CBLAS_INT ldb)
{
    const int bad =
        matcopy(false, layout, trans, rows, columns, scalar_from(alpha), a, lda, b, ldb);
    if (bad) mopa_cblas_error(ROUTINE(omatcopy), bad);
}

MOPA_API void FORTRAN(omatcopy)(letter order, letter trans, integer rows, integer columns,
                                const scalar *alpha, const scalar *a, integer lda, scalar *b,
                                integer ldb)
{
    const int bad = matcopy(false, layout_from(order), operation_from(trans), *rows, *columns,
                            *alpha, a, *lda, b, *ldb);
    if (bad) mopa_fortran_error(ROUTINE(omatcopy), bad);
}

void CBLAS(imatcopy)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE trans, CBLAS_INT rows, CBLAS_INT columns,
                     cblas_scalar alpha, cblas_element *a, CBLAS_INT lda, CBLAS_INT ldb)
{
    const int bad = matcopy(true, layout, trans, rows, columns, scalar_from(alpha), a, lda, a, ldb);
    if (bad) mopa_cblas_error(ROUTINE(imatcopy), bad);
}

MOPA_API void FORTRAN(imatcopy)(letter order, letter trans, integer rows, integer columns,
                                const scalar *alpha, scalar *a, integer lda, integer ldb)
{
    const int bad = matcopy(true, layout_from(order), operation_from(trans), *rows, *columns,
                            *alpha, a, *lda, a, *ldb);
    if (bad) mopa_fortran_error(ROUTINE(imatcopy), bad);
}

/* Returns the position in Fortran's list of a bad argument, or 0. */
static int geadd(CBLAS_LAYOUT layout, ptrdiff_t rows, ptrdiff_t columns, scalar alpha,
                 const scalar *a, ptrdiff_t lda, scalar beta, scalar *c, ptrdiff_t ldc)
{
    const ptrdiff_t m = layout == CblasRowMajor ? columns : rows, n = m == rows ? columns : rows;
    if (rows < 0) return 1;
    if (columns < 0) return 2;
    if (lda < max(m, 1)) return 5;
    if (ldc < max(m, 1)) return 8;
    if (m == 0 || n == 0) return 0;
    PROFILE(ROUTINE(geadd), .layout = layout, SIZES(rows, columns), BETA(beta == 0));
    TYPED(mopa_add_matrix)(&(struct columns){m, n, a, lda, false}, alpha, beta, c, ldc);
    return 0;
}

void CBLAS(geadd)(CBLAS_LAYOUT layout, CBLAS_INT rows, CBLAS_INT columns, cblas_scalar alpha,
                  const cblas_element *a, CBLAS_INT lda, cblas_scalar beta, cblas_element *c,
                  CBLAS_INT ldc)
{
    const int bad = is_layout(layout) ? geadd(layout, rows, columns, scalar_from(alpha), a, lda,
                                              scalar_from(beta), c, ldc)
                                      : -1;
    if (bad) mopa_cblas_error(ROUTINE(geadd), bad < 0 ? 1 : bad + 1);
}

MOPA_API void FORTRAN(geadd)(integer m, integer n, const scalar *alpha, const scalar *a,
                             integer lda, const scalar *beta, scalar *c, integer ldc)
{
    const int bad = geadd(CblasColMajor, *m, *n, *alpha, a, *lda, *beta, c, *ldc);
    if (bad) mopa_fortran_error(ROUTINE(geadd), bad);
}
