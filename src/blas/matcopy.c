#include "blas/matcopy.h"

#include <string.h>

#include "threading/workspace.h"

/* Two m x n matrices as few and long vectors: one if neither has padding, and the rows if the
 * columns are very short. */
struct lines {
    ptrdiff_t count, length;
    ptrdiff_t a_next, a_inc, b_next, b_inc; /* from line to line, and along one */
};

INLINE struct lines lines_of(ptrdiff_t m, ptrdiff_t n, ptrdiff_t lda, ptrdiff_t ldb)
{
    if (lda == m && ldb == m) return (struct lines){1, m * n, 0, 1, 0, 1};
    if (m * (ptrdiff_t)sizeof(scalar) < 16 && n > m) return (struct lines){m, n, 1, lda, 1, ldb};
    return (struct lines){n, m, lda, 1, ldb, 1};
}

void TYPED(mopa_add_matrix)(const struct columns *a, scalar alpha, scalar beta, scalar *c,
                            ptrdiff_t ldc)
{
    const struct lines l = lines_of(a->m, a->n, a->lda, ldc);
    for (ptrdiff_t j = 0; j < l.count; j++)
        TYPED(mopa_axpby)(l.length, alpha, a->a + j * l.a_next, l.a_inc, beta, c + j * l.b_next,
                          l.b_inc);
}

INLINE void copy_line(ptrdiff_t n, passed multiplier, const scalar *x, ptrdiff_t incx,
                      bool conjugate, scalar *y, ptrdiff_t incy)
{
    const scalar alpha = received(multiplier);
    if (imag_part(alpha) != 0)
        vector_kernels()->scale(n, multiplier, x, incx, conjugate, y, incy);
    else if (alpha != 1 || conjugate)
        vector_kernels()->scale_parts(n, real_part(alpha), x, incx, conjugate, y, incy);
    else if (x != y)
        TYPED(mopa_copy)(n, x, incx, y, incy);
}

static NOINLINE void copy_lines(const struct columns *a, passed alpha, scalar *b, ptrdiff_t ldb)
{
    const struct lines l = lines_of(a->m, a->n, a->lda, ldb);
    for (ptrdiff_t j = 0; j < l.count; j++)
        copy_line(l.length, alpha, a->a + j * l.a_next, l.a_inc, a->conjugate, b + j * l.b_next,
                  l.b_inc);
}

/* B may be A itself. */
INLINE void copy_columns(const struct columns *a, passed alpha, scalar *b, ptrdiff_t ldb)
{
    if (a->lda == a->m && ldb == a->m)
        copy_line(a->m * a->n, alpha, a->a, 1, a->conjugate, b, 1);
    else
        copy_lines(a, alpha, b, ldb);
}

void TYPED(mopa_copy_matrix)(const struct columns *a, bool transposed, passed alpha, scalar *b,
                             ptrdiff_t ldb)
{
    if (UNLIKELY(received(alpha) == 0))
        TYPED(mopa_add_matrix)(
            &(struct columns){transposed ? a->n : a->m, transposed ? a->m : a->n, b, ldb, false}, 0,
            0, b, ldb);
    else if (transposed)
        vector_kernels()->transpose(a, alpha, b, ldb);
    else
        copy_columns(a, alpha, b, ldb);
}

/* Blocks exchange places with their mirror images. */
static NOINLINE void transpose_square(const struct columns *a, passed alpha, scalar *b)
{
    enum { SIDE = CHUNK >= 512 ? 32 : 16 };
    const struct vector_kernels *kernels = vector_kernels();
    const ptrdiff_t n = a->n, ld = a->lda;
    _Alignas(64) scalar buffer[SIDE * SIDE];
    for (ptrdiff_t j = 0; j < n; j += SIDE) {
        for (ptrdiff_t i = j; i < n; i += SIDE) {
            const ptrdiff_t rows = min(SIDE, n - i), columns = min(SIDE, n - j);
            scalar *lower = b + i + j * ld, *upper = b + j + i * ld;
            kernels->transpose(&(struct columns){columns, rows, upper, ld, a->conjugate}, alpha,
                               buffer, rows);
            if (i != j)
                kernels->transpose(&(struct columns){rows, columns, lower, ld, a->conjugate}, alpha,
                                   upper, ld);
            copy_columns(&(struct columns){rows, columns, buffer, rows, false}, pass(1), lower, ld);
        }
    }
}

/* Where the transposition takes the element at an offset; -1 if none of A is there. */
INLINE ptrdiff_t destination(ptrdiff_t offset, ptrdiff_t m, ptrdiff_t n, ptrdiff_t lda,
                             ptrdiff_t ldb)
{
    const ptrdiff_t i = offset % lda, j = offset / lda;
    return i < m && j < n ? j + i * ldb : -1;
}

/* Without memory. The moves make chains, which start where only A has an element, and cycles, which
 * are taken from their lowest offset. */
static NOINLINE void transpose_by_cycles(ptrdiff_t m, ptrdiff_t n, scalar *a, ptrdiff_t lda,
                                         ptrdiff_t ldb)
{
    for (ptrdiff_t index = 0; index < m * n; index++) {
        const ptrdiff_t start = index % m + index / m * lda;
        if (destination(start, n, m, ldb, lda) >= 0) {
            ptrdiff_t at = destination(start, m, n, lda, ldb);
            while (at > start) at = destination(at, m, n, lda, ldb);
            if (at != start) continue;
        }
        scalar carried = a[start];
        for (ptrdiff_t at = destination(start, m, n, lda, ldb); at >= 0;) {
            const ptrdiff_t next = at == start ? -1 : destination(at, m, n, lda, ldb);
            const scalar displaced = next >= 0 ? a[at] : 0;
            a[at] = carried;
            carried = displaced;
            at = next;
        }
    }
}

static NOINLINE void transpose_through_copy(const struct columns *a, passed alpha, scalar *b,
                                            ptrdiff_t ldb)
{
    const ptrdiff_t m = a->m, n = a->n;
    _Alignas(64) scalar buffer[CHUNK];
    scalar *copy = m * n <= CHUNK ? buffer : mopa_workspace(m * n * (ptrdiff_t)sizeof(scalar));
    if (!copy) {
        copy_columns(a, alpha, b, a->lda);
        transpose_by_cycles(m, n, b, a->lda, ldb);
        return;
    }
    vector_kernels()->transpose(a, alpha, copy, n);
    copy_columns(&(struct columns){n, m, copy, n, false}, pass(1), b, ldb);
    if (copy != buffer) mopa_release(copy);
}

/* In the order that overwrites no column before it has moved. */
static NOINLINE void move_columns(const struct columns *a, passed alpha, scalar *b, ptrdiff_t ldb)
{
    for (ptrdiff_t step = 0; step < a->n; step++) {
        const ptrdiff_t j = ldb < a->lda ? step : a->n - 1 - step;
        scalar *to = memmove(b + j * ldb, b + j * a->lda, (size_t)a->m * sizeof(scalar));
        copy_line(a->m, alpha, to, 1, a->conjugate, to, 1);
    }
}

/* Tiles gain nothing on elements of 16 bytes, as long as a row's lines stay in the cache. */
INLINE bool suits_exchanges(ptrdiff_t n, ptrdiff_t ld)
{
    return n < 8 || (sizeof(scalar) == 16 && n <= (ld % 16 ? 1536 : 32));
}

void TYPED(mopa_copy_in_place)(const struct columns *a, bool transposed, passed alpha, scalar *b,
                               ptrdiff_t ldb)
{
    const ptrdiff_t m = a->m, n = a->n, lda = a->lda;
    if (UNLIKELY(received(alpha) == 0))
        TYPED(mopa_copy_matrix)(a, transposed, alpha, b, ldb);
    else if (transposed && m == n && lda == ldb && suits_exchanges(n, lda))
        vector_kernels()->transpose(a, alpha, b, ldb);
    else if (transposed && m == n && lda == ldb)
        transpose_square(a, alpha, b);
    else if (transposed && m * n > 1)
        transpose_through_copy(a, alpha, b, ldb);
    else if (lda == ldb || n == 1)
        copy_columns(a, alpha, b, ldb);
    else
        move_columns(a, alpha, b, ldb);
}
