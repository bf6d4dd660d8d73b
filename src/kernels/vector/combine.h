/* Part of vector.c: sums of multiples of columns. combine() keeps a tile of rows in registers, and
 * sweep() the multipliers. */
#pragma once
#include "kernels/vector/maps.h"
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"

enum { TALLEST = REGISTERS / 4 }; /* pieces in a tile */

struct stage {
    struct multiplier alpha, beta;
    const scalar *a, *x;
    ptrdiff_t n, lda, incx;
    scalar *y;
    bool conjugate, overwrite, keep; /* the last two: beta is 0, beta is 1 */
};

/* Pieces of `count` rows from `row` on. The last starts at `last`, and may overlap its neighbour.
 */
struct row_tile {
    ptrdiff_t pieces, count, row, last;
};

INLINE ptrdiff_t row_of(struct row_tile tile, ptrdiff_t v)
{
    return v == tile.pieces - 1 ? tile.last : tile.row + v * tile.count;
}

INLINE void add_column(vec sums[TALLEST], struct row_tile tile, const scalar *a, real x)
{
    UNROLLED
    for (ptrdiff_t v = 0; v < tile.pieces; v++)
        sums[v] = vec_fma(load_repeated(a + row_of(tile, v), tile.count), vec_splat(x), sums[v]);
}

/* Two sums a row cover the latency of the multiply-adds: those of the even and the odd columns, or
 * for complex those with the real and the imaginary parts of x. */
enum { PAIRED = 2 / REALS }; /* columns */

INLINE void add_pair(vec first[TALLEST], vec second[TALLEST], struct row_tile tile, const scalar *a,
                     ptrdiff_t lda, const scalar *x, ptrdiff_t incx)
{
    add_column(first, tile, a, real_part(*x));
    add_column(second, tile, a + (PAIRED - 1) * lda,
               IS_COMPLEX ? imag_part(*x) : real_part(x[incx]));
}

INLINE void combine_tile(const struct stage *stage, struct row_tile tile)
{
    vec first[TALLEST] = {0}, second[TALLEST] = {0};
    const scalar *a = stage->a, *x = stage->x;
    const ptrdiff_t lda = stage->lda, incx = stage->incx;
    ptrdiff_t n = stage->n;
    if (tile.pieces <= 2 && n > FEW_COLUMNS) {
        /* A low tile takes four. */
        vec third[TALLEST] = {0}, fourth[TALLEST] = {0};
        for (; n >= 2 * PAIRED; n -= 2 * PAIRED, a += 2 * PAIRED * lda, x += 2 * PAIRED * incx) {
            add_pair(first, second, tile, a, lda, x, incx);
            add_pair(third, fourth, tile, a + PAIRED * lda, lda, x + PAIRED * incx, incx);
        }
        UNROLLED
        for (ptrdiff_t v = 0; v < tile.pieces; v++) first[v] += third[v], second[v] += fourth[v];
    }
    ROLLED
    for (; n >= PAIRED; n -= PAIRED, a += PAIRED * lda, x += PAIRED * incx)
        add_pair(first, second, tile, a, lda, x, incx);
    if (!IS_COMPLEX && n) add_column(first, tile, a, real_part(*x));

    scalar *y = stage->y;
    vec ys[TALLEST] = {0};
    if (!stage->overwrite) {
        UNROLLED
        for (ptrdiff_t v = 0; v < tile.pieces; v++)
            ys[v] = load_repeated(y + row_of(tile, v), tile.count);
    }
    if (!stage->keep) {
        UNROLLED
        for (ptrdiff_t v = 0; v < tile.pieces; v++) ys[v] = multiplied(ys[v], stage->beta);
    }
    const struct multiplier signs = multiplier_signs(stage->conjugate), alpha = stage->alpha;
    UNROLLED
    for (ptrdiff_t v = 0; v < tile.pieces; v++) {
        if (IS_COMPLEX) second[v] = with_signs(vec_swap_pairs(second[v]), signs.crossed);
        const vec sum = with_signs(first[v], signs.direct) + second[v];
        store_piece(y + row_of(tile, v), multiply_add(sum, alpha, ys[v]), tile.count);
    }
}

/* The rows from `row` to m as one tile, if they need just that many pieces. */
INLINE bool last_tile(const struct stage *stage, ptrdiff_t pieces, ptrdiff_t count, ptrdiff_t row,
                      ptrdiff_t m)
{
    if (count > WIDTH || m - row <= (pieces - 1) * count) return false;
    combine_tile(stage, (struct row_tile){pieces, count, row, m - count});
    return true;
}

INLINE void combine_rows(const struct stage *stage, ptrdiff_t m)
{
    enum { TALL = TALLEST * WIDTH, FOUR = 4 * WIDTH };
    ptrdiff_t i = 0;
    for (; TALLEST > 4 && m - i >= TALL; i += TALL)
        combine_tile(stage, (struct row_tile){TALLEST, WIDTH, i, i + TALL - WIDTH});
    for (; m - i > FOUR - WIDTH; i += FOUR)
        combine_tile(stage, (struct row_tile){4, WIDTH, i, min(i + FOUR, m) - WIDTH});
    (void)(last_tile(stage, 3, WIDTH, i, m) || last_tile(stage, 2, WIDTH, i, m) ||
           (WIDTH > 8 && last_tile(stage, 2, 8, i, m)) ||
           (WIDTH > 4 && last_tile(stage, 2, 4, i, m)) ||
           (WIDTH > 2 && last_tile(stage, 2, 2, i, m)) ||
           (WIDTH > 1 && m - i == 2 && last_tile(stage, 1, 2, i, m)) ||
           last_tile(stage, 1, 1, i, m));
}

static void combine(const struct columns *matrix, ptrdiff_t width, passed alpha, const scalar *x,
                    ptrdiff_t incx, passed beta, scalar *y)
{
    struct stage stage = {multiplier_of(received(alpha), false),
                          multiplier_of(received(beta), false),
                          matrix->a,
                          x,
                          0,
                          matrix->lda,
                          incx,
                          y,
                          matrix->conjugate,
                          received(beta) == 0,
                          received(beta) == 0 || received(beta) == 1};
    for (ptrdiff_t left = matrix->n;; left -= width) {
        stage.n = min(width, left);
        combine_rows(&stage, matrix->m);
        if (left <= width) break;
        stage.a += width * stage.lda;
        stage.x += width * incx;
        stage.overwrite = false;
        stage.keep = true;
    }
}

INLINE void add_multiples(ptrdiff_t columns, const scalar *a, ptrdiff_t lda,
                          const struct multiplier *t, scalar *y, ptrdiff_t count)
{
    const ptrdiff_t vectors = ceil_div(count, WIDTH);
    vec sums[RUN];
    UNROLLED
    for (ptrdiff_t u = 0; u < vectors; u++) {
        vec as[MANY_STREAMS];
        UNROLLED
        for (ptrdiff_t j = 0; j < columns; j++)
            as[j] = load_repeated(a + j * lda + u * WIDTH, count);
        sums[u] = add_products(load_repeated(y + u * WIDTH, count), columns, as, t);
    }
    UNROLLED
    for (ptrdiff_t u = 0; u < vectors; u++) store_piece(y + u * WIDTH, sums[u], count);
}

/* Takes all the whole groups of `columns` from column `first`, and returns the next column. */
INLINE ptrdiff_t sweep_groups(ptrdiff_t columns, const struct columns *matrix, ptrdiff_t first,
                              scalar alpha, const scalar *x, ptrdiff_t incx, scalar *y)
{
    const ptrdiff_t m = matrix->m, groups = (matrix->n - first) / columns,
                    gap = groups * matrix->lda;
    const ptrdiff_t head = head_of(matrix->a, m);
    const struct multiplier factor = multiplier_of(alpha, false),
                            signs = multiplier_signs(matrix->conjugate);
    for (ptrdiff_t j = first; j < first + groups; j++) {
        const scalar *a = matrix->a + j * matrix->lda;
        struct multiplier t[MANY_STREAMS];
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++)
            t[c] = multiplier_from(
                multiplied(load_repeated(x + (j + c * groups) * incx, 1), factor), signs);
        ptrdiff_t i = 0;
        IN_PIECES(head, i, add_multiples(columns, a + i, gap, t, y + i, COUNT));
        for (; i + RUN * WIDTH <= m; i += RUN * WIDTH)
            add_multiples(columns, a + i, gap, t, y + i, RUN * WIDTH);
        if (RUN > 1 && i + WIDTH <= m)
            add_multiples(columns, a + i, gap, t, y + i, WIDTH), i += WIDTH;
        IN_PIECES(m - i, i, add_multiples(columns, a + i, gap, t, y + i, COUNT));
    }
    return first + groups * columns;
}

static void sweep(const struct columns *matrix, ptrdiff_t streams, passed multiplier,
                  const scalar *x, ptrdiff_t incx, scalar *y)
{
    const scalar alpha = received(multiplier);
    ptrdiff_t j = 0;
    if (streams == MANY_STREAMS && MANY_STREAMS * REALS < REGISTERS)
        j = sweep_groups(MANY_STREAMS, matrix, j, alpha, x, incx, y);
    for (j = sweep_groups(FEW_STREAMS, matrix, j, alpha, x, incx, y); j < matrix->n; j++)
        axpy(matrix->m, pass(times(alpha, x[j * incx])), matrix->a + j * matrix->lda, 1,
             matrix->conjugate, y, 1);
}
