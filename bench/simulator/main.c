/* mopa-simulate: the speed-up of Mopa's real scheduler on more cores than this machine has. */
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/index.h"
#include "cpu/cpu.h"
#include "machine.h"
#include "mopa.h"
#include "mopa/cblas.h"
#include "mopa/lapack.h"
#include "threading/pool.h"
#include "threading/workspace.h"
#include "timeline.h"

static const char USAGE[] =
    "usage: mopa-simulate [OPTION]... [ROUTINE:ORDER]...\n"
    "Prints simulated speed-ups over one core. A routine is dgemm, dgetrf, dpotrf, dgeqrf, dtrsm,\n"
    "dsyrk, dtrtri, dsymv, dsyevd, dgesdd or sgetrf.\n"
    "  --cores N,N...   up to 64 (8,16,64)\n"
    "  --slow N         so many of them run at a third of the speed\n"
    "  --cluster N      so many share a cache (all)\n"
    "  --rounds N       take the median of so many runs (1)\n"
    "  --check          also measure real threads, on a machine that has the cores\n"
    "  --timeline FILE  draw the last run as SVG, in which idle time is white\n";

static const char *const ROUTINES[] = {"dgemm",  "dgetrf", "dpotrf", "dgeqrf", "dtrsm", "dsyrk",
                                       "dtrtri", "dsymv",  "dsyevd", "dgesdd", "sgetrf"};
enum routine {
    GEMM,
    GETRF,
    POTRF,
    GEQRF,
    TRSM,
    SYRK,
    TRTRI,
    SYMV,
    SYEVD,
    GESDD,
    SGETRF,
    ROUTINE_COUNT
};
enum { MOST_ROUNDS = 99, MOST_COUNTS = 16 };

static struct {
    int cores[MOST_COUNTS], counts, slow, cluster, rounds;
    bool check;
    const char *timeline;
} options = {{8, 16, 64}, 3, .rounds = 1};

struct problem {
    const char *name;
    enum routine routine;
    int n;
};

/* The library as programs get it, if real threads are being measured. */
static void *library;

static void (*function(const char *name, void (*simulated)(void)))(void)
{
    if (library) *(void **)&simulated = dlsym(library, name);
    return simulated;
}

#define CALL(name) ((__typeof__(name) *)function(#name, (void (*)(void))(name)))

static int64_t now(void)
{
    if (library) return real_ns();
    event_begin();
    event_end();
    return self->clock;
}

/* Random, with a heavy diagonal where the routine needs one. */
static void fill(struct problem p, double *a)
{
    const size_t n = (size_t)p.n;
    uint64_t state = 1;
    for (size_t i = 0; i < n * n; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        const double value = (double)(int64_t)state * 0x1p-63;
        if (p.routine == SGETRF)
            ((float *)a)[i] = (float)value;
        else
            a[i] = value;
    }
    if (p.routine == POTRF || p.routine == TRSM || p.routine == TRTRI)
        for (size_t i = 0; i < n; i++) a[i * (n + 1)] = p.n;
}

/* With vectors. The workspace is kept, so that only the first call meets new pages. */
static int decompose(struct problem p, double *a, double *u, double *vt)
{
    static double *work;
    const int n = p.n, size = 4 * n * n + 8 * n;
    if (!work && !(work = calloc((size_t)size + 9 * (size_t)n, sizeof *work))) return 1;
    double *const values = work + size;
    int *const iwork = (int *)(values + n), info = 0;
    if (p.routine == SYEVD)
        CALL(dsyevd_)("V", "L", &n, a, &n, values, work, &size, iwork, &(int){8 * n}, &info);
    else
        CALL(dgesdd_)("S", &n, &n, a, &n, values, u, &n, vt, &n, work, &size, iwork, &info);
    return info;
}

static void call(struct problem p, double *a, double *b, double *c)
{
    const int n = p.n, work = 64 * n;
    int info = 0;
    switch (p.routine) {
    case GEMM:
        CALL(cblas_dgemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c,
                          n);
        break;
    case GETRF: CALL(dgetrf_)(&n, &n, a, &n, (int *)c, &info); break;
    case POTRF: CALL(dpotrf_)("L", &n, a, &n, &info); break;
    case GEQRF: CALL(dgeqrf_)(&n, &n, a, &n, b, c, &work, &info); break;
    case TRSM:
        CALL(cblas_dtrsm)(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, n,
                          a, n, b, n);
        break;
    case SYRK:
        CALL(cblas_dsyrk)(CblasColMajor, CblasLower, CblasNoTrans, n, n, 1, a, n, 0, c, n);
        break;
    case TRTRI: CALL(dtrtri_)("L", "N", &n, a, &n, &info); break;
    case SYMV: CALL(cblas_dsymv)(CblasColMajor, CblasLower, n, 1, a, n, b, 1, 0, c, 1); break;
    case SYEVD:
    case GESDD: info = decompose(p, a, b, c); break;
    default: CALL(sgetrf_)(&n, &n, (float *)a, &n, (int *)c, &info); break;
    }
    if (info) _exit(1);
}

/* A thread's first use of its workspace takes page faults, which are no part of a schedule. */
static void touch_workspace(void *arrived, ptrdiff_t task)
{
    enum { BYTES = 6 << 20 };
    char *const memory = mopa_workspace(BYTES);
    if (memory) memset(memory, 0, BYTES);
    mopa_release(memory);
    (void)task;
    /* So that each thread takes one task. */
    ++*(atomic_int *)arrived;
    mopa_notify_waiters();
    mopa_wait_until(arrived, 0, 0);
}

/* The fastest of some calls, since other programs can only add to a time. Unless the calls are
 * long, one more warms up. */
static double time_calls(struct problem p, int threads, bool real)
{
    const size_t n = (size_t)p.n, count = n * max(p.n, 64);
    const bool in_place =
        p.routine != GEMM && p.routine != SYRK && p.routine != SYMV && p.routine != TRSM;
    const int matrices = p.routine == GEMM ? 3 : p.routine == SYRK || p.routine == TRSM ? 2 : 1;
    double *a = aligned_alloc(64, (3 * count * sizeof *a + 63) / 64 * 64), *b = a + count,
           *c = b + count;
    if (!a || (real && !(library = dlopen(REAL_MOPA, RTLD_NOW)))) return 0;
    (void)madvise(a - (uintptr_t)a % 4096 / sizeof *a, 3 * count * sizeof *a,
                  MADV_HUGEPAGE); /* as NumPy does */
    (void)mopa_cpu();
    mopa_this_cpu.cache_threads = options.cluster;
    machine_start(threads, threads > options.slow ? options.slow : 0,
                  (int64_t)(matrices * count * sizeof *a));
    CALL(mopa_set_num_threads)(threads);
    const int calls = p.n > 3000 ? 1 : p.n > 1000 ? 2 : 8;
    if (!in_place) fill(p, b);
    if (matrices > 1) fill(p, c);
    atomic_int arrived = -threads;
    if (!real) mopa_parallel(threads, threads, touch_workspace, &arrived);
    fill(p, a);
    int64_t start = 0, end = 0, least = INT64_MAX;
    for (int i = calls > 1 ? -1 : 0; i < calls; i++) {
        if (start && in_place) fill(p, a);
        start = now();
        timeline_clear();
        call(p, a, b, c);
        end = now();
        if (i >= 0) least = min(least, end - start);
    }
    if (options.timeline && !real && !timeline_draw(options.timeline, p.name, threads, start, end))
        return 0;
    return (double)least;
}

/* Each run starts with no workers. */
static double run(struct problem p, int threads, bool real)
{
    double *const shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
    const pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child == 0) {
        *shared = time_calls(p, threads, real);
        _exit(0);
    }
    if (child < 0 || waitpid(child, NULL, 0) != child || *shared <= 0) {
        (void)fprintf(stderr, "mopa-simulate: %s failed on %d cores\n", p.name, threads);
        _exit(1);
    }
    const double time = *shared;
    munmap(shared, sizeof *shared);
    return time;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values)
{
    const int n = options.rounds;
    qsort(values, (size_t)n, sizeof *values, compare);
    return (values[n / 2] + values[(n - 1) / 2]) / 2;
}

/* The machine's speed drifts, so each round has its own run on one core. */
static void print_row(struct problem p)
{
    double alone[MOST_ROUNDS], simulated[MOST_COUNTS][MOST_ROUNDS],
        measured[MOST_COUNTS][MOST_ROUNDS];
    for (int round = 0; round < options.rounds; round++) {
        alone[round] = run(p, 1, false);
        for (int i = 0; i < options.counts; i++) {
            simulated[i][round] = alone[round] / run(p, options.cores[i], false);
            if (options.check) measured[i][round] = alone[round] / run(p, options.cores[i], true);
        }
    }
    printf("%-14s %10.2f", p.name, median(alone) * 1e-6);
    for (int i = 0; i < options.counts; i++) {
        printf(" %9.2f", median(simulated[i]));
        if (options.check) printf(" %9.2f", median(measured[i]));
    }
    puts("");
    (void)fflush(stdout);
}

/* Reads a number from 1 to `most`, up to one of the `ends` or the end of the text. */
static int number(char **text, long most, const char *ends)
{
    const char *const start = *text;
    const long value = strtol(start, text, 10);
    if (value >= 1 && value <= most && strchr(ends, **text)) return (int)value;
    (void)fprintf(stderr, "mopa-simulate: %s: expected a number from 1 to %ld\n", start, most);
    _exit(2);
}

static struct problem problem_of(char *name)
{
    char *order = name + strcspn(name, ":");
    for (int r = 0; *order && r < ROUTINE_COUNT; r++) {
        if (strlen(ROUTINES[r]) != (size_t)(order - name) ||
            strncmp(name, ROUTINES[r], strlen(ROUTINES[r])) != 0)
            continue;
        order++;
        return (struct problem){name, (enum routine)r, number(&order, 40000, "")};
    }
    (void)fprintf(stderr, "mopa-simulate: %s: no such case\n%s", name, USAGE);
    _exit(2);
}

int main(int argc, char **argv)
{
    static const struct option names[] = {{"cores", 1, NULL, 'c'},   {"slow", 1, NULL, 's'},
                                          {"cluster", 1, NULL, 'l'}, {"rounds", 1, NULL, 'r'},
                                          {"check", 0, NULL, 'k'},   {"timeline", 1, NULL, 't'},
                                          {"help", 0, NULL, 'h'},    {0}};
    static char table[][16] = {"dgemm:4096",  "dgemm:512",  "dgetrf:2048", "dpotrf:2048",
                               "dgeqrf:2048", "dgetrf:512", "dgetrf:10000"};
    for (int option; (option = getopt_long(argc, argv, "h", names, NULL)) != -1;) {
        switch (option) {
        case 'c':
            options.counts = 0;
            do {
                const char *ends = options.counts + 1 < MOST_COUNTS ? "," : "";
                options.cores[options.counts++] = number(&optarg, MOST_CORES, ends);
            } while (*optarg++);
            break;
        case 's': options.slow = number(&optarg, MOST_CORES - 1, ""); break;
        case 'l': options.cluster = number(&optarg, MOST_CORES, ""); break;
        case 'r': options.rounds = number(&optarg, MOST_ROUNDS, ""); break;
        case 'k': options.check = true; break;
        case 't': options.timeline = optarg; break;
        default: (void)fputs(USAGE, option == 'h' ? stdout : stderr); return option == 'h' ? 0 : 2;
        }
    }
    for (int i = optind; i < argc; i++) (void)problem_of(argv[i]);
    printf("%-14s %10s", "simulated", "1 core, ms");
    for (int i = 0; i < options.counts; i++)
        printf(" %3d cores%s", options.cores[i], options.check ? "  measured" : "");
    puts("");
    (void)fflush(stdout);
    for (int i = optind; i < argc; i++) print_row(problem_of(argv[i]));
    for (size_t i = 0; optind == argc && i < COUNT_OF(table); i++) print_row(problem_of(table[i]));
    return 0;
}
