/* Divide and conquer, for tridiagonal eigenproblems (Cuppen) and bidiagonal SVDs (Gu and Eisenstat)
 * alike. Two solved halves leave a diagonal matrix and one vector z, whose values are the roots of
 * a secular equation. z comes from the first and last rows of the halves' right vectors, so those
 * two edges are kept apart, and the other rows are computed only if they are wanted. */
#include <stdalign.h>
#include <string.h>

#include "kernels/vector/vector.h"
#include "lapack/spectral/condensed.h"

struct solver {
    struct condensed *problem;
    const struct spectral_kernels *kernels;
    struct context context;
    atomic_bool failed;
};

/* `size` rows from `first`. A bidiagonal block may have one more column, and then its last right
 * vector spans its null space. A block uses only its own stretch of each array. */
struct node {
    ptrdiff_t first, size;
    bool extra_column;
    bool has_parent; /* which will want its edges */
};

/* The arrays of reals, and then of ints. */
enum {
    FIRST_ROW,
    LAST_ROW,
    Z,
    POLES,
    WEIGHTS,
    ROOTS,
    ORIGINS,
    OFFSETS,
    KEPT_Z,
    RIGHT_SCALES,
    LEFT_SCALES,
    OLD_FIRST,
    OLD_LAST,
    NEW_FIRST,
    NEW_LAST
};
enum { SORTED, KEPT, DEFLATED, HALVES, PLACES };
_Static_assert(NEW_LAST + 1 == REAL_ARRAYS && PLACES + 1 == INT_ARRAYS, "room");

INLINE real *reals_of(const struct condensed *p, struct node node, int array)
{
    return p->reals + array * (p->n + 1) + node.first;
}

INLINE int *ints_of(const struct condensed *p, struct node node, int array)
{
    return p->ints + array * (p->n + 1) + node.first;
}

INLINE struct dense block_of(const struct condensed *p, struct node node, int side)
{
    const ptrdiff_t order = node.size + (side == RIGHT && node.extra_column);
    return (struct dense){p->vectors[side] + node.first * (p->ld + 1), order, order, p->ld};
}

/* Adds `column` to `count` that ascend by their values. It is quick if it belongs near the end. */
INLINE void insert(int *columns, ptrdiff_t count, int column, const real *values)
{
    for (; count > 0 && values[columns[count - 1]] > values[column]; count--)
        columns[count] = columns[count - 1];
    columns[count] = column;
}

/* Merges two such lists. */
static void merge(int *to, const int *a, ptrdiff_t a_count, const int *b, ptrdiff_t b_count,
                  const real *values)
{
    const int *const a_end = a + a_count, *const b_end = b + b_count;
    while (a < a_end && b < b_end) {
        const bool second = values[*b] < values[*a];
        *to++ = second ? *b : *a;
        a += !second, b += second;
    }
    while (a < a_end) *to++ = *a++;
    while (b < b_end) *to++ = *b++;
}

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

/* The rows in which a column is not zero. */
enum { TOP = 1, BOTTOM = 2, BOTH = TOP | BOTTOM };

/* A node whose halves are solved. Its arrays and columns count from the start of the problem. */
struct join {
    struct solver *solver;
    const struct condensed *p;
    struct node node;
    ptrdiff_t top; /* rows of the upper half's right vectors */
    real *z, *edges[2];
    int *halves, *kept, *deflated;
    ptrdiff_t k, deflated_count;
    real scale, rho; /* the secular equation's poles are scale d, and its weights rho z^2 */
    struct secular equation;
};

/* Moves all of z[from] into z[to], by a rotation of their vectors. Returns its sine. */
static real rotate_away(struct join *j, ptrdiff_t from, ptrdiff_t to, int last_side)
{
    const real scale = unit_scale(greater(absolute(j->z[from]), absolute(j->z[to])));
    const real x = j->z[to] * scale, y = j->z[from] * scale, length = square_root(x * x + y * y);
    j->halves[to] = j->halves[from] |= j->halves[to];
    if (length == 0) return 0;
    const real c = x / length, s = y / length;
    j->z[to] = length / scale;
    for (int edge = 0; edge < 2; edge++) {
        real *const row = j->edges[edge], old = row[to];
        row[to] = c * old + s * row[from];
        row[from] = c * row[from] - s * old;
    }
    for (int side = RIGHT; side <= last_side; side++) {
        if (!j->p->vectors[side]) continue;
        const struct dense q = block_of(j->p, j->node, side);
        mopa_kernels(TYPE)->vector->rotate(q.m, at(q, 0, to - j->node.first), 1,
                                           at(q, 0, from - j->node.first), 1, c, s, -s, c);
    }
    return s;
}

/* Sets z and the scales, and returns the size of the joined matrix after scaling. The middle row of
 * a bidiagonal block becomes the pole at 0. */
static real couple_halves(struct join *j, const int *sorted, ptrdiff_t count)
{
    const struct condensed *p = j->p;
    const ptrdiff_t first = j->node.first, middle = first + j->top - 1, end = first + j->node.size;
    const real joint = p->e[middle], diagonal = p->singular ? p->d[middle] : 0;
    const real size = greater(greater(absolute(p->d[sorted[0]]), absolute(p->d[sorted[count - 1]])),
                              greater(absolute(joint), absolute(diagonal)));
    j->scale = unit_scale(size);
    j->rho = p->singular ? 1 : absolute(joint) * j->scale;
    const real above = p->singular ? diagonal * j->scale : 1;
    const real below = p->singular ? joint * j->scale : joint < 0 ? -1 : 1;
    for (ptrdiff_t c = first; c <= middle; c++)
        j->z[c] = above * j->edges[LAST_ROW][c], j->edges[LAST_ROW][c] = 0, j->halves[c] = TOP;
    for (ptrdiff_t c = middle + 1; c < end + j->node.extra_column; c++)
        j->z[c] = below * j->edges[FIRST_ROW][c], j->edges[FIRST_ROW][c] = 0, j->halves[c] = BOTTOM;
    if (j->node.extra_column) rotate_away(j, end, middle, RIGHT);
    if (p->singular) p->d[middle] = 0;
    if (p->vectors[LEFT]) p->vectors[LEFT][middle * (p->ld + 1)] = 1;
    return size * j->scale;
}

/* Sets aside each column whose z is negligible, or becomes so by a rotation with its neighbour. */
static void deflate(struct join *j, const int *sorted, ptrdiff_t count, real tolerance)
{
    real *const d = j->p->d, *const z = j->z;
    const ptrdiff_t fixed = j->p->singular;
    if (fixed) {
        const int zero = j->kept[j->k++] = (int)(j->node.first + j->top - 1);
        if (absolute(z[zero]) < tolerance) z[zero] = tolerance;
    }
    for (ptrdiff_t i = 0; i < count; i++) {
        const int c = sorted[i];
        if (j->rho * absolute(z[c]) <= tolerance) {
            insert(j->deflated, j->deflated_count++, c, d);
            continue;
        }
        if (j->k > fixed) {
            const int b = j->kept[j->k - 1];
            const real gap = d[c] - d[b];
            if (absolute(gap * j->scale * z[b] * z[c]) <= tolerance * (z[b] * z[b] + z[c] * z[c])) {
                const real sine = rotate_away(j, b, c, LEFT), moved = gap * sine * sine;
                d[c] = greater(d[c] - moved, d[b]);
                d[b] += moved;
                insert(j->deflated, j->deflated_count++, b, d);
                j->k--;
            }
        }
        j->kept[j->k++] = c;
    }
}

/* Threads share a stage of the secular equation, or the rows of its vectors, in such pieces. */
enum { PIECE = 32, LEAST_TO_SHARE = 4 * PIECE };

struct secular_stage {
    const struct join *join;
    secular_fn *run;
    int side;
    struct range roots;
    struct dense rows; /* the transpose of those roots' vectors */
};

static void run_piece(void *context, ptrdiff_t piece)
{
    const struct secular_stage *stage = context;
    const struct join *j = stage->join;
    const struct range own = {piece * PIECE, min((piece + 1) * PIECE, j->k)};
    if (stage->run) stage->run(&j->equation, own);
    for (ptrdiff_t i = own.from; !stage->run && i < own.to; i++)
        j->solver->kernels->secular_row(&j->equation, stage->side, i, stage->roots,
                                        at(stage->rows, 0, ints_of(j->p, j->node, PLACES)[i]));
}

static void share(struct solver *s, bool worthwhile, ptrdiff_t count, task_fn *run, void *context)
{
    const int threads = worthwhile ? (int)min(mopa_thread_limit(), count) : 1;
    note(&s->context, (struct outcome){0, threads});
    mopa_parallel(threads, count, run, context);
}

static void run_stage(struct secular_stage stage)
{
    const ptrdiff_t k = stage.join->k;
    share(stage.join->solver, k >= LEAST_TO_SHARE, ceil_div(k, PIECE), run_piece, &stage);
}

static void solve_equation(struct join *j, real tolerance)
{
    const struct condensed *p = j->p;
    real *const poles = reals_of(p, j->node, POLES), *const weights = reals_of(p, j->node, WEIGHTS);
    real *const firsts = reals_of(p, j->node, OLD_FIRST), *const lasts =
                                                              reals_of(p, j->node, OLD_LAST);
    struct secular *const s = &j->equation;
    *s = (struct secular){j->k,
                          p->singular,
                          poles,
                          weights,
                          0,
                          reals_of(p, j->node, ROOTS),
                          reals_of(p, j->node, ORIGINS),
                          reals_of(p, j->node, OFFSETS),
                          reals_of(p, j->node, KEPT_Z),
                          {reals_of(p, j->node, RIGHT_SCALES), reals_of(p, j->node, LEFT_SCALES)},
                          {firsts, lasts},
                          {reals_of(p, j->node, NEW_FIRST), reals_of(p, j->node, NEW_LAST)}};
    for (ptrdiff_t i = 0; i < j->k; i++) {
        const int c = j->kept[i];
        poles[i] = p->d[c] * j->scale;
        s->z[i] = j->z[c];
        s->total += weights[i] = j->rho * j->z[c] * j->z[c];
        firsts[i] = j->edges[FIRST_ROW][c];
        lasts[i] = j->edges[LAST_ROW][c];
    }
    if (p->singular && j->k > 1) poles[1] = greater(poles[1], tolerance);
    s->total += s->total * EPSILON * (real)j->k; /* so that it bounds the last root */
    run_stage((struct secular_stage){.join = j, .run = j->solver->kernels->find_roots});
    if (!j->node.has_parent && !p->vectors[RIGHT] && !p->vectors[LEFT]) return;
    run_stage((struct secular_stage){.join = j, .run = j->solver->kernels->fit_weights});
    run_stage((struct secular_stage){.join = j, .run = j->solver->kernels->normalise});
}

INLINE void copy_rows(struct dense to, ptrdiff_t to_column, struct dense from, ptrdiff_t column,
                      struct range rows)
{
    memcpy(at(to, rows.from, to_column), at(from, rows.from, column),
           (size_t)(rows.to - rows.from) * sizeof(real));
}

/* The new vectors take the first k columns. A deflated one that is there moves to where a kept one
 * was, and `destinations` says where each now is. */
static void make_room(struct join *j, int *destinations)
{
    const ptrdiff_t end = j->node.first + j->k;
    const int *vacant = j->kept;
    for (ptrdiff_t i = 0; i < j->deflated_count; i++) {
        const int from = destinations[i] = j->deflated[i];
        if (from >= end) continue;
        while (*vacant < end) vacant++;
        const int to = destinations[i] = *vacant++;
        j->p->d[to] = j->p->d[from];
        for (int edge = 0; edge < 2; edge++) j->edges[edge][to] = j->edges[edge][from];
    }
}

/* The kept columns are gathered as TOP, BOTH and BOTTOM, so that neither half's product has zeros.
 */
static void multiply_vectors(struct join *j, int side, const int *destinations)
{
    const struct condensed *p = j->p;
    const struct dense q = block_of(p, j->node, side);
    const struct dense old = {p->gathered + j->node.first * (p->gathered_ld + 1), q.m, q.n,
                              p->gathered_ld};
    ptrdiff_t counts[BOTH + 1] = {0};
    for (ptrdiff_t i = 0; i < j->k; i++) counts[j->halves[j->kept[i]]]++;
    ptrdiff_t next[] = {[TOP] = 0, [BOTH] = counts[TOP], [BOTTOM] = counts[TOP] + counts[BOTH]};
    for (ptrdiff_t i = 0; i < j->k; i++) {
        const int halves = j->halves[j->kept[i]],
                  place = ints_of(p, j->node, PLACES)[i] = (int)next[halves]++;
        copy_rows(old, place, q, j->kept[i] - j->node.first,
                  (struct range){halves & TOP ? 0 : j->top, halves & BOTTOM ? q.m : j->top});
    }
    for (ptrdiff_t i = 0; i < j->deflated_count; i++)
        if (destinations[i] != j->deflated[i])
            copy_rows(q, destinations[i] - j->node.first, q, j->deflated[i] - j->node.first,
                      (struct range){0, q.m});
    for (ptrdiff_t done = 0, width; done < j->k; done += width) {
        width = min(balanced(j->k, WIDEST_SECULAR, 16), j->k - done);
        const struct dense rows = {p->secular + j->node.first * min(p->ld, WIDEST_SECULAR), width,
                                   j->k, spread(width)};
        run_stage((struct secular_stage){j, NULL, side, {done, done + width}, rows});
        for (int lower = 0; lower < 2; lower++) {
            const ptrdiff_t row = lower ? j->top : 0, height = lower ? q.m - j->top : j->top;
            const ptrdiff_t skipped = lower ? counts[TOP] : 0,
                            depth = j->k - counts[lower ? TOP : BOTTOM];
            const struct product product =
                product_of_dense(1, block(old, row, skipped, height, depth), PLAIN,
                                 block(rows, 0, skipped, width, depth), TRANSPOSED, 0,
                                 block(q, row, done, height, width));
            note(&j->solver->context, mopa_multiply(&product));
        }
    }
}

static void join_halves(struct solver *s, struct node node, struct node upper, struct node lower)
{
    const struct condensed *p = s->problem;
    const struct node all = {0};
    struct join j = {s,
                     p,
                     node,
                     lower.first - node.first,
                     reals_of(p, all, Z),
                     {reals_of(p, all, FIRST_ROW), reals_of(p, all, LAST_ROW)},
                     ints_of(p, all, HALVES),
                     ints_of(p, node, KEPT),
                     ints_of(p, node, DEFLATED),
                     .k = 0};
    int *const sorted = ints_of(p, node, SORTED), *const destinations = sorted;
    const ptrdiff_t count = upper.size + lower.size;
    merge(sorted, p->order + upper.first, upper.size, p->order + lower.first, lower.size, p->d);
    const real tolerance = 2 * EPSILON * couple_halves(&j, sorted, count);
    deflate(&j, sorted, count, tolerance);
    if (j.k) solve_equation(&j, tolerance);
    make_room(&j, destinations);
    for (int side = RIGHT; side <= LEFT; side++)
        if (p->vectors[side]) multiply_vectors(&j, side, destinations);
    const real back = 1 / j.scale;
    for (int i = 0; i < j.k; i++) {
        const int c = (int)node.first + i;
        p->d[c] = j.equation.roots[i] * back;
        insert(j.kept, i, c, p->d);
        for (int edge = 0; node.has_parent && edge < 2; edge++)
            j.edges[edge][c] = j.equation.new_edges[edge][i];
    }
    merge(p->order + node.first, j.kept, j.k, destinations, j.deflated_count, p->d);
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
    join_halves(s, node, halves[0], halves[1]);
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

/* Divide and conquer errs by a fraction of the largest singular value, so the small ones are
 * bisected, as eigenvalues of Golub and Kahan's tridiagonal matrix, whose off-diagonal is given. */
static void refine(const struct solver *s, struct node node, const real *joints)
{
    const struct condensed *p = s->problem;
    int *const order = p->order + node.first;
    real *const values = reals_of(p, node, ROOTS), size = p->d[order[node.size - 1]];
    ptrdiff_t count = 0;
    for (; p->d[order[count]] < size / (IS_DOUBLE ? 1024 : 256); count++)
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

/* Divide and conquer errs by a fraction of the norm, which would swamp the small eigenvalues of a
 * graded matrix. The reference finds those by QR iteration, unless it has many vectors to rotate.
 */
static bool needs_iteration(const struct condensed *p)
{
    enum { REFERENCE_LEAF = 25, GRADE = IS_DOUBLE ? 1 << 20 : 1 << 10 };
    if (p->singular || (p->vectors[RIGHT] && p->n > REFERENCE_LEAF)) return false;
    const real small = tridiagonal_norm(p->n, p->d, p->e) / (real)GRADE;
    for (ptrdiff_t i = 0; i < p->n; i++)
        if (absolute(p->d[i]) < small && (i == 0 || absolute(p->e[i - 1]) < small) &&
            (i == p->n - 1 || absolute(p->e[i]) < small))
            return true;
    return false;
}

static bool iterate_whole(const struct condensed *p)
{
    real *const z = p->vectors[RIGHT];
    for (ptrdiff_t j = 0; z && j < p->n; j++)
        for (ptrdiff_t i = 0; i < p->n; i++) z[i + j * p->ld] = (real)(i == j);
    const struct basis vectors = {z, p->ld, z ? p->n : 0, 1, 1};
    const bool converged = spectral_kernels()->iterate_tridiagonal(p->n, p->d, p->e, &vectors);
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
        if (p->vectors[side]) memset(p->vectors[side], 0, (size_t)(p->ld * p->n) * sizeof(real));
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
