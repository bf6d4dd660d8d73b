/* trsm and trmm. The triangle is halved, which leaves a GEMM and two smaller triangles, until a
 * kernel takes one as a leaf. Threads share the vectors of a leaf. */
#include "blas/level3.h"
#include "blas/level3_by_vectors.h"
#include "config/tuning.h"

/* What the steps of a call share. */
struct recursion {
    enum type type;
    atomic_uint path;
    atomic_int threads;
    ptrdiff_t whole_count; /* if the vectors are a part of so many, which then decide the plans */
};

static void note(struct recursion *call, unsigned path, int threads)
{
    if (path & ~call->path) call->path |= path;
    if (threads > call->threads) call->threads = threads;
}

static void descend(struct recursion *call, const struct leaf *leaf,
                    const struct triangle_kernels *kernels);

INLINE unsigned run_by_vectors(enum type type, const struct leaf *leaf)
{
    static by_vectors_fn *const BY_TYPE[TYPES] = {[TYPE_S] = mopa_triangle_by_vectors_s,
                                                  [TYPE_D] = mopa_triangle_by_vectors_d,
                                                  [TYPE_C] = mopa_triangle_by_vectors_c,
                                                  [TYPE_Z] = mopa_triangle_by_vectors_z};
    BY_TYPE[type](leaf);
    return PATH_LEAF;
}

/* Changes `kernels` to the SIMD ones if a unit declines. */
INLINE struct leaf_plan plan_leaf(enum type type, const struct leaf *leaf,
                                  const struct triangle_kernels **kernels)
{
    const struct leaf_plan plan = (*kernels)->plan(leaf);
    if (plan.verdict != LEAF_DECLINED) return plan;
    *kernels = mopa_simd_kernels(type)->triangles;
    return (*kernels)->plan(leaf);
}

static void run_leaf(struct recursion *call, const struct leaf *leaf,
                     const struct triangle_kernels *kernels)
{
    const unsigned path = kernels->run(leaf);
    if (path)
        note(call, path, 1);
    else
        descend(call, leaf, mopa_simd_kernels(call->type)->triangles);
}

struct shared_leaf {
    struct recursion *call;
    const struct leaf *leaf;
    const struct triangle_kernels *kernels;
    ptrdiff_t each; /* vectors in a task */
};

static struct leaf some_vectors(enum type type, struct leaf leaf, ptrdiff_t first, ptrdiff_t count)
{
    leaf.x = (char *)leaf.x + first * (leaf.left ? leaf.ld : 1) * element_size(type);
    leaf.count = min(count, leaf.count - first);
    return leaf;
}

static void run_task(void *context, ptrdiff_t task)
{
    const struct shared_leaf *shared = context;
    const struct leaf leaf =
        some_vectors(shared->call->type, *shared->leaf, task * shared->each, shared->each);
    mopa_admit_signals();
    run_leaf(shared->call, &leaf, shared->kernels);
}

/* How many threads a leaf is worth. Reading a vector and writing it cost about as much as a few
 * more rows of the triangle. */
INLINE ptrdiff_t useful_threads(enum type type, const struct leaf *leaf,
                                const struct triangle_kernels *kernels)
{
    enum { MOVES = 8 };
    const ptrdiff_t order = leaf->order * reals_per_element(type);
    const ptrdiff_t task = mopa_tuning.task ? mopa_tuning.task : kernels->task;
    const int64_t work = capped_product(order * (order + MOVES) / 2, leaf->count);
    return work < 2 * task ? 1 : work / task;
}

/* Each task packs the triangle for itself, so there are no more of them than balance needs. */
static void share_out(struct recursion *call, const struct leaf *leaf,
                      const struct triangle_kernels *kernels, struct leaf_plan plan)
{
    const ptrdiff_t useful = useful_threads(call->type, leaf, kernels);
    const ptrdiff_t most = min(useful, ceil_div(leaf->count, plan.grain));
    const ptrdiff_t threads = most > 1 ? min(most, kernels->thread_limit()) : 1;
    /* One thread, too, must come up for the signals that it holds, every few milliseconds. */
    enum { LONGEST = 1 << 30 };
    const ptrdiff_t order = leaf->order * reals_per_element(call->type);
    const ptrdiff_t each = threads > 1 ? mopa_tuning.triangle_vectors : LONGEST / (order * order);
    if (threads == 1 && leaf->count <= each) {
        run_leaf(call, leaf, kernels);
        return;
    }
    const ptrdiff_t rounds = ceil_div(leaf->count, threads * max(each, 1));
    struct shared_leaf shared = {call, leaf, kernels,
                                 round_up(ceil_div(leaf->count, threads * rounds), plan.grain)};
    const ptrdiff_t tasks = ceil_div(leaf->count, shared.each);
    note(call, 0, (int)min(threads, tasks));
    mopa_parallel((int)min(threads, tasks), tasks, run_task, &shared);
}

/* The triangle of `order` on the diagonal from row `first`, with its elements of the vectors. */
static struct leaf on_diagonal(const struct leaf *whole, ptrdiff_t first, ptrdiff_t order,
                               ptrdiff_t size)
{
    struct leaf leaf = *whole;
    leaf.order = order;
    leaf.t.data = (const char *)leaf.t.data + first * (leaf.t.stride + leaf.t.step) * size;
    leaf.x = (char *)leaf.x + first * (leaf.left ? 1 : leaf.ld) * size;
    return leaf;
}

/* The product with the rectangle beside two halves, which takes the elements of one to those of the
 * other. In a solution it also applies alpha there. */
static NOINLINE void update(struct recursion *call, const struct leaf *in, const struct leaf *out)
{
    const ptrdiff_t down = (in->lower ? in->order : -out->order) * in->t.stride;
    const struct view t = {(const char *)in->t.data + down * element_size(call->type), in->t.stride,
                           in->t.step};
    struct product p = {.type = call->type};
    if (in->left)
        p.gemm = (struct gemm){out->order, in->count, in->order, t, {in->x, in->ld, 1},
                               out->x,     in->ld,    0,         0};
    else
        p.gemm = (struct gemm){in->count, out->order, in->order, {in->x, 1, in->ld}, t, out->x,
                               in->ld,    0,          0};
    (in->left ? &p.a_form : &p.b_form)->conjugate = in->conjugate;
    p.gemm.alpha = in->solve ? -1 : in->alpha;
    p.gemm.beta = in->solve ? in->alpha : 1;
    *(in->solve ? &p.beta_imag : &p.alpha_imag) = in->alpha_imag;
    struct product whole = p;
    whole.gemm.n = call->whole_count;
    const struct outcome outcome =
        call->whole_count ? mopa_multiply_part(&whole, &p) : mopa_multiply(&p);
    note(call, outcome.path, outcome.threads);
}

/* The cut is a round number near the middle, which keeps the products in whole tiles. */
static void halve(struct recursion *call, const struct leaf *whole,
                  const struct triangle_kernels *kernels)
{
    ptrdiff_t round = 64;
    while (round > 1 && 4 * round > whole->order) round /= 2;
    const ptrdiff_t cut = round_down((whole->order + round) / 2, round);
    const ptrdiff_t size = element_size(call->type);
    struct leaf halves[] = {on_diagonal(whole, 0, cut, size),
                            on_diagonal(whole, cut, whole->order - cut, size)};
    const struct leaf *independent = &halves[!whole->lower];
    struct leaf *dependent = &halves[whole->lower];
    if (whole->solve) dependent->alpha = 1, dependent->alpha_imag = 0;
    descend(call, whole->solve ? independent : dependent, kernels);
    update(call, independent, dependent);
    descend(call, whole->solve ? dependent : independent, kernels);
}

static void descend(struct recursion *call, const struct leaf *leaf,
                    const struct triangle_kernels *kernels)
{
    const struct triangle_kernels *taker = kernels;
    struct leaf whole = *leaf;
    if (call->whole_count) whole.count = call->whole_count;
    const struct leaf_plan plan = plan_leaf(call->type, &whole, &taker);
    if (plan.verdict == LEAF_BY_VECTORS)
        note(call, run_by_vectors(call->type, leaf), 1);
    else if (plan.verdict == LEAF_TAKEN)
        share_out(call, leaf, taker, plan);
    else
        halve(call, leaf, kernels);
}

static NOINLINE struct outcome set_to_zero(enum type type, const struct leaf *whole)
{
    const ptrdiff_t m = whole->left ? whole->order : whole->count;
    const ptrdiff_t n = whole->left ? whole->count : whole->order;
    return mopa_multiply(
        &(struct product){.gemm = {.m = m, .n = n, .c = whole->x, .ldc = whole->ld}, .type = type});
}

struct outcome mopa_triangular(enum type type, const struct leaf *whole)
{
    if (whole->order == 0 || whole->count == 0 || (whole->alpha == 0 && whole->alpha_imag == 0))
        return set_to_zero(type, whole);
    const struct triangle_kernels *kernels = mopa_kernels(type)->triangles, *taker = kernels;
    const struct leaf_plan plan = plan_leaf(type, whole, &taker);
    if (plan.verdict == LEAF_BY_VECTORS) return (struct outcome){run_by_vectors(type, whole), 1};
    if (plan.verdict == LEAF_TAKEN && useful_threads(type, whole, taker) == 1) {
        const unsigned path = taker->run(whole);
        if (path) return (struct outcome){path, 1};
    }
    HOLD_SIGNALS_IF(masks_signals(type));
    struct recursion call = {type, 0, 1, 0};
    descend(&call, whole, kernels);
    return (struct outcome){call.path, call.threads};
}

struct outcome mopa_triangular_part(enum type type, const struct leaf *whole, struct range vectors)
{
    struct leaf leaf = some_vectors(type, *whole, vectors.from, vectors.to - vectors.from);
    leaf.in_order = true;
    struct recursion call = {type, 0, 1, whole->count};
    descend(&call, &leaf, mopa_kernels(type)->triangles);
    return (struct outcome){call.path, call.threads};
}
