/* A backend: all that one instruction set does for one data format. No entry sees an empty product
 * or a zero alpha. Those that return `unsigned` return the set of paths that they took (path.h), or
 * 0 having done nothing. */
#pragma once
#include "base/product.h"
#include "kernels/path.h"

/* What a backend's planner tells its kernels. The engine only passes it on. */
struct hints {
    bool dots;          /* dot products in place of outer ones */
    bool a_far, b_far;  /* the operand comes from beyond L2, and is worth prefetching */
    bool a_streams;     /* packed A comes from main memory, and one tile reads it */
    bool across;        /* each panel of A is swept across B, and not each of B down A */
    bool one_tile_wide; /* so that no cut of C changes a tile */
};

/* A piece of a product that fits the caches. Its beta is real. An operand is IN_PLACE only if the
 * plan said so. */
struct block {
    struct product product;
    struct hints hints;
    bool first, last;           /* of the blocks along the depth that make this piece of C */
    bool foreseen;              /* it was the `next` of an earlier block */
    const struct product *next; /* the block that this thread does next, to prefetch; or NULL */
};

struct plan;             /* kernels/plan.h */
struct machine;          /* kernels/plan.h */
struct triangle_kernels; /* kernels/triangles/leaf.h */

struct backend {
    const char *name;
    unsigned needs; /* enum feature */

    /* Takes what this one declines. The last of a chain declines no block. */
    const struct backend *next;

    /* The same instruction set with an optional extension, to use instead if it runs here; and the
     * least value of the knob narrow_extensions that allows this one. */
    const struct backend *extended;
    ptrdiff_t extension;

    /* Of the last of a chain: elements in a vector, and the largest register tile. */
    ptrdiff_t lanes, tile_rows, tile_columns;

    /* The short ways, on the caller's thread, for what needs no plan: a plain product; a batch of
     * them, declined by its shape and not its count; any other product with no packed operand. */
    unsigned (*direct)(const struct gemm *gemm);
    unsigned (*direct_batch)(const struct gemm *first, const struct batch *batch);
    unsigned (*small)(const struct product *product);

    void (*plan)(struct plan *plan, const struct product *product, const struct backend *self,
                 const struct machine *machine);
    int (*thread_limit)(void);

    /* The panels of an operand that is packed before its partner is known, without their data. */
    struct panels (*layout)(enum side side, ptrdiff_t depth);

    /* Packs and multiplies. The bits of an element of C must not depend on where C was cut, if the
     * cuts are multiples of the plan's grain. */
    unsigned (*block)(const struct block *block);

    /* Optional: gemv of an m x n matrix is handed over in pieces, as products with one contiguous
     * column of C, alpha 1 and beta 0. If A runs along the depth, so does B. */
    bool (*wants_gemv)(ptrdiff_t m, ptrdiff_t n);
    unsigned (*gemv)(const struct gemm *gemm);

    /* Any of the rest that is left NULL is `next`'s. */

    /* Packs one operand of a block as block() would for PACK_NOW, at any width. */
    void (*pack)(const struct product *block, enum side side);

    transpose_fn *transpose;

    /* C = beta C, within its triangle; beta 0 stores zeros. */
    void (*scale)(const struct product *product);

    const struct triangle_kernels *triangles; /* trsm and trmm */
    const void *vectors;                      /* levels 1 and 2: a struct vector_kernels */
    const void *factors;                      /* LAPACK: a struct factor_kernels */
    const struct narrow_kernels *narrow;      /* conversions into a narrow format */

    /* Columns of reals beyond which products beat the factor kernels; 0: as many as those take. */
    ptrdiff_t factor_panel;
};

/* A backend with a `next` has done the work itself only if the paths say so. */
INLINE const char *name_of_runner(const struct backend *asked, unsigned path)
{
    return asked->next && !(path & PATH_STREAMING) ? asked->next->name : asked->name;
}
