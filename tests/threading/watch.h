/* A result shows nothing about workers if the caller did every task, as it may. These tests link a
 * copy of the library that sees who runs each task. It needs no signal, which matters on macOS:
 * code in streaming mode cannot be resumed from a handler there. */
#pragma once

enum sharing {
    NOTHING_OFFERED, /* the library kept the work to one thread */
    NOTHING_TAKEN,   /* it offered some, and no worker came in time */
    WORK_SHARED,
};

/* Between these, the calling thread's tasks wait some milliseconds for a worker to take one. */
void watch_begin(void);
enum sharing watch_end(void);

/* From now on, the machine seems to have a cache for each `threads`, or with 0 one for all. Threads
 * seem to be on them by turns. The second counts the watched jobs that were not a plain list of
 * tasks. */
void watch_pretend_caches(int threads);
int watch_claiming_jobs(void);

/* From now on, watched tasks start and end after random delays. */
void watch_delay_tasks(void);
