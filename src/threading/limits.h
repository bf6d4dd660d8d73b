/* How many threads a call may use. */
#pragma once
#include <stdbool.h>

enum { MOST_THREADS = 256 };

/* At least 1; exactly 1 inside a task, and mopa_threads_at_hand() in a job's `meanwhile`. It may
 * ask OpenMP, so a small call does better not to. */
int mopa_thread_limit(void);

/* The same, capped at the SME unit count where that is known. */
int mopa_sme_thread_limit(void);

enum limit { LIMIT_THREADS, LIMIT_SME_UNITS, LIMITS };

struct choice {
    int value;          /* 0 SME units means no cap */
    const char *reason; /* where it came from, in a few words */
};

/* As it stands for the calling thread. */
struct choice mopa_limit(enum limit which);

/* Overrides the default; 0 restores it. */
void mopa_set_limit(enum limit which, int value);

/* The same for the calling thread's count alone. False if the system has no room for it. */
bool mopa_set_local_threads(int threads);
int mopa_local_threads(void);

/* Names a function that gives the thread count of a library that Mopa stands in for: 0 if that has
 * only variables, and -1 while Mopa stands in for none. */
void mopa_follow_thread_count(int (*count)(void));

/* The CPUs that the process may use, or its quota if that is less. */
int mopa_usable_cpus(void);
