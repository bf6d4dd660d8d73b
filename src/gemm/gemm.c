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

static struct outcome run_split(const struct plan *plan, const struct product *p, int limit)
{
    HOLD_SIGNALS_IF(mopa_tuning.mask_signals && plan->kernel->accepts);
    const struct split split = mopa_split(plan, p, limit);
    const unsigned path = split.threads == 1 ? mopa_nest(plan, p) : mopa_run_split(plan, p, split);
    return (struct outcome){path | PATH_BLOCKED, split.threads};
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
    return run_split(plan, p, limit);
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

struct plan mopa_plan_parts(const struct product *whole)
{
    struct plan plan = mopa_plan(whole);
    plan.schedule.fixed_tiles = false;
    return plan;
}

struct outcome mopa_multiply_part(const struct product *whole, const struct product *part)
{
    if (!is_wide(whole->gemm.n)) return mopa_multiply(part);
    const struct plan plan = mopa_plan_parts(whole);
    return run_split(&plan, part, plan.kernel->thread_limit());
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
