#include "gemm/linear.h"

#include "base/float16.h"
#include "gemm/expanded.h"
#include "gemm/nest.h"
#include "gemm/split.h"
#include "threading/job.h"
#include "threading/workspace.h"

/* Rows of floats on their way into the panels of a narrow format. */
struct conversion {
    enum type type;
    enum side side;
    struct panels panels;
    const float *rows;
    ptrdiff_t ld, extent, depth;
    float *scales; /* NULL unless the quantiser has scale_of */
};

/* Quantises one panel onto the stack, by scales that are known, and repacks it from there. */
static void convert_panel(const struct conversion *c, ptrdiff_t top, struct range depth)
{
    _Alignas(64) char staged[16 << 10]; /* at least a step of the widest panel */
    const enum type type = operand_type(c->type, c->side);
    const struct quantiser *quantiser = mopa_kernels(type)->quantiser;
    const ptrdiff_t rows = min(c->panels.width, c->extent - top), step = FORMATS[type].step;
    const ptrdiff_t most = (ptrdiff_t)sizeof staged / (rows * bytes_in(type, step)) * step;
    struct product whole = {.type = c->type, .a_panels = c->panels, .b_panels = c->panels};
    struct panels *panels = c->side == SIDE_A ? &whole.a_panels : &whole.b_panels;
    whole.gemm.a = whole.gemm.b = (struct view){staged, most, 1};
    whole.gemm.m = whole.gemm.n = rows;
    for (ptrdiff_t l = depth.from; l < depth.to; l += most) {
        whole.gemm.k = min(most, depth.to - l);
        for (ptrdiff_t i = 0; i < rows; i++)
            quantiser->quantise(staged + bytes_in(type, i * most), c->rows + (top + i) * c->ld + l,
                                whole.gemm.k, c->scales ? c->scales[top + i] : 1);
        panels->data = panel_start(&c->panels, c->type, c->side, top / c->panels.width, l);
        mopa_kernels(c->type)->gemm->pack(&whole, c->side);
    }
}

enum { TASK_VALUES = 1 << 16 }; /* that are worth a thread */

/* Threads share a panel by its depth, unless a scale needs the whole row. */
static ptrdiff_t slices_of(const struct conversion *c)
{
    return c->scales ? 1 : ceil_div(min(c->panels.width, c->extent) * c->depth, TASK_VALUES);
}

static void conversion_task(void *context, ptrdiff_t task)
{
    const struct conversion *c = context;
    const enum type type = operand_type(c->type, c->side);
    const ptrdiff_t slices = slices_of(c), top = task / slices * c->panels.width;
    for (ptrdiff_t i = top; c->scales && i < min(top + c->panels.width, c->extent); i++)
        c->scales[i] = mopa_kernels(type)->quantiser->scale_of(c->rows + i * c->ld, c->depth);
    convert_panel(c, top,
                  piece_of((struct range){0, c->depth}, FORMATS[type].step, slices, task % slices));
}

static void convert(struct conversion *c)
{
    const ptrdiff_t wanted = c->extent * c->depth / TASK_VALUES;
    const int threads =
        wanted > 1 ? (int)min(wanted, mopa_kernels(c->type)->gemm->thread_limit()) : 1;
    mopa_parallel(threads, ceil_div(c->extent, c->panels.width) * slices_of(c), conversion_task, c);
}

static struct scale_range range_of(const float *scales, ptrdiff_t count)
{
    struct scale_range range = {1, 1};
    for (ptrdiff_t i = 0; scales && i < count; i++) {
        const float size = __builtin_fabsf(scales[i]);
        if (size == 0 || !__builtin_isfinite(size)) continue;
        if (size < range.least) range.least = size;
        if (size > range.most) range.most = size;
    }
    return range;
}

static bool products_fit_float(struct scale_range a, struct scale_range b)
{
    return is_normal_float((double)a.least * (double)b.least) &&
           is_normal_float((double)a.most * (double)b.most);
}

struct prepacked *mopa_pack_weights(enum type type, struct view w, bool from_floats,
                                    ptrdiff_t outputs, ptrdiff_t inputs, const float *scales)
{
    const bool converts = from_floats && type != TYPE_S;
    struct prepacked *packed =
        mopa_prepack(type, SIDE_A, converts ? (struct view){0} : w, outputs, inputs);
    if (!packed || outputs == 0 || inputs == 0) return packed;
    if (converts)
        convert(&(struct conversion){type, SIDE_A, packed->panels, w.data, w.stride, outputs,
                                     inputs, packed->scales});
    for (ptrdiff_t i = 0; packed->scales && !converts && i < outputs; i++)
        packed->scales[i] = scales ? scales[i] : 1;
    const struct scale_range range = packed->scale_range = range_of(packed->scales, outputs);
    if (!FORMATS[type].row_scales && range.least == range.most) packed->scales = NULL;
    packed->expands = mopa_can_expand(packed);
    return packed;
}

static struct product product_of(const struct layer *layer, ptrdiff_t first, ptrdiff_t rows)
{
    const struct prepacked *w = layer->weights;
    return (struct product){.gemm = {w->extent, rows, w->depth, .c = layer->y + first * layer->ldy,
                                     .ldc = layer->ldy, .alpha = 1},
                            .type = w->type,
                            .a_panels = w->panels};
}

static struct epilogue epilogue_for(const struct layer *layer, const float *y, const float *scales)
{
    return (struct epilogue){y,          layer->weights->scales, scales, layer->bias, layer->low,
                             layer->high};
}

/* The epilogue as a pass of its own, over the sums that the kernels left in C. */
INLINE void apply_epilogue(const struct product *p, struct epilogue e, bool integers)
{
    for (ptrdiff_t j = 0; j < p->gemm.n; j++) {
        float *y = (float *)p->gemm.c + j * p->gemm.ldc;
        for (ptrdiff_t i = 0; i < p->gemm.m; i++)
            y[i] = after_epilogue(&e, integers ? (float)(int32_t)bits_of(y[i]) : y[i], i, j);
    }
}

/* Float's kernels have no epilogue, and neither has an empty sum. */
static struct outcome run_in_float(const struct layer *layer)
{
    struct product p = product_of(layer, 0, layer->rows);
    p.type = TYPE_S;
    p.gemm.b = (struct view){layer->x, layer->ldx, 1};
    const struct outcome outcome = mopa_multiply(&p);
    const struct epilogue e = {.bias = layer->bias, .low = layer->low, .high = layer->high};
    if (e.bias || e.low > -__builtin_inff() || e.high < __builtin_inff())
        apply_epilogue(&p, e, false);
    return outcome;
}

/* The way that needs no memory and has no limit on the depth: each task takes a piece of one row of
 * y, in slices of the depth whose sums it adds in double. */
enum { PIECE = 256, SLICE = 512 }; /* a piece is whole panels at any vector length */

struct sliced_run {
    const struct layer *layer;
    struct plan plan;
    atomic_uint path;
};

static void piece_task(void *context, ptrdiff_t task)
{
    struct sliced_run *run = context;
    const struct layer *layer = run->layer;
    const ptrdiff_t pieces = ceil_div(layer->weights->extent, PIECE);
    const ptrdiff_t row = task / pieces, top = task % pieces * PIECE;
    const struct product whole = product_of(layer, row, 1);
    const ptrdiff_t m = min(PIECE, whole.gemm.m - top), k = whole.gemm.k;
    const float *x = layer->x + row * layer->ldx;
    const struct format *format = &FORMATS[whole.type];
    float scale =
        format->row_scales ? mopa_kernels(format->activations)->quantiser->scale_of(x, k) : 1;
    _Alignas(64) char panel[SLICE * sizeof(float)];
    double totals[PIECE] = {0};
    for (ptrdiff_t l = 0; l < k; l += SLICE) {
        struct block block = {mopa_cut(&whole, (struct box){top, 0, l, m, 1, min(SLICE, k - l)}),
                              .first = true};
        struct product *p = &block.product;
        union {
            float real[PIECE];
            int32_t whole[PIECE];
        } sums;
        p->b_panels = mopa_panels(&run->plan, p->type, SIDE_B, p->gemm.k);
        p->b_panels.data = panel;
        p->b_panels.packing = PACKED;
        p->gemm.c = sums.real;
        p->gemm.beta = 0;
        convert_panel(
            &(struct conversion){p->type, SIDE_B, p->b_panels, x + l, 0, 1, p->gemm.k, &scale}, 0,
            (struct range){0, p->gemm.k});
        run->path |= run->plan.kernel->block(&block);
        for (ptrdiff_t i = 0; i < m; i++)
            totals[i] += format->integer_depth ? (double)sums.whole[i] : (double)sums.real[i];
    }
    const struct epilogue e = epilogue_for(layer, NULL, &scale);
    float *y = whole.gemm.c;
    for (ptrdiff_t i = top; i < top + m; i++)
        y[i] = after_epilogue(&e, (float)totals[i - top], i, 0);
}

static struct outcome run_sliced(const struct layer *layer, unsigned path)
{
    const struct product row = product_of(layer, 0, 1), all = product_of(layer, 0, layer->rows);
    struct sliced_run run = {layer, mopa_plan(&row), path | PATH_SLICED};
    const ptrdiff_t tasks = layer->rows * ceil_div(row.gemm.m, PIECE);
    const int limit = (int)min(run.plan.kernel->thread_limit(), tasks);
    const int threads = mopa_threads_for(&run.plan, mopa_work(&all), limit);
    mopa_parallel(threads, tasks, piece_task, &run);
    return (struct outcome){run.path, threads};
}

/* As many rows as the workspace holds are converted once, for all the threads. With an expander,
 * they are converted to its format, and PATH_NO_MEMORY means that y is not complete. */
static struct outcome run_converted(const struct layer *layer, const struct expander *expander)
{
    const struct prepacked *w = layer->weights;
    const enum type type = expander ? expander->type : w->type;
    struct product all = product_of(layer, 0, layer->rows);
    all.type = type;
    const struct plan plan = expander ? mopa_plan_expanded(&all, w) : mopa_plan(&all);
    const ptrdiff_t width = plan.b_width;
    const ptrdiff_t panel_bytes = mopa_panels_bytes(&plan, type, SIDE_B, width, w->depth);
    const ptrdiff_t room =
        PANELS_BYTES - (expander ? mopa_panels_bytes(&plan, type, SIDE_A, plan.mc, plan.kc) : 0);
    const ptrdiff_t fit = room / (panel_bytes + width * (ptrdiff_t)sizeof(float)) * width;
    const ptrdiff_t most = balanced(layer->rows, expander ? min(fit, plan.nc) : fit, width);
    const ptrdiff_t bytes = most / width * panel_bytes;
    char *const memory = mopa_workspace(bytes + most * (ptrdiff_t)sizeof(float));
    if (!memory)
        return expander ? (struct outcome){PATH_NO_MEMORY, 1} : run_sliced(layer, PATH_NO_MEMORY);

    struct outcome outcome = {0, 1};
    const bool scaled = FORMATS[type].row_scales;
    float *const scales = scaled ? (float *)(void *)(memory + bytes) : NULL;
    for (ptrdiff_t first = 0; first < layer->rows; first += most) {
        struct product p = product_of(layer, first, min(most, layer->rows - first));
        const struct epilogue epilogue = epilogue_for(layer, p.gemm.c, scales);
        p.type = type;
        p.b_panels = mopa_panels(&plan, type, SIDE_B, w->depth);
        p.b_panels.data = memory;
        p.b_panels.packing = PACKED;
        convert(&(struct conversion){type, SIDE_B, p.b_panels, layer->x + first * layer->ldx,
                                     layer->ldx, p.gemm.n, w->depth, scales});
        if (scaled ? products_fit_float(w->scale_range, range_of(scales, p.gemm.n)) : !w->scales)
            p.epilogue = &epilogue;
        outcome =
            merged(outcome, expander ? mopa_multiply_expanded(&plan, &p, w) : mopa_multiply(&p));
        if (!p.epilogue) apply_epilogue(&p, epilogue, FORMATS[type].integer_depth);
    }
    mopa_release(memory);
    return outcome;
}

/* Rows that the unit's format cannot hold are done again without it, so they change no other. */
static struct outcome run_expanded(const struct layer *layer, const struct expander *expander)
{
    struct outcome outcome = run_converted(layer, expander);
    const bool complete = !(outcome.path & PATH_NO_MEMORY);
    for (ptrdiff_t first = 0; first < layer->rows; first++) {
        struct layer again = *layer;
        again.x += first * layer->ldx;
        again.y += first * layer->ldy;
        for (again.rows = 0; first < layer->rows; first++, again.rows++)
            if (complete &&
                expander->holds_row(layer->x + first * layer->ldx, layer->weights->depth))
                break;
        if (again.rows) outcome = merged(outcome, run_converted(&again, NULL));
    }
    return outcome;
}

struct outcome mopa_run_layer(const struct layer *layer)
{
    const struct prepacked *w = layer->weights;
    if (w->type == TYPE_S || w->depth == 0) return run_in_float(layer);
    const ptrdiff_t deepest = FORMATS[w->type].integer_depth;
    if (deepest && w->depth > deepest) return run_sliced(layer, 0);
    const struct expander *expander = mopa_kernels(w->type)->expander;
    if (w->expands && expander->accepts(&(struct gemm){.m = w->extent, layer->rows, w->depth}))
        return run_expanded(layer, expander);
    return run_converted(layer, NULL);
}
