/* Real tridiagonal eigenproblems and bidiagonal SVDs, to which all others are reduced. For a file
 * that is compiled per type; complex types use their precision's. */
#pragma once
#include <string.h>

#include "kernels/spectral/spectral.h"
#include "lapack/dense.h"
#include "threading/job.h"
#include "threading/limits.h"

INLINE const struct spectral_kernels *spectral_kernels(void)
{
    return mopa_kernels(TYPE)->spectral;
}
INLINE const struct spectral_kernels *real_kernels(void)
{
    return mopa_kernels(real_type(TYPE))->spectral;
}

/* Threads share large copies too, or those would take a tenth of the time on eight cores. */
typedef void columns_fn(void *context, struct range columns);

struct strips {
    columns_fn *run;
    void *context;
    ptrdiff_t width, columns;
};

static inline void run_strip(void *context, ptrdiff_t strip)
{
    const struct strips *const s = context;
    s->run(s->context, (struct range){strip * s->width, min((strip + 1) * s->width, s->columns)});
}

INLINE void share_columns(ptrdiff_t bytes_each, ptrdiff_t columns, columns_fn *run, void *context)
{
    enum { STRIP_BYTES = 256 << 10 };
    if (bytes_each * columns < (ptrdiff_t)8 * STRIP_BYTES) {
        run(context, (struct range){0, columns});
        return;
    }
    struct strips s = {run, context, ceil_div(STRIP_BYTES, bytes_each), columns};
    mopa_parallel(mopa_thread_limit(), ceil_div(columns, s.width), run_strip, &s);
}

static inline void clear_elements(void *memory, struct range range)
{
    memset((scalar *)memory + range.from, 0, (size_t)(range.to - range.from) * sizeof(scalar));
}

INLINE void clear_memory(scalar *memory, ptrdiff_t count)
{
    share_columns(sizeof(scalar), count, clear_elements, memory);
}

/* Hands out aligned pieces of one block. With no block, it only adds up their sizes. Large pieces
 * come from the caller's workspace while that lasts, since new pages are slow to get. */
struct arena {
    char *lent;
    ptrdiff_t lent_bytes, borrowed;
    char *block;
    ptrdiff_t used;
};

INLINE void *take(struct arena *arena, ptrdiff_t count, size_t size)
{
    enum { LINE = 64, LARGE = 1 << 20 };
    const ptrdiff_t bytes = (count * (ptrdiff_t)size + LINE - 1) & -LINE;
    if (UNLIKELY(bytes >= LARGE) && arena->borrowed + bytes + LINE <= arena->lent_bytes) {
        arena->borrowed += bytes;
        return arena->lent + -(uintptr_t)arena->lent % LINE + arena->borrowed - bytes;
    }
    arena->used += bytes;
    return arena->block ? arena->block + arena->used - bytes : NULL;
}

/* Up to this order an iteration solves a problem whole, and needs no scratch. */
enum { LEAF_ORDER = 8 };

/* The most vectors of a secular equation that one product takes. */
enum { WIDEST_SECULAR = 31 * 16 };

/* The solver's arrays of n + 1 reals, which a copy of the matrix follows, and of n + 1 ints. */
enum { REAL_ARRAYS = 15, INT_ARRAYS = 5 };

enum { RIGHT, LEFT }; /* eigenvectors count as right ones */

struct condensed {
    ptrdiff_t n;
    real *d, *e;   /* d becomes the values, and e is destroyed */
    bool singular; /* the matrix is upper bidiagonal */
    bool relative; /* small singular values must have small relative errors */
    int *order;    /* becomes the places in d, and the columns, of the values from the least up */
    real *vectors[2]; /* n x n, or NULL if not wanted */
    real *gathered;   /* scratch of that size, if either is */
    ptrdiff_t ld, gathered_ld;
    real *reals, *secular;
    int *ints;
    struct outcome outcome;
};

/* `idle` is a result that is not yet written, to serve as scratch if it is large enough. */
INLINE void lay_out_condensed(struct condensed *p, struct arena *arena, bool right, bool left,
                              struct dense idle)
{
    const ptrdiff_t n = p->n, ld = p->ld = spread(n);
    p->d = take(arena, n, sizeof(real));
    p->e = take(arena, n, sizeof(real));
    p->order = take(arena, n, sizeof(int));
    p->vectors[RIGHT] = right ? take(arena, ld * n, sizeof(real)) : NULL;
    p->vectors[LEFT] = left ? take(arena, ld * n, sizeof(real)) : NULL;
    if (n <= LEAF_ORDER) return;
    p->reals = take(arena, (REAL_ARRAYS + 2) * (n + 1), sizeof(real));
    p->ints = take(arena, INT_ARRAYS * (n + 1), sizeof(int));
    if (!right && !left) return;
    const bool serves = idle.data && idle.m >= n && idle.n >= n;
    p->gathered = serves ? (real *)idle.data : take(arena, ld * n, sizeof(real));
    p->gathered_ld = serves ? idle.ld * REALS : ld;
    p->secular = take(arena, min(ld, WIDEST_SECULAR) * n, sizeof(real));
}

/* By divide and conquer, but for some graded matrices. It returns false if an iteration did not
 * converge. */
bool REAL_TYPED(mopa_solve_condensed)(struct condensed *p);

/* Some eigenvalues of a tridiagonal matrix, which is only read. `wanted` counts from the least. */
void REAL_TYPED(mopa_bisect)(ptrdiff_t n, const real *d, const real *e, struct range wanted,
                             real *values);

/* The eigenvectors of `count` ascending values, by inverse iteration, in 4 n reals of scratch. It
 * returns false if one of them is not accurate. */
bool REAL_TYPED(mopa_invert_shifts)(ptrdiff_t n, const real *d, const real *e, ptrdiff_t count,
                                    const real *values, const struct basis *vectors, real *scratch);

/* The largest sum of a row's magnitudes. */
INLINE real tridiagonal_norm(ptrdiff_t n, const real *d, const real *e)
{
    real norm = 0;
    for (ptrdiff_t i = 0; i < n; i++)
        norm = greater(norm, absolute(d[i]) + (i ? absolute(e[i - 1]) : 0) +
                                 (i < n - 1 ? absolute(e[i]) : 0));
    return norm;
}
