/* gemv. How a sum is ordered follows from the shape alone, never from the thread count. */
#include "blas/level2.h"
#include "blas/share.h"
#include "cpu/cpu.h"
#include "runtime/log.h"
#include "threading/job.h"
#include "threading/limits.h"

enum {
    ROW_GRAIN = 512 / sizeof(scalar),   /* threads cut y at multiples of this */
    LONG_TO_DOT = 256 / sizeof(scalar), /* shorter columns gain nothing from streams */
    LONG_TO_SWEEP = 640 / sizeof(scalar),
    ONE_TILE = 64 / sizeof(scalar),
    PASS_WIDTH = 32, /* as many of those as stay in L1 while the tiles pass */
};

/* Or so nearly that most of it stays there. */
INLINE bool fits_l1(const struct matrix *shape)
{
    return bytes_of(shape) <= mopa_this_cpu.l1 + mopa_this_cpu.l1 / 2;
}

/* A matrix in L1 needs no prefetching, and one beyond the caches needs the most loads in flight. */
INLINE ptrdiff_t streams_for(const struct matrix *shape, ptrdiff_t long_column)
{
    if (fits_l1(shape) || shape->m < long_column) return 0;
    return bytes_of(shape) <= mopa_tuning.vector_cached ? FEW_STREAMS : MANY_STREAMS;
}

struct gemv_call {
    const struct matrix *shape;
    const struct matvec *product;
    atomic_uint path;
};

/* Elements `first` onward of y = alpha A x + beta y. */
static void gemv_rows(void *context, ptrdiff_t first, ptrdiff_t count)
{
    const struct gemv_call *call = context;
    const struct matrix *shape = call->shape;
    const struct matvec *p = call->product;
    const struct vector_kernels *kernels = vector_kernels();
    /* Only combine()'s bits depend on where threads cut the rows. */
    const ptrdiff_t streams = shape->n <= FEW_COLUMNS ? 0
                              : shape->m > CHUNK      ? max(streams_for(shape, 0), FEW_STREAMS)
                                                      : streams_for(shape, LONG_TO_SWEEP);
    const ptrdiff_t width = shape->m <= ONE_TILE ? CHUNK : fits_l1(shape) ? shape->n : PASS_WIDTH;
    scalar buffer[CHUNK];
    const ptrdiff_t end = first + count, step = p->incy == 1 ? count : CHUNK;
    for (ptrdiff_t i = first; i < end; i += step) {
        const struct columns a = {min(step, end - i), shape->n, p->a + i, shape->ld,
                                  shape->conjugate};
        scalar *y = p->y + i * p->incy, *work = p->incy == 1 ? y : buffer;
        if (work != y && p->beta != 0) TYPED(mopa_copy)(a.m, y, p->incy, work, 1);
        if (streams) {
            TYPED(mopa_apply_beta)(a.m, p->beta, work, 1);
            kernels->sweep(&a, streams, pass(p->alpha), p->x, p->incx, work);
        } else {
            kernels->combine(&a, width, pass(p->alpha), p->x, p->incx, pass(p->beta), work);
        }
        if (work != y) TYPED(mopa_copy)(a.m, work, 1, y, p->incy);
    }
}

/* Elements `first` onward of y = alpha A' x + beta y. */
static void gemv_columns(void *context, ptrdiff_t first, ptrdiff_t count)
{
    const struct gemv_call *call = context;
    const struct matrix *shape = call->shape;
    const struct matvec *p = call->product;
    scalar buffer[CHUNK], sums[CHUNK];
    const ptrdiff_t end = first + count, step = p->incx == 1 ? X_BLOCK : CHUNK;
    for (ptrdiff_t i = 0; i < shape->m; i += step) {
        const ptrdiff_t rows = min(step, shape->m - i);
        const scalar *x = contiguous(rows, p->x + i * p->incx, p->incx, buffer);
        for (ptrdiff_t j = first; j < end; j += CHUNK) {
            const struct columns a = {rows, min(CHUNK, end - j), p->a + i + j * shape->ld,
                                      shape->ld, shape->conjugate};
            vector_kernels()->dots(&a, streams_for(shape, LONG_TO_DOT), x, sums);
            TYPED(mopa_axpby)(a.n, p->alpha, sums, 1, i ? 1 : p->beta, p->y + j * p->incy, p->incy);
        }
    }
}

/* Either of the above on a matrix unit. What that refuses takes the vector kernels. */
static void gemv_on_unit(void *context, ptrdiff_t first, ptrdiff_t count)
{
    struct gemv_call *call = context;
    const struct matrix *shape = call->shape;
    const struct matvec *p = call->product;
    scalar buffer[CHUNK];
    _Alignas(64) scalar sums[CHUNK];
    const ptrdiff_t end = first + count, depth = p->transposed ? shape->m : shape->n;
    const ptrdiff_t step = !p->transposed ? depth : p->incx == 1 ? X_BLOCK : CHUNK, lda = shape->ld;
    for (ptrdiff_t l = 0; l < depth; l += step) {
        const ptrdiff_t k = min(step, depth - l);
        const scalar *x = p->transposed ? contiguous(k, p->x + l * p->incx, p->incx, buffer) : p->x;
        for (ptrdiff_t i = first; i < end; i += CHUNK) {
            const ptrdiff_t n = min(CHUNK, end - i);
            const struct view a = p->transposed ? (struct view){p->a + l + i * lda, lda, 1}
                                                : (struct view){p->a + i, 1, lda};
            const struct gemm block = {n,    1, k, a, {x, 1, p->transposed ? 1 : p->incx},
                                       sums, n, 1, 0};
            const unsigned path = mopa_kernels(TYPE)->gemv->run(&block);
            if (path)
                call->path |= path;
            else if (p->transposed)
                vector_kernels()->dots(&(struct columns){k, n, a.data, lda, false},
                                       streams_for(shape, LONG_TO_DOT), x, sums);
            else
                vector_kernels()->combine(&(struct columns){n, k, a.data, lda, false}, PASS_WIDTH,
                                          pass(1), x, p->incx, pass(0), sums);
            TYPED(mopa_axpby)(n, p->alpha, sums, 1, l ? 1 : p->beta, p->y + i * p->incy, p->incy);
        }
    }
}

/* A short y gives threads too little to share, so they share blocks of x instead. Each block has a
 * y of its own. */
enum { MOST_BLOCKS = 16, BLOCK_SUMS = 4 * CHUNK, SHORT_Y = 4 * COLUMN_GRAIN };

struct blocks {
    const struct gemv_call *whole;
    ptrdiff_t size, length, stride; /* of a block of x; of y; from one y to the next */
    _Alignas(128) scalar sums[BLOCK_SUMS];
};

static void gemv_blocks(void *context, ptrdiff_t first, ptrdiff_t count)
{
    struct blocks *blocks = context;
    for (ptrdiff_t l = first; l < first + count; l += blocks->size) {
        struct matrix shape = *blocks->whole->shape;
        struct matvec p = *blocks->whole->product;
        *(p.transposed ? &shape.m : &shape.n) = min(blocks->size, first + count - l);
        p.a += p.transposed ? l : l * shape.ld;
        p.x += l * p.incx;
        p.y = blocks->sums + l / blocks->size * blocks->stride;
        p.incy = 1;
        p.alpha = 1;
        p.beta = 0;
        (p.transposed ? gemv_columns : gemv_rows)(&(struct gemv_call){&shape, &p, 0}, 0,
                                                  blocks->length);
    }
}

static NOINLINE int gemv_by_blocks(const struct gemv_call *call, ptrdiff_t length)
{
    const struct matvec *p = call->product;
    const ptrdiff_t bytes = bytes_of(call->shape), depth = call->shape->m + call->shape->n - length;
    struct blocks blocks;
    blocks.whole = call;
    blocks.length = length;
    blocks.stride = round_up(length, 128 / sizeof(scalar));
    ptrdiff_t count = MOST_BLOCKS;
    while (count > 2 && (count * blocks.stride > BLOCK_SUMS || !worth_threads(bytes / count)))
        count /= 2;
    blocks.size = round_up(ceil_div(depth, count), p->transposed ? ROW_GRAIN : FEW_STREAMS);
    const int threads = mopa_share((struct share){depth, blocks.size, bytes, gemv_blocks, &blocks},
                                   mopa_thread_limit());
    for (ptrdiff_t i = 1; i * blocks.size < depth; i++)
        for (ptrdiff_t j = 0; j < length; j++) blocks.sums[j] += blocks.sums[i * blocks.stride + j];
    TYPED(mopa_axpby)(length, p->alpha, blocks.sums, 1, p->beta, p->y, p->incy);
    return threads;
}

static NOINLINE void large_gemv(const struct matrix *shape, const struct matvec *product,
                                bool logged)
{
    const struct runtime *runtime = mopa_runtime();
    const bool transposed = product->transposed;
    unsigned path = transposed ? PATH_DOT : PATH_DIRECT;
    int threads = 1;
    struct gemv_call call = {shape, product, 0};
    struct share share =
        transposed ? (struct share){shape->n, COLUMN_GRAIN, bytes_of(shape), gemv_columns, &call}
                   : (struct share){shape->m, ROW_GRAIN, bytes_of(shape), gemv_rows, &call};
    const struct gemv_kernel *unit = runtime->best[TYPE].gemv;
    if (suits_unit(unit, shape->m, shape->n)) {
        HOLD_SIGNALS_IF(mopa_tuning.mask_signals);
        share.run = gemv_on_unit;
        threads = mopa_share(share, unit->thread_limit());
        path |= call.path;
    } else if (!worth_threads(share.bytes)) {
        share.run(&call, 0, share.length);
    } else if (share.length <= (transposed ? SHORT_Y : CHUNK)) {
        threads = gemv_by_blocks(&call, share.length);
        path |= PATH_DEPTH_SPLIT;
    } else {
        threads = mopa_share(share, mopa_thread_limit());
    }
    if (UNLIKELY(logged && runtime->verbose))
        mopa_log(&(struct call){"gemv", TYPE, shape->m, shape->n, 1, runtime->name, path, threads});
}

INLINE bool is_dot(const struct matrix *shape, const struct matvec *p)
{
    return (p->transposed ? shape->n : shape->m) == 1;
}

/* One row or column is a vector, and level 1 has the kernels for it. */
static NOINLINE void vector_gemv(const struct matrix *shape, const struct matvec *p)
{
    const ptrdiff_t length = max(shape->m, shape->n), inca = shape->m == 1 ? shape->ld : 1;
    if (is_dot(shape, p)) {
        const scalar sum = TYPED(mopa_dot)(length, p->a, inca, shape->conjugate, p->x, p->incx);
        *p->y = times(p->alpha, sum) + with_beta(p->beta, p->y);
        return;
    }
    const struct vector_kernels *kernels = vector_kernels();
    const passed t = pass(times(p->alpha, *p->x));
    if (p->beta == 0) {
        kernels->scale(length, t, p->a, inca, shape->conjugate, p->y, p->incy);
    } else if (p->beta == 1 || shape->conjugate) {
        TYPED(mopa_scal)(length, p->beta, p->y, p->incy);
        kernels->axpy(length, t, p->a, inca, shape->conjugate, p->y, p->incy);
    } else {
        kernels->axpby(length, t, p->a, inca, pass(p->beta), p->y, p->incy);
    }
}

static NOINLINE void small_transposed(const struct columns *a, const struct matvec *p)
{
    scalar sums[CHUNK];
    vector_kernels()->dots(a, 0, p->x, sums);
    TYPED(mopa_axpby)(a->n, p->alpha, sums, 1, p->beta, p->y, p->incy);
}

void TYPED(mopa_gemv)(const struct matrix *shape, const struct matvec *p, bool logged)
{
    const struct runtime *runtime = mopa_runtime();
    const struct columns a = {shape->m, shape->n, p->a, shape->ld, shape->conjugate};
    /* Only the dot product brings threads of its own. */
    const bool thin =
        (a.m == 1 || a.n == 1) && (is_dot(shape, p) || !worth_threads(bytes_of(shape) / 4));
    if ((!thin && (a.m * a.n > (ptrdiff_t)4 * CHUNK || a.n > CHUNK ||
                   (p->transposed ? p->incx : p->incy) != 1)) ||
        suits_unit(runtime->best[TYPE].gemv, a.m, a.n)) {
        large_gemv(shape, p, logged);
        return;
    }
    if (thin)
        vector_gemv(shape, p);
    else if (p->transposed)
        small_transposed(&a, p);
    else
        vector_kernels()->combine(&a, a.n, pass(p->alpha), p->x, p->incx, pass(p->beta), p->y);
    if (UNLIKELY(runtime->verbose && logged))
        mopa_log(&(struct call){"gemv", TYPE, a.m, a.n, 1, runtime->name,
                                p->transposed ? PATH_DOT : PATH_DIRECT, 1});
}
