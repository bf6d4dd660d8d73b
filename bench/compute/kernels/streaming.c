/* Mandelbrot in streaming SVE, and the filters as outer products in ZA. Needs SME1 only. */
#include "units/sme/streaming.h"

#include "kernels/sme.h"

#if IS_DOUBLE
typedef svuint64_t zcount;
#define store_counts svst1w
#else
typedef svuint32_t zcount;
#define store_counts svst1
#endif

/* A macro, since the tile must be a constant even without optimisation. */
#define read_slice(way, tile, slice)                                                               \
    ZA_REAL(svread_##way, _m)(splat(0), all_lanes(), tile, (uint32_t)(slice))

unsigned TYPED(stream_escape)(const void *argument) STREAMING
{
    const struct band *band = argument;
    const svbool_t all = all_lanes();
    for (ptrdiff_t row = 0; row < band->rows; row++)
        for (ptrdiff_t col = 0; col < band->width; col += lanes()) {
            const svbool_t present = lanes_below(col, band->width);
            const zreal re = svld1(present, (const real *)band->re + col);
            const zreal im = splat(((const real *)band->im)[row]);
            zreal x = splat(0), y = splat(0);
            zcount count = SIZED(svdup_n_u)(0);
            svbool_t inside = present;
            for (uint32_t done = 0; done < band->limit && svptest_any(present, inside); done++) {
                const zreal xx = svmul_x(all, x, x), yy = svmul_x(all, y, y);
                inside = svcmple(inside, svadd_x(all, xx, yy), splat(4));
                count = svadd_m(inside, count, 1);
                y = svadd_x(all, svmul_x(all, svadd_x(all, x, x), y), im);
                x = svadd_x(all, svsub_x(all, xx, yy), re);
            }
            store_counts(present, band->counts + row * band->width + col, count);
        }
    return 1;
}

/* Row r of tiles 0 and 1 holds the two outputs from first + r * lanes on. That is a product of a
 * banded matrix of taps with one whose row r is the input from the same place. The latter is loaded
 * by rows into the STAGING tile and read by columns, which also parts even samples from odd. */
enum { STAGING = 2 };

INLINE void accumulate(const struct banded_span *banded, ptrdiff_t array, ptrdiff_t first,
                       ptrdiff_t rows) STREAMING
{
    const struct filter *f = &filters[banded->span->kind];
    const real *in = banded->span->in[array];
    const ptrdiff_t halve = f->in_step - 1, columns = (lanes() + TAPS - 1) * f->in_step;
    const ptrdiff_t length = (banded->span->count + TAPS - 1) * f->in_step;
    const svbool_t all = all_lanes();
    for (ptrdiff_t left = 0; left < columns; left += lanes()) {
        for (ptrdiff_t r = 0; r < rows; r++) {
            const ptrdiff_t at = min((first + r * lanes()) * f->in_step + left, length);
            SIZED(svld1_hor_za)(STAGING, (uint32_t)r, lanes_below(at, length), in + at);
        }
        for (ptrdiff_t k = left; k < min(left + lanes(), columns); k++) {
            const zreal x = read_slice(ver, STAGING, k - left);
            const ptrdiff_t s = array + (k & halve), at = FIRST_TAP - (k >> halve);
            ZA_REAL(svmopa, _m)(0, all, all, x, svld1(all, banded->taps[0][s] + at));
            if (f->outputs == 2)
                ZA_REAL(svmopa, _m)(1, all, all, x, svld1(all, banded->taps[1][s] + at));
        }
    }
}

unsigned TYPED(stream_filter)(const void *argument) STREAMING
{
    const struct banded_span *banded = argument;
    const struct span *span = banded->span;
    const struct filter *f = &filters[span->kind];
    real *const out0 = span->out[0], *const out1 = span->out[1];
    for (ptrdiff_t first = 0; first < span->count; first += lanes() * lanes()) {
        const ptrdiff_t rows = min(ceil_div(span->count - first, lanes()), lanes());
        svzero_za();
        accumulate(banded, 0, first, rows);
        if (f->in_step == 1) accumulate(banded, 1, first, rows);
        for (ptrdiff_t r = 0, i = first; r < rows; r++, i += lanes()) {
            const svbool_t present = lanes_below(i, span->count);
            if (f->out_step == 2) {
                svst2(present, out0 + 2 * i,
                      svcreate2(read_slice(hor, 0, r), read_slice(hor, 1, r)));
            } else {
                SIZED(svst1_hor_za)(0, (uint32_t)r, present, out0 + i);
                if (f->outputs == 2) SIZED(svst1_hor_za)(1, (uint32_t)r, present, out1 + i);
            }
        }
    }
    return 1;
}
