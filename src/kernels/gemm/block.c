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

static void sweep_across(const struct gemm *g, struct paneling a, struct sweep *s, bool fetch_a)
{
    const scalar *panel = g->a.data;
    fetch_a &= g->n > TILE_COLUMNS; /* or the hardware's prefetcher keeps up */
    if (fetch_a)
        s->prefetch.pattern =
            pattern_in(g->a, a.width, g->k, SIZE, ceil_div(g->n, TILE_COLUMNS) * g->k);
    for (ptrdiff_t i = 0; i < g->m; i += a.width, panel += a.stride) {
        if (fetch_a) start_prefetch(&s->prefetch, panel + a.stride);
        run_tiles(g, panel, g->b.data, (scalar *)g->c + i, min(a.width, g->m - i), g->n, s);
    }
}

/* The next block of a pre-packed A is prefetched while this one is multiplied. */
static void sweep_down(const struct block *block, const struct gemm *g, struct paneling a,
                       struct paneling b, struct sweep *s)
{
    const struct product *p = &block->product;
    if (block->schedule.prefetch == PREFETCH_A && block->next && p->a_panels.packing == PACKED) {
        const struct gemm *next = &block->next->gemm;
        const ptrdiff_t tiles = ceil_div(g->m, a.width) * ceil_div(g->n, TILE_COLUMNS);
        s->prefetch.pattern = pattern_of(ceil_div(next->m, a.width), a.width * next->k * SIZE,
                                         a.stride * SIZE, tiles * g->k);
        start_prefetch(&s->prefetch, block->next->a_panels.data);
    }
    s->fetch_c = g->k > 2; /* or the tiles go down C faster than prefetching could help */
    VARIANT(mopa_sweep_down)(g, a, b, p->c_triangle, s, block->schedule.prefetch == PREFETCH_B);
}

/* In A A', a block that holds all of A can read B from A's panels. */
static bool b_is_a(const struct block *block)
{
    const struct product *p = &block->product;
    const struct view *a = &p->gemm.a, *b = &p->gemm.b;
    return p->a_panels.packing == PACK_NOW && p->b_panels.packing == PACK_NOW &&
           a->data == b->data && a->stride == b->stride && a->step == b->step &&
           p->gemm.n <= p->gemm.m && p->a_form.structure == GENERAL &&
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
        path |= VARIANT(mopa_dots)(&g, p->c_triangle, &s);
    }
    return s.prefetch.ran ? path | PATH_PREFETCH : path;
}

/* A pre-packed panel of B is a multiple of NR wide. It also fills more than a vector, since it
 * serves as A if its partner has few rows and the product is flipped. */
static struct panels layout(enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width =
        side == SIDE_A ? TILE_ROWS : round_up(VECTOR_ROWS * 3 / 2, TILE_COLUMNS);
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
