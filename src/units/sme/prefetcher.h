/* Keeps DRAM busy while the unit computes: the depth loops of one block prefetch what the next will
 * read, at an even pace and in the order of memory, since only long runs reach every bank. */
#pragma once
#include "base/product.h"
#include "cpu/cache.h"
#include "units/sme/gateway.h"

/* Runs of `bytes` that start `pitch` apart, from `start` up to and including `last`. */
struct region {
    const char *start, *last;
    ptrdiff_t bytes, pitch;
};

/* The next line to fetch, in the run that starts at `run`. The region is NULL after the last. */
struct line_cursor {
    const struct region *region;
    const char *run;
    ptrdiff_t offset;
};

enum { WHOLE_LINE = 1 << 16 }; /* a pace counts fractions of a line */

struct prefetcher {
    struct region regions[4];  /* of A, B and C, up to one without bytes */
    struct line_cursor cursor; /* where the last depth loop stopped */
    ptrdiff_t pace;            /* for each cycle of the unit */
};

/* Sets out what `next` reads and `current` does not. Returns false if there is nothing to fetch. */
bool mopa_start_prefetcher(struct prefetcher *prefetcher, const struct product *current,
                           const struct product *next, ptrdiff_t lanes);

/* The offset from a run to the line that it starts in. */
INLINE ptrdiff_t line_before(const char *run) STREAMING
{
    return -(ptrdiff_t)((uintptr_t)run % LONGEST_LINE);
}
