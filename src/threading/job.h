/* The one form in which threads share work. A job is a list of tasks, handed out in order to
 * whichever thread is free. Its caller always takes part, so it cannot fail for lack of helpers. */
#pragma once
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "base/triangle.h"
#include "cpu/cache.h"
#include "threading/mode.h"

/* A task should take a few milliseconds at most, because the caller's signals wait for it. Jobs
 * that it runs itself are plain loops. */
typedef void task_fn(void *context, ptrdiff_t task);

/* Where other threads find a job. It outlives the job, whose caller waits for the last visitor. */
struct offer {
    alignas(LONGEST_LINE) atomic_int seats, visitors;
    struct job *job;
};

/* Which tasks have finished. An entry counts those whose numbers are equal modulo the size. */
enum { LEDGER_SIZE = 1024 };
typedef atomic_int task_ledger[LEDGER_SIZE];

struct job {
    task_fn *run;
    void *context;
    ptrdiff_t count;
    task_ledger *ledger; /* room for one, if the tasks call mopa_await(); otherwise NULL */

    /* Optional: what the caller does before it takes tasks. Jobs that this runs are offered to the
     * same helpers, ahead of the remaining tasks. */
    void (*meanwhile)(void *argument);
    void *argument;

    /* Optional, for tasks that come in no fixed order: takes one, or returns -1. A task may wait
     * only for those that have been taken. If more can become ready later, `meanwhile` must see
     * them all done. */
    ptrdiff_t (*claim)(struct job *job);

    /* The rest starts as zeros. */
    int threads;
    struct mode mode;
    struct offer inner;
    alignas(LONGEST_LINE) atomic_ptrdiff_t next;
    atomic_uint flags;
    atomic_int idle; /* helpers that wait for a task to become ready */
};

/* Returns when all is done, by the caller and up to threads - 1 helpers at a time. They take on the
 * caller's floating-point mode and vector length, and it gets the exception flags that they raise.
 */
void mopa_run_job(struct job *job, int threads);

/* Inside a task: waits for these tasks, which must all be earlier ones. */
void mopa_await(const struct job *job, struct range tasks);

/* In a job with `claim`: calls helpers for tasks that have become ready. */
void mopa_announce_tasks(int count);

/* For the `meanwhile` of such a job: runs a task, or returns false if none is ready. */
bool mopa_take_task(struct job *job);

/* In a job's `meanwhile`: the threads that an inner job can expect, the caller included. */
int mopa_threads_at_hand(void);

/* Any thread may call this. It takes tasks while there are some; false if it found no seat. */
bool mopa_join(struct offer *offer);

/* A job of independent tasks. */
INLINE void mopa_parallel(int threads, ptrdiff_t count, task_fn *run, void *context)
{
    if (threads > 1 && count > 1)
        mopa_run_job(&(struct job){.run = run, .context = context, .count = count}, threads);
    else
        for (ptrdiff_t task = 0; task < count; task++) run(context, task);
}

/* A thread holds its signals while helpers use its memory, since a handler may jump out of the
 * call, and on macOS while it is in streaming mode. Holds nest, and only the outermost makes system
 * calls. Now and then an inner one does what mopa_admit_signals() does. */
struct hold {
    struct hold *outermost;
    sigset_t mask;     /* the thread's own */
    int64_t next_poll; /* for pending signals */
    bool in_task;
    unsigned inner_holds;
    int worker;          /* its number in the pool, or -1 */
    int64_t asleep;      /* nanoseconds that it has slept, waiting for other threads */
    struct job *job;     /* the innermost that this thread runs */
    struct offer *offer; /* of the outermost */
    struct team *team;   /* whose members take this thread's jobs, in place of the pool */
    bool deferred;       /* no signal is blocked until an inner hold begins */
};

void mopa_hold_signals(struct hold *hold);

/* Begins the outermost hold of a team's member, as a deferred one. */
void mopa_hold_for_team(struct hold *hold, struct team *team);
void mopa_release_signals(const struct hold *hold);

/* Outside any task, lets in the held signals that have waited some milliseconds. */
void mopa_admit_signals(void);

/* Holds them to the end of the enclosing block, if the condition is true. */
#define HOLD_SIGNALS_IF(condition)                                                                 \
    struct hold hold_;                                                                             \
    __attribute__((cleanup(end_hold), unused)) struct hold *const held_ =                          \
        UNLIKELY(condition) ? (mopa_hold_signals(&hold_), &hold_) : NULL

INLINE void end_hold(struct hold *const *hold)
{
    if (UNLIKELY(*hold)) mopa_release_signals(*hold);
}

/* The calling thread's outermost hold, or NULL. */
struct hold *mopa_current_hold(void);
