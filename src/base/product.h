/* A matrix product as every layer below the interface sees it. C is column-major; layouts and
 * transposes have become strides. Sizes and strides count elements. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/triangle.h"
#include "base/type.h"

/* Element (i, l) is data[i * stride + l * step], where l runs along the depth and i along the
 * operand's side of C: the rows of A, the columns of B. So both operands pack alike. At least one
 * of stride and step is 1. */
struct view {
    const void *data;
    ptrdiff_t stride, step;
};

/* C = alpha A B + beta C, m x n x k. Beta 0 never reads C. */
struct gemm {
    ptrdiff_t m, n, k;
    struct view a, b;
    void *c;
    ptrdiff_t ldc;
    double alpha, beta;
};

/* How an operand's values follow from what is stored. Outside the stored triangle, (i, l) mirrors
 * (l - diagonal, i + diagonal). A Hermitian diagonal is taken as real. Conjugation comes last. */
struct form {
    enum structure { GENERAL, SYMMETRIC, HERMITIAN } structure;
    bool conjugate;
    struct triangle stored;
};

/* An operand cut into panels, which lie `stride` reals apart. Element (i, l) is at
 * l * width + i % width in panel i / width. So it is for complex elements if they are
 * `interleaved`; then, too, the kernels apply the form's conjugation and all of alpha.
 *
 * Otherwise a complex product packs as the real one of 2m x n x 2k (the 1m method), and `width`
 * counts reals: an element of A becomes (re, im) at depth 2l and (-im, re) at 2l + 1, an element of
 * B becomes re at 2l and im at 2l + 1. An alpha that is not real goes into A. */
struct panels {
    enum packing {
        IN_PLACE, /* read the view */
        PACK_NOW, /* fill `data` from the view, and leave it filled */
        PACKED    /* `data` is filled; the view is not read */
    } packing;
    void *data;
    ptrdiff_t width, stride;
    bool interleaved;
    short extra_bytes; /* that the kernel adds to each of the format's blocks, as when it widens */
};

/* Where a panel's values start at depth `l`. */
INLINE void *panel_start(const struct panels *panels, enum type type, enum side side,
                         ptrdiff_t panel, ptrdiff_t l)
{
    return (char *)panels->data + panel * panels->stride * real_size(type) +
           panels->width * packed_bytes(operand_type(type, side), l, panels->extra_bytes);
}

/* What level 3 adds to a GEMM. All zeros add nothing. */
struct product {
    struct gemm gemm;
    enum type type;
    double alpha_imag, beta_imag;
    struct form a_form, b_form;
    struct triangle c_triangle;
    struct panels a_panels, b_panels;
    const struct epilogue *epilogue; /* of a narrow format: kernels/narrow/narrow.h */
};

/* Whether the product says no more than its struct gemm does. */
INLINE bool is_plain(const struct product *p)
{
    return !is_complex(p->type) && p->a_form.structure == GENERAL &&
           p->b_form.structure == GENERAL && p->c_triangle.uplo == WHOLE &&
           p->a_panels.packing == IN_PLACE && p->b_panels.packing == IN_PLACE;
}

/* to[i + j * to_ld] = from[j + i * from_ld], for `rows` x `columns` elements of `to`. */
typedef void transpose_fn(void *to, ptrdiff_t to_ld, const void *from, ptrdiff_t from_ld,
                          ptrdiff_t rows, ptrdiff_t columns);

/* Products that differ only in where their matrices are. */
struct batch {
    ptrdiff_t count;
    const void *const *a, *const *b; /* a pointer for each product, or NULL and... */
    void *const *c;
    ptrdiff_t a_stride, b_stride, c_stride; /* ...elements from one product's matrix to the next */
};

/* Product `index` of a batch that starts with `first`. */
INLINE struct gemm batch_item(const struct gemm *first, const struct batch *batch, ptrdiff_t index,
                              ptrdiff_t size)
{
    struct gemm item = *first;
    if (batch->c) {
        item.a.data = batch->a[index];
        item.b.data = batch->b[index];
        item.c = batch->c[index];
    } else {
        item.a.data = (const char *)first->a.data + index * batch->a_stride * size;
        item.b.data = (const char *)first->b.data + index * batch->b_stride * size;
        item.c = (char *)first->c + index * batch->c_stride * size;
    }
    return item;
}
