/* Values at the ends of the range, and sums too long for a float. */
#include "typed.h"

/* The norm of 3 * unit and 4 * unit, with far smaller elements before, between and after. */
START_TEST(nrm2_is_safe_over_the_whole_range)
{
    enum { N = 2100 };
    static scalar x[N];
    const int lowest = LIMIT(MIN_EXP) - LIMIT(MANT_DIG);
    for (int e = lowest; e < LIMIT(MAX_EXP) - 2; e += IS_DOUBLE ? 13 : 3) {
        const real unit = (real)ldexp(1, e);
        const real dust = e < lowest + 40 ? 0 : (real)ldexp(1, between(lowest, e - 40));
        for (int i = 0; i < N; i++) x[i] = i % 50 ? 0 : dust;
        x[between(0, N / 2)] = 3 * unit;
        x[between(N / 2 + 1, N - 1)] = EITHER(-4 * unit, make_scalar(0, 4 * unit));
        clear_flags();
        const real norm = NRM2(N, x, 1);
        expect(!raised_flags(), "flags %d at 2^%d", raised_flags(), e);
        expect(norm == 5 * unit, "%g at 2^%d", (double)norm, e);
    }
    x[0] = x[N - 1] = LIMIT(MAX);
    ck_assert(isinf(NRM2(N, x, 1)));
    x[1100] = (real)-INFINITY;
    clear_flags();
    ck_assert(NRM2(N, x, 1) == (real)INFINITY && !raised_flags());
    for (int i = 3; i < N; i += 1040) {
        x[i] = poison();
        ck_assert(isnan(NRM2(N, x, 1)) && isnan(ASUM(N, x, 1)) && isnan(NRM2(1, x + i, 1)));
        x[i] = 0;
    }
}
END_TEST

START_TEST(rotg_zeroes_b_at_any_scale)
{
    const real scales[] = {1, LIMIT(MAX) / 8, LIMIT(MIN) * 8};
    for (int i = 0; i < 90; i++) {
        const real scale = scales[i % 3];
        const scalar f = whole(), g = whole();
        scalar a = f * scale, b = g * scale, s;
        real c;
        CBLAS(rotg)(&a, &b, &c, &s);
        const scalar r = make_scalar(real_part(a) / scale, imag_part(a) / scale);
        ck_assert(close_to(c * c + real_part(times(s, conjugated(s))), 1));
        ck_assert(close_to(8 + magnitude(c * f + times(s, g) - r), 8));
        ck_assert(close_to(8 + magnitude(c * g - times(conjugated(s), f)), 8));
    }
}
END_TEST

/* An exact subnormal number raises no flag, but does trap. Few Arm chips can trap. */
START_TEST(nrm2_does_not_trap_on_the_way_to_a_normal_result)
{
    enum { N = 40 };
#if defined(__GLIBC__)
    (void)feenableexcept(FE_UNDERFLOW | FE_OVERFLOW | FE_INVALID);
#endif
    scalar x[N] = {(real)3e-25, (real)4e-25};
    for (int n = 2; n <= N; n += N - 2) {
        x[0] = (real)3e-25;
        x[1] = (real)4e-25;
        ck_assert(close_to(NRM2(n, x, 1) * (real)1e25, 5));
        for (int e = LIMIT(MIN_EXP); e < LIMIT(MAX_EXP) - 2; e++) {
            x[0] = (real)ldexp(3, e);
            x[1] = (real)ldexp(4, e);
            expect(NRM2(n, x, 1) == (real)ldexp(5, e), "at 2^%d", e);
        }
    }
}
END_TEST

static void check_rotg(scalar a, scalar b, real cosine, scalar sine, scalar r)
{
    real c;
    scalar s;
    CBLAS(rotg)(&a, &b, &c, &s);
    ck_assert_msg(close_to(c, cosine), "c is %g", (double)c);
    ck_assert(close_to(real_part(s), real_part(sine)) && close_to(imag_part(s), imag_part(sine)));
    ck_assert(a == r ||
              (close_to(real_part(a), real_part(r)) && close_to(imag_part(a), imag_part(r))));
}

START_TEST(rotg_is_right_at_the_ends_of_the_range)
{
    const real most = LIMIT(MAX), least = LIMIT(TRUE_MIN), half = square_root((real)0.5);
    check_rotg(least, least, half, half, least);
    check_rotg(3 * least, 4 * least, (real)0.6, (real)0.8, 5 * least);
    check_rotg(most, most, half, half, (real)INFINITY);
    check_rotg(most, least, 1, 0, most);
    check_rotg(least, most, 0, 1, most);
    scalar a = 0, b = (real)INFINITY, s;
    real c;
    CBLAS(rotg)(&a, &b, &c, &s);
    ck_assert(c == 0 && a == (real)INFINITY);
#if IS_COMPLEX
    const real large = IS_DOUBLE ? most : (real)3e38;
    check_rotg(make_scalar(large, large), 1, 1, make_scalar((real)0.5 / large, (real)0.5 / large),
               make_scalar(large, large));
    check_rotg(make_scalar(least, least), make_scalar(least, -least), half, make_scalar(0, half),
               make_scalar(least, least));
#endif
}
END_TEST

#if IS_COMPLEX
/* (re + im i) 2^e over (1 + i) 2^f, on a diagonal long enough for a panel, in each storage. */
static void check_quotient(int e, int f, real re, real im)
{
    enum { N = 5 };
    scalar full[N * N] = {0}, packed[N * N] = {0}, band[N], x[3][N];
    const CBLAS_TRANSPOSE trans = (CBLAS_TRANSPOSE)between(CblasNoTrans, CblasConjNoTrans);
    for (int i = 0; i < N; i++) {
        full[i * (N + 1)] = packed[i * (i + 3) / 2] = band[i] = conjugated_if(
            trans >= CblasConjTrans, make_scalar((real)ldexp(1, f), (real)ldexp(1, f)));
        x[0][i] = x[1][i] = x[2][i] =
            make_scalar((real)ldexp((double)re, e), (real)ldexp((double)im, e));
    }
    clear_flags();
    CBLAS(trsv)(CblasColMajor, CblasUpper, trans, CblasNonUnit, N, full, N, x[0], 1);
    CBLAS(tpsv)(CblasColMajor, CblasUpper, trans, CblasNonUnit, N, packed, x[1], 1);
    CBLAS(tbsv)(CblasColMajor, CblasUpper, trans, CblasNonUnit, N, 0, band, 1, x[2], 1);
    expect(!raised_flags(), "flags %d for 2^%d / 2^%d", raised_flags(), e, f);
    const scalar wanted = make_scalar((real)ldexp((double)(im + re) / 2, e - f),
                                      (real)ldexp((double)(im - re) / 2, e - f));
    for (int i = 0; i < 3 * N; i++)
        expect(x[i / N][i % N] == wanted, "2^%d / 2^%d gave %g", e, f,
               (double)real_part(x[i / N][i % N]));
}

START_TEST(solutions_divide_safely_over_the_whole_range)
{
    const int top = LIMIT(MAX_EXP) - 1, bottom = LIMIT(MIN_EXP) - LIMIT(MANT_DIG);
    const int exponents[] = {top, top - 1,    top - 3,     top / 2,    1,
                             0,   bottom / 2, bottom + 60, bottom + 1, bottom};
    for (size_t i = 0; i < COUNT_OF(exponents); i++)
        for (size_t j = 0; j < COUNT_OF(exponents); j++) {
            const int e = exponents[i], f = exponents[j];
            if (e - f > top || e - f < LIMIT(MIN_EXP)) continue;
            check_quotient(e, f, 1, 0);
            check_quotient(e, f, 1, 1);
        }
}
END_TEST
#endif

#if !IS_DOUBLE
/* A float stops counting at 2^24. */
START_TEST(long_sums_count_every_term)
{
    enum { N = 20000000 };
    const scalar one = 1, zero = 0;
    scalar *ones = malloc(sizeof(scalar) * (2 * N + 1)), y[2];
    expect(ones, "no memory");
    for (int i = 0; i <= 2 * N; i++) ones[i] = 1;
    ck_assert(call_dot(N, ones, 2, false, ones + 1, 2) == N);
    ck_assert(call_dot(N, ones, 0, true, ones, 1) == N);
    ck_assert(ASUM(N, ones, 2) == N);
    ck_assert(NRM2(N, ones, 2) == square_root(N));
    for (int m = 1; m <= 2; m++) {
        CBLAS(gemv)(CblasColMajor, CblasNoTrans, m, N, ARG(one), ones, 2, ones, 2, ARG(zero), y, 1);
        ck_assert(y[m - 1] == N);
        CBLAS(gemv)(CblasColMajor, CblasTrans, N, m, ARG(one), ones, N, ones, -2, ARG(zero), y, 1);
        ck_assert(y[m - 1] == N);
    }
    CBLAS(gbmv)(CblasColMajor, CblasTrans, N, 1, N - 1, 0, ARG(one), ones, N, ones, 2, ARG(zero), y,
                1);
    ck_assert(y[0] == N);
    free(ones);
}
END_TEST

static bool is_within_2_ulps(float norm, double wanted)
{
    return fabs((double)norm - wanted) <= ldexp(2, ilogb(wanted) - (FLT_MANT_DIG - 1));
}

/* A float sum drops the ones after 1e4, and a million like terms all round the same way. */
START_TEST(nrm2_is_within_2_ulps_at_any_length_and_increment)
{
    const int most = emulated() ? 40000 : 1000000;
    const scalar like = EITHER(0.3F, make_scalar(0.3F, 0.3F));
    scalar *x = malloc(sizeof(scalar) * 3 * most);
    expect(x, "no memory");
    for (int i = 0; i <= 10000; i++) x[i] = i ? 1 : 1e4F;
    ck_assert(NRM2(10001, x, 1) == 10000.5F);
    for (int inc = -1; inc <= 3; inc++) {
        for (int n = most; n; n = n > 150 ? n / 3 : n - 1) {
            double sum = 0;
            for (int i = 0; i < n; i++) {
                const scalar value = x[i * abs(inc)] =
                    n % 2 && inc ? like * (real)random_real() : like;
                sum += pow((double)real_part(value), 2) + pow((double)imag_part(value), 2);
            }
            expect(is_within_2_ulps(NRM2(n, x, inc), sqrt(sum)), "%d at increment %d", n, inc);
        }
    }
    free(x);
}
END_TEST
#endif

void TYPED(ranges)(TCase *tests)
{
    tcase_add_test(tests, nrm2_is_safe_over_the_whole_range);
    tcase_add_test(tests, nrm2_does_not_trap_on_the_way_to_a_normal_result);
    tcase_add_test(tests, rotg_zeroes_b_at_any_scale);
    tcase_add_test(tests, rotg_is_right_at_the_ends_of_the_range);
#if IS_COMPLEX
    tcase_add_test(tests, solutions_divide_safely_over_the_whole_range);
#endif
#if !IS_DOUBLE
    tcase_add_test(tests, nrm2_is_within_2_ulps_at_any_length_and_increment);
    if (!emulated()) tcase_add_test(tests, long_sums_count_every_term);
#endif
}
