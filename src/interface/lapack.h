/* What the entry points of LAPACK share. Compiled per type. */
#pragma once
#include "interface/abi.h"
#include "lapack/lapack.h"
#include "mopa/lapack.h"
#include "runtime/log.h"
#include "runtime/profile.h"

typedef const mopa_int *integer;
typedef const char *letter;

INLINE bool is_short(integer ld, integer length) { return *ld < *length || *ld < 1; }

/* Starts `info` at 0, or reports the argument at `bad`. */
INLINE bool refuses(const char *routine, int bad, mopa_int *info)
{
    *info = -bad;
    if (UNLIKELY(bad)) mopa_fortran_error(routine, bad);
    return bad;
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
