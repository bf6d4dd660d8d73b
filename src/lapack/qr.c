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

struct qr {
    struct context *context;
    struct dense a;
    scalar *tau;
    ptrdiff_t j, width;
    const struct reflector_workspace *workspace;
    int which;
    struct block_reflector h;
};

static void factor_block(void *argument)
{
    struct qr *f = argument;
    const struct dense v = block(f->a, f->j, f->j, f->a.m - f->j, f->width);
    geqrf(f->context, v, f->tau + f->j);
    if (f->j + f->width < f->a.n)
        f->h = TYPED(mopa_larft)(f->context, v, f->tau + f->j, f->workspace, f->which ^= 1);
}

static NOINLINE bool factor_in_blocks(struct context *context, struct dense a, scalar *tau)
{
    const ptrdiff_t k = min(a.m, a.n), width = width_for(half_of(k), a.n);
    struct reflector_workspace workspace;
    if (!TYPED(mopa_reflector_workspace)(context, &workspace, a.m, width, a.n - width))
        return false;
    HOLD_SIGNALS_IF(holds_signals(a.m * k));
    struct qr f = {context, a, tau, 0, width, &workspace, 0, {{0}, {0}, {0}}};
    factor_block(&f);
    for (ptrdiff_t j = 0, end = width; j < k && end < a.n; j = end, end += f.width) {
        f.j = end;
        f.width = min(width, k - end);
        const struct sequel next = {f.width, factor_block, &f};
        TYPED(mopa_larfb)(context, f.h, ADJOINT, corner(a, j, end), &workspace,
                          end < k ? &next : NULL);
    }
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
            TYPED(mopa_larfb)(context, TYPED(mopa_larft)(context, v, tau + j, &workspace, 0), PLAIN,
                              corner(a, j, j + v.n), &workspace, NULL);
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
        TYPED(mopa_larfb)(context, TYPED(mopa_larft)(context, own, tau + j, &workspace, 0), q_is,
                          vectors_of(c, right, 0, j, count, own.m), &workspace, NULL);
    }
    release_reflector_workspace(&workspace);
}
