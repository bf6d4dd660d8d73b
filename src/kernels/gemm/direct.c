/* Products that read the caller's matrices where they are: no plan, no workspace, no lock. */
#include "kernels/gemm/direct.h"

#include "kernels/flipped.h"
#include "simd/transpose.h"

/* Each strip of A is packed on the stack, and swept across B. */
static NOINLINE unsigned packed_strips(const struct gemm *g, struct sweep *s)
{
    _Alignas(64) scalar strip[STRIP_LENGTH * TILE_ROWS];
    struct gemm tiles = *g;
    struct saved_beta beta;
    for (ptrdiff_t i = 0, rows; i < g->m; i += rows) {
        const scalar *a = (const scalar *)g->a.data + i * g->a.stride;
        rows = next_rows(g->m - i);
        tiles.a = (struct view){strip, 1, vectors_for(rows) * VECTOR_ROWS};
        for (ptrdiff_t l = 0; l < g->k; l += tiles.k) {
            tiles.k = next_piece(g->k - l, STRIP_LENGTH);
            if (g->a.stride != 1)
                TRANSPOSE(strip, tiles.a.step, a + l, g->a.stride, rows, tiles.k);
            else
                pack_general(strip, (struct paneling){tiles.a.step, 0},
                             (struct view){a + l * g->a.step, 1, g->a.step}, rows, tiles.k);
            run_tiles(&tiles, strip, (const scalar *)g->b.data + l * g->b.step, (scalar *)g->c + i,
                      rows, g->n, s);
            if (l == 0 && tiles.k < g->k) replace_beta(&tiles, s, 1, &beta);
        }
        if (tiles.k < g->k) restore_beta(&tiles, s, &beta);
    }
    return PATH_DIRECT | PATH_A_PACKED | PATH_B_IN_PLACE;
}

INLINE unsigned one_strip(const struct gemm *g, void *sweep)
{
    run_tiles(g, g->a.data, g->b.data, g->c, g->m, g->n, sweep);
    return PATH_DIRECT | PATH_A_IN_PLACE | PATH_B_IN_PLACE;
}

/* C = beta C + the transpose of `sums`, for real C of whole segments down and whole vectors across.
 */
INLINE void add_transposed(const struct gemm *g, const scalar *sums, ptrdiff_t ld, bool reads_c)
{
    typedef real segment __attribute__((vector_size(16), aligned(1), may_alias));
    const real beta = (real)g->beta;
    const ptrdiff_t m = g->m, n = g->n, ldc = g->ldc;
    real *const c = g->c;
    for (ptrdiff_t j = 0; j < n; j += LANES) {
        for (ptrdiff_t i = 0; i < m; i += SEGMENT_LANES) {
            union {
                vec whole[SEGMENT_LANES];
                segment parts[SEGMENT_LANES][SEGMENTS];
            } v;
            UNROLLED
            for (int r = 0; r < SEGMENT_LANES; r++)
                v.whole[r] = vec_load((const real *)sums + (i + r) * ld + j);
            vec_transpose_segments(v.whole);
            real *to = c + i + j * ldc;
            UNROLLED
            for (int column = 0; column < LANES; column++, to += ldc) {
                OPAQUE(to);
                segment sum = v.parts[column % SEGMENT_LANES][column / SEGMENT_LANES];
                if (reads_c) sum += beta * *(segment *)to;
                *(segment *)to = sum;
            }
        }
    }
}

/* B runs along C's rows, so strips of the transpose of C are computed on the stack. */
static NOINLINE unsigned flipped_strips(const struct gemm *g, struct sweep *s)
{
    _Alignas(64) scalar strip[STRIP_LENGTH * TILE_ROWS];
    struct gemm piece = *g;
    unsigned path = 0;
    for (ptrdiff_t j = 0; j < g->n; j += piece.n) {
        piece.n = next_rows(g->n - j);
        piece.b.data = (const scalar *)g->b.data + j;
        piece.c = (scalar *)g->c + j * g->ldc;
        const ptrdiff_t ld = vectors_for(piece.n) * VECTOR_ROWS;
        if (IS_COMPLEX || piece.n != ld || g->m % SEGMENT_LANES) {
            path = run_flipped(&piece, !beta_of(g, s).is_zero, strip, ld, TRANSPOSE, one_strip, s);
            continue;
        }
        struct gemm flipped = flipped_gemm(&piece, strip, ld);
        flipped.beta = 0;
        path = one_strip(&flipped, s) | PATH_FLIPPED;
        if (g->beta == 0)
            add_transposed(&piece, strip, ld, false);
        else
            add_transposed(&piece, strip, ld, true);
    }
    return path;
}

/* With few columns or little depth, a tile takes no longer than the call for it. Sweeping down
 * makes fewer calls, and goes through C in order. */
static NOINLINE unsigned down_in_place(const struct gemm *g, struct sweep *s)
{
    struct sweep own;
    own.in_order = own.fetch_c = false;
    own.prefetch.runs = 0;
    VARIANT(mopa_sweep_down)(g, (struct paneling){TILE_ROWS, TILE_ROWS}, (struct paneling){g->n, 0},
                             (struct triangle){WHOLE, 0}, s ? s : &own, false);
    return PATH_DIRECT | PATH_A_IN_PLACE | PATH_B_IN_PLACE;
}

INLINE unsigned one_sweep(tile_fn *tile, const struct gemm *g, struct sweep *s)
{
    return tile(g, g->a.data, g->b.data, g->c, extent_of(g->m, g->n), s);
}

/* One tile takes all the columns, so it transposes A as it goes. */
INLINE unsigned transposing_strips(const struct gemm *g, struct sweep *s)
{
    if (g->m <= TRANSPOSING_ROWS)
        return one_sweep(first_tile(KIND_TRANSPOSING, g->m, g->n, true), g, s);
    for (ptrdiff_t i = 0, rows; i < g->m; i += rows) {
        rows = min(g->m - i, TRANSPOSING_ROWS);
        first_tile(KIND_TRANSPOSING, rows, g->n,
                   true)(g, (const scalar *)g->a.data + i * g->a.stride, g->b.data,
                         (scalar *)g->c + i, extent_of(rows, g->n), s);
    }
    return PATH_DIRECT | PATH_A_IN_PLACE | PATH_B_IN_PLACE;
}

static NOINLINE unsigned by_cost(const struct gemm *g, struct sweep *s)
{
    const ptrdiff_t m = g->m, n = g->n;
    /* A single row of C whose elements are adjacent is a column of its transpose as it stands. */
    if (m == 1 && g->ldc == 1 && g->b.stride == 1 && n > 1) {
        const struct gemm flipped = flipped_gemm(g, g->c, n);
        return PATH_FLIPPED | by_cost(&flipped, flip_sweep(s));
    }
    /* With both operands column-major, outer products need no costing. */
    const bool natural = g->a.stride == 1 && g->a.step != 1 && g->b.stride != 1;
    const enum method method = natural ? OUTER : direct_method(g, false);
    if (method == FLIPPED) return flipped_strips(g, flip_sweep(s));
    if (method == DOTS) return PATH_DIRECT | VARIANT(mopa_dots)(g, (struct triangle){WHOLE, 0}, s);
    if (g->a.stride != 1)
        return !IS_COMPLEX && n <= MOST_COLUMNS ? transposing_strips(g, s) : packed_strips(g, s);
    if (m > 8 * TILE_ROWS && (n <= TILE_COLUMNS || (g->k <= 8 && n > 2 * (ptrdiff_t)TILE_COLUMNS) ||
                              m * g->k * SIZE <= mopa_this_cpu.l1 / 2))
        return down_in_place(g, s);
    if (worth_copying(g)) return packed_strips(g, s);
    if (m <= TILE_ROWS) return one_sweep(first_tile(0, m, n, is_light(g, s)), g, s);
    sweep_strips(g, s, false);
    return PATH_DIRECT | PATH_A_IN_PLACE | PATH_B_IN_PLACE;
}

/* The micro-kernel that does a tiny product in one call, where that is plainly the best way and
 * weighing the methods would take longer than it; or NULL. */
INLINE tile_fn *obvious_tile(const struct gemm *g, const struct sweep *s)
{
    const ptrdiff_t m = g->m, n = g->n;
    if (g->a.stride != 1) {
        const bool squarish = m >= 3 && n >= 3 && n <= 2 * m && m <= 2 * n && g->k <= 16;
        /* Transposing a few rows for each of two tiles is quicker than going through the stack. */
        const bool two_tiles = SEGMENTS > 1 && m >= 2 && m <= 8 && n > MOST_COLUMNS &&
                               n <= 2 * (ptrdiff_t)MOST_COLUMNS && g->k <= min(2 * m + 4, 16);
        return (two_tiles || ((squarish || g->k <= 2) && n <= MOST_COLUMNS)) &&
                       m <= TRANSPOSING_ROWS
                   ? first_tile(KIND_TRANSPOSING, m, n, true)
                   : NULL;
    }
    const bool in_doubt =
        (m <= 2 && ((n > 4 && g->b.stride == 1) || (g->a.step == 1 && g->k > 16))) ||
        (VECTOR_ROWS >= 8 && m <= 4 && g->b.stride == 1 && n * g->k >= 256);
    return m <= TILE_ROWS && !in_doubt ? first_tile(0, m, n, is_light(g, s)) : NULL;
}

INLINE unsigned without_plan(const struct gemm *g, struct sweep *s)
{
    tile_fn *const tile = obvious_tile(g, s);
    return tile ? one_sweep(tile, g, s) : by_cost(g, s);
}

unsigned VARIANT(mopa_without_plan)(const struct gemm *g, struct sweep *s)
{
    return without_plan(g, s);
}

#if !IS_COMPLEX

static NOINLINE unsigned if_slender(const struct gemm *g)
{
    return is_slender(g) ? without_plan(g, NULL) : 0;
}

/* A B that several strips of A read is left to a plan, which packs it, if even an eighth of its
 * depth steps would conflict in L1. Milder conflicts cost less than the copy. */
static NOINLINE unsigned unless_b_is_crowded(const struct gemm *g)
{
    const bool reused = g->m > 3 * TILE_ROWS && g->n > 4 * (ptrdiff_t)MOST_SUM_COLUMNS;
    return reused && is_crowded(&mopa_this_cpu, g->b.step * SIZE, g->k / 8) ? 0 : by_cost(g, NULL);
}

/* A few rows beyond the last whole vector would cost as much as a whole one in every step. With
 * depth enough they are cheaper as dot products or flipped, whichever way B lies. */
INLINE bool has_stray_rows(const struct gemm *g)
{
    if (VECTOR_ROWS < 8 || g->k < 16 || g->k > STRIP_LENGTH || g->m < VECTOR_ROWS) return false;
    const ptrdiff_t rows = g->m & (VECTOR_ROWS - 1);
    return rows > 0 && rows <= VECTOR_ROWS / 4 && g->n >= VECTOR_ROWS &&
           g->n * g->k >= 512 * (rows + 1) && (g->b.stride == 1 || 16 * rows <= g->k);
}

static NOINLINE unsigned apart_from_stray_rows(const struct gemm *g)
{
    _Alignas(64) scalar rows[STRIP_LENGTH * (VECTOR_ROWS + 3) / 4];
    struct gemm part = *g;
    part.m &= -VECTOR_ROWS;
    const unsigned path = VARIANT(mopa_direct)(&part);
    if (!path) return 0;
    part.a.data = (const scalar *)g->a.data + part.m * g->a.stride;
    part.c = (scalar *)g->c + part.m;
    part.m = g->m - part.m;
    if (g->b.stride == 1) return path | flipped_strips(&part, NULL);
    if (g->a.step != 1) {
        TRANSPOSE(rows, STRIP_LENGTH, part.a.data, g->a.step, g->k, part.m);
        part.a = (struct view){rows, STRIP_LENGTH, 1};
    }
    return path | VARIANT(mopa_dots)(&part, (struct triangle){WHOLE, 0}, NULL);
}

unsigned VARIANT(mopa_direct)(const struct gemm *g)
{
    if (!is_small(g)) return if_slender(g);
    if (has_stray_rows(g)) return apart_from_stray_rows(g);
    tile_fn *const tile = obvious_tile(g, NULL);
    return tile ? one_sweep(tile, g, NULL) : unless_b_is_crowded(g);
}

unsigned VARIANT(mopa_direct_batch)(const struct gemm *first, const struct batch *batch)
{
    tile_fn *const tile = is_small(first) ? obvious_tile(first, NULL) : NULL;
    const struct gemm shape = *first; /* copies, which no store to C can change */
    const struct batch items = *batch;
    unsigned path = 0;
    if (tile) {
        for (ptrdiff_t i = 0; i < items.count; i++) {
            const struct gemm item = batch_item(&shape, &items, i, SIZE);
            path = tile(first, item.a.data, item.b.data, item.c, extent_of(shape.m, shape.n), NULL);
        }
        return path;
    }
    for (ptrdiff_t i = 0; i < items.count && (path || i == 0); i++) {
        const struct gemm item = batch_item(&shape, &items, i, SIZE);
        path = VARIANT(mopa_direct)(&item);
    }
    return path;
}

#endif
