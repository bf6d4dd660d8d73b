/* Plans for the SME backends. Sizes here count reals, until they go into the plan. */
#include "units/sme/plan.h"

#include "units/sme/rules.h"

/* The power of two at or below the square root. */
static ptrdiff_t rough_root(ptrdiff_t x)
{
    ptrdiff_t root = 1;
    while (4 * root * root <= x) root *= 2;
    return root;
}

static ptrdiff_t block_size(ptrdiff_t total, ptrdiff_t limit, ptrdiff_t unit)
{
    return total <= limit ? total : balanced(total, limit, unit);
}

/* Each block of the depth is a pass over C, and each block of columns a pass over A, so B's block
 * is about square. It shares resident_bytes() with the next one's source. Rows cost nothing to
 * cut: blocks of A and C, and the next ones, share what is left of the cache.
 *
 * With few rows, no block of B is used twice, and a smaller one shortens the wait for the first. */
static void plan_blocks(struct plan *plan, const struct product *product, ptrdiff_t lanes,
                        const struct machine *machine)
{
    const struct tuning *tuning = machine->tuning;
    const ptrdiff_t size = real_size(product->type), reals = reals_per_element(product->type);
    const ptrdiff_t m = round_up(product->gemm.m * reals, plan->a_width);
    const ptrdiff_t n = round_up(product->gemm.n, lanes), k = product->gemm.k * reals;
    const ptrdiff_t budget = resident_bytes(machine->cpu, tuning) / size, grain = SPAN * lanes;
    const ptrdiff_t workspace = (PANELS_BYTES - 1024) / size; /* less what alignment may take */
    const ptrdiff_t side = rough_root(budget);
    const ptrdiff_t usual = tuning->sme_blocking ? budget / 2 : budget;
    const ptrdiff_t small = tuning->sme_blocking ? budget / 4 : budget;

    /* One packing serves both sides of a rank update only if a block has all of C. */
    const bool fits = (m + n) * k <= budget,
               all_of_c = fits || (is_rank_update(product) && m <= side);
    const ptrdiff_t depth = fits ? k : all_of_c ? usual / m : max(side, small / (m + n));
    const ptrdiff_t kc = tuning->kc
                             ? block_size(k, min(tuning->kc * reals, workspace / 8 / grain), reals)
                             : block_size(k, depth, grain);

    /* Each block of columns packs A again, which is free only if that takes mere copying. */
    const bool few_rows = m * kc <= small, copied = product->gemm.a.stride == 1 && reals == 1;
    const ptrdiff_t b_budget = all_of_c ? budget : few_rows && copied ? small : usual;
    const ptrdiff_t nc =
        block_size(n, tuning->nc ? min(tuning->nc, workspace / 4 * 3 / kc) : b_budget / kc, grain);
    const ptrdiff_t rows = tuning->mc             ? tuning->mc * reals
                           : all_of_c || few_rows ? m
                                                  : usual / (kc + nc);
    const ptrdiff_t mc = block_size(m, min(rows, workspace / kc - nc), grain);
    plan->mc = mc / reals;
    plan->nc = nc;
    plan->kc = kc / reals;
}

void mopa_plan_sme(struct plan *plan, const struct product *product,
                   const struct gemm_kernel *kernel, const struct machine *machine,
                   ptrdiff_t vector_bytes)
{
    const struct gemm *g = &product->gemm;
    const struct tuning *tuning = machine->tuning;
    const ptrdiff_t size = real_size(product->type), reals = reals_per_element(product->type);
    const ptrdiff_t lanes = vector_bytes / size;
    const bool a_given = product->a_panels.packing == PACKED;
    *plan = (struct plan){
        .kernel = kernel,
        .schedule.fixed_tiles = true, /* by the grains */
        .a_width = a_given || reals == 2 ? SPAN * lanes : a_panel_width(g->m, lanes),
        .b_width = lanes,
        .m_grain = SPAN * lanes / reals,
        .n_grain = SPAN * lanes,
        .task = streaming_task(tuning, size),
    };
    plan_blocks(plan, product, lanes, machine);
    if (reals == 1 && product->a_form.structure == GENERAL)
        plan->a_in_place = in_place_limit(tuning, g, SIDE_A, plan->kc, lanes, size);
    if (reals == 1 && product->b_form.structure == GENERAL)
        plan->b_in_place = in_place_limit(tuning, g, SIDE_B, plan->kc, lanes, size);
    /* If B is packed anyway, A may as well be: B is then read from A's panels. */
    if (is_rank_update(product) && plan->mc >= g->m && g->n * plan->kc > plan->b_in_place)
        plan->a_in_place = 0;
}
