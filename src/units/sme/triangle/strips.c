/* trmm and trsm in ZA. A block of unknowns takes an outer product for each unknown that it depends
 * on, whose line was saved when its own block was in ZA. Predicates keep the outer products inside
 * the triangle, so no zero is ever multiplied in, and a NaN goes only where it belongs.
 *
 * The stages are functions of their own, small enough to need no core store. */
#include "kernels/path.h"
#include "units/sme/triangle/blocks.h"

/* Inlined without being pruned, the loops would take megabytes of code and of stack. */
#if !defined(__OPTIMIZE__)
#undef INLINE
#define INLINE static inline
#endif

#define OUTER_IN_ROWS(tile)                                                                        \
    (subtract ? ZA_REAL(svmops, _m)(tile, rows, all_lanes(), column, x)                            \
              : ZA_REAL(svmopa, _m)(tile, rows, all_lanes(), column, x))

INLINE void add_to_tile(int tile, bool subtract, svbool_t rows, zreal column, zreal x) STREAMING
{
    switch (tile) {
    case 0: OUTER_IN_ROWS(0); break;
    case 1: OUTER_IN_ROWS(1); break;
    case 2: OUTER_IN_ROWS(2); break;
    default: OUTER_IN_ROWS(3); break;
    }
}

/* Each of the `rows` gains or loses its multiple of a line. `tiles`, a strip's 1, 2 or 4, is a
 * constant in the inline functions. */
INLINE void add_line(int tiles, bool subtract, svbool_t rows, zreal column, zreal4 line) STREAMING
{
    UNROLLED
    for (int q = 0; q < tiles; q++) add_to_tile(q, subtract, rows, column, vector_of(line, q));
}

/* Reads a line and leaves zeros in its place. */
INLINE zreal4 take_line(ptrdiff_t s, zreal4 zeros) STREAMING
{
    const zreal4 line = read_rows(za_row(0, s));
#if IS_SME2
    svwrite_hor_za8_vg4(0, za_row(0, s), svreinterpret_u8(zeros));
#else
    UNROLLED
    for (int q = 0; q < STRIP_TILES; q++) write_row(za_row(q, s), vector_of(zeros, 0));
#endif
    return line;
}

/* Negative, since only that leaves the sign of any zero that is added to it. */
INLINE zreal4 four_zeros(void) STREAMING { return splat_four((real)-0.0); }

/* Multiplies the complex unknown at s by the 2 x 2 block that two columns have there. */
INLINE void rotate(int tiles, ptrdiff_t s, zreal first, zreal second, zreal4 zeros) STREAMING
{
    const svbool_t pair = lanes_between(s, s + 2);
    const zreal4 re = take_line(s, zeros), im = take_line(s + 1, zeros);
    add_line(tiles, false, pair, first, re);
    add_line(tiles, false, pair, second, im);
}

static NOINLINE void scale_block(const struct unit_leaf *leaf, ptrdiff_t rows) STREAMING
{
    const zreal first = svld1rq(all_lanes(), leaf->alpha[0]);
    const zreal second = svld1rq(all_lanes(), leaf->alpha[1]);
    const zreal4 zeros = four_zeros();
    if (leaf->complex_alpha)
        for (ptrdiff_t s = 0; s < rows; s += 2) rotate(STRIP_TILES, s, first, second, zeros);
    else
        for (ptrdiff_t s = 0; s < rows; s++)
            add_line(STRIP_TILES, false, lanes_between(s, s + 1), first, take_line(s, zeros));
}

INLINE real *saved_line(const struct unit_leaf *leaf, int tiles, ptrdiff_t l) STREAMING
{
    return leaf->lines + l * tiles * lanes();
}

INLINE void save_line(int tiles, real *to, zreal4 line) STREAMING
{
    store_vectors(tiles, to, tiles * lanes(), line, 0);
}

/* A block's part of column l of T, and the way to the next column. */
INLINE const real *column_of(const struct unit_leaf *leaf, ptrdiff_t done, ptrdiff_t l) STREAMING
{
    return leaf->panels ? packed_column(leaf, done, l)
                        : leaf->t + l * leaf->ldt + block_start(leaf, done);
}

INLINE ptrdiff_t column_step(const struct unit_leaf *leaf) STREAMING
{
    return leaf->panels ? lanes() : leaf->ldt;
}

/* The depth loop, over the unknowns that a block depends on, or over its own. A tile takes an outer
 * product every fourth cycle, so a narrow strip deals its steps out to the spare tiles. */
INLINE void add_columns(const struct unit_leaf *leaf, ptrdiff_t done, int tiles, bool subtract,
                        bool own) STREAMING
{
    const ptrdiff_t rows = block_rows(leaf, done), depth = own ? rows : done, reals = leaf->reals;
    const ptrdiff_t first = own ? block_start(leaf, done) : leaf->lower ? 0 : leaf->order - done;
    const ptrdiff_t step = column_step(leaf);
    const real *t = column_of(leaf, done, first), *x = saved_line(leaf, tiles, first);
    const svbool_t whole = lanes_below(0, rows);
    const bool lower = leaf->lower, with = multiplies_diagonal(leaf);
    const int steps = STRIP_TILES / tiles;
    for (ptrdiff_t l = 0; l < depth; l += steps, x += strip_width()) {
        const ptrdiff_t count = steps == 1 ? strip_width() : (depth - l) * tiles * lanes();
        const zreal4 lines = load_vectors(STRIP_TILES, x, count);
        UNROLLED
        for (int d = 0; d < steps; d++) {
            if (d > 0 && l + d >= depth) continue;
            const svbool_t wanted =
                own ? beside_element(whole, lower, (l + d) & -reals, reals, with) : whole;
            const zreal column = svld1(wanted, t);
            t = opaque(t + step);
            UNROLLED
            for (int q = d * tiles; q < (d + 1) * tiles; q++)
                add_to_tile(q, subtract, wanted, column, vector_of(lines, q));
        }
    }
}

INLINE void clear_spare_tiles(int tiles) STREAMING
{
    /* The mask names the eight tiles of doubles, and a tile of floats is two of them. */
    if (tiles == 1) svzero_mask_za(0xEE);
    if (tiles == 2) svzero_mask_za(0xCC);
}

INLINE void add_spare_tiles(int tiles) STREAMING
{
    UNROLLED
    for (int tile = tiles; tile < STRIP_TILES; tile++) add_tile(tile % tiles, tile);
}

/* With a unit diagonal, the block is its own first term. */
INLINE void multiply_block(const struct unit_leaf *leaf, ptrdiff_t done, int tiles) STREAMING
{
    real *to = saved_line(leaf, tiles, block_start(leaf, done));
    for (ptrdiff_t s = 0, rows = block_rows(leaf, done); s < rows; s++, to += tiles * lanes())
        save_line(tiles, to, read_rows(za_row(0, s)));
    if (leaf->unit)
        clear_spare_tiles(tiles);
    else
        svzero_za();
    add_columns(leaf, done, tiles, false, false);
    add_columns(leaf, done, tiles, false, true);
    add_spare_tiles(tiles);
}

INLINE void subtract_known(const struct unit_leaf *leaf, ptrdiff_t done, int tiles) STREAMING
{
    clear_spare_tiles(tiles);
    add_columns(leaf, done, tiles, true, false);
    add_spare_tiles(tiles);
}

/* Outer products into a single row do the division, since arithmetic into a register takes four
 * times as long. The tiles are independent chains. */
INLINE void substitute(const struct unit_leaf *leaf, ptrdiff_t done, int reals, int tiles) STREAMING
{
    const ptrdiff_t rows = block_rows(leaf, done), start = block_start(leaf, done);
    const bool lower = leaf->lower, unit = leaf->unit;
    const svbool_t whole = lanes_below(0, rows), pivots = lanes_below(0, unit ? 0 : rows);
    const zreal high = svld1(pivots, leaf->high + start), low = svld1(pivots, leaf->low + start);
    const zreal first = reals == 2 ? svld1(pivots, leaf->rotation[0] + start) : high;
    const zreal second = reals == 2 ? svld1(pivots, leaf->rotation[1] + start) : high;
    const zreal4 zeros = four_zeros();
    const real *const t = column_of(leaf, done, start);
    real *const x = saved_line(leaf, tiles, start);
    const ptrdiff_t step = column_step(leaf), way = lower ? reals : -reals;
    for (ptrdiff_t s = lower ? 0 : rows - reals; s >= 0 && s < rows; s += way) {
        OPAQUE(s);
        if (!unit && reals == 2) rotate(tiles, s, first, second, zeros);
        for (ptrdiff_t r = s; !unit && r < s + reals; r++) {
            const zreal4 line = take_line(r, zeros);
            add_line(tiles, false, lanes_between(r, r + 1), low, line);
            add_line(tiles, false, lanes_between(r, r + 1), high, line);
        }
        const svbool_t unsolved = beside_element(whole, lower, s, reals, false);
        for (ptrdiff_t r = s; r < s + reals; r++) {
            const zreal4 line = read_rows(za_row(0, r));
            add_line(tiles, true, unsolved, svld1(unsolved, t + r * step), line);
            save_line(tiles, x + r * tiles * lanes(), line);
        }
    }
}

/* Calls an inline function with `tiles` as a constant. */
#define WITH_TILES(call, ...)                                                                      \
    (tiles == 1 ? call(__VA_ARGS__, 1) : tiles == 2 ? call(__VA_ARGS__, 2) : call(__VA_ARGS__, 4))

static NOINLINE void multiply(const struct unit_leaf *leaf, ptrdiff_t done, int tiles) STREAMING
{
    WITH_TILES(multiply_block, leaf, done);
}

static NOINLINE void subtract(const struct unit_leaf *leaf, ptrdiff_t done, int tiles) STREAMING
{
    WITH_TILES(subtract_known, leaf, done);
}

static NOINLINE void solve_real(const struct unit_leaf *leaf, ptrdiff_t done, int tiles) STREAMING
{
    WITH_TILES(substitute, leaf, done, 1);
}

static NOINLINE void solve_complex(const struct unit_leaf *leaf, ptrdiff_t done, int tiles)
    STREAMING
{
    WITH_TILES(substitute, leaf, done, 2);
}

unsigned VARIANT(mopa_run_triangle)(const void *argument) STREAMING
{
    const struct unit_leaf *const leaf = argument;
    if (leaf->panels) pack_triangle(leaf);
    exchange_blocks(leaf, leaf->count, 0, 0, 0);
    for (ptrdiff_t strip = 0, done = 0; strip < leaf->count;) {
        const ptrdiff_t width = leaf->in_order ? strip_width() : leaf->count - strip;
        const int tiles = width <= lanes() ? 1 : width <= 2 * lanes() ? 2 : STRIP_TILES;
        if (leaf->prefetch) prefetch_block(leaf, strip + strip_width(), done);
        if (leaf->scaled) scale_block(leaf, block_rows(leaf, done));
        if (!leaf->solve) multiply(leaf, done, tiles);
        if (leaf->solve && done) subtract(leaf, done, tiles);
        if (leaf->solve) (leaf->reals == 1 ? solve_real : solve_complex)(leaf, done, tiles);
        const ptrdiff_t out = strip, out_done = done;
        done += block_rows(leaf, done);
        if (done == leaf->order) strip += strip_width(), done = 0;
        exchange_blocks(leaf, out, out_done, strip, done);
    }
    return PATH_STREAMING | PATH_LEAF | (leaf->panels ? PATH_A_PACKED : PATH_A_IN_PLACE);
}
