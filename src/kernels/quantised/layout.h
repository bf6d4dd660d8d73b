/* ggml's block formats, and their panels. The bytes are those of ggml-common.h, and their meaning
 * is that of the dequantize_row functions in ggml-quants.c.
 *
 * A block is one or eight *groups* of 32 weights. Weight l of group g is:
 *
 *   Q8_0   d (fp16), 32 int8                       d q
 *   Q4_0   d, 16 low                               d (q - 8); l < 16 in low nibbles, then high ones
 *   Q5_0   d, 4 high, 16 low                       d (q - 16); the same, with bit l of high on top
 *   MXFP4  e (1 byte), 16 low                      2^(e - 128) FP4_VALUES[q]; nibbles as in Q4_0
 *   Q4_K   d, dmin, 12 of scales, 128 low          d scale[g] q - dmin min[g]; nibble g % 2 of
 *                                                  low[32 (g / 2) + l]
 *   Q5_K   d, dmin, 12 of scales, 32 high, 128 low the same, with bit g of high[l] on top
 *   Q6_K   128 low, 64 high, 16 int8 scales, d     d scale[2 g + l / 16] (q - 32); nibble g / 2 % 2
 *                                                  of low[64 (g / 4) + 32 (g % 2) + l], under pair
 *                                                  g % 4 of the bits of high[32 (g / 4) + l]
 *
 * A panel has PANEL_ROWS rows on every backend, so that a matrix unit and the cores read the same
 * handle, and it is as large as their bytes. It holds one block of all the rows, then the next.
 * Each field (d, dmin, e, a byte of scales, or four bytes of the rest) stands once for each row, in
 * turn: the one at `offset` in ggml's block is at PANEL_ROWS * offset + row * its size. Only Q5_0's
 * high bits are reordered: that of weight l is bit l / 4 of byte l % 4. A last panel repeats its
 * last row. */
#pragma once
#include "base/type.h"

enum { PANEL_ROWS = 16, GROUP_WEIGHTS = 32 };

/* Offsets in ggml's block. */
struct block_layout {
    short factor, halves; /* e, or so many fp16: d, then dmin */
    short low, high;
    short scales, scale_bytes;
};

static const struct block_layout LAYOUTS[FORMAT_COUNT] = {
    [TYPE_Q4_0] = {0, 1, .low = 2},
    [TYPE_Q5_0] = {0, 1, .low = 6, .high = 2},
    [TYPE_Q8_0] = {0, 1, .low = 2},
    [TYPE_Q4_K] = {0, 2, .low = 16, .scales = 4, .scale_bytes = 12},
    [TYPE_Q5_K] = {0, 2, .low = 48, .high = 16, .scales = 4, .scale_bytes = 12},
    [TYPE_Q6_K] = {208, 1, .low = 0, .high = 128, .scales = 192, .scale_bytes = 16},
    [TYPE_MXFP4] = {0, 0, .low = 1},
};

INLINE ptrdiff_t field_size(const struct block_layout *layout, ptrdiff_t at)
{
    if (at >= layout->scales && at < layout->scales + layout->scale_bytes) return 1;
    if (at == layout->factor) return layout->halves ? 2 : 1;
    return at == layout->factor + 2 && layout->halves == 2 ? 2 : 4;
}

/* Twice the values of the E2M1 format. */
static const int8_t FP4_VALUES[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};

/* A block of TYPE_X8: a value is its integer, which is never -128, times the scale. */
struct x8 {
    float scale;
    int8_t values[GROUP_WEIGHTS];
};
