/* Which CPUs threads run on. Nothing is ever pinned. */
#pragma once
#include <sched.h>
#include <stdbool.h>

/* How many the process's affinity allows; at least 1. */
int mopa_allowed_cpus(void);

/* The one that the calling thread is on, or -1 if the system does not say. */
int mopa_current_cpu(void);

/* Likewise the number of that CPU's last cache. */
int mopa_current_cache(void);

/* A new worker inherits its creator's affinity, and keeps it unless the creator was pinned. */
struct placement {
    bool widen;
#if defined(__linux__)
    cpu_set_t cpus;
    pid_t thread;
#endif
};

/* The creator calls the first, and the new worker the second. */
struct placement mopa_place_workers(void);
void mopa_settle_worker(struct placement *placement);

/* Whether a settled worker has a choice of CPUs, and nobody has changed it since. */
bool mopa_is_unpinned(const struct placement *placement);
