/* GEMM names its bad arguments and changes nothing. */
#include <stdio.h>

#include "mopa.h"
#include "support.h"

void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc);

static const double ONES[64] = {1, 2, 3, 4, 5, 6, 7, 8, 9};

/* C is read-only, so a write to it ends the test. */
static double *untouchable(void)
{
    double *c = guarded_alloc(sizeof ONES, GUARD_AFTER);
    guarded_freeze(c);
    return c;
}

static void expect_complaint(int position, const char *routine)
{
    char want[128];
    (void)snprintf(want, sizeof want, "mopa: parameter %d of %s has an illegal value\n", position,
                   routine);
    const char *said = capture_end();
    ck_assert_str_eq(said, want);
}

/* A 2 x 3 x 4 product's arguments by their position, with one made bad. */
START_TEST(each_bad_argument_is_named)
{
    static const int POSITIONS[] = {1, 2, 3, 4, 5, 6, 9, 11, 14};
    const bool rows = _i % 2;
    const int bad = POSITIONS[_i / 2];
    int x[15] = {0,
                 rows ? CblasRowMajor : CblasColMajor,
                 CblasNoTrans,
                 CblasNoTrans,
                 2,
                 3,
                 4,
                 [9] = rows ? 4 : 2,
                 [11] = rows ? 3 : 4,
                 [14] = rows ? 3 : 2};
    x[bad] = bad <= 6 ? -1 : x[bad] - 1;
    const double one = 1;
    double *c = untouchable();
    capture_begin();
    cblas_dgemm(x[1], x[2], x[3], x[4], x[5], x[6], 1, ONES, x[9], ONES, x[11], 0, c, x[14]);
    expect_complaint(bad, "cblas_dgemm");

    capture_begin();
    cblas_dgemm_batch_strided(x[1], x[2], x[3], x[4], x[5], x[6], 1, ONES, x[9], 0, ONES, x[11], 0,
                              0, c, x[14], 6, 2);
    expect_complaint(bad + (bad >= 11) + (bad >= 14), "cblas_dgemm_batch_strided");

    if (rows || bad == 1) return;
    capture_begin();
    dgemm_(bad == 2 ? "X" : "N", bad == 3 ? "" : "N", &x[4], &x[5], &x[6], &one, ONES, &x[9], ONES,
           &x[11], &one, c, &x[14]);
    expect_complaint(bad - 1, "DGEMM");
}
END_TEST

START_TEST(a_bad_batch_changes_nothing)
{
    const CBLAS_TRANSPOSE plain[] = {CblasNoTrans, CblasNoTrans};
    const int twos[] = {2, 2}, second_is_bad[] = {2, 1}, sizes[] = {1, 1};
    const double *a[] = {ONES, ONES};
    double *c[] = {untouchable(), untouchable()};
    capture_begin();
    cblas_dgemm_batch(CblasColMajor, plain, plain, twos, twos, twos, ONES, a, twos, a, twos, ONES,
                      c, second_is_bad, 2, sizes);
    expect_complaint(14, "cblas_dgemm_batch");
    capture_begin();
    cblas_dgemm_batch_strided(CblasColMajor, *plain, *plain, 2, 2, 2, 1, ONES, 2, 0, ONES, 2, 0, 0,
                              *c, 2, 3, 2);
    expect_complaint(17, "cblas_dgemm_batch_strided");
    capture_begin();
    ck_assert_ptr_null(mopa_dgemm_pack(CblasRowMajor, MOPA_OPERAND_B, CblasNoTrans, 2, 3, ONES, 2));
    expect_complaint(7, "mopa_dgemm_pack");
}
END_TEST

START_TEST(option_letters_in_either_case)
{
    static const char *const WORDS[] = {"n", "No transpose", "r", "t", "Transpose", "c", "C"};
    const int two = 2;
    const double one = 1, zero = 0;
    double c[4];
    dgemm_(WORDS[_i], "n", &two, &two, &two, &one, ONES, &two, ONES, &two, &zero, c, &two);
    ck_assert_double_eq(c[1], _i < 3 ? 10 : 11);
}
END_TEST

START_TEST(an_empty_operand_needs_no_leading_dimension)
{
    const int two = 2, none = 0;
    const double one = 1, zero = 0;
    double c[] = {7, 7, 7, 7};
    dgemm_("N", "N", &two, &two, &none, &one, ONES, &two, ONES, &none, &zero, c, &two);
    ck_assert_double_eq(c[3], 0);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("bad_arguments");
    tcase_add_loop_test(tests, each_bad_argument_is_named, 0, 18);
    tcase_add_test(tests, a_bad_batch_changes_nothing);
    tcase_add_loop_test(tests, option_letters_in_either_case, 0, 7);
    tcase_add_test(tests, an_empty_operand_needs_no_leading_dimension);
    Suite *suite = suite_create("bad_arguments");
    suite_add_tcase(suite, tests);
    return suite;
}
