/* Part of factor.c: the micro-kernel of LU and Cholesky. It brings a block of columns up to date
 * with all the columns on its left, a tile of rows at a time. */
#pragma once
#include "kernels/factor/common.h"

enum { BLOCK = 4 };
enum { TILE_VECTORS = REGISTERS == 16 ? 4 - REALS : HAS_LANE_FMA && !IS_COMPLEX ? 6 : 4 };

INLINE scalar factor_at(const scalar *t, int c)
{
    if (!HAS_LANE_FMA) return t[c];
    const vec v = vec_pin(load_part(t + c / WIDTH * WIDTH, WIDTH));
    return make_scalar(v[c % WIDTH * REALS], v[c % WIDTH * REALS + IS_COMPLEX]);
}

/* Column depth + c of X loses X(:, l) T(c, l) for each l < depth, and with `solve` for the block's
 * own earlier columns too. Cholesky gives `scales` for the results, and has T conjugated. Only a
 * block at depth 0 may have fewer than BLOCK columns. */
struct elimination {
    scalar *x;
    const scalar *t;
    ptrdiff_t ldx, ldt, depth, columns;
    bool solve;
    const real *scales;
};

/* The width of the first block, which leaves whole ones. */
INLINE ptrdiff_t first_block(ptrdiff_t n) { return (n - 1) % BLOCK + 1; }

INLINE vec subtract_product(bool fuse, vec c, vec v, vec iv, scalar t)
{
    return fuse ? minus_product(c, v, iv, t) : c - times_unfused(v, iv, t);
}

/* The last of the `vectors` starts at row `last`, and may overlap its neighbour. Each has `count`
 * elements. */
INLINE void eliminate_tile(bool fuse, const struct elimination *e, scalar *x, int vectors,
                           ptrdiff_t last, ptrdiff_t count)
{
#define ROW_OF(v) ((v) == vectors - 1 ? last : (v) * WIDTH)
    const ptrdiff_t ldx = e->ldx, ldt = e->ldt, columns = e->columns;
    const vec signs = e->scales ? vec_pairs(0, (real)-0.0) : vec_pairs((real)-0.0, 0);
    const scalar *t = e->t;
    scalar *const own = x + e->depth * ldx;
    vec sums[BLOCK][TILE_VECTORS] = {0};
    UNROLLED
    for (int c = 0; c < BLOCK; c++) {
        if (UNLIKELY(c >= columns)) continue;
        UNROLLED
        for (int v = 0; v < vectors; v++) sums[c][v] = load_part(own + c * ldx + ROW_OF(v), count);
    }
    ROLLED
    for (; x != own; x += ldx, t += ldt) {
        vec a[TILE_VECTORS], ia[TILE_VECTORS];
        UNROLLED
        for (int v = 0; v < vectors; v++) {
            a[v] = load_part(x + ROW_OF(v), count);
            ia[v] = vec_flip_signs(vec_swap_pairs(a[v]), signs);
        }
        UNROLLED
        for (int c = 0; c < BLOCK; c++) {
            UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[c][v] = subtract_product(fuse, sums[c][v], a[v], ia[v], factor_at(t, c));
        }
    }
    const bool solve = e->solve;
    const real *const scales = e->scales;
    UNROLLED
    for (int c = 0; c < BLOCK; c++) {
        if (UNLIKELY(c >= columns)) continue;
        UNROLLED
        for (int l = 0; l < BLOCK; l++) {
            if (l >= c || !solve) continue;
            UNROLLED
            for (int v = 0; v < vectors; v++) {
                const vec ia = vec_flip_signs(vec_swap_pairs(sums[l][v]), signs);
                sums[c][v] = subtract_product(fuse, sums[c][v], sums[l][v], ia, t[l * ldt + c]);
            }
        }
        if (scales) {
            UNROLLED
            for (int v = 0; v < vectors; v++) sums[c][v] *= vec_splat(scales[c]);
        }
        UNROLLED
        for (int v = 0; v < vectors; v++) store_part(own + c * ldx + ROW_OF(v), sums[c][v], count);
    }
}

/* Rows `from` to `to` - 1, if there are any, in tiles of up to `most` vectors. */
INLINE void eliminate_tiles(bool fuse, int most, const struct elimination *e, ptrdiff_t from,
                            ptrdiff_t to)
{
    const ptrdiff_t full = most * WIDTH, edge = min(most, 4) * WIDTH;
    scalar *x = e->x + from;
    ptrdiff_t left = to - from;
    if (left < WIDTH) {
        if (WIDTH > 1 && left > 0) eliminate_tile(fuse, e, x, 1, 0, partial(left));
        return;
    }
    for (ptrdiff_t rows; left > 0; left -= rows, x += rows) {
        /* A last tile of one vector would wait on its own sums, and could not overlap. */
        if (left > full + WIDTH || (left <= full && left > full - WIDTH))
            rows = min(left, full);
        else
            rows = left <= edge ? left : edge - WIDTH;
        if (rows > full - WIDTH)
            eliminate_tile(fuse, e, x, most, rows - WIDTH, WIDTH);
        else if (TILE_VECTORS > 4 && most > 4 && rows > 3 * WIDTH)
            eliminate_tile(fuse, e, x, 4, rows - WIDTH, WIDTH);
        else if (TILE_VECTORS > 3 && most > 3 && rows > 2 * WIDTH)
            eliminate_tile(fuse, e, x, 3, rows - WIDTH, WIDTH);
        else if (TILE_VECTORS > 2 && most > 2 && rows > WIDTH)
            eliminate_tile(fuse, e, x, 2, rows - WIDTH, WIDTH);
        else
            eliminate_tile(fuse, e, x, 1, 0, WIDTH);
    }
}

static NOINLINE void eliminate(const struct elimination *e, ptrdiff_t from, ptrdiff_t to)
{
    eliminate_tiles(HAS_FMA, TILE_VECTORS, e, from, to);
}

/* For a few rows, so the tiles are low. */
static NOINLINE void eliminate_unfused(const struct elimination *e, ptrdiff_t from, ptrdiff_t to)
{
    if (HAS_FMA)
        eliminate_tiles(false, 2, e, from, to);
    else
        eliminate(e, from, to);
}
