/* GEMM of 16-bit operands into float, and conversions, under OpenBLAS's and MKL's names. */
#include "base/float16.h"
#include "gemm/gemm.h"
#include "interface/gemm.h"
#include "runtime/log.h"

static void gemm(struct entry entry, enum type type, const struct gemm_arguments *x, float alpha,
                 const uint16_t *a, const uint16_t *b, float beta, float *c)
{
    const struct checks checks = check_gemm(entry, x);
    if (refused(&checks)) return;
    PROFILE(type == TYPE_BF16 ? "sbgemm" : "shgemm",
            .layout = x->row_major ? CblasRowMajor : CblasColMajor,
            .options = {x->trans_a, x->trans_b}, SIZES(x->m, x->n, x->k), BETA(beta == 0));
    struct product product = product_of(x, alpha, a, b, beta, c);
    product.type = type;
    const struct outcome outcome = mopa_multiply(&product);
    if (mopa_runtime()->verbose)
        mopa_log(&(struct call){type == TYPE_BF16 ? "bgemm" : "hgemm", TYPE_S, product.gemm.m,
                                product.gemm.n, x->k, name_of_runner(type, outcome.path),
                                outcome.path, outcome.threads});
}

#define CBLAS_GEMM(name, type)                                                                     \
    void CBLAS_NAME(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,     \
                          CBLAS_INT m, CBLAS_INT n, CBLAS_INT k, float alpha, const uint16_t *a,   \
                          CBLAS_INT lda, const uint16_t *b, CBLAS_INT ldb, float beta, float *c,   \
                          CBLAS_INT ldc)                                                           \
    {                                                                                              \
        gemm((struct entry){#name, CBLAS_API, layout}, type, CBLAS_GEMM_ARGUMENTS, alpha, a, b,    \
             beta, c);                                                                             \
    }

CBLAS_GEMM(sbgemm, TYPE_BF16)
CBLAS_GEMM(shgemm, TYPE_F16)
CBLAS_GEMM(gemm_bf16bf16f32, TYPE_BF16)
CBLAS_GEMM(gemm_f16f16f32, TYPE_F16)

#define FORTRAN_GEMM(name, type)                                                                   \
    MOPA_API void FORTRAN_NAME(name)(letter transa, letter transb, integer m, integer n,           \
                                     integer k, const float *alpha, const uint16_t *a,             \
                                     integer lda, const uint16_t *b, integer ldb,                  \
                                     const float *beta, float *c, integer ldc)                     \
    {                                                                                              \
        gemm((struct entry){#name, FORTRAN_API, CblasColMajor}, type, FORTRAN_GEMM_ARGUMENTS,      \
             *alpha, a, b, *beta, c);                                                              \
    }

FORTRAN_GEMM(sbgemm, TYPE_BF16)
FORTRAN_GEMM(shgemm, TYPE_F16)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define CONVERSION(name, source, target, convert)                                                  \
    static void name(ptrdiff_t n, const source in[], ptrdiff_t incin, target out[],                \
                     ptrdiff_t incout)                                                             \
    {                                                                                              \
        const ptrdiff_t from = origin(n, incin), to = origin(n, incout);                           \
        if (incin == 1 && incout == 1)                                                             \
            for (ptrdiff_t i = 0; i < n; i++) out[i] = convert(in[i]);                             \
        else                                                                                       \
            for (ptrdiff_t i = 0; i < n; i++)                                                      \
                out[to + i * incout] = convert(in[from + i * incin]);                              \
    }                                                                                              \
    void CBLAS_NAME(name)(CBLAS_INT n, const source in[], CBLAS_INT incin, target out[],           \
                          CBLAS_INT incout)                                                        \
    {                                                                                              \
        name(n, in, incin, out, incout);                                                           \
    }                                                                                              \
    MOPA_API void FORTRAN_NAME(name)(integer n, const source in[], integer incin, target out[],    \
                                     integer incout)                                               \
    {                                                                                              \
        name(*n, in, *incin, out, *incout);                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CONVERSION(sbstobf16, float, uint16_t, to_bf16)
CONVERSION(sbf16tos, uint16_t, float, from_bf16)
