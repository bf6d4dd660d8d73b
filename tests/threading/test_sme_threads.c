/* Threads on a chip with SME: the cap, and vector lengths that differ between threads. */
#include <stdlib.h>
#include <string.h>

#include "mopa.h"
#include "process.h"
#include "routines.h"
#include "support.h"

static void assert_runs_on(struct job *job, int threads, bool streaming)
{
    capture_begin();
    const bool right = threads > 1 ? job_run_shared(job) : job_run(job);
    const char *log = capture_end();
    ck_assert(right);
    ck_assert_int_eq(logged_threads(log), threads);
    ck_assert(log_has_path(log, "streaming") == streaming);
}

static struct job logged_job(int routine, enum values values, int n)
{
    setenv("MOPA_VERBOSE", "1", 1);
    capture_begin();
    const struct job job = job_of_size(routine, values, n);
    (void)capture_end();
    return job;
}

static bool double_streams(void)
{
    const char *configuration = getenv("MOPA_TEST_CONFIGURATION");
    return !configuration || !strstr(configuration, "no-f64");
}

START_TEST(only_products_on_sme_are_capped)
{
    const int before = thread_count();
    struct job floats = logged_job(SGEMM, REALS, 136), doubles = logged_job(DGEMM, REALS, 96);
    for (int units = 1; units <= 3; units++) {
        mopa_set_sme_units(units);
        assert_runs_on(&floats, units, true);
        await_workers_at_most(before, units - 1);
    }
    for (int units = 1; units <= 3; units++) {
        mopa_set_sme_units(units);
        assert_runs_on(&doubles, double_streams() ? units : 4, double_streams());
    }
    mopa_set_num_threads(2);
    assert_runs_on(&floats, 2, true);
}
END_TEST

#if defined(__linux__)
#include <sys/prctl.h>

/* A chip with one vector length keeps it, and then this shows only that nothing breaks. */
START_TEST(workers_follow_the_caller_s_vector_length)
{
    enum { SME_SET_VL = 63, LENGTH_BITS = 0xffff };
    static const int lengths[] = {32, 64, 16, 32};
    struct job job = logged_job(_i, INTEGERS, 72);
    mopa_set_num_threads(2);
    for (int i = 0; i < 4; i++) {
        const int length = prctl(SME_SET_VL, (unsigned long)lengths[i], 0UL, 0UL, 0UL);
        if (emulated()) ck_assert_int_eq(length & LENGTH_BITS, lengths[i]);
        assert_runs_on(&job, 2, _i == SGEMM || double_streams());
    }
}
END_TEST
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("threads on SME");
    TCase *tests = tcase_create("sme");
    tcase_add_checked_fixture(tests, allow_threads, NULL);
    tcase_add_test(tests, only_products_on_sme_are_capped);
#if defined(__linux__)
    tcase_add_loop_test(tests, workers_follow_the_caller_s_vector_length, SGEMM, DGEMM + 1);
#endif
    suite_add_tcase(suite, tests);
    return suite;
}
