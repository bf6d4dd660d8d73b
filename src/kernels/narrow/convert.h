/* Rows of floats into a narrow format, and 16-bit values back. */
#pragma once
#include <float.h>

#include "kernels/narrow/format.h"
#include "kernels/narrow/rounding.h"
#include "simd/simd.h"

#if IS_F16 && defined(__F16C__)
#include <immintrin.h>
#endif

INLINE float widened(narrow x)
{
#if IS_I8
    return x;
#elif IS_BF16
    return from_bf16(x);
#elif defined(ISA_IS_NEON)
    return vcvt_f32_f16(vreinterpret_f16_u16(vdup_n_u16(x)))[0];
#else
    return from_f16(x);
#endif
}

#if IS_I8
typedef int16_t wide;
#else
typedef float wide;
#endif

INLINE void widen_step(wide *restrict to, const narrow *restrict from)
{
#if IS_F16 && defined(__F16C__)
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128((const void *)from)));
#elif IS_F16 && defined(ISA_IS_NEON)
    const float16x8_t halves = vreinterpretq_f16_u16(vld1q_u16(from));
    vst1q_f32(to, vcvt_f32_f16(vget_low_f16(halves)));
    vst1q_f32(to + 4, vcvt_high_f32_f16(halves));
#else
    ROLLED
    for (int l = 0; l < STEP; l++) to[l] = IS_I8 ? (wide)from[l] : (wide)widened(from[l]);
#endif
}

/* The bits of magnitudes are in the order of their values, with NaNs last. */
static float scale_of(const float *row, ptrdiff_t count)
{
    int32_t most = 0;
    for (ptrdiff_t l = 0; l < count; l++) {
        const int32_t magnitude = (int32_t)(bits_of(row[l]) & MAGNITUDE_BITS);
        most = magnitude > most ? magnitude : most;
    }
    if (most >= INFINITY_BITS) return __builtin_nanf("");
    if (most == 0) return 1;
    const float largest = float_of((uint32_t)most);
    /* A subnormal scale would be coarse, or be flushed to zero. */
    return largest > 127 * FLT_MIN ? largest / 127 : FLT_MIN;
}

static void quantise(void *restrict memory, const float *restrict from, ptrdiff_t count, float scale)
{
    narrow *to = memory;
    ptrdiff_t l = 0;
#if IS_I8
    const float rounder = 0x1.8p23F; /* its last place is 1 */
    if (__builtin_isnan(scale)) {
        memset(to, 0, (size_t)count);
        return;
    }
    for (; l < count; l++) {
        /* Only a directed rounding mode can pass 127. */
        const int16_t whole = (int16_t)bits_of(from[l] / scale + rounder);
        const int16_t capped = (int16_t)(whole > 127 ? 127 : whole);
        to[l] = (narrow)(capped < -127 ? -127 : capped);
    }
#else
    (void)scale;
#if IS_F16 && defined(__F16C__)
    for (; l + 8 <= count; l += 8)
        _mm_storeu_si128((void *)(to + l),
                         _mm256_cvtps_ph(_mm256_loadu_ps(from + l), _MM_FROUND_TO_NEAREST_INT));
#elif IS_F16 && defined(ISA_IS_NEON)
    for (; l + 4 <= count; l += 4)
        vst1_u16(to + l, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(from + l))));
#endif
    for (; l < count; l++) to[l] = IS_F16 ? to_f16(from[l]) : to_bf16(from[l]);
#endif
}
