/* Puts ggml's NEON kernels for one row behind Mopa's names, for smetrace to count. Those are the
 * ones that ggml-cpu/repack.cpp picks on a core with dot products. Their instructions depend on no
 * value, so nothing is repacked here, and x is not even quantised. */
#include <stdlib.h>

#include "mopa.h"

typedef void gemv_fn(int inputs, float *y, size_t ldy, const void *w, const void *x, int rows,
                     int outputs);
gemv_fn ggml_gemv_q4_0_4x4_q8_0, ggml_gemv_q8_0_4x4_q8_0, ggml_gemv_q4_K_8x4_q8_K,
    ggml_gemv_q5_K_8x4_q8_K, ggml_gemv_q6_K_8x4_q8_K;

struct mopa_packed {
    gemv_fn *gemv;
    const void *w;
    int outputs, inputs;
};

mopa_packed *mopa_linear_pack(mopa_format to, mopa_format from, mopa_int outputs, mopa_int inputs,
                              const void *w, mopa_int ldw, const float *scales)
{
    static gemv_fn *const KERNELS[MOPA_MXFP4 + 1] = {[MOPA_Q4_0] = ggml_gemv_q4_0_4x4_q8_0,
                                                     [MOPA_Q8_0] = ggml_gemv_q8_0_4x4_q8_0,
                                                     [MOPA_Q4_K] = ggml_gemv_q4_K_8x4_q8_K,
                                                     [MOPA_Q5_K] = ggml_gemv_q5_K_8x4_q8_K,
                                                     [MOPA_Q6_K] = ggml_gemv_q6_K_8x4_q8_K};
    (void)from, (void)ldw, (void)scales;
    mopa_packed *packed = malloc(sizeof *packed);
    if (packed) *packed = (mopa_packed){KERNELS[to], w, outputs, inputs};
    return packed;
}

int mopa_linear(const mopa_packed *w, mopa_int rows, const float *x, mopa_int ldx,
                const float *bias, float low, float high, float *y, mopa_int ldy)
{
    (void)ldx, (void)bias, (void)low, (void)high;
    if (!w || !w->gemv || rows != 1 || w->outputs % 8) return 1;
    w->gemv(w->inputs, y, (size_t)ldy, w->w, x, 1, w->outputs);
    return 0;
}

void mopa_packed_free(mopa_packed *packed) { free(packed); }
