/* gesdd, gesvd, gelsd and gels. Their least workspaces are the reference's, which depend on whether
 * a matrix is long enough for it to take QR or LQ first. */
#include "interface/lapack_spectral.h"
#include "kernels/spectral/spectral.h"

enum { REFERENCE_BLOCK = 32 };

/* A matrix's shorter and longer sides. */
struct sides {
    int64_t least, most;
};

INLINE struct sides sides_of(integer m, integer n)
{
    const ptrdiff_t most = PTRDIFF_MAX >> 10; /* beyond any memory, and no formula overflows */
    return (struct sides){clamp(min(*m, *n), 0, most), clamp(max(*m, *n), 0, most)};
}

INLINE int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE bool is_long(struct sides s, int above, int below)
{
    return s.most >= s.least * above / below;
}

/* Programs size other routines' workspace by the answer, so it has room for blocks of reflectors.
 */
INLINE void tell_svd_size(cblas_element *work, struct sides s, int64_t least)
{
    tell_size(work, least, larger(least, s.least * (3 + 2 * REFERENCE_BLOCK)));
}

static int64_t least_for_gesdd(struct sides s, char job)
{
    const int64_t n = s.least, square = capped_product(n, n);
    const int64_t solver = IS_COMPLEX ? 0 : job == 'N' ? 7 * n : 3 * square + 4 * n;
    if (n == 0) return 1;
    if (!(IS_COMPLEX ? is_long(s, 17, 9) : is_long(s, 11, 6))) {
        const int64_t copy = job == 'O' ? square : 0;
        return IS_COMPLEX ? 2 * n + s.most + copy : 3 * n + larger(s.most, copy + solver);
    }
    if (job == 'N') return IS_COMPLEX ? 3 * n : solver + n;
    return square * (job == 'O' ? 2 : 1) + larger(3 * n + solver, job == 'A' ? n + s.most : 0);
}

/* From m to ldvt. Each side's job is A, S, O or N. */
INLINE struct svd check_svd(struct checks *c, char u_job, char vt_job, integer m, integer n,
                            cblas_element *a, integer lda, cblas_element *u, integer ldu,
                            cblas_element *vt, integer ldvt)
{
    const ptrdiff_t least = min(*m, *n);
    struct svd p = {.a = dense_of(a, m, n, lda),
                    .u = {(scalar *)u, *m, u_job == 'A' ? *m : least, *ldu},
                    .vt = {(scalar *)vt, vt_job == 'A' ? *n : least, *n, *ldvt}};
    require(c, *m >= 0);
    require(c, *n >= 0);
    check_matrix(c, *lda, *m);
    skip(c, 1);
    check_matrix(c, *ldu, u_job == 'A' || u_job == 'S' ? *m : 1);
    check_matrix(c, *ldvt, vt_job == 'A' || vt_job == 'S' ? p.vt.m : 1);
    if (u_job == 'N') p.u.data = NULL;
    if (vt_job == 'N') p.vt.data = NULL;
    if (u_job == 'O') p.u.data = p.a.data, p.u.ld = *lda;
    if (vt_job == 'O') p.vt.data = p.a.data, p.vt.ld = *lda;
    return p;
}

/* The solvers mostly work on a copy. But A is the routine's to destroy, and SciPy's tests see by
 * its changing that overwrite_a spared their own copy. */
INLINE void overwrite_diagonal(const struct svd *p)
{
    if (p->u.data == p->a.data || p->vt.data == p->a.data) return;
    for (ptrdiff_t j = 0; j < min(p->a.m, p->a.n); j++) *at(p->a, j, j) = p->values[j];
}

static enum ending solve(const char *routine, char job, char second_job, struct svd *p, real *s,
                         struct spare spare)
{
    if (p->a.m == 0 || p->a.n == 0) return SOLVED;
    PROFILE(routine, .options = {job, second_job}, SIZES(p->a.m, p->a.n));
    struct context context = new_context();
    p->values = s, p->spare = spare;
    const enum ending ending = TYPED(mopa_svd)(&context, p);
    overwrite_diagonal(p);
    log_call(routine, &context, p->a.m, p->a.n, 0);
    return ending;
}

// NOLINTBEGIN(readability-non-const-parameter): iwork is the reference's, and is not needed.
void FORTRAN(gesdd)(letter jobz, integer m, integer n, cblas_element *a, integer lda, real *s,
                    cblas_element *u, integer ldu, cblas_element *vt, integer ldvt,
                    cblas_element *work, integer lwork, IF_COMPLEX(real *rwork) mopa_int *iwork,
                    mopa_int *info)
// NOLINTEND(readability-non-const-parameter)
{
    const char job = job_from(jobz, "ASON"), shorter = (char)(job == 'O' ? 'S' : job);
    const int64_t least = least_for_gesdd(sides_of(m, n), job);
    struct checks c = CHECKS(F_ENTRY(gesdd));
    require(&c, job);
    struct svd p = check_svd(&c, (char)(*m < *n ? shorter : job), (char)(*m < *n ? job : shorter),
                             m, n, a, lda, u, ldu, vt, ldvt);
    check_workspace(&c, lwork, least);
    (void)iwork;
    if (refused_with(&c, info)) return;
    p.relative = job == 'N';
    const enum ending ending = *lwork == -1 ? SOLVED : solve(c.entry.routine, job, 0, &p, s, SPARE);
    /* As in the reference, A is the bad argument if it holds a NaN, but no handler hears of it. */
    *info = ending == MET_NAN ? -4 : ending == NOT_CONVERGED;
    tell_svd_size(work, sides_of(m, n), least);
}

void FORTRAN(gesvd)(letter jobu, letter jobvt, integer m, integer n, cblas_element *a, integer lda,
                    real *s, cblas_element *u, integer ldu, cblas_element *vt, integer ldvt,
                    cblas_element *work, integer lwork, IF_COMPLEX(real *rwork) mopa_int *info)
{
    const char u_job = job_from(jobu, "ASON"), vt_job = job_from(jobvt, "ASON");
    const struct sides sides = sides_of(m, n);
    const int64_t length =
        is_long(sides, 8, 5) && (*m < *n ? vt_job : u_job) == 'N' ? sides.least : sides.most;
    const int64_t least = sides.least == 0 ? 1
                          : IS_COMPLEX     ? 2 * sides.least + length
                                           : larger(3 * sides.least + length, 5 * sides.least);
    struct checks c = CHECKS(F_ENTRY(gesvd));
    require(&c, u_job);
    require(&c, vt_job && !(u_job == 'O' && vt_job == 'O'));
    struct svd p = check_svd(&c, u_job, vt_job, m, n, a, lda, u, ldu, vt, ldvt);
    check_workspace(&c, lwork, least);
    if (refused_with(&c, info)) return;
    p.relative = true;
    const enum ending ending =
        *lwork == -1 ? SOLVED : solve(c.entry.routine, u_job, vt_job, &p, s, SPARE);
    *info = ending == MET_NAN || ending == NOT_CONVERGED;
    tell_svd_size(work, sides, least);
}

/* From m to ldb. */
INLINE void check_least_squares(struct checks *c, integer m, integer n, integer nrhs, integer lda,
                                integer ldb)
{
    require(c, *m >= 0);
    require(c, *n >= 0);
    require(c, *nrhs >= 0);
    check_matrix(c, *lda, *m);
    check_matrix(c, *ldb, max(*m, *n));
}

/* The reference's tree has leaves of this order, and so many levels. */
enum { REFERENCE_LEAF = 25 };

INLINE int64_t levels_of(int64_t n)
{
    int64_t levels = n > (REFERENCE_LEAF + 1) / 2;
    while ((int64_t)(REFERENCE_LEAF + 1) << levels <= n) levels++;
    return levels;
}

void FORTRAN(gelsd)(integer m, integer n, integer nrhs, cblas_element *a, integer lda,
                    cblas_element *b, integer ldb, real *s, const real *rcond, mopa_int *rank,
                    cblas_element *work, integer lwork, IF_COMPLEX(real *rwork) mopa_int *iwork,
                    mopa_int *info)
{
    const struct sides sides = sides_of(m, n);
    const int64_t k = sides.least, count = clamp(*nrhs, 0, PTRDIFF_MAX >> 10),
                  levels = levels_of(k), block = capped_product(k, count);
    const int64_t tree = k * (9 + 2 * REFERENCE_LEAF + 8 * levels),
                  leaf = (int64_t)(REFERENCE_LEAF + 1) * (REFERENCE_LEAF + 1);
    /* For a long wide matrix, the reference accepts its own advice even if that is below its least.
     */
    const int64_t length = is_long(sides, 8, 5) ? k : sides.most;
    const int64_t least = k == 0       ? 1
                          : IS_COMPLEX ? 2 * k + larger(length, block)
                                       : 3 * k + larger(length, tree + block + leaf);
    struct checks c = CHECKS(F_ENTRY(gelsd));
    check_least_squares(&c, m, n, nrhs, lda, ldb);
    skip(&c, 3);
    check_workspace(&c, lwork, least);
    if (refused_with(&c, info)) return;
    if (*lwork != -1) *rank = 0;
    if (*lwork != -1 && k > 0) {
        PROFILE(c.entry.routine, SIZES(*m, *n, *nrhs));
        struct context context = new_context();
        const struct svd p = {.a = dense_of(a, m, n, lda), .values = s, .spare = SPARE};
        const real cutoff = *rcond > 0 && *rcond < 1 ? *rcond : EPSILON / 2;
        ptrdiff_t found = 0;
        *info = TYPED(mopa_gelsd)(&context, &p, dense_of(b, *m > *n ? m : n, nrhs, ldb), cutoff,
                                  &found) != SOLVED;
        *rank = (mopa_int)found;
        overwrite_diagonal(&p);
        log_call(c.entry.routine, &context, *m, *n, *nrhs);
    }
    tell_svd_size(work, sides, larger(least, *m < *n ? 2 * k + sides.most : 0));
    if (IS_COMPLEX) {
        const int64_t columns = larger(leaf, capped_product(*n, count + 1) + 2 * count);
        tell_real_size(SPARE.reals, k ? tree + k + 3 * count * REFERENCE_LEAF + columns : 1);
    }
    *iwork = (mopa_int)larger(k * (3 * levels + 11), 1);
}

void FORTRAN(gels)(letter trans, integer m, integer n, integer nrhs, cblas_element *a, integer lda,
                   cblas_element *b, integer ldb, cblas_element *work, integer lwork,
                   mopa_int *info)
{
    const bool adjoint = transpose_from(trans) == (IS_COMPLEX ? CblasConjTrans : CblasTrans);
    const int64_t k = sides_of(m, n).least, widest = clamp(*nrhs, k, PTRDIFF_MAX >> 10);
    struct checks c = CHECKS(F_ENTRY(gels));
    require(&c, adjoint || transpose_from(trans) == CblasNoTrans);
    check_least_squares(&c, m, n, nrhs, lda, ldb);
    check_workspace(&c, lwork, k + widest);
    if (refused_with(&c, info)) return;
    const struct dense x = dense_of(b, *m > *n ? m : n, nrhs, ldb);
    if (*lwork != -1 && k > 0 && *nrhs > 0) {
        PROFILE(c.entry.routine, .options = {transpose_from(trans)}, SIZES(*m, *n, *nrhs));
        struct context context = new_context();
        *info = (mopa_int)TYPED(mopa_gels)(&context, dense_of(a, m, n, lda), adjoint, x,
                                           (scalar *)work);
        log_call(c.entry.routine, &context, *m, *n, *nrhs);
    }
    for (ptrdiff_t j = 0; *lwork != -1 && k == 0 && j < x.n; j++)
        for (ptrdiff_t i = 0; i < x.m; i++) *at(x, i, j) = 0;
    tell_size(work, k + widest, k + widest * REFERENCE_BLOCK);
}
