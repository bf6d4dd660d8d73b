/* Moves blocks of right-hand sides between the caller's matrix and ZA. One goes out as the next
 * comes in, so that the loads and the stores overlap. */
#include "cpu/cache.h"
#include "units/sme/triangle/blocks.h"

/* A block in the caller's matrix. Before the first and after the last, it is empty. */
struct place {
    real *x;
    ptrdiff_t rows, count;
};

INLINE void locate(struct place *place, const struct unit_leaf *leaf, ptrdiff_t strip,
                   ptrdiff_t done) STREAMING
{
    const ptrdiff_t start = block_start(leaf, done), shift = leaf->reals - 1;
    place->x = leaf->x;
    place->rows = place->count = 0;
    if (strip >= leaf->count) return;
    place->x +=
        leaf->left ? strip * leaf->ldx + start : (start >> shift) * leaf->ldx + (strip << shift);
    place->rows = block_rows(leaf, done);
    place->count = min(leaf->count - strip, strip_width());
}

/* The next SLICES right-hand sides, where the last stands in for any that are missing. */
INLINE zreal4 load_slices(svbool_t rows, const real *x, ptrdiff_t ld, ptrdiff_t count) STREAMING
{
    if (SLICES == 1) return svset4(REAL(svundef4)(), 0, svld1(rows, x));
    const real *const x1 = count > 1 ? x + ld : x, *const x2 = count > 2 ? x1 + ld : x;
    const real *const x3 = count > 3 ? x2 + ld : x;
    return svcreate4(svld1(rows, x), svld1(rows, x1), svld1(rows, x2), svld1(rows, x3));
}

/* From the left, a right-hand side is a column of the matrix and of a tile. */
INLINE void exchange_columns(struct place *out, struct place *in, ptrdiff_t ld) STREAMING
{
    const svbool_t out_rows = lanes_below(0, out->rows), in_rows = lanes_below(0, in->rows);
    UNROLLED
    for (int tile = 0; tile < STRIP_TILES; tile++) {
        for (ptrdiff_t s = 0; s < lanes() && (out->count > 0 || in->count > 0); s += SLICES) {
            if (out->count > 0) {
                const zreal4 v = read_slices(tile, s);
                UNROLLED
                for (int q = 0; q < SLICES; q++, out->x += ld) {
                    OPAQUE(out->x);
                    if (q < out->count) svst1(out_rows, out->x, vector_of(v, q));
                }
            }
            if (in->count > 0) write_slices(tile, s, load_slices(in_rows, in->x, ld, in->count));
            in->x += SLICES * ld;
            OPAQUE(in->x);
            out->count -= SLICES, in->count -= SLICES;
        }
    }
}

/* From the right, a line is a piece of a column of the matrix. */
INLINE void exchange_lines(struct place *out, struct place *in, ptrdiff_t ld) STREAMING
{
    for (ptrdiff_t s = 0; s < max(out->rows, in->rows); s++) {
        const uint32_t row = za_row(0, s);
        if (s < out->rows) store_vectors(4, out->x + s * ld, out->count, read_rows(row), 0);
        if (s < in->rows) load_rows(4, row, in->x + s * ld, in->count);
    }
}

/* There a complex column holds two lines, interleaved: real parts and imaginary ones. */
INLINE void exchange_pairs(struct place *out, struct place *in, ptrdiff_t ld) STREAMING
{
    for (ptrdiff_t s = 0, at = 0; s < max(out->rows, in->rows); s += 2, at += ld) {
        ROLLED
        for (ptrdiff_t tile = 0, j = 0; tile < STRIP_TILES; tile++, j += lanes()) {
            const uint32_t re = za_row(tile, s), im = za_row(tile, s + 1);
            if (s < out->rows && j < out->count)
                svst2(lanes_below(j, out->count), out->x + at + 2 * j,
                      svcreate2(read_row(re), read_row(im)));
            if (s >= in->rows || j >= in->count) continue;
            const zreal2 v = svld2(lanes_below(j, in->count), in->x + at + 2 * j);
            write_row(re, svget2(v, 0));
            write_row(im, svget2(v, 1));
        }
    }
}

void exchange_blocks(const struct unit_leaf *leaf, ptrdiff_t out, ptrdiff_t out_done, ptrdiff_t in,
                     ptrdiff_t in_done) STREAMING
{
    struct place leaving, entering;
    locate(&leaving, leaf, out, out_done);
    locate(&entering, leaf, in, in_done);
    if (leaf->left)
        exchange_columns(&leaving, &entering, leaf->ldx);
    else if (leaf->reals == 1)
        exchange_lines(&leaving, &entering, leaf->ldx);
    else
        exchange_pairs(&leaving, &entering, leaf->ldx);
}

void prefetch_block(const struct unit_leaf *leaf, ptrdiff_t strip, ptrdiff_t done) STREAMING
{
    enum { LINE_REALS = LONGEST_LINE / sizeof(real) };
    struct place place;
    locate(&place, leaf, strip, done);
    const ptrdiff_t shift = leaf->reals - 1;
    const ptrdiff_t columns = leaf->left ? place.count : place.rows >> shift;
    const ptrdiff_t length = leaf->left ? place.rows : place.count << shift;
    for (ptrdiff_t j = 0; j < columns; j++, place.x += leaf->ldx)
        for (ptrdiff_t i = 0; i < length; i += LINE_REALS) prefetch_line(place.x + i);
}
