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
    ptrdiff_t j, width, info; /* of the block in hand; of all so far */
};

static void factor_block(void *argument)
{
    struct lu *f = argument;
    struct pivots own = skip_pivots(f->pivots, f->j);
    own.base += (int)f->j; /* whose square is fewer elements than the matrix has */
    const ptrdiff_t info = getrf(f->context, block(f->a, f->j, f->j, f->a.m - f->j, f->width), own);
    if (info && !f->info) f->info = f->j + info;
}

/* Rows j to end - 1 of U, to the right of their block. */
struct row_block {
    const struct lu *lu;
    ptrdiff_t j, end;
};

static void solve_columns(void *argument, struct range columns)
{
    const struct row_block *row = argument;
    const struct lu *f = row->lu;
    const ptrdiff_t j = row->j, end = row->end, count = columns.to - columns.from;
    const struct dense l = block(f->a, j, j, end - j, end - j),
                       u = block(f->a, j, end, l.n, f->a.n - end);
    swap_rows(f->context, block(f->a, 0, end + columns.from, f->a.m, count), f->pivots, j, end);
    if (count == u.n) {
        trsm(f->context, l, IS_UNIT, u);
    } else {
        const struct leaf whole = leaf_of(1, l, IS_UNIT, u, true);
        note(f->context, mopa_triangular_part(TYPE, &whole, columns));
    }
}

/* No update needs them, so each column of L takes all its later swaps in one visit at the end. */
enum { LATE_COLUMNS = 32 };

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
    const ptrdiff_t k = min(a.m, a.n), width = a.m < a.n ? k : block_width(k, 128);
    HOLD_SIGNALS_IF(holds_signals(a.m * k));
    struct lu f = {context, a, pivots, 0, width, 0};
    factor_block(&f);
    for (ptrdiff_t j = 0, end = width; end < a.n; j = end, end += f.width) {
        const struct dense u = block(a, j, end, end - j, a.n - end);
        struct row_block row = {&f, j, end};
        if (end == k) {
            solve_columns(&row, (struct range){0, u.n});
            break;
        }
        const struct product update = product_of_dense(-1, block(a, end, j, a.m - end, u.m), PLAIN,
                                                       u, PLAIN, 1, corner(a, end, end));
        f.j = end;
        f.width = min(width, k - end);
        const struct leaf solution = leaf_of(1, block(a, j, j, u.m, u.m), IS_UNIT, u, true);
        const ptrdiff_t grain =
            is_wide(u.n) && !is_tiny(u.m, u.n) ? mopa_triangular_grain(TYPE, &solution) : u.n;
        note(context, mopa_multiply_ahead(&update, &(struct prelude){grain, solve_columns, &row},
                                          &(struct sequel){f.width, factor_block, &f}));
    }
    f.width = width;
    const ptrdiff_t blocks = (k - 1) / width;
    if (blocks > 1)
        mopa_parallel(k < 256 ? 1 : mopa_thread_limit(), blocks * ceil_div(width, LATE_COLUMNS),
                      swap_late, &f);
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
