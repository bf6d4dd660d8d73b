/* Against the reference LAPACK on the reference BLAS. A loop test's index is the type. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "arguments.h"

static void *library;

START_TEST(backward_errors_are_no_worse)
{
    static const int orders[] = {4, 7, 13, 22, 41};
    start(_i, "factor_panel=32");
    double totals[2] = {0};
    for (int r = 0; r < ROUTINES; r++) {
        for (int kind = ILL_CONDITIONED; kind <= BADLY_SCALED; kind++) {
            double sums[2] = {0};
            for (int round = 0; round < 24; round++) {
                const int n = orders[round < 18 ? round % 3 : round < 22 ? 3 : 4];
                for (int theirs = 0; theirs < 2; theirs++) {
                    reference = theirs ? library : NULL;
                    random_seed(round);
                    sums[theirs] += solve(
                        (struct problem){r, n + round % 2 * 9, n, 1 + round % 5 * 3, round, kind});
                }
            }

            /* Another order of summation moves a routine's mean either way, by under one rounding.
             */
            ck_assert_msg((sums[0] - sums[1]) / 24 < 0.5, "%c%s, kind %d: errors of %g, against %g",
                          type, name_of(r), kind, sums[0] / 24, sums[1] / 24);
            totals[0] += sums[0];
            totals[1] += sums[1];
        }
    }
    ck_assert_double_le(totals[0], totals[1]);
}
END_TEST

START_TEST(pivots_are_the_same)
{
    start(_i, "");
    for (int n = 1; n < 150; n += 1 + n / 4, free_matrices()) {
        /* Scaled rows leave no near ties for rounding to decide. */
        const struct wide values = general(n + n % 3, n, BADLY_SCALED);
        mopa_int *pivots[2], info = 0;
        for (int theirs = 0; theirs < 2; theirs++) {
            const struct matrix a = stored(values, FULL);
            reference = theirs ? library : NULL;
            pivots[theirs] = new_pivots(n);
            CALL(getrf, &a.m, &a.n, a.data, &a.ld, pivots[theirs], &info);
        }
        ck_assert_mem_eq(pivots[0], pivots[1], n * sizeof(mopa_int));
    }
}
END_TEST

START_TEST(as_many_singular_matrices_are_reported)
{
    start(_i, "");
    for (int defect = 0; defect < DEFECTS; defect++) {
        reference = library;
        const int theirs = count_singular(defect);
        reference = NULL;
        ck_assert_int_ge(100 * count_singular(defect), (is_complex() ? 70 : 95) * theirs);
    }
}
END_TEST

static mopa_int one_of(int low, int high) { return (mopa_int)random_between(low, high); }

START_TEST(odd_arguments_get_the_same_answer)
{
    static const char *const letters[ROUTINES] = {
        [GETRS] = "nTcx", [TRTRS] = "ULUxnTcxnUux", [ORMQR] = "lRLxnTCN"};
    start(_i, "");
    for (int round = 0; round < 100 * ROUTINES; round++) {
        const int r = round % ROUTINES;
        const char *const choices = letters[r] ? letters[r] : "uLUxnUNx";
        struct arguments x = {.m = one_of(-1, 4)};
        for (size_t i = 0; i < strlen(choices) / 4; i++)
            x.letters[i] = choices[4 * i + one_of(0, 3)];
        x.n = one_of(-1, 4), x.k = one_of(-1, 3), x.lda = one_of(0, 7), x.ldb = one_of(0, 7);
        x.lwork = one_of(0, 1) ? -1 : one_of(-2, 4);
        /* Releases of the reference differ on the workspace of an empty geqrf. */
        if (r == GEQRF && (x.m == 0 || x.n == 0)) continue;
        struct answer answers[2];
        for (int theirs = 0; theirs < 2; theirs++) {
            reference = theirs ? library : NULL;
            random_seed(round);
            answers[theirs] = answer_to(r, x);
        }
        require(answers[0].info == answers[1].info &&
                    !strcmp(answers[0].routine, answers[1].routine),
                "%c%s: info is %d, not %d", type, name_of(r), (int)answers[0].info,
                (int)answers[1].info);
        require(x.lwork != -1 || answers[1].info ||
                    answers[0].size == fmax(answers[1].size, copysign(1, answers[1].size)),
                "%c%s: a size of %g, not %g", type, name_of(r), answers[0].size, answers[1].size);
    }
}
END_TEST

Suite *test_suite(void)
{
    library = open_reference();
    Suite *suite = suite_create("lapack_reference");
    TCase *same = tcase_create("reference");
    tcase_set_timeout(same, 120);
    tcase_add_loop_test(same, backward_errors_are_no_worse, 0, 4);
    tcase_add_loop_test(same, pivots_are_the_same, 0, 4);
    tcase_add_loop_test(same, as_many_singular_matrices_are_reported, 0, 4);
    tcase_add_loop_test(same, odd_arguments_get_the_same_answer, 0, 4);
    suite_add_tcase(suite, same);
    return suite;
}
