/* From the panels of a block format to those of the unit's fp16 kernel, where a line has two
 * weights of each row. NEON does it: the unit would take four cycles for each step of the
 * unpacking. A core with SME has fp16 arithmetic, as Arm's architecture requires.
 *
 * A weight is an integer times factors that are fp16 already, and so a multiple of fp16's least
 * subnormal. It needs no scaling, and can only be too large. */
#include <string.h>

#include "kernels/quantised/unpack.h"
#include "units/sme/quantised/limits.h"

enum { PAIR_BYTES = 2 * sizeof(float16_t), VECTORS = PANEL_ROWS / LANES };

/* Of MXFP4, whose blocks of zeros have the least scale. */
static bool holds_powers(struct rows from)
{
    enum { LEAST = 128 - 24, GREATEST = 128 + 12 }; /* times 12 is under 65504 */
    const uint8_t e = *(const uint8_t *)field(from, LAYOUTS[BLOCK_TYPE].factor, 1);
    if (e >= LEAST) return e <= GREATEST;
    uint32_t any = 0;
    for (int l = 0; l < GROUP_WEIGHTS / 2; l += 4) {
        uint32_t word;
        memcpy(&word, field(from, LAYOUTS[BLOCK_TYPE].low + l, 4), sizeof word);
        any |= word;
    }
    return !(any & 0x77777777);
}

static bool holds_block(const char *block)
{
    /* No weight is more than 2^BITS times its block's larger factor. */
    enum {
        BITS = __builtin_ctz(MOST + 1) + (HAS_MINIMUM ? 6
                                          : PARTS > 1 ? 6
                                                      : -1),
        TOO_LARGE = F16_INFINITY - BITS * F16_NORMAL
    };
    bool holds = true;
    if (BLOCK_TYPE == TYPE_MXFP4) {
        for (int row = 0; row < PANEL_ROWS; row++) holds &= holds_powers((struct rows){block, row});
        return holds;
    }
    uint16_t factors[(1 + HAS_MINIMUM) * PANEL_ROWS];
    memcpy(factors, field((struct rows){block, 0}, LAYOUTS[BLOCK_TYPE].factor, 2), sizeof factors);
    for (size_t i = 0; i < COUNT_OF(factors); i++) holds &= (factors[i] & 0x7fff) < TOO_LARGE;
    return holds;
}

static bool holds_weights(const struct weights *w)
{
    const ptrdiff_t length = PANEL_ROWS * bytes_in(BLOCK_TYPE, w->depth);
    for (ptrdiff_t panel = 0; panel * PANEL_ROWS < w->rows; panel++)
        for (ptrdiff_t at = 0; at < length; at += BLOCK_BYTES)
            if (!holds_block(w->panels + panel * w->apart + at)) return false;
    return true;
}

/* Each row's factor, for both weights of its pair. */
INLINE float16x8_t for_pairs(vec factors)
{
    const float16x4_t narrow = vcvt_f16_f32(factors);
    const float16x8_t wide = vcombine_f16(narrow, narrow);
    return vzip1q_f16(wide, wide);
}

/* The first or second pair of each row's four integers. They replace the low bytes of `biased`,
 * whose high bytes are those of 1024, where fp16's last place is 1. */
INLINE float16x8_t pairs_of(bytes integers, int second, uint8x16_t *biased)
{
    enum { SIGN = BLOCK_TYPE == TYPE_Q8_0 && !ZERO ? 128 : 0, KEEP = 128 };
    const uint8x16_t first = {0, KEEP, 1, KEEP, 4,  KEEP, 5,  KEEP,
                              8, KEEP, 9, KEEP, 12, KEEP, 13, KEEP};
    *biased = vqtbx1q_u8(*biased, (uint8x16_t)(integers ^ SIGN), first + (uint8_t)(2 * second));
    return vsubq_f16(vreinterpretq_f16_u8(*biased), vdupq_n_f16(1024 + ZERO + SIGN));
}

INLINE void store_line(char *to, const bytes *integers, int second, const float16x8_t *scales,
                       const float16x8_t *offsets, uint8x16_t *biased)
{
    float16x8_t weights[VECTORS];
    UNROLLED
    for (int v = 0; v < VECTORS; v++) {
        const float16x8_t q = pairs_of(integers[v], second, biased + v);
        weights[v] = HAS_MINIMUM ? vfmaq_f16(offsets[v], q, scales[v]) : vmulq_f16(q, scales[v]);
    }
    UNROLLED
    for (int v = 0; v < VECTORS; v++) vst1q_f16((void *)(to + v * VECTOR_BYTES), weights[v]);
}

static NOINLINE void expand_block(char *to, ptrdiff_t line, const char *restrict block)
{
    uint8x16_t biased[VECTORS];
    UNROLLED
    for (int v = 0; v < VECTORS; v++) biased[v] = vreinterpretq_u8_f16(vdupq_n_f16(1024));
    UNROLLED
    for (int g = 0; g < GROUPS; g++) {
        const struct bits at = bits_of_group(block, g);
        float16x8_t scales[PARTS][VECTORS], offsets[VECTORS];
        UNROLLED
        for (int v = 0; v < VECTORS; v++) {
            struct group w = {0};
            unpack_factors(&w, (struct rows){block, v * LANES}, g);
            UNROLLED
            for (int part = 0; part < PARTS; part++) scales[part][v] = for_pairs(w.scales[part]);
            offsets[v] = for_pairs(-w.minimum);
        }
        UNROLLED
        for (int step = 0; step < STEPS; step++) {
            bytes integers[VECTORS]; /* a whole group's would not fit the registers */
            UNROLLED
            for (int v = 0; v < VECTORS; v++) integers[v] = integers_of(at, v * LANES, g, step);
            UNROLLED
            for (int second = 0; second < 2; second++, to += line) {
                OPAQUE(to);
                store_line(to, integers, second, scales[step * PARTS / STEPS], offsets, biased);
            }
        }
    }
}

/* Several of the format's panels make one of the unit's. They take turns by blocks, so that each
 * cache line is filled while it is in L1. Rows beyond the last of them are left as they were. */
static void expand(const struct panels *to, const struct weights *w)
{
    const ptrdiff_t width = to->width, line = width * PAIR_BYTES, apart = w->apart;
    for (ptrdiff_t top = 0; top < w->rows; top += width) {
        const ptrdiff_t panels = ceil_div(min(width, w->rows - top), PANEL_ROWS);
        const char *blocks = w->panels + top / PANEL_ROWS * apart;
        char *lines = panel_start(to, TYPE_F16, SIDE_A, top / width, 0);
        for (ptrdiff_t l = w->depth; l > 0; l -= GROUPS * GROUP_WEIGHTS) {
            ROLLED
            for (ptrdiff_t i = 0; i < panels; i++)
                expand_block(lines + i * PANEL_ROWS * PAIR_BYTES, line, blocks + i * apart);
            blocks += BLOCK_BYTES;
            lines += GROUPS * GROUP_WEIGHTS / 2 * line;
        }
    }
}

const struct expander TYPED(mopa_expander_sme) = {.type = TYPE_F16,
                                                  .holds_weights = holds_weights,
                                                  .holds_row = mopa_f16_holds_row,
                                                  .accepts = mopa_worth_expanding,
                                                  .size_blocks = mopa_size_expanded,
                                                  .expand = expand};
