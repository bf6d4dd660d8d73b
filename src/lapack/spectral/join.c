/* A step of divide and conquer. Two solved halves leave a diagonal matrix and one vector z, whose
 * values are the roots of a secular equation. z comes from the first and last rows of the halves'
 * right vectors, so those two edges are kept apart, and the other rows are computed only if they
 * are wanted. */
#include "lapack/spectral/join.h"

#include <string.h>

#include "kernels/vector/vector.h"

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

struct gathering {
    const struct join *join;
    struct dense to, from;
};

static void gather_columns(void *context, struct range kept)
{
    const struct gathering *const g = context;
    const struct join *const j = g->join;
    for (ptrdiff_t i = kept.from; i < kept.to; i++) {
        const int halves = j->halves[j->kept[i]];
        copy_rows(g->to, ints_of(j->p, j->node, PLACES)[i], g->from, j->kept[i] - j->node.first,
                  (struct range){halves & TOP ? 0 : j->top, halves & BOTTOM ? g->from.m : j->top});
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
    for (ptrdiff_t i = 0; i < j->k; i++)
        ints_of(p, j->node, PLACES)[i] = (int)next[j->halves[j->kept[i]]]++;
    share_columns(q.m * (ptrdiff_t)sizeof(real), j->k, gather_columns,
                  &(struct gathering){j, old, q});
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

void TYPED(mopa_join_halves)(struct solver *s, struct node node, struct node upper,
                             struct node lower)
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
