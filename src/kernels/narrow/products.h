/* What the micro-kernel multiplies each narrow format with.
 *
 *   GROUP_BYTES            of a row, which one lane multiplies and sums
 *   PAIRS                  a vector holds two rows or two columns, and its sums are 2 x 2
 *   EXCESS                 is added to each value of A, for an instruction that wants it unsigned
 *   load_a(p)              a group from each of a vector's rows
 *   add_products(s, a, b)  b holds one column's group in every lane, or a pair of columns
 *   pack_b(to, from)       a step of a column
 *
 * With groups of 2 bytes no instruction takes the format. A is then widened as it is loaded, and B,
 * which is loaded more often for its size, as it is packed. */
#pragma once
#include "kernels/narrow/format.h"
#include "simd/halves.h"

#if defined(HAS_MATRIX_MULTIPLY)
#define GROUP_BYTES 8
#define load_a load_words
#if IS_I8
#define add_products add_byte_matrices
#else
#define add_products add_bf16_matrices
#endif

#elif defined(HAS_BYTE_DOT)
#define GROUP_BYTES 4
#define EXCESS BYTE_EXCESS
#define load_a(p) (load_words(p) ^ EXCESS * 0x01010101U)
#define add_products add_byte_products

#elif IS_I8 /* AVX2's products of bytes are no faster once they are kept from saturating */
#define GROUP_BYTES 2
#define load_a load_bytes_as_shorts
#define add_products add_short_products

#else
#define GROUP_BYTES 2
#define load_a(p) (words)(IS_F16 ? vec_load_f16(p) : vec_load_bf16(p))
#define add_products(s, a, b) (words) vec_fma((vec)(a), (vec)(b), (vec)(s))
#endif

#define WIDENS (GROUP_BYTES == 2)
#define PAIRS (GROUP_BYTES == 8)
#ifndef EXCESS
#define EXCESS 0
#endif

INLINE void pack_b(void *restrict to, const narrow *restrict from)
{
#if !WIDENS
    memcpy(to, from, STEP_BYTES);
#elif IS_F16
    widen_eight_f16(to, from);
#elif IS_BF16
    ROLLED
    for (int l = 0; l < STEP; l++) ((float *)to)[l] = from_bf16(from[l]);
#else
    ROLLED
    for (int l = 0; l < STEP; l++) ((int16_t *)to)[l] = (int16_t)from[l];
#endif
}
