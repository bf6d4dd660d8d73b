/* The micro-kernels: loops over the depth that add outer products to a micro-tile of tiles. One
 * source serves every grid of tiles, and operands packed or in place. */
#include "units/sme/pacing.h"
#include "units/sme/stages.h"

/* Inlined without being pruned, the loops would take megabytes of code and of stack. */
#if !defined(__OPTIMIZE__)
#undef INLINE
#define INLINE static inline
#endif

/* Where a micro-tile reads an operand: a depth step's vectors are adjacent, unless they are in
 * different panels of B. */
struct reader {
    const real *at;
    ptrdiff_t step;
    ptrdiff_t count; /* rows or columns from here to the edge of the block */
    ptrdiff_t ahead; /* the offset to prefetch at, or 0 if it has been read before */
};

struct loop {
    struct reader a, b;
    ptrdiff_t b_panel[4]; /* offsets; past the last panel of B, its first is read again */
    ptrdiff_t depth;
    struct pacing pacing;
    struct reader next_a; /* in add_packing(): the source of A's next panel */
    real *next_panel;
};

INLINE void start_reader(struct reader *reader, const struct operand *operand, bool in_place,
                         ptrdiff_t index, ptrdiff_t count, ptrdiff_t depth, ptrdiff_t span,
                         bool unread) STREAMING
{
    const struct view *view = &operand->view;
    const struct panels *panels = &operand->panels;
    reader->count = count - index;
    if (in_place) {
        reader->step = view->step;
        reader->at = (const real *)view->data + index * view->stride;
        reader->ahead = unread ? ahead_in_panels(operand->prefetch, count, span, view->stride,
                                                 depth, view->step)
                               : 0;
    } else {
        reader->step = panels->width;
        reader->at = (const real *)panels->data + index / panels->width * panels->stride +
                     index % panels->width;
        /* What was packed earlier, like a model's weights, may have left the cache. */
        const ptrdiff_t apart = panels->stride / panels->width;
        reader->ahead = unread && panels->packing == PACKED
                            ? ahead_in_panels(operand->prefetch, count, max(span, panels->width),
                                              apart, depth, panels->width)
                            : 0;
    }
}

INLINE void start_loop(struct loop *loop, const struct unit_block *block, ptrdiff_t i, ptrdiff_t j,
                       int mt, int nt) STREAMING
{
    loop->depth = block->k;
    start_reader(&loop->a, &block->a, block->a.panels.packing == IN_PLACE, i, block->m, loop->depth,
                 mt * lanes(), j == 0);
    start_reader(&loop->b, &block->b, block->b.panels.packing == IN_PLACE, j, block->n, loop->depth,
                 nt * lanes(), i == 0);
    UNROLLED
    for (int y = 0; y < 4; y++)
        loop->b_panel[y] = block->b.panels.packing != IN_PLACE && y * lanes() < loop->b.count
                               ? y * block->b.panels.stride
                               : 0;
    start_pacing(&loop->pacing, block->a.prefetcher, 4 * mt * nt);
}

INLINE void prefetch_steps(const struct reader *reader, int vectors) STREAMING
{
    if (reader->ahead) prefetch_four(vectors, reader->at + reader->ahead, reader->step);
}

/* A depth step's vectors are separate variables: GCC copies registers to form a tuple. */
INLINE zreal pick(int index, zreal v0, zreal v1, zreal v2, zreal v3) STREAMING
{
    return index == 0 ? v0 : index == 1 ? v1 : index == 2 ? v2 : v3;
}

INLINE zreal load_part(const real *from, int index, ptrdiff_t count, bool whole) STREAMING
{
    return whole ? svld1_vnum(all_lanes(), from, index) : load_vector(from, index, count);
}

/* Depth step d, which is 1, 2 or 4 adjacent vectors. Lanes past the edge of the block are zero.
 * Knowing that they are `whole` spares SME1 predicates, of which loads can use only eight. */
INLINE void load_step(const struct reader *reader, int d, int vectors, bool whole, zreal *v0,
                      zreal *v1, zreal *v2, zreal *v3) STREAMING
{
    const real *from = reader->at + d * reader->step;
#if IS_SME2
    if (vectors == 4) {
        const zreal4 v = svld1_x4(first_of_four(reader->count), from);
        *v0 = svget4(v, 0), *v1 = svget4(v, 1), *v2 = svget4(v, 2), *v3 = svget4(v, 3);
        return;
    }
    if (vectors == 2) {
        const zreal2 v = svld1_x2(first_of_four(reader->count), from);
        *v0 = *v2 = svget2(v, 0), *v1 = *v3 = svget2(v, 1);
        return;
    }
#endif
    *v0 = load_part(from, 0, reader->count, whole);
    *v1 = vectors > 1 ? load_part(from, 1, reader->count, whole) : *v0;
    *v2 = vectors > 2 ? load_part(from, 2, reader->count, whole) : *v0;
    *v3 = vectors > 2 ? load_part(from, 3, reader->count, whole) : *v0;
}

/* Copies a depth step of A's next panel. The store is slow, and overlaps with outer products only
 * because they do not wait for it, and there are sixteen of them to each. */
INLINE void copy_step(struct loop *loop) STREAMING
{
    struct reader *const from = &loop->next_a;
    if (from->ahead) prefetch_vectors(SPAN, from->at + from->ahead);
    const zreal4 v = load_vectors(SPAN, from->at, from->count);
    if (IS_SME2) store_vectors(SPAN, loop->next_panel, SPAN * lanes(), v, 0);
    UNROLLED
    for (int q = 0; q < SPAN; q++)
        if (!IS_SME2) svst1_vnum(all_lanes(), loop->next_panel, q, vector_of(v, q));
    from->at = opaque(from->at + from->step);
    loop->next_panel += SPAN * lanes();
    OPAQUE(loop->next_panel);
}

/* The next four depth steps of panel y of B, if `wanted`. */
INLINE zreal4 load_panel(const struct loop *loop, int y, bool wanted) STREAMING
{
#if IS_SME2
    if (wanted) return svld1_x4(svptrue_c8(), loop->b.at + loop->b_panel[y]);
#endif
    return (void)loop, (void)y, (void)wanted, REAL(svundef4)();
}

/* One or four depth steps. */
INLINE void add_steps(struct loop *loop, int steps, int mt, int nt, bool packs_a, bool packed_b,
                      bool subtract) STREAMING
{
    const bool at_once = IS_SME2 && packed_b && steps == 4;
    const zreal4 p0 = load_panel(loop, 0, at_once), p1 = load_panel(loop, 1, at_once && nt > 1);
    const zreal4 p2 = load_panel(loop, 2, at_once && nt > 2);
    const zreal4 p3 = load_panel(loop, 3, at_once && nt > 2);
    UNROLLED
    for (int d = 0; d < steps; d++) {
        zreal a0, a1, a2, a3, b0 = vector_of(p0, d), b1 = vector_of(p1, d), b2 = vector_of(p2, d),
                              b3 = vector_of(p3, d);
        load_step(&loop->a, d, mt, packs_a, &a0, &a1, &a2, &a3);
        if (packs_a && d % (4 / nt) == 0) copy_step(loop);
        if (!packed_b) load_step(&loop->b, d, nt, false, &b0, &b1, &b2, &b3);
        UNROLLED
        for (int y = 0; y < nt; y++) {
            const zreal b = packed_b && !at_once
                                ? svld1_vnum(all_lanes(), opaque(loop->b.at + loop->b_panel[y]), d)
                                : pick(y, b0, b1, b2, b3);
            /* A tile takes an outer product only every fourth cycle, so a small grid uses all four.
             */
            UNROLLED
            for (int x = 0; x < mt; x++)
                outer_product(d * mt * nt % 4 + y * mt + x, subtract, pick(x, a0, a1, a2, a3), b);
        }
    }

    loop->a.at = opaque(loop->a.at + steps * loop->a.step);
    loop->b.at = opaque(loop->b.at + steps * loop->b.step);
}

INLINE void run_loop(struct loop *loop, int mt, int nt, bool packs_a, bool packed_b, bool subtract)
    STREAMING
{
    for (ptrdiff_t left = loop->depth / 4; left > 0; left--) {
        keep_pace(&loop->pacing);
        prefetch_steps(&loop->a, mt);
        if (!packed_b) prefetch_steps(&loop->b, nt);
        UNROLLED
        for (int y = 0; y < nt; y++)
            if (packed_b && loop->b.ahead)
                prefetch_vectors(4, loop->b.at + loop->b.ahead + loop->b_panel[y]);
        add_steps(loop, 4, mt, nt, packs_a, packed_b, subtract);
    }
    for (ptrdiff_t left = loop->depth % 4; left > 0; left--)
        add_steps(loop, 1, mt, nt, false, packed_b, subtract);
}

INLINE void run_grid(const struct unit_block *block, struct loop *loop, int mt, int nt,
                     bool packs_a) STREAMING
{
    /* In the wider panels of A, a depth step lies as it does in place. */
    if (block->b.panels.packing != IN_PLACE && block->b.panels.width == lanes()) {
        if (block->subtract)
            run_loop(loop, mt, nt, packs_a, true, true);
        else
            run_loop(loop, mt, nt, packs_a, true, false);
    } else if (block->subtract) {
        run_loop(loop, mt, nt, packs_a, false, true);
    } else {
        run_loop(loop, mt, nt, packs_a, false, false);
    }
}

void add_products(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt)
    STREAMING
{
    struct loop loop;
    start_loop(&loop, block, i, j, mt, nt);
    if (IS_DOUBLE && mt == 4 && nt == 2)
        run_grid(block, &loop, 4, 2, false);
    else if (mt == 4)
        run_grid(block, &loop, 4, 1, false);
    else if (mt == 2 && nt == 2)
        run_grid(block, &loop, 2, 2, false);
    else if (mt == 2)
        run_grid(block, &loop, 2, 1, false);
    else if (nt == 4)
        run_grid(block, &loop, 1, 4, false);
    else if (nt == 2)
        run_grid(block, &loop, 1, 2, false);
    else
        run_grid(block, &loop, 1, 1, false);
    end_pacing(&loop.pacing, block->a.prefetcher);
}

void add_packing(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, ptrdiff_t l) STREAMING
{
    const struct operand *a = &block->a;
    const ptrdiff_t width = SPAN * lanes(), next = i + width;
    struct loop loop;
    start_loop(&loop, block, i, j, SPAN, TILES / SPAN);
    loop.a.step = loop.a.count = width, loop.a.ahead = 0; /* as constants, they need no register */
    loop.next_a.at = (const real *)a->view.data + next + l * a->view.step;
    loop.next_a.step = a->view.step;
    loop.next_a.count = block->m - next;
    loop.next_a.ahead = ahead_in_panels(a->prefetch, loop.next_a.count, width, 1, 0, 0);
    loop.next_panel = (real *)a->panels.data + next / width * a->panels.stride + l * width;
    run_grid(block, &loop, SPAN, TILES / SPAN, true);
    end_pacing(&loop.pacing, a->prefetcher);
}
