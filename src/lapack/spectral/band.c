#include "lapack/spectral/band.h"

#include "lapack/reflectors.h"

/* The first stage. */

/* The chain's memory, as `count` columns of m rows after the first `skip`. */
INLINE struct dense panel_of(const struct reduction *r, ptrdiff_t skip, ptrdiff_t m,
                             ptrdiff_t count)
{
    return (struct dense){r->chain + skip * r->ld, m, count, r->ld};
}

INLINE void multiply(struct context *context, real alpha, struct dense a, unsigned a_is,
                     struct dense b, unsigned b_is, real beta, struct dense c)
{
    const struct product product = product_of_dense(alpha, a, a_is, b, b_is, beta, c);
    note(context, mopa_multiply(&product));
}

/* Given V with its zeros and ones, sets Y = V T, so that the block of reflectors is I - Y V^H.
 * `room` is for one square block. With U the strictly upper part of V^H V and D the diagonal of
 * tau, T = D (I + U D)^-1. */
static void weigh(struct context *context, struct dense v, const scalar *tau, struct dense y,
                  scalar *room)
{
    const struct dense u = {room, v.n, v.n, BAND};
    for (ptrdiff_t j = 0; j < v.n; j++)
        mopa_kernels(TYPE)->vector->scale(v.m, pass(tau[j]), at(v, 0, j), 1, false, at(y, 0, j), 1);
    multiply(context, 1, v, ADJOINT, y, PLAIN, 0, u);
    trsm(context, u, IS_UPPER | IS_UNIT | ON_RIGHT, y);
}

/* Factors a panel as geqrf does, and fills as many columns of V and Y as it has reflectors. */
static void factor_panel(struct context *context, const struct reduction *r, struct dense panel,
                         scalar *tau, struct dense v, struct dense y)
{
    geqrf(context, panel, tau);
    for (ptrdiff_t j = 0; j < v.n; j++) {
        memset(at(v, 0, j), 0, (size_t)j * sizeof(scalar));
        *at(v, j, j) = 1;
        memcpy(at(v, j + 1, j), at(panel, j + 1, j), (size_t)(v.m - j - 1) * sizeof(scalar));
    }
    weigh(context, v, tau, y, r->chain + CHAIN_COLUMNS * r->ld);
}

/* With W = A Y - V (Y^H A Y) / 2, the rest of A loses V W^H + W V^H. */
static void hermitian_to_band(struct context *context, const struct reduction *r)
{
    const struct dense a = {r->a, r->n, r->n, r->ld};
    for (ptrdiff_t j = 0; j + BAND < r->n; j += BAND) {
        const struct dense rest = corner(a, j + BAND, j + BAND);
        const ptrdiff_t m = rest.m, k = min(m, BAND);
        const struct dense v = panel_of(r, 0, m, k), w = panel_of(r, k, m, k),
                           y = panel_of(r, 2 * k, m, k), form = panel_of(r, 3 * k, k, k);
        factor_panel(context, r, block(a, j + BAND, j, m, BAND), r->tau + j, v, y);
        struct product product = product_of_dense(1, rest, PLAIN, y, PLAIN, 0, w);
        product.a_form = (struct form){IS_COMPLEX ? HERMITIAN : SYMMETRIC, false, {LOWER, 0}};
        note(context, mopa_multiply(&product));
        multiply(context, 1, y, ADJOINT, w, PLAIN, 0, form);
        multiply(context, (real)-0.5, v, PLAIN, form, PLAIN, 1, w);
        copy_matrix(y, v, false);
        product = product_of_dense(-1, panel_of(r, 0, m, 2 * k), PLAIN, panel_of(r, k, m, 2 * k),
                                   ADJOINT, 1, rest);
        product.c_triangle.uplo = LOWER;
        note(context, mopa_multiply(&product));
    }
}

/* The block from the left takes V W^H from A, with W = A^H Y. That is done at once only in the rows
 * that decide the block from the right, I - Z U^H. The others lose V W^H + X U^H in one product,
 * with X = (A - V W^H) Z. */
static void general_to_band(struct context *context, const struct reduction *r)
{
    const struct dense a = {r->a, r->m, r->n, r->ld}, right = {r->right, r->n, r->n, r->ld};
    ptrdiff_t j = 0;
    for (; j + BAND < r->n; j += BAND) {
        const ptrdiff_t next = j + BAND, m = r->m - j, n = r->n - next, k = min(n, BAND);
        const struct dense vx = panel_of(r, 0, m, BAND + k), wu = panel_of(r, vx.n, n, BAND + k);
        const struct dense v = block(vx, 0, 0, m, BAND), x = corner(vx, BAND, BAND),
                           w = block(wu, 0, 0, n, BAND), u = corner(wu, 0, BAND),
                           y = panel_of(r, 2 * vx.n, m, BAND), z = block(y, 0, 0, n, k),
                           overlap = panel_of(r, 2 * vx.n + BAND, BAND, k);
        const struct dense rows = block(a, j, next, BAND, n), rest = corner(a, next, next),
                           columns = block(right, next, j, n, BAND);
        factor_panel(context, r, block(a, j, j, m, BAND), r->tau + j, v, y);
        multiply(context, 1, corner(a, j, next), ADJOINT, y, PLAIN, 0, w);
        copy_matrix(columns, rows, true);
        multiply(context, -1, w, PLAIN, block(v, 0, 0, BAND, BAND), ADJOINT, 1, columns);
        factor_panel(context, r, columns, r->right_tau + j, u, z);
        multiply(context, 1, w, ADJOINT, z, PLAIN, 0, overlap);
        multiply(context, 1, rest, PLAIN, z, PLAIN, 0, x);
        multiply(context, -1, corner(v, BAND, 0), PLAIN, overlap, PLAIN, 1, x);
        multiply(context, -1, corner(vx, BAND, 0), PLAIN, wu, ADJOINT, 1, rest);
    }
    geqrf(context, corner(a, j, j), r->tau + j);
}

/* The second stage. */

/* Element (i, j) of the band. Beyond its blocks on the diagonal, an upper one is still in `right`.
 */
INLINE scalar band_element(const struct reduction *r, ptrdiff_t i, ptrdiff_t j)
{
    const ptrdiff_t low = min(i, j), high = max(i, j);
    if (low < 0 || high >= r->n || high - low > BAND || (!r->hermitian && i > j)) return 0;
    if (r->hermitian)
        return i == j ? real_part(r->a[i + i * r->ld])
                      : conjugated_if(i < j, r->a[high + low * r->ld]);
    return i / BAND == j / BAND ? r->a[i + j * r->ld] : conjugated(r->right[j + i * r->ld]);
}

static void load_block(void *reduction, ptrdiff_t p)
{
    const struct reduction *const r = reduction;
    const ptrdiff_t row = 1 + p / 2 * BAND, column = 1 + ((p + 1) / 2 - 1) * BAND;
    const bool adjoint = !r->hermitian && p % 2 == 0;
    scalar *to = r->chain + p * BAND_BLOCK;
    for (ptrdiff_t j = column; j < column + BAND; j++)
        for (ptrdiff_t i = row; i < row + BAND; i++)
            *to++ = adjoint ? conjugated(band_element(r, j, i)) : band_element(r, i, j);
}

/* A tile is SWEEPS sweeps over 2 SWEEPS blocks, each starting two blocks before the last did. It
 * needs the tile before it in its sweeps, and the one after it in the sweeps before. So those of a
 * wave, whose places fall by two from each group of sweeps to the next, are independent. */
enum { SWEEPS = 8 };

struct wave {
    const struct reduction *r;
    ptrdiff_t group, place; /* of the first tile */
};

static void chase_tile(void *context, ptrdiff_t tile)
{
    const struct wave *const wave = context;
    const ptrdiff_t first = (wave->group + tile) * SWEEPS, place = wave->place - 2 * tile;
    for (ptrdiff_t i = 0; i < SWEEPS; i++) {
        const ptrdiff_t from = 2 * (place * SWEEPS - i);
        spectral_kernels()->chase(wave->r, first + i,
                                  (struct range){max(from, 0), from + (ptrdiff_t)2 * SWEEPS});
    }
}

static void chase_bulges(const struct reduction *r)
{
    const ptrdiff_t groups = ceil_div(r->n - 1, SWEEPS);
    r->d[0] = real_part(*r->a);
    mopa_parallel(r->threads, chain_length(r->n), load_block, (void *)r);
    for (struct wave wave = {r, 0, 0}; wave.group < groups;) {
        const ptrdiff_t tiles = min(wave.place / 2 + 1, groups - wave.group);
        mopa_parallel(r->threads, tiles, chase_tile, &wave);
        wave.place++;
        /* The first group is done if its last sweep would start beyond the chain. */
        if (2 * (wave.place * SWEEPS - (SWEEPS - 1)) >= chain_length(r->n - wave.group * SWEEPS))
            wave.group++, wave.place = max(wave.place - 2, 0);
    }
}

void TYPED(mopa_reduce_by_band)(struct context *context, const struct reduction *r)
{
    HOLD_SIGNALS_IF(holds_signals(r->m * r->n));
    (r->hermitian ? hermitian_to_band : general_to_band)(context, r);
    chase_bulges(r);
}

/* The second stage's reflectors. Those with one number in BAND sweeps make a block, whose V is a
 * parallelogram. In their product the sweeps ascend, and within those the blocks descend. */

struct chased {
    struct context *context;
    const struct reduction *r;
    bool from_right, on_right, forwards;
    ptrdiff_t sweep, blocks; /* the first of a group, and how many it has */
    struct dense c;
    ptrdiff_t chunk; /* vectors for a task */
};

/* V, or Y = V T. A block has five squares, of which the last is scratch. */
INLINE struct dense factor_of(const struct chased *q, ptrdiff_t number, bool weighed)
{
    const ptrdiff_t rows = q->r->n - 1 - q->sweep - number * BAND, ld = (ptrdiff_t)2 * BAND;
    return (struct dense){q->r->chain + (5 * number + (weighed ? 2 : 0)) * BAND_BLOCK,
                          min(rows, ld), min(rows, BAND), ld};
}

static void form_block(void *context, ptrdiff_t number)
{
    const struct chased *const q = context;
    const struct dense v = factor_of(q, number, false), y = factor_of(q, number, true);
    scalar tau[BAND];
    memset(v.data, 0, (size_t)(v.ld * v.n) * sizeof(scalar));
    for (ptrdiff_t j = 0; j < v.n; j++) {
        const scalar *const kept = chased_reflector(q->r, q->from_right, q->sweep + j, number);
        memcpy(at(v, j, j), kept, (size_t)min(BAND, v.m - j) * sizeof(scalar));
        tau[j] = *kept;
        *at(v, j, j) = 1;
    }
    weigh(q->context, v, tau, y, at(y, 0, BAND));
}

static void apply_blocks(void *context, ptrdiff_t task)
{
    const struct chased *const q = context;
    const bool right = q->on_right;
    const ptrdiff_t first = task * q->chunk,
                    count = min(q->chunk, (right ? q->c.m : q->c.n) - first);
    for (ptrdiff_t step = 0; step < q->blocks; step++) {
        const ptrdiff_t number = q->forwards ? step : q->blocks - 1 - step;
        const struct dense in = factor_of(q, number, !q->forwards),
                           out = factor_of(q, number, q->forwards);
        const struct dense c =
            vectors_of(q->c, right, first, q->sweep + 1 + number * BAND, count, in.m);
        const struct dense w = {q->r->carried + first * BAND, right ? count : in.n,
                                right ? in.n : count, right ? count : BAND};
        multiply_side(q->context, right, 1, in, ADJOINT, c, 0, w);
        multiply_side(q->context, right, -1, out, PLAIN, w, 1, c);
    }
}

void TYPED(mopa_apply_chased)(struct context *context, const struct reduction *r, int side,
                              unsigned is, struct dense c)
{
    /* Many cores need many tasks, and a matrix unit long products. */
    const ptrdiff_t most = context->gemm->accepts ? 256 : 96;
    const bool right = is & ON_RIGHT;
    const ptrdiff_t total = right ? c.m : c.n, groups = ceil_div(r->n - 1, BAND);
    const int threads = (int)min(r->threads, context->gemm->thread_limit());
    struct chased q = {context, r, side == RIGHT, right, right == !!(is & TRANSPOSED), 0, 0, c, 0};
    HOLD_SIGNALS_IF(holds_signals(r->n * r->n));
    for (ptrdiff_t step = 0; total && step < groups; step++) {
        const ptrdiff_t group = q.forwards ? groups - 1 - step : step;
        q.sweep = group * BAND, q.blocks = groups - group;
        mopa_parallel(threads, q.blocks, form_block, &q);
        /* `carried` has room for the products of n vectors. */
        for (ptrdiff_t done = 0; done < total; done += r->n) {
            const ptrdiff_t count = min(total - done, r->n);
            q.c = vectors_of(c, right, done, 0, count, r->n);
            q.chunk = balanced(count, most, 32);
            mopa_parallel(threads, ceil_div(count, q.chunk), apply_blocks, &q);
        }
    }
}
