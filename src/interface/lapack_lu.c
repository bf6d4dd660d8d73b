/* getrf, getrs, gesv, getri and laswp. */
#include "interface/lapack.h"

void FORTRAN(getrf)(integer m, integer n, cblas_element *a, integer lda, mopa_int *ipiv,
                    mopa_int *info)
{
    struct checks c = CHECKS(F_ENTRY(getrf));
    require(&c, *m >= 0);
    require(&c, *n >= 0);
    check_matrix(&c, *lda, *m);
    if (refused_with(&c, info) || *m == 0 || *n == 0) return;
    PROFILE(ROUTINE(getrf), SIZES(*m, *n));
    struct context context = new_context();
    *info = (mopa_int)getrf(&context, dense_of(a, m, n, lda), pivots_of(ipiv));
    log_call(ROUTINE(getrf), &context, *m, *n, 0);
}

void FORTRAN(getrs)(letter trans, integer n, integer nrhs, const cblas_element *a, integer lda,
                    integer ipiv, cblas_element *b, integer ldb, mopa_int *info)
{
    struct checks c = CHECKS(F_ENTRY(getrs));
    require(&c, is_transpose(transpose_from(trans)));
    check_system(&c, n, nrhs, lda, true, ldb);
    if (refused_with(&c, info) || *n == 0 || *nrhs == 0) return;
    PROFILE(ROUTINE(getrs), .options = {transpose_from(trans)}, SIZES(*n, *nrhs));
    struct context context = new_context();
    getrs(&context, dense_of(a, n, n, lda), transpose_bits(trans), pivots_of(ipiv),
          dense_of(b, n, nrhs, ldb));
    log_call(ROUTINE(getrs), &context, *n, *n, *nrhs);
}

void FORTRAN(gesv)(integer n, integer nrhs, cblas_element *a, integer lda, mopa_int *ipiv,
                   cblas_element *b, integer ldb, mopa_int *info)
{
    struct checks c = CHECKS(F_ENTRY(gesv));
    check_system(&c, n, nrhs, lda, true, ldb);
    if (refused_with(&c, info) || *n == 0) return;
    PROFILE(ROUTINE(gesv), SIZES(*n, *nrhs));
    struct context context = new_context();
    const struct dense lu = dense_of(a, n, n, lda);
    *info = (mopa_int)getrf(&context, lu, pivots_of(ipiv));
    if (*info == 0 && *nrhs > 0)
        getrs(&context, lu, PLAIN, pivots_of(ipiv), dense_of(b, n, nrhs, ldb));
    log_call(ROUTINE(gesv), &context, *n, *n, *nrhs);
}

void FORTRAN(getri)(integer n, cblas_element *a, integer lda, integer ipiv, cblas_element *work,
                    integer lwork, mopa_int *info)
{
    struct checks c = CHECKS(F_ENTRY(getri));
    check_square(&c, n, lda);
    skip(&c, 1);
    check_workspace(&c, lwork, *n);
    if (refused_with(&c, info)) return;
    if (*lwork != -1 && *n > 0) {
        PROFILE(ROUTINE(getri), SIZES(*n));
        struct context context = new_context();
        *info = (mopa_int)getri(&context, dense_of(a, n, n, lda), pivots_of(ipiv), work, *lwork);
        log_call(ROUTINE(getri), &context, *n, *n, 0);
    }
    tell_size(work, *n, (int64_t)*n * 64);
}

/* The reference checks none of its arguments. */
void FORTRAN(laswp)(integer n, cblas_element *a, integer lda, integer k1, integer k2, integer ipiv,
                    integer incx)
{
    if (*n <= 0 || *k2 < *k1 || *incx == 0) return;
    PROFILE(ROUTINE(laswp), SIZES(*n));
    struct context context = new_context();
    const ptrdiff_t inc = *incx;
    const struct swaps swaps = {pivots_of(ipiv + *k1 - 1), {*k1 - 1, *k2}, max(inc, -inc), inc < 0};
    TYPED(mopa_laswp)(&context, dense_of(a, lda, n, lda), &swaps);
    log_call(ROUTINE(laswp), &context, *k2 - *k1 + 1, *n, 0);
}
