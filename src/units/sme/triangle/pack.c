/* Packs the triangle into a panel for each block of rows, a square at a time. */
#include "units/sme/triangle/blocks.h"

/* Writes line s of a square: to its panel, or to ZA if it has yet to be transposed. */
INLINE void put_line(real *to, ptrdiff_t s, zreal v, bool transposed) STREAMING
{
    if (transposed)
        write_row(za_row(0, s), v);
    else
        svst1_vnum(all_lanes(), to, s, v);
}

/* The square where the blocks `major` and `minor` meet; memory is contiguous along the second. A
 * complex column z gives the real columns z and i z, and a row the same of its conjugate. */
INLINE void pack_square(const struct unit_leaf *leaf, ptrdiff_t major, ptrdiff_t minor,
                        ptrdiff_t reals, bool transposed, bool on_diagonal) STREAMING
{
    const ptrdiff_t lines = block_rows(leaf, major), length = block_rows(leaf, minor);
    const ptrdiff_t ld = leaf->ldt, ahead = lanes() / reals * (leaf->lower ? ld : -ld);
    const real *from = leaf->t + block_start(leaf, major) / reals * ld + block_start(leaf, minor);
    real *const to = packed_column(leaf, transposed ? major : minor,
                                   block_start(leaf, transposed ? minor : major));
    const svbool_t whole = lanes_below(0, length);
    const svbool_t imaginary = SIZED(svtrn1_b)(svpfalse(), all_lanes());
    const bool after = leaf->lower != transposed, with = multiplies_diagonal(leaf);
    const bool conjugate = reals == 2 && leaf->conjugate != transposed;
    for (ptrdiff_t s = 0; s < lines; s += reals, from += ld) {
        if (leaf->prefetch) prefetch_line(from + ahead);
        zreal v = svld1(on_diagonal ? beside_element(whole, after, s, reals, with) : whole, from);
        if (conjugate) v = svneg_m(v, imaginary, v);
        put_line(to, s, v, transposed);
        if (reals == 2) put_line(to, s + 1, svcadd_x(all_lanes(), splat(0), v, 90), transposed);
    }
    for (ptrdiff_t s = 0; transposed && s < length; s += SLICES)
        store_vectors(SLICES, to + s * lanes(), (length - s) * lanes(), read_slices(0, s), 0);
}

INLINE void pack_either(const struct unit_leaf *leaf, ptrdiff_t major, ptrdiff_t minor,
                        ptrdiff_t reals, bool transposed) STREAMING
{
    if (major == minor)
        pack_square(leaf, major, major, reals, transposed, true);
    else
        pack_square(leaf, major, minor, reals, transposed, false);
}

static NOINLINE void pack_any(const struct unit_leaf *leaf, ptrdiff_t major, ptrdiff_t minor)
    STREAMING
{
    if (leaf->reals == 1 && leaf->transposed)
        pack_either(leaf, major, minor, 1, true);
    else if (leaf->reals == 1)
        pack_either(leaf, major, minor, 1, false);
    else if (leaf->transposed)
        pack_either(leaf, major, minor, 2, true);
    else
        pack_either(leaf, major, minor, 2, false);
}

void pack_triangle(const struct unit_leaf *leaf) STREAMING
{
    for (ptrdiff_t major = 0; major < leaf->order; major += block_rows(leaf, major)) {
        const ptrdiff_t end = leaf->transposed ? major + 1 : leaf->order;
        for (ptrdiff_t minor = leaf->transposed ? 0 : major; minor < end;
             minor += block_rows(leaf, minor))
            pack_any(leaf, major, minor);
    }
}
