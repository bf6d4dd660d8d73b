/* Packs real operands on the unit, which is slow to read what the core has just written. */
#include "units/sme/stages.h"

/* Transposing fills the rows of four tiles with up to 4 lanes() depth steps, then empties their
 * columns. Its halves are functions of their own because, merged, they spill registers. */
static NOINLINE void fill_tiles(const real *from, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t steps,
                                ptrdiff_t ahead) STREAMING
{
    for (ptrdiff_t r = 0; r < rows; r++, from += stride) {
        if (ahead) prefetch_vectors(4, from + ahead);
        if (steps > 2 * lanes())
            load_rows(4, za_row(0, r), from, steps);
        else
            load_rows(2, za_row(0, r), from, steps);
    }
}

INLINE void empty_tiles(real *to, ptrdiff_t steps, ptrdiff_t width, bool adjacent) STREAMING
{
    const ptrdiff_t each = IS_DOUBLE && !IS_SME2 ? min(lanes(), 4) : 4; /* 128 bits hold two */
    UNROLLED
    for (int tile = 0; tile < 4; tile++) {
        for (ptrdiff_t s = 0; s < lanes() && steps > 0; s += 4, steps -= each, to += each * width) {
            __asm__("" : "+r"(to), "+r"(steps)); /* as opaque() */
            const zreal4 v = read_columns(tile, s);
            if (adjacent) {
                store_vectors(4, to, min(steps, each) * lanes(), v, 0);
                continue;
            }
            UNROLLED
            for (int q = 0; q < 4; q++)
                if (q < min(steps, each)) svst1(all_lanes(), to + q * width, vector_of(v, q));
        }
    }
}

static NOINLINE void empty_into_panel(real *to, ptrdiff_t steps, ptrdiff_t width) STREAMING
{
    if (width == lanes())
        empty_tiles(to, steps, width, true);
    else
        empty_tiles(to, steps, width, false);
}

static NOINLINE void transpose(const real *from, ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t depth,
                               real *to, ptrdiff_t width, ptrdiff_t ahead) STREAMING
{
    for (; depth > 0; depth -= 4 * lanes(), from += 4 * lanes(), to += 4 * lanes() * width) {
        fill_tiles(from, stride, rows, depth, ahead);
        empty_into_panel(to, depth, width);
    }
}

void pack_transposed(const real *from, ptrdiff_t stride, ptrdiff_t count, ptrdiff_t depth, real *to,
                     ptrdiff_t width, ptrdiff_t panel_stride, ptrdiff_t prefetch) STREAMING
{
    const ptrdiff_t ahead = reach(prefetch, count, lanes(), stride, depth, 1);
    for (ptrdiff_t i = 0; i < count; i += lanes())
        transpose(from + i * stride, stride, min(lanes(), count - i), depth,
                  to + i / width * panel_stride + i % width, width, ahead);
}

/* Goes through the source in the order of memory, so each depth step visits every panel. */
static void pack_copied(const real *from, ptrdiff_t step, ptrdiff_t count, ptrdiff_t depth,
                        real *to, ptrdiff_t width, ptrdiff_t panel_stride, ptrdiff_t prefetch)
    STREAMING
{
    const ptrdiff_t ahead = depth_reach(prefetch, depth, step);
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
        pack_copied(from, step, count, depth, to, panels->width, panels->stride, operand->prefetch);
    else
        pack_transposed(from, stride, count, depth, to, panels->width, panels->stride,
                        operand->prefetch);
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

void pack_panel(const struct operand *operand, ptrdiff_t i, ptrdiff_t count, ptrdiff_t depth)
    STREAMING
{
    const struct view *view = &operand->view;
    const struct panels *panels = &operand->panels;
    pack_general((const real *)view->data + i * view->stride, view->stride, view->step,
                 min(panels->width, count - i), depth,
                 (real *)panels->data + i / panels->width * panels->stride, operand);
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
