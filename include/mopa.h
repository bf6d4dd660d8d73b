/* Mopa's own calls. The BLAS itself is in <mopa/cblas.h>, which this includes. */
#ifndef MOPA_H
#define MOPA_H

#include "mopa/cblas.h"

#define MOPA_VERSION_MAJOR 0
#define MOPA_VERSION_MINOR 1
#define MOPA_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is loaded, like "0.1.0". */
MOPA_API const char *MOPA_SYMBOL(mopa_version)(void);

/* The backend in use: "sme2", "sme", "neon", "avx512", "avx2", "sse2" or "generic". */
MOPA_API const char *MOPA_SYMBOL(mopa_backend)(void);

/* Sends each message, without a newline, to `handler` in place of stderr; NULL undoes that. Any
 * thread may call the handler, which must not call Mopa. */
MOPA_API void MOPA_SYMBOL(mopa_set_message_handler)(void (*handler)(const char *message));

/* The most threads that a product on SME uses. Setting 0 restores the detected count; getting 0
 * means that there is no cap. */
MOPA_API void MOPA_SYMBOL(mopa_set_sme_units)(int units);
MOPA_API int MOPA_SYMBOL(mopa_get_sme_units)(void);

/* An operand packed once for many products. It is a copy, any number of threads may multiply by it
 * at once, and it is valid in this process only. */
typedef struct mopa_packed mopa_packed;
typedef enum mopa_operand { MOPA_OPERAND_A = 161, MOPA_OPERAND_B = 162 } mopa_operand;

/* Packs op(X), which is rows x columns: m x k as A, k x n as B. After a bad argument, or without
 * memory, says why on stderr and returns NULL. */
MOPA_API mopa_packed *MOPA_SYMBOL(mopa_sgemm_pack)(mopa_layout layout, mopa_operand operand,
                                                   mopa_transpose trans, mopa_int rows,
                                                   mopa_int columns, const float *x, mopa_int ldx);
MOPA_API mopa_packed *MOPA_SYMBOL(mopa_dgemm_pack)(mopa_layout layout, mopa_operand operand,
                                                   mopa_transpose trans, mopa_int rows,
                                                   mopa_int columns, const double *x, mopa_int ldx);

/* GEMM in which `packed` is the given operand, and `trans`, `other` and `ld` describe the other
 * one. Returns 0; or says on stderr what is wrong, leaves C alone and returns the argument's
 * position. A handle of another precision, operand, shape or vector length is such an error. */
MOPA_API int MOPA_SYMBOL(mopa_sgemm_packed)(mopa_layout layout, mopa_operand operand,
                                            mopa_transpose trans, mopa_int m, mopa_int n,
                                            mopa_int k, float alpha, const mopa_packed *packed,
                                            const float *other, mopa_int ld, float beta, float *c,
                                            mopa_int ldc);
MOPA_API int MOPA_SYMBOL(mopa_dgemm_packed)(mopa_layout layout, mopa_operand operand,
                                            mopa_transpose trans, mopa_int m, mopa_int n,
                                            mopa_int k, double alpha, const mopa_packed *packed,
                                            const double *other, mopa_int ld, double beta,
                                            double *c, mopa_int ldc);

typedef enum mopa_format {
    MOPA_F32 = 1,
    MOPA_BF16,
    MOPA_F16,
    MOPA_I8,
    /* Blocks of 32 weights, or 256 in the K formats, with the bytes that a GGUF file has. */
    MOPA_Q4_0,
    MOPA_Q5_0,
    MOPA_Q8_0,
    MOPA_Q4_K,
    MOPA_Q5_K,
    MOPA_Q6_K,
    MOPA_MXFP4
} mopa_format;

/* Packs a layer's weights in the format `to`. w is outputs x inputs, row-major, in the format
 * `from`: the same as `to`, or MOPA_F32, which of the block formats only MOPA_Q4_0 and MOPA_Q8_0
 * can be made from. ldw counts weights. `scales`, one for each output, goes with int8 that is
 * already quantised, and is NULL otherwise. Fails as mopa_sgemm_pack does. */
MOPA_API mopa_packed *MOPA_SYMBOL(mopa_linear_pack)(mopa_format to, mopa_format from,
                                                    mopa_int outputs, mopa_int inputs,
                                                    const void *w, mopa_int ldw,
                                                    const float *scales);

/* y = clamp(x w' + bias, low, high), row-major, with x rounded to the weights' format, or for a
 * block format at least as finely as to int8 with a scale for 32. bias may be NULL, and the bounds
 * infinite. y must not overlap x or bias. Returns as mopa_sgemm_packed does. */
MOPA_API int MOPA_SYMBOL(mopa_linear)(const mopa_packed *w, mopa_int rows, const float *x,
                                      mopa_int ldx, const float *bias, float low, float high,
                                      float *y, mopa_int ldy);

/* NULL is allowed. */
MOPA_API void MOPA_SYMBOL(mopa_packed_free)(mopa_packed *packed);

#ifdef __cplusplus
}
#endif
#endif
