#include "threading/limits.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "base/index.h"
#include "config/text.h"
#include "cpu/describe.h"
#include "threading/job.h"
#include "threading/once.h"
#include "threading/openmp.h"
#include "threading/placement.h"
#include "threading/team.h"

static struct once chosen;
static struct choice defaults[LIMITS], system_threads;
static atomic_int overrides[LIMITS];
static int allowed_cpus;
static bool own_variable; /* MOPA_NUM_THREADS gave the default */

/* What the library that Mopa stands in for would do. */
static _Atomic(int (*)(void)) displaced_count;
static struct choice displaced_variable;
static struct once displaced_read;
static bool is_drop_in;

/* A thread's own count. A key, because a loaded library's _Thread_local is allocated on first use
 * and aborts the program if that fails. */
static pthread_key_t key;
static atomic_bool have_key;

/* OpenMP lists a count for each level of nesting; ours is the outermost. */
static bool from_variable(const char *name, bool list, struct choice *choice)
{
    char text[64];
    ptrdiff_t value = 0;
    if (!mopa_variable(name, text, sizeof text)) return false;
    if (list) text[strcspn(text, ",")] = 0;
    if (!mopa_parse_number(mopa_trim(text), 1, PTRDIFF_MAX, &value)) {
        mopa_say("%s needs a whole number from 1 up, not '%s'; using the default", name, text);
        return false;
    }
    *choice = (struct choice){(int)min(value, MOST_THREADS), name};
    return true;
}

static struct choice from_system(void)
{
    const int quota = mopa_cgroup_quota(mopa_read_system),
              cpus = (int)min(allowed_cpus, MOST_THREADS);
    if (quota && quota < cpus) return (struct choice){quota, "the cgroup's CPU quota"};
    return (struct choice){cpus, "the CPUs that this process may use"};
}

static void read_displaced_variable(void)
{
    (void)(from_variable("OPENBLAS_NUM_THREADS", false, &displaced_variable) ||
           from_variable("VECLIB_MAXIMUM_THREADS", false, &displaced_variable) ||
           from_variable("MKL_NUM_THREADS", true, &displaced_variable));
}

/* Bionic, and glibc before 2.34, have it in libdl. */
#pragma weak dladdr

/* A loader knows a library by the name that it was first asked for. A call could not ask it: it may
 * come from a thread that a constructor waits for, under the loader's lock. */
__attribute__((constructor)) static void see_own_name(void)
{
    Dl_info own;
    if (!dladdr || !dladdr("", &own) || !own.dli_fname) return;
    is_drop_in = strstr(own.dli_fname, "/libblas.") || strstr(own.dli_fname, "/libcblas.") ||
                 strstr(own.dli_fname, "/mopa/libmopa.");
}

static void choose_defaults(void)
{
    struct choice *threads = &defaults[LIMIT_THREADS], *units = &defaults[LIMIT_SME_UNITS];
    allowed_cpus = mopa_allowed_cpus();
    *threads = system_threads = from_system();
    own_variable = from_variable("MOPA_NUM_THREADS", false, threads);
    if (!own_variable) (void)from_variable("OMP_NUM_THREADS", true, threads);
    if (!from_variable("MOPA_SME_UNITS", false, units)) {
        const struct cpu *cpu = mopa_cpu();
        units->value = cpu->sme_units;
        units->reason = cpu->sme_units                ? "reported by the system"
                        : cpu->features & FEATURE_SME ? "not reported by the system, so no cap"
                                                      : "this CPU has no SME";
    }
    have_key = pthread_key_create(&key, NULL) == 0;
}

INLINE void prepare(void)
{
    if (UNLIKELY(!is_done(&chosen))) {
        mopa_find_openmp(true);
        mopa_once(&chosen, choose_defaults);
    }
}

__attribute__((destructor)) static void delete_key(void)
{
    if (atomic_exchange(&have_key, false)) pthread_key_delete(key);
}

int mopa_local_threads(void)
{
    prepare();
    return have_key ? (int)(intptr_t)pthread_getspecific(key) : 0;
}

bool mopa_set_local_threads(int threads)
{
    prepare();
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a key holds nothing else
    return have_key && pthread_setspecific(key, (void *)(intptr_t)min(threads, MOST_THREADS)) == 0;
}

INLINE struct choice for_process(enum limit which)
{
    const int value = overrides[which];
    return value ? (struct choice){value, "set by the program"} : defaults[which];
}

/* Left to itself another library counts the CPUs, and knows nothing of a quota. */
INLINE struct choice as_told(int threads, const char *reason)
{
    return threads == allowed_cpus ? system_threads
                                   : (struct choice){(int)min(threads, MOST_THREADS), reason};
}

INLINE struct choice default_threads(void)
{
    int (*const ask)(void) = displaced_count;
    const int count = ask ? ask() : -1;
    if (count > 0) return as_told(count, "the library that Mopa stands in for");
    if (count < 0 && !is_drop_in) return defaults[LIMIT_THREADS];
    mopa_once(&displaced_read, read_displaced_variable);
    return displaced_variable.value ? displaced_variable : defaults[LIMIT_THREADS];
}

INLINE struct choice threads_for(int local, bool look_at_once)
{
    if (local) return (struct choice){local, "set by the program for this thread"};
    if (own_variable || overrides[LIMIT_THREADS]) return for_process(LIMIT_THREADS);
    mopa_find_openmp(look_at_once);
    const struct choice standard = default_threads();
    const int threads = mopa_openmp_threads();
    if (!threads || threads == defaults[LIMIT_THREADS].value) return standard;
    /* The program has changed OpenMP's count. A displaced library's stays a limit. */
    const struct choice openmp = as_told(threads, "the program's OpenMP run time");
    const bool displaced = standard.reason != defaults[LIMIT_THREADS].reason;
    return displaced && standard.value < openmp.value ? standard : openmp;
}

void mopa_follow_thread_count(int (*count)(void)) { displaced_count = count; }

struct choice mopa_limit(enum limit which)
{
    const int local = mopa_local_threads();
    return which == LIMIT_THREADS ? threads_for(local, true) : for_process(which);
}

void mopa_set_limit(enum limit which, int value)
{
    overrides[which] = (int)min(value, MOST_THREADS);
}

int mopa_usable_cpus(void)
{
    prepare();
    return system_threads.value;
}

int mopa_thread_limit(void)
{
    const struct hold *hold = mopa_current_hold();
    if (hold && hold->in_task) return 1;
    if (hold && hold->job) return mopa_threads_at_hand();
    const int local = mopa_local_threads();
    return hold && hold->team ? hold->team->size : threads_for(local, false).value;
}

int mopa_sme_thread_limit(void)
{
    const int threads = mopa_thread_limit(), units = for_process(LIMIT_SME_UNITS).value;
    return units && units < threads ? units : threads;
}
