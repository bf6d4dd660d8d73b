/* Packing an operand of any form. It is cut into rectangles that are stored as they are or
 * mirrored, and small squares on the diagonal. */
#include <string.h>

#include "base/index.h"
#include "pack/pack.h"
#include "simd/transpose.h"

/* The side up to which a square is put together element by element. */
enum { SMALL = 8 };

struct packer {
    struct treatment treatment;
    const struct view *x;
    const struct form *form;
    const struct panels *panels;
    ptrdiff_t reals;  /* in an element */
    ptrdiff_t across; /* reals that an element takes of a line */
    ptrdiff_t rows;   /* in a panel */
};

/* It lies within a panel, or starts at the top of one. */
struct rectangle {
    real *to;
    ptrdiff_t i, l, extent, depth;
};

/* `x` starts at the rectangle's corner. */
static void put(const struct packer *p, const struct rectangle *r, struct view x, bool conjugate)
{
    struct panels to = *p->panels;
    struct treatment treatment = p->treatment;
    to.data = r->to;
    treatment.conjugate ^= conjugate;
    if (p->reals == 1)
        VARIANT(mopa_pack_plain)(&to, &x, r->extent, r->depth);
    else
        VARIANT(mopa_pack_complex)(&to, &x, r->extent, r->depth, &treatment);
}

INLINE const real *address(const struct packer *p, ptrdiff_t i, ptrdiff_t l)
{
    return (const real *)p->x->data + (i * p->x->stride + l * p->x->step) * p->reals;
}

/* A rectangle that lies wholly in `where`, off the diagonal. */
static void put_off_diagonal(const struct packer *p, const struct rectangle *r, enum uplo where)
{
    const struct form *form = p->form;
    const ptrdiff_t diagonal = form->stored.diagonal, stride = p->x->stride, step = p->x->step;
    if (where == form->stored.uplo)
        put(p, r, (struct view){address(p, r->i, r->l), stride, step}, false);
    else
        put(p, r, (struct view){address(p, r->l - diagonal, r->i + diagonal), step, stride},
            form->structure == HERMITIAN);
}

/* A small rectangle of which the diagonal crosses every line, element by element. */
static void put_crossed(const struct packer *p, const struct rectangle *r)
{
    real square[SMALL * SMALL * 2];
    const bool hermitian = p->form->structure == HERMITIAN;
    const ptrdiff_t diagonal = p->form->stored.diagonal;
    for (ptrdiff_t l = r->l; l < r->l + r->depth; l++) {
        for (ptrdiff_t i = r->i; i < r->i + r->extent; i++) {
            const ptrdiff_t below = i + diagonal - l;
            const bool stored = p->form->stored.uplo == LOWER ? below >= 0 : below <= 0;
            const real *from = stored ? address(p, i, l) : address(p, l - diagonal, i + diagonal);
            real *to = square + ((l - r->l) * SMALL + i - r->i) * p->reals;
            to[0] = from[0];
            if (p->reals == 2)
                to[1] = hermitian && below == 0 ? 0 : hermitian && !stored ? -from[1] : from[1];
        }
    }
    put(p, r, (struct view){square, 1, SMALL}, false);
}

/* Writes out a square on the diagonal, whose corner is `from`. `reals` is a constant. */
INLINE void fill_square(real *to, ptrdiff_t ld, struct view from, const struct form *form,
                        ptrdiff_t order, int reals)
{
    const bool lower = form->stored.uplo == LOWER, hermitian = form->structure == HERMITIAN;
    /* Along the stored half of a line from the diagonal, in the source and in the copy. */
    const ptrdiff_t along = (lower ? from.stride : from.step) * reals;
    const ptrdiff_t same = (lower ? 1 : ld) * reals, mirrored = (lower ? ld : 1) * reals;
    const real *centre = from.data;
    for (; order > 0;
         order--, centre += (from.stride + from.step) * reals, to += (ld + 1) * reals) {
        to[0] = centre[0];
        if (reals == 2) to[1] = hermitian ? 0 : centre[1];
        ROLLED
        for (ptrdiff_t i = 1; i < order; i++) {
            real x[2];
            memcpy(x, centre + i * along, (size_t)reals * sizeof(real));
            memcpy(to + i * same, x, (size_t)reals * sizeof(real));
            to[i * mirrored] = x[0];
            if (reals == 2) to[i * mirrored + 1] = hermitian ? -x[1] : x[1];
        }
    }
}

static void put_square(real *to, ptrdiff_t ld, struct view from, const struct form *form,
                       ptrdiff_t order, ptrdiff_t reals)
{
    if (reals == 1)
        fill_square(to, ld, from, form, order, 1);
    else
        fill_square(to, ld, from, form, order, 2);
}

/* The same for a real square of LANES: its stored half, with zeros for the rest, merged with the
 * transpose of that. */
static void mirror_square(real *to, ptrdiff_t ld, struct view from, const struct form *form)
{
    const bool ends_lines = (form->stored.uplo == LOWER) == (from.stride == 1);
    const real *line = from.data;
    vec half[LANES], mirrored[LANES];
    UNROLLED
    for (int j = 0; j < LANES; j++, line += max(from.stride, from.step)) {
        if (ends_lines)
            half[j] = j == 0 ? vec_load(line) : vec_load_last(line + j, LANES - j);
        else
            half[j] = load_padded(line, j + 1);
        mirrored[j] = half[j];
    }
    vec_transpose(mirrored);
    UNROLLED
    for (int j = 0; j < LANES; j++)
        vec_store(to + j * ld, (vec)((vec_mask)half[j] | (vec_mask)mirrored[j]));
}

INLINE struct rectangle lines_of(const struct packer *p, struct rectangle r, ptrdiff_t from,
                                 ptrdiff_t to)
{
    return (struct rectangle){r.to + from * p->reals * p->panels->width, r.i, r.l + from, r.extent,
                              to - from};
}

/* Puts the lines before and after the diagonal whole, and halves the rows of those between. */
static void cover(const struct packer *p, struct rectangle r)
{
    const ptrdiff_t diagonal = triangle_at(p->form->stored, r.i, r.l).diagonal;
    const ptrdiff_t from = clamp(diagonal, 0, r.depth), to = clamp(diagonal + r.extent, 0, r.depth);
    const struct rectangle before = lines_of(p, r, 0, from), after = lines_of(p, r, to, r.depth);
    if (before.depth) put_off_diagonal(p, &before, LOWER);
    if (after.depth) put_off_diagonal(p, &after, UPPER);
    r = lines_of(p, r, from, to);
    if (r.depth == 0) return;
    const struct view corner = {address(p, r.i, r.l), p->x->stride, p->x->step};
    const bool by_vectors = LANES >= SMALL && p->reals == 1 && p->rows >= LANES;
    if (by_vectors && r.extent == LANES && r.depth == LANES) {
        mirror_square(r.to, p->panels->width, corner, p->form);
        return;
    }
    if (r.extent <= min(SMALL, p->rows)) {
        if (r.extent == r.depth && p->panels->interleaved)
            put_square(r.to, p->panels->width, corner, p->form, r.extent, p->reals);
        else
            put_crossed(p, &r);
        return;
    }
    const ptrdiff_t panels = r.extent > p->rows ? ceil_div(r.extent / 2, p->rows) : 0;
    const ptrdiff_t half =
        panels ? panels * p->rows
               : round_up(r.extent / 2, by_vectors && r.extent > LANES ? LANES : SMALL);
    cover(p, (struct rectangle){r.to, r.i, r.l, half, r.depth});
    r.to += panels ? panels * p->panels->stride : half * p->across;
    cover(p, (struct rectangle){r.to, r.i + half, r.l, r.extent - half, r.depth});
}

void VARIANT(mopa_pack)(const struct product *block, enum side side)
{
    const bool is_a = side == SIDE_A;
    const struct panels *panels = is_a ? &block->a_panels : &block->b_panels;
    const struct form *form = is_a ? &block->a_form : &block->b_form;
    const ptrdiff_t reals = reals_per_element(block->type);
    const bool doubled = is_a && reals == 2 && !panels->interleaved;
    const struct packer p = {.treatment = {form->conjugate && !panels->interleaved, side,
                                           (real)block->gemm.alpha, (real)block->alpha_imag},
                             .x = is_a ? &block->gemm.a : &block->gemm.b,
                             .form = form,
                             .panels = panels,
                             .reals = reals,
                             .across = is_a || panels->interleaved ? reals : 1,
                             .rows = panels->width >> doubled};
    const struct rectangle whole = {panels->data, 0, 0, is_a ? block->gemm.m : block->gemm.n,
                                    block->gemm.k};
    if (form->structure == GENERAL)
        put(&p, &whole, *p.x, false);
    else
        cover(&p, whole);
}

void VARIANT(mopa_expand)(void *to, ptrdiff_t ld, const struct view *from, const struct form *form,
                          ptrdiff_t order, ptrdiff_t reals)
{
    if (order <= SMALL + SMALL / 2) {
        put_square(to, ld, *from, form, order, reals);
        return;
    }
    const struct panels panel = {PACK_NOW, to, ld, 0, .interleaved = true};
    cover(&(struct packer){{0}, from, form, &panel, reals, reals, ld},
          (struct rectangle){to, 0, 0, order, order});
}
