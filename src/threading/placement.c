#include "threading/placement.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/index.h"
#include "cpu/describe.h"
#include "threading/openmp.h"

static int online_cpus(void) { return (int)max(sysconf(_SC_NPROCESSORS_ONLN), 1); }

#if defined(__linux__)
#include <sys/prctl.h>
#include <sys/syscall.h>

struct places {
    cpu_set_t caller, all;
    bool caller_is_bound;
};

static void add_place(void *context, const int *cpus, int count)
{
    struct places *places = context;
    cpu_set_t place;
    CPU_ZERO(&place);
    for (int i = 0; i < count; i++) CPU_SET((size_t)cpus[i], &place);
    CPU_OR(&places->all, &places->all, &place);
    places->caller_is_bound |= CPU_EQUAL(&place, &places->caller);
}

/* Affinity belongs to a thread. The main thread's stands for the process, so that the pool does
 * not depend on whether a pinned thread happens to call first. OMP_PROC_BIND pins that one too,
 * and then only OpenMP's places remember what the process was given. */
static bool process_affinity(cpu_set_t *caller, cpu_set_t *process)
{
    if (sched_getaffinity(0, sizeof *caller, caller) != 0) return false;
    if (sched_getaffinity(getpid(), sizeof *process, process) != 0) CPU_ZERO(process);
    CPU_OR(process, process, caller);
    struct places places = {.caller = *caller};
    if (CPU_COUNT(process) < online_cpus()) mopa_openmp_places(add_place, &places);
    if (places.caller_is_bound) CPU_OR(process, process, &places.all);
    return true;
}

int mopa_allowed_cpus(void)
{
    cpu_set_t caller, process;
    return process_affinity(&caller, &process) ? CPU_COUNT(&process) : online_cpus();
}

int mopa_current_cpu(void) { return sched_getcpu(); }

int mopa_current_cache(void)
{
    static atomic_short known[CPU_SETSIZE]; /* plus 2 */
    const int cpu = mopa_current_cpu();
    if (cpu < 0 || cpu >= CPU_SETSIZE) return -1;
    if (!known[cpu]) known[cpu] = (short)(mopa_cache_number(mopa_read_system, cpu) + 2);
    return known[cpu] - 2;
}

struct placement mopa_place_workers(void)
{
    cpu_set_t caller;
    struct placement placement = {0};
    placement.widen =
        process_affinity(&caller, &placement.cpus) && !CPU_EQUAL(&caller, &placement.cpus);
    return placement;
}

/* Setting even the same mask has effects: it may undo one that is set from outside at that moment,
 * and from Linux 6.2 it keeps the thread out of CPUs that its cpuset gains later. */
void mopa_settle_worker(struct placement *placement)
{
    placement->thread = (pid_t)syscall(SYS_gettid);
    (void)prctl(PR_SET_NAME, "mopa", 0UL, 0UL, 0UL);
    if (placement->widen) (void)sched_setaffinity(0, sizeof placement->cpus, &placement->cpus);
}

bool mopa_is_unpinned(const struct placement *placement)
{
    cpu_set_t cpus;
    return sched_getaffinity(placement->thread, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1 &&
           CPU_EQUAL(&cpus, &placement->cpus);
}
#else
int mopa_allowed_cpus(void) { return online_cpus(); }
int mopa_current_cpu(void) { return -1; }
int mopa_current_cache(void) { return -1; }
struct placement mopa_place_workers(void) { return (struct placement){false}; }
bool mopa_is_unpinned(const struct placement *placement) { return !placement->widen; }

void mopa_settle_worker(struct placement *placement)
{
    (void)placement;
#if defined(__APPLE__)
    (void)pthread_setname_np("mopa");
    /* The only way to ask for a performance core. */
    (void)pthread_set_qos_class_self_np(QOS_CLASS_USER_INTERACTIVE, 0);
#endif
}
#endif
