/* Each check runs in a process of its own: Mopa reads its variables once, and a crash is a result
 * to report. The paths that ran are read from that process's MOPA_VERBOSE log. */
#include "self_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mopa.h"
#include "product.h"
#include "promises.h"
#include "runtime/runtime.h"

/* Sides are in quarters of a vector, so that a shape takes the same path on any SME chip. */
static const struct check {
    const char *tuning;
    enum routine routine;
    int m, n, k, threads;
} CHECKS[] = {
    {"", GEMM, 1, 1, 9, 1},
    {"", GEMM, 5, 3, 0, 1},
    {"", GEMM, 7, 7, 21, 1},
    {"", GEMM, 17, 3, 21, 1},
    {"", GEMM, 3, 17, 70, 1},
    {"", GEMM, 4, 4, 130, 1},
    {"", BATCH, 5, 5, 17, 1},
    {"", PACKED_B, 9, 9, 17, 1},
    {"", GEMV, 67, 0, 150, 1},
    {"tiny_depth=0,direct_side=0,method=2", GEMM, 2, 3, 70, 1},
    {"tiny_depth=0,direct_side=0,method=3", GEMM, 2, 9, 21, 1},
    {"direct_side=0,mc=32,nc=32,kc=8,pack_a=1,pack_b=1,sme_in_place=0", GEMM, 11, 11, 21, 1},
    {"direct_side=0,task=1,pack_b=3", GEMM, 40, 10, 9, 4},
};

/* Checked last, long enough for a few hundred signals to land inside the kernels. */
static const struct check SIGNALS = {"", GEMM, 8, 8, 200, 1};
enum { SIGNALS_EACH = 100 };

/* Every path of kernels/path.h that a backend has, but the one for exhausted memory. */
static const char COMMON_PATHS[] =
    "scale tiny direct blocked batch a-in-place a-packed b-in-place b-packed prepacked";
static const char SIMD_PATHS[] = "dot flipped shared";
static const char SME_PATHS[] = "streaming grid-square grid-tall grid-wide depth-split";

static bool run_variant(const struct check *check, int variant)
{
    const bool is_double = variant & 1;
    const enum type type = is_double ? TYPE_D : TYPE_S;
    const ptrdiff_t bytes =
        mopa_kernels(type)->gemm != mopa_simd_kernels(type)->gemm ? mopa_streaming_bytes() : 64;
    const int lanes = (int)bytes / (is_double ? 8 : 4);
    const struct trial trial = {.routine = check->routine,
                                .is_double = is_double,
                                .trans_a = variant & 2,
                                .trans_b = variant & 4 && check->routine != GEMV,
                                .m = (check->m * lanes + 3) / 4,
                                .n = check->routine == GEMV ? 1 : (check->n * lanes + 3) / 4,
                                .k = check->k,
                                .alpha = variant % 3 - 1 ? 1 : -2,
                                .beta = variant / 2 % 3};
    struct operands *operands = prepare_trial(&trial);
    const char *problem = !operands           ? "out of memory"
                          : check == &SIGNALS ? check_signals(run_trial, operands, SIGNALS_EACH)
                                              : check_flags(run_trial, operands);
    free(operands);
    if (problem)
        printf("%s: %s: %s %c%c %dx%dx%d, MOPA_TUNE=%s\n", mopa_backend(), problem,
               is_double ? "double" : "float", "NT"[trial.trans_a], "NT"[trial.trans_b], trial.m,
               trial.n, trial.k, check->tuning);
    return !problem;
}

static bool run_check(const struct listed_kernel *first, const struct check *check)
{
    char tuning[200];
    (void)snprintf(tuning, sizeof tuning, "sme_least_work=0,%s", check->tuning);
    setenv("MOPA_BACKEND", first->backend, 1);
    setenv("MOPA_TUNE", tuning, 1);
    setenv("MOPA_VERBOSE", check == &SIGNALS ? "0" : "1", 1);
    mopa_set_num_threads(check->threads);
    mopa_set_sme_units(check->threads);
    bool passed = true;
    for (int variant = 0; variant < (check == &SIGNALS ? 2 : 8); variant++)
        passed &= run_variant(check, variant);
    return passed;
}

/* Takes the paths that a log names out of `missing`, and passes other lines on. */
static void read_log(FILE *log, char *missing)
{
    for (char line[512], word[64]; fgets(line, sizeof line, log);) {
        char *path = strstr(line, " path=");
        if (!path) {
            (void)fputs(line, stderr);
            continue;
        }
        for (const char *step = strtok(path + strlen(" path="), "+ \n"); step;
             step = strtok(NULL, "+ \n")) {
            const int length = snprintf(word, sizeof word, " %s ", step) - 1;
            char *at = strstr(missing, word);
            if (at) memmove(at, at + length, strlen(at + length) + 1);
        }
    }
}

static bool run_apart(const struct listed_kernel *first, const struct check *check, char *missing)
{
    int ends[2], status = 0;
    (void)fflush(stdout);
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) exit(dup2(ends[1], STDERR_FILENO) < 0 || !run_check(first, check));
    FILE *log = child > 0 && close(ends[1]) == 0 ? fdopen(ends[0], "r") : NULL;
    if (!log) {
        perror("mopa-info: cannot start a check");
        return false;
    }
    read_log(log, missing);
    (void)fclose(log);
    if (waitpid(child, &status, 0) != child) return false;
    if (WIFSIGNALED(status))
        printf("%s: check %dx%dx%d crashed: %s\n", first->backend, check->m, check->n, check->k,
               strsignal(WTERMSIG(status)));
    return status == 0;
}

static bool test_backend(const struct listed_kernel *first)
{
    const char *own_paths = first->is_unit ? SME_PATHS : SIMD_PATHS;
    char missing[256];
    (void)snprintf(missing, sizeof missing, " %s %s ", COMMON_PATHS, own_paths);
    bool exact = true;
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++) exact &= run_apart(first, &CHECKS[i], missing);
    const bool signals = run_apart(first, &SIGNALS, missing), reached = strlen(missing) == 1;
    printf("%-8s results and flags: %s; signals: %s; %s%s\n", first->backend,
           exact ? "ok" : "FAILED", signals ? "ok" : "FAILED",
           reached ? "every path ran" : "FAILED to reach", reached ? "" : missing);
    return exact && signals && reached;
}

bool self_test(void)
{
    bool passed = true;
    for (const struct listed_kernel *k = NULL; (k = mopa_next_backend(k));)
        if (!k->is_unit || k->type == TYPE_S) passed &= test_backend(k); /* it checks floats */
    printf("self-test %s\n", passed ? "passed" : "FAILED");
    return passed;
}
