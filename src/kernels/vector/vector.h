/* The SIMD kernels of levels 1 and 2, for a file that is compiled per type. Element i of x is
 * x[i * incx], whatever the sign of the increment, and a vector without one is contiguous. Sizes
 * are positive, and no result depends on an address's alignment. */
#pragma once
#include <stddef.h>

#include "base/scalar.h"
#include "kernels/vector/problems.h"

/* A scalar as it crosses a call. On x86-64 GCC joins a complex float's parts in memory, and the
 * load then waits for both stores: longer than a short call takes. */
#if IS_COMPLEX && !IS_DOUBLE && defined(__x86_64__)
typedef float passed __attribute__((vector_size(8)));
INLINE passed pass(scalar x) { return (passed){real_part(x), imag_part(x)}; }
INLINE scalar received(passed x) { return make_scalar(x[0], x[1]); }
#else
typedef scalar passed;
INLINE passed pass(scalar x) { return x; }
INLINE scalar received(passed x) { return x; }
#endif

/* An m x n column-major matrix, or its conjugate. */
struct columns {
    ptrdiff_t m, n;
    const scalar *a;
    ptrdiff_t lda;
    bool conjugate;
};

/* dots() and sweep() can read A in a few `streams`, each of which runs through its own share of
 * the columns. Prefetchers then see long runs of memory, however short the columns, which nearly
 * doubles the rate from L2. With 0 streams, dots() takes them in order. */
enum { FEW_STREAMS = 4, MANY_STREAMS = 8 };

/* dots() gives the same bits wherever the columns are cut, if it is at a multiple of this. */
enum { COLUMN_GRAIN = 8 };

/* So does combine() wherever the rows are cut, if there are no more columns than this. */
enum { FEW_COLUMNS = 8 };

/* The squares of parts between these neither underflow, nor overflow in a sum of 2^15. */
#define LEAST_TO_SQUARE (IS_DOUBLE ? (real)0x1p-500 : (real)0x1p-63)
#define MOST_TO_SQUARE (IS_DOUBLE ? (real)0x1p470 : (real)0x1p56)

struct vector_kernels {
    /* y += alpha x, y = alpha x + beta y, y = alpha x. `conjugate` applies to x. */
    void (*axpy)(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, bool conjugate,
                 scalar *y, ptrdiff_t incy);
    void (*axpby)(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, passed beta,
                  scalar *y, ptrdiff_t incy);
    void (*scale)(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, bool conjugate,
                  scalar *y, ptrdiff_t incy);
    void (*scale_parts)(ptrdiff_t n, real alpha, const scalar *x, ptrdiff_t incx, bool conjugate,
                        scalar *y, ptrdiff_t incy);
    void (*swap)(ptrdiff_t n, scalar *x, scalar *y);
    /* (x, y) becomes (xx x + xy y, yx x + yy y). */
    void (*rotate)(ptrdiff_t n, scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy, real xx,
                   real xy, real yx, real yy);

    /* The sum of magnitudes, and the first place of the largest and of the smallest. */
    real (*asum)(ptrdiff_t n, const scalar *x, ptrdiff_t incx);
    ptrdiff_t (*iamax)(ptrdiff_t n, const scalar *x, ptrdiff_t incx);
    ptrdiff_t (*iamin)(ptrdiff_t n, const scalar *x, ptrdiff_t incx);
    /* In double precision alone: the sum of the parts' squares. One up to LEAST_TO_SQUARE counts as
     * 0, and a NaN or one above MOST_TO_SQUARE as that. */
    real (*squares)(ptrdiff_t n, const scalar *x, ptrdiff_t incx);
    /* The sum of (factor * part)^2, without the parts that are smaller than `least`. */
    real (*scaled_squares)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, real least, real factor);

    passed (*dot)(ptrdiff_t n, const scalar *x, ptrdiff_t incx, bool conjugate, const scalar *y,
                  ptrdiff_t incy);
    /* Of floats, in double's table alone. */
    double (*wide_dot)(ptrdiff_t n, const float *x, ptrdiff_t incx, const float *y, ptrdiff_t incy);

    /* sums = A' x. */
    void (*dots)(const struct columns *a, ptrdiff_t streams, const scalar *x, scalar *sums);
    /* y += alpha A x. */
    void (*sweep)(const struct columns *a, ptrdiff_t streams, passed alpha, const scalar *x,
                  ptrdiff_t incx, scalar *y);
    /* y = alpha A x + beta y, `width` columns to a pass over y. Beta 0 does not read y. */
    void (*combine)(const struct columns *a, ptrdiff_t width, passed alpha, const scalar *x,
                    ptrdiff_t incx, passed beta, scalar *y);

    /* B = alpha A'. B may be A itself if that is square: elements are then exchanged singly. */
    void (*transpose)(const struct columns *a, passed alpha, scalar *b, ptrdiff_t ldb);

    /* Whole routines, on one thread, and quick if the vectors are contiguous. The two products
     * take beta as 1. hermitian() takes the n longest columns of a triangle of order m. */
    void (*band)(const struct matrix *shape, const struct matvec *product);
    void (*hermitian)(const struct matrix *shape, const struct matvec *product);
    void (*triangular)(const struct matrix *shape, const struct triangular *problem);
    void (*ger)(const struct matrix *shape, const struct update *update);
    void (*rank_1)(const struct matrix *shape, const struct update *update);
    void (*rank_2)(const struct matrix *shape, const struct update *update);

    /* In AVX-512's table AVX2's, and in any other that table itself. */
    const struct vector_kernels *half_line;
};
