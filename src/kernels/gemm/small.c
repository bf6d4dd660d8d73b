/* Small products without a plan that are not plain: complex products, symmetric operands, triangles
 * of C. */
#include "kernels/gemm/direct.h"

/* Elements that an operand may take on the stack. */
enum { STACK_ELEMENTS = (32 << 10) / sizeof(scalar) };

/* A is packed a block at a time on the stack, and B is read in place. */
static NOINLINE unsigned packed_triangle(const struct product *p, struct sweep *s)
{
    _Alignas(64) scalar panels[STACK_ELEMENTS];
    const struct gemm *g = &p->gemm;
    const ptrdiff_t width = min(vectors_for(g->m) * VECTOR_ROWS, TILE_ROWS);
    struct gemm block = *g;
    block.a = (struct view){panels, 1, width};
    for (ptrdiff_t l = 0; l < g->k; l += block.k) {
        block.k = next_piece(g->k - l, STRIP_LENGTH);
        const struct paneling a = {width, width * block.k};
        const ptrdiff_t most = (g->m + width) * block.k <= STACK_ELEMENTS
                                   ? g->m
                                   : STACK_ELEMENTS / (width * block.k) * width;
        block.b.data = (const scalar *)g->b.data + l * g->b.step;
        if (l > 0) replace_beta(&block, s, 1, NULL);
        for (ptrdiff_t i = 0; i < g->m; i += most) {
            const scalar *from = (const scalar *)g->a.data + i * g->a.stride + l * g->a.step;
            block.m = min(most, g->m - i);
            block.c = (scalar *)g->c + i;
            pack_general(panels, a, (struct view){from, g->a.stride, g->a.step}, block.m, block.k);
            VARIANT(mopa_sweep_down)(&block, a, (struct paneling){g->n, 0},
                                     triangle_at(p->c_triangle, i, 0), s, false);
        }
    }
    return PATH_DIRECT | PATH_A_PACKED | PATH_B_IN_PLACE;
}

enum { TINY_SIDE = 24, TINY_LD = 32 };

/* Whether it is quicker to compute all of C than to start on tiles that the diagonal crosses: if
 * one tile holds it, or if there is little depth and the other half only mirrors this one. */
INLINE bool is_tiny_triangle(const struct gemm *g)
{
    if (g->m <= min(TILE_ROWS, VECTOR_ROWS + 2) && g->n <= MOST_COLUMNS) return true;
    return g->a.data == g->b.data && max(g->m, g->n) <= TINY_SIDE &&
           g->n * g->k * REALS <= 32 * VECTOR_ROWS;
}

static NOINLINE unsigned tiny_triangle(const struct product *p, struct sweep *s)
{
    _Alignas(64) scalar sums[TINY_SIDE * TINY_LD];
    const struct gemm *g = &p->gemm;
    struct gemm whole = *g;
    struct saved_beta beta;
    replace_beta(&whole, s, 0, &beta);
    whole.c = sums;
    whole.ldc = TINY_LD;
    const unsigned path = VARIANT(mopa_without_plan)(&whole, IS_COMPLEX ? s : NULL);
    VARIANT(mopa_add_triangle)(g->c, g->ldc, sums, TINY_LD, extent_of(g->m, g->n), p->c_triangle,
                               &beta.factor);
    return path | PATH_DIRECT;
}

/* Half of a product may have longer sides than a whole one. */
INLINE bool is_small_triangle(const struct gemm *g)
{
    const ptrdiff_t side = min(direct_side(), 1 << 12);
    return max(g->m, g->n) <= 2 * side && g->k <= 8 * side &&
           g->m * g->n * g->k <= side * side * side;
}

static NOINLINE unsigned triangle(const struct product *p, struct sweep *s)
{
    const struct gemm *g = &p->gemm;
    if (g->a.step == 1 && g->b.step == 1 && direct_method(g, true) == DOTS)
        return PATH_DIRECT | VARIANT(mopa_dots)(g, p->c_triangle, s);
    if (g->a.stride != 1 || worth_copying(g)) return packed_triangle(p, s);
    VARIANT(mopa_sweep_down)(g, (struct paneling){TILE_ROWS, TILE_ROWS}, (struct paneling){g->n, 0},
                             p->c_triangle, s, false);
    return PATH_DIRECT | PATH_A_IN_PLACE | PATH_B_IN_PLACE;
}

/* A symmetric or Hermitian operand is written out in full. */
static NOINLINE unsigned expanded(const struct product *p, enum side side, struct sweep *s)
{
    _Alignas(64) scalar square[STACK_ELEMENTS];
    struct gemm g = p->gemm;
    const struct form *form = side == SIDE_A ? &p->a_form : &p->b_form;
    struct view *x = side == SIDE_A ? &g.a : &g.b;
    const ptrdiff_t order = g.k,
                    ld = order < VECTOR_ROWS ? order : vectors_for(order) * VECTOR_ROWS;
    if (form->stored.diagonal != 0 || ld * order > STACK_ELEMENTS ||
        order != (side == SIDE_A ? g.m : g.n))
        return 0;
    REAL_VARIANT(mopa_expand)(square, ld, x, form, order, REALS);
    *x = (struct view){square, 1, ld};
    return VARIANT(mopa_without_plan)(&g, IS_COMPLEX ? s : NULL) | PATH_DIRECT;
}

unsigned VARIANT(mopa_small)(const struct product *p)
{
    const struct gemm *g = &p->gemm;
    const bool a_general = p->a_form.structure == GENERAL,
               b_general = p->b_form.structure == GENERAL;
    struct sweep s;
    start_sweep(&s, p, false);
    if (p->c_triangle.uplo != WHOLE) {
        if (!a_general || !b_general || !is_small_triangle(g)) return 0;
        return is_tiny_triangle(g) ? tiny_triangle(p, &s) : triangle(p, &s);
    }
    if (!is_small(g) && !is_slender(g)) return 0;
    if (a_general && b_general) return VARIANT(mopa_without_plan)(g, &s);
    return a_general || b_general ? expanded(p, a_general ? SIDE_B : SIDE_A, &s) : 0;
}
