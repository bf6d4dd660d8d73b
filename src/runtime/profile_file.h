/* What a process leaves in the folder that mopa-run names in MOPA_PROFILE: the usual lines, in a
 * file that all share, and its table of the calls that it had yet to write if it did not exit. */
#pragma once
#include <stdint.h>

#define PROFILE_LINES "lines"
#define PROFILE_TABLE "table-"

/* A row of such a table. */
struct tally {
    char name[112]; /* as the race names a case: "dgemm:row:NT:64x32x128:b0" */
    int64_t calls, ns;
};
