#include "gemm/gemm.h"

#include "gemm/nest.h"
#include "runtime/log.h"

static bool is_empty(const struct product *p) { return p->gemm.m == 0 || p->gemm.n == 0; }

static bool only_scales(const struct product *p)
{
    return p->gemm.k == 0 || (p->gemm.alpha == 0 && p->alpha_imag == 0);
}

static bool has_prepacked(const struct product *p)
{
    return p->a_panels.packing != IN_PLACE || p->b_panels.packing != IN_PLACE;
}

static void scale(const struct product *p)
{
    (real_type(p->type) == TYPE_D ? mopa_scale_d : mopa_scale_s)(p);
}

/* Pre-packed panels are in the best kernel's layout, which no other can read. */
struct plan mopa_plan(const struct product *p)
{
    const struct gemm_kernel *kernel = has_prepacked(p)
                                           ? mopa_kernels(p->type)->gemm
                                           : kernel_for(mopa_runtime(), p->type, &p->gemm);
    struct plan plan;
    kernel->plan(&plan, p, kernel, &(struct machine){&mopa_this_cpu, &mopa_tuning});
    return plan;
}

static struct outcome run_split(const struct plan *plan, const struct product *p, int limit,
                                struct company with)
{
    HOLD_SIGNALS_IF(mopa_tuning.mask_signals && plan->kernel->accepts);
    const bool absent = with.sequel && limit > 3; /* the caller, for whom no piece is cut */
    struct split split = mopa_split(plan, p, limit - absent);
    split.threads += absent;
    if (split.threads == 1 && !with.prelude && !with.sequel)
        return (struct outcome){mopa_nest(plan, p) | PATH_BLOCKED, 1};
    return (struct outcome){mopa_run_split(plan, p, split, with) | PATH_BLOCKED, split.threads};
}

/* The kernels take only a real beta. */
static struct outcome run_planned(const struct plan *plan, const struct product *p, int limit)
{
    struct product rest;
    if (p->beta_imag != 0) {
        scale(p);
        rest = *p;
        rest.gemm.beta = 1;
        rest.beta_imag = 0;
        p = &rest;
    }
    return run_split(plan, p, limit, (struct company){0});
}

/* All that is left once the direct way has declined. */
static struct outcome multiply_planned(const struct product *p)
{
    if (is_empty(p)) return (struct outcome){0, 1};
    if (only_scales(p)) {
        scale(p);
        return (struct outcome){PATH_SCALE, 1};
    }
    const struct plan plan = mopa_plan(p);
    return run_planned(&plan, p, plan.kernel->thread_limit());
}

/* The ways without a plan. Returns 0, having done nothing, if there is none for this product. */
static unsigned multiply_direct(const struct product *p)
{
    const struct gemm_kernel *kernel = kernel_for(mopa_runtime(), p->type, &p->gemm);
    if (is_empty(p) || only_scales(p) || has_prepacked(p)) return 0;
    if (is_plain(p)) return kernel->direct ? kernel->direct(&p->gemm) : 0;
    return kernel->small ? kernel->small(p) : 0;
}

struct outcome mopa_multiply(const struct product *product)
{
    const unsigned path = multiply_direct(product);
    return path ? (struct outcome){path, 1} : multiply_planned(product);
}

struct outcome mopa_multiply_columns(const struct product *product, struct range j)
{
    const struct gemm *g = &product->gemm;
    if (!is_wide(g->n)) return mopa_multiply(product);
    const struct plan plan = mopa_plan(product);
    const struct product part =
        mopa_cut(product, (struct box){0, j.from, 0, g->m, j.to - j.from, g->k});
    return run_planned(&plan, &part, plan.kernel->thread_limit());
}

/* The columns that a sequel waits for. */
struct head {
    const struct plan *plan;
    struct product product;
    const struct prelude *prelude;
    const struct sequel *sequel;
    struct outcome outcome;
};

static void run_head(void *argument)
{
    struct head *head = argument;
    head->outcome = run_split(head->plan, &head->product, head->plan->kernel->thread_limit(),
                              (struct company){head->prelude, 0, NULL});
    if (head->sequel) head->sequel->run(head->sequel->argument);
}

/* Head and rest are two jobs on one plan. If the rest is too little to keep the other threads busy
 * through both the head and the sequel, they first help with the head. */
struct outcome mopa_multiply_ahead(const struct product *product, const struct prelude *prelude,
                                   const struct sequel *sequel)
{
    const struct gemm *g = &product->gemm;
    const bool large = is_wide(min(g->m, g->n)) && min(g->m, g->n) > sequel->columns;
    if (large) {
        struct plan plan = mopa_plan(product);
        if (prelude) plan.n_grain = common_multiple(plan.n_grain, prelude->grain);
        const int limit = plan.kernel->thread_limit();
        const bool upper = product->c_triangle.uplo == UPPER;
        const ptrdiff_t i = upper ? round_up(sequel->columns, plan.m_grain) : 0;
        const ptrdiff_t j = upper ? 0 : round_up(sequel->columns, plan.n_grain);
        if (i < g->m && j < g->n && mopa_threads_for(&plan, mopa_work(product), limit) > 1) {
            struct head head = {
                &plan,
                mopa_cut(product, (struct box){0, 0, 0, i ? i : g->m, j ? j : g->n, g->k}),
                prelude,
                NULL,
                {0}};
            const struct product rest =
                mopa_cut(product, (struct box){i, j, 0, g->m - i, g->n - j, g->k});
            const bool alone = g->n >= 3 * (i + j) * (limit - 1);
            if (alone)
                head.sequel = sequel;
            else
                run_head(&head);
            const struct sequel both = {0, run_head, &head};
            struct outcome outcome = run_split(
                &plan, &rest, limit, (struct company){prelude, j, alone ? &both : sequel});
            outcome.path |= PATH_AHEAD;
            return merged(outcome, head.outcome);
        }
    }
    const struct range all = {0, g->n};
    if (prelude) prelude->run(prelude->argument, all);
    const struct outcome outcome =
        large ? mopa_multiply_columns(product, all) : mopa_multiply(product);
    sequel->run(sequel->argument);
    return outcome;
}

void mopa_report(const char *routine, const struct product *product, struct outcome outcome)
{
    if (!mopa_runtime()->verbose) return;
    const struct gemm *g = &product->gemm;
    mopa_log(&(struct call){routine, product->type, g->m, g->n, g->k,
                            name_of_runner(product->type, outcome.path), outcome.path,
                            outcome.threads});
}

void mopa_gemm_planned(enum type type, const struct gemm *gemm)
{
    (void)multiply_planned(&(struct product){.gemm = *gemm, .type = type});
}

struct batch_run {
    const struct product *first;
    const struct batch *batch;
    struct plan plan;
    ptrdiff_t each; /* products in a task */
    atomic_uint path;
};

static struct product item_of(const struct batch_run *run, ptrdiff_t index)
{
    struct product item = *run->first;
    item.gemm = batch_item(&item.gemm, run->batch, index, element_size(item.type));
    return item;
}

static void batch_task(void *context, ptrdiff_t task)
{
    struct batch_run *run = context;
    const ptrdiff_t start = task * run->each;
    const struct product first = item_of(run, start);
    struct batch items = *run->batch;
    items.count = min(run->each, items.count - start);
    if (items.c) {
        items.a += start;
        items.b += start;
        items.c += start;
    }
    const struct gemm_kernel *kernel = run->plan.kernel;
    unsigned path =
        is_plain(&first) && kernel->direct_batch ? kernel->direct_batch(&first.gemm, &items) : 0;
    for (ptrdiff_t i = path ? items.count : 0; i < items.count; i++) {
        const struct product item = item_of(run, start + i);
        const unsigned direct = is_plain(&item) ? 0 : multiply_direct(&item);
        path |= direct ? direct : run_planned(&run->plan, &item, 1).path;
    }
    run->path |= path;
}

struct outcome mopa_multiply_batch(const struct product *first, const struct batch *batch)
{
    /* A small product costs about this many multiply-adds more than it holds. */
    enum { CALL_WORK = 1024, TASKS_EACH = 4 };
    struct batch_run run = {.first = first, .batch = batch};
    struct outcome outcome = {0, 1};
    if (is_empty(first) || batch->count == 0) return outcome;
    if (!only_scales(first)) {
        run.plan = mopa_plan(first);
        const int limit = run.plan.kernel->thread_limit();
        const int64_t work = mopa_work(first) + CALL_WORK, longest = mopa_longest_task(&run.plan);
        /* Large products do better one by one, each on all the threads. */
        if ((batch->count >= (ptrdiff_t)TASKS_EACH * limit && work <= TASKS_EACH * longest) ||
            mopa_split(&run.plan, first, limit).threads == 1) {
            HOLD_SIGNALS_IF(mopa_tuning.mask_signals && run.plan.kernel->accepts);
            outcome.threads = mopa_threads_for(&run.plan, capped_product(work, batch->count),
                                               (int)min(limit, batch->count));
            const ptrdiff_t tasks = outcome.threads > 1 ? TASKS_EACH * outcome.threads : 1;
            run.each = clamp(longest / work, 1, ceil_div(batch->count, tasks));
            mopa_parallel(outcome.threads, ceil_div(batch->count, run.each), batch_task, &run);
            outcome.path = run.path | PATH_BATCH;
            return outcome;
        }
    }
    for (ptrdiff_t i = 0; i < batch->count; i++) {
        const struct product item = item_of(&run, i);
        outcome = mopa_multiply(&item);
    }
    outcome.path |= PATH_BATCH;
    return outcome;
}
