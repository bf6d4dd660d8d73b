#include "watch.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

#include "cpu/cpu.h"
#include "process.h"
#include "threading/job.h"

/* job.c's mopa_run_job(), which CMakeLists.txt renames. */
void unwatched_run_job(struct job *job, int threads);

static _Thread_local bool watching;
static _Thread_local enum sharing sharing;
static atomic_bool delaying;
static _Thread_local int claiming_jobs;

struct watched_job {
    task_fn *run;
    void *context;
    pthread_t caller;
    int pauses_left;
    atomic_bool taken;
};

/* Its atomics are relaxed, so that they hide no race from ThreadSanitizer. */
static void delay(void)
{
    static atomic_uint draws;
    if (!atomic_load_explicit(&delaying, memory_order_relaxed)) return;
    const unsigned bits =
        atomic_fetch_add_explicit(&draws, 1, memory_order_relaxed) * 2654435761U >> 16;
    if (bits % 8 == 0)
        sleep_us(bits % 500);
    else if (bits % 8 == 1)
        sched_yield();
}

static void run_task(void *context, ptrdiff_t task)
{
    struct watched_job *job = context;
    if (!pthread_equal(pthread_self(), job->caller))
        atomic_store_explicit(&job->taken, true, memory_order_relaxed);
    else
        for (; job->pauses_left > 0 && !atomic_load_explicit(&job->taken, memory_order_relaxed);
             job->pauses_left--)
            sleep_us(100);
    delay();
    job->run(job->context, task);
    delay();
}

void mopa_run_job(struct job *job, int threads)
{
    const struct hold *hold = mopa_current_hold();
    if (!watching || threads < 2 || (hold && hold->in_task)) {
        unwatched_run_job(job, threads);
        return;
    }
    struct watched_job watched = {job->run, job->context, pthread_self(),
                                  sharing == WORK_SHARED ? 2 : 50, false};
    claiming_jobs += job->claim != NULL;
    job->run = run_task;
    job->context = &watched;
    unwatched_run_job(job, threads);
    sharing = watched.taken || sharing == WORK_SHARED ? WORK_SHARED : NOTHING_TAKEN;
}

void watch_begin(void)
{
    watching = true;
    sharing = NOTHING_OFFERED;
}

enum sharing watch_end(void)
{
    watching = false;
    return sharing;
}

void watch_delay_tasks(void) { delaying = true; }

/* placement.c's is renamed, as job.c's function is. */
int mopa_current_cache(void);
int mopa_current_cache(void)
{
    static atomic_int threads;
    static _Thread_local int own;
    if (!own) own = 1 + atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed);
    return own;
}

void watch_pretend_caches(int threads)
{
    (void)mopa_cpu();
    mopa_this_cpu.cache_threads = threads;
}

int watch_claiming_jobs(void) { return claiming_jobs; }
