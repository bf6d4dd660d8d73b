/* Moves a micro-tile between C and ZA, and does the arithmetic that is not outer products. */
#include "units/sme/stages.h"

/* Row s of four tiles holds 4 / mt columns of C, which are lanes() apart. Double's eight tiles are
 * two such sets. */
INLINE void move_whole(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt,
                       bool store) STREAMING
{
    const ptrdiff_t rows = block->m - i, ldc = block->ldc, apart = lanes() * ldc;
    real *c = block->c + i + j * ldc;
    ptrdiff_t columns = min(nt * lanes(), block->n - j);
    for (int tile = 0; columns > 0; tile += 4, columns -= 4 / mt * lanes(), c += 4 / mt * apart) {
        for (ptrdiff_t s = 0; s < min(lanes(), columns); s++) {
            real *column = c + s * ldc;
            const zreal4 v = store ? read_rows(za_row(tile, s)) : REAL(svundef4)();
            UNROLLED
            for (int q = 0; q < 4 / mt; q++) {
                if (s + q * lanes() >= columns) break;
                if (store)
                    store_vectors(mt, column + q * apart, rows, v, q * mt);
                else
                    load_rows(mt, za_row(tile + q * mt, s), column + q * apart, rows);
            }
        }
    }
}

/* Which of the rows from i on may be touched in column j. */
INLINE svbool_t touchable(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j) STREAMING
{
    return lanes_between(first_row(block, j) - i, j < block->n ? end_row(block, j) - i : 0);
}

INLINE void move_masked(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt,
                        bool store) STREAMING
{
    for (ptrdiff_t y = 0; y < min(nt * lanes(), block->n - j); y++) {
        real *column = block->c + i + (j + y) * block->ldc;
        for (int x = 0; x < mt; x++) {
            const svbool_t wanted = touchable(block, i + x * lanes(), j + y);
            const uint32_t row = za_row(y / lanes() * mt + x, y % lanes());
            if (store)
                svst1_vnum(wanted, column, x, read_row(row));
            else
                write_row(row, svld1_vnum(wanted, column, x));
        }
    }
}

static NOINLINE void move_any(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt,
                              int nt, bool store) STREAMING
{
    if (is_masked(block, i, j, mt, nt))
        move_masked(block, i, j, mt, nt, store);
    else if (mt == 4)
        move_whole(block, i, j, 4, nt, store);
    else if (mt == 2)
        move_whole(block, i, j, 2, nt, store);
    else
        move_whole(block, i, j, 1, nt, store);
}

/* Apart from the rest, the common case needs no register saved, which takes stores by the core. */
INLINE void move(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt,
                 bool store) STREAMING
{
    if (mt == 4 && block->c_triangle.uplo == WHOLE)
        move_whole(block, i, j, 4, nt, store);
    else
        move_any(block, i, j, mt, nt, store);
}

void start_tiles(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt) STREAMING
{
    if (!block->start_at_c || mt * nt < 4) svzero_za();
    if (block->start_at_c) move(block, i, j, mt, nt, false);
}

void sum_tiles(int used, int spread) STREAMING
{
    for (int tile = used; tile < spread; tile++) add_tile(tile % used, tile);
}

INLINE zreal load_c(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j) STREAMING
{
    return svld1(touchable(block, i, j), block->c + i + j * block->ldc);
}

/* The vector group at `row` of ZA, whose first row belongs to C from (i, j). */
INLINE void scale_group(const struct unit_block *block, uint32_t row, ptrdiff_t i, ptrdiff_t j,
                        zreal alpha, zreal beta, zreal4 zeros) STREAMING
{
#if IS_SME2
    if (block->apply_alpha) {
        const zreal4 sum = ZA_REAL(svread, _vg1x4)(row);
        ZA_REAL(svwrite, _vg1x4)(row, zeros);
        ZA_REAL(svmla_single, _vg1x4)(row, sum, alpha);
    }
    if (block->apply_beta) {
        const zreal4 c = svcreate4(load_c(block, i, j), load_c(block, i, j + tile_groups()),
                                   load_c(block, i, j + 2 * tile_groups()),
                                   load_c(block, i, j + 3 * tile_groups()));
        ZA_REAL(svmla_single, _vg1x4)(row, c, beta);
    }
#else
    (void)zeros;
    zreal sum = read_row(row);
    if (block->apply_alpha) sum = svmul_x(all_lanes(), sum, alpha);
    if (block->apply_beta) sum = svmla_x(all_lanes(), sum, load_c(block, i, j), beta);
    write_row(row, sum);
#endif
}

void scale_tiles(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt) STREAMING
{
    const zreal alpha = splat_from_core(&block->alpha), beta = splat_from_core(&block->beta);
    const zreal4 zeros = splat_four(0);
    for (int y = 0; y < nt; y++)
        for (ptrdiff_t s = 0; s < tile_groups(); s++)
            for (int x = 0; x < mt; x++)
                scale_group(block, za_row(y * mt + x, s), i + x * lanes(), j + y * lanes() + s,
                            alpha, beta, zeros);
}

void store_tiles(const struct unit_block *block, ptrdiff_t i, ptrdiff_t j, int mt, int nt) STREAMING
{
    move(block, i, j, mt, nt, true);
}
