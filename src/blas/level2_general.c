/* Level 2 on general matrices: gbmv, ger, and the way to gemv. */
#include <math.h>

#include "blas/level2.h"
#include "blas/share.h"
#include "threading/limits.h"

/* Columns this long need level 1's care in summing. */
static void tall_band_dots(const struct matrix *shape, const struct matvec *p)
{
    for (ptrdiff_t j = 0; j < shape->n && j - shape->above < shape->m; j++) {
        const ptrdiff_t first = max(j - shape->above, 0);
        const ptrdiff_t count = min(j + shape->below + 1, shape->m) - first;
        const scalar sum = TYPED(mopa_dot)(count, p->a + (column_offset(shape, j) + first), 1,
                                           shape->conjugate, p->x + first * p->incx, p->incx);
        p->y[j * p->incy] += times(p->alpha, sum);
    }
}

static NOINLINE void gbmv(const struct matrix *shape, const struct matvec *p)
{
    const bool tall = p->transposed && min(shape->m, shape->below + shape->above) > CHUNK;
    add_product(shape, p, tall ? tall_band_dots : vector_kernels()->band);
}

/* gemv and ger take the vector that runs along the columns a chunk at a time if it is strided. That
 * cuts the columns short, and a wide matrix then streams badly. */
INLINE bool needs_whole_copy(const struct matrix *shape, ptrdiff_t inc)
{
    return inc != 1 && shape->m > CHUNK && shape->n >= 64;
}

static void logged_gemv(const struct matrix *shape, const struct matvec *p)
{
    TYPED(mopa_gemv)(shape, p, true);
}

void TYPED(mopa_general_product)(const struct matrix *shape, const struct matvec *p)
{
    if (shape->storage == STORAGE_BAND)
        gbmv(shape, p);
    else if (p->alpha == 0)
        TYPED(mopa_apply_beta)(p->transposed ? shape->n : shape->m, p->beta, p->y, p->incy);
    else if (needs_whole_copy(shape, p->transposed ? p->incx : p->incy))
        TYPED(mopa_strided_product)(shape, p, logged_gemv);
    else
        TYPED(mopa_gemv)(shape, p, true);
}

/* Columns this long go one by one, since axpy aligns its stores. */
enum { LONG_TO_ALIGN = 2048 / sizeof(scalar) };

struct large_ger {
    const struct matrix *shape;
    const struct update *update;
};

static void ger_columns(void *context, ptrdiff_t first, ptrdiff_t count)
{
    const struct large_ger *whole = context;
    const struct update *u = whole->update;
    const ptrdiff_t m = whole->shape->m, lda = whole->shape->ld;
    const ptrdiff_t step = u->incx == 1 ? X_BLOCK : CHUNK;
    _Alignas(64) scalar buffer[CHUNK];
    for (ptrdiff_t i = 0; i < m; i += step) {
        const struct matrix block = {.m = min(step, m - i), .n = count, .ld = lda};
        struct update part = *u;
        part.a += i + first * lda;
        part.x = contiguous(block.m, u->x + i * u->incx, u->incx, buffer);
        part.incx = 1;
        part.y += first * u->incy;
        if (block.m < LONG_TO_ALIGN) {
            vector_kernels()->ger(&block, &part);
            continue;
        }
        for (ptrdiff_t j = 0; j < count; j++) {
            const scalar y = conjugated_if(u->conjugate_y, part.y[j * u->incy]);
            if (y != 0)
                kernels_for(whole->shape, false)
                    ->axpy(block.m, pass(times(u->alpha, y)), part.x, 1, u->conjugate_x,
                           part.a + j * lda, 1);
        }
    }
}

static NOINLINE void large_ger(const struct matrix *shape, const struct update *u)
{
    const struct vector_kernels *kernels = vector_kernels();
    /* One row is an axpy, unless a zero in y has to hide an infinity or a NaN. */
    if (shape->m == 1 && isfinite(real_part(*u->x)) && isfinite(imag_part(*u->x))) {
        const scalar t = times(u->alpha, conjugated_if(u->conjugate_x, *u->x));
        if (isfinite(real_part(t)) && isfinite(imag_part(t))) {
            kernels->axpy(shape->n, pass(t), u->y, u->incy, u->conjugate_y, u->a, shape->ld);
            return;
        }
    }
    if (shape->n == 1) {
        const scalar y = conjugated_if(u->conjugate_y, *u->y);
        if (y != 0)
            kernels->axpy(shape->m, pass(times(u->alpha, y)), u->x, u->incx, u->conjugate_x, u->a,
                          1);
        return;
    }
    struct large_ger whole = {shape, u};
    const struct share share = {shape->n, 1, bytes_of(shape), ger_columns, &whole};
    if (worth_threads(share.bytes))
        mopa_share(share, mopa_thread_limit());
    else
        ger_columns(&whole, 0, shape->n);
}

void TYPED(mopa_general_update)(const struct matrix *shape, const struct update *update)
{
    if (update->incx == 1 && shape->m > 1 && shape->m < LONG_TO_ALIGN &&
        shape->m * shape->n <= CHUNK)
        vector_kernels()->ger(shape, update);
    else if (needs_whole_copy(shape, update->incx))
        TYPED(mopa_strided_update)(shape, update, large_ger);
    else
        large_ger(shape, update);
}
