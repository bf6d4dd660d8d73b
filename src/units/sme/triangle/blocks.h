/* What the streaming files of trmm and trsm share. The unknowns are cut into blocks of lanes(), and
 * the right-hand sides into strips of up to four tiles. ZA holds one block of one strip, and row s
 * of the tiles is a "line": the values of its unknown s in all those right-hand sides.
 *
 * A block is named by `done`, the unknowns that it depends on: those above it if T is lower, else
 * those below. The short block comes first, where it has no depth to waste its empty rows on. */
#pragma once
#include "units/sme/triangle/unit_leaf.h"
#include "units/sme/za.h"

#define pack_triangle VARIANT(mopa_pack_triangle)
#define exchange_blocks VARIANT(mopa_exchange_blocks)
#define prefetch_block VARIANT(mopa_prefetch_block)

/* Fills the panels, through ZA. */
void pack_triangle(const struct unit_leaf *leaf) STREAMING;

/* Stores ZA as a block of the strip from right-hand side `out`, and loads one of the strip from
 * `in`. A strip that starts past the last right-hand side is skipped. */
void exchange_blocks(const struct unit_leaf *leaf, ptrdiff_t out, ptrdiff_t out_done, ptrdiff_t in,
                     ptrdiff_t in_done) STREAMING;

void prefetch_block(const struct unit_leaf *leaf, ptrdiff_t strip, ptrdiff_t done) STREAMING;

/* Vectors that one move takes across a tile. */
enum { SLICES = IS_SME2 ? 4 : 1 };

INLINE ptrdiff_t strip_width(void) STREAMING { return STRIP_TILES * lanes(); }

INLINE ptrdiff_t block_rows(const struct unit_leaf *leaf, ptrdiff_t done) STREAMING
{
    return done ? lanes() : ((leaf->order - 1) & (lanes() - 1)) + 1;
}

INLINE ptrdiff_t block_start(const struct unit_leaf *leaf, ptrdiff_t done) STREAMING
{
    return leaf->lower ? done : leaf->order - done - block_rows(leaf, done);
}

/* Where a block's panel has its part of column l of T. */
INLINE real *packed_column(const struct unit_leaf *leaf, ptrdiff_t done, ptrdiff_t l) STREAMING
{
    const ptrdiff_t first = leaf->lower ? 0 : block_start(leaf, done);
    return leaf->panels + panels_before(done, lanes()) + (l - first) * lanes();
}

/* The lanes of `within` that come after the element of `reals` lanes at s, or else before it; with
 * that element or without. */
INLINE svbool_t beside_element(svbool_t within, bool after, ptrdiff_t s, ptrdiff_t reals, bool with)
    STREAMING
{
    const svbool_t before = lanes_below(0, after == with ? s : s + reals);
    return after ? svbic_z(within, within, before) : svand_z(within, within, before);
}

/* Whether the outer products of a diagonal block take in the diagonal itself. */
INLINE bool multiplies_diagonal(const struct unit_leaf *leaf) STREAMING
{
    return !leaf->solve && !leaf->unit;
}

#if IS_SME2
#define READ_SLICES(tile) ZA_REAL(svread_ver, _vg4)(tile, first)
#define WRITE_SLICES(tile) ZA_REAL(svwrite_ver, _vg4)(tile, first, v)
#else
#define READ_SLICES(tile)                                                                          \
    svset4(REAL(svundef4)(), 0,                                                                    \
           ZA_REAL(svread_ver, _m)(REAL(svreinterpret)(any_register()), all_lanes(), tile, first))
#define WRITE_SLICES(tile) ZA_REAL(svwrite_ver, _m)(tile, first, all_lanes(), svget4(v, 0))
#endif

/* SLICES columns of a tile, whose number must be a constant. */
INLINE zreal4 read_slices(int tile, ptrdiff_t column) STREAMING
{
    const uint32_t first = (uint32_t)column;
    switch (tile) {
    case 0: return READ_SLICES(0);
    case 1: return READ_SLICES(1);
    case 2: return READ_SLICES(2);
    default: return READ_SLICES(3);
    }
}

INLINE void write_slices(int tile, ptrdiff_t column, zreal4 v) STREAMING
{
    const uint32_t first = (uint32_t)column;
    switch (tile) {
    case 0: WRITE_SLICES(0); break;
    case 1: WRITE_SLICES(1); break;
    case 2: WRITE_SLICES(2); break;
    default: WRITE_SLICES(3); break;
    }
}
