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
};

/* Work on a range of columns of B and C that must precede the product on them. No bit may depend on
 * cuts at multiples of `grain`. */
struct prelude {
    ptrdiff_t grain;
    void (*run)(void *argument, struct range columns);
    void *argument;
};

/* What the caller does as soon as the first `columns` of C are final (in an upper triangle, the
 * first rows), while other threads go on. It must touch nothing else that the product does. */
struct sequel {
    ptrdiff_t columns;
    void (*run)(void *argument);
    void *argument;
};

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

/* What goes with a product in one job: the prelude for its columns, which start at `first`, and the
 * sequel, which the caller runs before it takes a task. Either may be NULL. */
struct company {
    const struct prelude *prelude;
    ptrdiff_t first;
    const struct sequel *sequel;
};

/* Returns the paths taken. */
unsigned mopa_run_split(const struct plan *plan, const struct product *product, struct split split,
                        struct company with);
