/* The dot-product kernel, for operands that both run along the depth. It fills every lane however
 * few rows or columns there are, and pays for that with a sum across the lanes at the end. A
 * complex row makes two rows of sums: as it is for the real part of the result, and with its parts
 * exchanged for the imaginary one. */
#include "kernels/gemm/entries.h"
#include "simd/transpose.h"

#if REGISTERS == 32
#define DOT_COLUMNS 6
#else
#define DOT_COLUMNS 3
#endif
enum { SUM_ROWS = 4, DOT_ROWS = SUM_ROWS / REALS };

enum { PREFETCHES = SEGMENTS > 1 }; /* as the planner has it */

typedef vec sums[DOT_COLUMNS][SUM_ROWS];

INLINE vec load_first(const real *p, ptrdiff_t count)
{
    return count == LANES ? vec_pin(vec_load(p)) : vec_load_padded(p, vec_part_of(count));
}

/* `count` reals from the l-th on. */
INLINE void accumulate(sums sum, int rows, int columns, const struct gemm *g, ptrdiff_t l,
                       ptrdiff_t count)
{
    const real *a = (const real *)g->a.data + l, *b = (const real *)g->b.data + l;
    vec column[DOT_COLUMNS], row = vec_zero();
    UNROLLED
    for (int j = 0; j < columns; j++) column[j] = load_first(b + j * g->b.stride * REALS, count);
    UNROLLED
    for (int i = 0; i < rows * REALS; i++) {
        row = i % REALS ? vec_swap_pairs(row) : load_first(a + i * g->a.stride, count);
        UNROLLED
        for (int j = 0; j < columns; j++) sum[j][i] = vec_fma(row, column[j], sum[j][i]);
    }
}

/* All whole cache lines from the l-th real on, while prefetching `count` rows that are `stride`
 * apart. */
INLINE ptrdiff_t accumulate_streaming(sums sum, int rows, int columns, const struct gemm *g,
                                      ptrdiff_t l, struct sweep *s, int count, ptrdiff_t stride)
{
    enum { LINE = SHORTEST_LINE / sizeof(real) };
    const char *ahead = s->ahead;
    ROLLED
    for (; l + LINE <= g->k * REALS; ahead += s->pace) {
        const char *row = ahead;
        UNROLLED
        for (int i = 0; i < count; i++, row += stride * SIZE) {
            OPAQUE(row);
            __builtin_prefetch(row);
        }
        ptrdiff_t end = l + LINE;
        if (LINE > LANES) OPAQUE(end); /* unrolled, it spills sums */
        ROLLED
        do {
            accumulate(sum, rows, columns, g, l, LANES);
        } while ((l += LANES) < end);
    }
    s->ahead = ahead;
    s->prefetch.ran = true;
    return l;
}

/* Lane i becomes the sum of v[i], for SEGMENT_LANES vectors. */
INLINE vec sum_each(vec v[SEGMENT_LANES])
{
#define FAR_SEGMENT(i) (((i) + LANES / 2) % LANES)
#define NEAR_SEGMENT(i) (((i) ^ SEGMENT_LANES) % LANES)
    vec_transpose_segments(v);
    vec total = v[0] + v[1];
    if (SEGMENT_LANES == 4) total += v[SEGMENT_LANES - 2] + v[SEGMENT_LANES - 1];
    if (SEGMENTS > 1) total += VEC_SHUFFLE(total, total, FAR_SEGMENT);
    if (SEGMENTS > 2) total += VEC_SHUFFLE(total, total, NEAR_SEGMENT);
    return total;
}

/* A tile of one or two sums would wait on each, so it keeps several sets. */
INLINE void sum_depth(sums sum, int rows, int columns, const struct gemm *g, struct sweep *s)
{
    enum { MOST_SETS = 4 };
    const int sets = rows * REALS * columns <= 2 ? MOST_SETS : 1;
    const ptrdiff_t depth = g->k * REALS;
    sums each[MOST_SETS];
    UNROLLED
    for (int i = 0; i < sets * columns * SUM_ROWS; i++)
        each[i / SUM_ROWS / columns][i / SUM_ROWS % columns][i % SUM_ROWS] = vec_zero();
    ptrdiff_t l = 0;
    const ptrdiff_t rounds = sets > 1 && !(s && s->in_order) ? depth - depth % (sets * LANES) : 0;
    ROLLED
    while (l < rounds) {
        UNROLLED
        for (int set = 0; set < sets; set++, l += LANES)
            accumulate(each[set], rows, columns, g, l, LANES);
    }
    if (PREFETCHES && rows == DOT_ROWS && s && s->streams == PREFETCH_A)
        l = accumulate_streaming(each[0], rows, columns, g, l, s, DOT_ROWS, g->a.stride);
    if (PREFETCHES && columns == DOT_COLUMNS && s && s->streams == PREFETCH_B)
        l = accumulate_streaming(each[0], rows, columns, g, l, s, DOT_COLUMNS, g->b.stride);
    ROLLED
    for (const ptrdiff_t whole = depth & -LANES; l < whole; l += LANES)
        accumulate(each[0], rows, columns, g, l, LANES);
    if (l < depth) accumulate(each[0], rows, columns, g, l, (depth - l) & (LANES - 1));
    UNROLLED
    for (int i = 0; i < columns * SUM_ROWS; i++) {
        const int j = i / SUM_ROWS, r = i % SUM_ROWS;
        sum[j][r] = each[0][j][r];
        if (sets > 1 && r < rows * REALS)
            sum[j][r] += each[1][j][r] + (each[2][j][r] + each[3][j][r]);
    }
}

INLINE void dot_tile(int rows, int columns, const struct gemm *g, struct sweep *s)
{
    sums sum;
    sum_depth(sum, rows, columns, g, s);
#if IS_COMPLEX
#define SIGN_IF_ODD(lane) ((lane) % 2 ? sign : 1)
    UNROLLED
    for (int part = 0; part < 2; part++) {
        const real sign = part ? s->sign : -s->sign;
        UNROLLED
        for (int i = 0; i < rows * columns; i++)
            sum[i / rows][i % rows * 2 + part] *= (vec){EACH_LANE(SIGN_IF_ODD)};
    }
#endif
    const struct factor alpha = alpha_of(g, s), beta = beta_of(g, s);
    const ptrdiff_t ldc = g->ldc * REALS;
    real *const c = g->c;
    UNROLLED
    for (int j = 0; j < columns; j++) {
        UNROLLED
        for (int top = 0; top < rows * REALS; top += SEGMENT_LANES) {
            real *const to = c + j * ldc + top;
            const ptrdiff_t count = min(SEGMENT_LANES, rows * REALS - top);
            vec total = scaled(&alpha, sum_each(&sum[j][top]));
            /* A whole segment moves without a mask, which would stall the next load from C. */
            if (!beta.is_zero)
                total = plus_scaled(
                    &beta, count == SEGMENT_LANES ? vec_repeat_segment(to) : load_first(to, count),
                    total);
            if (count == SEGMENT_LANES)
                __builtin_memcpy(to, &total, 16);
            else
                vec_store_part(to, total, vec_part_of(count));
        }
    }
}

#if IS_COMPLEX
#define EACH_ROW_COUNT(F, columns) F(1, columns) F(2, columns)
#else
#define EACH_ROW_COUNT(F, columns) F(1, columns) F(2, columns) F(3, columns) F(4, columns)
#endif
#define UP_TO_3(F) EACH_ROW_COUNT(F, 1) EACH_ROW_COUNT(F, 2) EACH_ROW_COUNT(F, 3)
#define UP_TO_6(F) UP_TO_3(F) EACH_ROW_COUNT(F, 4) EACH_ROW_COUNT(F, 5) EACH_ROW_COUNT(F, 6)
#define EACH_TILE PASTE(UP_TO_, DOT_COLUMNS)

#define INSTANCE(rows, columns)                                                                    \
    static void dots_##rows##_##columns(const struct gemm *g, struct sweep *s)                     \
    {                                                                                              \
        dot_tile(rows, columns, g, s);                                                             \
    }
EACH_TILE(INSTANCE)

#define ENTRY(rows, columns) [(rows) - 1][(columns) - 1] = dots_##rows##_##columns,
static void (*const TILES[DOT_ROWS][DOT_COLUMNS])(const struct gemm *,
                                                  struct sweep *) = {EACH_TILE(ENTRY)};

INLINE void place(struct gemm *tile, const struct gemm *g, ptrdiff_t i, ptrdiff_t j)
{
    tile->m = next_piece(g->m - i, DOT_ROWS);
    tile->n = next_piece(g->n - j, DOT_COLUMNS);
    tile->a.data = (const scalar *)g->a.data + i * g->a.stride;
    tile->b.data = (const scalar *)g->b.data + j * g->b.stride;
    tile->c = (scalar *)g->c + i + j * g->ldc;
}

INLINE void run_tile(const struct gemm *tile, struct sweep *s)
{
    TILES[tile->m - 1][tile->n - 1](tile, s);
}

/* A tile that the diagonal crosses is summed on the stack. */
static NOINLINE void run_triangle(const struct gemm *g, struct triangle triangle, struct sweep *s)
{
    struct gemm tile = *g;
    for (ptrdiff_t j = 0; j < g->n; j += tile.n) {
        for (ptrdiff_t i = 0; i < g->m; i += tile.m) {
            place(&tile, g, i, j);
            const enum overlap overlap = overlap_of(triangle_at(triangle, i, j), tile.m, tile.n);
            if (overlap == INSIDE) run_tile(&tile, s);
            if (overlap != CROSSING) continue;
            scalar results[DOT_COLUMNS * DOT_ROWS];
            struct gemm whole = tile;
            whole.c = results;
            whole.ldc = DOT_ROWS;
            struct saved_beta beta;
            replace_beta(&whole, s, 0, &beta);
            run_tile(&whole, s);
            restore_beta(&whole, s, &beta);
            VARIANT(mopa_add_triangle)(tile.c, g->ldc, results, DOT_ROWS, extent_of(tile.m, tile.n),
                                       triangle_at(triangle, i, j), &beta.factor);
        }
    }
}

/* The larger operand passes through once. If it streams, its next few rows are prefetched while
 * these meet all of the smaller one. */
unsigned VARIANT(mopa_dots)(const struct gemm *g, struct triangle triangle, struct sweep *s)
{
    struct gemm tile = *g;
    const bool streams = PREFETCHES && s && s->streams != PREFETCH_NONE;
    if (triangle.uplo != WHOLE) {
        run_triangle(g, triangle, s);
    } else if (streams ? s->streams == PREFETCH_A : g->m >= g->n) {
        if (streams) s->pace = SHORTEST_LINE / ceil_div(g->n, DOT_COLUMNS);
        for (ptrdiff_t i = 0; i < g->m; i += tile.m) {
            if (streams) s->ahead = (const char *)g->a.data + (i + DOT_ROWS) * g->a.stride * SIZE;
            for (ptrdiff_t j = 0; j < g->n; j += tile.n) place(&tile, g, i, j), run_tile(&tile, s);
        }
    } else {
        if (streams) s->pace = SHORTEST_LINE / ceil_div(g->m, DOT_ROWS);
        for (ptrdiff_t j = 0; j < g->n; j += tile.n) {
            if (streams)
                s->ahead = (const char *)g->b.data + (j + DOT_COLUMNS) * g->b.stride * SIZE;
            for (ptrdiff_t i = 0; i < g->m; i += tile.m) place(&tile, g, i, j), run_tile(&tile, s);
        }
    }
    return PATH_DOT;
}
