/* The unit's side of prefetcher.h: a loop takes the cursor into registers, prefetches in step with
 * its work, and puts the cursor back for the next loop. */
#pragma once
#include "units/sme/prefetcher.h"
#include "units/sme/za.h"

struct pacing {
    struct line_cursor cursor;
    ptrdiff_t pace,
        owed; /* fractions of a line: for each of the loop's steps, and still to fetch */
};

/* A step of the loop takes about `cycles`. The prefetcher may be NULL. */
INLINE void start_pacing(struct pacing *pacing, const struct prefetcher *prefetcher,
                         ptrdiff_t cycles) STREAMING
{
    const bool fetching = prefetcher && prefetcher->cursor.region;
    pacing->cursor.region = fetching ? prefetcher->cursor.region : NULL;
    pacing->cursor.run = fetching ? prefetcher->cursor.run : NULL;
    pacing->cursor.offset = fetching ? prefetcher->cursor.offset : 0;
    pacing->pace = fetching ? prefetcher->pace * cycles : 0;
    pacing->owed = 0;
}

/* Prefetches the share of the next block that goes with one step. */
INLINE void keep_pace(struct pacing *pacing) STREAMING
{
    struct line_cursor *c = &pacing->cursor;
    for (pacing->owed += pacing->pace; pacing->owed > 0; pacing->owed -= WHOLE_LINE) {
        prefetch_line((const void *)((uintptr_t)c->run + (uintptr_t)c->offset));
        if ((c->offset += LONGEST_LINE) < c->region->bytes) continue;
        if (c->run != c->region->last)
            c->run += c->region->pitch;
        else if ((++c->region)->bytes)
            c->run = c->region->start;
        else
            c->region = NULL, pacing->pace = pacing->owed = 0;
        c->offset = line_before(c->run);
    }
}

INLINE void end_pacing(const struct pacing *pacing, struct prefetcher *prefetcher) STREAMING
{
    if (!prefetcher) return;
    prefetcher->cursor.region = pacing->cursor.region;
    prefetcher->cursor.run = pacing->cursor.run;
    prefetcher->cursor.offset = pacing->cursor.offset;
}
