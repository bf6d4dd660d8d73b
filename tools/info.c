/* mopa-info: what Mopa found on this machine, what it chose, and why. */
#include <stdio.h>
#include <string.h>

#include "calibrate/calibrate.h"
#include "config/tuning.h"
#include "cores.h"
#include "cpu/cpu.h"
#include "mopa.h"
#include "runtime/runtime.h"
#include "self_test.h"
#include "threading/clock.h"
#include "threading/interruptions.h"
#include "threading/limits.h"

static const char USAGE[] =
    "usage: mopa-info [--self-test | --calibrate [--quick]]\n"
    "Prints what Mopa finds on this machine, what it chooses, and why.\n"
    "--self-test checks every backend and path that can run here instead.\n"
    "--calibrate times this chip's SME unit and races Mopa's settings, in about a minute.\n"
    "It stores nothing. With --quick it is short enough for an emulator, and rough.\n";

static void print_cpu(const struct cpu *cpu)
{
    static const struct {
        enum feature feature;
        const char *name;
    } features[] = {{FEATURE_SSE2, "sse2"},        {FEATURE_AVX2, "avx2"},
                    {FEATURE_AVX512, "avx512"},    {FEATURE_F16C, "f16c"},
                    {FEATURE_VNNI, "avx512-vnni"}, {FEATURE_NEON, "neon"},
                    {FEATURE_DOT, "dotprod"},      {FEATURE_I8MM, "i8mm"},
                    {FEATURE_BF16, "bf16"},        {FEATURE_SME, "sme"},
                    {FEATURE_SME2, "sme2"},        {FEATURE_SME_F64F64, "sme-f64f64"}};
    printf("features:     %s", cpu->features ? "" : " none that Mopa uses");
    for (size_t i = 0; i < COUNT_OF(features); i++)
        if (cpu->features & features[i].feature) printf(" %s", features[i].name);
    char cores[512];
    describe_cores(mopa_read_system, cores, sizeof cores);
    printf("\ncores:         %s", cores);
    printf("\ncaches:        L1 %td KB in %d ways of %td-byte lines, L2 %td KB for %d core%s",
           cpu->l1 >> 10, cpu->l1_ways, cpu->line, cpu->l2 >> 10, cpu->l2_cores,
           cpu->l2_cores == 1 ? "" : "s");
    if (cpu->l3) printf(", L3 %td KB", cpu->l3 >> 10);
    if (mopa_streaming_bytes())
        printf("\nvector length: %td bits in streaming mode\n", 8 * mopa_streaming_bytes());
    else
        printf("\nvector length: no streaming mode\n");
}

static void print_backend(const struct cpu *cpu, const struct runtime *runtime)
{
    const char *reason = "the best that this CPU can run";
    if (!MOPA_HAVE_SME && cpu->features & FEATURE_SME)
        reason = "this CPU has SME, but the compiler that built Mopa had not";
    printf("backend:       %s (%s)\n", mopa_backend(), runtime->forced ? "MOPA_BACKEND" : reason);
    const char *for_double = runtime->best[TYPE_D].name;
    if (strcmp(for_double, runtime->name) != 0)
        printf("double:        %s (this CPU's SME lacks F64F64)\n", for_double);
    printf("can run:      ");
    for (const struct listed_kernel *k = NULL; (k = mopa_next_backend(k));)
        printf(" %s", k->backend);
    printf("\n");
}

/* The least of several rounds, since other programs can only add to it. */
static int64_t masking_ns(void)
{
    enum { ROUNDS = 20, PAIRS = 200 };
    int64_t least = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        const int64_t start = now_ns();
        for (int i = 0; i < PAIRS; i++) {
            sigset_t signals;
            mopa_block_signals(&signals);
            mopa_restore_signals(&signals);
        }
        const int64_t each = (now_ns() - start) / PAIRS;
        if (each < least) least = each;
    }
    return least;
}

static void print_masking(void)
{
    const bool masked = mopa_tuning.mask_signals;
    printf("signals:       %s in streaming mode (MOPA_MASK_SIGNALS=%d); masking costs %lld ns a "
           "call\n",
           masked ? "masked" : "not masked", masked, (long long)masking_ns());
}

static void print_info(void)
{
    const struct runtime *runtime = mopa_settings();
    const struct choice threads = mopa_limit(LIMIT_THREADS), units = mopa_limit(LIMIT_SME_UNITS);
    printf("Mopa %s\n", mopa_version());
    print_cpu(mopa_cpu());
    print_backend(mopa_cpu(), runtime);
    printf("threads:       %d (%s)\n", threads.value, threads.reason);
    printf("SME units:     %d (%s)\n", units.value, units.reason);
    if (mopa_streaming_bytes()) print_masking();
}

static bool run_calibration(bool quick)
{
    print_info();
#if MOPA_HAVE_SME
    if (strncmp(mopa_backend(), "sme", 3) == 0) return calibrate(quick);
#endif
    (void)quick;
    (void)fputs("mopa-info: --calibrate needs an SME backend\n", stderr);
    return false;
}

int main(int argc, char **argv)
{
    const char *option = argc == 2 ? argv[1] : "";
    if (strcmp(option, "--self-test") == 0) return self_test() ? 0 : 1;
    const bool quick = argc == 3 && strcmp(argv[2], "--quick") == 0;
    if (strcmp(quick ? argv[1] : option, "--calibrate") == 0) return run_calibration(quick) ? 0 : 1;
    if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) return fputs(USAGE, stdout) < 0;
    if (argc > 1) {
        (void)fputs(USAGE, stderr);
        return 2;
    }
    print_info();
    return 0;
}
