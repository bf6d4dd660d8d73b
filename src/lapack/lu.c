/* LU with partial pivoting: blocks of columns that look right, each factored in the same way. */
#include "blas/level1.h"
#include "lapack/lapack.h"
#include "threading/limits.h"
#include "threading/workspace.h"

/* The same pivots, from that of row i on. */
INLINE struct pivots skip_pivots(struct pivots p, ptrdiff_t i)
{
    p.data = (char *)p.data + i * (ptrdiff_t)(p.wide ? sizeof(int64_t) : sizeof(int));
    return p;
}

static void swap_rows(struct context *context, struct dense a, struct pivots p, ptrdiff_t from,
                      ptrdiff_t to)
{
    TYPED(mopa_laswp)(context, a, &(struct swaps){skip_pivots(p, from), {from, to}, 1, false});
}

/* The kernel reads all the earlier columns for each four, so a wide panel must stay in L2. */
INLINE bool fits_kernel(const struct context *context, ptrdiff_t m, ptrdiff_t n)
{
    enum { NARROW = 16 / REALS, BYTES = 256 << 10 };
    if (m <= UNFUSED_ORDER) return true; /* a product would fuse, and miss exact zeros */
    return n <= widest_panel(context) &&
           (n <= NARROW || m <= BYTES / (ptrdiff_t)sizeof(scalar) / n);
}

struct lu {
    struct context *context;
    struct dense a;
    struct pivots pivots;
    ptrdiff_t width, info;
};

static bool factor_panel(void *argument, ptrdiff_t j)
{
    struct lu *f = argument;
    struct pivots own = skip_pivots(f->pivots, j);
    own.base += (int)j; /* whose square is fewer elements than the matrix has */
    const ptrdiff_t info =
        getrf(f->context, block(f->a, j, j, f->a.m - j, min(f->width, f->a.n - j)), own);
    if (info && !f->info) f->info = j + info;
    return true;
}

/* Swaps the rows of some columns beyond panel j, and finds their part of U. */
static void solve_columns(void *argument, ptrdiff_t j, struct range columns)
{
    const struct lu *f = argument;
    const ptrdiff_t end = j + f->width, count = columns.to - columns.from;
    const struct dense l = block(f->a, j, j, f->width, f->width),
                       u = block(f->a, j, end, l.n, f->a.n - end);
    swap_rows(f->context, block(f->a, 0, columns.from, f->a.m, count), f->pivots, j, end);
    if (!is_wide(u.n) || f->a.m == end) {
        trsm(f->context, l, IS_UNIT, u);
    } else {
        const struct leaf whole = leaf_of(1, l, IS_UNIT, u, true);
        const struct range vectors = {columns.from - end, columns.to - end};
        note(f->context, mopa_triangular_part(TYPE, &whole, vectors));
    }
}

static struct product update_of(void *argument, ptrdiff_t j, struct range columns)
{
    const struct lu *f = argument;
    const ptrdiff_t end = j + f->width, m = f->a.m - end, n = columns.to - columns.from;
    return product_of_dense(-1, block(f->a, end, j, m, f->width), PLAIN,
                            block(f->a, j, columns.from, f->width, n), PLAIN, 1,
                            block(f->a, end, columns.from, m, n));
}

/* No update needs them, so each column of L takes all its later swaps in one visit at the end. */
enum { LATE_COLUMNS = 16 };

static void swap_late(void *argument, ptrdiff_t task)
{
    const struct lu *f = argument;
    const ptrdiff_t each = ceil_div(f->width, LATE_COLUMNS), end = (task / each + 1) * f->width;
    const ptrdiff_t j = end - f->width + task % each * LATE_COLUMNS;
    swap_rows(f->context, block(f->a, 0, j, f->a.m, min(LATE_COLUMNS, end - j)), f->pivots, end,
              min(f->a.m, f->a.n));
}

static NOINLINE ptrdiff_t in_blocks(struct context *context, struct dense a, struct pivots pivots)
{
    /* A wide matrix's square is one block, so that the other columns are read twice in all. */
    const ptrdiff_t k = min(a.m, a.n), width = a.m < a.n ? k : block_width(k, IS_DOUBLE ? 96 : 128);
    HOLD_SIGNALS_IF(holds_signals(a.m * k));
    struct lu f = {context, a, pivots, width, 0};
    const struct factorization steps = {&f,        width, a.n, k, factor_panel, solve_columns,
                                        update_of, 48,    256, 0};
    const int threads = is_wide(k - width) ? mopa_graph_threads(&steps) : 1;
    for (ptrdiff_t j = run_graph(context, &steps, threads); j + width < a.n; j += width) {
        const struct range rest = {j + width, a.n};
        solve_columns(&f, j, rest);
        if (rest.from == k) break;
        const struct product update = update_of(&f, j, rest);
        note(context, mopa_multiply_part(&update, &update));
        (void)factor_panel(&f, rest.from);
    }
    const ptrdiff_t blocks = (k - 1) / width;
    if (blocks > 1)
        mopa_parallel(k < 256 ? 1 : (int)min(k / 64, mopa_thread_limit()),
                      blocks * ceil_div(width, LATE_COLUMNS), swap_late, &f);
    else if (blocks)
        swap_rows(context, block(a, 0, 0, a.m, width), pivots, width, k);
    return f.info;
}

ptrdiff_t TYPED(mopa_getrf)(struct context *context, struct dense a, struct pivots pivots)
{
    if (a.m < a.n || !fits_kernel(context, a.m, a.n)) return in_blocks(context, a, pivots);
    return context->kernels->lu(a.m, a.n, a.data, a.ld, pivots);
}

/* Solves X L = the upper triangle, moving `width` columns of L at a time out of X's way. */
static void divide_by_l(struct context *context, struct dense a, scalar *memory, ptrdiff_t width)
{
    for (ptrdiff_t end = a.n, j; end > 0; end = j) {
        j = max(end - width, 0);
        const struct dense l = {memory, a.n - j, end - j, a.n - j}, x = block(a, 0, j, a.n, l.n);
        for (ptrdiff_t c = 0; c < l.n; c++) {
            for (ptrdiff_t i = c + 1; i < l.m; i++) {
                *at(l, i, c) = *at(x, j + i, c);
                *at(x, j + i, c) = 0;
            }
        }
        if (end < a.n) {
            const struct product update =
                product_of_dense(-1, corner(a, 0, end), PLAIN, corner(l, l.n, 0), PLAIN, 1, x);
            note(context, mopa_multiply(&update));
        }
        trsm(context, block(l, 0, 0, l.n, l.n), IS_UNIT | ON_RIGHT, x);
    }
}

void TYPED(mopa_getri)(struct context *context, struct dense a, struct pivots pivots, scalar *work,
                       ptrdiff_t work_size)
{
    enum { ON_STACK = 8192 / sizeof(scalar), KEPT = ROUTINE_BYTES / 4 * 3 / sizeof(scalar) };
    const ptrdiff_t n = a.n;
    HOLD_SIGNALS_IF(holds_signals(n * n));
    trtri(context, a, IS_UPPER);
    if (n <= ON_STACK && n * n <= ON_STACK) {
        scalar memory[ON_STACK];
        divide_by_l(context, a, memory, n);
    } else {
        const ptrdiff_t most = mopa_tuning.factor_block ? mopa_tuning.factor_block : 256 / REALS;
        const ptrdiff_t width = balanced(n, min(most, KEPT / n), min(most, 16));
        scalar *const memory = mopa_workspace(n * width * (ptrdiff_t)sizeof(scalar));
        divide_by_l(context, a, memory ? memory : work, memory ? width : work_size / n);
        mopa_release(memory);
        if (!memory) context->path |= PATH_NO_MEMORY;
    }
    for (ptrdiff_t j = n - 2; j >= 0; j--) {
        const ptrdiff_t p = pivot_at(pivots, j);
        if (p != j) TYPED(mopa_swap)(n, at(a, 0, j), 1, at(a, 0, p), 1);
    }
}
