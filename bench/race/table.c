#include "table.h"

#include "clock.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { NAME_WIDTH = 44, MIN_WIDTH = 8, ROUTINES_A_LINE = 4 };

typedef struct {
    int count;
    double log_sum, worst;
} Tally;

static struct {
    double loss;
    int losses;
    Tally all, rivals[MAX_LANES], routines[ROUTINES];
    double weight, rivals_weight; /* Mopa's time, and what the best rivals would take for it */
    char worst_name[NAME_SIZE];
} summary;

static void add(Tally *tally, double ratio)
{
    tally->worst = tally->count++ ? fmin(tally->worst, ratio) : ratio;
    tally->log_sum += log(ratio);
}

static double mean(const Tally *tally) { return exp(tally->log_sum / tally->count); }

static bool progress_shown;

static void erase_progress(void)
{
    if (progress_shown) (void)fputs("\r\033[K", stderr);
    progress_shown = false;
}

static int width(const Lane *lane)
{
    const int length = (int)strlen(lane->identity.name);
    return length > MIN_WIDTH ? length : MIN_WIDTH;
}

void table_begin(const Options *options, const Set *set, const Lane *lanes, int count)
{
    erase_progress();
    memset(&summary, 0, sizeof summary);
    summary.loss = options->loss;
    printf("\n%s: %s; %d thread%s\n", set->name, set->title, lanes->threads,
           lanes->threads == 1 ? "" : "s");
    for (int i = 0; set->ours && i < count; i++)
        printf("  %s %s\n", lanes[i].identity.name, lanes[i].identity.details);
    if (set->about_sme && !lane_has_sme(lanes))
        puts("  This backend is not SME, so the settings change nothing here.");
    printf("%-*s", NAME_WIDTH, "GFLOPS");
    for (int i = 0; i < count; i++) printf(" %*s", width(&lanes[i]), lanes[i].identity.name);
    printf("   ratio%s\n", lanes->threads == 1 && !options->pace.quick ? "  bound" : "");
}

void table_row(const Case *c, const Result *result, const Lane *lanes, int count)
{
    char name[NAME_SIZE];
    case_name(c, name);
    erase_progress();
    printf("%-*s", NAME_WIDTH, name);
    if (result->error[0]) {
        printf(" FAILED: %s\n", result->error);
        return;
    }
    for (int i = 0; i < count; i++) {
        if (result->gflops[i] > 0)
            printf(" %*.*f", width(&lanes[i]), result->gflops[i] < 10 ? 2 : 1, result->gflops[i]);
        else
            printf(" %*s", width(&lanes[i]), "-");
    }
    const double ratio = result->ratios[result->best];
    printf(" %6.2fx", ratio);
    if (result->data_bound)
        printf(" %4.0f%% of %.0f GB/s", 100 * result->bound, result->bandwidth);
    else if (result->bound > 0)
        printf(" %4.0f%% of peak", 100 * result->bound);
    puts(ratio < summary.loss ? "  slower" : "");

    if (!summary.all.count || ratio < summary.all.worst)
        memcpy(summary.worst_name, name, sizeof name);
    summary.losses += ratio < summary.loss;
    summary.weight += c->weight;
    summary.rivals_weight += c->weight * ratio;
    add(&summary.all, ratio);
    add(&summary.routines[c->routine], ratio);
    for (int i = 1; i < count; i++)
        if (result->ratios[i] > 0) add(&summary.rivals[i], result->ratios[i]);
}

static void print_routines(void)
{
    int printed = 0;
    for (int r = 0; r < ROUTINES; r++) {
        const Tally *tally = &summary.routines[r];
        if (!tally->count || tally->count == summary.all.count) continue;
        if (!printed) printf("geometric mean (and worst) of each routine");
        printf("%s%10s %5.2fx (%.2fx)", printed++ % ROUTINES_A_LINE ? "" : "\n", routines[r].id,
               mean(tally), tally->worst);
    }
    if (printed) puts("");
}

void table_end(const Set *set, const Lane *lanes, int count)
{
    if (!summary.all.count) return;
    if (count > 2) {
        printf("%-*s", NAME_WIDTH + 1 + width(lanes), "geometric mean against each");
        for (int i = 1; i < count; i++) {
            if (summary.rivals[i].count)
                printf(" %*.2fx", width(&lanes[i]) - 1, mean(&summary.rivals[i]));
            else
                printf(" %*s", width(&lanes[i]), "-");
        }
        puts("");
    }
    /* The best of Mopa's own settings on each case is nobody's rival. */
    if (set->versus && count > 2) return;
    print_routines();
    const double all = mean(&summary.all);
    printf("= %s: geometric mean %.3fx", set->name, all);
    if (set->target > 0)
        printf(" (target %.2fx %s)", set->target, all >= set->target ? "met" : "missed");
    printf(", worst %.2fx at %s, %d of %d under %.2fx\n", summary.all.worst, summary.worst_name,
           summary.losses, summary.all.count, summary.loss);
    if (summary.weight > 0)
        printf("= %s: weighted by time %.3fx\n", set->name, summary.rivals_weight / summary.weight);
}

void table_progress(const Options *options, const Case *next, const Result *latest)
{
    /* A case takes its allotted time, or about four calls of each library at the best rate yet. */
    static double start, shown, rate = 30;
    const double now = seconds_now();
    if (start <= 0) start = now;
    rate = fmax(rate, latest->gflops[0]);
    const int libraries = 1 + options->peer_count + options->versus_count;
    double cost[2] = {0, 0};
    size_t cases[2] = {0, 0};
    int ahead = 0;
    for (int h = 0; h < options->heat_count; h++)
        for (size_t i = 0; i < options->heats[h].cases.count; i++) {
            const Case *c = &options->heats[h].cases.items[i];
            ahead |= c == next;
            const double call = case_flops(c) * (case_is_double(c) ? 2e-9 : 1e-9) / rate;
            cost[ahead] += fmax(options->pace.seconds, 4 * libraries * call);
            cases[ahead]++;
        }
    const double prior = 10; /* seconds of trust in the estimate, before the pace corrects it */
    const long left = lround(cost[1] * (now - start + prior) / (cost[0] + prior));

    progress_shown = isatty(STDERR_FILENO);
    if (!progress_shown && now - shown < 10) return;
    shown = now;
    (void)fprintf(stderr, "case %zu of %zu, about %ld:%02ld left%s", cases[0] + 1,
                  cases[0] + cases[1], left / 60, left % 60, progress_shown ? "" : "\n");
}
