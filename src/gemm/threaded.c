/* A split product as one job. No barrier divides its stages: a task waits only for the panels of B
 * that it reads, and for the stage before on its own rectangle of C. */
#include "gemm/nest.h"
#include "gemm/split.h"
#include "threading/job.h"
#include "threading/placement.h"
#include "threading/workspace.h"

struct lane {
    alignas(LONGEST_LINE) atomic_ptrdiff_t next;
};

/* Each stage has `packs` tasks that pack B, `slices` for each piece of columns, and then
 * `pieces` that multiply. The last `tail` of those in the last stage come again for each halving.
 */
struct split_run {
    struct job job;
    const struct plan *plan;
    const struct product *product;
    struct split split;
    ptrdiff_t stages, depths, slices, packs, pieces, tail;
    char *buffers; /* of `bytes` each: one for each lane, and as many again for the odd stages */
    ptrdiff_t bytes;
    atomic_uint path;

    /* The lanes' tasks are numbered by turns. This many lanes, a power of two, keep the tasks that
     * share an entry of the ledger in one lane. */
    ptrdiff_t spacing;
    struct lane *lanes;
};

struct stage {
    ptrdiff_t lane, number;
};

/* Part 0 is the first half, 1 the next quarter, and so on; part `halvings` is all the rest. */
static struct range half_of(struct range rest, ptrdiff_t grain, ptrdiff_t halvings, ptrdiff_t part)
{
    for (ptrdiff_t i = 0; i < part; i++) rest = piece_of(rest, grain, 2, 1);
    return part < halvings ? piece_of(rest, grain, 2, 0) : rest;
}

static struct range columns_of(const struct split_run *run, struct stage stage)
{
    const struct split *split = &run->split;
    const ptrdiff_t start = stage.lane * split->lane_width;
    const ptrdiff_t end = min(start + split->lane_width, run->product->gemm.n);
    const ptrdiff_t first = min(start + stage.number / run->depths * split->nb, end);
    return (struct range){first, min(first + split->nb, end)};
}

static struct range column_piece(const struct split_run *run, struct stage stage, ptrdiff_t piece)
{
    return piece_of(columns_of(run, stage), run->plan->n_grain, run->split.column_pieces, piece);
}

/* Rows `i` and columns `j` of a stage, with B's panels in its buffer if they are shared. */
static struct product part_of(const struct split_run *run, struct stage stage, struct range i,
                              struct range j)
{
    const ptrdiff_t l = stage.number % run->depths * run->split.kb;
    const ptrdiff_t k = min(run->split.kb, run->product->gemm.k - l);
    struct product part =
        mopa_cut(run->product, (struct box){i.from, j.from, l, i.to - i.from, j.to - j.from, k});
    if (run->buffers) {
        part.b_panels = mopa_panels(run->plan, part.type, SIDE_B, k);
        part.b_panels.data = run->buffers +
                             (stage.number % 2 * run->split.lanes + stage.lane) * run->bytes +
                             mopa_panels_bytes(run->plan, part.type, SIDE_B,
                                               j.from - columns_of(run, stage).from, k);
    }
    return part;
}

/* Some tasks of the stage that lies so far `back`. */
static void await_tasks(const struct split_run *run, struct stage stage, ptrdiff_t back,
                        ptrdiff_t first, ptrdiff_t count)
{
    first += (stage.number - back) * (run->packs + run->pieces);
    for (ptrdiff_t i = first; i < first + count; i++) {
        const ptrdiff_t task = i * run->spacing + stage.lane;
        mopa_await(&run->job, (struct range){task, task + 1});
    }
}

static void pack_slice(const struct split_run *run, struct stage stage, ptrdiff_t slice)
{
    const struct range j = piece_of(column_piece(run, stage, slice / run->slices),
                                    run->plan->n_grain, run->slices, slice % run->slices);
    if (j.from == j.to) return;
    if (stage.number >= 2)
        await_tasks(run, stage, 2, run->packs, run->pieces); /* the buffer's readers */
    const struct product part = part_of(run, stage, (struct range){0, run->product->gemm.m}, j);
    run->plan->kernel->pack(&part, SIDE_B);
}

static void multiply_piece(struct split_run *run, struct stage stage, ptrdiff_t index)
{
    const struct split *split = &run->split;
    const ptrdiff_t late = stage.number + 1 == run->stages ? index - (run->pieces - run->tail) : -1;
    const ptrdiff_t piece = late < 0 ? index : index - round_down(late, run->tail);
    const ptrdiff_t row = piece / split->column_pieces, column = piece % split->column_pieces;
    /* In a lower triangle the last rows are the longest, and long tasks should start first. */
    struct range i =
        piece_of((struct range){0, run->product->gemm.m}, run->plan->m_grain, split->row_pieces,
                 run->product->c_triangle.uplo == LOWER ? split->row_pieces - 1 - row : row);
    struct range j = column_piece(run, stage, column);
    if (late >= 0 && split->halves_rows)
        i = half_of(i, run->plan->m_grain, split->halvings, late / run->tail);
    if (late >= 0 && !split->halves_rows)
        j = half_of(j, run->plan->n_grain, split->halvings, late / run->tail);
    if (i.from == i.to || j.from == j.to) return;
    if (stage.number % run->depths) await_tasks(run, stage, 1, run->packs + piece, 1);
    await_tasks(run, stage, 0, column * run->slices, run->slices);
    struct product part = part_of(run, stage, i, j);
    if (run->buffers) part.b_panels.packing = PACKED;
    const unsigned path = mopa_nest(run->plan, &part);
    if (path & ~run->path) run->path |= path;
}

static void run_task(void *context, ptrdiff_t task)
{
    struct split_run *run = context;
    const ptrdiff_t in_lane = task / run->spacing, each = run->packs + run->pieces;
    const struct stage stage = {task % run->spacing, min(in_lane / each, run->stages - 1)};
    const ptrdiff_t index = in_lane - stage.number * each;
    if (index < run->packs)
        pack_slice(run, stage, index);
    else
        multiply_piece(run, stage, index - run->packs);
}

/* From the lane of this thread's cache, unless another has fallen a stage behind it. */
static ptrdiff_t claim_task(struct job *job)
{
    struct split_run *run = (struct split_run *)job;
    const ptrdiff_t own = max(mopa_current_cache(), 0) % run->split.lanes;
    const ptrdiff_t count = job->count / run->spacing;
    for (;;) {
        ptrdiff_t lane = own, least = min(run->lanes[own].next, count);
        if (least < count) least -= run->packs + run->pieces;
        for (int other = 0; other < run->split.lanes; other++) {
            const ptrdiff_t next = run->lanes[other].next;
            if (next < least) least = next, lane = other;
        }
        if (least == count) return -1;
        const ptrdiff_t task = run->lanes[lane].next++;
        if (task < count) return task * run->spacing + lane;
    }
}

unsigned mopa_run_split(const struct plan *plan, const struct product *product, struct split split)
{
    const struct gemm *g = &product->gemm;
    struct split_run run = {.plan = plan, .product = product, .split = split};
    run.depths = ceil_div(g->k, split.kb);
    run.stages = run.depths * ceil_div(split.lane_width, split.nb);
    run.pieces = split.row_pieces * split.column_pieces;
    const ptrdiff_t threads = ceil_div(split.threads, split.lanes); /* in a lane */
    run.tail = min(threads, run.pieces);
    if (split.share_b) {
        run.bytes = mopa_panels_bytes(plan, product->type, SIDE_B, split.nb, split.kb);
        run.buffers = mopa_workspace(min(run.stages, 2) * split.lanes * run.bytes);
    }
    if (run.buffers) {
        run.path = PATH_SHARED;
        run.slices = ceil_div(2 * threads, split.column_pieces);
    }
    run.packs = run.slices * split.column_pieces;
    struct lane lanes[MOST_LANES];
    run.lanes = lanes;
    for (run.spacing = 1; run.spacing < split.lanes;) run.spacing *= 2;
    for (int i = 0; i < split.lanes; i++) atomic_init(&lanes[i].next, 0);
    if (split.lanes > 1) run.job.claim = claim_task;
    task_ledger ledger;
    run.job.run = run_task;
    run.job.context = &run;
    run.job.count =
        (run.stages * (run.packs + run.pieces) + split.halvings * run.tail) * run.spacing;
    if (run.packs || run.depths > 1) run.job.ledger = &ledger;
    mopa_run_job(&run.job, split.threads);
    mopa_release(run.buffers);
    return run.path;
}
