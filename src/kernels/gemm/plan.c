/* Plans for the SIMD kernels: first the method, then the schedule and what it packs, then mc, nc
 * and kc. */
#include "kernels/gemm/plan.h"

#include "cpu/cache.h"
#include "kernels/flipped.h"
#include "kernels/gemm/method.h"
#include "threading/workspace.h"

/* The values of the knobs `pack_a` and `pack_b`. */
enum packing_knob { BY_SHAPE, PACK, READ, PACK_TOGETHER };

enum {
    /* Bounds on kc for a large operand that is read in place, with a cache line open for each step:
     * more cost TLB misses, and fewer cost passes over C. */
    MOST_LINES = 64,
    FEWEST_LINES = 8,
    /* Bytes in a depth step of the widest panel of B, six doubles. */
    B_STEP_BYTES = 48,
    /* Transposing a vector from L2, and from beyond it, in multiply-add instructions. */
    L2_TRANSPOSE_COST = 2 * TRANSPOSE_COST,
    FETCH_COST = 3 * TRANSPOSE_COST,
    /* Multiply-add instructions that are worth a thread: some 25 us, against 10 to wake it. */
    TASK_INSTRUCTIONS = 3 << 16,
};

/* What every step of planning needs. */
struct planner {
    const struct gemm_kernel *kernel;
    const struct cpu *cpu;
    const struct tuning *tuning;
    ptrdiff_t size, reals; /* bytes and reals in an element */
    ptrdiff_t l2;          /* bytes of it for one core */
    /* A vector is over 16 bytes, so a prefetch in each depth step is a small part of that step. */
    bool wide;
};

static int64_t bytes_of(const struct planner *p, ptrdiff_t extent, ptrdiff_t depth)
{
    return capped_product(extent, depth) * p->size;
}

/* An A of m rows that meets only n columns is used too few times for packing to pay. It is read in
 * place if its columns are contiguous, unless they conflict in L1 and several tiles need them. */
static bool can_stream(const struct planner *p, struct view a, ptrdiff_t m, ptrdiff_t n)
{
    return n * p->size * p->reals <= FEW * (ptrdiff_t)sizeof(float) && n < m && a.stride == 1 &&
           (n * p->reals <= THIN || !is_crowded(p->cpu, a.step * p->size, MOST_LINES / 4 * 3));
}

/* Of an operand with `extent` rows, whose partner has `other`. Fetching one from beyond L2 overlaps
 * with the arithmetic only if it is contiguous along C as A, or along the depth as B. */
static struct operand_cost cost_of(const struct planner *p, struct view x, const struct form *form,
                                   const struct panels *panels, ptrdiff_t extent, ptrdiff_t other,
                                   ptrdiff_t k)
{
    if (panels->packing == PACKED) { /* as A, a panel may leave lanes unused */
        const ptrdiff_t spare = round_up(panels->width, p->kernel->lanes) - panels->width;
        return (struct operand_cost){ceil_div(min(other, FEW) * spare, panels->width), 0, NEVER};
    }
    /* Half of it is transposed, which takes twice as long into B's narrow panels. */
    if (form->structure != GENERAL)
        return (struct operand_cost){TRANSPOSE_COST, L2_TRANSPOSE_COST, NEVER};
    const bool cached = bytes_of(p, extent, k) <= p->l2;
    const bool in_place =
        x.stride == 1 && (cached || extent <= THIN || can_stream(p, x, extent, other));
    /* A large operand would be read across its lines, a few elements from each. */
    const bool by_element = extent < 4 || extent > THIN;
    return (struct operand_cost){.as_a = in_place ? 0
                                         : cached ? L2_TRANSPOSE_COST
                                                  : FETCH_COST,
                                 .as_b = x.step == 1 || cached ? 0 : FETCH_COST,
                                 .as_rows = x.step == 1  ? 0
                                            : by_element ? MOVE_COST * p->kernel->lanes
                                                         : TRANSPOSE_COST};
}

/* Whether dot products prefetch the larger operand. The hardware does better by itself on one that
 * stays in L3, and on the many columns of B in a tile that has only two rows. */
static bool dots_stream(const struct planner *p, const struct gemm *g)
{
    return p->wide && (g->m >= g->n ? g->a.step : g->b.step) == 1 && g->m * p->reals > 2 &&
           bytes_of(p, max(g->m, g->n), g->k) > p->tuning->vector_cached / 2 &&
           max(g->m, g->n) > THIN;
}

static enum method choose_method(const struct planner *p, const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const bool triangle = product->c_triangle.uplo != WHOLE;
    const bool rows = is_readable(&product->a_form, &product->a_panels) &&
                      is_readable(&product->b_form, &product->b_panels);
    const ptrdiff_t forced = p->tuning->method;
    if (forced == OUTER || (forced == DOTS && rows) || (forced == FLIPPED && !triangle))
        return (enum method)forced;
    /* Dot products load more than outer ones do. Unless they stream, they wait if the wide operand
     * comes from main memory, or if the thin one, which every tile reads again, is far beyond L1.
     */
    const ptrdiff_t wide = max(g->m, g->n);
    const bool dots_wait =
        triangle ? wide > FEW
                 : !dots_stream(p, g) &&
                       (bytes_of(p, wide, g->k) > p->tuning->vector_cached ||
                        (wide > THIN && bytes_of(p, min(g->m, g->n), g->k) > p->l2 / 8));
    const struct costs costs = {
        p->kernel->lanes,
        p->reals,
        cost_of(p, g->a, &product->a_form, &product->a_panels, g->m, g->n, g->k),
        cost_of(p, g->b, &product->b_form, &product->b_panels, g->n, g->m, g->k),
        L2_TRANSPOSE_COST,
        dots_wait ? 4 : 1,
        triangle};
    const struct gemm capped = {min(g->m, LONG_SIDE), min(g->n, LONG_SIDE), min(g->k, LONG_SIDE),
                                .beta = g->beta};
    return cheapest_method(&capped, &costs);
}

static ptrdiff_t in_place_if(bool possible, bool wanted, ptrdiff_t forced)
{
    return possible && (forced == BY_SHAPE ? wanted : forced == READ) ? PTRDIFF_MAX : 0;
}

/* Makes the limits in the plan into even blocks of whole panels that fit the workspace. */
static void balance_blocks(struct plan *plan, const struct planner *p, const struct gemm *g)
{
    enum { DEEPEST = 4096, MOST_PADDING = 32, A_BYTES = 4 << 20, B_BYTES = 8 << 20 };
    const struct tuning *tuning = p->tuning;
    plan->kc = balanced(g->k, min(tuning->kc ? tuning->kc : plan->kc, DEEPEST), 1);
    if (plan->schedule.order == ORDER_DOTS) plan->kc = round_up(plan->kc, p->kernel->lanes);
    const ptrdiff_t row = (plan->kc + MOST_PADDING) * p->size;
    plan->mc =
        balanced(g->m, min(tuning->mc ? tuning->mc : plan->mc, A_BYTES / row), plan->m_grain);
    plan->nc =
        balanced(g->n, min(tuning->nc ? tuning->nc : plan->nc, B_BYTES / row), plan->n_grain);
}

/* The thin operand stays in L2, and the other passes through once, in long rows. */
static void plan_dots(struct plan *plan, const struct planner *p, const struct gemm *g, bool whole)
{
    plan->schedule.order = ORDER_DOTS;
    plan->spread = true;
    plan->a_width = plan->b_width = 1;
    plan->m_grain = 4;  /* the rows of any dot tile divide this... */
    plan->n_grain = 12; /* ...and its columns this */
    plan->a_in_place = in_place_if(g->a.step == 1, true, p->tuning->pack_a);
    plan->b_in_place = in_place_if(g->b.step == 1, true, p->tuning->pack_b);
    plan->kc = p->l2 / 4 / (min(g->m, g->n) * p->size);
    plan->schedule.fixed_tiles = g->m <= 2 && g->n <= 2;
    if (whole && dots_stream(p, g)) { /* L1 holds a tile's rows of both, and the next of one */
        plan->schedule.prefetch = g->m >= g->n ? PREFETCH_A : PREFETCH_B;
        plan->kc = p->cpu->l1 / 16 / p->size;
    }
    plan->mc = plan->nc = PANELS_BYTES;
    balance_blocks(plan, p, g);
}

static void choose_schedule(struct plan *plan, const struct planner *p,
                            const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t mr = p->kernel->tile_rows, nr = p->kernel->tile_columns;
    const bool whole = product->c_triangle.uplo == WHOLE, few_rows = g->m <= mr;
    const bool a_prepacked = product->a_panels.packing == PACKED;
    const bool small_c = g->m <= 2 * mr && g->n <= THIN,
               shallow = g->k <= MOST_LINES && g->m <= FEW;
    const bool streamed = small_c || (whole && !a_prepacked && can_stream(p, g->a, g->m, g->n));

    /* B is packed only if it is large and read many times, and then only if it is not contiguous
     * along the depth or is beyond L3. */
    const bool b_is_far = p->wide && g->m >= 16 * (ptrdiff_t)FEW &&
                          bytes_of(p, g->n, g->k) > p->tuning->vector_cached;
    const bool b_wanted = (g->b.step == 1 && !b_is_far) || few_rows || shallow || streamed ||
                          (a_prepacked && g->n <= max(THIN, 2 * mr));
    plan->b_in_place =
        in_place_if(is_readable(&product->b_form, &product->b_panels), b_wanted, p->tuning->pack_b);
    /* A single panel of A is packed only to close the gaps between its columns, for a wide B. */
    const bool a_wanted = few_rows ? g->n <= THIN || g->a.step <= mr : streamed;
    const bool a_readable = is_readable(&product->a_form, &product->a_panels) && g->a.stride == 1;
    plan->a_in_place = in_place_if(a_readable && plan->b_in_place, a_wanted, p->tuning->pack_a);

    /* With many columns, waiting for an A that is or will be packed takes too little of the time to
     * matter. */
    const bool a_is_plain = whole && product->a_form.structure == GENERAL;
    const bool fetch_a =
        !few_rows && !small_c && bytes_of(p, g->m, g->k) > p->l2 &&
        (plan->a_in_place ||
         ((a_prepacked || (p->wide && a_is_plain && !shallow)) && g->n <= 4 * (ptrdiff_t)FEW));
    const bool fetch_b = bytes_of(p, g->n, g->k) > p->l2 / 2, one_panel = g->m <= plan->a_width;
    struct schedule *s = &plan->schedule;
    s->prefetch = fetch_a ? PREFETCH_A : fetch_b ? PREFETCH_B : PREFETCH_NONE;
    if (!whole || !plan->b_in_place)
        s->order = ORDER_DOWN;
    else if (one_panel && fetch_b)
        s->order = ORDER_STREAM_B;
    else if (plan->a_in_place)
        s->order = ORDER_STREAM_A;
    else
        s->order =
            one_panel || (!few_rows && (shallow || (a_prepacked && g->n <= (p->wide ? 8 : 2) * nr)))
                ? ORDER_ACROSS
                : ORDER_DOWN;
    /* A pre-packed panel of B may be several tiles, and fewer against a short last panel of A. */
    s->fixed_tiles = g->n <= (product->b_panels.packing == PACKED ? nr : plan->b_width) &&
                     (few_rows || !plan->a_in_place);
}

/* The kc of an A that streams in place. One tile across has no time to fetch again what conflicts
 * have driven out of L1. */
static ptrdiff_t open_lines(const struct planner *p, const struct gemm *g)
{
    const bool crowded = is_crowded(p->cpu, g->a.step * p->size, MOST_LINES / 2);
    if (crowded && g->n <= p->kernel->tile_columns) return FEWEST_LINES;
    return clamp(4 * g->n * p->reals, MOST_LINES / 2, MOST_LINES);
}

/* Each block of the depth is a pass over C, so kc is as great as the caches allow. */
static ptrdiff_t choose_kc(const struct plan *plan, const struct planner *p,
                           const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const struct schedule s = plan->schedule;
    const bool few_rows = g->m <= p->kernel->tile_rows;
    const ptrdiff_t a_panel_in_l1 = p->cpu->l1 / 3 * 2 / (plan->a_width * p->size);
    const ptrdiff_t b_panel_in_l1 = p->cpu->l1 / 2 / B_STEP_BYTES;
    if (plan->a_in_place && !few_rows)
        return s.prefetch == PREFETCH_A ? open_lines(p, g) : a_panel_in_l1;
    if (product->a_panels.packing == PACKED && s.order == ORDER_ACROSS && !few_rows)
        return g->n <= plan->b_width ? p->l2 / 4 / (g->n * p->size) : a_panel_in_l1;
    if (plan->b_in_place && g->b.step != 1 && s.prefetch == PREFETCH_B && g->n > FEW)
        return MOST_LINES;
    if (product->b_panels.packing == PACKED && !few_rows) return b_panel_in_l1;
    /* With few rows, all of A's block stays in L2 however deep, and B only passes through. */
    return max(b_panel_in_l1, p->l2 / 4 / (g->m * p->size));
}

static void choose_blocks(struct plan *plan, const struct planner *p, const struct product *product)
{
    const struct gemm *g = &product->gemm;
    plan->kc = choose_kc(plan, p, product);
    /* Half of L2 holds the block of C if A is read only once. Otherwise it holds the block of A,
     * and the next if that is prefetched. */
    const bool a_once = plan->a_in_place || (plan->schedule.order == ORDER_ACROSS &&
                                             product->a_panels.packing == PACKED);
    const ptrdiff_t a_blocks = plan->schedule.prefetch == PREFETCH_A ? 2 : 1;
    plan->mc = p->l2 / 2 / ((a_once ? g->n : a_blocks * min(plan->kc, g->k)) * p->size);
    plan->nc = PANELS_BYTES;
    if (plan->flipped) { /* the transposed block of C must stay in L2 as well */
        const ptrdiff_t elements = min(p->l2 / 4, 1 << 20) / p->size;
        plan->mc = min(plan->mc, elements / min(g->n, FEW));
        plan->nc = elements / clamp(plan->mc, plan->m_grain, max(g->m, plan->m_grain));
        plan->nc = round_up(plan->nc, plan->n_grain); /* or a sliver costs a second pass over A */
    }
    balance_blocks(plan, p, g);
}

static void plan_outer(struct plan *plan, const struct planner *p, const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const struct gemm_kernel *kernel = p->kernel;
    plan->m_grain = plan->a_width = product->a_panels.packing == PACKED
                                        ? product->a_panels.width
                                        : balanced(g->m, kernel->tile_rows, kernel->lanes);
    /* A tile with fewer than MR rows has registers for more than NR columns. */
    const ptrdiff_t rows = round_up(plan->a_width, kernel->lanes);
    const ptrdiff_t columns =
        min(kernel->tile_rows * kernel->tile_columns / rows, MOST_SUM_COLUMNS / p->reals);
    plan->n_grain = plan->b_width =
        product->b_panels.packing == PACKED ? product->b_panels.width : balanced(g->n, columns, 1);
    choose_schedule(plan, p, product);
    choose_blocks(plan, p, product);
}

void mopa_plan_simd(struct plan *plan, const struct product *product,
                    const struct gemm_kernel *kernel, const struct machine *machine)
{
    const struct planner p = {kernel,
                              machine->cpu,
                              machine->tuning,
                              element_size(product->type),
                              reals_per_element(product->type),
                              machine->cpu->l2 / machine->cpu->l2_cores,
                              kernel->lanes * element_size(product->type) > 16};
    const enum method method = choose_method(&p, product);
    *plan = (struct plan){.kernel = kernel,
                          .flipped = method == FLIPPED,
                          .share_b = method != OUTER                     ? NOT_SHARED
                                     : p.tuning->pack_b == PACK_TOGETHER ? SHARED
                                                                         : SHARED_IF_FASTER,
                          .interleaved = true,
                          .task = p.tuning->task ? p.tuning->task
                                                 : TASK_INSTRUCTIONS * kernel->lanes * p.reals};
    if (method == DOTS) {
        plan_dots(plan, &p, &product->gemm, product->c_triangle.uplo == WHOLE);
    } else if (method == OUTER) {
        plan_outer(plan, &p, product);
    } else {
        const struct product flipped =
            flipped_product(product, flipped_gemm(&product->gemm, NULL, 0));
        plan_outer(plan, &p, &flipped);
        plan->m_grain = plan->b_width;
        plan->n_grain = plan->a_width;
    }
}
