/* ORDER_DOWN, the usual order of tiles: a panel of B stays in L1 while the panels of A pass by. */
#include "kernels/gemm/entries.h"

/* A tile less deep than this is done before its own piece of C can arrive from memory. */
enum { SHORT_DEPTH = 96, TILES_AHEAD = 3 };

/* Every load is as wide as its store. A wider one would wait for the column before to be stored. */
INLINE void add_run(real *c, const real *sum, ptrdiff_t count, const struct factor *beta,
                    bool reads_c)
{
    ROLLED
    for (; count >= LANES; count -= LANES, c += LANES, sum += LANES)
        vec_store(c, reads_c ? plus_scaled(beta, vec_load(c), vec_load(sum)) : vec_load(sum));
    UNROLLED
    for (int i = 1; i < SEGMENTS; i++) {
        if (count < SEGMENT_LANES) break;
        const vec v = reads_c ? plus_scaled(beta, vec_repeat_segment(c), vec_repeat_segment(sum))
                              : vec_repeat_segment(sum);
        __builtin_memcpy(c, &v, 16);
        count -= SEGMENT_LANES, c += SEGMENT_LANES, sum += SEGMENT_LANES;
    }
    UNROLLED
    for (int i = 0; i + REALS < SEGMENT_LANES; i += REALS) {
        if (count <= i) break;
        vec v = load_repeated((const scalar *)(sum + i), 1);
        if (reads_c) v = plus_scaled(beta, load_repeated((const scalar *)(c + i), 1), v);
        store_piece((scalar *)(c + i), v, 1);
    }
}

/* `reads_c` is a constant. */
INLINE void add_columns(scalar *c, ptrdiff_t ldc, const scalar *sums, ptrdiff_t ld,
                        struct extent extent, struct triangle triangle, const struct factor *beta,
                        bool reads_c)
{
    const struct factor factor = *beta; /* which no store to C can change */
    for (ptrdiff_t j = 0; j < extent.columns; j++, c += ldc, sums += ld) {
        const struct range rows = rows_in(triangle, j, extent.rows);
        add_run((real *)(c + rows.from), (const real *)(sums + rows.from),
                (rows.to - rows.from) * REALS, &factor, reads_c);
    }
}

void VARIANT(mopa_add_triangle)(scalar *c, ptrdiff_t ldc, const scalar *sums, ptrdiff_t ld,
                                struct extent extent, struct triangle triangle,
                                const struct factor *beta)
{
    if (beta->is_zero)
        add_columns(c, ldc, sums, ld, extent, triangle, beta, false);
    else
        add_columns(c, ldc, sums, ld, extent, triangle, beta, true);
}

/* Some columns of C, of one tile's width, and the panel of B for them. */
struct tile_column {
    const struct gemm *g;
    struct gemm *stacked; /* a copy for tiles that are summed on the stack */
    const scalar *b;
    scalar *c;
    ptrdiff_t columns;
    struct triangle triangle;
};

/* A tile that the diagonal crosses is summed on the stack, so that the other triangle is not
 * touched, and leaves out the whole vectors that lie there. `meets` counts from its top, row i. */
INLINE void crossing_tile(const struct tile_column *p, const scalar *a, ptrdiff_t i, ptrdiff_t rows,
                          struct range meets, struct sweep *s)
{
    _Alignas(64) scalar sums[MOST_COLUMNS * TILE_ROWS];
    const ptrdiff_t top = max(meets.from, 0) & -VECTOR_ROWS;
    const ptrdiff_t count = min(vectors_for(meets.to) * VECTOR_ROWS, rows) - top;
    const bool fetch_c = s->fetch_c;
    struct saved_beta beta;
    replace_beta(p->stacked, s, 0, &beta);
    s->fetch_c = false;
    run_tiles(p->stacked, a + top, p->b, sums, count, p->columns, s);
    s->fetch_c = fetch_c;
    restore_beta(p->stacked, s, &beta);
    VARIANT(mopa_add_triangle)(p->c + i + top, p->g->ldc, sums, TILE_ROWS,
                               extent_of(count, p->columns), triangle_at(p->triangle, i + top, 0),
                               &beta.factor);
}

INLINE void sweep_column(const struct tile_column *p, struct paneling a, struct sweep *s)
{
    const struct gemm *g = p->g;
    const struct range first = rows_in(p->triangle, 0, g->m);
    const struct range last = rows_in(p->triangle, p->columns - 1, g->m);
    const struct range meets = {first.from, last.to}, inside = {last.from, first.to};
    const bool full = a.width == TILE_ROWS;
    const ptrdiff_t skipped = full ? meets.from / TILE_ROWS : meets.from / a.width;
    const scalar *panel = (const scalar *)g->a.data + skipped * a.stride;
    for (ptrdiff_t i = skipped * a.width; max(i, meets.from) < meets.to;) {
        const ptrdiff_t rows = min(a.width, g->m - i);
        ptrdiff_t tiles = 1;
        if (i < inside.from || i + rows > inside.to) {
            crossing_tile(p, panel, i, rows, (struct range){meets.from - i, meets.to - i}, s);
        } else {
            if (rows == TILE_ROWS) tiles = (inside.to - i) / TILE_ROWS;
            if (tiles > 1 && g->k < SHALLOW && s->prefetch.runs == 0) VARIANT(mopa_tiles)
            [KIND_SHALLOW][p->columns - 1](g, panel, p->b, p->c + i,
                                           extent_of(tiles * rows, p->columns), s);
            else run_tiles(g, panel, p->b, p->c + i, tiles * rows, p->columns, s);
        }
        i += tiles * rows;
        panel += tiles * a.stride;
    }
}

/* The tiles prefetch C as they go down, which leaves the top of each panel. */
INLINE void prefetch_top(const struct tile_column *p, ptrdiff_t rows)
{
    const struct range first = rows_in(p->triangle, p->columns, p->g->m);
    const scalar *c = p->c + p->columns * p->g->ldc + first.from;
    rows = min(rows, p->g->m - first.from);
    for (ptrdiff_t j = 0; j < p->columns; j++, c += p->g->ldc)
        for (ptrdiff_t i = 0; i < rows; i += SHORTEST_LINE / SIZE) __builtin_prefetch(c + i, 1);
}

void VARIANT(mopa_sweep_down)(const struct gemm *g, struct paneling a, struct paneling b,
                              struct triangle triangle, struct sweep *s, bool fetch_b)
{
    const ptrdiff_t most = columns_for(min(a.width, g->m));
    const scalar *b_panel = g->b.data;
    struct gemm stacked;
    if (triangle.uplo != WHOLE) stacked = *g, stacked.ldc = TILE_ROWS;
    s->a_hop = a.stride;
    s->c_ahead = g->k < SHORT_DEPTH ? TILES_AHEAD * TILE_ROWS : 0;
    if (fetch_b)
        s->prefetch.pattern = pattern_in(g->b, b.width, g->k, SIZE, ceil_div(b.width, most) * g->k);
    for (ptrdiff_t j = 0; j < g->n; b_panel += b.stride) {
        const ptrdiff_t start = j, end = min(j + b.width, g->n);
        if (fetch_b) start_prefetch(&s->prefetch, b_panel + b.stride);
        while (j < end) {
            const struct tile_column p = {g,
                                          &stacked,
                                          b_panel + (j - start) * g->b.stride,
                                          (scalar *)g->c + j * g->ldc,
                                          next_piece(end - j, most),
                                          triangle_at(triangle, 0, j)};
            if (s->fetch_c) prefetch_top(&p, s->c_ahead + TILE_ROWS);
            sweep_column(&p, a, s);
            j += p.columns;
        }
    }
}
