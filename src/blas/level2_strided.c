/* Level 2 passes over its vectors many times, so strided ones are first made contiguous. */
#include "blas/level2.h"
#include "threading/workspace.h"

struct copies {
    scalar *memory;
    _Alignas(64) scalar buffer[2 * CHUNK];
};

/* Room for two vectors, each of which starts on a line. Returns where the second goes, or NULL. */
static scalar *reserve_copies(struct copies *copies, ptrdiff_t first, ptrdiff_t second)
{
    const ptrdiff_t offset = round_up(first, 64 / sizeof(scalar)), count = offset + second;
    copies->memory = count <= (ptrdiff_t)COUNT_OF(copies->buffer)
                         ? copies->buffer
                         : mopa_workspace(count * (ptrdiff_t)sizeof(scalar));
    return copies->memory ? copies->memory + offset : NULL;
}

static void release_copies(struct copies *copies)
{
    if (copies->memory != copies->buffer) mopa_release(copies->memory);
}

void TYPED(mopa_strided_product)(const struct matrix *shape, const struct matvec *product,
                                 product_fn *run)
{
    struct matvec p = *product;
    const ptrdiff_t nx = p.transposed ? shape->m : shape->n, ny = shape->m + shape->n - nx;
    struct copies copies;
    scalar *y = reserve_copies(&copies, p.incx == 1 ? 0 : nx, p.incy == 1 ? 0 : ny);
    if (y) {
        p.x = contiguous(nx, p.x, p.incx, copies.memory);
        p.incx = 1;
    }
    if (y && p.incy != 1) {
        if (p.beta != 0) TYPED(mopa_copy)(ny, p.y, p.incy, y, 1);
        p.y = y;
        p.incy = 1;
    }
    TYPED(mopa_apply_beta)(ny, p.beta, p.y, p.incy);
    p.beta = 1;
    run(shape, &p);
    if (p.y != product->y) TYPED(mopa_copy)(ny, p.y, 1, product->y, product->incy);
    release_copies(&copies);
}

void TYPED(mopa_strided_triangular)(const struct matrix *shape, const struct triangular *problem,
                                    triangular_fn *run)
{
    struct triangular t = *problem;
    struct copies copies;
    scalar *x = reserve_copies(&copies, 0, shape->n);
    if (x) {
        TYPED(mopa_copy)(shape->n, t.x, t.incx, x, 1);
        t.x = x;
        t.incx = 1;
    }
    run(shape, &t);
    if (x) TYPED(mopa_copy)(shape->n, x, 1, problem->x, problem->incx);
    release_copies(&copies);
}

void TYPED(mopa_strided_update)(const struct matrix *shape, const struct update *update,
                                update_fn *run)
{
    struct update u = *update;
    struct copies copies;
    scalar *y = reserve_copies(&copies, shape->m, u.y ? shape->n : 0);
    if (y) {
        u.x = contiguous(shape->m, u.x, u.incx, copies.memory);
        if (u.y) u.y = contiguous(shape->n, u.y, u.incy, y);
        u.incx = u.incy = 1;
    }
    run(shape, &u);
    release_copies(&copies);
}
