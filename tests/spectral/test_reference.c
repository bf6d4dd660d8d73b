/* Against the reference LAPACK on the reference BLAS. A loop test's index is the type. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "errors.h"

static void *library;

static struct result run_theirs(struct call c)
{
    reference = library;
    const struct result r = run(c);
    reference = NULL;
    return r;
}

static struct errors errors_of(const struct call *c, struct result r)
{
    require(r.info == 0, "info %d", (int)r.info);
    return c->routine == GESDD
               ? svd_errors(c->a, &r, 1)
               : eigen_errors(c->a, &r, 1, fmax(-r.values[0], r.values[c->a.n - 1]));
}

/* Against its most accurate drivers, as means over some orders. A result of the reference's that is
 * exact by luck counts as one rounding. */
START_TEST(errors_are_within_twice_theirs)
{
    start(_i);
    for (int i = 0; i < 2 * KINDS; i++) {
        struct errors sums[2] = {0};
        for (int n = 3; n < 70; n += 1 + n / 6, free_matrices()) {
            const struct call c = {i % 2 ? GESDD : SYEVD, "VS"[i % 2],
                                   .uplo = (char)(i % 2 ? 0 : "LU"[n % 2]),
                                   .a = matrix_of(i / 2, n, n, i % 2 == 0)};
            const struct errors ours = errors_of(&c, run(c)), theirs = errors_of(&c, run_theirs(c));
            sums[0].residual += ours.residual, sums[0].orthogonality += ours.orthogonality;
            sums[1].residual += fmax(theirs.residual, 0.5),
                sums[1].orthogonality += fmax(theirs.orthogonality, 0.5);
        }
        const double residual = sums[0].residual / sums[1].residual,
                     orthogonality = sums[0].orthogonality / sums[1].orthogonality;
        require(residual <= 2 && orthogonality <= 2, "%c, case %d: %g and %g times theirs", type, i,
                residual, orthogonality);
    }
}
END_TEST

/* Rounding now and then changes the number of sweeps, and with it a sign. */
START_TEST(small_vectors_have_their_signs)
{
    start(_i);
    int same[2] = {0};
    for (int i = 0; i < 2 * 140; i++, free_matrices()) {
        const int svd = i % 2, n = 2 + i % 7, m = svd ? n + i / 14 % 3 * i % 8 : n;
        const struct call c = {svd ? GESDD : SYEVD, "VS"[svd],
                               .uplo = (char)(svd ? 0 : "LU"[i / 2 % 2]),
                               .a = matrix_of(RANDOM, m, n, !svd)};
        same[svd] += distance(run(c).u, run_theirs(c).u) < 0.1;
    }
    ck_assert_int_ge(same[0], 126);
    ck_assert_int_ge(same[1], 126);
}
END_TEST

static char one_of(const char *letters)
{
    return letters[random_between(0, (int)strlen(letters) - 1)];
}

static struct call any_call(enum routine routine)
{
    const int n =
        (int)random_between(0, 2) ? (int)random_between(0, 6) : (int)random_between(10, 30);
    const int m = routine <= SYGVD ? n : (int)random_between(0, 3 * n + 2), rows = m > n ? m : n;
    const char *const jobs = routine <= SYGVD ? "NV" : routine < GELSD ? "ASON" : "NTC";
    struct call c = {routine,
                     one_of(jobs),
                     one_of("ASON"),
                     (char)(routine <= SYGVD ? one_of("LU") : 0),
                     one_of("AIV"),
                     matrix_of(DIAGONAL, m, n, false),
                     .kind = (int)random_between(1, 4),
                     .il = (int)random_between(0, n),
                     .iu = (int)random_between(n / 2, n + 1),
                     .vu = (double)random_between(0, 4)};
    if (random_between(0, 15) == 0) c.job = 'X';
    if (routine == SYGVD) c.b = matrix_of(SECOND_DIFFERENCE, n, n, true);
    if (routine >= GELSD) c.b = matrix_of(ONES, rows, (int)random_between(1, 40), false);
    return c;
}

/* The least lwork that the reference takes is enough, and it takes what our query answers. */
START_TEST(arguments_and_workspace_are_theirs)
{
    start(_i);
    for (int i = 0; i < 16 * ROUTINES; i++, free_matrices()) {
        struct call c = any_call(i % ROUTINES);
        c.lwork = -1;
        const struct result ours = run(c), theirs = run_theirs(c);
        char label[64];
        (void)snprintf(label, sizeof label, "%c%s %c%c %dx%d", type, name_of(c.routine), c.job,
                       c.second_job, c.a.m, c.a.n);
        require(ours.info == theirs.info && ours.refused == theirs.refused, "%s: info %d, not %d",
                label, (int)ours.info, (int)theirs.info);
        if (ours.refused || c.a.m < 2 || c.a.n < 2) continue;
        require(ours.iwork >= theirs.iwork && ours.rwork >= theirs.rwork,
                "%s: %g and %g, not %g and %g", label, ours.iwork, ours.rwork, theirs.iwork,
                theirs.rwork);
        mopa_int low = 0, high = (mopa_int)ours.work + 1;
        while (high - low > 1) {
            c.lwork = (low + high) / 2;
            *(run_theirs(c).refused ? &low : &high) = c.lwork;
        }
        require(high <= ours.work, "%s: the answer is too small for the reference", label);
        c.lwork = high;
        require(!run(c).info, "%s: %d is refused", label, (int)high);
        c.lwork = low;
        require(c.routine == GELSD || run(c).refused == run_theirs(c).refused, "%s: %d is accepted",
                label, (int)low);
    }
}
END_TEST

Suite *test_suite(void)
{
    library = open_reference();
    Suite *suite = suite_create("spectral_reference");
    TCase *same = tcase_create("reference");
    tcase_set_timeout(same, 120);
    tcase_add_loop_test(same, errors_are_within_twice_theirs, 0, 4);
    tcase_add_loop_test(same, small_vectors_have_their_signs, 0, 4);
    tcase_add_loop_test(same, arguments_and_workspace_are_theirs, 0, 4);
    suite_add_tcase(suite, same);
    return suite;
}
