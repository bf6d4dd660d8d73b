/* Conversions between vectors of floats and 16-bit values, as in base/float16.h. */
#pragma once
#include "base/float16.h"
#include "simd/integers.h"

INLINE words load_halves_as_words(const void *p)
{
#if defined(X86)
    return (words)X86(cvtepu16_epi32)(LOAD_HALF(p));
#else
    uint16_t __attribute__((vector_size(VECTOR_BYTES / 2))) halves;
    __builtin_memcpy(&halves, p, sizeof halves);
    return __builtin_convertvector(halves, words);
#endif
}

INLINE vec vec_load_bf16(const void *p)
{
#if defined(ISA_IS_NEON)
    return (vec)vshll_n_u16(vld1_u16(p), 16);
#else
    return (vec)(load_halves_as_words(p) << 16);
#endif
}

INLINE vec vec_load_f16(const void *p)
{
#if defined(X86)
    return X86(cvtph_ps)(LOAD_HALF(p));
#elif defined(ISA_IS_NEON)
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(p)));
#else
    const words x = load_halves_as_words(p);
    const vec_mask magnitude = (vec_mask)x & 0x7fff;
    const vec_mask normal = (magnitude << 13) + REBIAS + ((magnitude >= F16_INFINITY) & REBIAS);
    const vec subnormal = __builtin_convertvector(magnitude, vec) * 0x1p-24F;
    return (vec)((words)vec_select(magnitude < F16_NORMAL, subnormal, (vec)normal) | (x & 0x8000)
                                                                                         << 16);
#endif
}

/* Eight values, whatever the width of a vector. */
INLINE void widen_eight_f16(float *restrict to, const uint16_t *restrict from)
{
#if defined(X86)
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128((const void *)from)));
#elif defined(ISA_IS_NEON)
    vec_store(to, vec_load_f16(from));
    vec_store(to + 4, vec_load_f16(from + 4));
#else
    ROLLED
    for (int l = 0; l < 8; l++) to[l] = from_f16(from[l]);
#endif
}

INLINE void vec_store_f16(uint16_t *p, vec v)
{
#if defined(X86)
    STORE_HALF((void *)p, X86(cvtps_ph)(v, _MM_FROUND_TO_NEAREST_INT));
#elif defined(ISA_IS_NEON)
    vst1_u16(p, vreinterpret_u16_f16(vcvt_f16_f32(v)));
#else
    ROLLED
    for (int l = 0; l < LANES; l++) p[l] = to_f16(v[l]);
#endif
}
