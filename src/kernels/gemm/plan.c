/* Plans for the SIMD backends: first the method, then what is packed, then the blocks. */
#include "kernels/gemm/plan.h"

#include "cpu/cache.h"
#include "kernels/flipped.h"
#include "kernels/gemm/method.h"
#include "threading/workspace.h"

/* The values of the knobs `pack_a` and `pack_b`. */
enum choice { BY_SHAPE, PACK, READ, PACK_TOGETHER };

enum {
    /* Lines of a large operand that are read side by side in place: more cost TLB misses, and fewer
     * cost passes over C. */
    MOST_LINES = 64,
    FEWEST_LINES = 8,
    /* Bytes in a depth step of the widest panel of B, six doubles. */
    B_STEP_BYTES = 48,
    /* Transposing a vector from L2, and from farther away, in multiply-add instructions. */
    L2_TRANSPOSE_COST = 2 * TRANSPOSE_COST,
    FETCH_COST = 3 * TRANSPOSE_COST,
    /* Multiply-add instructions that repay a thread: some 25 us, against 10 to wake it. */
    TASK_INSTRUCTIONS = 3 << 16,
};

/* What every step of planning needs. */
struct planner {
    const struct gemm_kernel *kernel;
    const struct cpu *cpu;
    const struct tuning *tuning;
    ptrdiff_t size, reals; /* bytes and reals in an element */
    ptrdiff_t l2;          /* bytes of it for one core */
};

static int64_t bytes_of(const struct planner *p, ptrdiff_t extent, ptrdiff_t depth)
{
    return capped_product(extent, depth) * p->size;
}

/* A has `m` rows, is the larger operand, and is used too few times to repay packing. */
static bool has_few_columns(const struct planner *p, ptrdiff_t m, ptrdiff_t n)
{
    return n * p->size * p->reals <= FEW * (ptrdiff_t)sizeof(float) && n < m;
}

/* Such an A is read in place if it runs down the vectors, unless its lines crowd the cache and many
 * columns would fetch them again. */
static bool can_stream(const struct planner *p, struct view a, ptrdiff_t m, ptrdiff_t n)
{
    return has_few_columns(p, m, n) && a.stride == 1 &&
           (n * p->reals <= THIN || !is_crowded(p->cpu, a.step * p->size, MOST_LINES / 4 * 3));
}

/* Of an operand with `extent` rows, whose partner has `other`. One from beyond L2 wants to run down
 * the vectors as A, and along the depth as B; otherwise fetching does not overlap with the work. */
static struct supply supply_of(const struct planner *p, struct view x, const struct form *form,
                               const struct panels *panels, ptrdiff_t extent, ptrdiff_t other,
                               ptrdiff_t k)
{
    if (panels->packing == PACKED) { /* as A, a panel may leave lanes unused */
        const ptrdiff_t spare = round_up(panels->width, p->kernel->lanes) - panels->width;
        return (struct supply){ceil_div(min(other, FEW) * spare, panels->width), 0, NEVER};
    }
    /* Half of it is transposed, which takes twice as long into B's narrow panels. */
    if (form->structure != GENERAL)
        return (struct supply){TRANSPOSE_COST, L2_TRANSPOSE_COST, NEVER};
    const bool far = bytes_of(p, extent, k) > p->l2;
    const bool ready = x.stride == 1 && (!far || extent <= THIN || can_stream(p, x, extent, other));
    /* A large operand would be read across its lines, a few elements from each. */
    const bool by_element = extent < 4 || extent > THIN;
    return (struct supply){.as_a = ready ? 0
                                   : far ? FETCH_COST
                                         : L2_TRANSPOSE_COST,
                           .as_b = x.step == 1 || !far ? 0 : FETCH_COST,
                           .as_rows = x.step == 1  ? 0
                                      : by_element ? MOVE_COST * p->kernel->lanes
                                                   : TRANSPOSE_COST};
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
    /* Dot products load more than outer ones do, and follow fewer streams from memory. */
    const struct prices prices = {
        p->kernel->lanes,
        p->reals,
        supply_of(p, g->a, &product->a_form, &product->a_panels, g->m, g->n, g->k),
        supply_of(p, g->b, &product->b_form, &product->b_panels, g->n, g->m, g->k),
        L2_TRANSPOSE_COST,
        max(g->m, g->n) > (triangle ? FEW : THIN) ? 4 : 1,
        triangle};
    const struct gemm capped = {min(g->m, LONG_SIDE), min(g->n, LONG_SIDE), min(g->k, LONG_SIDE),
                                .beta = g->beta};
    return cheapest_method(&capped, &prices);
}

static ptrdiff_t in_place_if(bool possible, bool wanted, ptrdiff_t forced)
{
    return possible && (forced == BY_SHAPE ? wanted : forced == READ) ? PTRDIFF_MAX : 0;
}

/* Makes the limits in the plan into even blocks of whole panels that fit the workspace. */
static void settle_blocks(struct plan *plan, const struct planner *p, const struct gemm *g)
{
    enum { DEEPEST = 4096, MOST_PADDING = 32, ROOM_FOR_A = 4 << 20, ROOM_FOR_B = 8 << 20 };
    const struct tuning *tuning = p->tuning;
    plan->kc = balanced(g->k, min(tuning->kc ? tuning->kc : plan->kc, DEEPEST), 1);
    if (plan->hints.dots) plan->kc = round_up(plan->kc, p->kernel->lanes);
    const ptrdiff_t row = (plan->kc + MOST_PADDING) * p->size;
    plan->mc =
        balanced(g->m, min(tuning->mc ? tuning->mc : plan->mc, ROOM_FOR_A / row), plan->m_grain);
    plan->nc =
        balanced(g->n, min(tuning->nc ? tuning->nc : plan->nc, ROOM_FOR_B / row), plan->n_grain);
}

/* The thin operand stays in L2, and the other passes through once, in long rows. */
static void plan_dots(struct plan *plan, const struct planner *p, const struct gemm *g)
{
    plan->hints.dots = plan->spread = true;
    plan->a_width = plan->b_width = 1;
    plan->m_grain = 4;  /* the rows of any dot tile divide this... */
    plan->n_grain = 12; /* ...and its columns this */
    plan->a_in_place = in_place_if(g->a.step == 1, true, p->tuning->pack_a);
    plan->b_in_place = in_place_if(g->b.step == 1, true, p->tuning->pack_b);
    plan->kc = p->l2 / 4 / (min(g->m, g->n) * p->size);
    plan->mc = plan->nc = PANELS_BYTES;
    settle_blocks(plan, p, g);
}

/* A is a single panel. */
static bool has_few_rows(const struct planner *p, const struct gemm *g)
{
    return g->m <= p->kernel->tile_rows;
}

/* Whether a B that runs along the depth is worth packing all the same, for FETCH_COST a vector. In
 * place, each block of A fetches it again in several streams, which costs an instruction for every
 * few lines of A's rows. Tiles that load B by vectors would lose more than that by its packing. */
static bool repays_packing_b(const struct planner *p, const struct gemm *g, bool far)
{
    enum { BYTES_FOR_EACH_INSTRUCTION = 4 * SHORTEST_LINE };
    const bool by_vectors = p->kernel->lanes * p->size == 16;
    return far && g->k > FEW && !by_vectors &&
           g->m * p->size / BYTES_FOR_EACH_INSTRUCTION > FETCH_COST;
}

static void choose_packing(struct plan *plan, const struct planner *p,
                           const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const bool whole = product->c_triangle.uplo == WHOLE, few_rows = has_few_rows(p, g);
    const bool a_given = product->a_panels.packing == PACKED;
    const bool small_c = g->m <= 2 * p->kernel->tile_rows && g->n <= THIN;
    const bool streamed = small_c || (whole && !a_given && can_stream(p, g->a, g->m, g->n));
    const bool shallow = g->k <= MOST_LINES && g->m <= FEW &&
                         !b_is_crowded(p->cpu, g, g->b.step * p->size, p->kernel->tile_rows);
    struct hints *hints = &plan->hints;
    hints->b_far = bytes_of(p, g->n, g->k) > p->l2 / 2;

    const bool b_wanted = (g->b.step == 1 && !repays_packing_b(p, g, hints->b_far)) || few_rows ||
                          shallow || streamed || (a_given && g->n <= THIN);
    plan->b_in_place =
        in_place_if(is_readable(&product->b_form, &product->b_panels), b_wanted, p->tuning->pack_b);

    /* A single panel is packed only to close the gaps in it, for many columns. */
    const bool a_wanted = few_rows ? g->n <= THIN || g->a.step <= p->kernel->tile_rows : streamed;
    const bool a_readable = is_readable(&product->a_form, &product->a_panels) && g->a.stride == 1;
    plan->a_in_place = in_place_if(a_readable && plan->b_in_place, a_wanted, p->tuning->pack_a);

    /* Packing has its own streams. With many columns, fetching a pre-packed A takes too little of
     * the time to be worth room in L2. */
    hints->a_far = !few_rows && !small_c && bytes_of(p, g->m, g->k) > p->l2 &&
                   (plan->a_in_place || (a_given && g->n <= 4 * (ptrdiff_t)FEW));
    hints->across = whole && !few_rows && plan->b_in_place &&
                    ((shallow) || (a_given && g->n <= 2 * p->kernel->tile_columns));
    /* A pre-packed panel of B may be several tiles, and fewer against a short last panel of A. */
    const bool b_given = product->b_panels.packing == PACKED;
    hints->one_tile_wide = g->n <= (b_given ? p->kernel->tile_columns : plan->b_width) &&
                           (few_rows || !plan->a_in_place);
    hints->a_streams = a_given && hints->one_tile_wide && g->n <= p->kernel->tile_columns &&
                       bytes_of(p, g->m, g->k) > p->tuning->vector_cached;
}

/* Each block of the depth is a pass over C, so they are as deep as the caches allow. */
static ptrdiff_t choose_depth(const struct plan *plan, const struct planner *p,
                              const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t a_panel_in_l1 = p->cpu->l1 / 3 * 2 / (plan->a_width * p->size);
    const ptrdiff_t b_panel_in_l1 = p->cpu->l1 / 2 / B_STEP_BYTES;
    if (plan->a_in_place && !has_few_rows(p, g))
        return plan->hints.a_far ? clamp(4 * g->n * p->reals, FEWEST_LINES, MOST_LINES)
                                 : a_panel_in_l1;
    if (product->a_panels.packing == PACKED && plan->hints.across)
        return g->n <= plan->b_width ? p->l2 / 4 / (g->n * p->size) : a_panel_in_l1;
    if (plan->b_in_place && g->b.step != 1 && plan->hints.b_far && g->n > FEW) return MOST_LINES;
    if (product->b_panels.packing == PACKED && !has_few_rows(p, g)) return b_panel_in_l1;
    /* With few rows, all of A's block stays in L2 however deep, and B only passes through. */
    return max(b_panel_in_l1, p->l2 / 4 / (g->m * p->size));
}

static void choose_blocks(struct plan *plan, const struct planner *p, const struct product *product)
{
    const struct gemm *g = &product->gemm;
    plan->kc = choose_depth(plan, p, product);
    const ptrdiff_t kc = min(plan->kc, g->k);
    /* So few lines are left to the hardware's prefetcher. */
    if (plan->kc == FEWEST_LINES && plan->a_in_place) plan->hints.a_far = false;
    /* Half of L2 holds the block of C if A only passes through. Otherwise it holds the block of A,
     * and the next if that is prefetched. */
    const bool a_passes =
        plan->a_in_place || (plan->hints.across && product->a_panels.packing == PACKED);
    plan->mc = p->l2 / 2 / ((a_passes ? g->n : plan->hints.a_far ? 2 * kc : kc) * p->size);
    /* Strips across C come back to its columns, so the block must stay in L2. */
    plan->nc = plan->hints.across && !a_passes ? p->l2 / 4 / ((g->m + kc) * p->size) : PANELS_BYTES;
    if (plan->flipped) { /* and so must the transposed block of C */
        const ptrdiff_t room = min(p->l2 / 4, 1 << 20) / p->size;
        plan->mc = min(plan->mc, room / min(g->n, FEW));
        plan->nc = room / clamp(plan->mc, plan->m_grain, max(g->m, plan->m_grain));
        plan->nc = round_up(plan->nc, plan->n_grain); /* or a sliver costs a second pass over A */
    }
    settle_blocks(plan, p, g);
}

static void plan_outer(struct plan *plan, const struct planner *p, const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const struct gemm_kernel *kernel = p->kernel;
    plan->m_grain = plan->a_width = product->a_panels.packing == PACKED
                                        ? product->a_panels.width
                                        : balanced(g->m, kernel->tile_rows, kernel->lanes);
    /* A tile with fewer rows has room for more columns. */
    const ptrdiff_t rows = round_up(plan->a_width, kernel->lanes);
    const ptrdiff_t columns =
        min(kernel->tile_rows * kernel->tile_columns / rows, MOST_SUM_COLUMNS / p->reals);
    plan->n_grain = plan->b_width =
        product->b_panels.packing == PACKED ? product->b_panels.width : balanced(g->n, columns, 1);
    choose_packing(plan, p, product);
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
                              machine->cpu->l2 / machine->cpu->l2_cores};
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
        plan_dots(plan, &p, &product->gemm);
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
