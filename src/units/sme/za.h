/* Moves of up to four vectors between memory, registers and ZA. SME2 has an instruction for each;
 * SME1 takes one per vector. Counts of vectors and tile numbers must be constants. */
#pragma once

#include "units/sme/streaming.h"

#if defined(ISA_IS_SME2)
#define IS_SME2 1
#else
#define IS_SME2 0
#endif

#if IS_DOUBLE
#define REAL(name) name##_f64
#else
#define REAL(name) name##_f32
#endif

INLINE zreal vector_of(zreal4 v, int index) STREAMING
{
    switch (index) {
    case 0: return svget4(v, 0);
    case 1: return svget4(v, 1);
    case 2: return svget4(v, 2);
    default: return svget4(v, 3);
    }
}

INLINE zreal hidden_splat(real value) STREAMING
{
    zreal v = splat(value);
    __asm__ volatile("" : "+w"(v));
    return v;
}

/* Their value is hidden, or the compiler would copy one register to four wherever they are used. */
INLINE zreal4 splat_four(real value) STREAMING
{
    const zreal v = hidden_splat(value);
    return IS_SME2 ? svcreate4(v, hidden_splat(value), hidden_splat(value), hidden_splat(value))
                   : svcreate4(v, v, v, v);
}

/* The lanes from `begin` up to `end`. */
INLINE svbool_t lanes_between(ptrdiff_t begin, ptrdiff_t end) STREAMING
{
    return svbic_z(all_lanes(), lanes_below(0, end), lanes_below(0, begin));
}

/* Vector `index` of `count` reals. Its lanes past them are zero. */
INLINE zreal load_vector(const real *from, int index, ptrdiff_t count) STREAMING
{
    return svld1_vnum(lanes_below(index * lanes(), count), from, index);
}

/* The first 2 or 4 such vectors. */
INLINE zreal4 load_vectors(int vectors, const real *from, ptrdiff_t count) STREAMING
{
#if IS_SME2
    if (vectors == 4) return svld1_x4(first_of_four(count), from);
#endif
    const zreal none = REAL(svundef)();
    return svcreate4(load_vector(from, 0, count), load_vector(from, 1, count),
                     vectors > 2 ? load_vector(from, 2, count) : none,
                     vectors > 2 ? load_vector(from, 3, count) : none);
}

/* Writes the first `count` reals of 1, 2 or 4 vectors of v, starting with number `first`. */
INLINE void store_vectors(int vectors, real *to, ptrdiff_t count, zreal4 v, int first) STREAMING
{
#if IS_SME2
    if (vectors == 4) {
        svst1(first_of_four(count), to, v);
        return;
    }
#if defined(__clang__) /* GCC would copy the pair into other registers */
    if (vectors == 2) {
        svst1(first_of_four(count), to, svcreate2(vector_of(v, first), vector_of(v, first + 1)));
        return;
    }
#endif
#endif
    UNROLLED
    for (int q = 0; q < vectors; q++)
        svst1_vnum(lanes_below(q * lanes(), count), to, q, vector_of(v, first + q));
}

/* Seen as one tile of bytes, ZA interleaves the tiles of reals: its row TILES * s + t is row s of
 * tile t. That makes the tile a run-time value, and lets one move reach across four tiles, so that
 * the registers already have the order that a four-vector load or store needs. */
INLINE uint32_t za_row(ptrdiff_t tile, ptrdiff_t row) STREAMING
{
    return (uint32_t)(TILES * row + tile);
}

/* A register to merge a slice into. GCC would spend an instruction on clearing svundef(). */
INLINE svuint8_t any_register(void) STREAMING
{
#if defined(__clang__)
    return svundef_u8();
#else
    svuint8_t v;
    __asm__ volatile("" : "=w"(v));
    return v;
#endif
}

INLINE zreal read_row(uint32_t row) STREAMING
{
    return REAL(svreinterpret)(svread_hor_za8_m(any_register(), all_lanes(), 0, row));
}

INLINE void write_row(uint32_t row, zreal v) STREAMING
{
    svwrite_hor_za8_m(0, row, all_lanes(), svreinterpret_u8(v));
}

/* Rows `row` to `row` + 3, from a multiple of four. */
INLINE zreal4 read_rows(uint32_t row) STREAMING
{
#if IS_SME2
    return REAL(svreinterpret)(svread_hor_za8_u8_vg4(0, row));
#else
    return svcreate4(read_row(row), read_row(row + 1), read_row(row + 2), read_row(row + 3));
#endif
}

/* Loads 1, 2 or 4 vectors of `count` reals into the rows from `row`, a multiple of `vectors`. */
INLINE void load_rows(int vectors, uint32_t row, const real *from, ptrdiff_t count) STREAMING
{
#if IS_SME2
    const uint8_t *bytes = (const uint8_t *)from;
    if (vectors == 4) svwrite_hor_za8_vg4(0, row, svld1_x4(first_of_four(count), bytes));
    if (vectors == 2) svwrite_hor_za8_vg2(0, row, svld1_x2(first_of_four(count), bytes));
    if (vectors > 1) return;
#endif
    UNROLLED
    for (int q = 0; q < vectors; q++) write_row(row + (uint32_t)q, load_vector(from, q, count));
}

/* SME2 adds and multiplies into ZA eight times as fast as into a register. It works on a vector
 * group: four rows of one tile, a quarter of the tile apart. On SME1 a group is one row. */
INLINE ptrdiff_t tile_groups(void) STREAMING { return IS_SME2 ? lanes() / 4 : lanes(); }

INLINE void add_tile(int to, int from) STREAMING
{
    for (ptrdiff_t s = 0; s < tile_groups(); s++) {
        const uint32_t sum = za_row(to, s), term = za_row(from, s);
#if IS_SME2
        ZA_REAL(svadd, _vg1x4)(sum, ZA_REAL(svread, _vg1x4)(term));
#else
        write_row(sum, svadd_x(all_lanes(), read_row(sum), read_row(term)));
#endif
    }
}

/* The intrinsics want a literal tile number even when nothing is optimised. */
#if IS_SME2
#define READ_COLUMNS(tile, first) ZA_REAL(svread_ver, _vg4)(tile, first)
#else
#define READ_COLUMN(tile, column)                                                                  \
    ZA_REAL(svread_ver, _m)(REAL(svreinterpret)(any_register()), all_lanes(), tile, column)
#define READ_COLUMNS(tile, first)                                                                  \
    svcreate4(READ_COLUMN(tile, first), READ_COLUMN(tile, (first) + 1),                            \
              READ_COLUMN(tile, (first) + 2), READ_COLUMN(tile, (first) + 3))
#endif

/* Four columns of one of the first four tiles, from a multiple of four. */
INLINE zreal4 read_columns(int tile, ptrdiff_t column) STREAMING
{
    const uint32_t first = (uint32_t)column;
    switch (tile) {
    case 0: return READ_COLUMNS(0, first);
    case 1: return READ_COLUMNS(1, first);
    case 2: return READ_COLUMNS(2, first);
    default: return READ_COLUMNS(3, first);
    }
}

#define OUTER(tile)                                                                                \
    (subtract ? ZA_REAL(svmops, _m)(tile, all_lanes(), all_lanes(), b, a)                          \
              : ZA_REAL(svmopa, _m)(tile, all_lanes(), all_lanes(), b, a))

/* Row j of a tile holds column j of C. */
INLINE void outer_product(int tile, bool subtract, zreal a, zreal b) STREAMING
{
    switch (tile) {
#if IS_DOUBLE
    case 7: OUTER(7); break;
    case 6: OUTER(6); break;
    case 5: OUTER(5); break;
    case 4: OUTER(4); break;
#endif
    case 3: OUTER(3); break;
    case 2: OUTER(2); break;
    case 1: OUTER(1); break;
    default: OUTER(0); break;
    }
}

/* Hides where a pointer came from. Compilers otherwise keep a register for each address in a loop,
 * run out, and spill. */
INLINE const real *opaque(const real *pointer) STREAMING
{
    __asm__("" : "+r"(pointer));
    return pointer;
}

/* The unit reads through L2, so that is where the core fetches to: this is `prfm pldl2keep`. */
INLINE void prefetch_line(const void *address) STREAMING { __builtin_prefetch(address, 0, 2); }

/* Every other vector: two of 512 bits, which is what the chips have, make a line. */
INLINE void prefetch_vectors(int vectors, const real *from) STREAMING
{
    UNROLLED
    for (int q = 0; q < vectors; q += 2) prefetch_line(opaque(from) + q * lanes());
}

/* The same at four places, `apart` apart. */
INLINE void prefetch_four(int vectors, const real *from, ptrdiff_t apart) STREAMING
{
    UNROLLED
    for (int d = 0; d < 4; d++, from = opaque(from + apart)) prefetch_vectors(vectors, from);
}
