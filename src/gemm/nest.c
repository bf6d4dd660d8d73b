#include "gemm/nest.h"

#include "kernels/flipped.h"
#include "runtime/runtime.h"
#include "threading/job.h"
#include "threading/workspace.h"

/* The share of a panel's width that one element takes. */
static ptrdiff_t lanes_across(const struct panels *panels, enum type type, enum side side)
{
    return side == SIDE_A && !panels->interleaved ? reals_per_element(type) : 1;
}

static void cut_operand(struct view *x, struct form *form, struct panels *panels, enum type type,
                        enum side side, ptrdiff_t i, ptrdiff_t l)
{
    if (panels->packing == PACKED) {
        const ptrdiff_t panel = i * lanes_across(panels, type, side) / panels->width;
        panels->data = panel_start(panels, type, side, panel, l);
    }
    if (x->data)
        x->data =
            (const char *)x->data + bytes_in(operand_type(type, side), i * x->stride + l * x->step);
    form->stored = triangle_at(form->stored, i, l);
}

struct product mopa_cut(const struct product *whole, struct box box)
{
    struct product p = *whole;
    struct gemm *g = &p.gemm;
    g->m = box.m;
    g->n = box.n;
    g->k = box.k;
    g->c = (char *)g->c + (box.i + box.j * g->ldc) * element_size(p.type);
    if (box.l > 0) g->beta = 1;
    p.c_triangle = triangle_at(p.c_triangle, box.i, box.j);
    cut_operand(&g->a, &p.a_form, &p.a_panels, p.type, SIDE_A, box.i, box.l);
    cut_operand(&g->b, &p.b_form, &p.b_panels, p.type, SIDE_B, box.j, box.l);
    return p;
}

struct panels mopa_panels(const struct plan *plan, enum type type, enum side side, ptrdiff_t depth)
{
    const ptrdiff_t width = side == SIDE_A ? plan->a_width : plan->b_width;
    const short extra = (short)(side == SIDE_B ? plan->b_extra_bytes : 0);
    const ptrdiff_t stride =
        ceil_div(width * packed_bytes(operand_type(type, side), depth, extra), real_size(type));
    return (struct panels){PACK_NOW,          NULL, width, plan->spread ? spread(stride) : stride,
                           plan->interleaved, extra};
}

ptrdiff_t mopa_panels_bytes(const struct plan *plan, enum type type, enum side side,
                            ptrdiff_t extent, ptrdiff_t depth)
{
    const struct panels panels = mopa_panels(plan, type, side, depth);
    const ptrdiff_t count = ceil_div(extent * lanes_across(&panels, type, side), panels.width);
    return count * panels.stride * real_size(type);
}

struct buffers {
    char *a, *b;
};

static bool needs_packing(const struct panels *panels, ptrdiff_t elements, ptrdiff_t in_place)
{
    return panels->packing == IN_PLACE && elements > in_place;
}

/* Moves on to the next box that meets C's triangle: down the rows, so that a packed block of B
 * serves them all, then along the depth, then across. Returns false after the last. */
static bool next_box(const struct plan *plan, const struct product *p, struct box *box)
{
    const struct gemm *g = &p->gemm;
    do {
        if ((box->i += box->m) >= g->m) {
            box->i = 0;
            if ((box->l += box->k) >= g->k) {
                box->l = 0;
                if ((box->j += box->n) >= g->n) return false;
            }
        }
        box->m = min(plan->mc, g->m - box->i);
        box->n = min(plan->nc, g->n - box->j);
        box->k = min(plan->kc, g->k - box->l);
    } while (overlap_of(triangle_at(p->c_triangle, box->i, box->j), box->m, box->n) == OUTSIDE);
    return true;
}

/* `same_b`: the block before has packed this one's B. */
static void describe_block(struct block *block, const struct plan *plan,
                           const struct product *whole, struct box box, struct buffers buffers,
                           bool same_b)
{
    struct product *p = &block->product;
    *p = mopa_cut(whole, box);
    if (needs_packing(&p->a_panels, box.m * box.k, plan->a_in_place)) {
        p->a_panels = mopa_panels(plan, p->type, SIDE_A, box.k);
        p->a_panels.data = buffers.a;
    }
    if (needs_packing(&p->b_panels, box.n * box.k, plan->b_in_place)) {
        p->b_panels = mopa_panels(plan, p->type, SIDE_B, box.k);
        p->b_panels.data = buffers.b;
        if (same_b) p->b_panels.packing = PACKED;
    }
    if (p->b_panels.packing == IN_PLACE) p->b_panels.width = plan->b_width;
    block->schedule = plan->schedule;
    block->first = box.l == 0;
    block->last = box.l + box.k == whole->gemm.k;
    block->foreseen = false;
    block->next = NULL;
}

/* Returns PATH_NO_MEMORY, with C untouched, if the kernel refuses. It does so always or never. */
static unsigned run_blocks(const struct plan *plan, const struct product *p, struct buffers buffers)
{
    enum { LONG_BLOCK = 1 << 22 }; /* multiply-adds, beside which a look at the clock is nothing */
    struct block blocks[2], *block = blocks;
    struct box box = {0};
    unsigned path = 0;
    if (!next_box(plan, p, &box)) return 0;
    describe_block(block, plan, p, box, buffers, false);
    for (bool more = true; more;) {
        struct block *const next = block == blocks ? blocks + 1 : blocks;
        const struct box before = box;
        more = next_box(plan, p, &box);
        if (more) {
            describe_block(next, plan, p, box, buffers, box.j == before.j && box.l == before.l);
            block->next = &next->product;
            next->foreseen = true;
        }
        if (before.m * before.n * before.k >= LONG_BLOCK) mopa_admit_signals();
        const unsigned taken = plan->kernel->block(block);
        if (!taken) return PATH_NO_MEMORY;
        path |= taken;
        block = next;
    }
    return path;
}

struct flipped_run {
    const struct plan *plan;
    struct product piece;
    struct buffers buffers;
};

static unsigned run_flipped_blocks(const struct gemm *flipped, void *context)
{
    const struct flipped_run *run = context;
    const struct product product = flipped_product(&run->piece, *flipped);
    return run_blocks(run->plan, &product, run->buffers);
}

/* C is cut into pieces whose transposes fit `scratch`. */
static unsigned run_flipped_pieces(const struct plan *plan, const struct product *p,
                                   struct buffers buffers, void *scratch)
{
    const enum type c_type = is_complex(p->type) ? p->type : real_type(p->type);
    transpose_fn *const transpose = mopa_simd_kernels(c_type)->gemm->transpose;
    unsigned path = 0;
    for (struct box box = {.k = p->gemm.k}; box.j < p->gemm.n; box.j += plan->mc) {
        box.n = min(plan->mc, p->gemm.n - box.j);
        for (box.i = 0; box.i < p->gemm.m; box.i += plan->nc) {
            box.m = min(plan->nc, p->gemm.m - box.i);
            struct flipped_run run = {plan, mopa_cut(p, box), buffers};
            path |= run_flipped(&run.piece.gemm, p->gemm.beta != 0, scratch, spread(box.n),
                                transpose, run_flipped_blocks, &run);
        }
    }
    return path;
}

/* A pre-packed operand has no other source than its panels. This makes the rest of the one that
 * holds row `i` a view that can be packed again, and returns its rows. */
static ptrdiff_t unpack_view(struct view *x, const struct panels *panels, ptrdiff_t i,
                             ptrdiff_t size)
{
    if (x->data) return PTRDIFF_MAX;
    *x = (struct view){(char *)panels->data + i % panels->width * size, 1, panels->width};
    return panels->width - i % panels->width;
}

/* The way that cannot fail: the SIMD kernel, a tile at a time, on the stack. */
static NOINLINE unsigned run_on_stack(const struct product *p)
{
    enum { DEPTH = 32, WIDEST_A = 256, WIDEST_B = 64 }; /* steps, bytes, bytes */
    _Alignas(64) char a[DEPTH * WIDEST_A], b[DEPTH * WIDEST_B];
    const struct gemm *g = &p->gemm;
    const ptrdiff_t size = element_size(p->type);
    unsigned path = PATH_NO_MEMORY;
    const struct gemm_kernel *kernel = mopa_simd_kernels(p->type)->gemm;
    for (struct box box = {0}; box.l < g->k; box.l += box.k) {
        box.k = min(DEPTH, g->k - box.l);
        for (box.j = 0; box.j < g->n; box.j += box.n) {
            for (box.i = 0; box.i < g->m; box.i += box.m) {
                struct block block = {mopa_cut(p, box), .first = box.l == 0,
                                      .last = box.l + box.k == g->k};
                struct product *tile = &block.product;
                box.m = min(kernel->tile_rows, g->m - box.i);
                box.n = min(kernel->tile_columns, g->n - box.j);
                tile->gemm.m = box.m =
                    min(box.m, unpack_view(&tile->gemm.a, &tile->a_panels, box.i, size));
                tile->gemm.n = box.n =
                    min(box.n, unpack_view(&tile->gemm.b, &tile->b_panels, box.j, size));
                tile->a_panels =
                    (struct panels){PACK_NOW, a, kernel->tile_rows, 0, .interleaved = true};
                tile->b_panels =
                    (struct panels){PACK_NOW, b, kernel->tile_columns, 0, .interleaved = true};
                path |= kernel->block(&block);
            }
        }
    }
    return path;
}

struct buffer_sizes mopa_buffer_sizes(const struct plan *plan, const struct product *p)
{
    const struct gemm *g = &p->gemm;
    const ptrdiff_t m = min(plan->mc, plan->flipped ? g->n : g->m);
    const ptrdiff_t n = min(plan->nc, plan->flipped ? g->m : g->n), k = min(plan->kc, g->k);
    struct buffer_sizes bytes = {0};
    if (needs_packing(plan->flipped ? &p->b_panels : &p->a_panels, m * k, plan->a_in_place))
        bytes.a = mopa_panels_bytes(plan, p->type, SIDE_A, m, k);
    if (needs_packing(plan->flipped ? &p->a_panels : &p->b_panels, n * k, plan->b_in_place))
        bytes.b = mopa_panels_bytes(plan, p->type, SIDE_B, n, k);
    if (plan->flipped) bytes.c = spread(m) * n * element_size(p->type);
    return bytes;
}

unsigned mopa_nest(const struct plan *plan, const struct product *product)
{
    const struct buffer_sizes bytes = mopa_buffer_sizes(plan, product);
    /* Apart, so that AddressSanitizer sees an overrun from one into the next. */
    struct buffers buffers;
    buffers.a = bytes.a ? mopa_workspace(bytes.a) : NULL;
    buffers.b = bytes.b ? mopa_workspace(bytes.b) : NULL;
    char *const c = bytes.c ? mopa_workspace(bytes.c) : NULL;
    unsigned path = PATH_NO_MEMORY;
    if ((buffers.a || !bytes.a) && (buffers.b || !bytes.b) && (c || !bytes.c))
        path =
            c ? run_flipped_pieces(plan, product, buffers, c) : run_blocks(plan, product, buffers);
    mopa_release(c);
    mopa_release(buffers.b);
    mopa_release(buffers.a);
    return path == PATH_NO_MEMORY ? run_on_stack(product) : path;
}
