/* What the entry points of LAPACK share. Compiled per type. */
#pragma once
#include "interface/checks.h"
#include "lapack/lapack.h"
#include "mopa/lapack.h"
#include "runtime/log.h"
#include "runtime/profile.h"

/* Starts `info` at 0, or reports the bad argument there too. A handler need not return. */
INLINE bool refused_with(const struct checks *c, mopa_int *info)
{
    *info = -c->bad;
    return refused(c);
}

/* n and A. */
INLINE void check_square(struct checks *c, integer n, integer lda)
{
    require(c, *n >= 0);
    check_matrix(c, *lda, *n);
}

/* From n to ldb, with the pivots between A and B if there are any. */
INLINE void check_system(struct checks *c, integer n, integer nrhs, integer lda, bool pivots,
                         integer ldb)
{
    require(c, *n >= 0);
    require(c, *nrhs >= 0);
    check_matrix(c, *lda, *n);
    skip(c, pivots);
    check_matrix(c, *ldb, *n);
}

/* work and lwork, of which -1 is a query. */
INLINE void check_workspace(struct checks *c, integer lwork, ptrdiff_t least)
{
    skip(c, 1);
    require(c, *lwork == -1 || *lwork >= max(least, 1));
}

/* A view does not say whether it is read-only. */
INLINE struct dense dense_of(const cblas_element *a, integer m, integer n, integer ld)
{
    return (struct dense){(scalar *)a, *m, *n, *ld};
}

INLINE struct pivots pivots_of(integer ipiv)
{
    return (struct pivots){(void *)ipiv, 1, sizeof *ipiv > sizeof(int)};
}

INLINE unsigned uplo_bits(letter uplo) { return uplo_from(uplo) == CblasUpper ? IS_UPPER : PLAIN; }
INLINE unsigned diag_bits(letter diag) { return diag_from(diag) == CblasUnit ? IS_UNIT : PLAIN; }

INLINE unsigned transpose_bits(letter trans)
{
    const CBLAS_TRANSPOSE t = transpose_from(trans);
    return t == CblasNoTrans ? PLAIN : t == CblasTrans ? TRANSPOSED : ADJOINT;
}

/* The answer to a workspace query. It is the reference's, because programs size other routines'
 * workspace by it, but stops growing where a float stops being exact. */
INLINE void tell_size(cblas_element *work, int64_t least, int64_t wanted)
{
    enum { EXACT = 1 << 24 };
    if (wanted > EXACT) wanted = least > EXACT ? least + least / (EXACT / 2) : EXACT;
    *(scalar *)work = (real)(wanted > 1 ? wanted : 1);
}

INLINE void log_call(const char *routine, struct context *context, ptrdiff_t m, ptrdiff_t n,
                     ptrdiff_t k)
{
    if (UNLIKELY(mopa_runtime()->verbose))
        mopa_log(&(struct call){routine + 1, TYPE, m, n, k, name_of_runner(TYPE, context->path),
                                context->path, context->threads});
}
