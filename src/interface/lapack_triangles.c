/* trtri and trtrs. */
#include "interface/lapack.h"

void FORTRAN(trtri)(letter uplo, letter diag, integer n, cblas_element *a, integer lda,
                    mopa_int *info)
{
    struct checks c = CHECKS(F_ENTRY(trtri));
    require(&c, uplo_from(uplo));
    require(&c, diag_from(diag));
    check_square(&c, n, lda);
    if (refused_with(&c, info) || *n == 0) return;
    PROFILE(ROUTINE(trtri), .options = {uplo_from(uplo), diag_from(diag)}, SIZES(*n));
    struct context context = new_context();
    const struct dense t = dense_of(a, n, n, lda);
    if (!diag_bits(diag)) *info = (mopa_int)first_zero(t);
    if (*info == 0) trtri(&context, t, uplo_bits(uplo) | diag_bits(diag));
    log_call(ROUTINE(trtri), &context, *n, *n, 0);
}

void FORTRAN(trtrs)(letter uplo, letter trans, letter diag, integer n, integer nrhs,
                    const cblas_element *a, integer lda, cblas_element *b, integer ldb,
                    mopa_int *info)
{
    struct checks c = CHECKS(F_ENTRY(trtrs));
    require(&c, uplo_from(uplo));
    require(&c, is_transpose(transpose_from(trans)));
    require(&c, diag_from(diag));
    check_system(&c, n, nrhs, lda, false, ldb);
    if (refused_with(&c, info) || *n == 0) return;
    PROFILE(ROUTINE(trtrs), .options = {uplo_from(uplo), transpose_from(trans), diag_from(diag)},
            SIZES(*n, *nrhs));
    struct context context = new_context();
    const struct dense t = dense_of(a, n, n, lda);
    const unsigned t_is = uplo_bits(uplo) | transpose_bits(trans) | diag_bits(diag);
    if (!diag_bits(diag)) *info = (mopa_int)first_zero(t);
    if (*info == 0 && *nrhs > 0) trsm(&context, t, t_is, dense_of(b, n, nrhs, ldb));
    log_call(ROUTINE(trtrs), &context, *n, *n, *nrhs);
}
