/* Householder QR, by blocks of reflectors. Without memory for those, the kernels take one reflector
 * at a time. */
#include <string.h>

#include "lapack/lapack.h"
#include "lapack/reflectors.h"

/* How many of k reflectors to take at a time, for `count` vectors. Forming and applying T is extra
 * work that grows with the width, so blocks are narrower than LU's. */
static ptrdiff_t width_for(ptrdiff_t k, ptrdiff_t count)
{
    const ptrdiff_t share =
        mopa_kernels(TYPE)->gemm->accepts ? count / 28 : clamp(count / 28, 0, max(count / 64, 32));
    const ptrdiff_t usual = count <= 128 ? 8 : round_up(share, 16);
    return min(mopa_tuning.factor_block ? mopa_tuning.factor_block : usual, min(k, 96 / REALS));
}

/* Whether k reflectors of length m had better act on `count` vectors one at a time. */
INLINE bool fits_kernel(const struct context *context, ptrdiff_t m, ptrdiff_t k, ptrdiff_t count,
                        bool right)
{
    enum { NARROW = 16, WORK = (1 << 18) / REALS };
    const ptrdiff_t side = min(k, count);
    const int64_t work = capped_product(m * k, count);
    if (side > widest_panel(context)) return false;
    /* From the right, the kernel crosses all m columns for each SIMD vector of rows, with one sum
     * in flight. Long rows make it wait on that sum, and on memory. */
    if (right) {
        const int64_t most = m <= 2 * NARROW ? (1 << 17) / (int64_t)sizeof(scalar) : 1 << 11;
        return (m <= NARROW && k <= 2) || capped_product(m * k, max(count, 8)) <= most;
    }
    /* From the left, each reflector ends in a sum across lanes, which short columns cannot hide. */
    if (k > 4 && count > NARROW * m) return false;
    return side <= NARROW / 2 || max(k, count) <= NARROW || work <= WORK;
}

enum { MOST_PANELS = 8 };

struct qr {
    struct context *context;
    struct dense a;
    scalar *tau;
    ptrdiff_t width;
    struct reflector_workspace workspace;

    /* With threads, the panels take turns at several blocks, and each column has its own place in
     * the workspace's products. */
    bool ahead;
    struct block_reflector blocks[MOST_PANELS];
};

static ptrdiff_t turn_of(const struct qr *f, ptrdiff_t j)
{
    return f->ahead ? j / f->width % MOST_PANELS : 0;
}

static bool factor_panel(void *argument, ptrdiff_t j)
{
    struct qr *f = argument;
    const struct dense v = block(f->a, j, j, f->a.m - j, min(f->width, min(f->a.m, f->a.n) - j));
    geqrf(f->context, v, f->tau + j);
    if (j + v.n == f->a.n) return false;
    struct reflector_workspace own = f->workspace;
    own.block += turn_of(f, j) * ((own.products - own.block) / MOST_PANELS);
    f->blocks[turn_of(f, j)] = TYPED(mopa_larft)(f->context, v, f->tau + j, &own);
    return true;
}

/* Those that apply panel j to some columns. */
static int products_of(struct product products[5], const struct qr *f, ptrdiff_t j,
                       struct range columns)
{
    scalar *const room = f->workspace.products + (f->ahead ? columns.from * f->width : 0);
    return TYPED(mopa_larfb_products)(
        products, &f->blocks[turn_of(f, j)], ADJOINT,
        block(f->a, j, columns.from, f->a.m - j, columns.to - columns.from), room,
        room + f->width * f->workspace.chunk);
}

/* Runs all of them but the last `spared`. */
static void reflect(const struct qr *f, ptrdiff_t j, struct range columns, int spared)
{
    struct product whole[5], part[5];
    const int count = products_of(whole, f, j, (struct range){j + f->width, f->a.n});
    (void)products_of(part, f, j, columns);
    for (int i = 0; i < count - spared; i++)
        note(f->context, mopa_multiply_part(whole + i, part + i));
}

static void prepare(void *f, ptrdiff_t j, struct range columns) { reflect(f, j, columns, 1); }

static struct product update_of(void *f, ptrdiff_t j, struct range columns)
{
    struct product products[5];
    return products[products_of(products, f, j, columns) - 1];
}

/* Returns the j of the last panel that it has factored. The room that it takes is for the caller to
 * release. A slice cannot be cut along its columns, so long ones would make tasks too long. */
static NOINLINE ptrdiff_t look_ahead(struct qr *f)
{
    enum { SLICE = 96, MOST_IN_PANEL = (1 << 21) / (REALS * REALS) };
    const struct dense a = f->a;
    const ptrdiff_t widest = MOST_IN_PANEL / (a.m * f->width) * SLICE;
    const struct factorization steps = {f,       f->width,  a.n,   min(a.m, a.n), factor_panel,
                                        prepare, update_of, SLICE, widest,        MOST_PANELS};
    /* Only its shape counts, for the plans that are made before the first panel is factored. */
    f->blocks[0] = (struct block_reflector){.top = block(a, 0, 0, a.m, f->width),
                                            .t = block(a, 0, 0, f->width, f->width)};
    const int threads = widest && a.n <= 2 * a.m ? mopa_graph_threads(&steps) : 1;
    const ptrdiff_t each = f->workspace.products - f->workspace.block;
    const ptrdiff_t elements = MOST_PANELS * each + 2 * f->width * a.n;
    scalar *const room = threads > 1 ? mopa_workspace(elements * (ptrdiff_t)sizeof(scalar)) : NULL;
    f->ahead = room;
    if (room)
        f->workspace =
            (struct reflector_workspace){room, room + MOST_PANELS * each, f->workspace.rows, a.n};
    return run_graph(f->context, &steps, room ? threads : 1);
}

static NOINLINE bool factor_in_blocks(struct context *context, struct dense a, scalar *tau)
{
    const ptrdiff_t k = min(a.m, a.n), width = width_for(half_of(k), a.n);
    struct reflector_workspace workspace;
    if (!TYPED(mopa_reflector_workspace)(context, &workspace, a.m, width, a.n - width))
        return false;
    HOLD_SIGNALS_IF(holds_signals(a.m * k));
    struct qr f;
    f.context = context, f.a = a, f.tau = tau, f.width = width, f.workspace = workspace;
    f.ahead = false;
    ptrdiff_t j = 0;
    if (is_wide(k - width))
        j = look_ahead(&f);
    else
        (void)factor_panel(&f, 0);
    for (ptrdiff_t end; j < k && (end = min(j + width, k)) < a.n; j = end) {
        if (is_wide(k - end))
            for (ptrdiff_t from = end; from < a.n; from += f.workspace.chunk)
                reflect(&f, j, (struct range){from, min(from + f.workspace.chunk, a.n)}, 0);
        else
            TYPED(mopa_larfb)(context, f.blocks[turn_of(&f, j)], ADJOINT, corner(a, j, end),
                              &workspace);
        if (end < k) (void)factor_panel(&f, end);
    }
    if (f.ahead) release_reflector_workspace(&f.workspace);
    release_reflector_workspace(&workspace);
    return true;
}

void TYPED(mopa_geqrf)(struct context *context, struct dense a, scalar *tau)
{
    if (fits_kernel(context, a.m, min(a.m, a.n), a.n, false) || !factor_in_blocks(context, a, tau))
        context->kernels->qr(a.m, a.n, a.data, a.ld, tau);
}

static void clear(struct dense a)
{
    for (ptrdiff_t j = 0; j < a.n; j++) memset(at(a, 0, j), 0, (size_t)a.m * sizeof(scalar));
}

/* From the last block back, so that each acts only on what is no longer the identity's. */
void TYPED(mopa_orgqr)(struct context *context, struct dense a, ptrdiff_t k, const scalar *tau)
{
    const ptrdiff_t width = width_for(min(k, half_of(a.n)), a.n);
    struct reflector_workspace workspace;
    if (fits_kernel(context, a.m, k, a.n, false) ||
        !TYPED(mopa_reflector_workspace)(context, &workspace, a.m, width, a.n - width)) {
        context->kernels->expand(&(struct reflectors){a.m, k, a.data, a.ld, tau}, a.n, a.data);
        return;
    }
    HOLD_SIGNALS_IF(holds_signals(a.m * k));
    clear(corner(a, 0, k));
    for (ptrdiff_t j = k; j < a.n; j++) *at(a, j, j) = 1;
    for (ptrdiff_t j = round_down(k - 1, width); j >= 0; j -= width) {
        const struct dense v = block(a, j, j, a.m - j, min(width, k - j));
        if (j + v.n < a.n)
            TYPED(mopa_larfb)(context, TYPED(mopa_larft)(context, v, tau + j, &workspace), PLAIN,
                              corner(a, j, j + v.n), &workspace);
        TYPED(mopa_orgqr)(context, v, v.n, tau + j);
        clear(block(a, 0, j, j, v.n));
    }
    release_reflector_workspace(&workspace);
}

void TYPED(mopa_ormqr)(struct context *context, struct dense v, const scalar *tau, unsigned q_is,
                       struct dense c)
{
    const bool right = q_is & ON_RIGHT, adjoint = q_is & TRANSPOSED;
    const ptrdiff_t k = v.n, count = right ? c.m : c.n;
    /* Every block updates all of C, and in geqrf half on average, so size them for twice the count.
     */
    const ptrdiff_t width = width_for(k, 2 * count);
    struct reflector_workspace workspace;
    if (fits_kernel(context, v.m, k, count, right) ||
        !TYPED(mopa_reflector_workspace)(context, &workspace, v.m, width, count)) {
        const struct reflectors q = {v.m, k, v.data, v.ld, tau};
        context->kernels->reflect(&q, !right, adjoint, count, c.data, c.ld);
        return;
    }
    HOLD_SIGNALS_IF(holds_signals(c.m * c.n));
    for (ptrdiff_t done = 0; done < k; done += width) {
        const ptrdiff_t j = adjoint != right ? done : round_down(k - 1, width) - done;
        const struct dense own = block(v, j, j, v.m - j, min(width, k - j));
        TYPED(mopa_larfb)(context, TYPED(mopa_larft)(context, own, tau + j, &workspace), q_is,
                          vectors_of(c, right, 0, j, count, own.m), &workspace);
    }
    release_reflector_workspace(&workspace);
}
