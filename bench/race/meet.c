#include "meet.h"

#include "cpus.h"
#include "operands.h"
#include "peak.h"
#include "table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* On an idle machine most ratios are surer than this, and a thread keeps its CPU. */
static const double steady = 0.05, idle_share = 0.75;

bool meet_open(Meet *meet, const Options *options)
{
    *meet = (Meet){.options = options};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (!options->keep_environment) lineup_clear_handicaps();
    const bool ok = lineup_start(&meet->lineup, options, &(Set){.threads = 1});
    lineup_stop(&meet->lineup);
    if (!ok) return false;
    for (int i = 0; i < meet->lineup.libraries; i++) {
        const Lane *lane = &meet->lineup.lanes[i];
        printf("%-12s %s (%s)\n", lane->identity.name, lane->identity.details, lane->path);
    }
    double peaks[2] = {0, 0};
    for (int i = 0; i < 100; i++)
        peaks[i % 2] =
            fmax(peaks[i % 2], peak_gflops(i % 2, lane_has_sme(meet->lineup.lanes), 2e-4));
    if (peaks[0] > 0)
        printf("Measured peak of one thread: %.0f GFLOPS float, %.0f double\n", peaks[0], peaks[1]);
    return true;
}

static bool all_running(const Meet *meet)
{
    for (int i = 0; i < meet->lineup.count; i++)
        if (!meet->lineup.lanes[i].process) return false;
    return true;
}

static bool warn_if_busy(const Heat *heat, int unsteady)
{
    const double share = cpus_share();
    const bool shared = share<idle_share, noisy = 3 * (size_t)unsteady> heat->cases.count;
    if (!shared && !noisy) return false;
    printf("! %s: the machine is too busy to trust these figures", heat->set->name);
    if (shared) printf("; other programs took %.0f%% of the CPU", 100 * (1 - share));
    if (noisy)
        printf("; ratios are uncertain by over %.0f%% in %d of %zu cases", 100 * steady, unsteady,
               heat->cases.count);
    puts("");
    return true;
}

static int by_ratio(const void *a, const void *b)
{
    const Result *x = a, *y = b;
    return (x->ratios[x->best] > y->ratios[y->best]) - (x->ratios[x->best] < y->ratios[y->best]);
}

/* The first result is left out of the median, since it was picked for being low. */
static Result race_and_confirm(Meet *meet, const Case *c)
{
    const Options *options = meet->options;
    const Result first = race(meet->lineup.lanes, meet->lineup.count, c, options->pace);
    if (!options->confirm || first.error[0] || first.ratios[first.best] >= options->loss)
        return first;
    Result more[3];
    for (int i = 0; i < 3; i++) {
        more[i] = race(meet->lineup.lanes, meet->lineup.count, c, options->pace);
        if (more[i].error[0]) return more[i];
    }
    qsort(more, 3, sizeof *more, by_ratio);
    more[1].confirmed = true;
    return more[1];
}

Result meet_run(Meet *meet, const Heat *heat, size_t index)
{
    static Result result;
    const Case *c = &heat->cases.items[index];
    if (index == 0) operands_reserve(heat->cases.items, heat->cases.count);
    const bool ready =
        (index > 0 && all_running(meet)) || lineup_start(&meet->lineup, meet->options, heat->set);
    if (index == 0) table_begin(meet->options, heat->set, meet->lineup.lanes, meet->lineup.count);
    if (meet->options->progress) table_progress(meet->options, c, &result);

    if (!ready)
        result = (Result){.error = "a library did not load"};
    else if (!operands_fit(c))
        result = (Result){.error = "too large for this machine's memory"};
    else
        result = race_and_confirm(meet, c);
    meet->failures += result.error[0] != '\0';
    meet->unsteady = (index ? meet->unsteady : 0) + (result.uncertainty > steady);
    meet->busy = false;

    table_row(c, &result, meet->lineup.lanes, meet->lineup.count);
    if (index + 1 == heat->cases.count) {
        table_end(heat->set, meet->lineup.lanes, meet->lineup.count);
        meet->busy = warn_if_busy(heat, meet->unsteady);
        lineup_stop(&meet->lineup);
    }
    return result;
}
