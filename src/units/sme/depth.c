/* The depth loops. One source serves every grid of tiles, and operands packed or in place. */
#include "units/sme/loop.h"

INLINE void prefetch_steps(const struct reader *reader, ptrdiff_t offset, int vectors) STREAMING
{
    if (reader->ahead) prefetch_four(vectors, reader->at + reader->ahead + offset, reader->step);
}

/* A depth step's vectors are separate variables: GCC copies registers to form a tuple. */
INLINE zreal pick(int index, zreal v0, zreal v1, zreal v2, zreal v3) STREAMING
{
    return index == 0 ? v0 : index == 1 ? v1 : index == 2 ? v2 : v3;
}

/* Depth step d, which is 1, 2 or 4 adjacent vectors. Lanes past the edge of the block are zero. */
INLINE void load_step(const struct reader *reader, int d, int vectors, zreal *v0, zreal *v1,
                      zreal *v2, zreal *v3) STREAMING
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
    *v0 = load_vector(from, 0, reader->count);
    *v1 = vectors > 1 ? load_vector(from, 1, reader->count) : *v0;
    *v2 = vectors > 2 ? load_vector(from, 2, reader->count) : *v0;
    *v3 = vectors > 2 ? load_vector(from, 3, reader->count) : *v0;
}

/* The same for four vectors of A, which it also stores in their panel. */
INLINE void copy_step(struct loop *loop, int d, zreal *v0, zreal *v1, zreal *v2, zreal *v3)
    STREAMING
{
    const zreal4 v = load_vectors(4, loop->a.at + d * loop->a.step, loop->a.count);
    real *const to = loop->a_panel;
    loop->a_panel += 4 * lanes();
    __asm__("" : "+r"(loop->a_panel)); /* as opaque() */
#if IS_SME2
    svst1(svptrue_c8(), to, v);
#else
    UNROLLED
    for (int q = 0; q < 4; q++) svst1_vnum(all_lanes(), to, q, vector_of(v, q));
#endif
    *v0 = svget4(v, 0), *v1 = svget4(v, 1), *v2 = svget4(v, 2), *v3 = svget4(v, 3);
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
        if (packs_a)
            copy_step(loop, d, &a0, &a1, &a2, &a3);
        else
            load_step(&loop->a, d, mt, &a0, &a1, &a2, &a3);
        if (!packed_b) load_step(&loop->b, d, nt, &b0, &b1, &b2, &b3);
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
        keep_pace(loop, 4);
        prefetch_steps(&loop->a, 0, mt);
        UNROLLED
        for (int y = 0; y < (packed_b ? nt : 1); y++)
            prefetch_steps(&loop->b, loop->b_panel[y], packed_b ? 1 : nt);
        add_steps(loop, 4, mt, nt, packs_a, packed_b, subtract);
    }
    for (ptrdiff_t left = loop->depth % 4; left > 0; left--)
        add_steps(loop, 1, mt, nt, packs_a, packed_b, subtract);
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
    start_loop(&loop, block, i, j, mt, nt, false);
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
    end_loop(&loop, block);
}

void add_packing(const struct unit_block *block, ptrdiff_t i) STREAMING
{
    struct loop loop;
    start_loop(&loop, block, i, 0, SPAN, TILES / SPAN, true);
    loop.a_panel = (real *)block->a.panels.data + i / (SPAN * lanes()) * block->a.panels.stride;
    run_grid(block, &loop, SPAN, TILES / SPAN, true);
    end_loop(&loop, block);
}
