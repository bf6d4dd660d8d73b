#include "lapack/ahead.h"

#include "gemm/nest.h"
#include "gemm/split.h"
#include "threading/pool.h"

struct ahead {
    const struct plan *plan;
    const struct product *product;
    const struct sequel *sequel;
    bool by_rows;
    ptrdiff_t length, grain;
    int threads;
    atomic_uint path;
};

/* Where the piece that starts at `from` ends. The first is what the sequel waits for. The others
 * shrink, so that the threads finish together and yet seldom pack the other operand again. */
static ptrdiff_t end_of_piece(const struct ahead *a, ptrdiff_t from)
{
    enum { LEAST_PIECE = 48 };
    const ptrdiff_t share = a->product->c_triangle.uplo == WHOLE ? a->threads + 1 : 3 * a->threads;
    const ptrdiff_t size = from ? max((a->length - from) / share, LEAST_PIECE) : a->sequel->columns;
    return min(from + round_up(size, a->grain), a->length);
}

static void run_piece(void *context, ptrdiff_t task)
{
    struct ahead *a = context;
    const struct gemm *g = &a->product->gemm;
    ptrdiff_t from = 0;
    for (ptrdiff_t i = 0; i < task; i++) from = end_of_piece(a, from);
    const ptrdiff_t size = end_of_piece(a, from) - from;
    const struct product piece =
        mopa_cut(a->product, a->by_rows ? (struct box){from, 0, 0, size, g->n, g->k}
                                        : (struct box){0, from, 0, g->m, size, g->k});
    a->path |= mopa_nest(a->plan, &piece);
    if (task == 0) a->sequel->run(a->sequel->argument);
}

struct outcome mopa_multiply_ahead(const struct product *product, const struct sequel *sequel)
{
    const struct gemm *g = &product->gemm;
    if (min(g->m, g->n) <= max(mopa_tuning.factor_ahead / 2, sequel->columns)) {
        const struct outcome outcome = mopa_multiply(product);
        sequel->run(sequel->argument);
        return outcome;
    }
    const struct plan plan = mopa_plan(product);
    const struct split split = mopa_split(&plan, product, plan.kernel->thread_limit());
    /* With too little for the others to do, the sequel is better off with all the threads. */
    const ptrdiff_t whole_columns = product->c_triangle.uplo == WHOLE ? g->n : g->n / 2;
    if (split.threads == 1 || whole_columns < split.threads * sequel->columns) {
        const unsigned path =
            split.threads > 1 ? mopa_run_split(&plan, product, split) : mopa_nest(&plan, product);
        sequel->run(sequel->argument);
        return (struct outcome){path | PATH_BLOCKED, split.threads};
    }
    const bool by_rows = product->c_triangle.uplo == UPPER;
    struct ahead a = {&plan,
                      product,
                      sequel,
                      by_rows,
                      by_rows ? g->m : g->n,
                      by_rows ? plan.m_grain : plan.n_grain,
                      split.threads,
                      PATH_BLOCKED | PATH_AHEAD};
    ptrdiff_t pieces = 0;
    for (ptrdiff_t from = 0; from < a.length; from = end_of_piece(&a, from)) pieces++;
    mopa_parallel(split.threads, pieces, run_piece, &a);
    return (struct outcome){a.path, split.threads};
}
