/* The GEMM kernel of one SIMD instruction set for one block format. A group of a few rows of A is
 * unpacked into registers, and stays there while a panel of B passes. A group's scale ends every
 * run of integer sums after 32 products, so the sums in float lose nothing by living in L1.
 *
 * Every element of C adds its groups in order, so its bits depend on no cut and on no other row. */
#include <string.h>

#include "cpu/cache.h"
#include "kernels/narrow/finish.h"
#include "kernels/quantised/quantised.h"
#include "kernels/quantised/unpack.h"
#include "threading/limits.h"

#if defined(HAS_MATRIX_MULTIPLY)
#define PAIRS 1
#else
#define PAIRS 0
#endif

enum {
    VECTORS = REGISTERS / 16,                                          /* of rows in registers */
    ROWS = VECTORS * LANES > PANEL_ROWS ? VECTORS *LANES : PANEL_ROWS, /* of a strip of C */
    COLUMNS = 96,                                                      /* of a panel of B */
    AHEAD = 2048, /* bytes by which prefetching leads in A */
};

/* A group of a column of B. A panel has those of all its columns, then the next. With PAIRS, two
 * columns exchange values so that each vector has eight of both. */
struct column {
    int8_t values[GROUP_WEIGHTS];
    float scale;
    union {
        uint32_t starts[PARTS]; /* of the integer sums, which take ZERO off the weights */
        float total;            /* of the values, which a minimum multiplies */
    };
};

static void pack_column(struct column *to, const struct x8 *from)
{
    enum { LENGTH = GROUP_WEIGHTS / PARTS };
    memcpy(to->values, from->values, sizeof to->values);
    to->scale = from->scale;
    for (int part = 0; part < PARTS; part++) {
        int16_t total = 0;
        ROLLED
        for (int l = 0; l < LENGTH; l++) total = (int16_t)(total + from->values[part * LENGTH + l]);
        if (HAS_MINIMUM)
            to->total = (float)total;
        else
            to->starts[part] = (uint32_t)(-ZERO * total);
    }
}

static void pair_columns(struct column *pair)
{
    for (int l = 0; l < GROUP_WEIGHTS; l += 16) {
        int8_t second_half[8];
        memcpy(second_half, pair[0].values + l + 8, 8);
        memcpy(pair[0].values + l + 8, pair[1].values + l, 8);
        memcpy(pair[1].values + l, second_half, 8);
    }
}

/* A layer packs B a panel at a time. */
static void pack(const struct product *p, enum side side)
{
    const struct gemm *g = &p->gemm;
    if (side == SIDE_A) {
        mopa_repack_blocks(p);
        return;
    }
    const struct x8 *from = g->b.data;
    struct column *to = p->b_panels.data;
    for (ptrdiff_t l = 0; l < g->k; l += GROUP_WEIGHTS, from++, to += p->b_panels.width) {
        for (ptrdiff_t j = 0; j < g->n; j++) {
            pack_column(to + j, from + j * (g->b.stride / GROUP_WEIGHTS));
            if (PAIRS && j % 2) pair_columns(to + j - 1);
        }
    }
}

/* The factor of x comes last, since it alone can be anywhere in float's range; but so can MXFP4's,
 * and then it is their product that a result bounds. */
INLINE vec add_scaled(vec sum, const words dots[PARTS], const struct group *w,
                      const struct column *x)
{
    if (BLOCK_TYPE == TYPE_MXFP4) return vec_fma(to_floats(dots[0]), w->scales[0] * x->scale, sum);
    vec v = to_floats(dots[0]) * w->scales[0];
    if (PARTS > 1) v = vec_fma(to_floats(dots[PARTS - 1]), w->scales[PARTS - 1], v);
    if (HAS_MINIMUM) v = vec_fma(-w->minimum, vec_splat(x->total), v);
    return vec_fma(v, vec_splat(x->scale), sum);
}

INLINE void add_column(vec *sums, const struct group *w, const int vectors, const struct column *x)
{
    enum { LENGTH = STEPS / PARTS };
    words b[STEPS];
    UNROLLED
    for (int step = 0; step < STEPS; step++) b[step] = splat_word((const char *)x->values, step);
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        words dots[PARTS];
        UNROLLED
        for (int part = 0; part < PARTS; part++)
            dots[part] = add_dots((words){0} + (ZERO ? x->starts[part] : 0),
                                  w[v].integers + part * LENGTH, b + part * LENGTH, LENGTH, MOST);
        sums[v] = add_scaled(sums[v], dots, w + v, x);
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

INLINE void add_pair(vec *sums, const struct group *w, const struct column *x)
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

/* A group's share of the block that comes AHEAD later. */
INLINE void prefetch(const char *a, ptrdiff_t apart, int g)
{
    const int share = PANEL_ROWS * FORMATS[BLOCK_TYPE].bytes / GROUPS;
    const uintptr_t first = (uintptr_t)a + (uintptr_t)(AHEAD + g * share);
    for (int at = 0; at < share; at += SHORTEST_LINE)
        for (int panel = 0; panel < ROWS / PANEL_ROWS; panel++)
            __builtin_prefetch((const void *)(first + (uintptr_t)(at + panel * apart)), 0, 3);
}

static NOINLINE void multiply_columns(struct strip *t)
{
    const ptrdiff_t columns = t->columns;
    const char *a = t->a;
    const struct column *b = t->b;
    for (ptrdiff_t left = t->blocks; left > 0;
         left--, a += PANEL_ROWS * FORMATS[BLOCK_TYPE].bytes) {
        ROLLED
        for (int g = 0; g < GROUPS; g++, b += t->width) {
            prefetch(a, t->apart, g);
            ROLLED
            for (int first = 0; first < ROWS / LANES; first += VECTORS) {
                struct group w[VECTORS];
                UNROLLED
                for (int v = 0; v < VECTORS; v++)
                    unpack(w + v, rows_of(a, t->apart, (first + v) * LANES), g);
#if PAIRS
                if (columns % 2)
                    add_column(t->sums[columns - 1] + first, w, VECTORS, b + columns - 1);
                UNROLLED
                for (int v = 0; v < VECTORS; v++) pair_rows(w + v);
                ROLLED
                for (ptrdiff_t j = 0; j + 1 < columns; j += 2)
                    add_pair(t->sums[j] + first, w, b + j);
#else
                ROLLED
                for (ptrdiff_t j = 0; j < columns; j++)
                    add_column(t->sums[j] + first, w, VECTORS, b + j);
#endif
            }
        }
    }
}

/* Here unpacking is half of the work, so its shifts are constants. */
static NOINLINE void multiply_column(struct strip *t)
{
    const char *a = t->a;
    const struct column *b = t->b;
    vec sums[ROWS / LANES];
    memcpy(sums, t->sums, sizeof sums);
    for (ptrdiff_t left = t->blocks; left > 0;
         left--, a += PANEL_ROWS * FORMATS[BLOCK_TYPE].bytes) {
        UNROLLED
        for (int g = 0; g < GROUPS; g++, b++) {
            prefetch(a, t->apart, g);
            UNROLLED
            for (int v = 0; v < ROWS / LANES; v++) {
                struct group w;
                unpack(&w, rows_of(a, t->apart, v * LANES), g);
                add_column(sums + v, &w, 1, b);
            }
        }
    }
    memcpy(t->sums, sums, sizeof sums);
}

static void run_strip(struct strip *t, float *c, ptrdiff_t ldc, ptrdiff_t rows, bool adds,
                      const struct epilogue *e, ptrdiff_t top)
{
    memset(t->sums, 0, (size_t)t->columns * sizeof t->sums[0]);
    for (ptrdiff_t j = 0; adds && j < t->columns; j++)
        for (ptrdiff_t i = 0; i < rows; i += LANES)
            t->sums[j][i / LANES] = load_part(c + i + j * ldc, min(LANES, rows - i));
    (t->width == 1 ? multiply_column : multiply_columns)(t);
    for (ptrdiff_t j = 0; j < t->columns; j++) {
        for (ptrdiff_t i = 0; i < rows; i += LANES) {
            const ptrdiff_t count = min(LANES, rows - i);
            const vec v = t->sums[j][i / LANES];
            store_part(c + i + j * ldc, e ? biased_and_clamped(e, v, top + i, count) : v, count);
        }
    }
}

static unsigned run_block(const struct block *block)
{
    const struct product *p = &block->product;
    const struct gemm *g = &p->gemm;
    const bool final = block->last && p->epilogue;
    const struct epilogue epilogue = final ? epilogue_of(p) : (struct epilogue){0};
    struct strip t;
    t.width = p->b_panels.width;
    t.blocks = g->k / FORMATS[BLOCK_TYPE].block;
    for (ptrdiff_t j = 0; j < g->n; j += t.width) {
        t.b = panel_start(&p->b_panels, BLOCK_TYPE, SIDE_B, j / t.width, 0);
        t.columns = min(t.width, g->n - j);
        for (ptrdiff_t i = 0; i < g->m; i += ROWS) {
            t.a = panel_start(&p->a_panels, BLOCK_TYPE, SIDE_A, i / PANEL_ROWS, 0);
            t.apart = g->m - i > PANEL_ROWS ? p->a_panels.stride * real_size(BLOCK_TYPE) : 0;
            run_strip(&t, (float *)g->c + i + j * g->ldc, g->ldc, min(ROWS, g->m - i), g->beta != 0,
                      final ? &epilogue : NULL, i);
        }
    }
    return PATH_A_PACKED | PATH_B_PACKED | (t.width == 1 ? PATH_ONE_ROW : 0);
}

static struct panels layout(enum side side, ptrdiff_t depth)
{
    (void)side; /* only A is packed before its partner is known */
    return block_panels(BLOCK_TYPE, depth);
}

static void plan(struct plan *to, const struct product *product, const struct gemm_kernel *kernel,
                 const struct machine *machine)
{
    enum { TASK_INSTRUCTIONS = 1 << 17 };
    const struct narrow_tiles tiles = {.rows = PANEL_ROWS,
                                       .columns = COLUMNS,
                                       .column_unit = 1 + PAIRS,
                                       .one_row_width = 1,
                                       .one_row_panels = 1,
                                       .sweep = COLUMNS,
                                       .cache = machine->cpu->l2 / machine->cpu->l2_cores / 2,
                                       .task = TASK_INSTRUCTIONS * LANES,
                                       .b_extra_bytes = sizeof(struct column) - sizeof(struct x8)};
    mopa_plan_narrow(to, product, kernel, machine->tuning, &tiles);
    to->m_grain = ROWS;
    to->mc = round_up(to->mc, ROWS);
}

const struct gemm_kernel VARIANT(mopa_gemm) = {
    .lanes = LANES,
    .tile_rows = ROWS,
    .tile_columns = COLUMNS,
    .plan = plan,
    .thread_limit = mopa_thread_limit,
    .layout = layout,
    .block = run_block,
    .pack = pack,
};
