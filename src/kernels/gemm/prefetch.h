/* Prefetching what will be needed next, in bursts that are spread over the tiles in between. */
#pragma once
#include "base/index.h"
#include "base/product.h"
#include "cpu/cache.h"

/* Depth steps between two bursts: few enough lines at once for the core's miss buffers. */
enum { BURST_STEPS = 16 };

/* Cache lines to fetch: `runs` runs that start `hop` bytes apart, each of `length` lines that lie
 * `step` bytes apart. */
struct line_pattern {
    ptrdiff_t runs, hop, length, step;
    ptrdiff_t rate; /* lines in a burst */
};

struct prefetch {
    ptrdiff_t runs, left; /* still to fetch: runs, and lines of this one. 0 runs: nothing */
    const char *run, *line;
    struct line_pattern pattern;
    bool ran; /* for the log */
};

/* `count` stretches of `bytes`, `stride` bytes apart, to be fetched during `steps` depth steps. */
INLINE struct line_pattern pattern_of(ptrdiff_t count, ptrdiff_t bytes, ptrdiff_t stride,
                                      ptrdiff_t steps)
{
    /* Slower than this, too many tiles would have to break their depth loop for a burst. */
    enum { LEAST_RATE = 2 };
    const bool joined = stride <= bytes;
    const ptrdiff_t lines = ceil_div(joined ? count * stride : bytes, SHORTEST_LINE);
    const ptrdiff_t bursts = max(steps / BURST_STEPS, 1);
    /* Memory is fastest along a stretch, but a burst stays within one run. */
    struct line_pattern r = joined ? (struct line_pattern){1, 0, lines, SHORTEST_LINE, 0}
                            : count <= max(bursts, lines)
                                ? (struct line_pattern){count, stride, lines, SHORTEST_LINE, 0}
                                : (struct line_pattern){lines, SHORTEST_LINE, count, stride, 0};
    r.rate = max(ceil_div(r.length, max(bursts / r.runs, 1)), LEAST_RATE);
    return r;
}

/* The same for `extent` x `depth` elements of an operand. */
INLINE struct line_pattern pattern_in(struct view x, ptrdiff_t extent, ptrdiff_t depth,
                                      ptrdiff_t size, ptrdiff_t steps)
{
    return x.stride == 1 && x.step != 1 ? pattern_of(depth, extent * size, x.step * size, steps)
                                        : pattern_of(extent, depth * size, x.stride * size, steps);
}

INLINE void start_prefetch(struct prefetch *p, const void *start)
{
    p->runs = p->pattern.runs;
    p->left = p->pattern.length;
    p->run = p->line = start;
}

INLINE void prefetch_burst(struct prefetch *p)
{
    const ptrdiff_t step = p->pattern.step;
    const char *line = p->line;
    ptrdiff_t count = min(p->pattern.rate, p->left);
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
    p->left = p->pattern.length;
    p->line = p->run += p->pattern.hop;
}
