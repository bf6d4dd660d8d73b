/* The 16-bit GEMMs, on small integers: their sums are exact in any order. */
#include <math.h>
#include <string.h>

#include "formats.h"

typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *,
                          const float *, const uint16_t *, const int *, const uint16_t *,
                          const int *, const float *, float *, const int *);
fortran_gemm sbgemm_, shgemm_;

struct operand {
    uint16_t *bits;
    int ld;
};

static int entry(int i, int j, int seed) { return (i * 7 + j * 13 + i * j % 11 + seed) % 15 - 7; }

static struct operand make(mopa_format format, int rows, int columns, bool by_rows, int seed)
{
    const int length = by_rows ? columns : rows, ld = length + (int)random_between(0, 3);
    const size_t count = (size_t)((by_rows ? rows : columns) - 1) * ld + length;
    uint16_t *bits = guarded_alloc(2 * count, seed & 1 ? GUARD_BEFORE : GUARD_AFTER);
    memset(bits, 0xff, 2 * count); /* NaNs */
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            bits[by_rows ? i * ld + j : i + j * ld] = encoded(format, (float)entry(i, j, seed));
    guarded_freeze(bits);
    return (struct operand){bits, ld};
}

const char *check_gemm(mopa_format format, int m, int n, int k, int form)
{
    static const float alphas[] = {1, -2, 0.5F}, betas[] = {0, 1, -0.5F};
    const bool bf16 = format == MOPA_BF16, rows = form & 1, ta = form & 2, tb = form & 4;
    const float alpha = alphas[random_between(0, 2)], beta = betas[random_between(0, 2)];
    const struct operand a = make(format, m, k, rows != ta, form / 8);
    const struct operand b = make(format, k, n, rows != tb, form / 8 + 2);
    const int length = rows ? n : m, ldc = length + 1, count = (rows ? m : n) * ldc - 1;
    float *c = guarded_alloc(count * sizeof(float), GUARD_AFTER);
    for (int i = 0; i < count; i++) c[i] = beta == 0 || i % ldc == length ? NAN : (float)(i % 9);
    capture_begin();
    if (form % 3 == 0 && !rows)
        (bf16 ? sbgemm_ : shgemm_)(ta ? "t" : "N", tb ? "C" : "n", &m, &n, &k, &alpha, a.bits,
                                   &a.ld, b.bits, &b.ld, &beta, c, &ldc);
    else
        (form % 3 == 1 ? bf16 ? cblas_gemm_bf16bf16f32 : cblas_gemm_f16f16f32
         : bf16        ? cblas_sbgemm
                       : cblas_shgemm)(rows ? CblasRowMajor : CblasColMajor,
                                ta ? CblasTrans : CblasNoTrans, tb ? CblasTrans : CblasNoTrans, m,
                                n, k, alpha, a.bits, a.ld, b.bits, b.ld, beta, c, ldc);
    const char *log = capture_end();
    for (int at = 0; at < count; at++) {
        const int i = rows ? at / ldc : at % ldc, j = rows ? at % ldc : at / ldc;
        int sum = 0;
        for (int l = 0; l < k; l++) sum += entry(i, l, form / 8) * entry(l, j, form / 8 + 2);
        const float want = alpha * (float)sum + beta * (float)(at % 9);
        if (at % ldc == length ? !isnan(c[at]) : c[at] != want)
            ck_abort_msg("form %d: (%d, %d) is %g, not %g: %s", form, i, j, c[at], want, log);
    }
    guarded_free(a.bits), guarded_free(b.bits), guarded_free(c);
    return log;
}

static const char *const TUNINGS[] = {"sme_least_work=0,sme_tiny_bytes=0", "narrow_extensions=0",
                                      "sme_least_work=0,sme_tiny_bytes=0,mc=1,nc=1,kc=16,task=1"};

START_TEST(every_layout_and_name)
{
    const mopa_format format = _i % 2 ? MOPA_F16 : MOPA_BF16;
    configure(TUNINGS[_i / 2]);
    mopa_set_num_threads(3);
    random_seed(_i);
    for (int form = 0; form < (emulated() ? 16 : 96); form++) {
        const int m = form % 7 == 5 ? 1 : (int)random_between(1, 90);
        const int n = form % 7 == 3 ? 1 : (int)random_between(1, 40);
        const char *log = check_gemm(format, m, n, (int)random_between(1, 50), form);
        ck_assert_ptr_nonnull(strstr(log, _i % 2 ? "shgemm " : "sbgemm "));
        assert_path(log, _i / 2 != 1 && strstr(mopa_backend(), "sme") ? "streaming" : "blocked");
    }
}
END_TEST

START_TEST(larger_than_the_blocks)
{
    configure("sme_least_work=0");
    const mopa_format format = _i ? MOPA_F16 : MOPA_BF16;
    check_gemm(format, 19, emulated() ? 150 : 333, emulated() ? 9 : 2100, 0);
    assert_path(check_gemm(format, 1, emulated() ? 270 : 2500, 21, 2), "flipped+one-row");
    assert_path(check_gemm(format, 270, 3, 21, 5), "flipped");
    check_gemm(format, emulated() ? 270 : 700, 3, emulated() ? 20 : 2100, 2);
}
END_TEST

/* The emulated SME chips have every NEON extension. */
START_TEST(what_the_unit_declines_gets_the_best_neon_kernel)
{
    configure(_i ? "narrow_extensions=1" : "");
    const char *log = check_gemm(MOPA_BF16, 9, 7, 12, 0);
    ck_assert_msg(log_has_field(log, _i ? "backend=neon" : "backend=neon+mmla"), "%s", log);
    assert_path(check_gemm(MOPA_BF16, 40, 30, 20, 0), "streaming");
}
END_TEST

START_TEST(nothing_to_add)
{
    float c[] = {1, 2, 3, NAN};
    cblas_sbgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, 3, 1, 5, 0, NULL, 3, NULL, 5, 2, c, 3);
    cblas_shgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 1, 1, 0, 1, NULL, 1, NULL, 1, 0, c + 3,
                 1);
    cblas_shgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, 0, 4, 4, 1, NULL, 4, NULL, 4, 0, c, 4);
    ck_assert(c[0] == 2 && c[1] == 4 && c[2] == 6 && c[3] == 0);
}
END_TEST

START_TEST(bad_arguments_change_nothing)
{
    const uint16_t x[4] = {0};
    const int one = 1, two = 2;
    const float zero = 0;
    float c[4] = {7, 7, 7, 7};
    capture_begin();
    cblas_sbgemm(0, CblasNoTrans, CblasNoTrans, 2, 2, 2, 1, x, 2, x, 2, 0, c, 2);
    cblas_gemm_f16f16f32(CblasRowMajor, CblasNoTrans, CblasTrans, 2, 2, 2, 1, x, 2, x, 1, 0, c, 2);
    shgemm_("N", "N", &two, &two, &two, &zero, x, &two, x, &two, &zero, c, &one);
    const char *said = capture_end();
    ck_assert_ptr_nonnull(strstr(said, "parameter 1 of cblas_sbgemm"));
    ck_assert_ptr_nonnull(strstr(said, "parameter 11 of cblas_gemm_f16f16f32"));
    ck_assert_ptr_nonnull(strstr(said, "parameter 13 of SHGEMM"));
    ck_assert(c[0] == 7 && c[3] == 7);
}
END_TEST

TCase *gemm_tests(void)
{
    TCase *tests = tcase_create("gemm");
    tcase_add_loop_test(tests, every_layout_and_name, 0, 6);
    tcase_add_loop_test(tests, larger_than_the_blocks, 0, 2);
    if (emulated() && strstr(expected_backend(), "sme"))
        tcase_add_loop_test(tests, what_the_unit_declines_gets_the_best_neon_kernel, 0, 2);
    tcase_add_test(tests, nothing_to_add);
    tcase_add_test(tests, bad_arguments_change_nothing);
    return tests;
}
