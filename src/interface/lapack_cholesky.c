/* potrf, potrs, posv, potri and lauum. */
#include "interface/lapack.h"

INLINE bool refused_matrix(struct entry entry, letter uplo, integer n, integer lda, mopa_int *info)
{
    struct checks c = CHECKS(entry);
    require(&c, uplo_from(uplo));
    check_square(&c, n, lda);
    return refused_with(&c, info);
}

INLINE bool refused_system(struct entry entry, letter uplo, integer n, integer nrhs, integer lda,
                           integer ldb, mopa_int *info)
{
    struct checks c = CHECKS(entry);
    require(&c, uplo_from(uplo));
    check_system(&c, n, nrhs, lda, false, ldb);
    return refused_with(&c, info);
}

void FORTRAN(potrf)(letter uplo, integer n, cblas_element *a, integer lda, mopa_int *info)
{
    if (refused_matrix(F_ENTRY(potrf), uplo, n, lda, info) || *n == 0) return;
    PROFILE(ROUTINE(potrf), .options = {uplo_from(uplo)}, SIZES(*n));
    struct context context = new_context();
    *info = (mopa_int)potrf(&context, dense_of(a, n, n, lda), uplo_bits(uplo));
    log_call(ROUTINE(potrf), &context, *n, *n, 0);
}

void FORTRAN(potrs)(letter uplo, integer n, integer nrhs, const cblas_element *a, integer lda,
                    cblas_element *b, integer ldb, mopa_int *info)
{
    if (refused_system(F_ENTRY(potrs), uplo, n, nrhs, lda, ldb, info)) return;
    if (*n == 0 || *nrhs == 0) return;
    PROFILE(ROUTINE(potrs), .options = {uplo_from(uplo)}, SIZES(*n, *nrhs));
    struct context context = new_context();
    potrs(&context, dense_of(a, n, n, lda), uplo_bits(uplo), dense_of(b, n, nrhs, ldb));
    log_call(ROUTINE(potrs), &context, *n, *n, *nrhs);
}

void FORTRAN(posv)(letter uplo, integer n, integer nrhs, cblas_element *a, integer lda,
                   cblas_element *b, integer ldb, mopa_int *info)
{
    if (refused_system(F_ENTRY(posv), uplo, n, nrhs, lda, ldb, info) || *n == 0) return;
    PROFILE(ROUTINE(posv), .options = {uplo_from(uplo)}, SIZES(*n, *nrhs));
    struct context context = new_context();
    const struct dense factor = dense_of(a, n, n, lda);
    *info = (mopa_int)potrf(&context, factor, uplo_bits(uplo));
    if (*info == 0 && *nrhs > 0)
        potrs(&context, factor, uplo_bits(uplo), dense_of(b, n, nrhs, ldb));
    log_call(ROUTINE(posv), &context, *n, *n, *nrhs);
}

void FORTRAN(potri)(letter uplo, integer n, cblas_element *a, integer lda, mopa_int *info)
{
    if (refused_matrix(F_ENTRY(potri), uplo, n, lda, info) || *n == 0) return;
    PROFILE(ROUTINE(potri), .options = {uplo_from(uplo)}, SIZES(*n));
    struct context context = new_context();
    const struct dense factor = dense_of(a, n, n, lda);
    *info = (mopa_int)first_zero(factor);
    if (*info == 0) {
        trtri(&context, factor, uplo_bits(uplo));
        lauum(&context, factor, uplo_bits(uplo));
    }
    log_call(ROUTINE(potri), &context, *n, *n, 0);
}

void FORTRAN(lauum)(letter uplo, integer n, cblas_element *a, integer lda, mopa_int *info)
{
    if (refused_matrix(F_ENTRY(lauum), uplo, n, lda, info) || *n == 0) return;
    PROFILE(ROUTINE(lauum), .options = {uplo_from(uplo)}, SIZES(*n));
    struct context context = new_context();
    lauum(&context, dense_of(a, n, n, lda), uplo_bits(uplo));
    log_call(ROUTINE(lauum), &context, *n, *n, 0);
}
