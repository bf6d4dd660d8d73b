/* syev, syevd, syevr, syevx and sygvd, whose complex forms start with he. One solver serves them
 * all, so they differ only in their arguments. */
#include "interface/lapack_spectral.h"

#if IS_COMPLEX
#define SY(name) PASTE(he, name)
#define LRWORK lrwork
#else
#define SY(name) PASTE(sy, name)
#define LRWORK NULL
#endif

enum { REFERENCE_BLOCK = 32 };

/* The least lengths of work, rwork and iwork, and the length of work that a query advises. */
struct sizes {
    int64_t work, rwork, iwork, advised;
};

/* From work to liwork. It returns whether the call is a query. */
INLINE bool check_sizes(struct checks *c, struct sizes least, integer lwork, integer lrwork,
                        integer liwork)
{
    const bool query = *lwork == -1 || (IS_COMPLEX && *lrwork == -1) || *liwork == -1;
    skip(c, 1);
    require(c, query || *lwork >= least.work);
    skip(c, IS_COMPLEX);
    if (IS_COMPLEX) require(c, query || *lrwork >= least.rwork);
    skip(c, 1);
    require(c, query || *liwork >= least.iwork);
    return query;
}

INLINE void tell_sizes(struct sizes sizes, cblas_element *work, real *rwork, mopa_int *iwork)
{
    tell_size(work, sizes.work, sizes.advised > sizes.work ? sizes.advised : sizes.work);
    if (IS_COMPLEX) tell_real_size(rwork, sizes.rwork);
    *iwork = (mopa_int)sizes.iwork;
}

INLINE struct sizes sizes_to_divide(int64_t n, char job)
{
    if (n <= 1) return (struct sizes){1, 1, 1, 1};
    const int64_t advised = n * (REFERENCE_BLOCK + 2 - IS_COMPLEX), square = capped_product(n, n);
    if (job != 'V') return (struct sizes){IS_COMPLEX ? n + 1 : 2 * n + 1, n, 1, advised};
    return (struct sizes){IS_COMPLEX ? 2 * n + square : 1 + 6 * n + 2 * square,
                          1 + 5 * n + 2 * square, 3 + 5 * n, advised};
}

/* From jobz to lda, for a routine that finds all the values and puts any vectors in A. */
INLINE struct eigenproblem check_whole(struct checks *c, letter jobz, letter uplo, integer n,
                                       cblas_element *a, integer lda)
{
    require(c, job_from(jobz, "NV"));
    require(c, uplo_from(uplo));
    check_square(c, n, lda);
    return (struct eigenproblem){.a = dense_of(a, n, n, lda),
                                 .upper = uplo_bits(uplo),
                                 .vectors = dense_of(job_from(jobz, "V") ? a : NULL, n, n, lda)};
}

/* From jobz to ldz, for one that takes a range. */
INLINE struct eigenproblem check_selection(struct checks *c, letter jobz, letter range, letter uplo,
                                           integer n, cblas_element *a, integer lda, const real *vl,
                                           const real *vu, integer il, integer iu,
                                           const real *abstol, cblas_element *z, integer ldz)
{
    const char job = job_from(jobz, "NV"), kind = job_from(range, "AIV");
    struct eigenproblem p = {.a = dense_of(a, n, n, lda),
                             .upper = uplo_bits(uplo),
                             .tolerance = *abstol,
                             .vectors = dense_of(job == 'V' ? z : NULL, n, n, ldz)};
    require(c, job);
    require(c, kind);
    require(c, uplo_from(uplo));
    check_square(c, n, lda);
    skip(c, 1);
    require(c, kind != 'V' || *n == 0 || !__builtin_islessequal(*vu, *vl));
    require(c, kind != 'I' || (*il >= 1 && *il <= max(*n, 1)));
    require(c, kind != 'I' || (*iu >= min(*n, *il) && *iu <= *n));
    skip(c, 3);
    check_matrix(c, *ldz, job == 'V' ? *n : 1);
    if (kind == 'V') p.selection = BY_VALUE, p.above = *vl, p.up_to = *vu;
    if (kind == 'I' && !c->bad && *iu - *il + 1 < *n)
        p.selection = BY_INDEX, p.indices = (struct range){*il - 1, *iu};
    return p;
}

/* Up to order 2 the reference has no iteration that a NaN could stop, and NumPy returns the NaNs.
 */
INLINE mopa_int info_of(enum ending ending, ptrdiff_t n)
{
    return ending == NOT_CONVERGED || (ending != SOLVED && n > 2);
}

#define PROFILE_EIGEN(routine, p)                                                                  \
    PROFILE(routine,                                                                               \
            .options = {(p)->vectors.data ? 'V' : 'N', (p)->upper ? CblasUpper : CblasLower},      \
            SIZES((p)->a.n))

/* Returns info. */
static mopa_int solve(const char *routine, struct eigenproblem *p, real *w, struct spare spare)
{
    if (p->a.n == 0) return 0;
    PROFILE_EIGEN(routine, p);
    struct context context = new_context();
    p->values = w, p->spare = spare;
    const enum ending ending = TYPED(mopa_eigen)(&context, p);
    log_call(routine, &context, p->a.n, p->indices.to - p->indices.from, 0);
    return info_of(ending, p->a.n);
}

void FORTRAN(SY(ev))(letter jobz, letter uplo, integer n, cblas_element *a, integer lda, real *w,
                     cblas_element *work, integer lwork, IF_COMPLEX(real *rwork) mopa_int *info)
{
    const int64_t least = (3 - IS_COMPLEX) * (int64_t)*n - 1;
    struct checks c = CHECKS(F_ENTRY(SY(ev)));
    struct eigenproblem p = check_whole(&c, jobz, uplo, n, a, lda);
    skip(&c, 1);
    check_workspace(&c, lwork, least);
    if (refused_with(&c, info)) return;
    if (*lwork != -1) *info = solve(c.entry.routine, &p, w, SPARE);
    tell_size(work, least, (int64_t)*n * (REFERENCE_BLOCK + 2 - IS_COMPLEX));
}

void FORTRAN(SY(evd))(letter jobz, letter uplo, integer n, cblas_element *a, integer lda, real *w,
                      cblas_element *work, integer lwork,
                      IF_COMPLEX(real *rwork, integer lrwork) mopa_int *iwork, integer liwork,
                      mopa_int *info)
{
    const struct sizes sizes = sizes_to_divide(*n, job_from(jobz, "V"));
    struct checks c = CHECKS(F_ENTRY(SY(evd)));
    struct eigenproblem p = check_whole(&c, jobz, uplo, n, a, lda);
    skip(&c, 1);
    const bool query = check_sizes(&c, sizes, lwork, LRWORK, liwork);
    if (refused_with(&c, info)) return;
    if (!query) *info = solve(c.entry.routine, &p, w, SPARE);
    tell_sizes(sizes, work, SPARE.reals, iwork);
}

void FORTRAN(SY(evr))(letter jobz, letter range, letter uplo, integer n, cblas_element *a,
                      integer lda, const real *vl, const real *vu, integer il, integer iu,
                      const real *abstol, mopa_int *m, real *w, cblas_element *z, integer ldz,
                      mopa_int *isuppz, cblas_element *work, integer lwork,
                      IF_COMPLEX(real *rwork, integer lrwork) mopa_int *iwork, integer liwork,
                      mopa_int *info)
{
    const int64_t order = *n;
    const struct sizes sizes = order < 1
                                   ? (struct sizes){1, 1, 1, 1}
                                   : (struct sizes){(IS_COMPLEX ? 2 : 26) * order, 24 * order,
                                                    10 * order, order * (REFERENCE_BLOCK + 1)};
    struct checks c = CHECKS(F_ENTRY(SY(evr)));
    struct eigenproblem p =
        check_selection(&c, jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, z, ldz);
    skip(&c, 1);
    const bool query = check_sizes(&c, sizes, lwork, LRWORK, liwork);
    if (refused_with(&c, info)) return;
    if (!query) {
        *info = solve(c.entry.routine, &p, w, SPARE);
        *m = (mopa_int)(p.indices.to - p.indices.from);
        /* SciPy gives isuppz no room unless all the vectors are asked for. */
        for (ptrdiff_t j = 0; p.vectors.data && p.selection == ALL_VALUES && j < *n; j++)
            isuppz[2 * j] = 1, isuppz[2 * j + 1] = *n;
    }
    tell_sizes(sizes, work, SPARE.reals, iwork);
}

// NOLINTBEGIN(readability-non-const-parameter): iwork is the reference's, and is not needed.
void FORTRAN(SY(evx))(letter jobz, letter range, letter uplo, integer n, cblas_element *a,
                      integer lda, const real *vl, const real *vu, integer il, integer iu,
                      const real *abstol, mopa_int *m, real *w, cblas_element *z, integer ldz,
                      cblas_element *work, integer lwork, IF_COMPLEX(real *rwork) mopa_int *iwork,
                      mopa_int *ifail, mopa_int *info)
// NOLINTEND(readability-non-const-parameter)
{
    const int64_t order = *n > 1 ? *n : 0, least = (IS_COMPLEX ? 2 : 8) * order;
    struct checks c = CHECKS(F_ENTRY(SY(evx)));
    struct eigenproblem p =
        check_selection(&c, jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, z, ldz);
    check_workspace(&c, lwork, least);
    (void)iwork;
    if (refused_with(&c, info)) return;
    if (*lwork != -1) {
        *info = solve(c.entry.routine, &p, w, SPARE);
        *m = (mopa_int)(p.indices.to - p.indices.from);
        for (ptrdiff_t j = 0; p.vectors.data && j < *m; j++) ifail[j] = j < *info;
    }
    tell_size(work, least, order * (REFERENCE_BLOCK + (IS_COMPLEX ? 1 : 3)));
}

void FORTRAN(SY(gvd))(integer itype, letter jobz, letter uplo, integer n, cblas_element *a,
                      integer lda, cblas_element *b, integer ldb, real *w, cblas_element *work,
                      integer lwork, IF_COMPLEX(real *rwork, integer lrwork) mopa_int *iwork,
                      integer liwork, mopa_int *info)
{
    struct sizes sizes = sizes_to_divide(*n, job_from(jobz, "V"));
    sizes.advised = 0;
    struct checks c = CHECKS(F_ENTRY(SY(gvd)));
    require(&c, *itype >= 1 && *itype <= 3);
    struct eigenproblem p = check_whole(&c, jobz, uplo, n, a, lda);
    check_matrix(&c, *ldb, *n);
    skip(&c, 1);
    const bool query = check_sizes(&c, sizes, lwork, LRWORK, liwork);
    if (refused_with(&c, info)) return;
    if (!query && *n > 0) {
        PROFILE_EIGEN(c.entry.routine, &p);
        struct context context = new_context();
        const struct dense factor = dense_of(b, n, n, ldb);
        const ptrdiff_t minor = potrf(&context, factor, p.upper);
        p.values = w, p.spare = SPARE;
        *info = minor
                    ? *n + (mopa_int)minor
                    : info_of(TYPED(mopa_generalised_eigen)(&context, &p, (int)*itype, factor), *n);
        log_call(c.entry.routine, &context, *n, *n, 0);
    }
    tell_sizes(sizes, work, SPARE.reals, iwork);
}
