/* geqrf, orgqr and ormqr, whose complex forms are ungqr and unmqr. */
#include "interface/lapack.h"

#if IS_COMPLEX
#define GQR ungqr
#define MQR unmqr
#else
#define GQR orgqr
#define MQR ormqr
#endif

/* The reference's block of reflectors, and its room for their T. */
enum { REFERENCE_BLOCK = 32, REFERENCE_T = 65 * 64 };

void FORTRAN(geqrf)(integer m, integer n, cblas_element *a, integer lda, cblas_element *tau,
                    cblas_element *work, integer lwork, mopa_int *info)
{
    const bool query = *lwork == -1, empty = *m == 0 || *n == 0;
    struct checks c = CHECKS(F_ENTRY(geqrf));
    require(&c, *m >= 0);
    require(&c, *n >= 0);
    check_matrix(&c, *lda, *m);
    skip(&c, 1);
    check_workspace(&c, lwork, empty ? 1 : *n);
    if (refused_with(&c, info)) return;
    if (!query && !empty) {
        PROFILE(ROUTINE(geqrf), SIZES(*m, *n));
        struct context context = new_context();
        geqrf(&context, dense_of(a, m, n, lda), tau);
        log_call(ROUTINE(geqrf), &context, *m, *n, 0);
    }
    tell_size(work, *n, empty ? 1 : (int64_t)*n * REFERENCE_BLOCK);
}

void FORTRAN(GQR)(integer m, integer n, integer k, cblas_element *a, integer lda,
                  const cblas_element *tau, cblas_element *work, integer lwork, mopa_int *info)
{
    const bool query = *lwork == -1;
    struct checks c = CHECKS(F_ENTRY(GQR));
    require(&c, *m >= 0);
    require(&c, *n >= 0 && *n <= *m);
    require(&c, *k >= 0 && *k <= *n);
    check_matrix(&c, *lda, *m);
    skip(&c, 1);
    check_workspace(&c, lwork, *n);
    if (refused_with(&c, info)) return;
    if (!query && *n > 0) {
        PROFILE(ROUTINE(GQR), SIZES(*m, *n, *k));
        struct context context = new_context();
        TYPED(mopa_orgqr)(&context, dense_of(a, m, n, lda), *k, tau);
        log_call(ROUTINE(GQR), &context, *m, *n, *k);
    }
    tell_size(work, *n, query || *n > 0 ? (int64_t)max(*n, 1) * REFERENCE_BLOCK : 1);
}

void FORTRAN(MQR)(letter side, letter trans, integer m, integer n, integer k,
                  const cblas_element *a, integer lda, const cblas_element *tau, cblas_element *c,
                  integer ldc, cblas_element *work, integer lwork, mopa_int *info)
{
    const bool query = *lwork == -1, left = side_from(side) == CblasLeft;
    const bool empty = *m == 0 || *n == 0 || *k == 0;
    const bool adjoint = transpose_from(trans) == (IS_COMPLEX ? CblasConjTrans : CblasTrans);
    integer order = left ? m : n, count = left ? n : m;
    struct checks checks = CHECKS(F_ENTRY(MQR));
    require(&checks, side_from(side));
    require(&checks, adjoint || transpose_from(trans) == CblasNoTrans);
    require(&checks, *m >= 0);
    require(&checks, *n >= 0);
    require(&checks, *k >= 0 && *k <= *order);
    check_matrix(&checks, *lda, *order);
    skip(&checks, 1);
    check_matrix(&checks, *ldc, *m);
    check_workspace(&checks, lwork, *count);
    if (refused_with(&checks, info)) return;
    if (!query && !empty) {
        PROFILE(ROUTINE(MQR), .options = {side_from(side), transpose_from(trans)},
                SIZES(*m, *n, *k));
        struct context context = new_context();
        const unsigned q_is = (left ? PLAIN : ON_RIGHT) | (adjoint ? ADJOINT : PLAIN);
        TYPED(mopa_ormqr)(&context, dense_of(a, order, k, lda), tau, q_is, dense_of(c, m, n, ldc));
        log_call(ROUTINE(MQR), &context, *m, *n, *k);
    }
    tell_size(work, *count,
              query || !empty ? (int64_t)max(*count, 1) * REFERENCE_BLOCK + REFERENCE_T : 1);
}
