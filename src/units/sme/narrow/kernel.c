/* Narrow products on the SME unit. ZA's four tiles lie in a column of C; row j of each holds a
 * vector of column j. Vectors are passed around as floats, whatever they hold. */
#include "units/sme/narrow/kernel.h"

#include "cpu/cache.h"
#include "units/sme/za.h"

#if IS_I8
#define AS_NARROW svreinterpret_s8
#elif IS_F16
#define AS_NARROW svreinterpret_f16
#else
#define AS_NARROW svreinterpret_bf16
#endif

enum { STEP_LINES = STEP_BYTES / LANE_BYTES };

/* In fp16, with the bias: its scales are powers of two, so fusing changes no bit. */
INLINE zreal scaled(zreal v, zreal scale, const struct epilogue *e, svbool_t rows, ptrdiff_t i)
    STREAMING
{
    return IS_F16 && e->bias ? svmad_x(all_lanes(), v, scale, svld1(rows, e->bias + i))
                             : svmul_x(all_lanes(), v, scale);
}

/* Stores the columns from `first` that ZA holds. Spare lanes take part, since the gateway drops
 * their flags. FMAX and FMIN keep a NaN, where FCLAMP would not. */
static NOINLINE void finish(const struct narrow_block *block, ptrdiff_t top, ptrdiff_t first,
                            ptrdiff_t columns) STREAMING
{
    const struct epilogue *e = &block->epilogue;
    const svbool_t all = all_lanes();
    const ptrdiff_t end = min(top + TILES * lanes(), block->m);
    const zreal low = splat_from_core(&e->low), high = splat_from_core(&e->high);
    const zreal beta = splat_from_core(&block->beta);
    for (ptrdiff_t j = 0; j < columns; j++) {
        float *const c = block->c + (first + j) * block->ldc;
        const bool scales = !IS_BF16 && block->final;
        const zreal factor = splat_from_core(scales ? e->b_scales + first + j : &block->alpha);
        for (ptrdiff_t i = top, tile = 0; i < end; i += lanes(), tile++) {
            const svbool_t rows = lanes_below(i, end);
            zreal v = read_row(za_row(tile, j));
            if (block->apply_alpha) v = svmul_x(all, v, factor);
            if (block->add_c) {
                const zreal old = svld1(rows, c + i);
                v = IS_I8 ? svreinterpret_f32(
                                svadd_x(all, svreinterpret_s32(v), svreinterpret_s32(old)))
                    : block->apply_beta ? svmla_x(all, v, old, beta)
                                        : svadd_x(all, v, old);
            }
            if (IS_I8 && scales) v = svcvt_f32_m(v, all, svreinterpret_s32(v));
            if (IS_F16 && scales && !e->a_scales)
                v = scaled(v, factor, e, rows, i);
            else if (scales)
                v = scaled(v, svmul_x(all, svld1(rows, e->a_scales + i), factor), e, rows, i);
            if (!IS_F16 && e->bias) v = svadd_x(all, v, svld1(rows, e->bias + i));
            if (block->has_low) v = svmax_x(all, v, low);
            if (block->has_high) v = svmin_x(all, v, high);
            svst1(rows, c + i, v);
        }
    }
}

/* Addresses `pace` apart, as many as a step of A has cache lines at 512 bits. */
INLINE uintptr_t prefetch_step(uintptr_t at, ptrdiff_t pace) STREAMING
{
    enum { LINES = STEP_LINES * 4 * 64 / LONGEST_LINE };
    UNROLLED
    for (int line = 0; line < LINES; line++, at += (uintptr_t)pace) prefetch_line((const void *)at);
    return at;
}

INLINE void add_outer_products(const float *a, zreal b) STREAMING
{
    const zreal4 v = load_vectors(4, a, 4 * lanes());
#define ADD_OUTER(tile)                                                                            \
    svmopa_za32_m(tile, all_lanes(), all_lanes(), AS_NARROW(b), AS_NARROW(svget4(v, tile)))
    ADD_OUTER(0), ADD_OUTER(1), ADD_OUTER(2), ADD_OUTER(3);
}

INLINE uintptr_t multiply_panels(const struct narrow_block *block, const float *a, const float *b,
                                 uintptr_t ahead, ptrdiff_t pace) STREAMING
{
    /* A core may drop a prefetch, so the first reading of a panel asks for its lines again. */
    enum { AGAIN_AHEAD = 12 << 10 };
    const bool again = pace && b == block->b;
    const ptrdiff_t width = block->one_row ? 1 : lanes();
    const svbool_t columns = lanes_below(0, width);
    for (ptrdiff_t left = block->lines; left > 0; left -= STEP_LINES) {
        if (pace) ahead = prefetch_step(ahead, pace);
        if (again) prefetch_step((uintptr_t)a + AGAIN_AHEAD, 8 * lanes());
        UNROLLED
        for (int line = 0; line < STEP_LINES; line++, a += 4 * lanes(), b += width)
            add_outer_products(a, svld1(columns, b));
    }
    return ahead;
}

#if IS_SME2
/* Dot products into ZA take a quarter of the time of outer ones. Each line of a step has its own
 * group of four vectors, so that none waits for the one before. Leaves the sums as a column's. */
INLINE void multiply_column(const struct narrow_block *block, const float *a, uintptr_t ahead,
                            ptrdiff_t pace) STREAMING
{
    const float *b = block->b;
    for (ptrdiff_t left = block->lines; left > 0; left -= STEP_LINES) {
        if (pace) ahead = prefetch_step(ahead, pace);
        const zreal step = svld1rq(all_lanes(), b);
#define ADD_DOTS(line)                                                                             \
    svdot_lane_za32_vg1x4(line, AS_NARROW(load_vectors(4, a + (line) * 4 * lanes(), 4 * lanes())), \
                          AS_NARROW(step), line)
        ADD_DOTS(0), ADD_DOTS(1), ADD_DOTS(2), ADD_DOTS(3);
        a += STEP_LINES * 4 * lanes();
        b += STEP_LINES;
    }
    for (uint32_t line = 1; line < STEP_LINES; line++) {
#if IS_I8
        svadd_za32_vg1x4(0, svread_za32_s32_vg1x4(line));
#else
        svadd_za32_vg1x4(0, svread_za32_f32_vg1x4(line));
#endif
    }
    svwrite_hor_za8_vg4(0, 0, svreinterpret_u8(svread_za32_f32_vg1x4(0)));
}
#endif

unsigned VARIANT(mopa_narrow_block)(const void *argument) STREAMING
{
    enum { STREAM_AHEAD = 16 << 10 }; /* bytes by which prefetching leads in an A read once */
    const struct narrow_block *block = argument;
    /* Each tile of a row fetches its share of the next panel of A. */
    const ptrdiff_t tiles = ceil_div(block->n, lanes());
    const ptrdiff_t pace = block->prefetch ? ceil_div(8 * lanes(), tiles) : 0;
    const float *a = block->a;
    for (ptrdiff_t i = 0; i < block->m; i += 4 * lanes(), a += block->a_stride) {
        uintptr_t ahead =
            (uintptr_t)a + (uintptr_t)(tiles == 1 ? STREAM_AHEAD : block->a_stride * LANE_BYTES);
        const float *b = block->b;
        for (ptrdiff_t j = 0; j < block->n; j += lanes(), b += block->b_stride) {
            if (i | j) svzero_za();
#if IS_SME2
            if (block->one_row)
                multiply_column(block, a, ahead, pace);
            else
#endif
                ahead = multiply_panels(block, a, b, ahead, pace);
            finish(block, i, j, min(lanes(), block->n - j));
        }
    }
    return PATH_STREAMING | (IS_SME2 && block->one_row ? PATH_DOT : PATH_GRID_TALL);
}
