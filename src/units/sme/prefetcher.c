#include "units/sme/prefetcher.h"

static struct region runs_of(const void *start, ptrdiff_t count, ptrdiff_t bytes, ptrdiff_t pitch)
{
    if (pitch <= bytes) return (struct region){start, start, (count - 1) * pitch + bytes, 1};
    return (struct region){start, (const char *)start + (count - 1) * pitch, bytes, pitch};
}

/* What a block reads of an operand: nothing, if the block before has just packed it. */
static struct region source_of(const struct product *p, enum side side)
{
    const struct view *view = side == SIDE_A ? &p->gemm.a : &p->gemm.b;
    const struct panels *panels = side == SIDE_A ? &p->a_panels : &p->b_panels;
    const struct form *form = side == SIDE_A ? &p->a_form : &p->b_form;
    const ptrdiff_t count = side == SIDE_A ? p->gemm.m : p->gemm.n, depth = p->gemm.k;
    const ptrdiff_t size = element_size(p->type);
    if (!view->data)
        return runs_of(panels->data, ceil_div(count, panels->width), depth * panels->width * size,
                       panels->stride * size);
    if (panels->packing == PACKED) return (struct region){0};

    const char *data = view->data;
    ptrdiff_t stride = view->stride * size, step = view->step * size;
    if (overlap_of(form->stored, count, depth) == OUTSIDE) {

        data += form->stored.diagonal * (step - stride); /* its mirror image is what is stored */
        stride = view->step * size, step = view->stride * size;
    }
    return stride == size ? runs_of(data, depth, count * size, step)
                          : runs_of(data, count, depth * size, stride);
}

static struct region result_of(const struct product *p)
{
    const ptrdiff_t size = element_size(p->type);
    return runs_of(p->gemm.c, p->gemm.n, p->gemm.m * size, p->gemm.ldc * size);
}

static bool is_same(const struct region *a, const struct region *b)
{
    return a->start == b->start && a->last == b->last && a->bytes == b->bytes;
}

static ptrdiff_t lines_in(const struct region *r)
{
    const bool aligned = ((uintptr_t)r->start | (uintptr_t)r->pitch) % LONGEST_LINE == 0;
    return ((r->last - r->start) / r->pitch + 1) * (ceil_div(r->bytes, LONGEST_LINE) + !aligned);
}

/* About a block's cycles: one for each outer product, and for each vector that is transposed. Too
 * few only ends the prefetching early. */
static ptrdiff_t cycles_of(const struct product *p, ptrdiff_t lanes)
{
    const struct gemm *g = &p->gemm;
    const ptrdiff_t reals = reals_per_element(p->type);
    const ptrdiff_t rows = ceil_div(g->m * reals, lanes), columns = ceil_div(g->n, lanes);
    ptrdiff_t cycles = rows * columns;
    if (overlap_of(p->c_triangle, g->m, g->n) != INSIDE) return cycles * g->k * reals / 2;
    if (p->a_panels.packing == PACK_NOW && g->a.stride != 1) cycles += rows / reals;
    if (p->b_panels.packing == PACK_NOW && g->b.stride != 1) cycles += columns;
    return cycles * g->k * reals;
}

bool mopa_start_prefetcher(struct prefetcher *prefetcher, const struct product *current,
                           const struct product *next, ptrdiff_t lanes)
{
    const struct region held[] = {source_of(current, SIDE_A), source_of(current, SIDE_B),
                                  result_of(current)};
    const struct region wanted[] = {source_of(next, SIDE_A), source_of(next, SIDE_B),
                                    result_of(next)};
    struct region *region = prefetcher->regions;
    ptrdiff_t lines = 0;
    for (int i = 0; i < 3; i++) {
        if (!wanted[i].bytes || is_same(wanted + i, held + i) ||
            (i > 0 && is_same(wanted + i, wanted)))
            continue;
        lines += lines_in(wanted + i);
        *region++ = wanted[i];
    }
    region->bytes = 0;
    const ptrdiff_t cycles = cycles_of(current, lanes);
    if (!lines || !cycles) return false;
    const char *const start = prefetcher->regions->start;
    prefetcher->cursor = (struct line_cursor){prefetcher->regions, start, line_before(start)};
    prefetcher->pace = ceil_div(lines * WHOLE_LINE, cycles);
    return true;
}
