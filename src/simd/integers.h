/* Vectors of 32-bit integers, and the instructions that sum products of narrower values into their
 * lanes. For a file whose `real` is float.
 *
 *   add_short_products(s, a, b)  two products of int16 to a lane; the values must fit int8
 *   add_byte_products(s, a, b)   with HAS_BYTE_DOT: four products of int8 to a lane. Each value of
 *                                a comes with BYTE_EXCESS added
 *   add_byte_matrices(s, a, b)   with HAS_MATRIX_MULTIPLY: a and b each hold two rows of 8 bytes,
 * and add_bf16_matrices(s, a, b)   s their 2 x 2 dot products, a row of b after the other */
#pragma once
#include "simd/simd.h"

#if USES_AVX
#include <immintrin.h> /* of which simd.h may have taken only parts */
#endif

typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words_unaligned __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef int16_t shorts __attribute__((vector_size(VECTOR_BYTES)));

#if defined(ISA_IS_AVX512) && !MOPA_PORTABLE_AVX512
#define X86(name) _mm512_##name
typedef __m512i x86_vector;
#define LOAD_HALF(p) _mm256_loadu_si256(p)
#define STORE_HALF _mm256_storeu_si256
#elif defined(ISA_IS_AVX2)
#define X86(name) _mm256_##name
typedef __m256i x86_vector;
#define LOAD_HALF(p) _mm_loadu_si128(p)
#define STORE_HALF _mm_storeu_si128
#endif

INLINE words load_words(const void *p) { return *(const words_unaligned *)p; }

/* Word `index` from p, in every lane. The whole vector that holds it must be readable. */
INLINE words splat_word(const char *p, int index)
{
#if defined(ISA_IS_NEON) /* which multiplies by a lane */
    words lanes = load_words(p + index / LANES * VECTOR_BYTES);
    __asm__("" : "+w"(lanes)); /* or clang loads each lane alone */
    return (words){0} + lanes[index % LANES];
#else
    uint32_t lane;
    __builtin_memcpy(&lane, p + index * (int)sizeof lane, sizeof lane);
    return (words){0} + lane;
#endif
}

INLINE words load_bytes_as_shorts(const void *p)
{
#if defined(X86)
    return (words)X86(cvtepi8_epi16)(LOAD_HALF(p));
#elif defined(ISA_IS_SSE2)
    const __m128i bytes = _mm_loadl_epi64(p);
    return (words)_mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
#else
    int8_t __attribute__((vector_size(VECTOR_BYTES / 2))) bytes;
    __builtin_memcpy(&bytes, p, sizeof bytes);
    return (words) __builtin_convertvector(bytes, shorts);
#endif
}

INLINE words add_short_products(words sums, words a, words b)
{
#if defined(X86)
    /* Left to itself, the compiler regroups the additions, moves the sums about and spills. */
    const x86_vector products = X86(madd_epi16)((x86_vector)a, (x86_vector)b);
    __asm__("vpaddd %1, %0, %0" : "+v"(sums) : "v"(products));
    return sums;
#elif defined(ISA_IS_SSE2)
    sums += (words)_mm_madd_epi16((__m128i)a, (__m128i)b);
    __asm__("" : "+x"(sums));
    return sums;
#elif defined(ISA_IS_NEON)
    return (words)vpadalq_s16((int32x4_t)sums, (int16x8_t)((shorts)a * (shorts)b));
#else
    const words products = (words)((shorts)a * (shorts)b);
    return sums + (words)((vec_mask)products >> 16) + (words)((vec_mask)(products << 16) >> 16);
#endif
}

#if defined(ISA_IS_NEON_MMLA)
#define HAS_MATRIX_MULTIPLY 1
/* Macros, since a file is compiled for only one of the two extensions. */
#define add_byte_matrices(s, a, b)                                                                 \
    (words) vmmlaq_s32((int32x4_t)(s), (int8x16_t)(b), (int8x16_t)(a))
#define add_bf16_matrices(s, a, b)                                                                 \
    (words) vbfmmlaq_f32((float32x4_t)(s), vreinterpretq_bf16_u32((uint32x4_t)(b)),                \
                         vreinterpretq_bf16_u32((uint32x4_t)(a)))
#endif

#if defined(ISA_IS_NEON_DOT)
#define HAS_BYTE_DOT 1
#define BYTE_EXCESS 0
INLINE words add_byte_products(words sums, words a, words b)
{
    return (words)vdotq_s32((int32x4_t)sums, (int8x16_t)a, (int8x16_t)b);
}

#elif defined(ISA_IS_AVX512_VNNI)
#define HAS_BYTE_DOT 1
#define BYTE_EXCESS 128 /* VPDPBUSD multiplies unsigned bytes by signed ones, and wraps */
INLINE words add_byte_products(words sums, words a, words b)
{
#if MOPA_PORTABLE_AVX512
    for (int shift = 0; shift < 32; shift += 8)
        sums += (a >> shift & 255) * (((b >> shift & 255) ^ 128) - 128);
    return sums;
#else
    return (words)_mm512_dpbusd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#endif
}
#endif
