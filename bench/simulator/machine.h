/* A machine of many cores, on one real one. Each thread is a coroutine with a core and a clock of
 * its own, and the one whose clock is earliest runs. The code between two events really runs, and
 * its measured time goes on the clock. Events cost what is stated here. Times are nanoseconds. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

enum {
    MOST_CORES = 64,
    SLOWDOWN = 3,      /* of a slow core */
    LINE_NS = 70,      /* to fetch a cache line from another core; writers take turns at it */
    SIGNAL_NS = 5000,  /* to the thread that wakes another... */
    WAKE_NS = 50000,   /* ...which runs this much later */
    CREATE_NS = 30000, /* to the thread that starts another */
    CORE_BANDWIDTH = 6,
    LEAST_BANDWIDTH = 60, /* of main memory in GB/s: for each core; in all */
    CORE_CACHE = 4 << 20,
    LEAST_CACHE = 32 << 20, /* likewise, bytes in the shared cache */
    STREAMING_RATE = 10,    /* GB/s that work other than products is taken to draw from memory */
};

struct core {
    ucontext_t context;
    int64_t clock;
    int64_t parked_at;    /* when it began to spin in vain, or -1 */
    int polls;            /* looks at the clock since anything happened to it */
    const void *waits_on; /* a mutex, a condition or a thread */
    void *(*run)(void *), *argument;
    void *keys[32];
};

extern struct core cores[MOST_CORES], *self;
extern int core_count; /* that have a thread */

/* The calling thread gets core 0, and the last `slow` cores are slow. Memory bandwidth counts only
 * if the operands' bytes do not fit the shared cache. */
void machine_start(int count, int slow, int64_t operand_bytes);

/* Around each event. The first returns when no other thread's clock is earlier. */
void event_begin(void), event_end(void);

/* Inside an event: the cost of an atomic access; and letting the earliest thread run. */
void touch(const volatile void *address, bool writes);
void yield(void);

int64_t real_ns(void);
