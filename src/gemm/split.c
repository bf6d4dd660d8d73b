#include "gemm/split.h"

/* What an element of an operand costs each task that reads it, in multiply-adds. */
enum { PACKING_COST = 24, READING_COST = 4 };

/* What an element of B costs on top of its packing if its block then leaves the core's caches. */
enum { SENDING_COST = 24 };

/* The fixed cost of a task, and of each column of C that it starts on, in multiply-adds. */
enum { TASK_COST = 1 << 14, COLUMN_COST = 1 << 9 };

enum { MOST_TASKS_EACH = 16 };

int64_t mopa_work(const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t reals = reals_per_element(product->type);
    const int64_t results = capped_product(g->m, g->n);
    const int64_t work = capped_product(results, g->k) * reals * reals +
                         READING_COST * (capped_product(g->m + g->n, g->k) + results);
    return product->c_triangle.uplo == WHOLE ? work : work / 2;
}

int mopa_threads_for(const struct plan *plan, int64_t work, int limit)
{
    const int64_t repaid = work / plan->task;
    return repaid >= limit ? limit : (int)max((ptrdiff_t)repaid, 1);
}

struct range mopa_piece(ptrdiff_t total, ptrdiff_t grain, ptrdiff_t pieces, ptrdiff_t index)
{
    /* The larger pieces come first, so that the last to finish are short. */
    const ptrdiff_t grains = ceil_div(total, grain), each = grains / pieces,
                    extra = grains % pieces;
    const ptrdiff_t from = index * each + min(index, extra), to = from + each + (index < extra);
    return (struct range){min(from * grain, total), min(to * grain, total)};
}

/* Times are in this fraction of a multiply-add. */
enum { ROUND = 256 };

/* One side of C, as the split sees it. */
struct axis {
    ptrdiff_t length, grains;
    int64_t cost; /* of an element of the operand that lies along it */
};

static struct axis axis_of(ptrdiff_t length, ptrdiff_t grain, bool packs)
{
    return (struct axis){length, ceil_div(length, grain), packs ? PACKING_COST : READING_COST};
}

/* The time until the last thread is done, for each step of the depth. Cores differ in speed, so on
 * average one is left with a part of a task after the others finish; more so when tasks differ too,
 * as they do in a triangle. */
static int64_t finish_time(struct axis rows, struct axis columns, struct split split,
                           const struct product *product)
{
    const int64_t m = ceil_div(rows.length, split.row_pieces);
    const int64_t n = ceil_div(columns.length, split.column_pieces);
    const int64_t uneven = (int64_t)ROUND * round_up(rows.grains, split.row_pieces) / rows.grains *
                           round_up(columns.grains, split.column_pieces) / columns.grains;
    const int64_t task = capped_product(m, n) + rows.cost * m + columns.cost * n +
                         (TASK_COST + COLUMN_COST * n) / product->gemm.k;
    const int64_t rounds = ceil_div(split.row_pieces * split.column_pieces, split.threads);
    return task * ((rounds - 1) * ROUND + uneven +
                   (product->c_triangle.uplo == WHOLE ? ROUND / 4 : ROUND));
}

struct option {
    struct split split;
    int64_t time;
};

static struct option best_cut(struct axis rows, struct axis columns, struct split start,
                              const struct product *product)
{
    struct option best = {start, INT64_MAX};
    for (ptrdiff_t tasks = start.threads; tasks <= (ptrdiff_t)MOST_TASKS_EACH * start.threads;
         tasks *= 2) {
        for (ptrdiff_t few = 1; few * few <= tasks; few++) {
            for (int tall = 0; tall < 2; tall++) {
                struct split next = start;
                next.row_pieces = min(tall ? few : tasks / few, rows.grains);
                next.column_pieces = min(tall ? tasks / few : few, columns.grains);
                const int64_t time = finish_time(rows, columns, next, product);
                if (time < best.time || best.split.row_pieces * best.split.column_pieces == 1)
                    best = (struct option){next, time};
            }
        }
    }
    return best;
}

/* The threads pack each block of B together, and only read it after that. Each of the two meetings
 * costs about what repays a thread. */
static struct option sharing_b(const struct plan *plan, const struct product *product,
                               struct axis rows, int threads)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t n = min(plan->nc, g->n);
    struct option shared = best_cut(rows, axis_of(n, plan->n_grain, false),
                                    (struct split){threads, 1, 1, true}, product);
    shared.time += ROUND * ((PACKING_COST + SENDING_COST) * n / threads +
                            2 * min(plan->task, INT32_MAX) / min(plan->kc, g->k));
    if (__builtin_mul_overflow(shared.time, ceil_div(g->n, n), &shared.time))
        shared.time = INT64_MAX;
    return shared;
}

struct split mopa_split(const struct plan *plan, const struct product *product, int limit)
{
    const struct gemm *g = &product->gemm;
    const int threads = limit > 1 ? mopa_threads_for(plan, mopa_work(product), limit) : 1;
    const struct split whole = {threads, 1, 1, false};
    if (threads == 1) return whole;

    const bool flipped = plan->flipped;
    const struct panels *a = flipped ? &product->b_panels : &product->a_panels;
    const struct panels *b = flipped ? &product->a_panels : &product->b_panels;
    const bool packs_a = a->packing == IN_PLACE && plan->a_in_place < plan->mc * plan->kc;
    const bool packs_b = b->packing == IN_PLACE && plan->b_in_place < plan->nc * plan->kc;
    const struct axis rows = axis_of(g->m, plan->m_grain, flipped ? packs_b : packs_a);
    struct axis columns = axis_of(g->n, plan->n_grain, flipped ? packs_a : packs_b);
    if (!flipped && packs_b && plan->schedule.prefetch == PREFETCH_B) columns.cost += SENDING_COST;
    struct option best = best_cut(rows, columns, whole, product);
    if (plan->share_b != NOT_SHARED && packs_b) {
        const struct option shared = sharing_b(plan, product, rows, threads);
        if (shared.time < best.time || plan->share_b == SHARED) best = shared;
    }
    best.split.threads = (int)min(threads, best.split.row_pieces * best.split.column_pieces);
    return best.split;
}
