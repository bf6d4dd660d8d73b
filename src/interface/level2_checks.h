/* Part of level2.c: one function for each family of routines, which checks the arguments in the
 * order of the caller's list, and describes the problem in column-major terms. */
#pragma once
#include "blas/level2.h"
#include "interface/checks.h"
#include "runtime/profile.h"

INLINE void check_stored(struct checks *c, const struct matrix *shape)
{
    if (shape->storage == STORAGE_FULL) check_matrix(c, shape->ld, shape->m);
    if (shape->storage != STORAGE_FULL) skip(c, 1);
    /* Unsigned, since two huge bandwidths may overflow. */
    if (shape->storage == STORAGE_BAND)
        require(c,
                shape->ld > 0 && (size_t)shape->ld > (size_t)shape->below + (size_t)shape->above);
}

/* Checks m and n, and kl and ku if there are any. */
INLINE struct matrix check_general(struct checks *c, enum storage storage, ptrdiff_t m, ptrdiff_t n,
                                   ptrdiff_t kl, ptrdiff_t ku, ptrdiff_t lda)
{
    require(c, m >= 0);
    require(c, n >= 0);
    if (storage == STORAGE_BAND) {
        require(c, kl >= 0);
        require(c, ku >= 0);
    }
    return c->entry.layout == CblasRowMajor ? (struct matrix){storage, n, m, ku, kl, .ld = lda}
                                            : (struct matrix){storage, m, n, kl, ku, .ld = lda};
}

/* Checks n, and k if there is one. */
INLINE struct matrix check_triangle(struct checks *c, enum storage storage, CBLAS_UPLO uplo,
                                    ptrdiff_t n, ptrdiff_t k, ptrdiff_t lda)
{
    require(c, n >= 0);
    if (storage == STORAGE_BAND) require(c, k >= 0);
    const bool upper = (uplo == CblasUpper) != (c->entry.layout == CblasRowMajor);
    const ptrdiff_t band = storage == STORAGE_BAND ? k : n;
    return (struct matrix){storage, n, n, upper ? 0 : band, upper ? band : 0, lda, .upper = upper};
}

/* Checks the arguments from alpha on, and finds the vectors' first elements. Returns whether there
 * is anything to do. */
INLINE bool check_matvec(struct checks *c, const struct matrix *shape, struct matvec *p)
{
    skip(c, 1);
    check_stored(c, shape);
    check_vector(c, p->incx);
    skip(c, 1);
    check_vector(c, p->incy);
    if (refused(c) || shape->m == 0 || shape->n == 0) return false;
    p->x += origin(p->transposed ? shape->m : shape->n, p->incx);
    p->y += origin(p->transposed ? shape->n : shape->m, p->incy);
    return true;
}

INLINE void general_product(struct entry entry, enum storage storage, CBLAS_TRANSPOSE trans,
                            ptrdiff_t m, ptrdiff_t n, ptrdiff_t kl, ptrdiff_t ku, ptrdiff_t lda,
                            struct matvec *p)
{
    struct checks c = CHECKS(entry);
    const bool row_major = check_layout(&c);
    require(&c, is_operation(trans));
    struct matrix shape = check_general(&c, storage, m, n, kl, ku, lda);
    shape.conjugate = IS_COMPLEX && conjugates(trans);
    p->transposed = transposes(trans) != row_major;
    if (!check_matvec(&c, &shape, p)) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {trans}, .sizes = {m, n, kl, ku},
            .size_count = storage == STORAGE_BAND ? 4 : 2, BETA(p->beta == 0));
    TYPED(mopa_general_product)(&shape, p);
}

INLINE void hermitian_product(struct entry entry, enum storage storage, CBLAS_UPLO uplo,
                              ptrdiff_t n, ptrdiff_t k, ptrdiff_t lda, struct matvec *p)
{
    struct checks c = CHECKS(entry);
    const bool row_major = check_layout(&c);
    require(&c, is_uplo(uplo));
    struct matrix shape = check_triangle(&c, storage, uplo, n, k, lda);
    shape.conjugate = row_major;
    if (!check_matvec(&c, &shape, p)) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {uplo}, .sizes = {n, k},
            .size_count = storage == STORAGE_BAND ? 2 : 1, BETA(p->beta == 0));
    TYPED(mopa_hermitian_product)(&shape, p);
}

enum action { MULTIPLY, SOLVE };

INLINE void triangular(struct entry entry, enum storage storage, enum action action,
                       CBLAS_UPLO uplo, CBLAS_TRANSPOSE trans, CBLAS_DIAG diag, ptrdiff_t n,
                       ptrdiff_t k, const scalar *a, ptrdiff_t lda, scalar *x, ptrdiff_t incx)
{
    struct checks c = CHECKS(entry);
    const bool row_major = check_layout(&c);
    require(&c, is_uplo(uplo));
    require(&c, is_operation(trans));
    require(&c, is_diag(diag));
    struct matrix shape = check_triangle(&c, storage, uplo, n, k, lda);
    check_stored(&c, &shape);
    check_vector(&c, incx);
    if (refused(&c) || n == 0) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {uplo, trans, diag}, .sizes = {n, k},
            .size_count = storage == STORAGE_BAND ? 2 : 1);
    shape.conjugate = conjugates(trans);
    const struct triangular problem = {a,
                                       x + origin(n, incx),
                                       incx,
                                       transposes(trans) != row_major,
                                       diag == CblasUnit,
                                       action == SOLVE,
                                       false};
    TYPED(mopa_triangular_vector)(&shape, &problem);
}

INLINE void general_update(struct entry entry, enum storage storage, bool conjugate, ptrdiff_t m,
                           ptrdiff_t n, scalar alpha, const scalar *x, ptrdiff_t incx,
                           const scalar *y, ptrdiff_t incy, scalar *a, ptrdiff_t lda)
{
    struct checks c = CHECKS(entry);
    const bool row_major = check_layout(&c);
    const struct matrix shape = check_general(&c, storage, m, n, 0, 0, lda);
    skip(&c, 1);
    check_vector(&c, incx);
    check_vector(&c, incy);
    check_stored(&c, &shape);
    if (refused(&c) || m == 0 || n == 0 || alpha == 0) return;
    PROFILE(entry.routine, .layout = entry.layout, SIZES(m, n));
    x += origin(m, incx);
    y += origin(n, incy);
    const struct update update =
        row_major ? (struct update){a, y, x, incy, incx, alpha, conjugate, false}
                  : (struct update){a, x, y, incx, incy, alpha, false, conjugate};
    TYPED(mopa_general_update)(&shape, &update);
}

INLINE void hermitian_update(struct entry entry, enum storage storage, int rank, CBLAS_UPLO uplo,
                             ptrdiff_t n, scalar alpha, const scalar *x, ptrdiff_t incx,
                             const scalar *y, ptrdiff_t incy, scalar *a, ptrdiff_t lda)
{
    struct checks c = CHECKS(entry);
    const bool row_major = check_layout(&c);
    require(&c, is_uplo(uplo));
    struct matrix shape = check_triangle(&c, storage, uplo, n, 0, lda);
    skip(&c, 1);
    check_vector(&c, incx);
    if (rank == 2) check_vector(&c, incy);
    check_stored(&c, &shape);
    if (refused(&c) || n == 0 || alpha == 0) return;
    PROFILE(entry.routine, .layout = entry.layout, .options = {uplo}, SIZES(n));
    shape.conjugate = row_major;
    const struct update update = {
        a, x + origin(n, incx), rank == 2 ? y + origin(n, incy) : NULL, incx, incy, .alpha = alpha};
    TYPED(mopa_hermitian_update)(&shape, &update);
}
