/* Prefetching what will be needed next, in bursts that are spread over the tiles in between. */
#pragma once
#include "base/index.h"
#include "base/product.h"
#include "cpu/cache.h"

/* Depth steps between two bursts: few enough lines at once for the core's miss buffers. */
enum { BURST_STEPS = 16 };

/* `runs` runs, `hop` bytes apart, of `length` cache lines, `step` bytes apart. */
struct region {
    ptrdiff_t runs, hop, length, step;
    ptrdiff_t rate; /* lines in a burst */
};

struct prefetch {
    ptrdiff_t runs, left; /* still to fetch: runs, and lines of this one. 0 runs: nothing */
    const char *run, *line;
    struct region region;
    bool ran; /* for the log */
};

/* `count` stretches of `bytes`, `stride` bytes apart, to be fetched during `steps` depth steps. */
INLINE struct region region_of(ptrdiff_t count, ptrdiff_t bytes, ptrdiff_t stride, ptrdiff_t steps)
{
    /* Slower than this, too many tiles would pay for pausing. */
    enum { LEAST_RATE = 2 };
    const bool joined = stride <= bytes;
    const ptrdiff_t lines = ceil_div(joined ? count * stride : bytes, SHORTEST_LINE);
    const ptrdiff_t bursts = max(steps / BURST_STEPS, 1);
    /* Memory is fastest along a stretch, but a burst stays within one run. */
    struct region r = joined ? (struct region){1, 0, lines, SHORTEST_LINE, 0}
                      : count <= max(bursts, lines)
                          ? (struct region){count, stride, lines, SHORTEST_LINE, 0}
                          : (struct region){lines, SHORTEST_LINE, count, stride, 0};
    r.rate = max(ceil_div(r.length, max(bursts / r.runs, 1)), LEAST_RATE);
    return r;
}

/* The same for `extent` x `depth` elements of an operand. */
INLINE struct region region_in(struct view x, ptrdiff_t extent, ptrdiff_t depth, ptrdiff_t size,
                               ptrdiff_t steps)
{
    return x.stride == 1 && x.step != 1 ? region_of(depth, extent * size, x.step * size, steps)
                                        : region_of(extent, depth * size, x.stride * size, steps);
}

INLINE void aim(struct prefetch *p, const void *start)
{
    p->runs = p->region.runs;
    p->left = p->region.length;
    p->run = p->line = start;
}

INLINE void prefetch_burst(struct prefetch *p)
{
    const ptrdiff_t step = p->region.step;
    const char *line = p->line;
    ptrdiff_t count = min(p->region.rate, p->left);
    p->left -= count;
    ROLLED
    do {
        __builtin_prefetch(line, 0, 2);
        line += step;
    } while (--count > 0);
    p->line = line;
    p->ran = true;
    if (p->left > 0) return;
    p->runs--;
    p->left = p->region.length;
    p->line = p->run += p->region.hop;
}
