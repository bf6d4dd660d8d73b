#include "race.h"

#include "bandwidth.h"
#include "clock.h"
#include "operands.h"
#include "peak.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_ROUNDS = 3, MAX_ROUNDS = 1001 };

/* A turn is far shorter than the machine's drift. Threads need longer, to settle on their cores. */
static const double turn_quick = 0.1e-3, turn_alone = 0.5e-3, turn_threaded = 5e-3;
/* A call this long warms the caches and wakes the workers in a negligible part of its time. */
static const double self_warming = 50e-3;
/* On such calls a rival this far behind the best one is not timed again. */
static const double hopeless = 1.25;

typedef struct {
    double times[MAX_ROUNDS]; /* seconds per call */
    int rounds;
    double latest; /* 0: out of the race */
} Record;

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Of values[i] / divisors[i], or of the values if there are no divisors. */
static double quantile(double share, const double *values, const double *divisors, int count)
{
    double sorted[MAX_ROUNDS];
    for (int i = 0; i < count; i++) sorted[i] = divisors ? values[i] / divisors[i] : values[i];
    qsort(sorted, (size_t)count, sizeof *sorted, compare);
    const double place = share * (count - 1), below = sorted[(int)place];
    return below + ((sorted[(int)ceil(place)] - below) * (place - floor(place)));
}

static double median(const double *values, const double *divisors, int count)
{
    return quantile(0.5, values, divisors, count);
}

static bool fail(Result *result, const Lane *lane, const char *what)
{
    const char *name = lane->identity.name;
    if (lane->process)
        (void)snprintf(result->error, TEXT_SIZE, "%s %s", name, what);
    else if (lane->signal)
        (void)snprintf(result->error, TEXT_SIZE, "%s died of signal %d", name, lane->signal);
    else
        (void)snprintf(result->error, TEXT_SIZE, "%s exited", name);
    return false;
}

/* One call each from the same operands. Every rival's result must match ours. */
static bool check(Lane *lanes, int count, const Case *c, Record *records, Result *result)
{
    operands_fill(c);
    const Operands operands = operands_of(c);
    int entered = 0;
    for (int i = 0; i < count; i++) {
        if (i > 0) operands_reset(c, &operands);
        if (!lane_prepare(&lanes[i], c)) {
            if (i == 0 || !lanes[i].process) return fail(result, &lanes[i], "lacks the routine");
            continue;
        }
        const double time = lane_time(&lanes[i], 0, 1);
        if (i == 0) operands_keep_result(c);
        if (time < 0 || (i > 0 && !operands_result_matches(c)))
            return fail(result, &lanes[i], "gives a different result");
        records[i].latest = fmax(time, 1e-9);
        entered++;
    }
    return entered > 1 || fail(result, &lanes[0], "has no rival with the routine");
}

static bool take_turn(Lane *lane, Record *record, double turn)
{
    const long calls = (long)ceil(turn / record->latest);
    const double time = lane_time(lane, record->latest < self_warming ? (calls / 4) + 1 : 0, calls);
    record->latest = record->times[record->rounds++] = fmax(time, 1e-10);
    return time >= 0;
}

static void drop_hopeless(Record *records, int count)
{
    double fastest[MAX_LANES];
    double best = INFINITY;
    for (int i = 1; i < count; i++) {
        fastest[i] = INFINITY;
        for (int r = 0; r < records[i].rounds; r++)
            fastest[i] = fmin(fastest[i], records[i].times[r]);
        best = fmin(best, fastest[i]);
    }
    for (int i = 1; i < count; i++)
        if (best > self_warming && fastest[i] > hopeless * best) records[i].latest = 0;
}

static void summarise(const Record *records, int count, const Case *c, Result *result)
{
    for (int i = 0; i < count; i++) {
        const Record *record = &records[i];
        if (!record->rounds) continue;
        result->gflops[i] = case_flops(c) / median(record->times, NULL, record->rounds) * 1e-9;
        result->ratios[i] = median(record->times, records[0].times, record->rounds);
        if (i > 0 && (!result->best || result->ratios[i] < result->ratios[result->best]))
            result->best = i;
    }
    result->rounds = records[0].rounds;
    const Record *best = &records[result->best];
    const double spread = quantile(0.75, best->times, records[0].times, best->rounds) -
                          quantile(0.25, best->times, records[0].times, best->rounds);
    result->uncertainty = spread / sqrt(best->rounds) / result->ratios[result->best];
}

static void find_bound(const Case *c, Result *result)
{
    const double of_peak = result->peak > 0 ? result->gflops[0] / result->peak : 0;
    const double of_bandwidth =
        result->gflops[0] / case_flops(c) * bandwidth_bytes(c) / result->bandwidth;
    result->data_bound = of_bandwidth > of_peak;
    result->bound = fmax(of_peak, of_bandwidth);
}

Result race(Lane *lanes, int count, const Case *c, Pace pace)
{
    static Record records[MAX_LANES];
    static double peaks[MAX_ROUNDS], bandwidths[2][MAX_ROUNDS];
    memset(records, 0, sizeof records);
    Result result = {.best = 0};
    const double start = seconds_now();
    if (!check(lanes, count, c, records, &result)) return result;

    const bool alone = lanes[0].threads == 1;
    const bool sme = lane_has_sme(lanes);
    double turn = pace.quick ? turn_quick : turn_alone;
    if (!alone) turn = turn_threaded;
    /* The check's calls were cold. Where that matters they only size the next turn, which is
       itself discarded; where they were long, they count as the first round. */
    const bool counts = records[0].latest > 10 * self_warming;
    for (int i = 0; i < count; i++) {
        Record *record = &records[i];
        if (record->latest <= 0) continue;
        if (counts) {
            record->times[record->rounds++] = record->latest;
        } else if (record->latest < turn) {
            take_turn(&lanes[i], record, turn / 8);
            record->rounds = 0;
        }
    }

    const bool probes = alone && !pace.quick;
    int laps = 0;
    for (; records[0].rounds < MIN_ROUNDS ||
           (records[0].rounds < MAX_ROUNDS && seconds_now() - start < pace.seconds);
         laps++) {
        drop_hopeless(records, count);
        /* Rounds run in alternate directions, so that a steady drift favours nobody. */
        for (int place = 0; place < count; place++) {
            const int i = laps % 2 ? place : count - 1 - place;
            if (records[i].latest > 0 && !take_turn(&lanes[i], &records[i], turn)) {
                fail(&result, &lanes[i], "");
                return result;
            }
        }
        if (!probes) continue;
        peaks[laps] = peak_gflops(case_is_double(c), sme, fmax(turn, records[0].latest) / 8);
        bandwidths[laps % 2][laps / 2] = bandwidth_rate(c, laps % 2, turn / 8);
    }
    summarise(records, count, c, &result);
    if (!probes) return result;
    result.peak = median(peaks, NULL, laps);
    result.bandwidth =
        fmax(median(bandwidths[0], NULL, (laps + 1) / 2), median(bandwidths[1], NULL, laps / 2));
    find_bound(c, &result);
    return result;
}
