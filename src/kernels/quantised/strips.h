/* A few rows of A in a block format, times a panel of B. A group of those rows is unpacked into
 * registers, and stays there while the columns pass. The sums in float are touched only once for
 * each group, so they lose little by living in L1. */
#pragma once
#include "cpu/cache.h"
#include "kernels/quantised/columns.h"

enum {
    VECTORS = REGISTERS / 16,                                 /* of rows in registers */
    PANELS = (VECTORS * LANES + PANEL_ROWS - 1) / PANEL_ROWS, /* of A in a strip */
    ROWS = PANELS * PANEL_ROWS,
    COLUMNS = 128, /* of a panel of B */
    TOGETHER = 2,  /* columns in one pass of the inner loop */
    RUN_STEPS = DOT_RUN(MOST),
    AHEAD = 4096, /* bytes by which prefetching leads in A */
};

/* Of a panel of A. */
#define GROUP_BYTES (BLOCK_BYTES / GROUPS)

/* The factor of x comes last, since it alone can be anywhere in float's range; but so can MXFP4's,
 * and then it is their product that a result bounds. */
INLINE vec add_scaled(vec sum, const words dots[PARTS], const struct group *w,
                      const struct column *x)
{
    if (BLOCK_TYPE == TYPE_MXFP4) return vec_fma(to_floats(dots[0]), w->scales[0] * x->scale, sum);
    vec v = to_floats(dots[0]) * w->scales[0];
    if (PARTS > 1) v = vec_fma(to_floats(dots[PARTS - 1]), w->scales[PARTS - 1], v);
    if (HAS_MINIMUM) v = vec_fma(w->minimum, vec_splat(x->total), v);
    return vec_fma(v, vec_splat(x->scale), sum);
}

/* A column on its way to the dot products: in registers, where those can multiply by a lane. */
struct operand {
    const struct column *column;
    words values[HAS_LANE_FMA ? STEPS / 4 : 1];
};

INLINE struct operand operand_of(const struct column *column)
{
    struct operand x = {.column = column};
    UNROLLED
    for (int v = 0; v < (HAS_LANE_FMA ? STEPS / LANES : 0); v++)
        x.values[v] = (words)vec_pin((vec)load_words(column->values + v * VECTOR_BYTES));
    return x;
}

/* RUN_STEPS steps of a group, from `step` on. */
INLINE void add_run(words dots[PARTS], const bytes *integers, const struct operand *x, int step)
{
    const int part = step * PARTS / STEPS;
    words b[RUN_STEPS];
    UNROLLED
    for (int i = step; i < step + RUN_STEPS; i++)
        b[i - step] = HAS_LANE_FMA ? (words){0} + x->values[i / LANES][i % LANES]
                                   : splat_word((const char *)x->column->values, i);
    if (step * PARTS % STEPS == 0) dots[part] = (words){0} + (ZERO ? x->column->starts[part] : 0);
    dots[part] = add_dots(dots[part], integers, b, MOST);
}

/* The chains of dot products take turns, since each is as long as a processor looks ahead. */
INLINE void add_columns(vec *restrict sums, const struct group *w, const struct column *x,
                        const int columns)
{
    const struct operand b[TOGETHER] = {operand_of(x), operand_of(x + columns - 1)};
    words dots[TOGETHER][VECTORS][PARTS];
    UNROLLED
    for (int step = 0; step < STEPS; step += RUN_STEPS) {
        UNROLLED
        for (int j = 0; j < columns; j++) {
            UNROLLED
            for (int v = 0; v < VECTORS; v++) {
                add_run(dots[j][v], w[v].integers + step, b + j, step);
                if (HAS_LANE_FMA) continue; /* where a fence would part the pairs of loads */
                words *const dot = dots[j][v] + step * PARTS / STEPS;
                *dot = (words)vec_fence((vec)*dot);
            }
        }
    }
    UNROLLED
    for (int j = 0; j < columns; j++) {
        UNROLLED
        for (int v = 0; v < VECTORS; v++)
            sums[j * ROWS / LANES + v] =
                add_scaled(sums[j * ROWS / LANES + v], dots[j][v], w + v, x + j);
    }
}

#if PAIRS
#define EVEN_LANES(i) ((i) / 2 + (i) % 2 * LANES)
#define ODD_LANES(i) (EVEN_LANES(i) + 2)
#define LOW_HALVES(i) ((i) % 2 + (i) / 2 * LANES)
#define HIGH_HALVES(i) (LOW_HALVES(i) + 2)

/* Two steps of four rows become eight signed weights of two rows, and of the other two. */
INLINE void pair_rows(struct group *w)
{
    UNROLLED
    for (int step = 0; step < STEPS; step += 2) {
        const vec a = (vec)(w->integers[step] - ZERO), b = (vec)(w->integers[step + 1] - ZERO);
        w->integers[step] = (bytes)VEC_SHUFFLE(a, b, EVEN_LANES);
        w->integers[step + 1] = (bytes)VEC_SHUFFLE(a, b, ODD_LANES);
    }
}

INLINE void add_pair(vec *restrict sums, const struct group *w, const struct column *x)
{
    UNROLLED
    for (int v = 0; v < VECTORS; v++) {
        words dots[2][PARTS];
        UNROLLED
        for (int part = 0; part < PARTS; part++) {
            words tiles[2] = {{0}, {0}};
            UNROLLED
            for (int step = part * STEPS / PARTS; step < (part + 1) * STEPS / PARTS; step++) {
                const words b = load_words(x[step / 2 % 2].values + step / 4 * 16);
                tiles[step % 2] = add_byte_matrices(tiles[step % 2], w[v].integers[step], b);
            }
            dots[0][part] = (words)VEC_SHUFFLE((vec)tiles[0], (vec)tiles[1], LOW_HALVES);
            dots[1][part] = (words)VEC_SHUFFLE((vec)tiles[0], (vec)tiles[1], HIGH_HALVES);
        }
        UNROLLED
        for (int j = 0; j < 2; j++)
            sums[j * ROWS / LANES + v] =
                add_scaled(sums[j * ROWS / LANES + v], dots[j], w + v, x + j);
    }
}
#endif

/* ROWS rows of C, by the columns of one panel of B. */
struct strip {
    const char *a;
    ptrdiff_t apart; /* bytes to its second panel of A, or 0 if there is none */
    const struct column *b;
    ptrdiff_t width, columns, blocks;
    vec sums[COLUMNS][ROWS / LANES];
};

INLINE struct rows rows_of(const char *a, ptrdiff_t apart, int row)
{
    return (struct rows){a + row / PANEL_ROWS * apart, row % PANEL_ROWS};
}

/* The share that `count` groups from g on have of the block that comes AHEAD later. With few
 * blocks `left`, that is in the next strip. */
INLINE void prefetch(const char *a, ptrdiff_t apart, ptrdiff_t left, int g, int count)
{
    const ptrdiff_t blocks = ceil_div(AHEAD, BLOCK_BYTES);
    const ptrdiff_t ahead = blocks * BLOCK_BYTES + (left <= blocks ? (PANELS - 1) * apart : 0);
    UNROLLED
    for (int panel = 0; panel < PANELS; panel++) {
        uintptr_t first = (uintptr_t)(a + panel * apart) + (uintptr_t)(ahead + g * GROUP_BYTES);
        OPAQUE(first);
        UNROLLED
        for (int at = 0; at < count * GROUP_BYTES; at += SHORTEST_LINE)
            __builtin_prefetch((const void *)(first + (uintptr_t)at), 0, 3);
    }
}

static NOINLINE void multiply_columns(struct strip *t)
{
    const ptrdiff_t columns = t->columns;
    const char *a = t->a;
    const struct column *b = t->b;
    for (ptrdiff_t left = t->blocks; left > 0; left--, a += BLOCK_BYTES) {
        ROLLED
        for (int g = 0; g < GROUPS; g++, b += t->width) {
            prefetch(a, t->apart, left, g, 1);
            ROLLED
            for (int first = 0; first < ROWS / LANES; first += VECTORS) {
                struct group w[VECTORS];
                UNROLLED
                for (int v = 0; v < VECTORS; v++)
                    unpack(w + v, rows_of(a, t->apart, (first + v) * LANES), g);
                const ptrdiff_t together = round_down(columns, TOGETHER);
                ROLLED
                for (ptrdiff_t j = together; j < columns; j++)
                    add_columns(t->sums[j] + first, w, b + j, 1);
#if PAIRS
                UNROLLED
                for (int v = 0; v < VECTORS; v++) pair_rows(w + v);
                ROLLED
                for (ptrdiff_t j = 0; j < together; j += 2) add_pair(t->sums[j] + first, w, b + j);
#else
                ROLLED
                for (ptrdiff_t j = 0; j < together; j += TOGETHER)
                    add_columns(t->sums[j] + first, w, b + j, TOGETHER);
#endif
            }
        }
    }
}

enum { SHARING = HAS_MINIMUM ? 2 : 1 }; /* groups that are nibbles of the same bytes */

/* For a single column, which uses no weight twice: each vector is unpacked as it is needed. */
INLINE void add_groups(vec *sums, const char *a, ptrdiff_t apart, int g, const struct column *x)
{
    enum { CHAINS = ROWS / LANES * SHARING };
    const struct operand b[2] = {operand_of(x), operand_of(x + SHARING - 1)};
    const struct bits at[2] = {bits_of_group(a, g), bits_of_group(a + apart, g)};
    words dots[CHAINS][PARTS];
    UNROLLED
    for (int step = 0; step < STEPS; step += RUN_STEPS) {
        UNROLLED
        for (int c = 0; c < CHAINS; c++) {
            const int row = c / SHARING * LANES;
            bytes integers[RUN_STEPS];
            UNROLLED
            for (int i = 0; i < RUN_STEPS; i++)
                integers[i] =
                    integers_of(at[row / PANEL_ROWS], row % PANEL_ROWS, g + c % SHARING, step + i);
            add_run(dots[c], integers, b + c % SHARING, step);
        }
    }
    /* Or the compiler unpacks the factors early, and spills them. */
    UNROLLED
    for (int c = 0; c < CHAINS; c++) dots[c][0] = (words)vec_fence((vec)dots[c][0]);
    UNROLLED
    for (int c = 0; c < CHAINS; c++) {
        const struct rows from = rows_of(a, apart, c / SHARING * LANES);
        struct group w;
        unpack_factors(&w, from, g + c % SHARING);
        if (HAS_MINIMUM) { /* as exact, and it saves converting the scale */
            dots[c][0] *= six_bits(from, g + c % SHARING, 0);
            w.scales[0] = factor_of(from);
        }
        sums[c / SHARING] = add_scaled(sums[c / SHARING], dots[c], &w, x + c % SHARING);
    }
}

static NOINLINE void multiply_column(struct strip *t)
{
    const char *a = t->a;
    const struct column *b = t->b;
    const ptrdiff_t apart = t->apart;
    vec sums[ROWS / LANES];
    memcpy(sums, t->sums, sizeof sums);
    for (ptrdiff_t left = t->blocks; left > 0; left--, a += BLOCK_BYTES) {
        UNROLLED
        for (int g = 0; g < GROUPS; g += SHARING, b += SHARING) {
            prefetch(a, apart, left, g, SHARING);
            add_groups(sums, a, apart, g, b);
            /* Otherwise a block's prefetches come all at once, and many are dropped. */
            UNROLLED
            for (int v = 0; v < ROWS / LANES; v++) sums[v] = vec_fence(sums[v]);
        }
    }
    memcpy(t->sums, sums, sizeof sums);
}
