/* Part of tile.c: depth steps of one tile. A step adds a column of A times a row of B to the sums.
 * A complex tile is a real one with two columns of sums for each of B's: A times its real part, and
 * A times its imaginary part. */
#pragma once
#include "kernels/gemm/tile.h"
#include "simd/transpose.h"

/* NEON multiplies by one lane of a register and SSE2 has no broadcasting load, so both load B by
 * whole vectors. */
enum { B_BY_LANE = HAS_LANE_FMA || !HAS_BROADCAST_LOAD };

/* Depth steps that one 16-byte load holds. */
enum { GROUP = SEGMENT_LANES };

/* A distance in bytes, with the multiples that an address cannot work out for itself. */
struct multiples {
    ptrdiff_t once, twice, thrice;
};

INLINE struct multiples multiples_of(ptrdiff_t elements, bool used)
{
    struct multiples x = {elements * SIZE, elements * SIZE * 2, elements * SIZE * 3};
    if (used && B_BY_LANE) OPAQUE(x.twice);
    if (used) OPAQUE(x.thrice);
    return x;
}

INLINE ptrdiff_t multiple(struct multiples x, int n)
{
    return n == 0 ? 0 : n == 1 ? x.once : n == 2 ? x.twice : x.thrice;
}

struct tile {
    /* Constants in each instance. */
    int vectors, columns;
    bool part, full, streaming, transposing;

    ptrdiff_t rows, last;   /* the last vector's first row */
    const char *a, *b, *b4; /* at this depth; B at columns 0 and 4 */
    ptrdiff_t a_stride;
    struct multiples a_step, b_stride;
    ptrdiff_t b_step; /* in bytes */
};

typedef vec sums[MOST_SUM_COLUMNS][TILE_VECTORS];

/* What is known of B, as a constant: nothing, or that its elements are adjacent along the depth or
 * across the columns. */
enum b_order { B_ANY, B_ALONG_DEPTH, B_ACROSS };

INLINE ptrdiff_t row_of(const struct tile *t, int v)
{
    return v > 0 && v == t->vectors - 1 ? t->last : v * VECTOR_ROWS;
}

INLINE const real *reals_at(const char *p) { return (const real *)(const void *)p; }

INLINE vec_part rows_part(const struct tile *t) { return vec_part_of(t->rows * REALS); }

/* These two keep the spare lanes of a part from raising flags. */
INLINE vec load_rows(const struct tile *t, const char *p, int v)
{
    if (!t->part) return vec_load(reals_at(p) + row_of(t, v) * REALS);
#if HAS_FMA_PART
    return vec_load_padded(reals_at(p), rows_part(t));
#else
    return load_part((const scalar *)reals_at(p), partial(t->rows));
#endif
}

INLINE vec fma_rows(const struct tile *t, vec a, vec b, vec c)
{
#if HAS_FMA_PART
    if (t->part) return vec_fma_part(a, b, c, rows_part(t));
#endif
    (void)t;
    return vec_fma(a, b, c);
}

INLINE const real *b_column(const struct tile *t, int j, enum b_order order)
{
    if (order == B_ACROSS) return reals_at(t->b + j * SIZE);
    return reals_at((j < 4 ? t->b : t->b4) + multiple(t->b_stride, j % 4));
}

/* Adds a times b to one column of sums. */
INLINE void add_column(const struct tile *t, vec *sum, const vec *a, vec b)
{
    UNROLLED
    for (int v = 0; v < t->vectors; v++) {
        sum[v] = fma_rows(t, a[v], b, sum[v]);
        /* Without a fused multiply-add, GCC gathers a sum's terms from a whole group, and spills.
         */
        if (!HAS_FMA && SEGMENTS == 1) sum[v] = vec_fence(sum[v]);
    }
}

/* Adds a times B's row at this depth, which is read by elements or across. */
INLINE void add_row(const struct tile *t, sums sum, const vec *a, enum b_order order)
{
    /* Columns of sums whose values of B come in one load. */
    const int together = !B_BY_LANE ? 1 : IS_COMPLEX ? 2 : order == B_ACROSS ? LANES : 1;
    const int by_lane = together > 1 ? t->columns * REALS / together * together : 0;
    UNROLLED
    for (int j = 0; j < by_lane; j += together) {
        const real *b = b_column(t, j / REALS, order);
        const vec lanes = vec_pin(IS_COMPLEX ? vec_load_pair(b) : vec_load(b));
        UNROLLED
        for (int lane = 0; lane < together; lane++)
            add_column(t, sum[j + lane], a, vec_splat_lane(lanes, lane));
    }
    UNROLLED
    for (int j = by_lane; j < t->columns * REALS; j++)
        add_column(t, sum[j], a, vec_splat(b_column(t, j / REALS, order)[j % REALS]));
}

INLINE void load_a(const struct tile *t, vec *a, ptrdiff_t offset)
{
    UNROLLED
    for (int v = 0; v < t->vectors; v++)
        a[v] = t->transposing ? vec_load_strided(reals_at(t->a) + row_of(t, v) * t->a_stride,
                                                 t->a_stride, t->part ? t->rows : LANES)
                              : load_rows(t, t->a + offset, v);
}

INLINE void move_b(struct tile *t, ptrdiff_t bytes)
{
    t->b += bytes;
    t->b4 += bytes;
}

/* Makes the compiler keep B's pointers, rather than one for each column. */
INLINE void pin_b(struct tile *t, enum b_order order)
{
    OPAQUE(t->b);
    if (t->columns > 4 && order != B_ACROSS) OPAQUE(t->b4);
}

INLINE void one_step(struct tile *t, sums sum, enum b_order order)
{
    vec a[TILE_VECTORS];
    load_a(t, a, 0);
    add_row(t, sum, a, order);
    t->a += t->transposing ? SIZE : t->a_step.once;
    move_b(t, t->b_step);
}

INLINE void load_transposed(const struct tile *t, vec a[GROUP][TILE_VECTORS])
{
    UNROLLED
    for (int v = 0; v < t->vectors; v++) {
        vec group[GROUP];
        vec_load_transposed(group, reals_at(t->a) + row_of(t, v) * t->a_stride, t->a_stride,
                            t->part ? t->rows : LANES);
        UNROLLED
        for (int s = 0; s < GROUP; s++) a[s][v] = group[s];
    }
}

/* GROUP steps, which go to `sets` sets of sums in rotation. */
INLINE void one_group(struct tile *t, sums sum[], int sets, enum b_order order)
{
    /* A single vector of A is reached by an offset; several are loaded in pairs from a pointer. */
    const bool a_moves = !t->transposing && t->vectors > 1;
    vec a[GROUP][TILE_VECTORS], lanes[MOST_SUM_COLUMNS];
    if (t->transposing) load_transposed(t, a);
    UNROLLED
    for (int s = 0; s < GROUP; s++) {
        if (!t->transposing) load_a(t, a[s], multiple(t->a_step, a_moves ? 0 : s));
        if (order == B_ALONG_DEPTH) {
            UNROLLED
            for (int j = 0; j < t->columns; j++) {
                if (s == 0) lanes[j] = vec_pin(vec_load(b_column(t, j, order)));
                add_column(t, sum[s % sets][j], a[s], vec_splat_lane(lanes[j], s));
            }
        } else {
            add_row(t, sum[s % sets], a[s], order);
            move_b(t, t->b_step);
            pin_b(t, order);
        }
        if (a_moves) t->a += t->a_step.once;
        if (a_moves && !__builtin_constant_p(t->a_step.once)) OPAQUE(t->a);
    }
    if (!a_moves) t->a += GROUP * (t->transposing ? SIZE : t->a_step.once);
    OPAQUE(t->a);
    if (order != B_ALONG_DEPTH) return;
    move_b(t, GROUP * SIZE);
    pin_b(t, order);
}
