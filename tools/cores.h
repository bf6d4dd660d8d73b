/* The kinds of core in a machine. Threads take tasks as they become free, so the library itself
 * need not tell them apart. */
#pragma once
#include "cpu/describe.h"

/* Such as "4 Performance, 6 Efficiency". */
void describe_cores(read_fn *read, char *text, size_t capacity);
