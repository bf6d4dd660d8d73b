/* Dividing a product among threads. */
#pragma once
#include "kernels/plan.h"

/* A product runs in stages, each `nb` columns of C over `kb` of the depth. A stage is cut into
 * rectangles, which the threads take as they become free. The last few are halved again and again,
 * so that the threads finish together whatever their speeds. */
struct split {
    int threads;
    bool share_b; /* the threads pack each stage's B together, in two buffers by turns */
    ptrdiff_t nb, kb, row_pieces, column_pieces;
    int halvings;
    bool halves_rows;

    /* Threads of several caches share B only within each. So C's columns are first cut into lanes,
     * one for each cache, and the stages and rectangles are those of a lane. */
    int lanes;
    ptrdiff_t lane_width;
};

enum { MOST_LANES = 16 };

/* Multiply-adds of reals, with a thin side counted for the memory traffic that it brings. */
int64_t mopa_work(const struct product *product);

int mopa_threads_for(const struct plan *plan, int64_t work, int limit);

/* The most work for one task: a millisecond or two. */
int64_t mopa_longest_task(const struct plan *plan);

struct split mopa_split(const struct plan *plan, const struct product *product, int limit);

/* Piece `index` of a range that is cut at multiples of `grain`, with the larger pieces first. */
INLINE struct range piece_of(struct range whole, ptrdiff_t grain, ptrdiff_t pieces, ptrdiff_t index)
{
    const ptrdiff_t grains = ceil_div(whole.to - whole.from, grain), each = grains / pieces;
    const ptrdiff_t from = index * each + min(index, grains % pieces);
    const ptrdiff_t to = from + each + (index < grains % pieces);
    return (struct range){min(whole.from + from * grain, whole.to),
                          min(whole.from + to * grain, whole.to)};
}

/* Returns the paths taken. */
unsigned mopa_run_split(const struct plan *plan, const struct product *product, struct split split);
