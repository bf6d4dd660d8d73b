/* Where the thread count and the SME unit count come from. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "cpu/describe.h"
#include "mopa.h"
#include "process.h"
#include "support.h"
#include "threading/job.h"
#include "threading/limits.h"

enum { SYSTEM = -1 };

static const struct {
    const char *mopa, *omp;
    int threads, warnings;
} VARIABLES[] = {
    {"3", "5", 3, 0},
    {NULL, "5", 5, 0},
    {" +07\t\r\n", NULL, 7, 0},
    {"", " 6 , 2", 6, 0},
    {"3", "junk", 3, 0},
    {"100000", NULL, 256, 0},
    {"four", "5", 5, 1},
    {NULL, NULL, SYSTEM, 0},
    {"0", NULL, SYSTEM, 1},
    {"-2", NULL, SYSTEM, 1},
    {"2.5", NULL, SYSTEM, 1},
    {"3,4", NULL, SYSTEM, 1},
    {"99999999999999999999", NULL, SYSTEM, 1},
    {NULL, "8 threads", SYSTEM, 1},
};

static void put(const char *name, const char *value)
{
    ck_assert_int_eq(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

static void clear_variables(void)
{
    put("MOPA_NUM_THREADS", NULL);
    put("OMP_NUM_THREADS", NULL);
    put("MOPA_SME_UNITS", NULL);
}

static int lines(const char *text)
{
    int count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

static int system_threads(void)
{
#if defined(__linux__)
    cpu_set_t set;
    ck_assert_int_eq(sched_getaffinity(0, sizeof set, &set), 0);
    int cpus = CPU_COUNT(&set);
#else
    int cpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
    const int quota = mopa_cgroup_quota(mopa_read_system);
    if (quota && quota < cpus) cpus = quota;
    return cpus < MOST_THREADS ? cpus : MOST_THREADS;
}

START_TEST(variables_in_order_with_one_warning)
{
    put("MOPA_NUM_THREADS", VARIABLES[_i].mopa);
    put("OMP_NUM_THREADS", VARIABLES[_i].omp);
    capture_begin();
    const int first = mopa_get_num_threads(), second = mopa_get_num_threads();
    const char *log = capture_end();
    const int expected = VARIABLES[_i].threads;
    ck_assert_int_eq(first, expected == SYSTEM ? system_threads() : expected);
    ck_assert_int_eq(second, first);
    ck_assert_int_eq(lines(log), VARIABLES[_i].warnings);
    ck_assert(!*log || strstr(log, VARIABLES[_i].mopa ? "MOPA_NUM_THREADS" : "OMP_NUM_THREADS"));
}
END_TEST

static const struct {
    const char *variable, *setter;
    enum limit limit;
    void (*set)(int);
    int (*get)(void);
} SETTINGS[] = {
    {"MOPA_NUM_THREADS", "mopa_set_num_threads", LIMIT_THREADS, mopa_set_num_threads,
     mopa_get_num_threads},
    {"MOPA_SME_UNITS", "mopa_set_sme_units", LIMIT_SME_UNITS, mopa_set_sme_units,
     mopa_get_sme_units},
};

START_TEST(a_setter_wins_until_it_is_given_zero)
{
    put(SETTINGS[_i].variable, "3");
    SETTINGS[_i].set(9);
    ck_assert_int_eq(SETTINGS[_i].get(), 9);
    capture_begin();
    SETTINGS[_i].set(-1);
    const char *log = capture_end();
    ck_assert(lines(log) == 1 && strstr(log, SETTINGS[_i].setter));
    ck_assert_int_eq(SETTINGS[_i].get(), 9);
    SETTINGS[_i].set(INT32_MAX);
    ck_assert_int_eq(SETTINGS[_i].get(), 256);
    SETTINGS[_i].set(0);
    ck_assert_int_eq(SETTINGS[_i].get(), 3);
    ck_assert_str_eq(mopa_limit(SETTINGS[_i].limit).reason, SETTINGS[_i].variable);
}
END_TEST

static void *count_elsewhere(void *count)
{
    *(int *)count = mopa_thread_limit();
    return NULL;
}

static void read_limit(void *count, ptrdiff_t task)
{
    (void)task;
    count_elsewhere(count);
}

START_TEST(a_thread_s_own_setting_is_first_and_for_it_alone)
{
    int count = 0;
    mopa_set_num_threads(5);
    ck_assert_int_eq(mopa_set_num_threads_local(INT32_MAX), 0);
    ck_assert_int_eq(mopa_set_num_threads_local(7), 256);
    join_thread(start_thread(count_elsewhere, &count));
    ck_assert_int_eq(count, 5);
    mopa_run_job(&(struct job){.run = read_limit, .context = &count, .count = 1}, 1);
    ck_assert_int_eq(count, 1);
    ck_assert(mopa_thread_limit() == 7 && mopa_get_num_threads() == 7);
    capture_begin();
    ck_assert_int_eq(mopa_set_num_threads_local(-1), 7);
    ck_assert_ptr_nonnull(strstr(capture_end(), "mopa_set_num_threads_local"));
    ck_assert_int_eq(mopa_set_num_threads_local(0), 7);
    ck_assert_int_eq(mopa_thread_limit(), 5);
}
END_TEST

START_TEST(unusable_units_give_the_detected_count)
{
    put("MOPA_SME_UNITS", "two");
    capture_begin();
    const int units = mopa_get_sme_units();
    const char *log = capture_end();
    ck_assert_int_eq(units, mopa_cpu()->sme_units);
    ck_assert(lines(log) == 1 && strstr(log, "MOPA_SME_UNITS"));
}
END_TEST

#if defined(__linux__)
static void *ask_while_pinned(void *count)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
    *(int *)count = mopa_get_num_threads();
    return NULL;
}

START_TEST(the_process_s_affinity_counts_and_one_thread_s_does_not)
{
    int count = 0;
    if (_i)
        ask_while_pinned(&count);
    else
        join_thread(start_thread(ask_while_pinned, &count));
    ck_assert_int_eq(count, _i ? 1 : system_threads());
}
END_TEST
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("counts");
    TCase *tests = tcase_create("counts");
    tcase_add_checked_fixture(tests, clear_variables, NULL);
    tcase_add_loop_test(tests, variables_in_order_with_one_warning, 0, COUNT_OF(VARIABLES));
    tcase_add_loop_test(tests, a_setter_wins_until_it_is_given_zero, 0, COUNT_OF(SETTINGS));
    tcase_add_test(tests, a_thread_s_own_setting_is_first_and_for_it_alone);
    tcase_add_test(tests, unusable_units_give_the_detected_count);
#if defined(__linux__)
    tcase_add_loop_test(tests, the_process_s_affinity_counts_and_one_thread_s_does_not, 0, 2);
#endif
    suite_add_tcase(suite, tests);
    return suite;
}
