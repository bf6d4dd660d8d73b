/* Level 2 on one triangle of a matrix. */
#include "blas/level2.h"
#include "blas/share.h"
#include "threading/limits.h"
#include "threading/workspace.h"

/* Each column of a symmetric matrix adds to all of y below it. So threads share strips of columns,
 * of about equal area, and each strip but the first has a y of its own. They follow from the shape
 * alone, and so does the order of summation. */
enum { MOST_STRIPS = 64, ORDER_FOR_EACH = 128, STRIP_GRAIN = 16 };

struct strips {
    const struct matrix *shape;
    const struct matvec *whole;
    ptrdiff_t done[MOST_STRIPS + 1]; /* columns before each, counted from the longest */
    scalar *sums;
    ptrdiff_t stride;
};

INLINE ptrdiff_t top_of_strip(const struct strips *s, ptrdiff_t i)
{
    return s->shape->upper ? 0 : s->done[i];
}

static void multiply_strips(void *context, ptrdiff_t first, ptrdiff_t count)
{
    const struct strips *s = context;
    for (ptrdiff_t i = first; i < first + count; i++) {
        struct matrix shape = *s->shape;
        struct matvec p = *s->whole;
        shape.m -= s->done[i];
        shape.n = s->done[i + 1] - s->done[i];
        p.a += top_of_strip(s, i) * (shape.ld + 1);
        p.x += top_of_strip(s, i);
        if (i) p.y = s->sums + (i - 1) * s->stride + top_of_strip(s, i);
        if (i) TYPED(mopa_zero)(shape.m, p.y, 1);
        kernels_for(s->shape, true)->hermitian(&shape, &p);
    }
}

static void hermitian_in_strips(const struct matrix *shape, const struct matvec *p)
{
    const ptrdiff_t n = shape->n, size = sizeof(scalar), bytes = bytes_of(shape) / 2;
    struct strips s = {shape, p, .stride = round_up(n, 128 / size)};
    const ptrdiff_t most =
        min(min(n / ORDER_FOR_EACH, MOST_STRIPS), ROUTINE_BYTES / size / s.stride);
    ptrdiff_t count = 1;
    while (2 * count <= most && worth_threads(bytes / count)) count *= 2;
    if (count > 1 && p->incx == 1 && p->incy == 1)
        s.sums = mopa_workspace((count - 1) * s.stride * size);
    if (!s.sums) {
        kernels_for(shape, true)->hermitian(shape, p);
        return;
    }
    for (ptrdiff_t i = 1, j = 0; i <= count; s.done[i++] = j)
        while ((n - j) * (n - j) > n * n / count * (count - i)) j = min(j + STRIP_GRAIN, n);
    (void)mopa_share((struct share){count, 1, bytes, multiply_strips, &s}, mopa_thread_limit());
    for (ptrdiff_t i = 1; i < count; i++) {
        const ptrdiff_t top = top_of_strip(&s, i);
        vector_kernels()->axpy(n - s.done[i], pass(1), s.sums + (i - 1) * s.stride + top, 1, false,
                               p->y + top, 1);
    }
    mopa_release(s.sums);
}

void TYPED(mopa_hermitian_product)(const struct matrix *shape, const struct matvec *p)
{
    if (shape->n == 1 && p->alpha != 0)
        *p->y = with_beta(p->beta, p->y) +
                times(p->alpha, *p->x) * real_part(p->a[column_offset(shape, 0)]);
    else if (shape->storage == STORAGE_FULL && shape->n >= (ptrdiff_t)2 * ORDER_FOR_EACH)
        add_product(shape, p, hermitian_in_strips);
    else
        add_product(shape, p, kernels_for(shape, true)->hermitian);
}

void TYPED(mopa_hermitian_update)(const struct matrix *shape, const struct update *u)
{
    if (shape->n == 1) {
        const scalar x = *u->x, y = u->y ? *u->y : x;
        const real term =
            x == 0 && y == 0 ? 0 : real_part(times(x, times(u->alpha, conjugated(y))));
        *u->a = real_part(*u->a) + (u->y ? term + term : term);
        return;
    }
    const struct vector_kernels *kernels = kernels_for(shape, true);
    update_fn *run = u->y ? kernels->rank_2 : kernels->rank_1;
    if ((u->incx != 1 || (u->y && u->incy != 1)) && shape->n >= LONG_TO_COPY)
        TYPED(mopa_strided_update)(shape, u, run);
    else
        run(shape, u);
}

/* A large triangle in full storage is cut into two, and the rectangle between them, which is a gemv
 * and so may have threads or a matrix unit. */

struct span {
    ptrdiff_t first, count;
};

static void add_rectangle(const struct matrix *shape, struct span rows, struct span columns,
                          const struct triangular *t)
{
    const ptrdiff_t end = columns.first + columns.count;
    for (ptrdiff_t j = columns.first; j < end; j++) {
        const ptrdiff_t first = j;
        while (j < end && (t->transposed || t->keeps_zeros || t->x[j * t->incx] != 0)) j++;
        if (j == first) continue;
        scalar *by_row = t->x + rows.first * t->incx, *by_column = t->x + first * t->incx;
        const struct matrix rectangle = {
            .m = rows.count, .n = j - first, .ld = shape->ld, .conjugate = shape->conjugate};
        const struct matvec product = {t->a + rows.first + first * shape->ld,
                                       t->transposed ? by_row : by_column,
                                       t->transposed ? by_column : by_row,
                                       t->incx,
                                       t->incx,
                                       t->solve ? -1 : 1,
                                       1,
                                       t->transposed};
        TYPED(mopa_gemv)(&rectangle, &product, false);
    }
}

/* Cutting at multiples of this keeps the rectangles aligned, and in whole vectors. */
enum { CUT_GRAIN = 32 };

INLINE bool worth_cutting(const struct matrix *shape, ptrdiff_t n)
{
    if (n <= (ptrdiff_t)2 * CUT_GRAIN || shape->storage != STORAGE_FULL) return false;
    /* Shorter columns stream a quarter more slowly, which only many threads make up for. */
    return worth_threads(n * n / 4 * (ptrdiff_t)sizeof(scalar) / 8) ||
           suits_unit(mopa_kernels(TYPE)->gemv, n / 2, n / 2);
}

static void triangular_block(const struct matrix *shape, struct span block,
                             const struct triangular *t)
{
    if (!worth_cutting(shape, block.count)) {
        struct matrix leaf = *shape;
        struct triangular part = *t;
        leaf.m = leaf.n = block.count;
        part.a += block.first * (shape->ld + 1);
        part.x += block.first * t->incx;
        kernels_for(shape, true)->triangular(&leaf, &part);
        return;
    }
    const ptrdiff_t cut = round_up(block.count / 2, CUT_GRAIN);
    const struct span leading = {block.first, cut};
    const struct span trailing = {block.first + cut, block.count - cut};
    /* The order in which no element of x is overwritten before its last use. */
    const bool ascending = shape->upper ^ t->transposed ^ t->solve;
    triangular_block(shape, ascending ? leading : trailing, t);
    add_rectangle(shape, shape->upper ? leading : trailing, shape->upper ? trailing : leading, t);
    triangular_block(shape, ascending ? trailing : leading, t);
}

static NOINLINE void large_triangular(const struct matrix *shape, const struct triangular *problem)
{
    triangular_block(shape, (struct span){0, shape->n}, problem);
}

/* Where the main diagonal is all there is. */
static NOINLINE void by_main_diagonal(const struct matrix *shape, const struct triangular *t)
{
    const bool skips = !t->transposed && !t->keeps_zeros;
    const scalar *a = t->a + column_offset(shape, 0);
    for (ptrdiff_t i = 0; i < shape->n; i++) {
        scalar *x = t->x + i * t->incx;
        const scalar d = conjugated_if(shape->conjugate, a[i * shape->ld]);
        if (!skips || *x != 0) *x = t->solve ? quotient(*x, d) : times(*x, d);
    }
}

void TYPED(mopa_triangular_vector)(const struct matrix *shape, const struct triangular *problem)
{
    if (shape->n == 1 ||
        (shape->below + shape->above == 0 && (problem->unit || (problem->solve && !IS_COMPLEX)))) {
        if (!problem->unit) by_main_diagonal(shape, problem);
        return;
    }
    triangular_fn *run = kernels_for(shape, true)->triangular;
    if (worth_cutting(shape, shape->n)) run = large_triangular;
    if (problem->incx != 1 && shape->n >= LONG_TO_COPY)
        TYPED(mopa_strided_triangular)(shape, problem, run);
    else
        run(shape, problem);
}
