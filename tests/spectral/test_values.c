/* Particular inputs: NaNs and infinities, exact answers, and those on which the reference fails. A
 * loop test's index is the type. */
#include <math.h>
#include <stdlib.h>

#include "errors.h"

static struct call call_on(enum routine routine, struct matrix a)
{
    struct call c = {
        routine, routine <= SYGVD ? 'V' : 'A', 'A', routine <= SYGVD ? 'L' : 0, 'A', a, .kind = 1};
    if (routine == SYGVD) c.b = matrix_of(SECOND_DIFFERENCE, a.n, a.n, true);
    if (routine >= GELSD) c.job = 'N', c.b = matrix_of(ONES, a.m, 1, false);
    return c;
}

/* From index 4 on, every reduction takes two stages. */
static void start_staged(int index)
{
    if (index >= 4) setenv("MOPA_TUNE", "eigen_band_order=1", 1);
    start(index % 4);
}

/* NumPy raises its error if info is not 0, and SciPy knows gesdd's -4. */
START_TEST(nan_and_infinity_return_nans)
{
    static const int orders[] = {2, 3, 40};
    start(_i);
    for (int i = 0; i < 3 * 2 * 2 * GELS; i++, free_matrices()) {
        const enum routine routine = i / 12;
        const int n = orders[i % 3], nan = i / 3 % 2, corner = i / 6 % 2 * (n - 1);
        const struct matrix a = matrix_of(nan ? SECOND_DIFFERENCE : ONES, n, n, true);
        AT(a, corner, 0) = nan ? (double)NAN : (double)INFINITY;
        const struct result r = run(call_on(routine, a));
        const int info = routine <= SYGVD   ? n > 2
                         : routine == GESDD ? -4 * nan
                                            : routine == GELSD || nan;
        require(r.info == info && !r.refused, "%s, case %d: info %d", name_of(routine), i % 12,
                (int)r.info);
        const struct matrix vectors = routine == GELSD ? r.b : r.u;
        for (int j = 0; j < n; j++)
            require(isnan(r.values[j]) && isnan(creal(AT(vectors, j, vectors.n - 1))),
                    "%s: a number", name_of(routine));
    }
}
END_TEST

START_TEST(a_nan_in_b_stays_in_its_column)
{
    start(_i);
    for (int i = 0; i < 3; i++) {
        struct call c =
            call_on(i ? GELSD : GELS, matrix_of(i == 2 ? DEFICIENT : RANDOM, 30, 12, false));
        c.b = matrix_of(RANDOM, 30, 2, false), c.tolerance = 1e-3;
        AT(c.b, 5, 0) = (double)NAN;
        const struct result r = run(c);
        ck_assert(r.info == 0 && isnan(creal(AT(r.b, 0, 0))) && isfinite(creal(AT(r.b, 0, 1))));
    }
}
END_TEST

START_TEST(a_projector_has_its_largest_eigenvalue)
{
    start(_i);
    for (int i = 0; i < (emulated() ? 6 : 200); i++, free_matrices()) {
        const int n = i % 10 == 9 ? 70 : 2 + i % 30;
        const struct call c = {SYEVR,
                               "NV"[i / 10 % 2],
                               .uplo = 'L',
                               .range = 'I',
                               .a = matrix_of(PROJECTOR, n, n, true),
                               .il = n,
                               .iu = n};
        const struct result r = run(c);
        require(r.info == 0 && r.count == 1 &&
                    fabs(r.values[0] - 1) < (16 + 4 * sqrt(n)) * epsilon(),
                "order %d: %g", n, r.values[0] - 1);
    }
}
END_TEST

/* The last element's square is subnormal. The least eigenvalue is about -e. */
START_TEST(a_subnormal_square_spoils_no_value)
{
    start(_i);
    const double e = is_single() ? 0x1p-12 : 0x1p-27;
    const struct matrix a = zeros(4, 4);
    AT(a, 1, 1) = 1;
    AT(a, 3, 3) = is_single() ? (double)4.5e-23F : 3e-162;
    AT(a, 1, 0) = AT(a, 0, 1) = is_single() ? 0x1p-50 : 0x1p-299;
    AT(a, 2, 1) = AT(a, 1, 2) = AT(a, 3, 2) = AT(a, 2, 3) = e;
    const struct result r = run((struct call){SYEVD, 'N', .uplo = 'L', .a = a});
    ck_assert_double_eq_tol(r.values[0], -e - e * e / 2, 4 * epsilon());
}
END_TEST

/* Above 2^24, the nearest float may be too small. */
START_TEST(a_query_asks_for_enough)
{
    for (mopa_int n = 2890; n < 2910; n++) {
        float work[2] = {0}, rwork = 0;
        mopa_int query = -1, iwork = 0, info = 0;
        MOPA_SYMBOL(ssyevd_)("V", "L", &n, NULL, &n, NULL, work, &query, &iwork, &query, &info);
        ck_assert_int_ge((int64_t)work[0], 1 + 6 * n + 2 * n * n);
        MOPA_SYMBOL(cheevd_)("V", "L", &n, NULL, &n, NULL, work, &query, &rwork, &query, &iwork,
                             &query, &info);
        ck_assert_int_ge((int64_t)rwork, 1 + 5 * n + 2 * n * n);
    }
}
END_TEST

/* A range of values includes its upper end only. */
START_TEST(diagonal_matrices_are_exact)
{
    start_staged(_i);
    for (int n = 5; n < 30; n += 20) {
        const struct matrix a = zeros(n, n);
        for (int i = 0; i < n; i++) AT(a, i, i) = ldexp(3, -4 * (i * 3 % n));
        for (enum routine routine = SYEV; routine < GELS; routine++) {
            const struct result r = run(call_on(routine, a));
            for (int i = 0; routine != SYGVD && i < n; i++)
                ck_assert(r.values[routine < GESDD ? n - 1 - i : i] == ldexp(3, -4 * i));
        }
        const struct result r = run(
            (struct call){SYEVX, 'V', .uplo = 'U', .range = 'V', .a = a, .vl = 3.0 / 256, .vu = 3});
        ck_assert(r.count == 2 && r.values[1] == 3 && AT(r.u, 0, 1) == 1);
    }
}
END_TEST

/* A bidiagonal matrix's determinant is the product of its diagonal, and of its singular values. */
START_TEST(small_singular_values_are_accurate)
{
    start_staged(_i);
    for (int n = 3; n < 50; n += 5, free_matrices()) {
        const struct matrix a = zeros(n, n);
        for (int i = 0; i < n; i++) AT(a, i, i) = ldexp(1, -(n % 2 ? i : n - 1 - i));
        for (int i = 1; i < n; i++) AT(a, i - 1, i) = AT(a, i, i);
        for (int i = 0; i < 2; i++) {
            const struct result r = run((struct call){i ? GESVD : GESDD, "NA"[i], 'A', .a = a});
            double ratio = 1;
            for (int j = 0; j < n; j++) ratio *= ldexp(r.values[j], j);
            ck_assert_double_eq_tol(ratio, 1, 1024 * epsilon());
        }
    }
}
END_TEST

/* The second element of the first row is too small to reflect, and the first is not real. */
START_TEST(tiny_elements_leave_an_identity_alone)
{
    start_staged(_i);
    const struct matrix a = zeros(17, 17);
    for (int i = 0; i < a.n; i++) AT(a, i, i) = 1;
    AT(a, 0, 1) = ldexp(1, is_single() ? -38 : -133) * (is_complex() ? I : 1);
    AT(a, 0, 2) = ldexp(1, is_single() ? -49 : -116);
    const struct result r = run(call_on(GESDD, a));
    for (int j = 0; j < a.n; j++) ck_assert_double_eq_tol(r.values[j], 1, 16 * epsilon());
}
END_TEST

START_TEST(an_svd_overwrites_its_input)
{
    start(_i);
    for (enum routine routine = GESDD; routine <= GELSD; routine++) {
        const struct result r = run(call_on(routine, matrix_of(ONES, 5, 4, false)));
        ck_assert_double_eq(creal(AT(r.a, 0, 0)), r.values[0]);
    }
}
END_TEST

/* D T D, where T has 2 between two -1s and so the determinant n + 1. */
START_TEST(small_eigenvalues_of_graded_matrices_are_accurate)
{
    start_staged(_i);
    for (int n = 5; n < 70; n += 4, free_matrices()) {
        const struct matrix a = zeros(n, n);
        const int range = is_single() ? 14 : 33;
        int exponent = 0;
        for (int i = 0; i < n; i++) {
            const int own = -range * i / n, next = -range * (i + 1) / n;
            AT(a, i, i) = ldexp(2, 2 * own);
            if (i + 1 < n) AT(a, i + 1, i) = AT(a, i, i + 1) = ldexp(-1, own + next);
            exponent += 2 * own;
        }
        for (int vectors = 0; vectors <= (n <= 25); vectors++) {
            const struct result r = run((struct call){SYEVD, "NV"[vectors], .uplo = 'L', .a = a});
            double error = exponent + log2(n + 1);
            for (int j = 0; j < n; j++) error -= log2(r.values[j]);
            require(fabs(error) < 4096 * epsilon(), "order %d: 2^%g too small", n, error);
        }
    }
}
END_TEST

START_TEST(failures_are_reported)
{
    start(_i);
    struct call c = call_on(SYGVD, matrix_of(RANDOM, 12, 12, true));
    AT(c.b, 4, 4) = -1;
    ck_assert_int_eq(run(c).info, 12 + 5);
    c = call_on(GELS, matrix_of(DIAGONAL, 12, 7, false));
    AT(c.a, 2, 2) = 0;
    ck_assert_int_eq(run(c).info, 3);
    const struct result r = run(call_on(GELSD, zeros(12, 7)));
    ck_assert(r.info == 0 && r.count == 0 && norm(r.b) == 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spectral_values");
    TCase *values = tcase_create("values");
    tcase_set_timeout(values, 120);
    tcase_add_loop_test(values, nan_and_infinity_return_nans, 0, 4);
    tcase_add_loop_test(values, a_nan_in_b_stays_in_its_column, 0, 4);
    tcase_add_loop_test(values, a_projector_has_its_largest_eigenvalue, 0, 4);
    tcase_add_loop_test(values, a_subnormal_square_spoils_no_value, 0, 4);
    tcase_add_test(values, a_query_asks_for_enough);
    tcase_add_loop_test(values, diagonal_matrices_are_exact, 0, 8);
    tcase_add_loop_test(values, small_singular_values_are_accurate, 0, 8);
    tcase_add_loop_test(values, tiny_elements_leave_an_identity_alone, 0, 8);
    tcase_add_loop_test(values, small_eigenvalues_of_graded_matrices_are_accurate, 0, 8);
    tcase_add_loop_test(values, an_svd_overwrites_its_input, 0, 4);
    tcase_add_loop_test(values, failures_are_reported, 0, 4);
    suite_add_tcase(suite, values);
    return suite;
}
