/* Where a group's depth loop finds its operands, packed or in place, and what it prefetches. */
#pragma once
#include "units/sme/stages.h"

/* Inlined without being pruned, the loops would take megabytes of code and of stack. */
#if !defined(__OPTIMIZE__)
#undef INLINE
#define INLINE static inline
#endif

/* Where a group reads an operand: a depth step's vectors are adjacent, unless they are in different
 * panels of B. */
struct reader {
    const real *at;
    ptrdiff_t step;
    ptrdiff_t count; /* rows or columns from here to the edge of the block */
    ptrdiff_t ahead; /* from reach(), or 0 if it has been read before */
};

struct loop {
    struct reader a, b;
    real *a_panel;        /* in add_packing(): where the next depth step goes */
    ptrdiff_t b_panel[4]; /* offsets; past the last panel of B, its first is read again */
    ptrdiff_t depth;
    struct cursor cursor; /* the prefetcher's, in registers */
    ptrdiff_t pace, owed; /* fractions of a line: for a depth step, and still to fetch */
};

INLINE void start_reader(struct reader *reader, const struct operand *operand, bool in_place,
                         ptrdiff_t index, ptrdiff_t count, ptrdiff_t depth, ptrdiff_t span,
                         bool unread) STREAMING
{
    const struct view *view = &operand->view;
    const struct panels *panels = &operand->panels;
    reader->count = count - index;
    if (in_place) {
        reader->step = view->step;
        reader->at = (const real *)view->data + index * view->stride;
        reader->ahead =
            unread ? reach(operand->prefetch, count, span, view->stride, depth, view->step) : 0;
    } else {
        reader->step = panels->width;
        reader->at = (const real *)panels->data + index / panels->width * panels->stride +
                     index % panels->width;
        /* What was packed earlier, like a model's weights, may have left the cache. */
        const ptrdiff_t apart = panels->stride / panels->width;
        reader->ahead = unread && panels->packing == PACKED
                            ? reach(operand->prefetch, count, max(span, panels->width), apart,
                                    depth, panels->width)
                            : 0;
    }
}

INLINE void start_loop(struct loop *loop, const struct unit_block *block, ptrdiff_t i, ptrdiff_t j,
                       int mt, int nt, bool packs_a) STREAMING
{
    loop->depth = block->k;
    start_reader(&loop->a, &block->a, packs_a || block->a.panels.packing == IN_PLACE, i, block->m,
                 loop->depth, mt * lanes(), j == 0);
    start_reader(&loop->b, &block->b, block->b.panels.packing == IN_PLACE, j, block->n, loop->depth,
                 nt * lanes(), i == 0);
    UNROLLED
    for (int y = 0; y < 4; y++)
        loop->b_panel[y] = block->b.panels.packing != IN_PLACE && y * lanes() < loop->b.count
                               ? y * block->b.panels.stride
                               : 0;
    const struct prefetcher *prefetcher = block->prefetcher;
    const bool fetching = prefetcher && prefetcher->cursor.region;
    loop->cursor.region = fetching ? prefetcher->cursor.region : NULL;
    loop->cursor.run = fetching ? prefetcher->cursor.run : NULL;
    loop->cursor.offset = fetching ? prefetcher->cursor.offset : 0;
    loop->pace = fetching ? prefetcher->pace * mt * nt : 0;
    loop->owed = 0;
}

/* Prefetches the share of the next block that goes with `steps` depth steps. */
INLINE void keep_pace(struct loop *loop, ptrdiff_t steps) STREAMING
{
    struct cursor *c = &loop->cursor;
    for (loop->owed += loop->pace * steps; loop->owed > 0; loop->owed -= WHOLE_LINE) {
        prefetch_line((const void *)((uintptr_t)c->run + (uintptr_t)c->offset));
        if ((c->offset += LONGEST_LINE) < c->region->bytes) continue;
        if (c->run != c->region->last)
            c->run += c->region->pitch;
        else if ((++c->region)->bytes)
            c->run = c->region->start;
        else
            c->region = NULL, loop->pace = loop->owed = 0;
        c->offset = line_before(c->run);
    }
}

INLINE void end_loop(const struct loop *loop, const struct unit_block *block) STREAMING
{
    struct prefetcher *prefetcher = block->prefetcher;
    if (!prefetcher) return;
    prefetcher->cursor.region = loop->cursor.region;
    prefetcher->cursor.run = loop->cursor.run;
    prefetcher->cursor.offset = loop->cursor.offset;
}
