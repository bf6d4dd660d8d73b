/* Row interchanges. A few columns at a time take them all, and so stay in L1. */
#include "lapack/lapack.h"
#include "threading/job.h"
#include "threading/limits.h"

/* Each column's address takes a register. AArch64 can also move two rows in one instruction. */
#if defined(__aarch64__)
enum { TOGETHER = 16, PAIRS = 1 };
#else
enum { TOGETHER = 8, PAIRS = 0 };
#endif

/* Swaps that are worth a thread, and that take a millisecond or two. */
enum { TASK_SWAPS = 1 << 13, MOST_SWAPS = 1 << 17 };

/* Swaps the two rows at *x with those `p` and `q` below, and moves on: six accesses, not eight. */
INLINE void swap_two(scalar **x, ptrdiff_t p, ptrdiff_t q)
{
    scalar *const at = *x;
    const scalar first = at[0], second = at[1], from_p = at[p], from_q = at[q];
    at[p] = first, at[q] = second;
    at[0] = from_p, at[1] = from_q;
    *x += 2;
    OPAQUE(*x);
}

INLINE void swap_in(scalar *a, ptrdiff_t ld, int columns, struct swaps s, bool wide)
{
    const ptrdiff_t way = s.backwards ? -1 : 1;
    scalar *x[TOGETHER];
    UNROLLED
    for (int c = 0; c < columns; c++) {
        x[c] = a + c * ld;
        OPAQUE(x[c]);
    }
    s.pivots.wide = wide;
    const ptrdiff_t end = s.backwards ? s.rows.from - 1 : s.rows.to, step = way * s.step;
    ptrdiff_t k = s.backwards ? (s.rows.to - s.rows.from - 1) * s.step : 0;
    ptrdiff_t top = 0; /* the row that x points at */
    for (ptrdiff_t i = s.backwards ? s.rows.to - 1 : s.rows.from; i != end; i += way, k += step) {
        ptrdiff_t p = pivot_at(s.pivots, k);
        OPAQUE(i);
        OPAQUE(p);
        if (i == p) continue;
        const ptrdiff_t q =
            PAIRS && !s.backwards && i + 1 != end ? pivot_at(s.pivots, k + step) : p;
        if (q != p && min(p, q) > i + 1) {
            if (top != i) {
                UNROLLED
                for (int c = 0; c < columns; c++) x[c] += i - top;
            }
            ptrdiff_t to_p = p - i, to_q = q - i;
            OPAQUE(to_p);
            OPAQUE(to_q);
            UNROLLED
            for (int c = 0; c < columns; c++) swap_two(x + c, to_p, to_q);
            top = ++i + 1, k += step;
            continue;
        }
        UNROLLED
        for (int c = 0; c < columns; c++) exchange(x[c] + (i - top), x[c] + (p - top));
    }
}

static void swap_columns(struct dense a, const struct swaps *swaps)
{
    ptrdiff_t j = 0;
    for (; j + TOGETHER <= a.n; j += TOGETHER) {
        if (swaps->pivots.wide)
            swap_in(at(a, 0, j), a.ld, TOGETHER, *swaps, true);
        else
            swap_in(at(a, 0, j), a.ld, TOGETHER, *swaps, false);
    }
    for (; j + 4 <= a.n; j += 4) swap_in(at(a, 0, j), a.ld, 4, *swaps, swaps->pivots.wide);
    for (; j < a.n; j++) swap_in(at(a, 0, j), a.ld, 1, *swaps, swaps->pivots.wide);
}

struct shared_swaps {
    struct dense a;
    const struct swaps *swaps;
    ptrdiff_t each;
};

static void swap_task(void *context, ptrdiff_t task)
{
    const struct shared_swaps *s = context;
    const ptrdiff_t j = task * s->each;
    swap_columns(block(s->a, 0, j, s->a.m, min(s->each, s->a.n - j)), s->swaps);
}

void TYPED(mopa_laswp)(struct context *context, struct dense a, const struct swaps *swaps)
{
    const ptrdiff_t count = (swaps->rows.to - swaps->rows.from) * a.n;
    if (count < (ptrdiff_t)2 * TASK_SWAPS) {
        swap_columns(a, swaps);
        return;
    }
    const ptrdiff_t most = min(count / TASK_SWAPS, mopa_thread_limit());
    const ptrdiff_t longest = round_up(ceil_div(a.n, ceil_div(count, MOST_SWAPS)), TOGETHER);
    struct shared_swaps s = {a, swaps, min(ceil_div(a.n, most), longest)};
    const ptrdiff_t tasks = ceil_div(a.n, s.each);
    const int threads = (int)min(most, tasks);
    mopa_parallel(threads, tasks, swap_task, &s);
    note(context, (struct outcome){.threads = threads});
}
