/* Vector primitives over `real`, for a file that CMake compiles per type and instruction set.
 * Arithmetic, comparison and v[lane] are the compilers' own vector operators. A header per
 * instruction set adds what those cannot say:
 *
 *   vec_fma(a, b, c)           a * b + c, fused where the instruction set can
 *   vec_any(mask)              whether a comparison held in any lane
 *   vec_max(a, b)              b where a is NaN; b must not be
 *   vec_part_of(n)             the first n lanes, 0 < n < LANES, for the three below
 *   vec_load_part(p, part)     spare lanes repeat a loaded one, so they raise no flag of their own;
 *                              the last, as in transpose.h, unless there is HAS_FMA_PART
 *   vec_load_padded(p, part)   spare lanes are zero
 *   vec_store_part(p, v, part)
 *   vec_load_last(p, n)        n reals into the last lanes, 0 < n < LANES; the others are zero
 *   vec_load_segments(p)       16 bytes from each of SEGMENTS addresses */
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

#if defined(ISA_IS_AVX512) || defined(ISA_IS_NEON)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

/* The variant with vectors half as wide, which does better where most lanes would be spare. */
#if defined(ISA_IS_AVX512) && !MOPA_PORTABLE_AVX512
#define NARROWER(name) TYPED(name##_avx2)
#elif defined(ISA_IS_AVX2)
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

#define LANES_2(F, i) F(i), F((i) + 1)
#define LANES_4(F, i) LANES_2(F, i), LANES_2(F, (i) + 2)
#define LANES_8(F, i) LANES_4(F, i), LANES_4(F, (i) + 4)
#define LANES_16(F, i) LANES_8(F, i), LANES_8(F, (i) + 8)
#if LANES == 2
#define EACH_LANE(F) LANES_2(F, 0)
#elif LANES == 4
#define EACH_LANE(F) LANES_4(F, 0)
#define EACH_PAIR(F) LANES_2(F, 0)
#elif LANES == 8
#define EACH_LANE(F) LANES_8(F, 0)
#define EACH_PAIR(F) LANES_4(F, 0)
#else
#define EACH_LANE(F) LANES_16(F, 0)
#define EACH_PAIR(F) LANES_8(F, 0)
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

/* clang leaves anything in a lane that is never stored, and that lane could then raise a flag. */
INLINE vec vec_keep_lanes(vec v)
{
#if defined(__clang__) && defined(__aarch64__)
    __asm__("" : "+w"(v));
#elif defined(__clang__) && defined(__x86_64__) && SEGMENTS == 1
    __asm__("" : "+x"(v));
#endif
    return v;
}

#if defined(ISA_IS_AVX512) && !MOPA_PORTABLE_AVX512
#include "simd/avx512.h"
#elif defined(ISA_IS_AVX2)
#include "simd/avx2.h"
#else
#include "simd/unmasked.h"
#endif

INLINE vec vec_select(vec_mask where, vec yes, vec no)
{
    return (vec)(((vec_mask)yes & where) | ((vec_mask)no & ~where));
}

INLINE vec vec_abs(vec v) { return (vec)((vec_mask)v & ~(vec_mask)vec_splat((real)-0.0)); }

/* The pair of reals at p in the first two lanes. The others must not be used. */
INLINE vec vec_load_pair(const real *p)
{
#define PAIR_OR_ZERO(i) ((i) < 2 ? p[i] : 0)
    return (vec){EACH_LANE(PAIR_OR_ZERO)};
}

/* n pairs, fewer than fill a vector. Spare pairs repeat the last, so they raise no flag of their
 * own.
 */
INLINE vec vec_load_pairs(const real *p, ptrdiff_t n)
{
#if IS_DOUBLE
    const real *const each[4] = {p + 2 * n - 2, p + 2 * n - 2, p + 2 * n - 2, p + 2 * n - 2};
    const vec last = vec_load_segments(each);
#else
    typedef double pairs __attribute__((vector_size(VECTOR_BYTES)));
    double pair;
    __builtin_memcpy(&pair, p + 2 * n - 2, sizeof pair);
#define THE_PAIR(i) pair
    const vec last = (vec)(pairs){EACH_PAIR(THE_PAIR)};
#endif
#define LANE_NUMBER(i) (i)
    if (LANES <= 4 || (__builtin_constant_p(n) && n == 1)) return vec_keep_lanes(last);
    return vec_select((vec_mask){EACH_LANE(LANE_NUMBER)} < (int)(2 * n),
                      vec_load_padded(p, vec_part_of(2 * n)), last);
}

/* (re, im) becomes (im, re). */
INLINE vec vec_swap_pairs(vec v)
{
#define NEIGHBOUR(i) ((i) ^ 1)
    return VEC_SHUFFLE(v, v, NEIGHBOUR);
}

INLINE real vec_sum(vec v)
{
#define ACROSS_8(i) (((i) ^ 8) % LANES)
#define ACROSS_4(i) (((i) ^ 4) % LANES)
#define ACROSS_2(i) (((i) ^ 2) % LANES)
    if (LANES > 8) v += VEC_SHUFFLE(v, v, ACROSS_8);
    if (LANES > 4) v += VEC_SHUFFLE(v, v, ACROSS_4);
    if (LANES > 2) v += VEC_SHUFFLE(v, v, ACROSS_2);
    return v[0] + v[1];
}

/* Transposes the square that each segment of the vectors makes. Shuffles that stay inside 16 bytes
 * are the cheap ones everywhere. */
INLINE void vec_transpose_segments(vec v[SEGMENT_LANES])
{
#define ZIP_LOW(i) ((i) - (i) % SEGMENT_LANES + (i) % SEGMENT_LANES / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + SEGMENT_LANES / 2)
    enum { HALF = SEGMENT_LANES / 2 };
    UNROLLED
    for (int round = 0; round < HALF; round++) {
        vec zipped[SEGMENT_LANES];
        UNROLLED
        for (ptrdiff_t i = 0; i < HALF; i++) {
            zipped[2 * i] = VEC_SHUFFLE(v[i], v[i + HALF], ZIP_LOW);
            zipped[2 * i + 1] = VEC_SHUFFLE(v[i], v[i + HALF], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < SEGMENT_LANES; i++) v[i] = zipped[i];
    }
}
