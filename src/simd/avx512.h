/* Part of simd.h. */
#pragma once

#if IS_DOUBLE
#define AVX512(name) _mm512_##name##_pd
#define AVX512_MOVE "vmovupd"
typedef __mmask8 vec_part;
INLINE vec vec_widen(vec_floats v) { return _mm512_cvtps_pd(v); }
#else
#define AVX512(name) _mm512_##name##_ps
#define AVX512_MOVE "vmovups"
typedef __mmask16 vec_part;
#endif

INLINE vec vec_fma(vec a, vec b, vec c) { return AVX512(fmadd)(a, b, c); }
INLINE vec vec_max(vec a, vec b) { return AVX512(max)(a, b); }
INLINE vec vec_sqrt(vec v) { return AVX512(sqrt)(v); }
INLINE vec vec_fma_part(vec a, vec b, vec c, vec_part part)
{
    return AVX512(mask3_fmadd)(a, b, c, part);
}
INLINE bool vec_any(vec_mask mask) { return _mm512_movepi32_mask((__m512i)mask) != 0; }
INLINE int vec_first_lane(vec_mask mask)
{
    return __builtin_ctz(_mm512_movepi32_mask((__m512i)mask)) >> IS_DOUBLE;
}
INLINE vec_part vec_part_of(ptrdiff_t n) { return (vec_part)((1U << n) - 1); }

/* As narrow a store as will do: a load waits for any masked store whose whole width it overlaps.
 * From the intrinsics GCC 12 makes vextractf32x4, which faults in the lanes that it skips. */
INLINE void vec_store_part(real *p, vec v, vec_part part)
{
    vec_unaligned *const whole = (vec_unaligned *)p;
    if (part >> LANES / 4 == 0)
        __asm__(AVX512_MOVE " %x1, %0%{%2%}" : "+m"(*whole) : "v"(v), "Yk"(part));
    else if (part >> LANES / 2 == 0)
        __asm__(AVX512_MOVE " %t1, %0%{%2%}" : "+m"(*whole) : "v"(v), "Yk"(part));
    else
        AVX512(mask_storeu)(p, part, v);
}

/* A masked load waits for earlier stores even to the lanes that it skips. */
INLINE vec vec_load_padded(const real *p, vec_part part)
{
    if (__builtin_constant_p(part) && part == vec_part_of(LANES / 4))
        return (vec)_mm512_zextps128_ps512(_mm_loadu_ps((const float *)p));
    if (__builtin_constant_p(part) && part == vec_part_of(LANES / 2))
        return (vec)_mm512_zextps256_ps512(_mm256_loadu_ps((const float *)p));
    return AVX512(maskz_loadu)(part, p);
}

INLINE vec vec_load_part(const real *p, vec_part part)
{
    return AVX512(mask_loadu)(vec_splat(*p), part, p);
}

INLINE vec vec_load_last(const real *p, ptrdiff_t n)
{
    return AVX512(maskz_loadu)((vec_part)~vec_part_of(LANES - n), p - (LANES - n));
}

INLINE vec vec_load_segments(const real *const p[SEGMENTS])
{
    __m512 v = _mm512_castps128_ps512(_mm_loadu_ps((const float *)p[0]));
    v = _mm512_insertf32x4(v, _mm_loadu_ps((const float *)p[1]), 1);
    v = _mm512_insertf32x4(v, _mm_loadu_ps((const float *)p[2]), 2);
    return (vec)_mm512_insertf32x4(v, _mm_loadu_ps((const float *)p[3]), 3);
}

INLINE vec vec_repeat_segment(const real *p)
{
    return (vec)_mm512_broadcast_f32x4(_mm_loadu_ps((const float *)p));
}

INLINE vec vec_repeat_half(const real *p)
{
    return (vec)_mm512_broadcast_f32x8(_mm256_loadu_ps((const float *)p));
}
