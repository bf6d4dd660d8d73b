/* trmm and trsm with a vector of right-hand sides in each register. A strip of them stays in L1
 * while the triangle passes, a few rows at a time, whose sums are a tile as large as GEMM's. */
#include "kernels/triangles/leaf.h"

#include "config/tuning.h"
#include "cpu/cache.h"
#include "kernels/triangles/leaf_tile.h"
#include "threading/limits.h"
#include "threading/workspace.h"

/* The longest strip, which lives on the stack. */
enum { LARGEST_ORDER = VECTOR_BYTES > 32 ? 128 : 256 };

/* Up to this order, the triangle stays in L1 beside a strip. */
enum { SMALL_ORDER = 64 / REALS };

/* Strips are independent, so one's chain of divisions overlaps with the next one's. */
INLINE void finish_rows(const struct lower_leaf *w, struct triangle_rows t, ptrdiff_t first,
                        int rows, int vectors, bool solve)
{
    real *x = w->x.at + first * w->x.next, *saved = w->saved.at;
    ROLLED
    for (ptrdiff_t left = w->strips; left > 0; left--, x += w->x.apart, saved += w->saved.apart) {
        OPAQUE(t.at);
        OPAQUE(x);
        OPAQUE(saved);
        finish_tile(w, t, x, saved, first, rows, vectors, solve);
    }
}

/* Copies what a tile reads of the rows from `first` on. Rows keep their order in memory. */
static NOINLINE void pack_rows(struct triangle_rows to, struct triangle_rows from, ptrdiff_t first,
                               bool unit)
{
    enum { BYTES = sizeof(scalar) };
    real *panel = (real *)to.at;
    const ptrdiff_t lowest = min(to.stride, 0) * (ROWS - 1);
    if (from.stride == to.stride) {
        for (ptrdiff_t l = 0; l < first; l++, panel += SUMS, from.at += from.step)
            __builtin_memcpy(panel + lowest, from.at + lowest, ROWS * BYTES);
    } else {
        for (ptrdiff_t l = 0; l < first; l++, panel += SUMS, from.at += from.step) {
            UNROLLED
            for (ptrdiff_t r = 0; r < ROWS; r++)
                __builtin_memcpy(panel + r * to.stride, from.at + r * from.stride, BYTES);
        }
    }
    for (ptrdiff_t l = 0; l < ROWS; l++, panel += SUMS, from.at += from.step)
        for (ptrdiff_t r = l + unit; r < ROWS; r++)
            __builtin_memcpy(panel + r * to.stride, from.at + r * from.stride, BYTES);
}

/* From the left, a tile's share of the next strip. From the right, the next tile's lines: they may
 * all fall in a few sets of the cache, and would not last longer there. */
INLINE void prefetch_share(const struct lower_leaf *w, ptrdiff_t done)
{
    enum { COLUMNS = LINE_LANES / REALS, LINE = SHORTEST_LINE / sizeof(real) };
    for (ptrdiff_t l = done; l < done + ROWS; l++) {
        const real *at = w->left ? w->ahead + l % COLUMNS * w->ld + l / COLUMNS * LINE_LANES
                                 : w->x.at + (w->singles + l + ROWS) * w->x.next;
        if (!w->left) __builtin_prefetch(at);
        UNROLLED
        for (int i = LINE - 1; i < LINE_LANES; i += LINE) __builtin_prefetch(at + i, 0, 2);
    }
}

/* The reals in the panels of the tiles above row `first`. */
INLINE ptrdiff_t panels_before(ptrdiff_t first, ptrdiff_t singles)
{
    return (first - singles) * (first + singles + ROWS) / 2 * REALS;
}

INLINE struct triangle_rows rows_from(const struct lower_leaf *w, ptrdiff_t first)
{
    return (struct triangle_rows){w->t.at + first * w->t.stride, w->t.stride, w->t.step};
}

/* A product that has its results and its saved lines in one place must start from the last. */
INLINE void finish_lines(const struct lower_leaf *w, int vectors, bool solve)
{
    const bool forwards = solve || w->x.at != w->saved.at;
    for (ptrdiff_t i = 0; forwards && i < w->singles; i++)
        finish_rows(w, rows_from(w, i), i, 1, vectors, solve);
    for (ptrdiff_t done = 0; done < w->order - w->singles; done += ROWS) {
        const ptrdiff_t first = forwards ? w->singles + done : w->order - done - ROWS;
        struct triangle_rows t = rows_from(w, first);
        if (w->panels) {
            const real *const panel = w->panels + panels_before(first, w->singles);
            const struct triangle_rows packed =
                t.stride > 0 ? (struct triangle_rows){panel, REALS, SUMS}
                             : (struct triangle_rows){panel + SUMS - REALS, -REALS, SUMS};
            if (!w->packed) pack_rows(packed, t, first, w->unit);
            t = packed;
        }
        if (w->ahead) prefetch_share(w, done);
        finish_rows(w, t, first, ROWS, vectors, solve);
    }
    for (ptrdiff_t i = w->singles - 1; !forwards && i >= 0; i--)
        finish_rows(w, rows_from(w, i), i, 1, vectors, false);
}

#define FINISHER(name, vectors, solve)                                                             \
    static NOINLINE void name(const struct lower_leaf *w) { finish_lines(w, vectors, solve); }
FINISHER(multiply_one, 1, false)
FINISHER(solve_one, 1, true)
FINISHER(multiply_two, 2, false)
FINISHER(solve_two, 2, true)
FINISHER(multiply_all, VECTORS, false)
FINISHER(solve_all, VECTORS, true)

INLINE void finish_strip(const struct lower_leaf *w, ptrdiff_t vectors, bool solve)
{
    if (vectors == 1)
        (solve ? solve_one : multiply_one)(w);
    else if (vectors < VECTORS)
        (solve ? solve_two : multiply_two)(w);
    else
        (solve ? solve_all : multiply_all)(w);
}

static NOINLINE void load_strips(real *strips, real *x, const struct lower_leaf *w, ptrdiff_t count)
{
    copy_strips(strips, x, w->ld, w->order, count, w->left, false);
}

static NOINLINE void store_strips(real *strips, real *x, const struct lower_leaf *w,
                                  ptrdiff_t count)
{
    copy_strips(strips, x, w->ld, w->order, count, w->left, true);
}

INLINE bool prepare_pivots(const struct lower_leaf *w, struct pivot *pivots)
{
    for (ptrdiff_t i = 0; i < w->order; i++) {
        const scalar d = element_at(w->t.at + i * (w->t.stride + w->t.step), w->conjugate);
        if (imag_part(d) != 0 && !is_moderate(d)) return false;
        pivots[i] = pivot_of(d);
    }
    return true;
}

/* Each strip reads the triangle again. Packing it costs about as much as a strip, and gains most
 * where a tile would take a new cache line for each step. */
INLINE bool should_pack(const struct leaf *leaf)
{
    const ptrdiff_t strips = leaf->count * REALS / LINE_LANES;
    if (strips < 3) return false;
    const ptrdiff_t pitch = max(leaf->t.stride, leaf->t.step) * (ptrdiff_t)sizeof(scalar);
    return is_crowded(&mopa_this_cpu, pitch, leaf->order) ||
           (leaf->order > SMALL_ORDER && strips >= (leaf->t.stride == 1 ? 8 : 24));
}

static unsigned run(const struct leaf *leaf)
{
    _Alignas(SHORTEST_LINE) real strip[LARGEST_ORDER * LINE_LANES];
    struct pivot pivots[IS_COMPLEX ? LARGEST_ORDER : 1];
    const ptrdiff_t order = leaf->order, ld = leaf->ld * REALS;
    const ptrdiff_t way = leaf->lower ? 1 : -1, start = leaf->lower ? 0 : order - 1;
    const ptrdiff_t stride = leaf->t.stride * REALS, step = leaf->t.step * REALS;
    struct lower_leaf w; /* an initialiser would clear it first, and be a tenth of a tiny call */
    w.t.at = (const real *)leaf->t.data + start * (stride + step);
    w.t.stride = way * stride, w.t.step = way * step;
    w.saved =
        (struct strip_lines){strip + start * LINE_LANES, way * LINE_LANES, order * LINE_LANES};
    w.order = order, w.singles = order % ROWS, w.pivots = pivots, w.ld = ld;
    w.left = leaf->left && leaf->ld > 1; /* or the vectors are one contiguous row */
    w.unit = leaf->unit, w.conjugate = leaf->conjugate, w.packed = false;
    if (IS_COMPLEX && leaf->solve && !leaf->unit && !prepare_pivots(&w, pivots))
        w.pivots = NULL, w.singles = order;
    w.panels = should_pack(leaf)
                   ? mopa_workspace(panels_before(order, w.singles) * (ptrdiff_t)sizeof(real))
                   : NULL;
    w.alpha = (real)leaf->alpha, w.alpha_imag = (real)leaf->alpha_imag;
    w.rotated = IS_COMPLEX && w.alpha_imag != 0, w.scaled = w.rotated || w.alpha != 1;
    const ptrdiff_t apart = w.left ? ld : REALS;
    /* Short strips go together, as many as take up to half of `strip`. */
    const ptrdiff_t together = order <= 4 ? 16 : order <= 16 ? 8 : order <= 32 ? 4 : 1;
    real *x = leaf->x;
    for (ptrdiff_t rest = leaf->count, count; rest > 0; rest -= count, x += count * apart) {
        const ptrdiff_t vectors = rest > (VECTORS - 1) * WIDTH ? VECTORS : 1 + (rest > WIDTH);
        w.strips = clamp(rest / (VECTORS * WIDTH), 1, together);
        count = min(rest, w.strips * vectors * WIDTH);
        const bool copied = w.left || count < vectors * WIDTH;
        w.x.at = copied ? w.saved.at : x + start * ld;
        w.x.next = way * (copied ? LINE_LANES : ld);
        w.x.apart = copied ? order * LINE_LANES : LINE_LANES;
        w.ahead = together == 1 && count < rest ? x + count * apart : NULL;
        if (copied) load_strips(strip, x, &w, count);
        finish_strip(&w, vectors, leaf->solve);
        if (copied) store_strips(strip, x, &w, count);
        w.packed = true;
    }
    if (!w.panels) return PATH_LEAF;
    mopa_release(w.panels);
    return PATH_LEAF | PATH_A_PACKED;
}

/* So few would leave most lanes idle. Each must be long enough to be worth a call of its own, and
 * find the triangle still in a cache. */
INLINE bool has_few_vectors(const struct leaf *leaf)
{
    enum { MOST = IS_COMPLEX ? 3 : 2, ORDER_FOR_EACH = 12, CACHED_ORDER = 512 };
    return leaf->count == 1 || (leaf->count <= MOST && leaf->order <= CACHED_ORDER &&
                                leaf->order >= ORDER_FOR_EACH * leaf->count);
}

/* GEMM's lanes can run down T's columns, so it takes most of a large triangle if there are too few
 * vectors to fill the lanes here. */
static struct leaf_plan plan(const struct leaf *leaf)
{
    if (has_few_vectors(leaf)) return (struct leaf_plan){LEAF_BY_VECTORS, 1};
    const ptrdiff_t tuned = min(mopa_tuning.leaf, mopa_tuning.triangle_side / REALS);
    const bool idle = leaf->count < WIDTH && leaf->t.stride == 1;
    const bool whole = leaf->order <= clamp(tuned, 1, idle ? SMALL_ORDER : LARGEST_ORDER);
    return (struct leaf_plan){whole ? LEAF_TAKEN : LEAF_HALVED, LINE_LANES};
}

const struct triangle_kernels VARIANT(mopa_triangles) = {plan, run, mopa_thread_limit, 1 << 18};
