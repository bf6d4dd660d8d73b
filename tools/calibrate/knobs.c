/* Races other values of the SME knobs against those in force, on one thread. mopa-info holds its
 * own copy of the library, so it can change them between calls. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "calibrate.h"
#include "config/tuning.h"
#include "mopa.h"
#include "threading/clock.h"

/* Those that change the last bits move a product between NEON and the unit, or regroup its sums. */
static const struct knob {
    const char *name;
    bool changes_bits;
    int count, values[3];
} KNOBS[] = {
    {"sme_overlap", false, 1, {0}},
    {"sme_prefetch", false, 3, {0, 32, 256}},
    {"sme_pack_in_loop", false, 1, {0}},
    {"sme_in_place", false, 1, {0}},
    {"sme_b_in_place", false, 2, {0, 4 << 20}},
    {"sme_slow_stride", false, 2, {0, 2048}},
    {"sme_longest_stride", false, 1, {64 << 10}},
    {"sme_cache", true, 3, {4 << 20, 6 << 20, 12 << 20}},
    {"sme_narrow_grids", true, 1, {0}},
    {"sme_split_depth", true, 1, {0}},
    {"sme_least_work", true, 2, {2048, 8192}},
    {"sme_least_depth", true, 2, {0, 12}},
    {"sme_tiny_bytes", true, 1, {0}},
    {"sme_mask_ns", true, 1, {-1}}, /* as measured */
};

/* Column-major floats. Every setting runs on all of them, so that no gain hides a loss. */
static const struct shape {
    int m, n, k;
    bool trans_a, trans_b;
} SHAPES[] = {
    {14, 14, 14, false, false},       {20, 20, 20, false, false},
    {28, 28, 28, false, false},       {6, 6, 4096, false, false},
    {128, 128, 3, false, false},      {128, 128, 8, false, false},
    {128, 128, 128, false, false},    {256, 256, 256, false, true},
    {512, 512, 512, false, true},     {32, 16, 1024, false, true},
    {16, 512, 512, false, false},     {2048, 64, 512, false, false},
    {7168, 64, 2048, false, false},   {64, 7168, 2048, false, false},
    {4096, 64, 4096, true, false},    {5000, 128, 3000, false, false},
    {2048, 2048, 2048, false, false},
};

/* Floats in the largest A, B and C, and the longest side in a quick run. */
enum { MOST_INPUT = 4096 * 4096, MOST_OUTPUT = 2048 * 2048, QUICK_SIDE = 20 };

struct track {
    float *a, *b, *c;
    bool quick;
};

struct speed_up {
    double mean, worst, best;
};

/* Nanoseconds that a call takes, after one to warm the caches. */
static double time_product(const struct track *track, const struct tuning *tuning, struct shape s)
{
    enum { NS = 4000000, CALLS_A_READING = 1 << 20 /* multiply-adds */ };
    if (track->quick) s.m = s.m % QUICK_SIDE + 12, s.n = s.n % QUICK_SIDE + 12, s.k = QUICK_SIDE;
    const int64_t together = track->quick ? 1 : 1 + CALLS_A_READING / ((int64_t)s.m * s.n * s.k);
    mopa_tuning = *tuning;
    int64_t start = 0, calls = -together, now;
    do {
        for (int64_t i = 0; i < together; i++)
            cblas_sgemm(CblasColMajor, s.trans_a ? CblasTrans : CblasNoTrans,
                        s.trans_b ? CblasTrans : CblasNoTrans, s.m, s.n, s.k, 1, track->a,
                        s.trans_a ? s.k : s.m, track->b, s.trans_b ? s.n : s.k, 0, track->c, s.m);
        calls += together;
        now = now_ns();
        if (!calls) start = now;
    } while (!calls || (!track->quick && now - start < NS));
    return (double)(now - start) / (double)calls;
}

/* What `settings` gain: for each shape, the median of interleaved rounds. */
static struct speed_up race(const struct track *track, const char *settings)
{
    enum { ROUNDS = 11 };
    const struct tuning usual = mopa_tuning;
    struct tuning tuned = usual;
    char text[512];
    (void)snprintf(text, sizeof text, "%s", settings);
    mopa_tune(&tuned, text);
    const int rounds = track->quick ? 1 : ROUNDS, shapes = COUNT_OF(SHAPES);
    struct speed_up result = {1, HUGE_VAL, 0};
    for (int i = 0; i < shapes; i++) {
        double ratios[ROUNDS];
        for (int round = 0; round < rounds; round++) {
            const double before = time_product(track, &usual, SHAPES[i]);
            ratios[round] = before / time_product(track, &tuned, SHAPES[i]);
        }
        const double ratio = median(ratios, rounds);
        result.mean *= pow(ratio, 1.0 / shapes);
        result.worst = fmin(result.worst, ratio);
        result.best = fmax(result.best, ratio);
    }
    mopa_tuning = usual;
    return result;
}

/* Most knobs reach only a few shapes, so the mean need not be large. */
static bool gains(struct speed_up s) { return s.mean > 1.002 && s.best > 1.05 && s.worst > 0.97; }

static struct speed_up print_race(const struct track *track, const char *settings,
                                  bool changes_bits)
{
    const struct speed_up s = race(track, settings);
    printf("%-42s %9.3f %9.2f %9.2f%s\n", settings, s.mean, s.worst, s.best,
           changes_bits ? "  changes the last bits" : "");
    (void)fflush(stdout);
    return s;
}

static void race_all(const struct track *track, double masking_ns)
{
    char chosen[512] = "";
    bool changes_bits = false;
    printf("\n%-42s %9s %9s %9s\n", "speed with a setting, against without", "mean", "worst",
           "best");
    for (const struct knob *knob = KNOBS; knob < KNOBS + COUNT_OF(KNOBS); knob++) {
        const size_t end = strlen(chosen);
        double best = 0;
        for (const int *value = knob->values; value < knob->values + knob->count; value++) {
            char setting[32];
            (void)snprintf(setting, sizeof setting, "%s=%d", knob->name,
                           *value < 0 ? (int)masking_ns : *value);
            const struct speed_up s = print_race(track, setting, knob->changes_bits);
            if (!gains(s) || s.mean <= best) continue;
            best = s.mean;
            changes_bits |= knob->changes_bits;
            (void)snprintf(chosen + end, sizeof chosen - end, "%s%s", end ? "," : "", setting);
        }
    }
    /* Run again and together, settings that won by chance or that clash drop out. */
    if (!*chosen || !gains(print_race(track, chosen, changes_bits))) {
        printf("\nNo setting gains.\n");
        return;
    }
    const char *given = getenv("MOPA_TUNE");
    printf("\nThis gains%s:\nMOPA_TUNE=%s%s%s\n", changes_bits ? ", and changes the last bits" : "",
           given ? given : "", given && *given ? "," : "", chosen);
}

bool race_knobs(bool quick, double masking_ns)
{
    const size_t inputs = quick ? 4096 : MOST_INPUT, count = 2 * inputs + MOST_OUTPUT;
    float *const memory = aligned_alloc(4096, count * sizeof *memory);
    if (!memory) return false;
    for (size_t i = 0; i < 2 * inputs; i++) memory[i] = (float)(i % 13) / 8 - 0.7F;
    mopa_set_num_threads(1);
    race_all(&(struct track){memory, memory + inputs, memory + 2 * inputs, quick}, masking_ns);
    free(memory);
    return true;
}
