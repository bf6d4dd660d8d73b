/* One block as the SME unit sees it. The core works out whatever takes floating-point arithmetic
 * or a function call, since both are slow or illegal in streaming mode. */
#pragma once
#include "base/product.h"
#include "base/real.h"
#include "units/sme/gateway.h"
#include "units/sme/prefetcher.h"
#include "units/sme/rules.h"

struct operand {
    struct view view;
    struct panels panels;
    const struct form *form;
    ptrdiff_t prefetch; /* depth steps to fetch ahead while reading it; 0 for no prefetch */
    struct prefetcher *prefetcher; /* of the next block, the same for both operands; or NULL */
};

struct unit_block {
    /* In reals: a complex product is the real one of 2m x n x 2k. */
    ptrdiff_t m, n, k, ldc;
    ptrdiff_t reals; /* in an element */
    struct operand a, b;
    real *c;
    struct triangle c_triangle;

    /* Alpha 1 or -1 with beta 0 or 1 takes outer products and moves alone. */
    bool subtract;                /* alpha is -1 */
    bool start_at_c;              /* tiles start as C, not as zero */
    bool apply_alpha;             /* afterwards, they are multiplied by alpha... */
    bool apply_beta;              /* ...and get beta C added */
    bool scale_a;                 /* A is multiplied by alpha + i alpha_imag as it is packed */
    real alpha, alpha_imag, beta; /* to be read with splat_from_core() */

    ptrdiff_t narrow_grids, split_depth; /* the knobs of those names */
    bool pack_in_loop;  /* A's panels are each filled while the one before is first read */
    bool shares_panels; /* B is A's transpose, and is read from A's panels */

    const struct batch *batch; /* or NULL */
    struct unit_block *item;   /* in a batch: this block, to be pointed at each product */
};

/* Each takes a struct unit_block and returns the paths taken. */
streaming_fn TYPED(mopa_run_block_sme), TYPED(mopa_run_block_sme2);
