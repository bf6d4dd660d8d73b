#include "gemm/expanded.h"

#include "gemm/nest.h"
#include "threading/workspace.h"

static struct weights weights_in(const struct prepacked *w, struct box box)
{
    return (struct weights){
        panel_start(&w->panels, w->type, SIDE_A, box.i / w->panels.width, box.l),
        w->panels.stride * real_size(w->type), box.m, box.k};
}

bool mopa_can_expand(const struct prepacked *w)
{
    const struct expander *expander = mopa_kernels(w->type)->expander;
    if (!expander) return false;
    const struct weights all = weights_in(w, (struct box){.m = w->extent, .k = w->depth});
    return expander->holds_weights(&all);
}

struct plan mopa_plan_expanded(const struct product *product, const struct prepacked *w)
{
    struct plan plan = mopa_plan(product);
    mopa_kernels(w->type)->expander->size_blocks(&plan, &product->gemm, FORMATS[w->type].step,
                                                 &(struct machine){&mopa_this_cpu, &mopa_tuning});
    return plan;
}

/* One block of B, which stays in the cache while each task expands a block of A and passes it. */
struct stage {
    const struct plan *plan;
    struct product product; /* without panels of A */
    const struct prepacked *w;
    ptrdiff_t l, tasks;
    atomic_uint path;
};

static void block_task(void *context, ptrdiff_t task)
{
    struct stage *stage = context;
    const struct plan *plan = stage->plan;
    const struct gemm *g = &stage->product.gemm;
    const struct range i = piece_of((struct range){0, g->m}, plan->m_grain, stage->tasks, task);
    const struct box box = {i.from,        0,    stage->l,
                            i.to - i.from, g->n, min(plan->kc, g->k - stage->l)};
    struct block block = {mopa_cut(&stage->product, box), .first = box.l == 0,
                          .last = box.l + box.k == g->k};
    struct product *p = &block.product;
    void *const memory = mopa_workspace(mopa_panels_bytes(plan, p->type, SIDE_A, box.m, box.k));
    if (!memory) {
        stage->path |= PATH_NO_MEMORY;
        return;
    }
    p->a_panels = mopa_panels(plan, p->type, SIDE_A, box.k);
    p->a_panels.packing = PACKED;
    p->gemm.a.data = p->a_panels.data = memory; /* which is no pre-packed operand to prefetch */
    const struct weights from = weights_in(stage->w, box);
    mopa_kernels(stage->w->type)->expander->expand(&p->a_panels, &from);
    stage->path |= plan->kernel->block(&block);
    mopa_release(memory);
}

struct outcome mopa_multiply_expanded(const struct plan *plan, const struct product *product,
                                      const struct prepacked *w)
{
    HOLD_SIGNALS_IF(masks_signals(product->type));
    const struct gemm *g = &product->gemm;
    const ptrdiff_t grains = ceil_div(g->m, plan->m_grain);
    const int limit = (int)min(plan->kernel->thread_limit(), grains);
    const int threads = mopa_threads_for(plan, mopa_work(product), limit);
    const ptrdiff_t tasks = min(round_up(ceil_div(g->m, plan->mc), threads), grains);
    struct stage stage = {plan, *product, w, .tasks = tasks, .path = PATH_BLOCKED};
    stage.product.a_panels = (struct panels){0};
    for (; stage.l < g->k; stage.l += plan->kc)
        mopa_parallel(threads, stage.tasks, block_task, &stage);
    return (struct outcome){stage.path, threads};
}
