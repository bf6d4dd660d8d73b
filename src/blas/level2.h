/* Level 2, for a file that is compiled per type. Vectors are as in level1.h, and no size is zero.
 */
#pragma once
#include "blas/level1.h"

INLINE ptrdiff_t bytes_of(const struct matrix *shape)
{
    return shape->m * shape->n * (ptrdiff_t)sizeof(scalar);
}

/* For a triangle or ger. Real vectors as wide as a cache line are slower than those of half a line
 * on short columns, and on a matrix in L3 whose columns are not whole lines apart. */
INLINE const struct vector_kernels *kernels_for(const struct matrix *shape, bool triangle)
{
#if defined(__x86_64__) && !IS_COMPLEX
    const bool staggered = shape->storage == STORAGE_FULL && shape->ld % (64 / sizeof(scalar));
    if ((triangle && shape->below + shape->above <= (ptrdiff_t)(192 / sizeof(scalar))) ||
        (staggered && bytes_of(shape) > 8 << 20 && bytes_of(shape) < 24 << 20))
        return vector_kernels()->half_line;
#endif
    return (void)shape, (void)triangle, vector_kernels();
}

/* Whether there is a matrix unit that wants an m x n gemv. */
INLINE bool suits_unit(const struct gemv_kernel *unit, ptrdiff_t m, ptrdiff_t n)
{
    return !IS_COMPLEX && unit && unit->accepts(m, n);
}

/* Elements of x that stay in L2 while the columns pass. */
enum { X_BLOCK = 32 * CHUNK };

typedef void product_fn(const struct matrix *shape, const struct matvec *product);
typedef void triangular_fn(const struct matrix *shape, const struct triangular *problem);
typedef void update_fn(const struct matrix *shape, const struct update *update);

/* These run a kernel on contiguous copies of the strided vectors, or without memory on the vectors
 * themselves. */
void TYPED(mopa_strided_product)(const struct matrix *shape, const struct matvec *product,
                                 product_fn *run);
void TYPED(mopa_strided_triangular)(const struct matrix *shape, const struct triangular *problem,
                                    triangular_fn *run);
void TYPED(mopa_strided_update)(const struct matrix *shape, const struct update *update,
                                update_fn *run);

/* Shorter vectors are not worth copying. */
enum { LONG_TO_COPY = 7 };

/* beta y, for one element. */
INLINE scalar with_beta(scalar beta, const scalar *y)
{
    return beta == 0 ? 0 : beta == 1 ? *y : times(beta, *y);
}

/* Applies beta, and runs a kernel that adds the product. */
INLINE void add_product(const struct matrix *shape, const struct matvec *p, product_fn *run)
{
    if (p->alpha != 0 && (p->incx != 1 || p->incy != 1) && shape->n >= LONG_TO_COPY) {
        TYPED(mopa_strided_product)(shape, p, run);
        return;
    }
    TYPED(mopa_apply_beta)(p->transposed ? shape->n : shape->m, p->beta, p->y, p->incy);
    if (p->alpha != 0) run(shape, p);
}

/* gemv and gbmv. */
void TYPED(mopa_general_product)(const struct matrix *shape, const struct matvec *product);
/* Full storage, and alpha not zero. A part of another routine is not `logged`. */
void TYPED(mopa_gemv)(const struct matrix *shape, const struct matvec *product, bool logged);
/* ger. */
void TYPED(mopa_general_update)(const struct matrix *shape, const struct update *update);

/* symv, sbmv, spmv and their Hermitian forms. */
void TYPED(mopa_hermitian_product)(const struct matrix *shape, const struct matvec *product);
/* A += alpha x x^H if y is NULL, otherwise A += alpha x y^H + conj(alpha) y x^H. */
void TYPED(mopa_hermitian_update)(const struct matrix *shape, const struct update *update);

/* trmv, tbmv, tpmv, trsv, tbsv and tpsv. */
void TYPED(mopa_triangular_vector)(const struct matrix *shape, const struct triangular *problem);
