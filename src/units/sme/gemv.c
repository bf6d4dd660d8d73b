/* ZA serves here as groups of four vectors: group g is its rows g + k * groups(), for k up to 3.
 * Multiply-adds into a group run eight times as fast as those into registers. */
#include "units/sme/gemv.h"

#include "kernels/path.h"
#include "units/sme/za.h"

enum { AHEAD = 4 }; /* columns by which prefetching leads in A x */

INLINE ptrdiff_t groups(void) STREAMING { return (ptrdiff_t)svcntb() / 4; }

/* Four vectors, of which `count` reals exist. The core fetches those `ahead` of them meanwhile. */
INLINE zreal4 stream(const real *from, ptrdiff_t count, ptrdiff_t ahead) STREAMING
{
    if (ahead) prefetch_vectors(4, from + ahead);
    return load_vectors(4, from, count);
}

unsigned TYPED(mopa_sme2_combine)(const void *argument) STREAMING
{
    const struct unit_gemv *block = argument;
    const ptrdiff_t height = 4 * lanes() * groups();
    for (ptrdiff_t i = 0; i < block->m; i += height) {
        const ptrdiff_t rows = min(height, block->m - i);
        if (i) svzero_za();
        for (ptrdiff_t j = 0; j < block->n; j++) {
            const real *column = block->a + i + j * block->lda;
            const ptrdiff_t ahead =
                block->prefetch && j + AHEAD < block->n ? AHEAD * block->lda : 0;
            const zreal x = splat(block->x[j * block->incx]);
            uint32_t group = 0;
            for (ptrdiff_t row = 0; row < rows; row += 4 * lanes())
                ZA_REAL(svmla_single, _vg1x4)(group++, stream(column + row, rows - row, ahead), x);
        }
        uint32_t group = 0;
        for (ptrdiff_t row = 0; row < rows; row += 4 * lanes())
            store_vectors(4, block->sums + i + row, rows - row, ZA_REAL(svread, _vg1x4)(group++),
                          0);
    }
    return PATH_STREAMING;
}

/* Leaves the partial sums of column j + r in row r of tile 0, for four values of r from `first`, a
 * quarter of the tile apart. Columns past the last repeat it. */
INLINE void dot_four(const struct unit_gemv *block, ptrdiff_t j, ptrdiff_t first) STREAMING
{
    const ptrdiff_t m = block->m;
    const ptrdiff_t ahead =
        block->prefetch && j + 2 * lanes() <= block->n ? lanes() * block->lda : 0;
    const uint32_t group = za_row(0, first), quarter = (uint32_t)groups();
#define COLUMN(c) (block->a + min(j + first + (c) * lanes() / 4, block->n - 1) * block->lda)
    const real *a0 = COLUMN(0), *a1 = COLUMN(1), *a2 = COLUMN(2), *a3 = COLUMN(3), *x = block->x;
    for (ptrdiff_t i = 0; i < m; i += 4 * lanes()) {
        const zreal4 xs = load_vectors(4, x + i, m - i);
        ZA_REAL(svmla, _vg1x4)(group, stream(a0 + i, m - i, ahead), xs);
        ZA_REAL(svmla, _vg1x4)(group + 1, stream(a1 + i, m - i, ahead), xs);
        ZA_REAL(svmla, _vg1x4)(group + 2, stream(a2 + i, m - i, ahead), xs);
        ZA_REAL(svmla, _vg1x4)(group + 3, stream(a3 + i, m - i, ahead), xs);
    }
    /* Four adjacent rows of ZA hold one vector of each column. */
    const zreal4 v0 = read_rows(group), v1 = read_rows(group + quarter);
    const zreal4 v2 = read_rows(group + 2 * quarter), v3 = read_rows(group + 3 * quarter);
    ZA_REAL(svwrite, _vg1x4)(group, v0);
    ZA_REAL(svadd, _vg1x4)(group, v1);
    ZA_REAL(svadd, _vg1x4)(group, v2);
    ZA_REAL(svadd, _vg1x4)(group, v3);
}

unsigned TYPED(mopa_sme2_dots)(const void *argument) STREAMING
{
    const struct unit_gemv *block = argument;
    for (ptrdiff_t j = 0; j < block->n; j += lanes()) {
        if (j) svzero_za();
        for (ptrdiff_t first = 0; 4 * first < lanes(); first++) dot_four(block, j, first);
        zreal sums = splat(0);
        for (uint32_t lane = 0; lane < lanes(); lane++)
            sums = svadd_x(all_lanes(), sums,
                           ZA_REAL(svread_ver, _m)(REAL(svundef)(), all_lanes(), 0, lane));
        svst1(lanes_below(j, block->n), block->sums + j, sums);
    }
    return PATH_STREAMING;
}
