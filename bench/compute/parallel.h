/* Mopa's threads, behind a file of their own: its struct job is not the one in job.h. */
#pragma once
#include <stddef.h>

void run_in_parallel(int threads, ptrdiff_t count, void (*run)(void *, ptrdiff_t), void *context);
