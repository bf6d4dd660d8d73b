/* The tables through which the layers above call kernels; cmake/Kernels.cmake lists them all. No
 * entry sees an empty product or a zero alpha. Those that return `unsigned` return the set of paths
 * that they took (path.h), or 0 having done nothing. */
#pragma once
#include "base/product.h"
#include "kernels/path.h"

/* The order of a block's tiles. The planner names it for its kernel; the engine only passes it on.
 */
struct schedule {
    enum loop_order {
        ORDER_DOWN,     /* each panel of B meets all the panels of A */
        ORDER_ACROSS,   /* each packed panel of A meets all of B, which is in place */
        ORDER_STREAM_A, /* the same, with A in place too: it is read once */
        ORDER_STREAM_B, /* A is one panel, and B is in place: it is read once */
        ORDER_DOTS      /* dot products in place of outer ones */
    } order;
    enum { PREFETCH_NONE, PREFETCH_A, PREFETCH_B } prefetch; /* which comes from beyond L2 */
    bool fixed_tiles; /* no cut of C changes a tile, so each may order its sums as suits it */
};

/* A piece of a product that fits the caches. Its beta is real. An operand is IN_PLACE only if the
 * plan said so. */
struct block {
    struct product product;
    struct schedule schedule;
    bool first, last;           /* of the blocks along the depth that make this piece of C */
    bool foreseen;              /* it was the `next` of an earlier block */
    const struct product *next; /* the block that this thread does next, to prefetch; or NULL */
};

struct plan;    /* kernels/plan.h */
struct machine; /* kernels/plan.h */

/* Matrix products in one format. */
struct gemm_kernel {
    /* A matrix unit may leave a product to the SIMD kernel. NULL accepts all. It still gets any
     * product with a pre-packed operand. This alone may see an empty product. */
    bool (*accepts)(const struct gemm *gemm);

    /* Optional ways that need no plan, on the caller's thread: for a plain product; for a batch of
     * them, declined by its shape and not its count; for any other with no pre-packed operand. */
    unsigned (*direct)(const struct gemm *gemm);
    unsigned (*direct_batch)(const struct gemm *first, const struct batch *batch);
    unsigned (*small)(const struct product *product);

    void (*plan)(struct plan *plan, const struct product *product, const struct gemm_kernel *self,
                 const struct machine *machine);
    int (*thread_limit)(void);

    /* The panels of an operand that is packed before its partner is known, without their data. */
    struct panels (*layout)(enum side side, ptrdiff_t depth);

    /* Repacks one operand of a block from its view into its panels, as block() does for PACK_NOW.
     */
    void (*pack)(const struct product *block, enum side side);

    /* Packs and multiplies. The bits of an element of C must not depend on where C was cut, if the
     * cuts are multiples of the plan's grain. Only a unit may return 0, and not in a narrow format.
     */
    unsigned (*block)(const struct block *block);

    /* Of a SIMD kernel: elements in a vector, and MR x NR, the largest tile in registers. */
    ptrdiff_t lanes, tile_rows, tile_columns;
    transpose_fn *transpose; /* of a SIMD kernel for one of the BLAS's types */

    /* Columns of reals beyond which this beats LAPACK's panel kernels; 0: as many as those take. */
    ptrdiff_t factor_panel;
};

/* A matrix unit's real gemv. One that it accepts is handed over in pieces, as products with one
 * contiguous column of C, alpha 1 and beta 0. If A runs along the depth, so does B. */
struct gemv_kernel {
    bool (*accepts)(ptrdiff_t m, ptrdiff_t n);
    unsigned (*run)(const struct gemm *gemm);
    int (*thread_limit)(void);
};

/* Rounds rows of floats to a narrow format. */
struct quantiser {
    /* The factor by which the rounded values stand for the row. Without row_scales, this is NULL,
     * or gives 1 for all weights but those beyond the format's range. */
    float (*scale_of)(const float *row, ptrdiff_t count);
    /* Rounds `from` divided by `scale`, which is 1 without scale_of. */
    void (*quantise)(void *to, const float *from, ptrdiff_t count, float scale);
};

/* A table of each family, for one format; NULL where the format has none. */
struct kernels {
    const char *name; /* of the GEMM kernel, for the log */
    const struct gemm_kernel *gemm;
    const struct gemv_kernel *gemv;
    const struct triangle_kernels *triangles; /* trsm and trmm: kernels/triangles/leaf.h */
    const struct vector_kernels *vector;      /* levels 1 and 2: kernels/vector/vector.h */
    const struct factor_kernels *factors;     /* LAPACK's panels: kernels/factor/factor.h */
    const struct spectral_kernels *spectral;  /* eigenvalues, SVD: kernels/spectral/spectral.h */
    const struct quantiser *quantiser;
    const struct expander
        *expander; /* a unit's way to a block format: kernels/quantised/expander.h */
};
