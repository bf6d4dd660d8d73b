/* Times the loops of loops.h, and turns their times into the costs of costs.h. */
#include "costs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "calibrate.h"
#include "config/tuning.h"
#include "cpu/cache.h"
#include "cpu/cpu.h"
#include "loops.h"
#include "threading/clock.h"
#include "threading/interruptions.h"
#include "threading/job.h"
#include "threading/limits.h"

enum { MB = 1 << 20, PAGE = 4096, ROUNDS = 15 };

/* Bytes that stay in the cache; that a loop reads from DRAM; and that push those out of any cache.
 */
enum { HOT = 32 << 10, COLD = 8 * MB, FLUSH = 128 * MB };

struct timer {
    char *memory; /* COLD bytes, then FLUSH */
    int rounds;
    ptrdiff_t steps; /* of a loop that needs no particular number */
};

static void run_loop(enum loop_kind kind, ptrdiff_t steps, char *memory, ptrdiff_t bytes)
{
    mopa_sme_call(mopa_cpu()->features & FEATURE_SME2 ? run_probe_sme2_s : run_probe_sme_s,
                  &(struct probe){kind, steps, memory, bytes});
}

static double time_loop(enum loop_kind kind, ptrdiff_t steps, char *memory, ptrdiff_t bytes)
{
    const int64_t start = now_ns();
    run_loop(kind, steps, memory, bytes);
    return (double)(now_ns() - start);
}

static ptrdiff_t loads_in(ptrdiff_t bytes) { return bytes / (4 * mopa_streaming_bytes()); }

/* Nanoseconds for a step, less the call's own. A loop over COLD bytes finds them in DRAM, and any
 * other as it left them. */
static double step_ns(const struct timer *t, enum loop_kind kind, ptrdiff_t steps, ptrdiff_t bytes)
{
    char *const flush = t->memory + COLD;
    const bool cold = bytes == COLD && kind != LOOP_LOADS;
    char *const memory = cold ? t->memory : flush;
    double times[ROUNDS];
    if (!cold) run_loop(kind, steps, memory, bytes);
    for (int round = 0; round < t->rounds; round++) {
        if (cold) run_loop(LOOP_LOADS, loads_in(FLUSH), flush, FLUSH);
        times[round] = time_loop(kind, steps, memory, bytes);
        times[round] -= time_loop(LOOP_PRODUCTS, 0, memory, bytes);
    }
    return median(times, t->rounds) / (double)steps;
}

static double hot_ns(const struct timer *t, enum loop_kind kind)
{
    return step_ns(t, kind, t->steps, HOT);
}

static void enter_streaming_mode(void) { mopa_sme_call(return_at_once_sme_s, NULL); }

static void mask_signals(void)
{
    sigset_t saved;
    mopa_block_signals(&saved);
    mopa_restore_signals(&saved);
}

static double call_ns(const struct timer *t, void (*function)(void))
{
    enum { CALLS = 1000 };
    double times[ROUNDS];
    for (int round = 0; round < t->rounds; round++) {
        const int64_t start = now_ns();
        for (int i = 0; i < CALLS; i++) function();
        times[round] = (double)(now_ns() - start) / (double)CALLS;
    }
    return median(times, t->rounds);
}

/* How far reading prefetched lines is from reading cached ones, on the way to reading cold ones. */
static double percent_dropped(const struct timer *t)
{
    const double cached = step_ns(t, LOOP_PREFETCHED, t->steps / 4, HOT);
    const double missed = step_ns(t, LOOP_SCATTERED, t->steps / 4, COLD);
    const double prefetched = step_ns(t, LOOP_PREFETCHED, COLD / LONGEST_LINE / 2, COLD);
    return 100 * (prefetched - cached) / (missed - cached);
}

static double sweep_ns(const struct timer *t, ptrdiff_t bytes)
{
    return step_ns(t, LOOP_LOADS, loads_in(bytes), bytes);
}

/* The size whose repeated reading is half way from the cache's speed to DRAM's. */
static double cache_mb(const struct timer *t, double cached_ns, double dram_ns)
{
    ptrdiff_t fits = 0, overflows = (ptrdiff_t)64 * MB;
    while (overflows - fits > MB / 2) {
        const ptrdiff_t bytes = (fits + overflows) / 2;
        *(sweep_ns(t, bytes) < (cached_ns + dram_ns) / 2 ? &fits : &overflows) = bytes;
    }
    return (double)(fits + overflows) / (double)(2 * MB);
}

static void print_row(const char *name, double measured, double likely, double cautious)
{
    printf("%-42s %9.2f %9.2f %9.2f\n", name, measured, likely, cautious);
}

bool measure_costs(bool quick, double *masking_ns)
{
    const struct timer timer = {aligned_alloc(PAGE, COLD + FLUSH), quick ? 1 : ROUNDS,
                                quick ? 1 << 11 : 1 << 18};
    const struct timer *t = &timer;
    if (!t->memory) return false;
    for (ptrdiff_t i = 0; i < COLD + FLUSH; i += PAGE) t->memory[i] = 0; /* a page of its own */
    /* Masking is measured by itself. This program handles no signal. */
    const bool masked = mopa_tuning.mask_signals;
    mopa_tuning.mask_signals = false;
    /* Some 0.2 s of work, for the system to move this thread to a fast core and raise its clock. */
    if (!quick) run_loop(LOOP_PRODUCTS, 200000000, NULL, 0);

    const double cycle = hot_ns(t, LOOP_PRODUCTS) / 4, load = hot_ns(t, LOOP_LOADS);
    const double move = hot_ns(t, LOOP_MOVES), prefetch = hot_ns(t, LOOP_PREFETCH);
    const ptrdiff_t lines = quick ? t->steps : COLD / LONGEST_LINE;
    *masking_ns = call_ns(t, mask_signals);
    double costs[COST_COUNT] = {
        [COST_LOAD] = load,
        [COST_MOVE] = move / 4,
        [COST_Z_ARITHMETIC] = hot_ns(t, LOOP_Z_ARITHMETIC),
        [COST_STORE] = hot_ns(t, LOOP_STORES) / 4,
        [COST_STRIP_COPY] = step_ns(t, LOOP_STRIP_COPY, t->steps, MB),
        [COST_REENTRY] = call_ns(t, enter_streaming_mode),
        [COST_SYSTEM_CALL] = *masking_ns / 2,
        [COST_CORE_STORE] = hot_ns(t, LOOP_CORE_STORE) - 4 * cycle,
        [COST_PREFETCH] = prefetch - 16 * cycle,
        [COST_LINE_FILL] = step_ns(t, LOOP_PREFETCH, lines, COLD) - prefetch,
        [COST_TURN] = (hot_ns(t, LOOP_TURNS) - 3 * cycle - move) / 2,
    };
    for (int i = 0; i < COST_COUNT; i++) costs[i] /= cycle;
    costs[COST_DROPPED] = percent_dropped(t);
    const double dram = sweep_ns(t, FLUSH);
    costs[COST_CACHE] = cache_mb(t, load, dram);
    mopa_tuning.mask_signals = masked;
    free(t->memory);

    printf("\n%-42s %9s %9s %9s\n", "costs, and the model's two guesses", "measured", "likely",
           "cautious");
    print_row("outer products (cycles) in a nanosecond", 1 / cycle, MODEL_GHZ, MODEL_GHZ);
    for (int i = 0; i < COST_COUNT; i++)
        print_row(COSTS[i].name, costs[i], COSTS[i].on[LIKELY], COSTS[i].on[CAUTIOUS]);
    printf("reading DRAM in order: %.0f GB/s\n", 4 * (double)mopa_streaming_bytes() / dram);
    return true;
}

static void multiply(void *steps, ptrdiff_t task)
{
    (void)task;
    run_loop(LOOP_PRODUCTS, *(const ptrdiff_t *)steps, NULL, 0);
}

/* Threads cannot be pinned everywhere, so the best of several rounds counts. */
void count_units(bool quick)
{
    enum { TASKS_EACH = 16 };
    ptrdiff_t steps = quick ? 16 : 1 << 19;
    const int cpus = mopa_usable_cpus(), most = quick && cpus > 2 ? 2 : cpus;
    double alone = 0, best = 0;
    printf("\nouter products on 1 to %d threads, against one:", most);
    for (int threads = 1; threads <= most; threads++) {
        double rate = 0;
        for (int round = 0; round < (quick ? 1 : 5); round++) {
            const int64_t start = now_ns();
            mopa_parallel(threads, (ptrdiff_t)TASKS_EACH * threads, multiply, &steps);
            rate = fmax(rate, threads / (double)(now_ns() - start));
        }
        if (threads == 1) alone = rate;
        best = fmax(best, rate);
        printf(" %.2f", rate / alone);
    }
    const int units = (int)lround(best / alone), assumed = mopa_limit(LIMIT_SME_UNITS).value;
    printf("\nunits by timing: %d\n", units);
    if (units != (assumed ? assumed : most)) printf("MOPA_SME_UNITS=%d\n", units);
}
