/* Shares a range among threads, for routines whose cost is the memory that they stream. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "config/tuning.h"

typedef void piece_fn(void *context, ptrdiff_t first, ptrdiff_t count);

struct share {
    ptrdiff_t length, grain; /* pieces of 0 to length - 1 start at multiples of grain */
    ptrdiff_t bytes;         /* that the whole range streams */
    piece_fn *run;
    void *context;
};

/* Call mopa_runtime() first. */
INLINE bool worth_threads(ptrdiff_t bytes) { return bytes / 2 >= mopa_tuning.vector_task; }

/* Returns the number of threads that it asked for. */
int mopa_share(struct share share, int thread_limit);
