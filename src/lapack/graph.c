/* The caller walks the critical path: it updates the next panel and factors it, with jobs that
 * helpers take first. The other columns lie in bands. Each band takes the steps at its own pace,
 * and waits for nothing but the step's panel. So the panels run ahead of the far bands, whose
 * backlog fills the time that the last, small steps would leave idle. */
#include "lapack/graph.h"

#include <limits.h>

#include "threading/pool.h"
#include "threading/workspace.h"

enum { MOST_BANDS = 16, FINISHED = INT_MAX };

/* Its tasks come in stages: an update's slices, and then its rectangles. Whoever ends a stage opens
 * the next, so no task ever waits. */
struct band {
    alignas(LONGEST_LINE) atomic_int unclaimed; /* of the stage's tasks; may pass below 0 */
    atomic_int steps;                           /* that it has taken, or FINISHED */
    alignas(LONGEST_LINE) atomic_int unfinished;
    atomic_int panels; /* that are ready and that it has yet to begin; -1 while it waits for one */

    /* These change only between stages. */
    bool preparing;
    struct trailing_update update;
};

struct graph {
    struct job job;
    struct band bands[MOST_BANDS];
    alignas(LONGEST_LINE) atomic_int stages; /* that have ended */
    atomic_uint path;
    alignas(LONGEST_LINE) const struct factorization *f;
    ptrdiff_t band_width, last;
    int threads, band_count;
    struct trailing_update next_panel;
};

static void open_stage(struct band *band, bool preparing)
{
    const int tasks = preparing ? band->update.slices : band->update.down * band->update.across;
    band->preparing = preparing;
    band->unfinished = tasks;
    band->unclaimed = tasks;
    mopa_announce_tasks(tasks);
}

/* The update is cut for the band's share of the threads. It is cut finer when few bands are left,
 * since no other then has work for those that wait for a stage to end. */
static void open_step(const struct graph *graph, struct band *band)
{
    struct trailing_update *const u = &band->update;
    u->j = band->steps * u->f->width;
    const ptrdiff_t columns = length_of(u->columns), all = length_of(beyond_panel(u->f, u->j));
    const ptrdiff_t share = ceil_div(graph->threads * columns, all);
    mopa_plan_update(u, min(share, columns / u->f->least_slice),
                     share * (all > 2 * graph->band_width ? 2 : 4));
    open_stage(band, u->slices > 0);
}

/* A band leaves out the next panel, which the caller updates. */
static void begin_step(const struct graph *graph, struct band *band, int step)
{
    struct range *const columns = &band->update.columns;
    columns->from = max(columns->from, (step + 2) * graph->f->width);
    const bool finished = length_of(*columns) <= 0;
    band->steps = finished ? FINISHED : step;
    if (!finished && band->panels-- > 0) open_step(graph, band);
}

static void multiply(struct graph *graph, const struct trailing_update *update, ptrdiff_t rectangle)
{
    const unsigned path = mopa_multiply_rectangle(update, rectangle);
    if (path & ~graph->path) graph->path |= path;
}

static void run_task(void *context, ptrdiff_t task)
{
    struct graph *graph = context;
    struct band *band = &graph->bands[task % MOST_BANDS];
    if (band->preparing)
        mopa_prepare_slice(&band->update, task / MOST_BANDS);
    else
        multiply(graph, &band->update, task / MOST_BANDS);
    if (--band->unfinished) return;
    if (band->preparing)
        open_stage(band, false);
    else
        begin_step(graph, band, band->steps + 1);
    graph->stages++;
    mopa_notify_waiters();
}

/* The band that is furthest behind goes first, but it may lag by a step for every few panels that
 * lie before it. More would leave the last band too much to do alone. */
static ptrdiff_t claim_task(struct job *job)
{
    enum { PANELS_A_STEP = 4 };
    struct graph *graph = (struct graph *)job;
    const ptrdiff_t panels = graph->band_width / graph->f->width;
    for (;;) {
        int urgent = -1;
        ptrdiff_t least = PTRDIFF_MAX;
        for (int b = 0; b < graph->band_count; b++) {
            if (graph->bands[b].unclaimed <= 0) continue;
            const ptrdiff_t step = graph->bands[b].steps;
            const ptrdiff_t due = PANELS_A_STEP * step + max(b * panels - step, 0);
            if (due < least) least = due, urgent = b;
        }
        if (urgent < 0) return -1;
        const ptrdiff_t task = --graph->bands[urgent].unclaimed;
        if (task >= 0) return task * MOST_BANDS + urgent;
    }
}

/* The caller takes tasks until the band has taken so many steps. */
static void await_band(struct graph *graph, const struct band *band, int steps)
{
    for (int stages; stages = graph->stages, band->steps < steps;)
        if (!mopa_take_task(&graph->job)) mopa_wait_until(&graph->stages, stages + 1, INT_MAX);
}

static void await_bands(struct graph *graph, int steps)
{
    for (int b = 0; b < graph->band_count; b++) await_band(graph, &graph->bands[b], steps);
}

static void prepare_next(void *graph, ptrdiff_t task)
{
    mopa_prepare_slice(&((struct graph *)graph)->next_panel, task);
}

static void multiply_next(void *graph, ptrdiff_t task)
{
    multiply(graph, &((struct graph *)graph)->next_panel, task);
}

static void update_next_panel(struct graph *graph, ptrdiff_t j)
{
    enum { LEAST_SLICE = 32 }; /* for the sake of time, narrower than is efficient */
    struct trailing_update *const u = &graph->next_panel;
    const int threads = mopa_threads_at_hand();
    u->j = j;
    u->columns = (struct range){j + u->f->width, min(j + 2 * u->f->width, u->f->columns)};
    mopa_plan_update(u, min(threads, length_of(u->columns) / LEAST_SLICE), threads);
    mopa_parallel(threads, u->slices, prepare_next, graph);
    mopa_parallel(threads, (ptrdiff_t)u->down * u->across, multiply_next, graph);
}

static void walk_panels(void *context)
{
    struct graph *graph = context;
    const struct factorization *f = graph->f;
    int step = 0;
    for (ptrdiff_t j = 0; f->factor(f->argument, j) && is_wide(f->order - j - f->width);
         j += f->width, step++) {
        for (struct band *band = graph->bands; band < graph->bands + graph->band_count; band++)
            if (band->steps != FINISHED && band->panels++ < 0) open_step(graph, band);
        await_band(graph, &graph->bands[(j + f->width) / graph->band_width], step);
        update_next_panel(graph, j);
        if (f->most_panels) await_bands(graph, step + 2 - f->most_panels);
    }
    await_bands(graph, step);
    graph->last = step * f->width;
}

/* The panels leave little for a thread that has fewer tasks than this in the first step. */
int mopa_graph_threads(const struct factorization *f)
{
    enum { TASKS_EACH = 8 };
    const struct product first = f->product(f->argument, 0, beyond_panel(f, 0));
    const struct plan plan = mopa_plan_parts(&first);
    return mopa_threads_for(&plan, mopa_work(&first) / TASKS_EACH, plan.kernel->thread_limit());
}

struct outcome mopa_run_graph(const struct factorization *f, int threads, ptrdiff_t *last)
{
    /* Every band packs the panel for itself, so a narrow one would spend its time on that. */
    const ptrdiff_t width =
        round_up(max(ceil_div(f->columns, min(threads, MOST_BANDS)), 2 * mopa_tuning.factor_ahead),
                 f->width);
    struct graph graph = {.job = {run_task, &graph, PTRDIFF_MAX, .meanwhile = walk_panels,
                                  .argument = &graph, .claim = claim_task},
                          .path = PATH_AHEAD | PATH_BLOCKED,
                          .f = f,
                          .band_width = width,
                          .threads = threads,
                          .band_count = (int)ceil_div(f->columns, width),
                          .next_panel.f = f};
    const ptrdiff_t bytes = mopa_update_room(f, width), all = graph.band_count * bytes;
    char *const room = bytes && all <= PANELS_BYTES / 3 * 2 ? mopa_workspace(all) : NULL;
    for (int b = 0; b < graph.band_count; b++) {
        graph.bands[b].update =
            (struct trailing_update){.f = f,
                                     .columns = {b * width, min((b + 1) * width, f->columns)},
                                     .room = room ? room + b * bytes : NULL,
                                     .room_bytes = bytes};
        begin_step(&graph, &graph.bands[b], 0);
    }
    mopa_run_job(&graph.job, threads);
    mopa_release(room);
    *last = graph.last;
    return (struct outcome){graph.path | (room ? PATH_SHARED : 0U), threads};
}
