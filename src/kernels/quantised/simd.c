/* The GEMM kernel of one SIMD instruction set for one block format. Every element of C adds its
 * groups in order, so its bits depend on no cut and on no other column. */
#include "kernels/narrow/finish.h"
#include "kernels/quantised/quantised.h"
#include "kernels/quantised/strips.h"
#include "threading/limits.h"

static void pack(const struct product *p, enum side side)
{
    (side == SIDE_A ? mopa_repack_blocks : pack_columns)(p);
}

/* The strip starts at row `top` of the epilogue, if there is one. */
INLINE void run_strip(struct strip *t, float *c, ptrdiff_t ldc, const ptrdiff_t rows,
                      const ptrdiff_t columns, bool adds, const struct epilogue *e, ptrdiff_t top)
{
    memset(t->sums, 0, (size_t)columns * sizeof t->sums[0]);
    for (ptrdiff_t j = 0; adds && j < columns; j++)
        for (ptrdiff_t i = 0; i < rows; i += LANES)
            t->sums[j][i / LANES] = load_part(c + i + j * ldc, min(LANES, rows - i));
    (t->width == 1 ? multiply_column : multiply_columns)(t);
    for (ptrdiff_t j = 0; j < columns; j++) {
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
    const struct epilogue *e = final ? &epilogue : NULL;
    const bool adds = g->beta != 0;
    struct strip t;
    t.width = p->b_panels.width;
    t.blocks = g->k / FORMATS[BLOCK_TYPE].block;
    for (ptrdiff_t j = 0; j < g->n; j += t.width) {
        t.b = panel_start(&p->b_panels, BLOCK_TYPE, SIDE_B, j / t.width, 0);
        t.columns = min(t.width, g->n - j);
        for (ptrdiff_t i = 0; i < g->m; i += ROWS) {
            t.a = panel_start(&p->a_panels, BLOCK_TYPE, SIDE_A, i / PANEL_ROWS, 0);
            t.apart = g->m - i > PANEL_ROWS ? p->a_panels.stride * real_size(BLOCK_TYPE) : 0;
            float *const c = (float *)g->c + i + j * g->ldc;
            /* With one column, the loops round a short strip would be a tenth of its work. */
            if (t.columns == 1 && g->m - i >= ROWS)
                run_strip(&t, c, 0, ROWS, 1, adds, e, i);
            else
                run_strip(&t, c, g->ldc, min(ROWS, g->m - i), t.columns, adds, e, i);
        }
    }
    return PATH_A_PACKED | PATH_B_PACKED | (t.width == 1 ? PATH_ONE_ROW : 0);
}

static struct panels layout(enum side side, ptrdiff_t depth)
{
    (void)side; /* only A is packed before its partner is known */
    return (struct panels){.packing = PACK_NOW,
                           .width = PANEL_ROWS,
                           .stride =
                               PANEL_ROWS * bytes_in(BLOCK_TYPE, depth) / real_size(BLOCK_TYPE)};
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
