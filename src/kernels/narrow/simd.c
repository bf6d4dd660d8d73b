/* The GEMM kernel of one SIMD instruction set for one narrow format. A is packed in groups
 * (pack.h). So is B if it is read in pairs; otherwise its columns take turns by whole steps. */
#include "cpu/cache.h"
#include "kernels/narrow/finish.h"
#include "kernels/narrow/products.h"
#include "kernels/narrow/quantise.h"
#include "threading/limits.h"

#include "kernels/narrow/pack.h" /* after products.h, which sets the group */

#define COLUMNS (LANES > 4 || PAIRS ? 6 : HAS_LANE_FMA ? 5 : 4)

enum {
    ROWS = REGISTERS / 8 * LANES,
    VECTORS = (ROWS / LANES) << PAIRS, /* of a group in a panel */
    A_STEP = ROWS * STEP_BYTES,
    B_STEP = STEP_BYTES << WIDENS, /* of a column */
    /* One column takes several panels at once, to have enough sums in flight. */
    MOST_PANELS = 8 * LANES / ROWS,
    /* Of the innermost loop over a step: one for each vector of B if it is multiplied by lanes, and
     * otherwise as few as GCC unrolls without spilling. */
    PASSES = HAS_LANE_FMA ? 1 + WIDENS
             : ROWS > 8   ? 4
                          : 2,
    SWEEP_COLUMNS = 144, /* that pass a panel of A, and stay in L2 for the next */
};

INLINE void pack_step(char *to, const narrow *from, ptrdiff_t apart, ptrdiff_t count)
{
    narrow gathered[STEP];
    if (apart != 1 || count < STEP) {
        UNROLLED
        for (int l = 0; l < STEP; l++) gathered[l] = (narrow)(l < count ? from[l * apart] : 0);
        from = gathered;
    }
    pack_b(to, from);
}

static void pack_steps(const struct panels *panels, struct view x, ptrdiff_t extent,
                       ptrdiff_t depth)
{
    const ptrdiff_t width = panels->width;
    for (ptrdiff_t first = 0, panel = 0; first < extent; first += width, panel++) {
        const ptrdiff_t columns = min(width, extent - first);
        char *to = (char *)panel_at(panels, panel);
        for (ptrdiff_t l = 0; l < depth; l += STEP, to += width * B_STEP) {
            const narrow *from = (const narrow *)x.data + first * x.stride + l * x.step;
            ROLLED
            for (ptrdiff_t j = 0; j < columns; j++)
                pack_step(to + j * B_STEP, from + j * x.stride, x.step, depth - l);
        }
    }
}

static void pack(const struct product *p, enum side side)
{
    const struct gemm *g = &p->gemm;
    if (side == SIDE_A)
        pack_groups(&p->a_panels, g->a, g->m, g->k);
    else
        (PAIRS ? pack_groups : pack_steps)(&p->b_panels, g->b, g->n, g->k);
}

struct narrow_tile {
    const char *a, *b;
    ptrdiff_t a_stride, b_width, steps;
    ptrdiff_t ahead, pace; /* bytes from `a` to the first prefetch, and between prefetches */
    uint32_t sums[COLUMNS * ROWS];
};

INLINE words load_b(const char *step, ptrdiff_t width, int group, int column)
{
    if (PAIRS) return load_words(step + (group * width + 2 * column) * GROUP_BYTES);
    return splat_word(step + column * B_STEP, group);
}

/* One pass of the depth loop's body: some of a step's groups. */
INLINE void add_groups(words *sums, int down, int across, const char *a, ptrdiff_t a_stride,
                       const char *b, ptrdiff_t b_width)
{
    UNROLLED
    for (int group = 0; group < GROUPS / PASSES; group++) {
        UNROLLED
        for (int s = 0; s < across * down; s++) {
            /* The inner loop's operands stay in registers. */
            const bool a_stays = (REGISTERS == 16 || LANES > 4) && down == VECTORS;
            const int v = a_stays ? s % down : s / across, j = a_stays ? s / down : s % across;
            const char *from = a + v / VECTORS * a_stride +
                               (group * VECTORS + v % VECTORS) * (ROWS / VECTORS * GROUP_BYTES);
            sums[j * down + v] =
                add_products(sums[j * down + v], load_a(from), load_b(b, b_width, group, j));
        }
    }
}

/* Leaves the sums in t->sums, a column at a time. */
INLINE void multiply(struct narrow_tile *t, const int panels, const int columns)
{
    const int across = (columns + PAIRS) >> PAIRS, down = panels * VECTORS;
    const ptrdiff_t a_stride = t->a_stride, b_width = t->b_width, pace = t->pace;
    const char *a = t->a, *b = t->b;
    uintptr_t ahead = (uintptr_t)a + (uintptr_t)t->ahead;
    words sums[COLUMNS * VECTORS];
    UNROLLED
    for (int s = 0; s < across * down; s++) sums[s] = (words){0};
    ROLLED
    for (ptrdiff_t left = t->steps; left > 0; left--, b += b_width * B_STEP) {
        ROLLED
        for (const char *part = b; part != b + B_STEP;
             part += B_STEP / PASSES, a += A_STEP / PASSES) {
            UNROLLED
            for (int line = 0; line < A_STEP / PASSES / SHORTEST_LINE;
                 line++, ahead += (uintptr_t)pace) {
                UNROLLED
                for (int p = 0; p < panels; p++)
                    __builtin_prefetch((const void *)(ahead + (uintptr_t)(p * a_stride)), 0, 2);
            }
            add_groups(sums, down, across, a, a_stride, part, b_width);
        }
    }
    uint32_t *to = t->sums;
    UNROLLED
    for (int s = 0; s < across * down; s++) {
        if (PAIRS) {
            uint32_t *first = to + 2 * (s / down * 2 * down + s % down);
            memcpy(first, sums + s, VECTOR_BYTES / 2);
            memcpy(first + 2 * down, (char *)(sums + s) + VECTOR_BYTES / 2, VECTOR_BYTES / 2);
        } else {
            *(words_unaligned *)(to + s * LANES) = sums[s];
        }
    }
}

static NOINLINE void multiply_panel(struct narrow_tile *t, ptrdiff_t columns)
{
    switch (PAIRS ? round_up(columns, 2) : columns) {
#if !PAIRS
    case 1: multiply(t, 1, 1); break;
    case 3: multiply(t, 1, 3); break;
#endif
    case 2: multiply(t, 1, 2); break;
    case 4: multiply(t, 1, 4); break;
#if COLUMNS > 4 && !PAIRS
    case 5: multiply(t, 1, 5); break;
#endif
#if COLUMNS > 5
    case 6: multiply(t, 1, 6); break;
#endif
    default: break;
    }
}

static NOINLINE void multiply_column(struct narrow_tile *t) { multiply(t, MOST_PANELS, 1); }

/* How the sums are stored in C. */
struct output {
    float alpha, beta;
    bool final; /* through the epilogue */
    struct epilogue epilogue;
};

INLINE void finish_vector(const struct output *x, float *c, words sums, ptrdiff_t i, ptrdiff_t j,
                          ptrdiff_t rows)
{
    const struct epilogue *e = &x->epilogue;
    vec v;
    if (IS_I8) {
        v = (vec)(x->beta != 0 ? sums + (words)load_part(c, rows) : sums);
        if (x->final) v = __builtin_convertvector((vec_mask)v, vec);
    } else {
        v = (vec)sums * x->alpha;
        if (x->beta != 0) v = vec_fma(load_part(c, rows), vec_splat(x->beta), v);
    }
    if (x->final) {
        if (!IS_BF16) v *= load_part(e->a_scales + i, rows) * e->b_scales[j];
        v = biased_and_clamped(e, v, i, rows);
    }
    store_part(c, v, rows);
}

/* What EXCESS adds to the sums of each column of a panel of B. */
INLINE void find_excess(uint32_t *excess, const char *b, ptrdiff_t width, ptrdiff_t columns,
                        ptrdiff_t steps)
{
    for (ptrdiff_t j = 0; j < columns; j++) {
        int32_t sum = 0;
        for (ptrdiff_t step = 0; step < steps; step++) {
            const int8_t *values = (const int8_t *)b + (step * width + j) * B_STEP;
            ROLLED
            for (int l = 0; l < STEP; l++) sum += values[l];
        }
        excess[j] = (uint32_t)sum * EXCESS;
    }
}

/* Each panel of A in turn passes the columns from `first` up to `end`. */
static void sweep(const struct product *p, const struct output *given, ptrdiff_t first,
                  ptrdiff_t end)
{
    enum { STREAM_AHEAD = 2048 }; /* bytes by which prefetching leads in an A that is read once */
    const struct output x = *given;
    const ptrdiff_t m = p->gemm.m, ldc = p->gemm.ldc, width = p->b_panels.width;
    const ptrdiff_t tiles = ceil_div(end - first, width),
                    b_stride = p->b_panels.stride * LANE_BYTES;
    const char *const b = (const char *)panel_at(&p->b_panels, first / width);
    struct narrow_tile t;
    t.a_stride = p->a_panels.stride * LANE_BYTES;
    t.b_width = width;
    t.steps = ceil_div(p->gemm.k, STEP);
    t.pace = ceil_div(SHORTEST_LINE, tiles);
    uint32_t excess[EXCESS ? SWEEP_COLUMNS : 1] = {0};
    for (ptrdiff_t j = 0; EXCESS && j < end - first; j += width)
        find_excess(excess + j, b + j / width * b_stride, width, min(width, end - first - j),
                    t.steps);

    t.a = p->a_panels.data;
    for (ptrdiff_t i = 0, panels = 0; i < m; i += panels * ROWS, t.a += panels * t.a_stride) {
        panels = p->gemm.n == 1 && m - i > (MOST_PANELS - 1) * ROWS ? MOST_PANELS : 1;
        const ptrdiff_t rows = min(panels * ROWS, m - i);
        /* Each tile fetches its share of the next panel. */
        t.ahead = tiles == 1 ? STREAM_AHEAD / panels : t.a_stride;
        t.b = b;
        for (ptrdiff_t j = first; j < end; j += width, t.b += b_stride) {
            const ptrdiff_t columns = min(width, end - j);
            float *c = (float *)p->gemm.c + i + j * ldc;
            for (ptrdiff_t q = 0; q < columns; q++) {
                __builtin_prefetch(c + q * ldc, 1, 2);
                __builtin_prefetch(c + q * ldc + rows - 1, 1, 2);
            }
            if (panels > 1)
                multiply_column(&t);
            else
                multiply_panel(&t, columns);
            t.ahead += t.steps * (A_STEP / SHORTEST_LINE) * t.pace;
            for (ptrdiff_t q = 0; q < columns; q++, c += ldc) {
                const uint32_t *sums = t.sums + q * ROWS;
                const uint32_t less = EXCESS ? excess[j - first + q] : 0;
                ptrdiff_t r = 0;
                for (; r + LANES <= rows; r += LANES)
                    finish_vector(&x, c + r, load_words(sums + r) - less, i + r, j + q, LANES);
                if (r < rows)
                    finish_vector(&x, c + r, load_words(sums + r) - less, i + r, j + q, rows - r);
            }
        }
    }
}

static unsigned run_block(const struct block *block)
{
    const struct product *p = &block->product;
    const unsigned path = pack_operands(p, pack);
    struct output x = {(float)p->gemm.alpha, (float)p->gemm.beta, block->last && p->epilogue, {0}};
    if (x.final) x.epilogue = epilogue_of(p);
    const ptrdiff_t columns = balanced(p->gemm.n, SWEEP_COLUMNS, p->b_panels.width);
    for (ptrdiff_t j = 0; j < p->gemm.n; j += columns) sweep(p, &x, j, min(j + columns, p->gemm.n));
    return path | (p->gemm.n == 1 && p->b_panels.width <= 1 + PAIRS ? PATH_ONE_ROW : 0);
}

static struct panels layout(enum side side, ptrdiff_t depth)
{
    (void)side; /* only A is packed before its partner is known */
    return (struct panels){
        .packing = PACK_NOW, .width = ROWS, .stride = ROWS * packed_lines(depth)};
}

static void plan(struct plan *to, const struct product *product, const struct gemm_kernel *kernel,
                 const struct machine *machine)
{
    enum { TASK_INSTRUCTIONS = 1 << 17 };
    const struct narrow_tiles tiles = {.rows = ROWS,
                                       .columns = COLUMNS,
                                       .column_unit = 1 + PAIRS,
                                       .one_row_width = 1 + PAIRS,
                                       .one_row_panels = MOST_PANELS,
                                       .sweep = SWEEP_COLUMNS,
                                       .cache = machine->cpu->l2 / machine->cpu->l2_cores / 2,
                                       .task = TASK_INSTRUCTIONS * LANES,
                                       .b_extra_bytes = WIDENS * SIZE};
    mopa_plan_narrow(to, product, kernel, machine->tuning, &tiles);
}

const struct quantiser VARIANT(mopa_quantiser) = {scale_of, quantise};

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
