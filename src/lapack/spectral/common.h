/* What the eigensolver, the SVD and least squares share. For a file that is compiled per type. */
#pragma once
#include <math.h>
#include <stdalign.h>
#include <string.h>

#include "kernels/vector/vector.h"
#include "lapack/spectral/condensed.h"
#include "lapack/spectral/spectral.h"
#include "threading/workspace.h"

/* Problems up to this order need no plan, and no memory but STACK_BYTES. */
enum { STACK_ORDER = 16, STACK_BYTES = (IS_DOUBLE ? 28 : 16) << 10 };

struct memory {
    void *held; /* for mopa_release() */
    alignas(64) char stack[STACK_BYTES];
};

INLINE struct arena arena_over(struct spare spare)
{
    return (struct arena){.lent = (char *)spare.scalars,
                          .lent_bytes = spare.count * (ptrdiff_t)sizeof(scalar)};
}

/* Starts an arena that has counted its pieces again, with a block; false if there is none. */
INLINE bool provide(struct context *context, struct arena *arena, struct memory *memory)
{
    const bool small = arena->used <= STACK_BYTES;
    memory->held = small ? NULL : mopa_workspace(arena->used);
    arena->block = small ? memory->stack : memory->held;
    arena->used = arena->borrowed = 0;
    if (!arena->block) context->path |= PATH_NO_MEMORY;
    return arena->block;
}

/* Elements of a reduction's matrix, and of the scratch that follows it. */
INLINE ptrdiff_t padded_size(const struct reduction *r)
{
    return r->ld * (r->n + SPARE_COLUMNS) + (r->ld + LINE_ELEMENTS) * reduction_vectors(r->m, r->n);
}

INLINE void lay_out_reduction(struct reduction *r, struct arena *arena, ptrdiff_t m, ptrdiff_t n,
                              bool bidiagonal)
{
    const ptrdiff_t ld = (ceil_div(m, LINE_ELEMENTS) | (m > 2 * STACK_ORDER)) * LINE_ELEMENTS;
    r->m = m, r->n = n, r->ld = ld, r->hermitian = !bidiagonal;
    r->a = take(arena, padded_size(r), sizeof(scalar));
    r->scratch = arena->block ? r->a + ld * (n + SPARE_COLUMNS) : NULL;
    r->tau = take(arena, n, sizeof(scalar));
    r->right = take(arena, bidiagonal ? ld * n : 0, sizeof(scalar));
    r->right_tau = take(arena, bidiagonal ? n : 0, sizeof(scalar));
}

/* Clears it, for the caller to fill the matrix that it returns. Its d and e will be the condensed
 * problem's. */
INLINE struct dense start_reduction(struct context *context, struct reduction *r,
                                    const struct condensed *to)
{
    clear_memory(r->a, padded_size(r));
    r->d = to->d, r->e = to->e;
    r->threads = (int)tasks_of_pass(r->m * r->n) / 2;
    r->threads = r->threads > 1 ? (int)min(r->threads, mopa_thread_limit()) : 1;
    note(context, (struct outcome){0, r->threads});
    return (struct dense){r->a, r->m, r->n, r->ld};
}

INLINE real largest_of(struct dense a)
{
    return spectral_kernels()->largest(a.m, a.n, a.data, a.ld);
}

INLINE enum ending ending_for(real largest)
{
    return isnan(largest) ? MET_NAN : isinf(largest) ? MET_INFINITY : SOLVED;
}

/* The power of two that brings a matrix's largest element into the kernels' range. It scales down
 * no further than it must, so that small elements survive. */
INLINE real scale_for(real largest)
{
    if (!isfinite(largest) || largest == 0) return 1;
    if (largest > MOST_UNSCALED) return unit_scale(largest / MOST_UNSCALED);
    return largest < LEAST_UNSCALED ? unit_scale(largest) : 1;
}

INLINE void scale_matrix(struct dense a, real scale)
{
    for (ptrdiff_t j = 0; scale != 1 && a.m > 0 && j < a.n; j++)
        mopa_kernels(TYPE)->vector->scale_parts(a.m, scale, at(a, 0, j), 1, false, at(a, 0, j), 1);
}

INLINE void fill_matrix(struct dense a, real value)
{
    for (ptrdiff_t j = 0; a.data && j < a.n; j++)
        for (ptrdiff_t i = 0; i < a.m; i++) *at(a, i, j) = value;
}

INLINE void fill_values(real *values, ptrdiff_t count, real value)
{
    for (ptrdiff_t i = 0; i < count; i++) values[i] = value;
}

/* to = from, or its adjoint. */
INLINE void copy_matrix(struct dense to, struct dense from, bool adjoint)
{
    if (adjoint)
        mopa_kernels(TYPE)->vector->transpose(
            &(struct columns){from.m, from.n, from.data, from.ld, IS_COMPLEX}, pass(1), to.data,
            to.ld);
    for (ptrdiff_t j = 0; !adjoint && j < from.n; j++)
        memcpy(at(to, 0, j), at(from, 0, j), (size_t)from.m * sizeof(scalar));
}

/* mopa_ormqr(), for any number of reflectors. */
INLINE void apply_reflectors(struct context *context, struct dense v, const scalar *tau,
                             unsigned q_is, struct dense c)
{
    const bool right = q_is & ON_RIGHT;
    if (v.n == 0 || c.m == 0 || c.n == 0) return;
    if (max(c.m, c.n) > STACK_ORDER)
        TYPED(mopa_ormqr)(context, v, tau, q_is, c);
    else
        context->kernels->reflect(&(struct reflectors){v.m, v.n, v.data, v.ld, tau}, !right,
                                  q_is & TRANSPOSED, right ? c.m : c.n, c.data, c.ld);
}

/* Z = alpha X Y + beta Z, or with Y X^H if `right`. */
INLINE void multiply_side(struct context *context, bool right, real alpha, struct dense x,
                          unsigned x_is, struct dense y, real beta, struct dense z)
{
    const struct product product =
        right ? product_of_dense(alpha, y, PLAIN, x, x_is ^ ADJOINT, beta, z)
              : product_of_dense(alpha, x, x_is, y, PLAIN, beta, z);
    note(context, mopa_multiply(&product));
}
