/* Part of simd.h. */
#pragma once

#if IS_DOUBLE
#define AVX(name) _mm256_##name##_pd
INLINE vec vec_widen(vec_floats v) { return _mm256_cvtps_pd(v); }
#else
#define AVX(name) _mm256_##name##_ps
#endif

typedef struct {
    __m256i mask;
    ptrdiff_t bytes;
} vec_part;

INLINE vec vec_fma(vec a, vec b, vec c) { return AVX(fmadd)(a, b, c); }
INLINE vec vec_max(vec a, vec b) { return AVX(max)(a, b); }
INLINE vec vec_sqrt(vec v) { return AVX(sqrt)(v); }
INLINE bool vec_any(vec_mask mask) { return AVX(movemask)((vec)mask) != 0; }
INLINE int vec_first_lane(vec_mask mask)
{
    return __builtin_ctz((unsigned)AVX(movemask)((vec)mask));
}

INLINE vec_part vec_part_of(ptrdiff_t n)
{
    const ptrdiff_t bytes = n * (ptrdiff_t)sizeof(real);
    const __m256i offsets = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    return (vec_part){_mm256_cmpgt_epi32(_mm256_set1_epi32((int)bytes), offsets), bytes};
}

INLINE vec vec_load_padded(const real *p, vec_part part)
{
    if (__builtin_constant_p(part.bytes) && part.bytes == 16)
        return (vec)_mm256_zextps128_ps256(_mm_loadu_ps((const float *)p));
    return AVX(maskload)(p, part.mask);
}

INLINE vec vec_load_part(const real *p, vec_part part)
{
    const real last = *(const real *)(const void *)((const char *)p + part.bytes - sizeof(real));
    return AVX(blendv)(vec_splat(last), vec_load_padded(p, part), (vec)part.mask);
}

INLINE vec vec_load_last(const real *p, ptrdiff_t n)
{
    return AVX(maskload)(p - (LANES - n), ~vec_part_of(LANES - n).mask);
}

/* In pieces, since a masked store is microcoded on AMD before Zen 4. */
INLINE void vec_store_part(real *p, vec v, vec_part part)
{
    char *to = (char *)p;
    __m128 rest = _mm256_castps256_ps128((__m256)v);
    if (part.bytes & 16) {
        _mm_storeu_ps((float *)(void *)to, rest);
        rest = _mm256_extractf128_ps((__m256)v, 1);
        to += 16;
    }
    if (part.bytes & 8) {
        __builtin_memcpy(to, &rest, 8);
        rest = _mm_movehl_ps(rest, rest);
    }
    if (!IS_DOUBLE && part.bytes & 4) __builtin_memcpy(to + (part.bytes & 8), &rest, 4);
}

INLINE vec vec_load_segments(const real *const p[SEGMENTS])
{
    const __m256 low = _mm256_castps128_ps256(_mm_loadu_ps((const float *)p[0]));
    return (vec)_mm256_insertf128_ps(low, _mm_loadu_ps((const float *)p[1]), 1);
}

INLINE vec vec_repeat_segment(const real *p)
{
    return (vec)_mm256_broadcast_ps((const __m128 *)(const void *)p);
}
