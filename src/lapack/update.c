#include "lapack/update.h"

#include "gemm/nest.h"

/* The operand that lies along the factorization's columns. */
static enum side side_of(const struct product *product)
{
    return product->c_triangle.uplo == UPPER ? SIDE_A : SIDE_B;
}

static struct panels *panels_of(struct product *product)
{
    return side_of(product) == SIDE_A ? &product->a_panels : &product->b_panels;
}

static ptrdiff_t packed_bytes_of(const struct plan *plan, const struct product *product,
                                 ptrdiff_t columns)
{
    const enum side side = side_of(product);
    if (plan->share_b == NOT_SHARED || (side == SIDE_A ? plan->a_in_place : plan->b_in_place))
        return 0;
    return mopa_panels_bytes(plan, product->type, side, columns, product->gemm.k);
}

ptrdiff_t mopa_update_room(const struct factorization *f, ptrdiff_t columns)
{
    const struct product whole = f->product(f->argument, 0, beyond_panel(f, 0));
    const struct plan plan = mopa_plan_parts(&whole);
    return round_up(packed_bytes_of(&plan, &whole, columns), LONGEST_LINE);
}

/* A rectangle is about twice as tall as wide, since it starts on each column of C with a cold
 * cache. It is shorter than a product's longest task, because a panel may be waiting for it. */
static void cut_rectangles(struct trailing_update *u, ptrdiff_t wanted)
{
    enum { SHORTER = 3, LONGER = 3 };
    const struct gemm *g = &u->product.gemm;
    const int64_t work = mopa_work(&u->product) * (u->product.c_triangle.uplo == WHOLE ? 1 : 2);
    const ptrdiff_t count = max(mopa_threads_for(&u->plan, work / LONGER, (int)wanted),
                                ceil_div(SHORTER * work, mopa_longest_task(&u->plan)));
    ptrdiff_t across = 1;
    while (across < count && across * (across + 1) * g->m < 2 * count * g->n) across++;
    u->across = (int)across;
    u->down = (int)ceil_div(count, across);
}

void mopa_plan_update(struct trailing_update *u, ptrdiff_t slices, ptrdiff_t rectangles)
{
    const struct factorization *f = u->f;
    const struct product whole = f->product(f->argument, u->j, beyond_panel(f, u->j));
    const ptrdiff_t columns = length_of(u->columns);
    u->plan = mopa_plan_parts(&whole);
    u->product = f->product(f->argument, u->j, u->columns);
    const ptrdiff_t bytes = u->room ? packed_bytes_of(&u->plan, &whole, columns) : 0;
    const bool packs = bytes && bytes <= u->room_bytes;
    if (packs) {
        struct panels *const panels = panels_of(&u->product);
        *panels = mopa_panels(&u->plan, whole.type, side_of(&whole), f->width);
        panels->packing = PACKED;
        panels->data = u->room;
    }
    u->slices = f->prepare || packs ? (int)max(slices, ceil_div(columns, f->most_slice)) : 0;
    cut_rectangles(u, rectangles);
}

void mopa_prepare_slice(const struct trailing_update *u, ptrdiff_t slice)
{
    const enum side side = side_of(&u->product);
    const struct range own =
        piece_of(u->columns, side == SIDE_A ? u->plan.m_grain : u->plan.n_grain, u->slices, slice);
    const ptrdiff_t first = own.from - u->columns.from, count = length_of(own);
    if (!count) return;
    if (u->f->prepare) u->f->prepare(u->f->argument, u->j, own);
    const struct gemm *g = &u->product.gemm;
    struct product part =
        mopa_cut(&u->product, side == SIDE_A ? (struct box){first, 0, 0, count, g->n, g->k}
                                             : (struct box){0, first, 0, g->m, count, g->k});
    if (panels_of(&part)->packing != PACKED) return;
    panels_of(&part)->packing = PACK_NOW;
    u->plan.kernel->pack(&part, side);
}

unsigned mopa_multiply_rectangle(const struct trailing_update *u, ptrdiff_t rectangle)
{
    const struct gemm *g = &u->product.gemm;
    const struct range i =
        piece_of((struct range){0, g->m}, u->plan.m_grain, u->down, rectangle / u->across);
    const struct range j =
        piece_of((struct range){0, g->n}, u->plan.n_grain, u->across, rectangle % u->across);
    if (!length_of(i) || !length_of(j)) return 0;
    const struct product part =
        mopa_cut(&u->product, (struct box){i.from, j.from, 0, length_of(i), length_of(j), g->k});
    return mopa_nest(&u->plan, &part);
}
