/* Following GNU's and LLVM's OpenMP run times, which are loaded here as Python loads them. */
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mopa.h"
#include "process.h"
#include "square.h"
#include "support.h"
#include "workers.h"

static const char *const RUN_TIMES[] = {"libgomp.so.1", "libomp.so.5"};
enum { GNU, LLVM, BOTH };

struct openmp {
    void (*set_num_threads)(int);
    void (*parallel)(void (*run)(void *), void *context, unsigned threads, unsigned flags);
};

static struct openmp load(const char *name)
{
    struct openmp openmp;
    void *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    ck_assert_msg(library, "%s", dlerror());
    *(void **)&openmp.set_num_threads = dlsym(library, "omp_set_num_threads");
    *(void **)&openmp.parallel = dlsym(library, "GOMP_parallel");
    return openmp;
}

static struct square square;

static void set_up(void)
{
    unsetenv("MOPA_NUM_THREADS");
    unsetenv("OMP_NUM_THREADS");
    setenv("MOPA_SME_UNITS", "256", 1);
    setenv("MOPA_VERBOSE", "1", 1);
    setenv("MOPA_TUNE", "task=1", 1);
    square = square_new(192, 1);
}

static int threads_used(void)
{
    capture_begin();
    const bool right = square_run(&square);
    const char *count = strstr(capture_end(), "threads=");
    ck_assert(right && count);
    return (int)strtol(count + strlen("threads="), NULL, 10);
}

START_TEST(its_count_is_followed_unless_mopa_has_its_own)
{
    const struct openmp openmp = load(RUN_TIMES[_i]);
    ck_assert_int_eq(mopa_get_num_threads(), mopa_get_num_cpus());
    for (int threads = 1; threads <= 3; threads += 2) {
        openmp.set_num_threads(threads);
        ck_assert_int_eq(threads_used(), threads);
        ck_assert_int_eq(mopa_get_num_threads(), threads);
    }
    mopa_set_num_threads(2);
    ck_assert_int_eq(threads_used(), 2);
    mopa_set_num_threads(0);
    ck_assert_int_eq(threads_used(), 3);
}
END_TEST

START_TEST(mopa_s_variable_is_ahead_of_it_and_its_own_is_not)
{
    setenv(_i ? "MOPA_NUM_THREADS" : "OMP_NUM_THREADS", "3", 1);
    load(RUN_TIMES[GNU]).set_num_threads(1);
    ck_assert_int_eq(threads_used(), _i ? 3 : 1);
}
END_TEST

START_TEST(one_that_is_loaded_later_is_found)
{
    setenv("OMP_NUM_THREADS", "3", 1);
    ck_assert_int_eq(threads_used(), 3);
    load(RUN_TIMES[GNU]).set_num_threads(2);
    sleep_us(100000);
    ck_assert_int_eq(threads_used(), 2);
    load(RUN_TIMES[LLVM]).set_num_threads(1);
    ck_assert_int_eq(mopa_get_num_threads(), 1);
}
END_TEST

static void multiply_in_region(void *squares)
{
    static atomic_int next;
    if (!square_run((struct square *)squares + next++)) _exit(EXIT_FAILURE);
}

START_TEST(a_parallel_region_s_calls_stay_on_their_threads)
{
    struct square squares[] = {square_new(192, 2), square_new(192, 3)};
    setenv("OMP_NUM_THREADS", "3", 1);
    const struct openmp openmp = load(RUN_TIMES[_i]);
    capture_begin();
    openmp.parallel(multiply_in_region, squares, 2, 0);
    const char *log = capture_end();
    ck_assert_msg(log_has_field(log, "threads=1") && !log_has_field(log, "threads=3"), "%s", log);
    ck_assert_int_eq(threads_used(), 3);
}
END_TEST

static void do_nothing(void *unused) { (void)unused; }

/* A child asks, so that this process has yet to. */
static int cpus_without_openmp(void)
{
    int status = 0;
    const pid_t child = fork();
    if (child == 0) _exit(mopa_get_num_cpus() - 1);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status) + 1;
}

START_TEST(binding_the_main_thread_does_not_bind_the_pool)
{
    const cpu_set_t process = affinity_of(0);
    const int cpus = cpus_without_openmp();
    setenv("OMP_PROC_BIND", "true", 1);
    setenv("OMP_PLACES", "threads", 1);
    const struct openmp openmp = load(RUN_TIMES[_i]);
    openmp.parallel(do_nothing, NULL, 2, 0);
    const cpu_set_t bound = affinity_of(0);
    ck_assert_int_eq(CPU_COUNT(&bound), 1);
    ck_assert_int_eq(mopa_get_num_threads(), cpus);
    ck_assert_int_eq(mopa_get_num_cpus(), cpus);
    mopa_set_num_threads(2);
    ck_assert_int_eq(threads_used(), 2);
    const cpu_set_t worker = affinity_of(await_workers(1).ids[0]);
    ck_assert(CPU_EQUAL(&worker, &process));
}
END_TEST

/* As when two wheels each bundle one. */
static struct openmp load_a_copy_of(struct openmp openmp)
{
    Dl_info original;
    ck_assert(dladdr(*(void *const *)&openmp.parallel, &original));
    char path[] = "./libomp-XXXXXX";
    FILE *from = fopen(original.dli_fname, "r");
    const int to = mkstemp(path);
    ck_assert(from && to >= 0);
    while (sendfile(to, fileno(from), NULL, 1 << 20) > 0) {
    }
    ck_assert(fclose(from) == 0 && close(to) == 0);
    const struct openmp copy = load(path);
    unlink(path);
    return copy;
}

/* If both copies were started, the second would abort the program. */
START_TEST(an_unused_copy_of_llvm_s_is_not_started_and_the_used_one_is_followed)
{
    setenv("OMP_NUM_THREADS", "3", 1);
    const struct openmp first = load(RUN_TIMES[LLVM]);
    ck_assert_int_eq(threads_used(), 3);
    ck_assert_int_eq(mopa_get_num_threads(), 3);
    const struct openmp second = load_a_copy_of(first), used = _i ? first : second;
    used.parallel(do_nothing, NULL, 2, 0);
    used.set_num_threads(2);
    ck_assert_int_eq(mopa_get_num_threads(), 2);
    ck_assert_int_eq(threads_used(), 2);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("OpenMP");
    TCase *tests = tcase_create("openmp");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, its_count_is_followed_unless_mopa_has_its_own, GNU, BOTH);
    tcase_add_loop_test(tests, mopa_s_variable_is_ahead_of_it_and_its_own_is_not, 0, 2);
    tcase_add_test(tests, one_that_is_loaded_later_is_found);
    tcase_add_loop_test(tests, a_parallel_region_s_calls_stay_on_their_threads, GNU, BOTH);
    tcase_add_loop_test(tests, binding_the_main_thread_does_not_bind_the_pool, GNU, BOTH);
    tcase_add_loop_test(tests, an_unused_copy_of_llvm_s_is_not_started_and_the_used_one_is_followed,
                        0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
