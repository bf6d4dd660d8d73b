#include "gemm/split.h"

#include "threading/job.h"
#include "threading/placement.h"
#include "threading/workspace.h"

/* Costs are in multiply-adds. */
enum {
    PACKING_COST = 24, /* of an element of an operand, to each task that packs it */
    READING_COST = 4,  /* or that reads it as it is */
    SENDING_COST = 24, /* more, if a packed block of B then leaves the core's caches */
    TASK_COST = 1 << 14,
    COLUMN_COST = 1 << 9, /* of starting on a column of C */
};

/* A rectangle waits for the same one of the stage before. With this many for each thread, that has
 * finished by then even on a core of a third of the speed. */
enum { SLACK = 3 };

static int64_t reals_squared(const struct product *product)
{
    return reals_per_element(product->type) * reals_per_element(product->type);
}

int64_t mopa_work(const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const int64_t results = capped_product(g->m, g->n);
    const int64_t work = capped_product(results, g->k) * reals_squared(product) +
                         READING_COST * (capped_product(g->m + g->n, g->k) + results);
    return product->c_triangle.uplo == WHOLE ? work : work / 2;
}

/* A hold is the mark of a routine that runs job after job, whose workers need no waking. */
static ptrdiff_t least_task(const struct plan *plan)
{
    return !plan->kernel->accepts && mopa_current_hold() ? ceil_div(plan->task, 6) : plan->task;
}

int mopa_threads_for(const struct plan *plan, int64_t work, int limit)
{
    return (int)clamp(work / least_task(plan), 1, limit);
}

/* plan->task is some 25 us of SIMD, but 2 us of a matrix unit, which is what may decline work. */
int64_t mopa_longest_task(const struct plan *plan)
{
    return max(capped_product(plan->task, plan->kernel->accepts ? 1024 : 64), 1 << 17);
}

/* One side of a stage. */
struct axis {
    ptrdiff_t length, grain;
    int64_t cost; /* of an element of the operand that lies along it */
};

INLINE ptrdiff_t grains_in(struct axis axis) { return ceil_div(axis.length, axis.grain); }

static ptrdiff_t longest_piece(struct axis axis, ptrdiff_t pieces)
{
    return min(ceil_div(grains_in(axis), pieces) * axis.grain, axis.length);
}

/* How often a piece can be halved. Each half reads all of the other side's operand again, which
 * must stay a small part of its work. */
static ptrdiff_t most_parts(struct axis axis, ptrdiff_t pieces, struct axis other)
{
    return longest_piece(axis, pieces) / max(4 * other.cost, axis.grain);
}

/* Cuts the stages that `split` describes in the fastest way, and returns the time for each step of
 * the depth. Over a chain of stages, only the average piece counts. Otherwise the longest does, and
 * a triangle's are so unequal that the last thread takes about one more. */
static int64_t cut_stage(struct split *split, struct axis rows, struct axis columns,
                         const struct plan *plan, const struct product *product)
{
    enum { MOST_HALVINGS = 4 };
    const bool triangle = product->c_triangle.uplo != WHOLE, chained = split->kb < product->gemm.k;
    const ptrdiff_t threads = split->threads;
    const int64_t work = capped_product(capped_product(rows.length, columns.length),
                                        split->kb * reals_squared(product));
    const ptrdiff_t least =
        max(min(work / mopa_longest_task(plan), grains_in(rows) * grains_in(columns)),
            chained ? SLACK * threads : threads);
    int64_t best = INT64_MAX;
    for (ptrdiff_t tasks = round_up(least, threads); tasks < least + (triangle ? 16 : 2) * threads;
         tasks *= 2) {
        for (ptrdiff_t few = 1; few * few <= tasks; few += 1 + few / 16) {
            for (int tall = 0; tall < 2; tall++) {
                const ptrdiff_t down = min(tall ? tasks / few : few, grains_in(rows));
                const ptrdiff_t across = min(tall ? few : tasks / few, grains_in(columns));
                const int64_t m = chained ? rows.length / down : longest_piece(rows, down);
                const int64_t n =
                    chained ? columns.length / across : longest_piece(columns, across);
                const int64_t task = capped_product(m, n) + rows.cost * m + columns.cost * n +
                                     (TASK_COST + COLUMN_COST * n) / split->kb;
                const ptrdiff_t count = max(down * across, least);
                const int64_t time =
                    capped_product(task, chained ? count
                                                 : round_up(count, threads) + triangle * threads) /
                    threads;
                if (time < best)
                    best = time, split->row_pieces = down, split->column_pieces = across;
            }
        }
    }
    const ptrdiff_t by_rows = most_parts(rows, split->row_pieces, columns);
    const ptrdiff_t by_columns = most_parts(columns, split->column_pieces, rows);
    const int64_t parts =
        min(max(by_rows, by_columns), work / split->row_pieces / split->column_pieces / plan->task);
    split->halves_rows = by_rows > by_columns;
    while (split->halvings < MOST_HALVINGS && parts >> (split->halvings + 1)) split->halvings++;
    return best;
}

/* The fewest caches that so many threads span; 0 if they cannot tell which is theirs, or have too
 * little to share. */
static int lanes_for(int threads)
{
    const int each = mopa_this_cpu.cache_threads;
    if (!each || threads <= each) return 1;
    const int lanes = (int)ceil_div(threads, each);
    return each > 1 && lanes <= MOST_LANES && mopa_current_cache() >= 0 ? lanes : 0;
}

struct split mopa_split(const struct plan *plan, const struct product *product, int limit)
{
    const struct gemm *g = &product->gemm;
    const int threads = limit > 1 ? mopa_threads_for(plan, mopa_work(product), limit) : 1;
    struct split own = {threads, false, g->n, g->k, 1, 1, 0, false, 1, g->n}, shared = own;
    if (threads == 1) return own;

    const bool flipped = plan->flipped;
    const struct panels *a = flipped ? &product->b_panels : &product->a_panels;
    const struct panels *b = flipped ? &product->a_panels : &product->b_panels;
    const bool packs_a = a->packing == IN_PLACE && plan->a_in_place < plan->mc * plan->kc;
    const bool packs_b = b->packing == IN_PLACE && plan->b_in_place < plan->nc * plan->kc;
    const bool packs_rows = flipped ? packs_b : packs_a,
               packs_columns = flipped ? packs_a : packs_b;
    const struct axis rows = {g->m, plan->m_grain, packs_rows ? PACKING_COST : READING_COST};
    struct axis columns = {g->n, plan->n_grain, packs_columns ? PACKING_COST : READING_COST};
    if (!flipped && packs_b && plan->schedule.prefetch == PREFETCH_B) columns.cost += SENDING_COST;

    /* Shallower stages keep tasks short without making them narrow. An epilogue needs all the sum.
     */
    const int64_t step =
        capped_product(g->m, g->n) * reals_squared(product) / (SLACK * threads) + 1;
    const ptrdiff_t blocks = max(mopa_longest_task(plan) / step / plan->kc, 1);
    if (!product->epilogue) own.kb = min(blocks * plan->kc, g->k);
    const int64_t own_time = cut_stage(&own, rows, columns, plan, product);

    const int lanes = packs_b && plan->share_b != NOT_SHARED ? lanes_for(threads) : 0;
    if (lanes || (packs_b && plan->share_b == SHARED)) {
        shared.share_b = true;
        shared.lanes = (int)max(lanes, 1);
        shared.lane_width = round_up(ceil_div(g->n, shared.lanes), plan->n_grain);
        shared.threads = (int)ceil_div(threads, shared.lanes);
        shared.kb = min(plan->kc, g->k);
        const ptrdiff_t fit =
            PANELS_BYTES / 3 / (shared.lanes * shared.kb * element_size(product->type));
        shared.nb = balanced(shared.lane_width, min(plan->nc, fit), plan->n_grain);
        columns = (struct axis){min(shared.nb, g->n), plan->n_grain, READING_COST};
        const int64_t time = cut_stage(&shared, rows, columns, plan, product) +
                             (PACKING_COST + SENDING_COST) * columns.length / shared.threads +
                             min(plan->task, INT32_MAX) / shared.kb;
        if (time < own_time / ceil_div(shared.lane_width, shared.nb) || plan->share_b == SHARED)
            own = shared;
    }
    own.threads = (int)min(threads, own.lanes * own.row_pieces * own.column_pieces);
    return own;
}
