#include "lapack/reflectors.h"

#include <string.h>

#include "lapack/lapack.h"

bool TYPED(mopa_reflector_workspace)(struct context *context, struct reflector_workspace *workspace,
                                     ptrdiff_t m, ptrdiff_t width, ptrdiff_t count)
{
    enum { TOP = (64 << 10) / sizeof(scalar), PRODUCTS = ROUTINE_BYTES / 3 / sizeof(scalar) };
    /* On a matrix unit, two products fewer are worth more copying. */
    workspace->rows = clamp((context->gemm->accepts ? 2 : 1) * TOP / width, width, m);
    workspace->chunk = balanced(max(count, 1), PRODUCTS / width, 16);
    const ptrdiff_t each = round_up(width * (width + workspace->rows), 16);
    workspace->block =
        mopa_workspace((each + 2 * width * workspace->chunk) * (ptrdiff_t)sizeof(scalar));
    if (!workspace->block) {
        context->path |= PATH_NO_MEMORY;
        return false;
    }
    workspace->products = workspace->block + each;
    return true;
}

/* Z = alpha X Y + beta Z, or with Y X if X is ON_RIGHT. */
static NOINLINE struct product update(real alpha, struct dense x, unsigned x_is, struct dense y,
                                      real beta, struct dense z)
{
    return x_is & ON_RIGHT ? product_of_dense(alpha, y, PLAIN, x, x_is, beta, z)
                           : product_of_dense(alpha, x, x_is, y, PLAIN, beta, z);
}

/* With D the diagonal of tau and U the strictly upper part of V^H V, T = (I + D U)^-1 D. */
struct block_reflector TYPED(mopa_larft)(struct context *context, struct dense v, const scalar *tau,
                                         const struct reflector_workspace *workspace)
{
    const ptrdiff_t k = v.n, rows = v.m <= workspace->rows ? v.m : k;
    scalar *const own = workspace->block;
    const struct block_reflector h = {
        {own + k * k, rows, k, rows}, corner(v, rows, 0), {own, k, k, k}};
    memset(own, 0, (size_t)(k * k) * sizeof(scalar));
    for (ptrdiff_t j = 0; j < k; j++) {
        memset(at(h.top, 0, j), 0, (size_t)j * sizeof(scalar));
        *at(h.top, j, j) = 1;
        memcpy(at(h.top, j + 1, j), at(v, j + 1, j), (size_t)(rows - j - 1) * sizeof(scalar));
    }
    for (int part = 0; part < 1 + (h.rest.m > 0); part++) {
        struct product gram = gram_of(1, part ? h.rest : h.top, ADJOINT, true, h.t);
        if (k <= 32 / REALS) gram.c_triangle.uplo = WHOLE; /* most tiles would cross the diagonal */
        note(context, mopa_multiply(&gram));
    }
    for (ptrdiff_t j = 0; j < k; j++)
        for (ptrdiff_t i = 0; i < j; i++) *at(h.t, i, j) = times(tau[i], *at(h.t, i, j));
    trtri(context, h.t, IS_UPPER | IS_UNIT);
    for (ptrdiff_t j = 0; j < k; j++) {
        for (ptrdiff_t i = 0; i < j; i++) *at(h.t, i, j) = times(*at(h.t, i, j), tau[j]);
        *at(h.t, j, j) = tau[j];
        for (ptrdiff_t i = j + 1; i < k; i++) *at(h.t, i, j) = 0;
    }
    return h;
}

int TYPED(mopa_larfb_products)(struct product products[5], const struct block_reflector *h,
                               unsigned h_is, struct dense c, scalar *room, scalar *more_room)
{
    const bool right = h_is & ON_RIGHT;
    const unsigned in = right ? ON_RIGHT : ADJOINT, out = in ^ ADJOINT;
    const ptrdiff_t k = h->t.n, count = right ? c.m : c.n;
    const struct dense top = vectors_of(c, right, 0, 0, count, h->top.m);
    const struct dense rest = vectors_of(c, right, 0, h->top.m, count, h->rest.m);
    const struct dense w = {room, right ? count : k, right ? k : count, right ? count : k};
    const struct dense tw = {more_room, w.m, w.n, w.ld};
    struct product *p = products;
    *p++ = update(1, h->top, in, top, 0, w);
    if (h->rest.m) *p++ = update(1, h->rest, in, rest, 1, w);
    *p++ = update(1, h->t, h_is, w, 0, tw);
    *p++ = update(-1, h->top, out, tw, 1, top);
    if (h->rest.m) *p++ = update(-1, h->rest, out, tw, 1, rest);
    return (int)(p - products);
}

void TYPED(mopa_larfb)(struct context *context, struct block_reflector h, unsigned h_is,
                       struct dense c, const struct reflector_workspace *workspace)
{
    const bool right = h_is & ON_RIGHT;
    const ptrdiff_t total = right ? c.m : c.n;
    scalar *const tw = workspace->products + h.t.n * workspace->chunk;
    for (ptrdiff_t first = 0; first < total; first += workspace->chunk) {
        const struct dense part =
            vectors_of(c, right, first, 0, min(workspace->chunk, total - first), right ? c.n : c.m);
        struct product products[5];
        const int count =
            TYPED(mopa_larfb_products)(products, &h, h_is, part, workspace->products, tw);
        for (int i = 0; i < count; i++) note(context, mopa_multiply(&products[i]));
    }
}
