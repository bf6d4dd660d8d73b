/* The blocks of a narrow format's products. */
#include "kernels/flipped.h"
#include "kernels/narrow/narrow.h"
#include "threading/workspace.h"

static ptrdiff_t block_size(ptrdiff_t total, ptrdiff_t knob, ptrdiff_t wanted, ptrdiff_t most,
                            ptrdiff_t unit)
{
    return balanced(total, min(knob ? knob : wanted, most), unit);
}

/* Each block of the depth is a pass over C, so they are as deep as the cache for B allows. Weights
 * only pass through the cache, and need no blocks of rows. */
static void plan_blocks(struct plan *plan, const struct gemm *g, enum type type,
                        const struct tuning *tuning, const struct narrow_tiles *tiles)
{
    enum { SHALLOW = 64, DEEP = 2048, MOST_FLIPPED = 1024, LEAST_STEP = 16 };
    const enum type b_type = operand_type(type, SIDE_B);
    const ptrdiff_t step = max(max(FORMATS[type].step, FORMATS[b_type].step), LEAST_STEP);
    const ptrdiff_t columns = round_up(min(g->n, tiles->sweep), plan->b_width);
    const ptrdiff_t depth =
        tiles->cache * step / (columns * packed_bytes(b_type, step, tiles->b_extra_bytes));
    /* Packing has to read long runs, and a block of A to have several panels. */
    const bool prepacked = !g->a.data;
    const ptrdiff_t deepest = prepacked        ? g->k + step
                              : g->a.step == 1 ? DEEP
                                               : clamp(16 * g->n, SHALLOW, DEEP);
    plan->kc = block_size(g->k, tuning->kc, depth, deepest, step);

    const ptrdiff_t row = packed_bytes(type, plan->kc, 0), workspace = PANELS_BYTES / 3;
    const ptrdiff_t most_rows = prepacked       ? g->m + plan->m_grain
                                : plan->flipped ? MOST_FLIPPED
                                                : workspace / row;
    const ptrdiff_t most_columns =
        2 * workspace / packed_bytes(b_type, plan->kc, tiles->b_extra_bytes);
    plan->mc = block_size(g->m, tuning->mc, prepacked ? most_rows : tiles->cache / 2 / row,
                          most_rows, plan->m_grain);
    plan->nc = block_size(g->n, tuning->nc, most_columns, most_columns, plan->n_grain);
}

void mopa_plan_narrow(struct plan *plan, const struct product *product,
                      const struct gemm_kernel *kernel, const struct tuning *tuning,
                      const struct narrow_tiles *tiles)
{
    /* So few rows would leave half of a panel empty. */
    const bool flipped = product->a_panels.packing != PACKED &&
                         2 * product->gemm.m <= tiles->rows && product->gemm.n >= tiles->rows;
    const struct gemm g = flipped ? flipped_gemm(&product->gemm, NULL, 0) : product->gemm;
    const ptrdiff_t b_width = product->b_panels.packing == PACKED ? product->b_panels.width
                              : g.n == 1                          ? tiles->one_row_width
                                         : balanced(g.n, tiles->columns, tiles->column_unit);
    *plan = (struct plan){.kernel = kernel,
                          .flipped = flipped,
                          .b_extra_bytes = tiles->b_extra_bytes,
                          .a_width = tiles->rows,
                          .b_width = b_width,
                          .m_grain = tiles->rows * (g.n == 1 ? tiles->one_row_panels : 1),
                          .n_grain = b_width,
                          .task = tuning->task ? tuning->task : tiles->task};
    plan_blocks(plan, &g, product->type, tuning, tiles);
    if (flipped) {
        plan->n_grain = plan->m_grain;
        plan->m_grain = b_width;
    }
}
