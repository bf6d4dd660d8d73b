/* Part of simd.h: instruction sets without masks (NEON, SSE2) and portable C, at any width. */
#pragma once
#include "base/index.h"

#if USES_NEON
#include <arm_neon.h>
#elif USES_SSE2
#include <emmintrin.h>
#endif

INLINE vec vec_fma(vec a, vec b, vec c)
{
#if USES_NEON && IS_DOUBLE
    return vfmaq_f64(c, a, b);
#elif USES_NEON
    return vfmaq_f32(c, a, b);
#else
    return a * b + c;
#endif
}

INLINE vec vec_max(vec a, vec b)
{
#if USES_SSE2 && IS_DOUBLE
    return _mm_max_pd(a, b);
#elif USES_SSE2
    return _mm_max_ps(a, b);
#else
    const vec_mask greater = a > b;
    return (vec)(((vec_mask)a & greater) | ((vec_mask)b & ~greater));
#endif
}

INLINE vec vec_sqrt(vec v)
{
#if USES_NEON && IS_DOUBLE
    return vsqrtq_f64(v);
#elif USES_NEON
    return vsqrtq_f32(v);
#elif USES_SSE2 && IS_DOUBLE
    return _mm_sqrt_pd(v);
#elif USES_SSE2
    return _mm_sqrt_ps(v);
#else
    for (int i = 0; i < LANES; i++) v[i] = (real)__builtin_sqrt((double)v[i]);
    return v;
#endif
}

INLINE bool vec_any(vec_mask mask)
{
#if USES_NEON
    return vmaxvq_u32((uint32x4_t)mask) != 0;
#elif USES_SSE2
    return _mm_movemask_ps((__m128)mask) != 0;
#else
    bool any = false;
    for (int i = 0; i < LANES; i++) any |= mask[i] != 0;
    return any;
#endif
}

INLINE int vec_first_lane(vec_mask mask)
{
    int lane = 0;
    while (lane < LANES - 1 && !mask[lane]) lane++;
    return lane;
}

#if IS_DOUBLE && USES_NEON /* where GCC 12 would convert lane by lane */
INLINE vec vec_widen(vec_floats v) { return vcvt_f64_f32(v); }
#elif IS_DOUBLE
INLINE vec vec_widen(vec_floats v) { return __builtin_convertvector(v, vec); }
#endif

/* Lane-by-lane code is short enough to inline only for one segment. */
#if SEGMENTS == 1
#define BY_LANE INLINE
#else
#define BY_LANE static NOINLINE __attribute__((unused))
#endif

typedef ptrdiff_t vec_part; /* the last lane in use */

INLINE vec_part vec_part_of(ptrdiff_t n) { return LANES == 2 ? 0 : n - 1; }

/* No branches: spare lanes use the address of the last lane in use. */
INLINE ptrdiff_t lane_or_last(ptrdiff_t lane, vec_part last)
{
    return lane == 0 ? 0 : lane >= LANES - 2 ? last : min(lane, last);
}

BY_LANE vec vec_load_part(const real *p, vec_part last)
{
#define LANE_OR_LAST(i) p[lane_or_last(i, last)]
    return vec_pin((vec){EACH_LANE(LANE_OR_LAST)});
}

BY_LANE vec vec_load_padded(const real *p, vec_part last)
{
#define LANE_OR_ZERO(i) ((i) <= last ? p[i] : 0)
    return (vec){EACH_LANE(LANE_OR_ZERO)};
}

BY_LANE vec vec_load_last(const real *p, ptrdiff_t n)
{
#define ZERO_OR_LANE(i) ((i) + n < LANES ? 0 : p[(i) + n - LANES])
    return (vec){EACH_LANE(ZERO_OR_LANE)};
}

BY_LANE void vec_store_part(real *p, vec v, vec_part last)
{
    UNROLLED
    for (int i = LANES - 2; i >= 0; i--) p[lane_or_last(i, last)] = v[i];
}

BY_LANE vec vec_load_segments(const real *const p[SEGMENTS])
{
#define SEGMENT_LANE(i) p[(i) / SEGMENT_LANES][(i) % SEGMENT_LANES]
    return SEGMENTS == 1 ? vec_load(p[0]) : (vec){EACH_LANE(SEGMENT_LANE)};
}

INLINE vec vec_repeat_segment(const real *p)
{
    return vec_load_segments((const real *[4]){p, p, p, p});
}
