/* What the entry points of the eigensolvers and the SVD share. Compiled per type. */
#pragma once
#include "interface/lapack.h"
#include "lapack/spectral/spectral.h"

/* The arguments that only complex types have, each with its comma. */
#if IS_COMPLEX
#define IF_COMPLEX(...) __VA_ARGS__,
#define SPARE spare_of(work, lwork, rwork)
#else
#define IF_COMPLEX(...)
#define SPARE spare_of(work, lwork, NULL)
#endif

INLINE struct spare spare_of(cblas_element *work, integer lwork, real *rwork)
{
    struct spare spare = {.count = *lwork};
    spare.scalars = work, spare.reals = rwork;
    return spare;
}

/* A job's letter in upper case, or 0 if it is not one of those allowed. */
INLINE char job_from(letter option, const char *allowed)
{
    for (; *allowed; allowed++)
        if ((*option & ~0x20) == *allowed) return *allowed;
    return 0;
}

/* The answer to a query about rwork, rounded up as tell_size() does. */
INLINE void tell_real_size(real *rwork, int64_t least)
{
    scalar size;
    tell_size((cblas_element *)&size, least, least);
    *rwork = real_part(size);
}
