/* The kernels of the factorizations, for a file that is compiled per type. They take no plan, lock
 * or memory but the stack. Matrices are column-major, and no size is zero. */
#pragma once
#include <stdint.h>

#include "base/index.h"
#include "base/scalar.h"

enum {
    TINY_ORDER = 8,           /* the most that invert() takes; no factorization is cut below it */
    REGISTER_ORDER = 6,       /* the most that invert_lu() takes */
    UNFUSED_ORDER = 16,       /* up to this many rows, lu() rounds as the reference does */
    WIDEST_PANEL = 64 / REALS /* of lu() and cholesky(), whose square fills 32 KB of stack */
};

/* The caller's row interchanges, in either integer width. `base` is the number that stands for row
 * 0 of the block in hand. */
struct pivots {
    void *data;
    int base;
    bool wide;
};

INLINE ptrdiff_t pivot_at(struct pivots p, ptrdiff_t i)
{
    return (ptrdiff_t)((p.wide ? ((const int64_t *)p.data)[i] : ((const int *)p.data)[i]) - p.base);
}

INLINE void set_pivot(struct pivots p, ptrdiff_t i, ptrdiff_t row)
{
    if (p.wide)
        ((int64_t *)p.data)[i] = row + p.base;
    else
        ((int *)p.data)[i] = (int)(row + p.base);
}

INLINE void exchange(scalar *a, scalar *b)
{
    /* As bytes, which moves a complex element in one piece. */
    char old[sizeof *a], other[sizeof *a];
    __builtin_memcpy(old, a, sizeof *a);
    __builtin_memcpy(other, b, sizeof *a);
    __builtin_memcpy(a, other, sizeof *a);
    __builtin_memcpy(b, old, sizeof *a);
}

/* A lower triangle whose element (i, j) is data[i * down + j * across]. An upper one is its
 * transpose, or is read backwards from its last element. */
struct lower {
    scalar *data;
    ptrdiff_t n, down, across;
    bool unit, conjugate;
};

/* Q = H(0) ... H(k - 1), of order m, as geqrf leaves it: H(j) = I - tau[j] v v^H, where v is 1 in
 * row j and column j of `v` below that. */
struct reflectors {
    ptrdiff_t m, k;
    const scalar *v;
    ptrdiff_t ld;
    const scalar *tau;
};

struct factor_kernels {
    /* These return LAPACK's info. lu() needs m >= n. */
    ptrdiff_t (*lu)(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld, struct pivots pivots);
    ptrdiff_t (*cholesky)(ptrdiff_t n, scalar *a, ptrdiff_t ld, bool upper);

    /* Of any size, a reflector at a time. expand() turns the reflectors in `a` into the first n
     * columns of Q. reflect() multiplies `count` columns of C from the left, or rows from the
     * right, by Q or its adjoint. */
    void (*qr)(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t ld, scalar *tau);
    void (*expand)(const struct reflectors *q, ptrdiff_t n, scalar *a);
    void (*reflect)(const struct reflectors *q, bool left, bool adjoint, ptrdiff_t count, scalar *c,
                    ptrdiff_t ld);

    /* In scalars. solve() divides `count` vectors by L, whose elements are `inc` apart, and their
     * starts `next`. invert() makes L X - I small. square() makes L^H L. invert_lu() is getri. */
    void (*solve)(const struct lower *l, ptrdiff_t count, scalar *x, ptrdiff_t inc, ptrdiff_t next);
    void (*invert)(const struct lower *l);
    void (*square)(const struct lower *l);
    void (*invert_lu)(ptrdiff_t n, scalar *a, ptrdiff_t ld, struct pivots pivots);

    /* getrs, unless it declines the order. The factor that comes first is `lu`, and the other is
     * the rest of its square. */
    bool (*solve_lu)(const struct lower *lu, struct pivots pivots, ptrdiff_t count, scalar *b,
                     ptrdiff_t ld);
};
