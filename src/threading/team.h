/* A team is a set of another library's threads, which share one thread's calls in place of the
 * pool. Its one entry point is exported, but private to libggml-mopa. */
#pragma once
#include "threading/job.h"

/* Starts as zeros but for its size, and serves once. */
struct team {
    struct offer offer;
    alignas(LONGEST_LINE) atomic_int calls; /* jobs so far */
    int size;                               /* at most MOST_THREADS */
};

/* Each member calls this, from outside Mopa. The one that has `work` runs it, and the others take
 * tasks from its jobs until it is done. The team must outlast the last member's call.
 *
 * A handler cannot jump out of one member and leave the others running, so members hold signals
 * only where they lead a job or stream: with many threads, the system calls would queue. */
__attribute__((visibility("default"))) void
mopa_private_work_as_team(struct team *team, void (*work)(void *), void *argument);

/* Tells the members of a new job. */
void mopa_call_team(struct team *team);
