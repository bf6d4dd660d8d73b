#include "process.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

#if defined(__APPLE__)
#include <libproc.h>
#include <malloc/malloc.h>

static int count_threads(void)
{
    struct proc_taskinfo info;
    ck_assert_int_gt(proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &info, sizeof info), 0);
    return info.pti_threadnum;
}

static size_t allocated_bytes(void) { return mstats().bytes_used; }
#else
#include <malloc.h>

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks) ck_abort_msg("cannot list threads");
    for (const struct dirent *entry = NULL; (entry = readdir(tasks));)
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

static size_t allocated_bytes(void)
{
#if defined(__GLIBC__)
    const struct mallinfo2 info = mallinfo2();
    return info.uordblks + info.hblkhd;
#else
    /* musl has no statistics, but gives large blocks their own mappings. */
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    return strtoul(text, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
#endif
}
#endif

static void *nothing(void *unused) { return unused; }

int thread_count(void)
{
    /* ThreadSanitizer starts a thread of its own along with the program's first. */
    static bool primed;
    if (UNDER_TSAN && !primed) {
        join_thread(start_thread(nothing, NULL));
        sleep_us(50000);
        primed = true;
    }
    return count_threads();
}

void await_thread_count(int count)
{
    for (int i = 0; i < 5000 && thread_count() != count; i++) sleep_us(1000);
    ck_assert_int_eq(thread_count(), count);
}

void await_workers_at_most(int before, int workers)
{
    const int most = before + workers + (workers > 0);
    for (int i = 0; i < 200 && thread_count() > most; i++) sleep_us(1000);
    ck_assert_int_le(thread_count(), most);
}

static void *sanitizer_s_count(void)
{
    return dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
}

bool sanitized(void) { return sanitizer_s_count(); }

ptrdiff_t heap_bytes(void)
{
    size_t (*sanitizer)(void) = NULL;
    *(void **)&sanitizer = sanitizer_s_count();
    return (ptrdiff_t)(sanitizer ? sanitizer() : allocated_bytes());
}

static double cpu_seconds(clockid_t clock)
{
    struct timespec time;
    (void)clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The least of a few pauses, since a busy host can only add to the figure. */
double idle_load(void (*call)(void *), void *context)
{
    double least = 1e9;
    for (int pause = 0; pause < 3; pause++) {
        call(context);
        const double before = cpu_seconds(CLOCK_PROCESS_CPUTIME_ID);
        sleep_us(100000);
        const double load = (cpu_seconds(CLOCK_PROCESS_CPUTIME_ID) - before) / 0.1;
        if (load < least) least = load;
    }
    return least;
}

void sleep_us(long microseconds)
{
    nanosleep(&(struct timespec){microseconds / 1000000, microseconds % 1000000 * 1000}, NULL);
}

pthread_t start_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    pthread_attr_t attributes;
    ck_assert_int_eq(pthread_attr_init(&attributes), 0);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, (size_t)128 << 10), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, run, context), 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

void *join_thread(pthread_t thread)
{
    void *result = NULL;
    ck_assert_int_eq(pthread_join(thread, &result), 0);
    return result;
}

void assert_child_succeeds(pid_t child)
{
    int status = 0;
    ck_assert_int_gt(child, 0);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_msg(status == 0, "the child ended with status %#x", (unsigned)status);
}

void set_flush_to_zero(bool on)
{
#if defined(__x86_64__)
    const unsigned results_and_inputs = 0x8040, others = __builtin_ia32_stmxcsr() & ~0x8040U;
    __builtin_ia32_ldmxcsr(on ? others | results_and_inputs : others);
#elif defined(__aarch64__)
    uint64_t fpcr = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(fpcr));
    __asm__ volatile("msr fpcr, %0" : : "r"(on ? fpcr | 1U << 24 : fpcr & ~(1ULL << 24)));
#endif
}
