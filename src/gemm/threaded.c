/* A split product as one job. No barrier divides its stages: a task waits only for the panels of B
 * that it reads, and for the stage before on its own rectangle of C. */
#include "gemm/nest.h"
#include "gemm/split.h"
#include "threading/job.h"
#include "threading/workspace.h"

/* Each stage has `packs` tasks that pack B, `slices` for each piece of columns, and then
 * `pieces` that multiply. The last `tail` of those in the last stage come again for each halving.
 */
struct split_run {
    struct job job;
    const struct plan *plan;
    const struct product *product;
    struct split split;
    ptrdiff_t stages, depths, slices, packs, pieces, tail;
    char *buffers[2];
    atomic_uint path;
};

/* Part 0 is the first half, 1 the next quarter, and so on; part `halvings` is all the rest. */
static struct range half_of(struct range rest, ptrdiff_t grain, ptrdiff_t halvings, ptrdiff_t part)
{
    for (ptrdiff_t i = 0; i < part; i++) rest = piece_of(rest, grain, 2, 1);
    return part < halvings ? piece_of(rest, grain, 2, 0) : rest;
}

/* Rows `i` and columns `j` of a stage, with B's panels in its buffer if they are shared. */
static struct product part_of(const struct split_run *run, ptrdiff_t stage, struct range i,
                              struct range j)
{
    const ptrdiff_t l = stage % run->depths * run->split.kb;
    const ptrdiff_t k = min(run->split.kb, run->product->gemm.k - l);
    struct product part =
        mopa_cut(run->product, (struct box){i.from, j.from, l, i.to - i.from, j.to - j.from, k});
    if (run->buffers[0]) {
        part.b_panels = mopa_panels(run->plan, part.type, SIDE_B, k);
        part.b_panels.data =
            run->buffers[stage % 2] +
            mopa_panels_bytes(run->plan, part.type, SIDE_B, j.from % run->split.nb, k);
    }
    return part;
}

static struct range columns_of(const struct split_run *run, ptrdiff_t stage, ptrdiff_t piece)
{
    const ptrdiff_t first = stage / run->depths * run->split.nb;
    return piece_of((struct range){first, min(first + run->split.nb, run->product->gemm.n)},
                    run->plan->n_grain, run->split.column_pieces, piece);
}

static void await_tasks(const struct split_run *run, ptrdiff_t stage, ptrdiff_t first,
                        ptrdiff_t count)
{
    first += stage * (run->packs + run->pieces);
    mopa_await(&run->job, (struct range){first, first + count});
}

static void pack_slice(const struct split_run *run, ptrdiff_t stage, ptrdiff_t slice)
{
    const struct range j = piece_of(columns_of(run, stage, slice / run->slices), run->plan->n_grain,
                                    run->slices, slice % run->slices);
    if (j.from == j.to) return;
    if (stage >= 2) await_tasks(run, stage - 2, run->packs, run->pieces); /* the buffer's readers */
    const struct product part = part_of(run, stage, (struct range){0, run->product->gemm.m}, j);
    run->plan->kernel->pack(&part, SIDE_B);
}

static void multiply_piece(struct split_run *run, ptrdiff_t stage, ptrdiff_t index)
{
    const struct split *split = &run->split;
    const ptrdiff_t late = stage + 1 == run->stages ? index - (run->pieces - run->tail) : -1;
    const ptrdiff_t piece = late < 0 ? index : index - round_down(late, run->tail);
    const ptrdiff_t row = piece / split->column_pieces, column = piece % split->column_pieces;
    /* In a lower triangle the last rows are the longest, and long tasks should start first. */
    struct range i =
        piece_of((struct range){0, run->product->gemm.m}, run->plan->m_grain, split->row_pieces,
                 run->product->c_triangle.uplo == LOWER ? split->row_pieces - 1 - row : row);
    struct range j = columns_of(run, stage, column);
    if (late >= 0 && split->halves_rows)
        i = half_of(i, run->plan->m_grain, split->halvings, late / run->tail);
    if (late >= 0 && !split->halves_rows)
        j = half_of(j, run->plan->n_grain, split->halvings, late / run->tail);
    if (i.from == i.to || j.from == j.to) return;
    if (stage % run->depths) await_tasks(run, stage - 1, run->packs + piece, 1);
    await_tasks(run, stage, column * run->slices, run->slices);
    struct product part = part_of(run, stage, i, j);
    if (run->buffers[0]) part.b_panels.packing = PACKED;
    const unsigned path = mopa_nest(run->plan, &part);
    if (path & ~run->path) run->path |= path;
}

static void run_task(void *context, ptrdiff_t task)
{
    struct split_run *run = context;
    const ptrdiff_t stage = min(task / (run->packs + run->pieces), run->stages - 1);
    const ptrdiff_t index = task - stage * (run->packs + run->pieces);
    if (index < run->packs)
        pack_slice(run, stage, index);
    else
        multiply_piece(run, stage, index - run->packs);
}

unsigned mopa_run_split(const struct plan *plan, const struct product *product, struct split split)
{
    const struct gemm *g = &product->gemm;
    struct split_run run = {.plan = plan, .product = product, .split = split};
    run.depths = ceil_div(g->k, split.kb);
    run.stages = run.depths * ceil_div(g->n, split.nb);
    run.pieces = split.row_pieces * split.column_pieces;
    run.tail = min(split.threads, run.pieces);
    const ptrdiff_t bytes =
        split.share_b ? mopa_panels_bytes(plan, product->type, SIDE_B, split.nb, split.kb) : 0;
    char *const memory = bytes ? mopa_workspace(min(run.stages, 2) * bytes) : NULL;
    if (memory) {
        run.buffers[0] = memory;
        run.buffers[1] = memory + bytes;
        run.path = PATH_SHARED;
        run.slices = ceil_div(2 * split.threads, split.column_pieces);
    }
    run.packs = run.slices * split.column_pieces;
    task_ledger ledger;
    run.job.run = run_task;
    run.job.context = &run;
    run.job.count = run.stages * (run.packs + run.pieces) + split.halvings * run.tail;
    if (run.packs || run.depths > 1) run.job.ledger = &ledger;
    mopa_run_job(&run.job, split.threads);
    mopa_release(memory);
    return run.path;
}
