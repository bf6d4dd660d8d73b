/* The core's side of the SME kernels for a narrow format. The core converts and packs: on the
 * unit, each operation with a result in a register takes four cycles. */
#define GROUP_BYTES 4
#include "base/float16.h"
#include "kernels/narrow/pack.h"
#include "threading/limits.h"
#include "units/sme/narrow/kernel.h"
#include "units/sme/rules.h"

INLINE ptrdiff_t lanes(void) { return read_streaming_bytes() / LANE_BYTES; }

static void pack(const struct product *p, enum side side)
{
    const struct gemm *g = &p->gemm;
    if (side == SIDE_A)
        pack_groups(&p->a_panels, g->a, g->m, g->k);
    else
        pack_groups(&p->b_panels, g->b, g->n, g->k);
}

static narrow element(const struct panels *panels, ptrdiff_t i, ptrdiff_t l)
{
    const ptrdiff_t width = panels->width;
    return panel_at(panels, i / width)[(l / GROUP * width + i % width) * GROUP + l % GROUP];
}

/* For when the gateway refuses. NEON's kernels could not read these panels. */
static void run_on_core(const struct product *p, const struct narrow_block *block)
{
    for (ptrdiff_t j = 0; j < block->n; j++) {
        for (ptrdiff_t i = 0; i < block->m; i++) {
            float *c = block->c + i + j * block->ldc;
#if IS_I8
            int32_t whole = block->add_c ? (int32_t)bits_of(*c) : 0;
            for (ptrdiff_t l = 0; l < p->gemm.k; l++)
                whole += element(&p->a_panels, i, l) * element(&p->b_panels, j, l);
            const float sum = block->final ? (float)whole : float_of((uint32_t)whole);
#else
            float (*const widen)(uint16_t) = IS_F16 ? from_f16 : from_bf16;
            float sum = 0;
            for (ptrdiff_t l = 0; l < p->gemm.k; l++)
                sum += widen(element(&p->a_panels, i, l)) * widen(element(&p->b_panels, j, l));
            sum = block->add_c ? block->alpha * sum + block->beta * *c : block->alpha * sum;
#endif
            *c = block->final ? after_epilogue(&block->epilogue, sum, i, j) : sum;
        }
    }
}

static unsigned run_block(const struct block *given, streaming_fn *run)
{
    const struct product *p = &given->product;
    const struct gemm *g = &p->gemm;
    const unsigned packed = pack_operands(p, pack);
    struct narrow_block block = {.m = g->m,
                                 .n = g->n,
                                 .lines = packed_lines(g->k),
                                 .a = p->a_panels.data,
                                 .b = p->b_panels.data,
                                 .a_stride = p->a_panels.stride,
                                 .b_stride = p->b_panels.stride,
                                 .c = g->c,
                                 .ldc = g->ldc,
                                 .one_row = p->b_panels.width == 1,
                                 .prefetch = mopa_tuning.sme_prefetch && !g->a.data,
                                 .apply_alpha = g->alpha != 1,
                                 .add_c = g->beta != 0,
                                 .apply_beta = g->beta != 1,
                                 .final = given->last && p->epilogue,
                                 .alpha = (float)g->alpha,
                                 .beta = (float)g->beta};
    if (block.final) {
        block.epilogue = epilogue_of(p);
        block.has_low = block.epilogue.low > -__builtin_inff();
        block.has_high = block.epilogue.high < __builtin_inff();
    }
    const unsigned path = mopa_sme_call(run, &block);
    if (!path) run_on_core(p, &block);
    return path | packed | (block.one_row ? PATH_ONE_ROW : 0);
}

static struct panels layout(enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width = (side == SIDE_A ? 4 : 1) * lanes();
    return (struct panels){
        .packing = PACK_NOW, .width = width, .stride = width * packed_lines(depth)};
}

static void plan(struct plan *to, const struct product *product, const struct gemm_kernel *kernel,
                 const struct machine *machine)
{
    enum { COLUMNS = 256 }; /* with fewer, reading A from memory would set the pace */
    const struct gemm *g = &product->gemm;
    const struct tuning *tuning = machine->tuning;
    const struct narrow_tiles tiles = {.rows = 4 * lanes(),
                                       .columns = lanes(),
                                       .column_unit = lanes(),
                                       .one_row_width = 1,
                                       .one_row_panels = 1,
                                       .sweep = COLUMNS,
                                       .cache = resident_bytes(machine->cpu, tuning) / 2,
                                       .task = streaming_task(tuning, sizeof(float))};
    mopa_plan_narrow(to, product, kernel, tuning, &tiles);
    /* The unit sweeps a whole block. Where each block packs A again, they are wider. */
    to->nc = min(to->nc, balanced(g->n, g->a.data ? 4 * COLUMNS : COLUMNS, to->b_width));
}

static bool accepts(const struct gemm *g)
{
    return worth_streaming(&mopa_tuning, g->m, g->n, g->k, sizeof(float));
}

#define TABLE(version)                                                                             \
    static unsigned block_##version(const struct block *block)                                     \
    {                                                                                              \
        return run_block(block, TYPED(mopa_narrow_block_##version));                               \
    }                                                                                              \
    const struct gemm_kernel TYPED(mopa_gemm_##version) = {.accepts = accepts,                     \
                                                           .plan = plan,                           \
                                                           .thread_limit = mopa_sme_thread_limit,  \
                                                           .layout = layout,                       \
                                                           .pack = pack,                           \
                                                           .block = block_##version}

TABLE(sme);
TABLE(sme2);
