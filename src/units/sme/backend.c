/* The core's side of the SME backends: describes blocks to the unit and sends them through the
 * gateway. Built without the SME flags. */
#include "threading/limits.h"
#include "units/sme/gemv.h"
#include "units/sme/plan.h"
#include "units/sme/unit_block.h"

/* Complex products run on the real kernels, so this file has the tables of both. */
#if IS_DOUBLE
#define COMPLEX_TYPED(name) name##_z
#else
#define COMPLEX_TYPED(name) name##_c
#endif

void TYPED(mopa_pack_neon)(const struct product *block, enum side side);

enum { SIZE = sizeof(real) };

INLINE ptrdiff_t lanes(void) { return (ptrdiff_t)((size_t)read_streaming_bytes() / SIZE); }

INLINE streaming_fn *runner(bool sme2)
{
    /* Four-slice moves do not exist for the tiles of two doubles that 128 bits give. */
    return sme2 && !(IS_DOUBLE && lanes() < 4) ? TYPED(mopa_run_block_sme2)
                                               : TYPED(mopa_run_block_sme);
}

/* A real, general product, whose panels are set out. */
INLINE void describe(struct unit_block *block, const struct gemm *g, real alpha)
{
    static const struct form general;
    const real beta = (real)g->beta;
    block->m = g->m;
    block->n = g->n;
    block->k = g->k;
    block->ldc = g->ldc;
    block->reals = 1;
    block->a.view = g->a;
    block->b.view = g->b;
    block->a.form = block->b.form = &general;
    block->c = g->c;
    block->c_triangle.uplo = WHOLE;
    block->alpha = alpha;
    block->beta = beta;
    block->subtract = block->start_at_c = block->apply_alpha = block->apply_beta = false;
    if (alpha != 1) *(alpha == -1 ? &block->subtract : &block->apply_alpha) = true;
    if (beta != 0)
        *(beta == 1 && !block->apply_alpha ? &block->start_at_c : &block->apply_beta) = true;
    block->batch = NULL;

    const struct tuning *tuning = &mopa_tuning;
    block->a.prefetch = block->b.prefetch = tuning->sme_prefetch;

    block->a.prefetcher = block->b.prefetcher = NULL;
    block->narrow_grids = tuning->sme_narrow_grids;
    block->split_depth = tuning->sme_split_depth;
    block->shares_panels = false;
    block->pack_in_loop = block->a.panels.packing == PACK_NOW && g->a.stride == 1 &&
                          tuning->sme_pack_in_loop && block->narrow_grids &&
                          block->a.panels.width == SPAN * lanes() && g->n > lanes();
}

/* The unit has no packer for complex symmetric and Hermitian operands. */
static void pack_on_core(const struct product *p, enum side side, struct operand *operand)
{
    if (operand->panels.packing != PACK_NOW || operand->form->structure == GENERAL) return;
    TYPED(mopa_pack_neon)(p, side);
    operand->panels.packing = PACKED;
}

/* B's own panels stay empty, so no later block may count on them. */
static bool can_share_panels(const struct block *given)
{
    const struct product *p = &given->product;
    return is_rank_update(p) && p->a_panels.packing == PACK_NOW &&
           p->b_panels.packing == PACK_NOW &&
           !(given->next && given->next->b_panels.packing == PACKED);
}

static unsigned run_block(const struct block *given, bool sme2)
{
    const struct product *p = &given->product;
    const bool scale_a = p->alpha_imag != 0;
    struct unit_block block;
    block.a.panels = p->a_panels;
    block.b.panels = p->b_panels;
    describe(&block, &p->gemm, scale_a ? 1 : (real)p->gemm.alpha);
    block.a.form = &p->a_form;
    block.b.form = &p->b_form;
    block.c_triangle = p->c_triangle;
    if (!given->schedule.fixed_tiles) block.split_depth = 0;
    if (is_complex(p->type) || p->a_form.structure != GENERAL) block.pack_in_loop = false;
    if (is_complex(p->type)) {
        block.reals = 2;
        block.m *= 2;
        block.k *= 2;
        block.ldc *= 2;
        block.scale_a = scale_a;
        block.alpha = (real)p->gemm.alpha;
        block.alpha_imag = (real)p->alpha_imag;
        pack_on_core(p, SIDE_A, &block.a);
        pack_on_core(p, SIDE_B, &block.b);
    }
    if (can_share_panels(given)) {
        block.shares_panels = true;
        block.b.panels = block.a.panels;
        block.b.panels.packing = PACKED;
        block.b.prefetch = 0;
    }

    const bool overlap = mopa_tuning.sme_overlap && mopa_tuning.sme_prefetch;
    /* A block that was prefetched still prefetches for itself, since a core may drop a prefetch.
     * Only panels that the block before has packed are sure to be in the cache. */
    if (given->foreseen && p->b_panels.packing == PACKED && p->gemm.b.data) block.b.prefetch = 0;
    /* From DRAM, the strips of single panels come at half the rate of whole columns. */
    if (given->foreseen ? !overlap : given->next != NULL) block.pack_in_loop = false;
    struct prefetcher prefetcher;
    if (overlap && given->next && mopa_start_prefetcher(&prefetcher, p, given->next, lanes()))
        block.a.prefetcher = block.b.prefetcher = &prefetcher;
    const unsigned path = mopa_sme_call(runner(sme2), &block);
    if (!path) return 0;
    return path | (block.a.prefetcher ? PATH_NEXT_FETCHED : 0U) |
           (block.shares_panels ? PATH_ONE_PACKING : 0U);
}

/* Sets out an operand's panels, and returns the reals that they take. */
INLINE ptrdiff_t lay_out(struct panels *panels, const struct gemm *g, enum side side)
{
    const ptrdiff_t count = side == SIDE_A ? g->m : g->n;
    if (count * g->k <= in_place_limit(&mopa_tuning, g, side, g->k, lanes(), SIZE)) {
        panels->packing = IN_PLACE;
        return 0;
    }
    panels->packing = PACK_NOW;
    panels->width = side == SIDE_A ? a_panel_width(count, lanes()) : lanes();
    panels->stride = panels->width * g->k;
    return ((count + panels->width - 1) & -panels->width) * g->k; /* a power of two */
}

/* Whether the plan is sure to take a product as one block. Most need not ask about the CPU. */
INLINE bool is_one_block(const struct gemm *g)
{
    const struct tuning *tuning = &mopa_tuning;
    const ptrdiff_t bytes = (g->m + g->n + (SPAN + 1) * lanes()) * g->k * SIZE;
    if (tuning->mc | tuning->nc | tuning->kc) return false;
    return (bytes <= LEAST_RESIDENT && (!tuning->sme_cache || 2 * bytes <= tuning->sme_cache)) ||
           bytes <= resident_bytes(&mopa_this_cpu, tuning);
}

/* Runs a product of one block, or a batch of them; otherwise returns 0. */
static unsigned run_whole(const struct gemm *g, const struct batch *batch, streaming_fn *run)
{
    if (!is_one_block(g)) return 0;
    struct unit_block block;
    const ptrdiff_t a_reals = lay_out(&block.a.panels, g, SIDE_A);
    const ptrdiff_t b_reals = lay_out(&block.b.panels, g, SIDE_B);
    real *memory = NULL;
    if (a_reals + b_reals > 0) {
        memory = mopa_workspace((a_reals + b_reals) * SIZE);
        if (!memory) return 0;
        block.a.panels.data = memory;
        block.b.panels.data = memory + a_reals;
    }
    describe(&block, g, (real)g->alpha);
    block.batch = batch;
    block.item = &block;
    const unsigned path = mopa_sme_call(run, &block);
    if (memory) mopa_release(memory);
    return path ? path | PATH_DIRECT : 0;
}

INLINE unsigned direct(const struct gemm *g, bool sme2)
{
    if (g->m * g->n * g->k > streaming_task(&mopa_tuning, SIZE) && mopa_sme_thread_limit() > 1)
        return 0;
    return run_whole(g, NULL, runner(sme2));
}

static unsigned direct_sme(const struct gemm *g) { return direct(g, false); }
static unsigned direct_sme2(const struct gemm *g) { return direct(g, true); }
static unsigned block_sme(const struct block *block) { return run_block(block, false); }
static unsigned block_sme2(const struct block *block) { return run_block(block, true); }

static unsigned batch_sme(const struct gemm *g, const struct batch *batch)
{
    return run_whole(g, batch, runner(false));
}

static unsigned batch_sme2(const struct gemm *g, const struct batch *batch)
{
    return run_whole(g, batch, runner(true));
}

static bool accepts(const struct gemm *g)
{
    return worth_streaming(&mopa_tuning, g->m, g->n, g->k, SIZE);
}

static bool accepts_complex(const struct gemm *g)
{
    return worth_streaming(&mopa_tuning, 2 * g->m, g->n, 2 * g->k, SIZE);
}

static void plan(struct plan *to, const struct product *product, const struct gemm_kernel *kernel,
                 const struct machine *machine)
{
    mopa_plan_sme(to, product, kernel, machine, read_streaming_bytes());
}

static struct panels layout(enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width = (side == SIDE_A ? SPAN : 1) * lanes();
    return (struct panels){PACK_NOW, NULL, width, width * depth, .interleaved = false};
}

static bool accepts_gemv(ptrdiff_t m, ptrdiff_t n)
{
    enum { NEON_BYTES_PER_NS = 128 }; /* about: half of what it reads from L1 */
    const struct tuning *tuning = &mopa_tuning;
    const int64_t masking = tuning->mask_signals && tuning->sme_gemv_bytes
                                ? capped_product(tuning->sme_mask_ns, NEON_BYTES_PER_NS)
                                : 0;
    return m * n * SIZE - masking >= tuning->sme_gemv_bytes && min(m, n) >= tuning->sme_gemv_side;
}

static unsigned gemv(const struct gemm *g)
{
    const bool dots = g->a.stride != 1, prefetch = mopa_tuning.sme_prefetch != 0;
    const struct unit_gemv block =
        dots ? (struct unit_gemv){g->k, g->m, g->a.data, g->a.stride, g->b.data, 1, g->c, prefetch}
             : (struct unit_gemv){g->m,      g->k,      g->a.data, g->a.step,
                                  g->b.data, g->b.step, g->c,      prefetch};
    return mopa_sme_call(dots ? TYPED(mopa_sme2_dots) : TYPED(mopa_sme2_combine), &block);
}

#define TABLE(version)                                                                             \
    .plan = plan, .thread_limit = mopa_sme_thread_limit, .layout = layout,                         \
    .pack = TYPED(mopa_pack_neon), .direct = direct_##version, .direct_batch = batch_##version,    \
    .block = block_##version, .factor_panel = 24

const struct gemm_kernel TYPED(mopa_gemm_sme) = {accepts, TABLE(sme)};
const struct gemm_kernel TYPED(mopa_gemm_sme2) = {accepts, TABLE(sme2)};
const struct gemm_kernel COMPLEX_TYPED(mopa_gemm_sme) = {accepts_complex, TABLE(sme)};
const struct gemm_kernel COMPLEX_TYPED(mopa_gemm_sme2) = {accepts_complex, TABLE(sme2)};
const struct gemv_kernel TYPED(mopa_gemv_sme2) = {accepts_gemv, gemv, mopa_sme_thread_limit};
