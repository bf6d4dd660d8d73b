/* The outer-product kernel. It takes strides, so it reads packed panels and the caller's matrices
 * alike, and it is instantiated for every tile shape. */
#include "kernels/gemm/finish.h"
#include "kernels/gemm/steps.h"

/* The depth step of a tile two vectors tall is so short that its pointers and counter cost an
 * eighth of the speed whenever the core's other hardware thread is busy. */
enum { SHORT_STEP = TILE_VECTORS == 2 };

/* Independent sums that keep the multiply-add pipes busy. */
enum { BUSY_SUMS = 8 };

INLINE int sums_of(const struct tile *t) { return t->vectors * t->columns * REALS; }
INLINE bool is_largest(const struct tile *t) { return t->full && t->columns == TILE_COLUMNS; }
INLINE vec *nth(const struct tile *t, sums sum, int i)
{
    return &sum[i / t->vectors][i % t->vectors];
}

INLINE void clear(const struct tile *t, sums sum[], int sets)
{
    UNROLLED
    for (int i = 0; i < sets * sums_of(t); i++)
        *nth(t, sum[i / sums_of(t)], i % sums_of(t)) = vec_zero();
}

INLINE void run_groups(struct tile *t, sums sum[], int sets, size_t groups, enum b_order order)
{
    ROLLED
    for (; groups; groups--) one_group(t, sum, sets, order);
}

/* Each branch turns the distances that it has tested into constants. */
INLINE void choose_groups(struct tile *t, sums sum[], int sets, size_t groups)
{
    if (!B_BY_LANE || IS_COMPLEX) {
        run_groups(t, sum, sets, groups, B_ANY);
    } else if (is_largest(t) && t->a_step.once == TILE_ROWS * SIZE && t->b_step == SIZE) {
        t->a_step.once = TILE_ROWS * SIZE;
        run_groups(t, sum, sets, groups, B_ALONG_DEPTH);
    } else if (t->b_step == SIZE) {
        run_groups(t, sum, sets, groups, B_ALONG_DEPTH);
    } else {
        run_groups(t, sum, sets, groups, B_ACROSS);
        t->b4 = t->b + 4 * SIZE;
    }
}

/* The compiler unrolls this after choosing registers; unrolled in the source, it spills sums. */
INLINE void run_by_fours(struct tile *t, sums sum, ptrdiff_t steps, enum b_order order)
{
    BY_FOURS
    for (; steps > 0; steps--) one_step(t, sum, order);
}

/* As choose_groups(). */
INLINE void choose_fours(struct tile *t, sums sum, ptrdiff_t steps)
{
    if (t->b_step == SIZE) {
        t->b_step = SIZE;
        run_by_fours(t, sum, steps, B_ANY);
    } else if (t->b_step == TILE_COLUMNS * SIZE && t->a_step.once == TILE_ROWS * SIZE) {
        t->b_step = TILE_COLUMNS * SIZE;
        t->a_step.once = TILE_ROWS * SIZE;
        run_by_fours(t, sum, steps, B_ACROSS);
    } else {
        run_by_fours(t, sum, steps, B_ACROSS);
    }
}

INLINE void pinned_step(struct tile *t, sums sum)
{
    one_step(t, sum, B_ANY);
    OPAQUE(t->a);
    pin_b(t, B_ANY);
}

INLINE void run_steps(struct tile *t, sums sum[], int sets, ptrdiff_t steps)
{
    if (sets > 1 || t->transposing || (B_BY_LANE && !IS_COMPLEX)) {
        choose_groups(t, sum, sets, (size_t)steps / GROUP);
        steps &= GROUP - 1;
    } else if (SHORT_STEP && t->full && t->columns >= TILE_COLUMNS - 1 && steps >= BURST_STEPS) {
        choose_fours(t, sum[0], steps);
        return;
    }
    ROLLED
    for (; steps > 0; steps--) pinned_step(t, sum[0]);
}

/* Memory sets the pace here, so plain steps will do. */
INLINE void run_stream(struct tile *t, sums sum, ptrdiff_t depth, const char *ahead, ptrdiff_t pace)
{
    ROLLED
    for (; depth > 0; depth--, ahead += pace) {
        UNROLLED
        for (ptrdiff_t i = 0; i < TILE_ROWS * SIZE; i += SHORTEST_LINE)
            __builtin_prefetch(ahead + i);
        pinned_step(t, sum);
    }
}

/* Leaves the sums over the whole depth in sum[0]. */
INLINE void run_depth(struct tile *t, sums sum[], int sets, ptrdiff_t depth, struct sweep *s)
{
    clear(t, sum, sets);
    /* Other tiles are only edges of a large product, or else all of a small one. */
    const bool prefetches = !t->transposing && (t->full || t->columns == MOST_COLUMNS);
    ROLLED
    do {
        struct tile here = *t; /* a copy, so that the loops need not say where they ended */
        ptrdiff_t steps = depth;
        if (prefetches && s && s->prefetch.runs > 0) {
            prefetch_burst(&s->prefetch);
            steps = min(depth, BURST_STEPS);
            t->a += BURST_STEPS * t->a_step.once;
            move_b(t, BURST_STEPS * t->b_step);
        }
        depth -= steps;
        run_steps(&here, sum, sets, steps);
    } while (prefetches && depth > 0);
    UNROLLED
    for (int i = sums_of(t); i < sets * sums_of(t); i++)
        *nth(t, sum[0], i % sums_of(t)) += *nth(t, sum[i / sums_of(t)], i % sums_of(t));
}

INLINE void apply_alpha(const struct tile *t, sums sum, const struct factor *alpha)
{
    UNROLLED
    for (int i = 0; i < t->vectors * t->columns; i++)
        *nth(t, sum, i) = scaled(alpha, *nth(t, sum, i));
}

INLINE void add_c(const struct tile *t, sums sum, const char *column, ptrdiff_t ldc,
                  const struct factor *beta)
{
    UNROLLED
    for (int j = 0; j < t->columns; j++, column += ldc) {
        OPAQUE(column);
        UNROLLED
        for (int v = 0; v < t->vectors; v++) {
            const vec old = load_rows(t, column, v);
            sum[j][v] = plus_crossed(beta, old, fma_rows(t, old, beta->by.direct, sum[j][v]));
        }
    }
}

/* All of C is loaded before any is stored, because the last vector may overlap its neighbour. */
INLINE void finish(const struct tile *t, sums sum, const struct gemm *g, char *c,
                   const struct sweep *s)
{
    const ptrdiff_t ldc = g->ldc * SIZE;
#if IS_COMPLEX
    UNROLLED
    for (int i = 0; i < t->vectors * t->columns; i++) {
        const int j = i / t->vectors, v = i % t->vectors;
        sum[j][v] = plus_i_times(sum[2 * j][v], sum[2 * j + 1][v], s->sign);
    }
#endif
    /* Each loop is compiled for a complex factor and for a real one. */
    const struct factor alpha = alpha_of(g, s);
    if (IS_COMPLEX && alpha.is_complex)
        apply_alpha(t, sum, &alpha);
    else if (!alpha.is_one)
        apply_alpha(t, sum, &(struct factor){.by = alpha.by});
    const struct factor beta = beta_of(g, s);
    if (IS_COMPLEX && beta.is_complex)
        add_c(t, sum, c, ldc, &beta);
    else if (!beta.is_zero)
        add_c(t, sum, c, ldc, &(struct factor){.by = beta.by});
    __asm__ volatile("" : "+r"(c)); /* or the addresses above are kept for the stores */
    UNROLLED
    for (int j = 0; j < t->columns; j++, c += ldc) {
        OPAQUE(c);
        UNROLLED
        for (int v = 0; v < t->vectors; v++) {
            if (t->part)
                vec_store_part((real *)(void *)c, sum[j][v], rows_part(t));
            else
                vec_store((real *)(void *)c + row_of(t, v) * REALS, sum[j][v]);
        }
    }
}

/* The lines that end a tile's columns; the tile above has fetched those that start them. */
INLINE void prefetch_c(const struct tile *t, const scalar *c, ptrdiff_t ldc)
{
    UNROLLED
    for (int j = 0; j < t->columns; j++, c += ldc) {
        OPAQUE(c);
        UNROLLED
        for (ptrdiff_t i = TILE_ROWS - 1; i >= 0; i -= SHORTEST_LINE / SIZE)
            __builtin_prefetch(c + i, 1);
    }
}

INLINE struct tile placed(struct tile t, const struct gemm *g, const scalar *a, const scalar *b)
{
    t.a = (const char *)a;
    t.a_stride = g->a.stride;
    t.a_step = multiples_of(g->a.step, B_BY_LANE && t.vectors == 1 && !t.transposing);
    t.b_stride = multiples_of(g->b.stride, t.columns > 3);
    t.b_step = g->b.step * SIZE;
    t.b = (const char *)b;
    t.b4 = t.b + 4 * t.b_stride.once;
    return t;
}

/* It works on copies, which no store to C can change, so all but the sums is done once. */
INLINE void sweep_shallow(struct tile t, const struct gemm *g, const scalar *a, const scalar *b,
                          scalar *c, const struct sweep *s)
{
    const struct gemm own = *g;
    const ptrdiff_t hop = s->a_hop * SIZE, ahead = s->c_ahead;
    const bool fetch_c = s->fetch_c;
    t = placed(t, &own, a, b);
    ROLLED
    for (const scalar *const end = c + t.rows; c < end; c += TILE_ROWS, t.a += hop) {
        if (fetch_c) prefetch_c(&t, c + ahead, own.ldc);
        struct tile here = t;
        sums sum[1];
        clear(&t, sum, 1);
        if (own.k < 1) __builtin_unreachable();
        run_steps(&here, sum, 1, own.k);
        finish(&t, sum[0], &own, (char *)c, s);
    }
}

INLINE void multiply_tile(struct tile t, const struct gemm *g, const scalar *a, const scalar *b,
                          scalar *c, struct sweep *s)
{
    t = placed(t, g, a, b);
    sums sum[GROUP];
    if (t.streaming && !s) __builtin_unreachable();
    if (t.full && s && s->fetch_c) prefetch_c(&t, c + s->c_ahead, g->ldc);
    if (t.streaming) {
        clear(&t, sum, 1);
        run_stream(&t, sum[0], g->k, s->ahead, s->pace);
        s->ahead += s->skip;
        s->prefetch.ran = true;
    } else if (!t.transposing && 2 * sums_of(&t) <= BUSY_SUMS &&
               g->k >= (t.full && s ? SHALLOW : 8) && !(s && s->in_order))
        run_depth(&t, sum, sums_of(&t) * GROUP <= BUSY_SUMS ? GROUP : 2, g->k, s);
    else
        run_depth(&t, sum, 1, g->k, s);
    finish(&t, sum[0], g, (char *)c, s);
}

#define VECTORS_OF(kind)                                                                           \
    ((kind) >= KIND_TRANSPOSING ? (kind) - KIND_TRANSPOSING                                        \
     : (kind) >= KIND_FULL      ? TILE_VECTORS                                                     \
                                : (kind))

INLINE unsigned sweep(int kind, int columns, const struct gemm *g, const scalar *a, const scalar *b,
                      scalar *c, struct extent left, struct sweep *s)
{
    const bool full = kind == KIND_FULL, streaming = kind == KIND_STREAMING;
    const bool transposing = kind >= KIND_TRANSPOSING;
    const int vectors = VECTORS_OF(kind);
    const ptrdiff_t most = columns_for(vectors * VECTOR_ROWS);
    const struct tile t = {.vectors = vectors ? vectors : 1,
                           .columns = columns,
                           .part = vectors == 0,
                           .full = full,
                           .streaming = streaming,
                           .transposing = transposing,
                           .rows = left.rows,
                           .last = (kind >= KIND_FULL && !transposing ? TILE_ROWS : left.rows) -
                                   VECTOR_ROWS};
    if (kind == KIND_SHALLOW) {
        sweep_shallow(t, g, a, b, c, s);
        return PATH_DIRECT;
    }
    for (;;) {
        multiply_tile(t, g, a, b, c, s);
        if (full && s && left.rows > TILE_ROWS) {
            left.rows -= (int32_t)TILE_ROWS;
            a += s->a_hop;
            c += TILE_ROWS;
            continue;
        }
        left.columns -= columns;
        /* next_piece() chooses a tile of half the columns or fewer only as the last. */
        if (2 * columns <= most || left.columns == 0)
            return g->n == columns ? PATH_TINY : PATH_DIRECT | PATH_A_IN_PLACE | PATH_B_IN_PLACE;
        b += columns * g->b.stride;
        c += columns * g->ldc;
        if (columns < most || (left.columns < 2 * most - 1 && left.columns != most))
            return VARIANT(mopa_tiles)[kind][next_piece(left.columns, most) - 1](g, a, b, c, left,
                                                                                 s);
    }
}

/* Tiles that the registers cannot hold are left out of the table, and so are never compiled. */
#define FITS(kind, columns)                                                                        \
    (((kind) < KIND_TRANSPOSING || !IS_COMPLEX) && VECTORS_OF(kind) <= MOST_VECTORS(kind) &&       \
     VECTORS_OF(kind) * (columns) <= TILE_VECTORS * TILE_COLUMNS)
#define MOST_VECTORS(kind) ((kind) < KIND_TRANSPOSING ? TILE_VECTORS : TRANSPOSING_VECTORS)

#if IS_COMPLEX
#define EACH_COUNT(F, k) F(k, 1) F(k, 2) F(k, 3) F(k, 4)
#else
#define EACH_COUNT(F, k) F(k, 1) F(k, 2) F(k, 3) F(k, 4) F(k, 5) F(k, 6) F(k, 7) F(k, 8)
#endif
#define FIVE_KINDS(F, a, b, c, d, e)                                                               \
    EACH_COUNT(F, a) EACH_COUNT(F, b) EACH_COUNT(F, c) EACH_COUNT(F, d) EACH_COUNT(F, e)
#define EACH_TILE(F) FIVE_KINDS(F, 0, 1, 2, 3, 4) FIVE_KINDS(F, 5, 6, 7, 8, 9) EACH_COUNT(F, 10)

#define INSTANCE(kind, columns)                                                                    \
    static inline unsigned tile_##kind##_##columns(const struct gemm *g, const scalar *a,          \
                                                   const scalar *b, scalar *c,                     \
                                                   struct extent extent, struct sweep *s)          \
    {                                                                                              \
        return FITS(kind, columns) ? sweep(kind, columns, g, a, b, c, extent, s) : 0;              \
    }
EACH_TILE(INSTANCE)

#define ENTRY(kind, columns)                                                                       \
    [kind][(columns) - 1] = FITS(kind, columns) ? tile_##kind##_##columns : NULL,
tile_fn *const VARIANT(mopa_tiles)[KINDS][MOST_COLUMNS] = {EACH_TILE(ENTRY)};
