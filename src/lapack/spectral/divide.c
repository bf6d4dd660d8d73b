/* Divide and conquer, for tridiagonal eigenproblems (Cuppen) and bidiagonal SVDs (Gu and Eisenstat)
 * alike: the tree, its leaves, and the matrices that need more than it gives. */
#include <stdalign.h>
#include <string.h>

#include "lapack/spectral/join.h"

static void solve_leaf(struct solver *s, struct node node)
{
    enum { LD = 16 };
    _Static_assert((int)LEAF_ORDER < LD, "a leaf's vectors, with the extra column's");
    const struct condensed *p = s->problem;
    real *const d = p->d + node.first, *const e = p->e + node.first;
    alignas(64) real vectors[2][LEAF_ORDER + 1][LD];
    struct basis bases[2] = {0};
    for (int side = RIGHT; side <= LEFT; side++) {
        if (!p->vectors[side] && !(side == RIGHT && node.has_parent)) continue;
        bases[side] = (struct basis){vectors[side][0], LD,
                                     node.size + (side == RIGHT && node.extra_column), 1, 0};
        for (ptrdiff_t j = 0; j < bases[side].length; j++) {
            for (int i = 0; i < LD; i++) vectors[side][j][i] = 0;
            vectors[side][j][j] = 1;
        }
    }
    if (p->singular ? !s->kernels->iterate_bidiagonal(node.size, d, e, node.extra_column,
                                                      &bases[LEFT], &bases[RIGHT])
                    : !s->kernels->iterate_tridiagonal(node.size, d, e, &bases[RIGHT]))
        s->failed = true;
    for (int j = 0; j < node.size; j++) insert(p->order + node.first, j, (int)node.first + j, p->d);
    for (ptrdiff_t j = 0; node.has_parent && j < bases[RIGHT].length; j++) {
        reals_of(p, node, FIRST_ROW)[j] = vectors[RIGHT][j][0];
        reals_of(p, node, LAST_ROW)[j] = vectors[RIGHT][j][bases[RIGHT].length - 1];
    }
    for (int side = RIGHT; side <= LEFT; side++) {
        if (!p->vectors[side]) continue;
        const struct dense q = block_of(p, node, side);
        for (ptrdiff_t j = 0; j < q.n; j++)
            memcpy(at(q, 0, j), vectors[side][j], (size_t)q.m * sizeof(real));
    }
}

/* A bidiagonal block gives up its middle row. */
INLINE void cut(const struct condensed *p, struct node node, struct node halves[2])
{
    const ptrdiff_t size = (node.size - p->singular) / 2, skip = size + p->singular;
    halves[0] = (struct node){node.first, size, p->singular, true};
    halves[1] = (struct node){node.first + skip, node.size - skip, node.extra_column, true};
}

/* Takes from a tridiagonal block the matrices of rank one that join its parts. */
static void tear(const struct condensed *p, struct node node)
{
    if (node.size <= LEAF_ORDER) return;
    struct node halves[2];
    cut(p, node, halves);
    const ptrdiff_t below = halves[1].first;
    p->d[below - 1] -= absolute(p->e[below - 1]);
    p->d[below] -= absolute(p->e[below - 1]);
    for (int h = 0; h < 2; h++) tear(p, halves[h]);
}

/* Solves a node, whose descendants `solved` levels down are solved already; none are if it is -1.
 */
static void conquer(struct solver *s, struct node node, int solved)
{
    if (solved == 0) return;
    if (node.size <= LEAF_ORDER) {
        solve_leaf(s, node);
        return;
    }
    struct node halves[2];
    cut(s->problem, node, halves);
    for (int h = 0; h < 2; h++) conquer(s, halves[h], solved - (solved > 0));
    TYPED(mopa_join_halves)(s, node, halves[0], halves[1]);
}

struct subtrees {
    struct solver *solver;
    struct node root;
    int depth;
};

static void conquer_subtree(void *context, ptrdiff_t path)
{
    const struct subtrees *t = context;
    struct node halves[2], node = t->root;
    for (int level = t->depth - 1; level >= 0; level--) {
        cut(t->solver->problem, node, halves);
        node = halves[path >> level & 1];
    }
    conquer(t->solver, node, -1);
}

enum { REFINED_BELOW = IS_DOUBLE ? 1024 : 256 };

/* Divide and conquer errs by a fraction of the largest singular value, so the small ones are
 * bisected, as eigenvalues of Golub and Kahan's tridiagonal matrix, whose off-diagonal is given. */
static void refine(const struct solver *s, struct node node, const real *joints)
{
    const struct condensed *p = s->problem;
    int *const order = p->order + node.first;
    real *const values = reals_of(p, node, ROOTS), size = p->d[order[node.size - 1]];
    ptrdiff_t count = 0;
    for (; p->d[order[count]] < size / (real)REFINED_BELOW; count++)
        values[count] = p->d[order[count]];
    if (!count) return;
    s->kernels->bisect(2 * node.size, NULL, joints, (struct range){node.size, node.size + count},
                       512 * EPSILON * size, values);
    for (ptrdiff_t i = 0; i < count; i++) p->d[order[i]] = absolute(values[i]);
    for (ptrdiff_t i = 1; i < node.size; i++) insert(order, i, order[i], p->d);
}

/* Threads take small subtrees whole, and share each join above those. */
static void solve_block(struct solver *s, struct node node)
{
    enum { SUBTREE = 160 };
    const struct condensed *p = s->problem;
    real *const joints =
        p->relative && node.size > LEAF_ORDER ? p->reals + REAL_ARRAYS * (p->n + 1) : NULL;
    for (ptrdiff_t i = 0; joints && i < 2 * node.size - 1; i++)
        joints[i] = (i % 2 ? p->e : p->d)[node.first + i / 2];
    if (!p->singular) tear(p, node);
    struct subtrees t = {s, node, 0};
    while (node.size >> t.depth > SUBTREE) t.depth++;
    share(s, t.depth > 0, (ptrdiff_t)1 << t.depth, conquer_subtree, &t);
    conquer(s, node, t.depth);
    if (joints) refine(s, node, joints);
}

/* Whether no value would notice that e[i] is not 0. */
INLINE bool splits(const struct condensed *p, ptrdiff_t i)
{
    const real beside = p->singular ? 0 : lesser(absolute(p->d[i]), absolute(p->d[i + 1]));
    return absolute(p->e[i]) <= greater(EPSILON / 2 * beside, LEAST_NORMAL / EPSILON);
}

/* The rows whose elements are all below the norm by this factor. */
static ptrdiff_t small_rows(const struct condensed *p, real grade)
{
    const real small = tridiagonal_norm(p->n, p->d, p->e) / grade;
    ptrdiff_t count = 0;
    for (ptrdiff_t i = 0; i < p->n; i++)
        count += absolute(p->d[i]) < small && (i == 0 || absolute(p->e[i - 1]) < small) &&
                 (i == p->n - 1 || absolute(p->e[i]) < small);
    return count;
}

/* Divide and conquer errs by a fraction of the norm, which would swamp the small eigenvalues of a
 * graded matrix. The reference finds those by QR iteration, unless it has many vectors to rotate.
 * Small singular values could be refined, but bisecting many takes longer than the iteration. */
static bool needs_iteration(const struct condensed *p)
{
    enum { REFERENCE_LEAF = 25, GRADE = IS_DOUBLE ? 1 << 20 : 1 << 10 };
    const bool vectors = p->vectors[RIGHT] || p->vectors[LEFT];
    if (!p->singular) return (!vectors || p->n <= REFERENCE_LEAF) && small_rows(p, (real)GRADE) > 0;
    return p->relative && !vectors && small_rows(p, (real)REFINED_BELOW) > p->n / 3;
}

static bool iterate_whole(const struct condensed *p)
{
    real *const z = p->vectors[RIGHT];
    for (ptrdiff_t j = 0; z && j < p->n; j++)
        for (ptrdiff_t i = 0; i < p->ld; i++) z[i + j * p->ld] = (real)(i == j);
    const struct basis vectors = {z, p->ld, z ? p->n : 0, 1, 0};
    const bool converged =
        p->singular
            ? spectral_kernels()->iterate_bidiagonal(p->n, p->d, p->e, false, &vectors, &vectors)
            : spectral_kernels()->iterate_tridiagonal(p->n, p->d, p->e, &vectors);
    for (int j = 0; j < p->n; j++) insert(p->order, j, j, p->d);
    return converged;
}

bool TYPED(mopa_solve_condensed)(struct condensed *p)
{
    struct solver s = {p, spectral_kernels(), new_context(), false};
    if (p->n <= LEAF_ORDER) {
        solve_leaf(&s, (struct node){0, p->n, false, false});
        return !s.failed;
    }
    if (needs_iteration(p)) return iterate_whole(p);
    HOLD_SIGNALS_IF((p->vectors[RIGHT] || p->vectors[LEFT]) && holds_signals(p->n * p->n));
    for (int side = RIGHT; side <= LEFT; side++)
        if (p->vectors[side]) clear_memory(p->vectors[side], p->ld * p->n);
    for (ptrdiff_t first = 0, end; first < p->n; first = end) {
        for (end = first + 1; end < p->n && !splits(p, end - 1);) end++;
        solve_block(&s, (struct node){first, end - first, false, false});
        if (first == 0) continue;
        merge(p->ints, p->order, first, p->order + first, end - first, p->d);
        memcpy(p->order, p->ints, (size_t)end * sizeof(int));
    }
    p->outcome = (struct outcome){s.context.path, s.context.threads};
    return !s.failed;
}
