/* Packing while computing, for an operand that runs along the depth and is read once. Two tiles
 * alternate: one fills by rows with the next lanes() depth steps of this source, while the other's
 * columns go straight into outer products. Half of ZA accumulates those. */
#include "units/sme/loop.h"

enum { SUMS = TILES / 2, EVEN_TILE = SUMS, ODD_TILE = SUMS + 1 };

/* Up to four rows of a tile, from `row` on. `from` is where the first of them is. */
INLINE void fill(bool odd, const struct reader *source, const real *from, ptrdiff_t stride,
                 ptrdiff_t row, svbool_t steps) STREAMING
{
#if IS_SME2
    if (row + 4 <= source->count) {
        const zreal4 v =
            svcreate4(svld1(steps, from), svld1(steps, from + stride),
                      svld1(steps, from + 2 * stride), svld1(steps, from + 3 * stride));
        if (odd)
            ZA_REAL(svwrite_hor, _vg4)(ODD_TILE, (uint32_t)row, v);
        else
            ZA_REAL(svwrite_hor, _vg4)(EVEN_TILE, (uint32_t)row, v);
        if (source->ahead) prefetch_four(1, from + source->ahead, stride);
        return;
    }
#endif
    for (ptrdiff_t r = row; r < min(row + 4, source->count); r++, from = opaque(from + stride)) {
        write_row(za_row(EVEN_TILE + odd, r), svld1(steps, from));
        if (source->ahead) prefetch_vectors(1, from + source->ahead);
    }
}

/* Multiplies by the depth steps in one tile. If it has all lanes() of them, the other tile takes
 * the next, of which there are `left`. */
INLINE void drain(bool odd, struct loop *loop, ptrdiff_t stride, ptrdiff_t left, enum side side,
                  bool subtract, bool whole) STREAMING
{
    struct reader *source = side == SIDE_A ? &loop->a : &loop->b;
    struct reader *other = side == SIDE_A ? &loop->b : &loop->a;
    const svbool_t wanted = lanes_below(0, other->count), next = lanes_below(0, left);
    const real *from = source->at += lanes();
    for (ptrdiff_t s = 0; s < (whole ? lanes() : left); s += 4, from = opaque(from + 4 * stride)) {
        const uint32_t column = (uint32_t)s;
        const zreal4 v = odd ? READ_COLUMNS(ODD_TILE, column) : READ_COLUMNS(EVEN_TILE, column);
        UNROLLED
        for (int d = 0; d < 4; d++) {
            if (!whole && s + d >= left) break;
            const zreal w = svld1(wanted, other->at);
            other->at = opaque(other->at + other->step);
            outer_product(d % SUMS, subtract, side == SIDE_A ? vector_of(v, d) : w,
                          side == SIDE_A ? w : vector_of(v, d));
            /* Here the move takes the cycles in which the next product waits for its tile. */
            if (whole && d == 1) fill(!odd, source, from, stride, s, next);
        }
    }
}

INLINE void run(const struct unit_block *block, struct loop *loop, enum side side, bool subtract)
    STREAMING
{
    const struct reader *source = side == SIDE_A ? &loop->a : &loop->b;
    const ptrdiff_t stride = side == SIDE_A ? block->a.view.stride : block->b.view.stride;
    ptrdiff_t left = loop->depth;
    for (ptrdiff_t row = 0; row < lanes(); row += 4)
        fill(false, source, source->at + row * stride, stride, row, lanes_below(0, left));
    bool odd = false;
    for (; left >= lanes(); left -= lanes(), odd = !odd) {
        keep_pace(loop, lanes());
        if (!IS_SME2) loop->owed = 0; /* rounding the share up frees a register that GCC needs */
        drain(odd, loop, stride, left - lanes(), side, subtract, true);
    }
    drain(odd, loop, stride, left, side, subtract, false);
}

int add_transposing(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, enum side side)
    STREAMING
{
    struct loop loop;
    start_loop(&loop, block, i, j, 1, 1, false);
    if (side == SIDE_A && block->subtract)
        run(block, &loop, SIDE_A, true);
    else if (side == SIDE_A)
        run(block, &loop, SIDE_A, false);
    else if (block->subtract)
        run(block, &loop, SIDE_B, true);
    else
        run(block, &loop, SIDE_B, false);
    end_loop(&loop, block);
    return SUMS;
}
