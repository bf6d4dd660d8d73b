/* Vectors of bytes, four to a lane of 32 bits, and their dot products. For a file whose `real` is
 * float. */
#pragma once
#include <stdbool.h>

#include "simd/integers.h"

typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES)));

#if !defined(HAS_BYTE_DOT)
#define BYTE_EXCESS 0
#endif

INLINE bytes load_bytes(const void *p) { return (bytes)load_words(p); }

typedef uint8_t sixteen __attribute__((vector_size(16)));

/* LANES bytes from `first` on, which is a multiple of that, each in a lane. */
INLINE words widen_bytes(sixteen x, int first)
{
#if defined(X86)
    const __m128i low = first ? _mm_unpackhi_epi64((__m128i)x, (__m128i)x) : (__m128i)x;
    return (words)X86(cvtepu8_epi32)(low);
#elif defined(ISA_IS_NEON) /* an index out of range gives 0 */
    return (words)vqtbl1q_u8(x, (uint8x16_t)((words){0, 1, 2, 3} + (0xffffff00 + (unsigned)first)));
#else
    uint8_t __attribute__((vector_size(LANES))) few;
    __builtin_memcpy(&few, (const char *)&x + first, sizeof few);
    return __builtin_convertvector(few, words);
#endif
}

#define HAS_NIBBLE_INSERT USES_NEON /* this is one instruction */
INLINE bytes insert_high_nibbles(bytes low, bytes high)
{
#if USES_NEON
    return (bytes)vsliq_n_u8((uint8x16_t)low, (uint8x16_t)high, 4);
#else
    return (low & 15) | high << 4;
#endif
}

/* The indices are under 16. */
INLINE bytes look_up(const int8_t table[16], bytes indices)
{
#if defined(X86)
    const vec repeated = vec_repeat_segment((const void *)table);
    return (bytes)X86(shuffle_epi8)((x86_vector)repeated, (x86_vector)indices);
#elif defined(ISA_IS_NEON)
    return (bytes)vqtbl1q_s8(vld1q_s8(table), (uint8x16_t)indices);
#else
    ROLLED
    for (int i = 0; i < VECTOR_BYTES; i++) indices[i] = (uint8_t)table[indices[i]];
    return indices;
#endif
}

/* Two products to each 16-bit lane. b is never -128, and a is under 128 unless it is signed. */
INLINE shorts pair_products(bytes a, words b, bool is_signed)
{
#if defined(X86) && LANES == 16
    if (is_signed) {
        const __mmask64 negative = _mm512_movepi8_mask((__m512i)a);
        b = (words)_mm512_mask_sub_epi8((__m512i)b, negative, _mm512_setzero_si512(), (__m512i)b);
    }
#elif defined(X86)
    if (is_signed) b = (words)_mm256_sign_epi8((__m256i)b, (__m256i)a);
#endif
#if defined(X86) /* VPMADDUBSW takes a unsigned */
    const x86_vector sizes = is_signed ? X86(abs_epi8)((x86_vector)a) : (x86_vector)a;
    return (shorts)X86(maddubs_epi16)(sizes, (x86_vector)b);
#else
    typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES)));
    const shorts even = is_signed ? (shorts)((halves)a << 8) >> 8 : (shorts)a & 255;
    return even * ((shorts)((halves)b << 8) >> 8) + ((shorts)a >> 8) * ((shorts)b >> 8);
#endif
}

/* How many vectors add_dots() takes at most: as many as 16 bits can sum, where it uses those. */
#if defined(HAS_BYTE_DOT)
#define DOT_RUN(most) 1
#else
#define DOT_RUN(most) ((most) < 16 ? 8 : (most) < 32 ? 4 : (most) < 64 ? 2 : 1)
#endif

/* Adds to each lane the products of its bytes in DOT_RUN(most) vectors of a and of b. Those of b
 * are from -127 to 127. Those of a are from 0 to `most`, or if that is 255 any int8 plus
 * BYTE_EXCESS. */
INLINE words add_dots(words sums, const bytes *a, const words *b, const int most)
{
#if defined(HAS_BYTE_DOT)
    (void)most;
    return add_byte_products(sums, (words)*a, *b);
#else
    shorts pairs = pair_products(*a, *b, most == 255);
    const int run = DOT_RUN(most);
    UNROLLED
    for (int i = 1; i < run; i++) pairs += pair_products(a[i], b[i], false);
    return add_short_products(sums, (words)pairs, (words)((shorts){0} + 1));
#endif
}
