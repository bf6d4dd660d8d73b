/* GEMM of 16-bit operands into float, and conversions, under OpenBLAS's and MKL's names. */
#include "base/float16.h"
#include "gemm/gemm.h"
#include "interface/gemm.h"
#include "runtime/log.h"

/* Returns the position in Fortran's list of a bad argument, or 0. */
static int gemm(enum type type, const struct gemm_arguments *x, float alpha, const uint16_t *a,
                const uint16_t *b, float beta, float *c)
{
    const int bad = bad_gemm_argument(x);
    if (bad) return bad;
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
    return 0;
}

#define CBLAS_GEMM(name, type)                                                                     \
    void CBLAS_NAME(name)(CBLAS_LAYOUT layout, CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb,     \
                          CBLAS_INT m, CBLAS_INT n, CBLAS_INT k, float alpha, const uint16_t *a,   \
                          CBLAS_INT lda, const uint16_t *b, CBLAS_INT ldb, float beta, float *c,   \
                          CBLAS_INT ldc)                                                           \
    {                                                                                              \
        const struct gemm_arguments x = {                                                          \
            layout == CblasRowMajor, transa, transb, m, n, k, lda, ldb, ldc};                      \
        const int bad = is_layout(layout) ? gemm(type, &x, alpha, a, b, beta, c) : -1;             \
        if (bad) mopa_cblas_error(#name, bad < 0 ? 1 : bad + 1);                                   \
    }

CBLAS_GEMM(sbgemm, TYPE_BF16)
CBLAS_GEMM(shgemm, TYPE_F16)
CBLAS_GEMM(gemm_bf16bf16f32, TYPE_BF16)
CBLAS_GEMM(gemm_f16f16f32, TYPE_F16)

#define FORTRAN_ARGUMENTS                                                                          \
    const char *transa, const char *transb, const CBLAS_INT *m, const CBLAS_INT *n,                \
        const CBLAS_INT *k, const float *alpha, const uint16_t *a, const CBLAS_INT *lda,           \
        const uint16_t *b, const CBLAS_INT *ldb, const float *beta, float *c, const CBLAS_INT *ldc

#define FORTRAN_GEMM(name, type)                                                                   \
    MOPA_API void FORTRAN_NAME(name)(FORTRAN_ARGUMENTS);                                           \
    void FORTRAN_NAME(name)(FORTRAN_ARGUMENTS)                                                     \
    {                                                                                              \
        const struct gemm_arguments x = {                                                          \
            false, transpose_from(transa), transpose_from(transb), *m, *n, *k, *lda, *ldb, *ldc};  \
        const int bad = gemm(type, &x, *alpha, a, b, *beta, c);                                    \
        if (bad) mopa_fortran_error(#name, bad);                                                   \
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
    MOPA_API void FORTRAN_NAME(name)(const CBLAS_INT *, const source[], const CBLAS_INT *,         \
                                     target[], const CBLAS_INT *);                                 \
    void FORTRAN_NAME(name)(const CBLAS_INT *n, const source in[], const CBLAS_INT *incin,         \
                            target out[], const CBLAS_INT *incout)                                 \
    {                                                                                              \
        name(*n, in, *incin, out, *incout);                                                        \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

CONVERSION(sbstobf16, float, uint16_t, to_bf16)
CONVERSION(sbf16tos, uint16_t, float, from_bf16)
