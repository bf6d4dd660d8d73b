#include "parallel.h"

#include "threading/job.h"

void run_in_parallel(int threads, ptrdiff_t count, void (*run)(void *, ptrdiff_t), void *context)
{
    mopa_parallel(threads, count, run, context);
}
