/* Moves blocks of right-hand sides between the caller's matrix and ZA. One goes out as the next
 * comes in, so that the loads and the stores overlap. */
#include "cpu/cache.h"
#include "units/sme/triangle/blocks.h"

/* A block in the caller's matrix. If it is none, it has neither rows nor right-hand sides. */
struct place {
    real *x;
    ptrdiff_t rows, count;
};

INLINE void locate(struct place *place, const struct stay *stay, ptrdiff_t strip, ptrdiff_t done)
    STREAMING
{
    const ptrdiff_t start = block_start(stay, done), shift = stay->reals - 1;
    place->x = stay->x;
    place->rows = place->count = 0;
    if (strip >= stay->count) return;
    place->x +=
        stay->left ? strip * stay->ldx + start : (start >> shift) * stay->ldx + (strip << shift);
    place->rows = block_rows(stay, done);
    place->count = min(stay->count - strip, strip_width());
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

/* A complex one is the lines of a real and an imaginary part, interleaved. */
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

void exchange_blocks(const struct stay *stay, ptrdiff_t out, ptrdiff_t out_done, ptrdiff_t in,
                     ptrdiff_t in_done) STREAMING
{
    struct place leaving, entering;
    locate(&leaving, stay, out, out_done);
    locate(&entering, stay, in, in_done);
    if (stay->left)
        exchange_columns(&leaving, &entering, stay->ldx);
    else if (stay->reals == 1)
        exchange_lines(&leaving, &entering, stay->ldx);
    else
        exchange_pairs(&leaving, &entering, stay->ldx);
}

void prefetch_block(const struct stay *stay, ptrdiff_t strip, ptrdiff_t done) STREAMING
{
    enum { LINE_REALS = LONGEST_LINE / sizeof(real) };
    struct place place;
    locate(&place, stay, strip, done);
    const ptrdiff_t shift = stay->reals - 1;
    const ptrdiff_t columns = stay->left ? place.count : place.rows >> shift;
    const ptrdiff_t length = stay->left ? place.rows : place.count << shift;
    for (ptrdiff_t j = 0; j < columns; j++, place.x += stay->ldx)
        for (ptrdiff_t i = 0; i < length; i += LINE_REALS) prefetch_line(place.x + i);
}
