/* The singular value decomposition. */
#include "lapack/reflectors.h"
#include "lapack/spectral/tall.h"

void TYPED(mopa_reduce_tall)(struct context *context, struct tall *t, struct dense a, real largest)
{
    const struct dense reduced = start_reduction(context, &t->reduction, &t->condensed);
    const struct dense first = t->qr.data ? t->qr : reduced;
    if (first.data != a.data) copy_matrix(first, a, t->adjoint);
    scale_matrix(first, scale_for(largest));
    if (t->qr.data) {
        if (first.m <= STACK_ORDER)
            context->kernels->qr(first.m, first.n, first.data, first.ld, t->qr_tau);
        else
            TYPED(mopa_geqrf)(context, first, t->qr_tau);
        for (ptrdiff_t j = 0; j < first.n; j++)
            memcpy(at(reduced, 0, j), at(first, 0, j), (size_t)(j + 1) * sizeof(scalar));
    }
    /* Once a matrix's rank is used up, each step may only reflect the last one's rounding errors,
     * which fall towards the subnormals, and whose reflectors are so alike that their own errors
     * add up. */
    const real noise = largest * scale_for(largest) * EPSILON * EPSILON;
    if (first.n > STACK_ORDER && !t->condensed.relative) t->reduction.negligible = noise * noise;
    if (t->reduction.chain)
        TYPED(mopa_reduce_by_band)(context, &t->reduction);
    else
        spectral_kernels()->bidiagonalise(&t->reduction);
}

/* Multiplies n vectors that are zero beyond their first n elements by the Q of a QR factorization,
 * as one block. That passes over the long side twice in all, and not twice for each narrow block.
 * It returns false, having done nothing, if the matrix is not long enough, all of Q is wanted or
 * there is no memory. */
static bool lengthen(struct context *context, const struct tall *t, bool in_rows, struct dense c)
{
    const ptrdiff_t m = t->qr.m, n = t->qr.n;
    if (!t->qr.data || m < 5 * n || n <= TINY_ORDER || c.m == c.n) return false;
    scalar *const room = mopa_workspace(4 * n * n * (ptrdiff_t)sizeof(scalar));
    if (!room) return false;
    const struct reflector_workspace workspace = {.block = room, .rows = n};
    const struct block_reflector h = TYPED(mopa_larft)(context, t->qr, t->qr_tau, &workspace);
    const struct dense top = block(c, 0, 0, n, n), w = {room + 2 * n * n, n, n, n},
                       tw = {room + 3 * n * n, n, n, n};
    multiply_side(context, in_rows, 1, h.top, ADJOINT, top, 0, w);
    multiply_side(context, in_rows, 1, h.t, PLAIN, w, 0, tw);
    multiply_side(context, in_rows, -1, h.top, PLAIN, tw, 1, top);
    multiply_side(context, in_rows, -1, h.rest, PLAIN, tw, 0,
                  vectors_of(c, in_rows, 0, n, n, m - n));
    mopa_release(room);
    return true;
}

/* One side's vectors, in columns, or conjugated in rows. Any beyond the first n start as the
 * identity's. */
static void deliver(struct context *context, const struct tall *t, int side, struct dense to,
                    bool in_rows)
{
    enum { STRIP = 8 }; /* of vectors, so that rows are written in whole lines */
    const struct condensed *const c = &t->condensed;
    const struct strided v = strided_of(to, in_rows);
    const ptrdiff_t length = side == LEFT ? t->reduction.m : c->n; /* before any QR's reflectors */
    if (length > c->n || v.n > c->n) fill_matrix(to, 0);
    for (ptrdiff_t j = c->n; j < v.n; j++) *element(v, j, j) = 1;
    for (ptrdiff_t first = 0; first < c->n; first += STRIP) {
        const ptrdiff_t count = min(STRIP, c->n - first);
        const real *from[STRIP];
        for (ptrdiff_t j = 0; j < count; j++)
            from[j] = c->vectors[side] + ranked(c, first + j) * c->ld;
        for (ptrdiff_t j = 0; !in_rows && j < count; j++)
            for (ptrdiff_t i = 0; i < c->n; i++) *at(to, i, first + j) = from[j][i];
        for (ptrdiff_t i = 0; in_rows && i < c->n; i++)
            for (ptrdiff_t j = 0; j < count; j++) *at(to, first + j, i) = from[j][i];
    }
    const unsigned is = in_rows ? ADJOINT | ON_RIGHT : PLAIN;
    apply_reduction(context, &t->reduction, side, is,
                    vectors_of(to, in_rows, 0, 0, c->n + (t->qr.data ? 0 : v.n - c->n), length));
    if (v.m == length || lengthen(context, t, in_rows, to)) return;
    fill_matrix(vectors_of(to, in_rows, 0, length, c->n, v.m - length), 0);
    apply_reflectors(context, t->qr, t->qr_tau, is, to);
}

static bool solve_in_memory(struct context *context, const struct svd *p, struct tall *t,
                            real largest)
{
    struct condensed *const c = &t->condensed;
    c->relative = p->relative;
    t->reduction.keeps_zeros = c->n <= TINY_ORDER;
    TYPED(mopa_reduce_tall)(context, t, p->a, largest);
    if (!REAL_TYPED(mopa_solve_condensed)(c)) return false;
    note(context, c->outcome);
    for (ptrdiff_t j = 0; j < c->n; j++) p->values[j] = c->d[ranked(c, j)];
    if (p->u.data) deliver(context, t, t->adjoint ? RIGHT : LEFT, p->u, false);
    if (p->vt.data) deliver(context, t, t->adjoint ? LEFT : RIGHT, p->vt, true);
    return true;
}

/* The side that overwrites A is formed last. */
static NOINLINE bool solve_in_place(const struct svd *p, real scale)
{
    const bool wide = p->a.m < p->a.n;
    const struct tall_in_place t = reduce_in_place(p, scale);
    struct strided sides[2];
    sides[wide ? RIGHT : LEFT] = strided_of(p->u, false);
    sides[wide ? LEFT : RIGHT] = strided_of(p->vt, true);
    const int last = sides[LEFT].data == p->a.data ? LEFT : RIGHT;
    TYPED(mopa_form_strided)(t.sides[!last], sides[!last]);
    TYPED(mopa_form_strided)(t.sides[last], sides[last]);
    return iterate_in_place(min(p->a.m, p->a.n), p->values, t.e, sides);
}

/* Sets q to the first column of the reflector for (x, y), and returns the length that goes with it.
 */
INLINE real unit_pair(scalar x, scalar y, scalar q[2])
{
    q[0] = 1, q[1] = 0;
    if (y == 0 && imag_part(x) == 0) return real_part(x);
    const real scale = unit_scale(greater(magnitude(x), magnitude(y)));
    x *= scale, y *= scale;
    const real length = square_root(real_part(times(x, conjugated(x)) + times(y, conjugated(y)))),
               beta = signbit(real_part(x)) ? length : -length;
    q[0] = x / beta, q[1] = y / beta;
    return beta / scale;
}

/* The usual steps for order 2, where loops and padding would take most of the time. */
static void solve_pair(const struct svd *p, real scale)
{
    scalar q[2][2], right[2], left[2];
    real d[2] = {unit_pair(*at(p->a, 0, 0) * scale, *at(p->a, 1, 0) * scale, q[0])};
    const scalar gap = q[0][0] - 1, x = *at(p->a, 0, 1) * scale, y = *at(p->a, 1, 1) * scale;
    const scalar turn = gap == 0     ? -1
                        : IS_COMPLEX ? times(gap, gap) / real_part(times(gap, conjugated(gap)))
                                     : 1;
    q[1][0] = times(turn, conjugated(q[0][1])), q[1][1] = -times(turn, conjugated(q[0][0]));
    real e = unit_pair(times(q[0][0], conjugated(x)) + times(q[0][1], conjugated(y)), 0, right);
    d[1] = unit_pair(times(times(conjugated(q[1][0]), x) + times(conjugated(q[1][1]), y), *right),
                     0, left);
    real u[2][2] = {{1, 0}, {0, 1}}, v[2][2] = {{1, 0}, {0, 1}};
    real_kernels()->iterate_bidiagonal(2, d, &e, false,
                                       &(struct basis){u[0], 2, p->u.data ? 2 : 0, 1, 1},
                                       &(struct basis){v[0], 2, p->vt.data ? 2 : 0, 1, 1});
    for (int j = 0; j < 2; j++) {
        const int from = j ^ (d[1] > d[0]);
        p->values[j] = d[from];
        for (int i = 0; p->u.data && i < 2; i++)
            *at(p->u, i, j) = q[0][i] * u[from][0] + times(q[1][i], *left) * u[from][1];
        if (p->vt.data)
            *at(p->vt, j, 0) = v[from][0], *at(p->vt, j, 1) = conjugated(*right) * v[from][1];
    }
}

INLINE void lay_out(struct tall *t, struct arena *arena, const struct svd *p)
{
    const bool wide = p->a.m < p->a.n;
    const struct dense right = wide ? p->u : p->vt, left = wide ? p->vt : p->u;
    lay_out_tall(t, arena, p->a, p->u.data != p->a.data,
                 min(p->a.m, p->a.n) * (!!right.data + !!left.data) / 2);
    lay_out_condensed(&t->condensed, arena, right.data, left.data,
                      right.data && right.data != t->qr.data ? right : left);
}

enum ending TYPED(mopa_svd)(struct context *context, const struct svd *p)
{
    const real largest = largest_of(p->a), scale = scale_for(largest);
    enum ending ending = ending_for(largest);
    if (ending == SOLVED && p->a.m == 2 && p->a.n == 2) {
        solve_pair(p, scale);
    } else if (ending == SOLVED) {
        struct tall t = {0};
        struct arena arena = arena_over(p->spare);
        struct memory memory;
        lay_out(&t, &arena, p);
        const bool roomy = provide(context, &arena, &memory);
        if (roomy) lay_out(&t, &arena, p);
        if (roomy ? !solve_in_memory(context, p, &t, largest) : !solve_in_place(p, scale))
            ending = NOT_CONVERGED;
        mopa_release(memory.held);
    }
    finish_values(p, ending, scale);
    if (ending != SOLVED) fill_matrix(p->u, (real)NAN), fill_matrix(p->vt, (real)NAN);
    return ending;
}
