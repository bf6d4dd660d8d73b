/* Ties, singular and indefinite matrices, NaN and the ends of the range. A loop test's index is the
 * type. The orders reach the scalar kernels, the panels and the blocks. */
#include <fenv.h>
#include <float.h>
#include <math.h>

#include "problems.h"

#define TUNING "factor_panel=24,factor_ahead=16"

static int next_order(int n)
{
    free_matrices();
    return n < 8 ? n + 1 : n < 41 ? 2 * n - 5 : 0;
}

static mopa_int info;

static int anywhere(int n) { return (int)random_between(0, n - 1); }

static mopa_int *factor(struct matrix a)
{
    mopa_int *const pivots = new_pivots((int)(a.m < a.n ? a.m : a.n));
    CALL(getrf, &a.m, &a.n, a.data, &a.ld, pivots, &info);
    return pivots;
}

START_TEST(the_first_of_equal_pivots_wins)
{
    start(_i, TUNING);
    for (int n = 1; n; n = next_order(n)) {
        /* Column j is the first with a choice. Complex sizes are |re| + |im|, not moduli. */
        for (int m = n; m <= n + 70; m += 35) {
            const int j = anywhere(n), first = j + anywhere(m - j);
            const struct matrix a = stored(identity(m, n), FULL);
            for (int i = j; i < m; i++)
                set(a, i, j,
                    i < first      ? 3
                    : i > first    ? (i % 2 ? -4 : 4)
                    : is_complex() ? 2 - 2 * I
                                   : -4);
            const mopa_int *pivots = factor(a);
            for (int i = 0; i < j; i++) ck_assert_int_eq(pivots[i], i + 1);
            ck_assert_int_eq(pivots[j], first + 1);
        }
    }
}
END_TEST

START_TEST(a_nan_is_the_pivot_only_in_first_place)
{
    start(_i, TUNING);
    for (int n = 1; n; n = next_order(n)) {
        const struct matrix a = stored(noise(n, n), FULL), b = stored(noise(n, n), FULL);
        const struct matrix all = stored(noise(n, n), FULL);
        set(a, n - 1, 0, 9);
        set(a, 0, 0, NAN);
        ck_assert_int_eq(factor(a)[0], 1);
        ck_assert(info == 0 && isnan(__real__ get(a, n - 1, n - 1)));
        for (int i = 0; i < n * n; i++) set(all, i % n, i / n, NAN);
        const mopa_int *pivots = factor(all);
        for (int i = 0; i < n; i++) require(pivots[i] == i + 1, "pivot %d of NaNs", i);
        if (n < 3) continue;
        for (int i = 1; i < n; i++) set(b, i, 0, i == n / 2 + 1 ? 9 : NAN);
        ck_assert_int_eq(factor(b)[0], n / 2 + 2);
    }
}
END_TEST

START_TEST(a_singular_matrix_is_factored_to_the_end)
{
    start(_i, TUNING);
    for (int n = 1; n; n = next_order(n)) {
        const int j = anywhere(n);
        const struct wide values = noise(n, n);
        for (int i = 0; i < n; i++) put(values, i, j, 0), put(values, i, n - 1, 0);
        const struct matrix a = stored(values, FULL), b = stored(identity(n, 1), FULL);
        const struct wide a0 = loaded(a, n, n, FULL);
        mopa_int *const pivots = new_pivots(n);
        guarded_freeze(b.data);
        CALL(gesv, &a.n, &b.n, a.data, &a.ld, pivots, b.data, &b.ld, &info);
        ck_assert_int_eq(info, j + 1);
        ck_assert_int_eq(last_flags, 0);
        ck_assert_int_eq(pivots[j], j + 1);
        ck_assert_double_le(lu_error(a0, a, pivots), n);

        /* None of these may write. */
        const struct matrix work = stored(zeros(n, 1), FULL);
        guarded_freeze(a.data);
        CALL(getri, &a.n, a.data, &a.ld, pivots, work.data, &work.m, &info);
        ck_assert_int_eq(info, j + 1);
        CALL(trtri, "u", "n", &a.n, a.data, &a.ld, &info);
        ck_assert_int_eq(info, j + 1);
        CALL(potri, "l", &a.n, a.data, &a.ld, &info);
        ck_assert_int_eq(info, j + 1);
        for (mopa_int nrhs = 0; nrhs < 2; nrhs++) {
            CALL(trtrs, "u", "c", "n", &a.n, &nrhs, a.data, &a.ld, b.data, &b.ld, &info);
            ck_assert_int_eq(info, j + 1);
        }
    }
}
END_TEST

/* A rounded 1/3 times 3 rounds to 1, but is not 1 inside a fused multiply-add. */
START_TEST(a_repeated_row_or_column_gives_an_exact_zero)
{
    static const double singular[][4] = {{1, 3, 2, 6}, {3, 1, 3, 1}};
    start(_i, "");
    for (int n = 2; n <= 16; n++, free_matrices()) {
        for (int round = 0; round < 4; round++) {
            /* In the corners of the identity, so that the update crosses every block. */
            const struct matrix a = stored(identity(n, n), FULL), b = stored(noise(n, 1), FULL);
            for (int e = 0; e < 4; e++)
                set(a, e % 2 * (n - 1), e / 2 * (n - 1), singular[round % 2][e]);
            guarded_freeze(b.data);
            if (round < 2)
                factor(a);
            else
                CALL(gesv, &a.n, &b.n, a.data, &a.ld, new_pivots(n), b.data, &b.ld, &info);
            require(info == n, "info is %d at order %d", (int)info, n);
        }
    }
}
END_TEST

START_TEST(as_many_singular_matrices_are_reported_as_by_the_reference)
{
    /* Of Debian's LAPACK 3.11 on x86-64. test_reference.c compares with the one installed. */
    static const int theirs[4][DEFECTS] = {
        {553, 433, 325}, {540, 548, 297}, {308, 262, 61}, {320, 351, 53}};
    start(_i, "");
    for (int defect = 0; defect < DEFECTS; defect++)
        ck_assert_int_ge(100 * count_singular(defect), 95 * theirs[_i][defect]);
}
END_TEST

START_TEST(a_pivot_too_small_to_invert_is_divided_by)
{
    start(_i, TUNING);
    const double tiny = (is_single() ? (double)FLT_TRUE_MIN : DBL_TRUE_MIN) * 64;
    for (int n = 1; n; n = next_order(n)) {
        const struct matrix a = stored(identity(n, n), FULL);
        for (int i = 0; i < n; i++) set(a, i, 0, i ? tiny / 2 : tiny);
        factor(a);
        ck_assert(info == 0 && !(last_flags & (FE_OVERFLOW | FE_INVALID)));
        for (int i = 1; i < n; i++) require(get(a, i, 0) == 0.5, "L(%d, 0) of order %d", i, n);
    }
}
END_TEST

START_TEST(cholesky_stops_at_the_first_pivot_that_is_not_positive)
{
    start(_i, TUNING);
    for (int n = 1; n; n = next_order(n)) {
        for (int round = 0; round < 6; round++) {
            const int j = anywhere(n);
            const bool upper = round % 2;
            const struct wide values = definite(n, RANDOM);
            for (int i = 0; round / 2 == 1 && i < n; i++)
                put(values, i, j, 0), put(values, j, i, 0);
            if (round / 2 != 1) put(values, j, j, round / 2 ? NAN : -1);
            const struct matrix a = stored(values, upper ? UPPER : LOWER);
            const struct matrix b = stored(noise(n, 1), FULL);
            guarded_freeze(b.data);
            CALL(posv, upper ? "U" : "L", &a.n, &b.n, a.data, &a.ld, b.data, &b.ld, &info);
            ck_assert_int_eq(info, j + 1);
            ck_assert(!(__real__ get(a, j, j) > 0) && (round / 2 == 2 || !last_flags));
            const struct wide l = transposed(loaded(a, j, j, a.shape), upper ? 'C' : 'N');
            const struct wide leading = times(identity(j, n), times(values, identity(n, j)));
            ck_assert_double_le(error_of(leading, times(l, transposed(l, 'C')), false), n);
        }
    }
}
END_TEST

static struct matrix factor_qr(struct matrix a)
{
    const struct matrix tau = stored(noise((int)a.n, 1), FULL),
                        work = stored(zeros((int)a.n, 1), FULL);
    CALL(geqrf, &a.m, &a.n, a.data, &a.ld, tau.data, work.data, &work.m, &info);
    return tau;
}

START_TEST(qr_does_not_depend_on_the_scale_of_a_column)
{
    start(_i, TUNING);
    const int far = is_single() ? 90 : 900;
    for (int n = 1; n; n = next_order(n)) {
        const int m = n + 9;
        const struct wide d = identity(n, n), back = identity(n, n);
        for (int j = 0; j < n; j++) {
            put(d, j, j, ldexp(1, (j % 4 == 3 ? far / 2 : far) * ((j + n) % 3 - 1)));
            put(back, j, j, 1 / __real__ at(d, j, j));
        }
        const struct matrix a = stored(noise(m, n), FULL);
        const struct matrix scaled = stored(times(loaded(a, m, n, FULL), d), FULL);
        const struct matrix tau = factor_qr(a), scaled_tau = factor_qr(scaled);
        ck_assert_int_eq(last_flags, 0);
        ck_assert_double_le(error_of(loaded(tau, n, 1, FULL), loaded(scaled_tau, n, 1, FULL), true),
                            4 * m);
        ck_assert_double_le(
            error_of(loaded(a, m, n, LOWER | UNIT), loaded(scaled, m, n, LOWER | UNIT), true),
            4 * m);
        ck_assert_double_le(
            error_of(loaded(a, n, n, UPPER), times(loaded(scaled, n, n, UPPER), back), true),
            4 * m);
    }
}
END_TEST

START_TEST(reflectors_are_the_references)
{
    start(_i, TUNING);
    const double tiny = is_single() ? (double)FLT_TRUE_MIN : DBL_TRUE_MIN;
    for (int round = 0; round < 4; round++) {
        /* (3, 4) goes to (-5, 0), with tau 8/5 and v (1, 1/2), even if it is subnormal. */
        const double scale = (round & 1 ? -1 : 1) * (round & 2 ? tiny : 1);
        const struct matrix a = stored(zeros(2, 1), FULL);
        set(a, 0, 0, 3 * scale);
        set(a, 1, 0, 4 * scale);
        ck_assert_double_eq_tol(__real__ get(factor_qr(a), 0, 0), 1.6, 2 * epsilon());
        ck_assert(get(a, 0, 0) == -5 * scale && get(a, 1, 0) == 0.5);
    }
    for (int n = 1; n; n = next_order(n)) {
        /* A triangle with a real diagonal is left as it is. */
        const struct wide r = loaded(stored(definite(n, RANDOM), FULL), n, n, UPPER);
        put(r, n / 2, n / 2, 0);
        const struct matrix a = stored(r, FULL), tau = factor_qr(a),
                            b = stored(noise(n + 1, n), FULL);
        ck_assert_int_eq(last_flags, 0);
        ck_assert(error_of(r, loaded(a, n, n, FULL), false) == 0);
        ck_assert(error_of(zeros(n, 1), loaded(tau, n, 1, FULL), false) == 0);
        const struct matrix work = stored(zeros(n, 1), FULL);
        CALL_AS(orgqr, ungqr, &a.m, &a.n, &a.n, a.data, &a.ld, tau.data, work.data, &work.m, &info);
        ck_assert(error_of(identity(n, n), loaded(a, n, n, FULL), false) == 0);
        set(b, n, 0, NAN);
        ck_assert(isnan(__real__ get(factor_qr(b), 0, 0)) && isnan(__real__ get(b, n - 1, n - 1)));
    }
}
END_TEST

/* Like terms all round the same way. One float sum down these columns is off by 300 epsilons. */
START_TEST(qr_keeps_the_digits_of_tall_float_columns)
{
    enum { M = 100000 };
    start(2 * _i, "");
    ck_assert(is_single());
    for (int exponent = 0; exponent >= -90; exponent -= 90, free_matrices()) {
        const struct matrix a = stored(zeros(M, 2), FULL);
        for (int i = 0; i < M; i++) {
            set(a, i, 0, ldexp(0.1, exponent));
            set(a, i, 1, is_complex() ? 0.7 + 0.3 * I : 0.7);
        }
        const number want[2] = {-sqrt(M) * get(a, 0, 0), -sqrt(M) * get(a, 0, 1)};
        factor_qr(a);
        for (int j = 0; j < 2; j++)
            ck_assert_double_le(cabs(get(a, 0, j) - want[j]) / cabs(want[j]) / epsilon(), 64);
    }
}
END_TEST

START_TEST(laswp_takes_any_range_and_increment)
{
    start(_i, "");
    MOPA_SYMBOL(mopa_set_num_threads)(2);
    for (mopa_int inc = -3; inc <= 3; inc++, free_matrices()) {
        const int m = inc == 1 ? 200 : 13, n = inc == 1 ? 101 : 6,
                  step = (int)(inc < 0 ? -inc : inc);
        const mopa_int k1 = 3, k2 = m - 2;
        const struct matrix a = stored(noise(m, n), FULL);
        const struct wide want = loaded(a, m, n, FULL);
        mopa_int *const pivots = new_pivots((int)(k1 + (k2 - k1) * step));
        for (int done = 0; inc && done <= k2 - k1; done++) {
            const int i = (int)(inc > 0 ? k1 + done : k2 - done) - 1, p = anywhere(m);
            pivots[k1 - 1 + (i + 1 - k1) * step] = p + 1;
            for (int j = 0; j < n; j++) {
                const number old = at(want, i, j);
                put(want, i, j, at(want, p, j));
                put(want, p, j, old);
            }
        }
        CALL(laswp, &a.n, a.data, &a.ld, &k1, &k2, pivots, &inc);
        ck_assert(error_of(want, loaded(a, m, n, FULL), false) == 0);
        ck_assert(log_has_field(last_log, "threads=2") == (inc == 1));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lapack_values");
    TCase *values = tcase_create("values");
    tcase_set_timeout(values, 300);
    tcase_add_loop_test(values, the_first_of_equal_pivots_wins, 0, 4);
    tcase_add_loop_test(values, a_nan_is_the_pivot_only_in_first_place, 0, 4);
    tcase_add_loop_test(values, a_singular_matrix_is_factored_to_the_end, 0, 4);
    tcase_add_loop_test(values, a_repeated_row_or_column_gives_an_exact_zero, 0, 4);
    tcase_add_loop_test(values, as_many_singular_matrices_are_reported_as_by_the_reference, 0, 4);
    tcase_add_loop_test(values, a_pivot_too_small_to_invert_is_divided_by, 0, 4);
    tcase_add_loop_test(values, cholesky_stops_at_the_first_pivot_that_is_not_positive, 0, 4);
    tcase_add_loop_test(values, qr_does_not_depend_on_the_scale_of_a_column, 0, 4);
    tcase_add_loop_test(values, reflectors_are_the_references, 0, 4);
    tcase_add_loop_test(values, qr_keeps_the_digits_of_tall_float_columns, 0, 2);
    tcase_add_loop_test(values, laswp_takes_any_range_and_increment, 0, 4);
    suite_add_tcase(suite, values);
    return suite;
}
