/* Level 1 routines that change vectors, and the dot product. */
#include "blas/level1.h"

#include <string.h>

#include "blas/share.h"
#include "kernels/vector/strides.h"
#include "runtime/log.h"
#include "threading/limits.h"

/* Integer registers move strided elements twice as fast as AMD's vector ones do. */
#if IS_DOUBLE && IS_COMPLEX
typedef double __attribute__((vector_size(16), aligned(8), may_alias)) bits;
#elif IS_DOUBLE || IS_COMPLEX
typedef uint64_t __attribute__((aligned(4), may_alias)) bits;
#else
typedef uint32_t __attribute__((may_alias)) bits;
#endif

INLINE void move(bool swapping, scalar *from, scalar *to)
{
    bits *const x = (bits *)from, *const y = (bits *)to;
    const bits old = *x;
    if (swapping) *x = *y;
    *y = old;
}

void TYPED(mopa_copy)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy)
{
    if (n >= 4 && incx == 1 && incy == 1)
        memmove(y, x, (size_t)n * sizeof(scalar));
    else
        EACH_STRIDED(n, x, incx, y, incy, move(false, x_i, y_i));
}

void TYPED(mopa_swap)(ptrdiff_t n, scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy)
{
    if (n >= 4 && incx == 1 && incy == 1)
        vector_kernels()->swap(n, x, y);
    else if (n >= 16 && (incx & incy) == -1)
        vector_kernels()->swap(n, x - (n - 1), y - (n - 1));
    else
        EACH_STRIDED(n, x, incx, y, incy, move(true, x_i, y_i));
}

void TYPED(mopa_zero)(ptrdiff_t n, scalar *y, ptrdiff_t incy)
{
    if (n >= 4 && incy == 1)
        memset(y, 0, (size_t)n * sizeof(scalar));
    else
        for (ptrdiff_t i = 0; i < n; i++) *(bits *)&y[i * incy] = (bits){0};
}

/* Threads cut vectors at multiples of this, which keeps them off each other's cache lines. */
enum { GRAIN = 1024 / sizeof(scalar) };

INLINE ptrdiff_t bytes_of_pair(ptrdiff_t n) { return 2 * n * (ptrdiff_t)sizeof(scalar); }

static void run_long(const char *routine, ptrdiff_t n, ptrdiff_t grain, piece_fn *run, void *pair)
{
    const struct share share = {n, grain, bytes_of_pair(n), run, pair};
    const int threads = mopa_share(share, worth_threads(share.bytes) ? mopa_thread_limit() : 1);
    const struct runtime *runtime = mopa_runtime();
    if (runtime->verbose)
        mopa_log(&(struct call){routine, TYPE, n, 1, 1, runtime->name, PATH_BLOCKED, threads});
}

struct long_axpy {
    passed alpha;
    const scalar *x;
    scalar *y;
    ptrdiff_t incx, incy;
};

static void axpy_piece(void *context, ptrdiff_t first, ptrdiff_t count)
{
    const struct long_axpy *p = context;
    vector_kernels()->axpy(count, p->alpha, p->x + first * p->incx, p->incx, false,
                           p->y + first * p->incy, p->incy);
}

void TYPED(mopa_long_axpy)(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, scalar *y,
                           ptrdiff_t incy)
{
    const struct vector_kernels *kernels = vector_kernels();
    if (incy && worth_threads(bytes_of_pair(n)))
        run_long("axpy", n, GRAIN, axpy_piece, &(struct long_axpy){alpha, x, y, incx, incy});
    else
        kernels->axpy(n, alpha, x, incx, false, y, incy);
}

/* A long dot product is summed in blocks that depend on its length alone, not on the threads. */
enum { MOST_BLOCKS = 64, LEAST_BLOCK = 16 * GRAIN };

#if IS_COMPLEX
typedef double _Complex wide_scalar;
#else
typedef double wide_scalar;
#endif

struct long_dot {
    const scalar *x, *y;
    ptrdiff_t incx, incy, block;
    bool conjugate;
    _Alignas(128) wide_scalar sums[MOST_BLOCKS];
};

static void dot_piece(void *context, ptrdiff_t first, ptrdiff_t count)
{
    struct long_dot *p = context;
    for (ptrdiff_t start = first; start < first + count; start += p->block) {
        const ptrdiff_t end = min(start + p->block, first + count);
        wide_scalar sum = 0;
        for (ptrdiff_t i = start; i < end; i += MOST_TERMS)
            sum += (wide_scalar)received(
                vector_kernels()->dot(min(MOST_TERMS, end - i), p->x + i * p->incx, p->incx,
                                      p->conjugate, p->y + i * p->incy, p->incy));
        p->sums[start / p->block] = sum;
    }
}

passed TYPED(mopa_long_dot)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool conjugate,
                            const scalar *y, ptrdiff_t incy)
{
    const struct vector_kernels *kernels = vector_kernels();
    if (n <= MOST_TERMS && !worth_threads(bytes_of_pair(n)))
        return kernels->dot(n, x, incx, conjugate, y, incy);
    const ptrdiff_t block = max(round_up(ceil_div(n, MOST_BLOCKS), GRAIN), LEAST_BLOCK);
    struct long_dot p = {x, y, incx, incy, block, conjugate, {0}};
    run_long(!IS_COMPLEX ? "dot" : conjugate ? "dotc" : "dotu", n, block, dot_piece, &p);
    wide_scalar sum = 0;
    for (ptrdiff_t i = 0; i * block < n; i++) sum += p.sums[i];
    return pass((scalar)sum);
}
