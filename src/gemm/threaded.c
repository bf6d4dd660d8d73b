/* Running a split product on the pool. */
#include <stdatomic.h>

#include "gemm/nest.h"
#include "gemm/split.h"
#include "threading/pool.h"
#include "threading/workspace.h"

struct split_run {
    const struct plan *plan;
    struct split split;
    struct product product;
    atomic_uint path;
};

static void multiply_task(void *context, ptrdiff_t task)
{
    struct split_run *run = context;
    const struct gemm *g = &run->product.gemm;
    const struct split split = run->split;
    /* In a lower triangle the last rows are the longest, and long tasks should start first. */
    const ptrdiff_t row = task / split.column_pieces;
    const struct range i =
        mopa_piece(g->m, run->plan->m_grain, split.row_pieces,
                   run->product.c_triangle.uplo == LOWER ? split.row_pieces - 1 - row : row);
    const struct range j =
        mopa_piece(g->n, run->plan->n_grain, split.column_pieces, task % split.column_pieces);
    if (j.from == j.to) return;
    const struct product piece = mopa_cut(
        &run->product, (struct box){i.from, j.from, 0, i.to - i.from, j.to - j.from, g->k});
    run->path |= mopa_nest(run->plan, &piece);
}

static void multiply(struct split_run *run)
{
    mopa_parallel(run->split.threads, run->split.row_pieces * run->split.column_pieces,
                  multiply_task, run);
}

static ptrdiff_t packing_tasks(const struct split_run *run)
{
    return (ptrdiff_t)2 * run->split.threads;
}

static void pack_task(void *context, ptrdiff_t task)
{
    const struct split_run *run = context;
    const struct product *block = &run->product;
    const struct range j = mopa_piece(block->gemm.n, run->plan->n_grain, packing_tasks(run), task);
    if (j.from == j.to) return;
    struct product piece =
        mopa_cut(block, (struct box){0, j.from, 0, block->gemm.m, j.to - j.from, block->gemm.k});
    piece.b_panels.data = (char *)piece.b_panels.data + j.from / piece.b_panels.width *
                                                            piece.b_panels.stride *
                                                            real_size(piece.type);
    run->plan->kernel->pack(&piece, SIDE_B);
}

static void multiply_sharing(struct split_run *run, const struct product *whole, char *shared)
{
    const struct plan *plan = run->plan;
    const struct gemm *g = &whole->gemm;
    for (struct box box = {.m = g->m}; box.j < g->n; box.j += plan->nc) {
        box.n = min(plan->nc, g->n - box.j);
        for (box.l = 0; box.l < g->k; box.l += plan->kc) {
            box.k = min(plan->kc, g->k - box.l);
            run->product = mopa_cut(whole, box);
            run->product.b_panels = mopa_panels(plan, whole->type, SIDE_B, box.k);
            run->product.b_panels.data = shared;
            mopa_parallel(run->split.threads, packing_tasks(run), pack_task, run);
            run->product.b_panels.packing = PACKED;
            multiply(run);
        }
    }
}

unsigned mopa_run_split(const struct plan *plan, const struct product *product, struct split split)
{
    struct split_run run = {plan, split, *product, 0};
    char *const shared =
        split.share_b
            ? mopa_workspace(mopa_panels_bytes(plan, product->type, SIDE_B, plan->nc, plan->kc))
            : NULL;
    if (!shared) {
        multiply(&run);
        return run.path;
    }
    multiply_sharing(&run, product, shared);
    mopa_release(shared);
    return run.path | PATH_SHARED;
}
