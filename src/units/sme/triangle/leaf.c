/* The core's side of trmm and trsm on SME: decides, prepares the pivots, and sends the leaf through
 * the gateway. Built without the SME flags. */
#include "kernels/triangles/leaf.h"

#include "config/tuning.h"
#include "cpu/cache.h"
#include "kernels/triangles/pivot.h"
#include "threading/limits.h"
#include "threading/workspace.h"
#include "units/sme/rules.h"
#include "units/sme/triangle/unit_leaf.h"

enum { SIZE = sizeof(real) };

/* Whatever the tuning, the packed triangle fits the workspace. */
enum { LARGEST_ORDER = 1536 };

INLINE ptrdiff_t streaming_lanes(void)
{
    return (ptrdiff_t)((size_t)read_streaming_bytes() / SIZE);
}

INLINE scalar diagonal_element(const struct leaf *leaf, ptrdiff_t i)
{
    const real *d = (const real *)leaf->t.data + i * (leaf->t.stride + leaf->t.step) * REALS;
    return conjugated_if(leaf->conjugate, make_scalar(d[0], d[REALS - 1]));
}

INLINE bool divides(const struct leaf *leaf) { return leaf->solve && !leaf->unit; }

static bool has_moderate_pivots(const struct leaf *leaf)
{
    for (ptrdiff_t i = 0; divides(leaf) && i < leaf->order; i++)
        if (!is_moderate(diagonal_element(leaf, i))) return false;
    return true;
}

/* Compares NEON's time with the unit's, both counted in NEON's multiply-adds of floats. Entering
 * streaming mode costs sme_least_work of those. NEON spends a dozen more on moving and dividing
 * each element. The unit solves for an unknown of a whole strip of right-hand sides in about 4 ns,
 * a 24th of an entry, and takes eight unknowns' time to start a strip. */
INLINE bool leaf_worth_streaming(const struct leaf *leaf, ptrdiff_t lanes)
{
    enum { PER_ELEMENT = 12, UNKNOWNS_PER_ENTRY = 24, TO_START = 8 };
    const ptrdiff_t order = leaf->order * REALS, entry = mopa_tuning.sme_least_work;
    const int64_t neon = order * (order / 2 + PER_ELEMENT) * leaf->count * (SIZE / 4);
    if (neon < entry) return false;
    const int64_t unknowns = (order + TO_START) * ceil_div(leaf->count, STRIP_TILES * lanes);
    return neon >= with_masking(&mopa_tuning, entry, sizeof(float)) +
                       capped_product(unknowns, entry) / UNKNOWNS_PER_ENTRY;
}

static struct leaf_plan plan(const struct leaf *leaf)
{
    const ptrdiff_t order = leaf->order * REALS, lanes = streaming_lanes();
    const struct leaf_plan halved = {LEAF_HALVED, 0}, declined = {LEAF_DECLINED, 0};
    if (order > clamp(mopa_tuning.triangle_side, REALS, LARGEST_ORDER)) return halved;
    if (!leaf_worth_streaming(leaf, lanes)) return declined;
    if (has_moderate_pivots(leaf)) return (struct leaf_plan){LEAF_TAKEN, STRIP_TILES * (int)lanes};
    return order > max(mopa_tuning.sme_leaf, REALS) ? halved : declined;
}

#if IS_DOUBLE
#define FMA __builtin_fma
#else
#define FMA __builtin_fmaf
#endif

/* x high + x low, rounded once, is within 2^-20 ulp of x / divisor before that rounding, so an
 * exact quotient stays exact. `high` falls short, which gives `low` its sign and keeps an infinite
 * x infinite. `to` holds two reals for each real row of the triangle, or four if it is complex. */
static void prepare_pivots(struct unit_leaf *sent, const struct leaf *leaf, real *to)
{
    const ptrdiff_t order = leaf->order * REALS;
    real *const high = to, *const low = to + order;
    real *const first = to + (REALS - 1) * 2 * order, *const second = first + order;
    sent->high = high, sent->low = low, sent->rotation[0] = first, sent->rotation[1] = second;
    for (ptrdiff_t i = 0; divides(leaf) && i < order; i += REALS) {
        const struct pivot pivot = pivot_of(diagonal_element(leaf, i / REALS));
        const real reciprocal = 1 / pivot.divisor;
        const real most = (union pun){.bits = (union pun){reciprocal}.bits - 1}.value;
        high[i] = high[i + REALS - 1] = most;
        low[i] = low[i + REALS - 1] = FMA(-most, pivot.divisor, 1) * reciprocal;
        if (!IS_COMPLEX) continue;
        first[i] = second[i + 1] = pivot.re;
        first[i + 1] = pivot.im;
        second[i] = -pivot.im;
    }
}

/* The strides that make GEMM pack its A do the same here. */
INLINE bool reads_in_place(const struct leaf *leaf, ptrdiff_t lanes)
{
    const struct tuning *tuning = &mopa_tuning;
    if (IS_COMPLEX || leaf->t.stride != 1 || !tuning->sme_in_place) return false;
    if (leaf->count <= STRIP_TILES * lanes) return true;
    const ptrdiff_t pitch = leaf->t.step * SIZE;
    return pitch <= tuning->sme_longest_stride &&
           !(tuning->sme_slow_stride && pitch % tuning->sme_slow_stride == 0);
}

static unsigned run(const struct leaf *leaf, bool has_sme2)
{
    const ptrdiff_t order = leaf->order * REALS, lanes = streaming_lanes();
    const ptrdiff_t pivots = round_up(2 * REALS * order, LONGEST_LINE / SIZE);
    const ptrdiff_t lines = order * STRIP_TILES * lanes;
    const ptrdiff_t panels = reads_in_place(leaf, lanes) ? 0 : panels_before(order, lanes);
    real *const memory = mopa_workspace((pivots + lines + panels) * SIZE);
    if (!memory) return 0;

    struct unit_leaf sent;
    sent.order = order, sent.count = leaf->count, sent.reals = REALS;
    sent.t = leaf->t.data, sent.x = leaf->x, sent.ldx = leaf->ld * REALS;
    sent.transposed = leaf->t.stride != 1;
    sent.ldt = (sent.transposed ? leaf->t.stride : leaf->t.step) * REALS;
    sent.left = leaf->left, sent.lower = leaf->lower, sent.unit = leaf->unit;
    sent.conjugate = leaf->conjugate, sent.solve = leaf->solve, sent.in_order = leaf->in_order;
    sent.complex_alpha = leaf->alpha_imag != 0;
    sent.scaled = leaf->alpha != 1 || sent.complex_alpha;
    sent.prefetch = mopa_tuning.sme_prefetch != 0;
    sent.lines = memory + pivots;
    sent.panels = panels ? sent.lines + lines : NULL;
    prepare_pivots(&sent, leaf, memory);
    for (int i = 0; sent.scaled && i < QUADWORD_REALS; i += 2) {
        sent.alpha[0][i] = sent.alpha[1][i + 1] = (real)leaf->alpha;
        sent.alpha[0][i + 1] = (real)(sent.complex_alpha ? leaf->alpha_imag : leaf->alpha);
        sent.alpha[1][i] = (real)-leaf->alpha_imag;
    }

    /* Four-slice moves do not exist for the tiles of two doubles that 128 bits give. */
    const bool sme2 = has_sme2 && lanes >= 4;
    const unsigned path = mopa_sme_call(
        sme2 ? REAL_TYPED(mopa_run_triangle_sme2) : REAL_TYPED(mopa_run_triangle_sme), &sent);
    mopa_release(memory);
    return path;
}

static unsigned run_sme(const struct leaf *leaf) { return run(leaf, false); }
static unsigned run_sme2(const struct leaf *leaf) { return run(leaf, true); }

/* The unit does a quarter as many multiply-adds in double. */
enum { TASK = 1 << (IS_DOUBLE ? 19 : 21) };
const struct triangle_kernels
    TYPED(mopa_triangles_sme) = {plan, run_sme, mopa_sme_thread_limit, TASK},
    TYPED(mopa_triangles_sme2) = {plan, run_sme2, mopa_sme_thread_limit, TASK};
