/* Packs real operands on the unit, which is slow to read what the core has just written. */
#include "units/sme/pacing.h"
#include "units/sme/stages.h"

/* Transposing fills the rows of a pair of tiles with 2 lanes() depth steps, then empties their
 * columns. Two pairs take turns, so that the loads of one overlap with the stores of the other. */
struct transposer {
    const real *from; /* where the rows' next depth steps are */
    real *to;
    ptrdiff_t stride, rows, width, ahead;
    ptrdiff_t left; /* depth steps still to store */
};

INLINE void fill_row(const struct transposer *t, int pair, ptrdiff_t row, const real *from,
                     ptrdiff_t steps) STREAMING
{
    if (t->ahead) prefetch_line(from + t->ahead);
    load_rows(2, za_row(2 * pair, row), from, steps);
}

INLINE void store_steps(struct transposer *t, zreal4 v, bool adjacent) STREAMING
{
    const ptrdiff_t each = IS_DOUBLE && !IS_SME2 ? min(lanes(), 4) : 4; /* 128 bits hold two */
    if (adjacent)
        store_vectors(4, t->to, min(t->left, each) * lanes(), v, 0), t->to += each * lanes();
    UNROLLED
    for (int q = 0; q < 4; q++) {
        if (adjacent || q >= each || q >= t->left) continue;
        svst1(all_lanes(), t->to, vector_of(v, q));
        t->to += t->width;
        OPAQUE(t->to);
    }
    t->left -= each;
    OPAQUE(t->to);
    OPAQUE(t->left);
}

/* Empties a pair of tiles, and fills the other. */
INLINE void exchange_pair(struct transposer *t, int pair, bool adjacent) STREAMING
{
    const ptrdiff_t next = t->left - 2 * lanes();
    const real *from = t->from += 2 * lanes();
    ptrdiff_t row = next > 0 ? 0 : t->rows;
    UNROLLED
    for (int tile = 2 * pair; tile < 2 * pair + 2; tile++) {
        for (ptrdiff_t s = 0; s < lanes() && t->left > 0; s += 4) {
            store_steps(t, read_columns(tile, s), adjacent);
            UNROLLED
            for (int twice = 0; twice < 2; twice++)
                if (row < t->rows)
                    fill_row(t, !pair, row++, from, next), from = opaque(from + t->stride);
        }
    }
}

/* GCC has too few registers for this and a cursor, so without pacing there is a loop of its own. */
INLINE void transpose(struct transposer *t, struct prefetcher *prefetcher, bool adjacent) STREAMING
{
    for (ptrdiff_t row = 0; row < t->rows; row++)
        fill_row(t, 0, row, t->from + row * t->stride, t->left);
    while (!prefetcher && t->left > 0) exchange_pair(t, 0, adjacent), exchange_pair(t, 1, adjacent);
    if (!prefetcher) return;
    struct pacing pacing;
    start_pacing(&pacing, prefetcher, 4 * lanes());
    while (t->left > 0) {
        keep_pace(&pacing);
        exchange_pair(t, 0, adjacent);
        exchange_pair(t, 1, adjacent);
    }
    end_pacing(&pacing, prefetcher);
}

/* A function of its own, since it needs nearly every register. */
static NOINLINE void transpose_rows(const struct operand *operand, const real *from,
                                    ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t depth, real *to,
                                    ptrdiff_t ahead) STREAMING
{
    struct transposer t;
    t.from = from, t.to = to, t.stride = stride, t.rows = rows;
    t.width = operand->panels.width, t.ahead = ahead, t.left = depth;
    if (t.width == lanes())
        transpose(&t, operand->prefetcher, true);
    else
        transpose(&t, operand->prefetcher, false);
}

void pack_transposed(const struct operand *operand, const real *from, ptrdiff_t stride,
                     ptrdiff_t count, ptrdiff_t depth, real *to) STREAMING
{
    const ptrdiff_t width = operand->panels.width;
    const ptrdiff_t ahead = ahead_in_panels(operand->prefetch, count, lanes(), stride, depth, 1);
    const ptrdiff_t last = max(count - lanes(), 1); /* rows from here have none to prefetch */
    for (ptrdiff_t i = 0; i < count; i += lanes())
        transpose_rows(operand, from + i * stride, stride, min(lanes(), count - i), depth,
                       to + i / width * operand->panels.stride + i % width, i < last ? ahead : 0);
}

/* Goes through the source in the order of memory, so each depth step visits every panel. */
static void pack_copied(const real *from, ptrdiff_t step, ptrdiff_t count, ptrdiff_t depth,
                        real *to, ptrdiff_t width, ptrdiff_t panel_stride, ptrdiff_t ahead)
    STREAMING
{
    const ptrdiff_t panels = width == lanes() ? 4 : 1; /* that one load fills */
    for (ptrdiff_t l = 0; l < depth; l++, from += step, to += width) {
        real *panel = to;
        for (ptrdiff_t i = 0; i < count; i += panels * width, panel += panels * panel_stride) {
            if (ahead) prefetch_vectors(4, from + i + ahead);
            const zreal4 v = load_vectors(4, from + i, count - i);
            if (panels == 1) {
                store_vectors(4, panel, width, v, 0);
                continue;
            }
            UNROLLED
            for (int q = 0; q < 4; q++)
                if (i + q * lanes() < count)
                    svst1(all_lanes(), panel + q * panel_stride, vector_of(v, q));
        }
    }
}

INLINE void pack_general(const real *from, ptrdiff_t stride, ptrdiff_t step, ptrdiff_t count,
                         ptrdiff_t depth, real *to, const struct operand *operand) STREAMING
{
    const struct panels *panels = &operand->panels;
    if (stride == 1)
        pack_copied(from, step, count, depth, to, panels->width, panels->stride,
                    ahead_in_depth(operand->prefetch, depth, step));
    else
        pack_transposed(operand, from, stride, count, depth, to);
}

/* Element (0, 0) of the view that has stride and step swapped, and so reads the mirror image. */
INLINE const real *mirror(const struct operand *operand) STREAMING
{
    const struct view *view = &operand->view;
    return (const real *)view->data + operand->form->stored.diagonal * (view->step - view->stride);
}

/* Among `count` lanes, those before lane `pivot` or those after it, with or without it. */
INLINE svbool_t beside(bool before, ptrdiff_t pivot, bool with, ptrdiff_t count) STREAMING
{
    return before ? lanes_below(0, min(pivot + with, count)) : lanes_between(pivot + !with, count);
}

/* A square at (i, l) that the diagonal may cross. Of the stored triangle and its mirror image, one
 * runs along the depth and is transposed; the other is merged with it on the way out of ZA. */
static void pack_square(const struct operand *operand, ptrdiff_t i, ptrdiff_t l, ptrdiff_t rows,
                        ptrdiff_t steps, real *to) STREAMING
{
    const struct view *view = &operand->view;
    const struct form *form = operand->form;
    const bool stored_across = view->stride == 1;
    const bool lower_across = (form->stored.uplo == LOWER) == stored_across;
    const real *across = stored_across ? view->data : mirror(operand);
    const real *along = stored_across ? mirror(operand) : view->data;
    const ptrdiff_t ld = stored_across ? view->step : view->stride;
    const ptrdiff_t offset = i + form->stored.diagonal - l;

    for (ptrdiff_t r = 0; r < rows; r++) {
        const svbool_t wanted = beside(!lower_across, r + offset, !stored_across, steps);
        write_row(za_row(0, r), svld1(wanted, along + (i + r) * ld + l));
    }
    for (ptrdiff_t s = 0; s < steps; s++) {
        const svbool_t wanted = beside(!lower_across, s - offset, stored_across, rows);
        zreal v = svld1(wanted, across + (l + s) * ld + i);
        v = ZA_REAL(svread_ver, _m)(v, svnot_z(all_lanes(), wanted), 0, (uint32_t)s);

        svst1(all_lanes(), to + s * operand->panels.width, v);
    }
}

/* Depth steps `begin` to `end` of the panel at row i, which lie wholly in one triangle. */
static void pack_beside(const struct operand *operand, enum uplo side, ptrdiff_t i, ptrdiff_t rows,
                        ptrdiff_t begin, ptrdiff_t end, real *panel) STREAMING
{
    const struct panels *panels = &operand->panels;
    const bool stored = operand->form->stored.uplo == side;
    const real *data = stored ? operand->view.data : mirror(operand);
    const ptrdiff_t stride = stored ? operand->view.stride : operand->view.step;
    const ptrdiff_t step = stored ? operand->view.step : operand->view.stride;
    pack_general(data + i * stride + begin * step, stride, step, rows, end - begin,
                 panel + begin * panels->width, operand);
}

static NOINLINE void pack_symmetric(const struct operand *operand, ptrdiff_t count, ptrdiff_t depth)
    STREAMING
{
    const ptrdiff_t width = operand->panels.width, diagonal = operand->form->stored.diagonal;
    real *panel = operand->panels.data;
    for (ptrdiff_t i = 0; i < count; i += width, panel += operand->panels.stride) {
        const ptrdiff_t rows = min(width, count - i);
        const ptrdiff_t begin = clamp(i + diagonal, 0, depth);
        const ptrdiff_t end = clamp(i + rows + diagonal, 0, depth);
        pack_beside(operand, LOWER, i, rows, 0, begin, panel);
        for (ptrdiff_t l = begin; l < end; l += lanes())
            for (ptrdiff_t r = 0; r < rows; r += lanes())
                pack_square(operand, i + r, l, min(lanes(), rows - r), min(lanes(), end - l),
                            panel + l * width + r);
        pack_beside(operand, UPPER, i, rows, end, depth, panel);
    }
}

void copy_panel(const struct unit_block *block, ptrdiff_t i, ptrdiff_t l) STREAMING
{
    const struct operand *a = &block->a;
    const ptrdiff_t width = SPAN * lanes(), step = a->view.step, depth = block->k - l;
    pack_copied((const real *)a->view.data + i + l * step, step, min(width, block->m - i), depth,
                (real *)a->panels.data + i / width * a->panels.stride + l * width, width, 0,
                ahead_in_panels(a->prefetch, block->m - i, width, 1, depth, step));
}

void pack_real(const struct operand *operand, ptrdiff_t count, ptrdiff_t depth) STREAMING
{
    const struct view *view = &operand->view;
    if (operand->form->structure != GENERAL)
        pack_symmetric(operand, count, depth);
    else
        pack_general(view->data, view->stride, view->step, count, depth, operand->panels.data,
                     operand);
}
