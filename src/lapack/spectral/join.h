/* What divide and conquer's tree and its joins share. For a file that is compiled per real type. */
#pragma once
#include "lapack/spectral/condensed.h"

struct solver {
    struct condensed *problem;
    const struct spectral_kernels *kernels;
    struct context context;
    atomic_bool failed;
};

/* `size` rows from `first`. A bidiagonal block may have one more column, and then its last right
 * vector spans its null space. A block uses only its own stretch of each array. */
struct node {
    ptrdiff_t first, size;
    bool extra_column;
    bool has_parent; /* which will want its edges */
};

/* The arrays of reals, and then of ints. */
enum {
    FIRST_ROW,
    LAST_ROW,
    Z,
    POLES,
    WEIGHTS,
    ROOTS,
    ORIGINS,
    OFFSETS,
    KEPT_Z,
    RIGHT_SCALES,
    LEFT_SCALES,
    OLD_FIRST,
    OLD_LAST,
    NEW_FIRST,
    NEW_LAST
};
enum { SORTED, KEPT, DEFLATED, HALVES, PLACES };
_Static_assert(NEW_LAST + 1 == REAL_ARRAYS && PLACES + 1 == INT_ARRAYS, "room");

INLINE real *reals_of(const struct condensed *p, struct node node, int array)
{
    return p->reals + array * (p->n + 1) + node.first;
}

INLINE int *ints_of(const struct condensed *p, struct node node, int array)
{
    return p->ints + array * (p->n + 1) + node.first;
}

INLINE struct dense block_of(const struct condensed *p, struct node node, int side)
{
    const ptrdiff_t order = node.size + (side == RIGHT && node.extra_column);
    return (struct dense){p->vectors[side] + node.first * (p->ld + 1), order, order, p->ld};
}

/* Adds `column` to `count` that ascend by their values. It is quick if it belongs near the end. */
INLINE void insert(int *columns, ptrdiff_t count, int column, const real *values)
{
    for (; count > 0 && values[columns[count - 1]] > values[column]; count--)
        columns[count] = columns[count - 1];
    columns[count] = column;
}

/* Merges two such lists. */
INLINE void merge(int *to, const int *a, ptrdiff_t a_count, const int *b, ptrdiff_t b_count,
                  const real *values)
{
    const int *const a_end = a + a_count, *const b_end = b + b_count;
    while (a < a_end && b < b_end) {
        const bool second = values[*b] < values[*a];
        *to++ = second ? *b : *a;
        a += !second, b += second;
    }
    while (a < a_end) *to++ = *a++;
    while (b < b_end) *to++ = *b++;
}

INLINE void share(struct solver *s, bool worthwhile, ptrdiff_t count, task_fn *run, void *context)
{
    const int threads = worthwhile ? (int)min(mopa_thread_limit(), count) : 1;
    note(&s->context, (struct outcome){0, threads});
    mopa_parallel(threads, count, run, context);
}

/* Solves a node, given that its two halves are solved. */
void TYPED(mopa_join_halves)(struct solver *s, struct node node, struct node upper,
                             struct node lower);
