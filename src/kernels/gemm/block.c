/* The GEMM kernel of one SIMD instruction set for one type: it packs a block, and runs the
 * micro-kernel over it in the schedule's order. */
#include "kernels/gemm/entries.h"
#include "threading/limits.h"

/* Turns `x` into a view of the operand's first panel. */
INLINE struct paneling paneling_of(struct view *x, const struct panels *panels, ptrdiff_t width)
{
    if (panels->packing == IN_PLACE) return (struct paneling){width, width * x->stride};
    *x = (struct view){panels->data, 1, panels->width};
    return (struct paneling){panels->width, panels->stride / REALS};
}

/* B is prefetched a tile ahead, or several if a tile's columns are less than a cache line. */
static void stream_b(const struct gemm *g, struct paneling b, struct sweep *s)
{
    const ptrdiff_t tiles = g->b.step == 1 ? 1 : 8, columns = tiles * b.width;
    s->prefetch.pattern = pattern_in(g->b, columns, g->k, SIZE, tiles * g->k);
    for (ptrdiff_t j = 0; j < g->n; j += columns) {
        const scalar *panel = (const scalar *)g->b.data + j * g->b.stride;
        start_prefetch(&s->prefetch, panel + columns * g->b.stride);
        run_tiles(g, g->a.data, panel, (scalar *)g->c + j * g->ldc, g->m, min(columns, g->n - j),
                  s);
    }
}

/* Each panel prefetches the next while it meets B. Whole panels do so in every step where streaming
 * tiles lose nothing by their plain steps, and a single tile then only keeps a little ahead. */
static void sweep_across(const struct gemm *g, struct paneling a, struct sweep *s, bool fetch_a)
{
    enum { LEAD_BYTES = 2 << 10 };
    const ptrdiff_t tiles = ceil_div(g->n, TILE_COLUMNS);
    const bool streams = fetch_a && SEGMENTS > 1 && a.width == TILE_ROWS,
               bursts = fetch_a && !streams && tiles > 1;
    if (bursts) s->prefetch.pattern = pattern_in(g->a, a.width, g->k, SIZE, tiles * g->k);
    if (streams) s->pace = ceil_div(TILE_ROWS * SIZE, tiles), s->skip = s->pace * g->k;
    const scalar *panel = g->a.data;
    for (ptrdiff_t i = 0; i < g->m; i += a.width, panel += a.stride) {
        const ptrdiff_t rows = min(a.width, g->m - i);
        if (bursts) start_prefetch(&s->prefetch, panel + a.stride);
        if (streams && rows == TILE_ROWS)
            run_streaming(g, panel, (scalar *)g->c + i, s,
                          tiles > 1 ? a.stride * SIZE : LEAD_BYTES);
        else
            run_tiles(g, panel, g->b.data, (scalar *)g->c + i, rows, g->n, s);
    }
}

/* The next block of A is prefetched while this one is multiplied. */
static void sweep_down(const struct block *block, const struct gemm *g, struct paneling a,
                       struct paneling b, struct sweep *s)
{
    const struct product *p = &block->product, *next = block->next;
    if (block->schedule.prefetch == PREFETCH_A && next) {
        const struct gemm *x = &next->gemm;
        const bool packed = p->a_panels.packing == PACKED;
        const ptrdiff_t steps = ceil_div(g->m, a.width) * ceil_div(g->n, TILE_COLUMNS) * g->k;
        s->prefetch.pattern = packed ? pattern_of(ceil_div(x->m, a.width), a.width * x->k * SIZE,
                                                  a.stride * SIZE, steps)
                                     : pattern_in(x->a, x->m, x->k, SIZE, steps);
        start_prefetch(&s->prefetch, packed ? next->a_panels.data : x->a.data);
    }
    /* Shallow tiles go down C faster than prefetching could help, sooner so if it is in L2. */
    s->fetch_c = g->k > (g->m * g->n * SIZE > mopa_this_cpu.l2 / 4 * 3 ? 2 : 32);
    VARIANT(mopa_sweep_down)(g, a, b, p->c_triangle, s, block->schedule.prefetch == PREFETCH_B);
}

/* In A A', a block that holds all of A can read B from A's panels. With little depth,
 * the narrower tiles that those make would cost more than packing B. */
static bool b_is_a(const struct block *block)
{
    const struct product *p = &block->product;
    const struct view *a = &p->gemm.a, *b = &p->gemm.b;
    return p->a_panels.packing == PACK_NOW && p->b_panels.packing == PACK_NOW &&
           a->data == b->data && a->stride == b->stride && a->step == b->step &&
           p->gemm.n <= p->gemm.m && p->gemm.k > 3 && p->a_form.structure == GENERAL &&
           p->b_form.structure == GENERAL &&
           !(block->next && block->next->b_panels.packing == PACKED);
}

static unsigned run_block(const struct block *block)
{
    const struct product *p = &block->product;
    const struct panels *a = &p->a_panels, *b = b_is_a(block) ? a : &p->b_panels;
    if (a->packing == PACK_NOW) REAL_VARIANT(mopa_pack)(p, SIDE_A);
    if (b->packing == PACK_NOW && b != a) REAL_VARIANT(mopa_pack)(p, SIDE_B);
    struct gemm g = p->gemm;
    const struct paneling rows = paneling_of(&g.a, a, TILE_ROWS),
                          columns = paneling_of(&g.b, b, b->width);
    const bool fetch_a = block->schedule.prefetch == PREFETCH_A;
    unsigned path = (a->packing == IN_PLACE ? PATH_A_IN_PLACE : PATH_A_PACKED) |
                    (b->packing == IN_PLACE ? PATH_B_IN_PLACE : PATH_B_PACKED) |
                    (b == a ? PATH_ONE_PACKING : 0U);
    struct sweep s;
    start_sweep(&s, p, !block->schedule.fixed_tiles);
    switch (block->schedule.order) {
    case ORDER_DOWN: sweep_down(block, &g, rows, columns, &s); break;
    case ORDER_ACROSS: sweep_across(&g, rows, &s, fetch_a); break;
    case ORDER_STREAM_A: sweep_strips(&g, &s, fetch_a); break;
    case ORDER_STREAM_B: stream_b(&g, columns, &s); break;
    case ORDER_DOTS: /* whose panels have width 1: each is a row, contiguous along the depth */
        if (a->packing != IN_PLACE) g.a.stride = rows.stride;
        if (b->packing != IN_PLACE) g.b.stride = columns.stride;
        s.streams = block->schedule.prefetch;
        path |= VARIANT(mopa_dots)(&g, p->c_triangle, &s);
    }
    return s.prefetch.ran ? path | PATH_PREFETCH : path;
}

/* A pre-packed B serves as A if its partner has few rows and the product is flipped, so its panels
 * are A's. Where those would make narrow tiles, or tiles load B by vectors, they are a multiple of
 * NR that fills more than a vector. */
static struct panels layout(enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width =
        side == SIDE_A || (SEGMENTS > 1 && TILE_ROWS > 2 * (ptrdiff_t)TILE_COLUMNS)
            ? TILE_ROWS
            : round_up(VECTOR_ROWS * 3 / 2, TILE_COLUMNS);
    return (struct panels){PACK_NOW, NULL, width, width * depth * REALS, .interleaved = true};
}

const struct gemm_kernel VARIANT(mopa_gemm) = {
    .lanes = VECTOR_ROWS,
    .tile_rows = TILE_ROWS,
    .tile_columns = TILE_COLUMNS,
#if !IS_COMPLEX
    .direct = VARIANT(mopa_direct),
    .direct_batch = VARIANT(mopa_direct_batch),
#endif
    .small = VARIANT(mopa_small),
    .plan = mopa_plan_simd,
    .thread_limit = mopa_thread_limit,
    .layout = layout,
    .block = run_block,
    .pack = REAL_VARIANT(mopa_pack),
    .transpose = TRANSPOSE,
};
