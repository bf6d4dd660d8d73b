/* The GEMM engine, on which all of level 3 runs. */
#pragma once
#include "gemm/split.h"
#include "runtime/runtime.h"
#include "threading/job.h"

/* How a product ran. No path at all means that there was nothing to do. */
struct outcome {
    unsigned path; /* enum path */
    int threads;
};

INLINE struct outcome merged(struct outcome a, struct outcome b)
{
    return (struct outcome){a.path | b.path, (int)max(a.threads, b.threads)};
}

/* Any product, on as many threads as are worth waking. It reads neither operand if alpha or k is 0.
 * An operand's panels are IN_PLACE, or PACKED by mopa_prepack(). */
struct outcome mopa_multiply(const struct product *product);

/* Whether a factorization's threads may take so many columns in pieces. */
INLINE bool is_wide(ptrdiff_t columns) { return columns > mopa_tuning.factor_ahead / 2; }

/* mopa_multiply() for a rectangle of `whole`, whose beta is real. If that is wide, no bit depends
 * on where it was cut, nor differs from what mopa_nest() gives under mopa_plan_parts(). */
struct outcome mopa_multiply_part(const struct product *whole, const struct product *part);
struct plan mopa_plan_parts(const struct product *whole);

/* Products that share `first`'s shape, threaded across the batch. */
struct outcome mopa_multiply_batch(const struct product *first, const struct batch *batch);

/* MOPA_VERBOSE's line, if it is on. `routine` has no type letter. */
void mopa_report(const char *routine, const struct product *product, struct outcome outcome);

/* Chooses the kernel and its schedule, for a product that is not empty. */
struct plan mopa_plan(const struct product *product);

/* C = beta C, within its triangle, for C's precision; beta 0 stores zeros. */
void mopa_scale_s(const struct product *product), mopa_scale_d(const struct product *product);

/* The best kernel that accepts a product with no pre-packed operand. */
INLINE const struct gemm_kernel *kernel_for(const struct runtime *runtime, enum type type,
                                            const struct gemm *gemm)
{
    const struct gemm_kernel *best = runtime->best[type].gemm;
    return !best->accepts || best->accepts(gemm) ? best : runtime->simd[type].gemm;
}

/* Whether streaming mode needs signals held. A call that enters it many times holds them once. */
INLINE bool masks_signals(enum type type)
{
    return mopa_tuning.mask_signals && mopa_kernels(type)->gemm->accepts;
}

void mopa_gemm_planned(enum type type, const struct gemm *gemm);

/* mopa_multiply() for a real GEMM, with the shortest way into the kernels. */
INLINE void mopa_gemm(const struct runtime *runtime, enum type type, const struct gemm *gemm)
{
    const bool empty = gemm->m == 0 || gemm->n == 0 || gemm->k == 0 || gemm->alpha == 0;
    const struct gemm_kernel *kernel = kernel_for(runtime, type, gemm);
    if (UNLIKELY(empty || !kernel->direct || !kernel->direct(gemm))) mopa_gemm_planned(type, gemm);
}
