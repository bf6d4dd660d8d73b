/* Streaming vectors of `real`, for files built with mopa_variants(TYPES s d ISAS sme sme2). */
#pragma once
#include <arm_sme.h>

#include "base/index.h"
#include "base/real.h"
#include "units/sme/gateway.h"

/* clang 23 does not inline a plain function into one that has ZA state: it leaves streaming mode to
 * call it (LLVM issue 217639). So streaming code calls only STREAMING functions, and these macros
 * take the place of base/index.h's. */
#if defined(__clang__)
#pragma clang diagnostic error "-Waarch64-sme-attributes"
#define min(a, b) __builtin_elementwise_min((ptrdiff_t)(a), (ptrdiff_t)(b))
#define max(a, b) __builtin_elementwise_max((ptrdiff_t)(a), (ptrdiff_t)(b))
#define clamp(x, low, high) min(max(x, low), high)
#define ceil_div(a, b) (((a) + (b) - 1) / (b))
#endif

/* SIZED(svwrite_hor_za) is svwrite_hor_za32 or svwrite_hor_za64, and so on. ZA_REAL(svread_hor,
 * _vg4) is svread_hor_za32_f32_vg4 or its double. */
#if IS_DOUBLE
typedef svfloat64_t zreal;
typedef svfloat64x2_t zreal2;
typedef svfloat64x4_t zreal4;
#define SIZED(name) name##64
#define ZA_REAL(name, suffix) name##_za64_f64##suffix
#else
typedef svfloat32_t zreal;
typedef svfloat32x2_t zreal2;
typedef svfloat32x4_t zreal4;
#define SIZED(name) name##32
#define ZA_REAL(name, suffix) name##_za32_f32##suffix
#endif

/* ZA holds this many square tiles of lanes() x lanes(). */
enum { TILES = sizeof(real) };

INLINE ptrdiff_t lanes(void) STREAMING { return (ptrdiff_t)(svcntb() / sizeof(real)); }

INLINE svbool_t all_lanes(void) STREAMING { return svptrue_b8(); }

/* The lanes i with from + i < end. */
INLINE svbool_t lanes_below(ptrdiff_t from, ptrdiff_t end) STREAMING
{
    return SIZED(svwhilelt_b)((int64_t)from, (int64_t)end);
}

INLINE zreal splat(real value) STREAMING { return SIZED(svdup_n_f)(value); }

/* For a value that the core has just written. The unit would have to take its cache line over, so
 * the core loads it, and passes it in a register. */
INLINE zreal splat_from_core(const real *value) STREAMING
{
#if IS_DOUBLE
    uint64_t bits;
    __asm__("ldr %x0, %1" : "=r"(bits) : "m"(*value));
    return svreinterpret_f64(svdup_n_u64(bits));
#else
    uint32_t bits;
    __asm__("ldr %w0, %1" : "=r"(bits) : "m"(*value));
    return svreinterpret_f32(svdup_n_u32(bits));
#endif
}

#if defined(ISA_IS_SME2)
/* The first `count` lanes of four vectors in a row, for svld1_x4 and svst1 of reals or bytes. */
INLINE svcount_t first_of_four(ptrdiff_t count) STREAMING
{
#if !defined(__clang__)
    __asm__("" : "+r"(count)); /* GCC 15 crashes if it finds the count to be a constant */
#endif
    return svwhilelt_c8((int64_t)0, (int64_t)count * (int64_t)sizeof(real), 4);
}
#endif
