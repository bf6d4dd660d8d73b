/* Vectors of `real`, for a file that CMake compiles per type and instruction set. Arithmetic,
 * comparison and v[lane] are the compilers' own operators. What is named vec_ counts lanes;
 * access.h and arithmetic.h count elements, real or complex. A header per instruction set defines:
 *
 *   vec_fma(a, b, c)           a * b + c, fused if HAS_FMA
 *   vec_max(a, b)              b where a is NaN; b must not be
 *   vec_sqrt(v)
 *   vec_any(mask)              whether a comparison held in any lane
 *   vec_first_lane(mask)       the first in which it held; there must be one
 *   vec_part_of(n)             the first n lanes, 0 < n < LANES, for the three below
 *   vec_load_part(p, part)     spare lanes repeat a loaded one, so they raise no flag of their own;
 *                              the last, as in transpose.h, unless HAS_FMA_PART
 *   vec_load_padded(p, part)   spare lanes are zero
 *   vec_store_part(p, v, part)
 *   vec_load_last(p, n)        n reals into the last lanes, 0 < n < LANES; the others are zero
 *   vec_load_segments(p)       a segment, which is 16 bytes, from each of SEGMENTS addresses
 *   vec_repeat_segment(p)      the same one in all
 *   vec_widen(floats)          in double precision only */
#pragma once
#include <stdint.h>

#include "base/real.h"

#if defined(ISA_IS_AVX512)
#define VECTOR_BYTES 64
#elif defined(ISA_IS_AVX2)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#if defined(ISA_IS_NEON)
#define USES_NEON 1
#else
#define USES_NEON 0
#endif
#if defined(ISA_IS_SSE2)
#define USES_SSE2 1
#else
#define USES_SSE2 0
#endif
#define USES_AVX (VECTOR_BYTES > 16 && !(VECTOR_BYTES == 64 && MOPA_PORTABLE_AVX512))

/* What kernels ask about, in place of the instruction set's name. */
#define REGISTERS (USES_NEON || VECTOR_BYTES == 64 ? 32 : 16)
#define HAS_FMA (USES_NEON || USES_AVX)
#define HAS_FMA_PART (USES_AVX && VECTOR_BYTES == 64) /* vec_fma_part() skips the spare lanes */
#define HAS_LANE_FMA USES_NEON                        /* a factor may be one lane of a vector */
#define HAS_PAIRED_ACCESS USES_NEON                   /* a load or store can move two vectors */
#define HAS_BROADCAST_LOAD (!USES_SSE2)

/* The variant with vectors half as wide, which does better where most lanes would be spare. */
#if USES_AVX && VECTOR_BYTES == 64
#define NARROWER(name) TYPED(name##_avx2)
#elif USES_AVX
#define NARROWER(name) TYPED(name##_sse2)
#endif

#define LANES (VECTOR_BYTES / (4 + 4 * IS_DOUBLE))
#define SEGMENTS (VECTOR_BYTES / 16)
#define SEGMENT_LANES (LANES / SEGMENTS)

typedef real vec __attribute__((vector_size(VECTOR_BYTES)));
typedef real vec_unaligned __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
#if IS_DOUBLE
typedef int64_t vec_mask __attribute__((vector_size(VECTOR_BYTES)));
#else
typedef int32_t vec_mask __attribute__((vector_size(VECTOR_BYTES)));
#endif

typedef float vec_floats __attribute__((vector_size(4 * LANES)));

#define LANES_2(F, i) F(i), F((i) + 1)
#define LANES_4(F, i) LANES_2(F, i), LANES_2(F, (i) + 2)
#define LANES_8(F, i) LANES_4(F, i), LANES_4(F, (i) + 4)
#define LANES_16(F, i) LANES_8(F, i), LANES_8(F, (i) + 8)
#if LANES == 2
#define EACH_LANE(F) LANES_2(F, 0)
#elif LANES == 4
#define EACH_LANE(F) LANES_4(F, 0)
#elif LANES == 8
#define EACH_LANE(F) LANES_8(F, 0)
#else
#define EACH_LANE(F) LANES_16(F, 0)
#endif

/* Lane i of the result is lane INDEX(i) of a followed by b. */
#if defined(__clang__)
#define VEC_SHUFFLE(a, b, INDEX) __builtin_shufflevector(a, b, EACH_LANE(INDEX))
#else
#define VEC_SHUFFLE(a, b, INDEX) __builtin_shuffle(a, b, (vec_mask){EACH_LANE(INDEX)})
#endif

INLINE vec vec_zero(void) { return (vec){0}; }
INLINE vec vec_load(const real *p) { return *(const vec_unaligned *)p; }
INLINE void vec_store(real *p, vec v) { *(vec_unaligned *)p = v; }

INLINE vec vec_splat(real x)
{
#define THE_SCALAR(i) x
    return (vec){EACH_LANE(THE_SCALAR)};
}

#if USES_AVX
#define VEC_REGISTER "+v"
#elif SEGMENTS == 1 && defined(__x86_64__)
#define VEC_REGISTER "+x"
#elif SEGMENTS == 1 && defined(__aarch64__)
#define VEC_REGISTER "+w"
#endif

/* Makes the compiler hold all of v in a register. Otherwise GCC loads it again for each use, and
 * clang loads lanes singly, or leaves anything in those never stored, which could raise a flag. */
INLINE vec vec_pin(vec v)
{
#if defined(VEC_REGISTER)
    __asm__("" : VEC_REGISTER(v));
#endif
    return v;
}

/* Keeps the compiler from moving arithmetic on v across this point. */
INLINE vec vec_fence(vec v)
{
#if defined(VEC_REGISTER)
    __asm__ volatile("" : VEC_REGISTER(v));
#elif defined(__clang__)
    __asm__ volatile("" : "+m"(v));
#endif
    return v;
}

/* Two thirds of GCC's time on a small file would go to the extensions that <immintrin.h> declares
 * and Mopa does not use. Its parts only check for its guard. */
#if USES_AVX && !defined(__clang__) && __GNUC__ <= 15 && !defined(_IMMINTRIN_H_INCLUDED)
#include <smmintrin.h>
#define _IMMINTRIN_H_INCLUDED
#include <avxintrin.h>

#include <avx2intrin.h>
#include <fmaintrin.h>
#if VECTOR_BYTES == 64
#include <avx512fintrin.h>

#include <avx512dqintrin.h>
#endif
#undef _IMMINTRIN_H_INCLUDED
#elif USES_AVX
#include <immintrin.h>
#endif

#if USES_AVX && VECTOR_BYTES == 64
#include "simd/avx512.h"
#elif USES_AVX
#include "simd/avx2.h"
#else
#include "simd/unmasked.h"
#endif

INLINE vec vec_keep(vec v, vec_mask where) { return (vec)((vec_mask)v & where); }

INLINE vec vec_select(vec_mask where, vec yes, vec no)
{
    return (vec)(((vec_mask)yes & where) | ((vec_mask)no & ~where));
}

INLINE vec vec_abs(vec v) { return vec_keep(v, ~(vec_mask)vec_splat((real)-0.0)); }
INLINE vec vec_negative_abs(vec v) { return (vec)((vec_mask)v | (vec_mask)vec_splat((real)-0.0)); }

/* Negates the lanes in which `signs` has -0 and not 0, exactly and without a flag. */
INLINE vec vec_flip_signs(vec v, vec signs) { return (vec)((vec_mask)v ^ (vec_mask)signs); }

/* sum + v * v, but a magnitude up to `least` counts as 0, and a NaN or one above `most` as that. */
INLINE vec vec_add_squares(vec sum, vec v, real least, real most)
{
    v = vec_max(vec_negative_abs(v), vec_splat(-most));
    v = vec_keep(v, v < vec_splat(-least));
    return vec_fma(v, v, sum);
}

/* SSE2's shuffle of integers, unlike that of reals, does not destroy its source. */
INLINE vec vec_splat_lane(vec v, int lane)
{
#if USES_SSE2 && !defined(__clang__)
    typedef int32_t words __attribute__((vector_size(16)));
    const words first = IS_DOUBLE ? (words){0, 1, 0, 1} : (words){0};
    return (vec)__builtin_shuffle((words)v, first + lane * (1 + IS_DOUBLE));
#else
    return vec_splat(v[lane]);
#endif
}

INLINE vec vec_pairs(real even, real odd)
{
#define EVEN_OR_ODD(i) ((i) % 2 ? odd : even)
    return (vec){EACH_LANE(EVEN_OR_ODD)};
}

/* The pair of reals at p in the first two lanes. The others must not be used. */
INLINE vec vec_load_pair(const real *p)
{
#define PAIR_OR_ZERO(i) ((i) < 2 ? p[i] : 0)
    return (vec){EACH_LANE(PAIR_OR_ZERO)};
}

#define ACROSS_1(i) ((i) ^ 1)
#define ACROSS_2(i) (((i) ^ 2) % LANES)
#define ACROSS_4(i) (((i) ^ 4) % LANES)
#define ACROSS_8(i) (((i) ^ 8) % LANES)

/* (re, im) becomes (im, re). */
INLINE vec vec_swap_pairs(vec v) { return VEC_SHUFFLE(v, v, ACROSS_1); }

/* The sum of the even lanes, in each of them, and likewise of the odd ones. */
INLINE vec vec_sum_pairs(vec v)
{
    if (LANES > 8) v += VEC_SHUFFLE(v, v, ACROSS_8);
    if (LANES > 4) v += VEC_SHUFFLE(v, v, ACROSS_4);
    if (LANES > 2) v += VEC_SHUFFLE(v, v, ACROSS_2);
    return v;
}

INLINE real vec_sum(vec v)
{
    v = vec_sum_pairs(v);
    return v[0] + v[1];
}
