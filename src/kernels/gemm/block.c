/* One block of a planned product: packing, and the order of its tiles. */
#include "kernels/gemm/entries.h"

/* Turns `x` into a view of the operand's first panel. */
INLINE struct walk walk_of(struct view *x, const struct panels *panels, ptrdiff_t width)
{
    if (panels->packing == IN_PLACE) return (struct walk){width, width * x->stride};
    *x = (struct view){panels->data, 1, panels->width};
    return (struct walk){panels->width, panels->stride / REALS};
}

/* Few rows against a B from far away, which is prefetched some tiles ahead. */
static void sweep_far_b(const struct gemm *g, struct walk b, struct sweep *s)
{
    const ptrdiff_t tiles = g->b.step == 1 ? 1 : 8, columns = tiles * b.width;
    s->prefetch.region = region_in(g->b, columns, g->k, SIZE, tiles * g->k);
    for (ptrdiff_t j = 0; j < g->n; j += columns) {
        const scalar *panel = (const scalar *)g->b.data + j * g->b.stride;
        aim(&s->prefetch, panel + columns * g->b.stride);
        run_tiles(g, g->a.data, panel, (scalar *)g->c + j * g->ldc, g->m, min(columns, g->n - j),
                  s);
    }
}

/* A few columns use a packed panel faster than one stream can bring it from memory, so its depth is
 * read as several sections side by side. Their length is odd, to spread them over the cache. */
static void stream_panel(const struct gemm *g, const scalar *a, scalar *c, ptrdiff_t rows,
                         struct sweep *s)
{
    enum { SECTIONS = 8, LEAD_BYTES = 4 * SHORTEST_LINE };
    const ptrdiff_t length = g->k / SECTIONS - (g->k / SECTIONS + 15) % 32,
                    done = length * SECTIONS;
    struct gemm piece = *g;
    piece.k = done;
    piece.a.step *= length;
    piece.b.step *= length;
    s->stream = (struct stream){LEAD_BYTES, SECTIONS, (1 - done) * g->a.step * SIZE,
                                (1 - done) * g->b.step * SIZE};
    stream_tiles(&piece, a, g->b.data, c, rows, g->n, s);
    if (done == g->k) return;
    piece = *g;
    piece.k -= done;
    const struct saved_beta beta = replace_beta(&piece, s, 1);
    run_tiles(&piece, a + done * g->a.step, (const scalar *)g->b.data + done * g->b.step, c, rows,
              g->n, s);
    restore_beta(&piece, s, &beta);
}

/* Where B or C is small, each packed panel of A is swept across all of B. */
static void sweep_across(const struct gemm *g, struct walk a, struct sweep *s, struct hints hints)
{
    const bool streams = hints.a_streams && g->k >= 256;
    const bool a_far = hints.a_far && g->n > TILE_COLUMNS; /* or the hardware keeps up */
    const scalar *panel = g->a.data;
    if (a_far)
        s->prefetch.region =
            region_in(g->a, a.width, g->k, SIZE, ceil_div(g->n, TILE_COLUMNS) * g->k);
    for (ptrdiff_t i = 0; i < g->m; i += a.width, panel += a.hop) {
        const ptrdiff_t rows = min(a.width, g->m - i);
        if (a_far) aim(&s->prefetch, panel + a.hop);
        if (streams && rows >= VECTOR_ROWS)
            stream_panel(g, panel, (scalar *)g->c + i, rows, s);
        else
            run_tiles(g, panel, g->b.data, (scalar *)g->c + i, rows, g->n, s);
    }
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

static unsigned outer_block(const struct block *block, struct gemm *g,
                            const struct panels *b_panels, struct sweep *s)
{
    const struct product *p = &block->product;
    const struct hints hints = block->hints;
    const struct walk a = walk_of(&g->a, &p->a_panels, TILE_ROWS);
    const struct walk b = walk_of(&g->b, b_panels, b_panels->width);
    if (p->c_triangle.uplo == WHOLE && b_panels->packing == IN_PLACE) {
        if (g->m <= a.width && hints.b_far && !hints.a_streams) {
            sweep_far_b(g, b, s);
            return 0;
        }
        if (p->a_panels.packing == IN_PLACE)
            return VARIANT(mopa_strips)(g, s, hints.a_far) & PATH_A_PACKED;
        if (g->m <= a.width || hints.across) {
            sweep_across(g, a, s, hints);
            return 0;
        }
    }
    /* The next block of a pre-packed A arrives while this one is multiplied. */
    const bool fetches_a = hints.a_far && block->next && p->a_panels.packing == PACKED;
    if (fetches_a) {
        const struct gemm *next = &block->next->gemm;
        const ptrdiff_t tiles = ceil_div(g->m, a.width) * ceil_div(g->n, TILE_COLUMNS);
        s->prefetch.region = region_of(ceil_div(next->m, a.width), a.width * next->k * SIZE,
                                       a.hop * SIZE, tiles * g->k);
        aim(&s->prefetch, block->next->a_panels.data);
    }
    s->fetch_c = g->k > 2; /* or the tiles go down C faster than prefetching could help */
    VARIANT(mopa_sweep_down)(g, a, b, p->c_triangle, s, hints.b_far && !fetches_a);
    return 0;
}

unsigned VARIANT(mopa_block)(const struct block *block)
{
    const struct product *p = &block->product;
    const struct panels *a = &p->a_panels, *b = b_is_a(block) ? a : &p->b_panels;
    if (a->packing == PACK_NOW) REAL_VARIANT(mopa_pack)(p, SIDE_A);
    if (b->packing == PACK_NOW && b != a) REAL_VARIANT(mopa_pack)(p, SIDE_B);
    struct gemm g = p->gemm;
    struct sweep s;
    start_sweep(&s, p, !block->hints.one_tile_wide);
    unsigned path = b->packing == IN_PLACE ? PATH_B_IN_PLACE : PATH_B_PACKED;
    if (block->hints.dots) {
        /* A panel of width 1 is a row that runs along the depth. */
        if (a->packing != IN_PLACE) g.a = (struct view){a->data, a->stride / REALS, 1};
        if (b->packing != IN_PLACE) g.b = (struct view){b->data, b->stride / REALS, 1};
        path |= VARIANT(mopa_dots)(&g, p->c_triangle, &s);
    } else {
        path |= outer_block(block, &g, b, &s);
    }
    if (b == a) path |= PATH_ONE_PACKING;
    if (s.prefetch.ran) path |= PATH_PREFETCH;
    return path |
           (a->packing != IN_PLACE || path & PATH_A_PACKED ? PATH_A_PACKED : PATH_A_IN_PLACE);
}
