/* Memory and threads: how much is taken, when it is returned, and doing without. The library is
 * linked into this program, so that on any system it calls the stand-ins below. */
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "mopa.h"
#include "process.h"
#include "routines.h"
#include "support.h"

enum { PLENTY = 1 << 30, DOCUMENTED_BOUND = 18 << 20, SLACK = 12 << 10 };

static atomic_int blocks_left = PLENTY, threads_left = PLENTY;

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    if (blocks_left-- <= 0) return ENOMEM;
    int (*next)(void **, size_t, size_t) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "posix_memalign");
    return next(memory, alignment, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *context)
{
    if (threads_left-- <= 0) return EAGAIN;
    int (*next)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "pthread_create");
    return next(thread, attributes, run, context);
}

/* A thread that has ended makes room for another. */
int pthread_join(pthread_t thread, void **result)
{
    int (*next)(pthread_t, void **) = NULL;
    *(void **)&next = dlsym(RTLD_NEXT, "pthread_join");
    threads_left = threads_left > 0 ? threads_left + 1 : 1;
    return next(thread, result);
}

#if defined(__linux__)
/* Unknown; or the same for every thread, which makes a caller start a spare worker. */
static atomic_int cpu = -1;

int sched_getcpu(void) { return cpu; }
#endif

START_TEST(without_threads_and_then_with_one)
{
    const int before = thread_count();
    struct job job = job_new(_i, REALS);
    threads_left = 0;
    ck_assert(job_run(&job));
    ck_assert_int_lt(threads_left, 0);
    threads_left = 1;
    while (threads_left == 1) {
        sleep_us(35000);
        ck_assert(job_run(&job));
    }
    ck_assert(job_run_shared(&job));
    await_thread_count(before + 1);
}
END_TEST

static void *run_job(void *job) { return job_run(job) ? job : NULL; }

/* Each new caller, on a small stack, gets one more block than the last before memory runs out. */
START_TEST(without_memory)
{
    struct job job = job_new(_i, INTEGERS);
    const bool needs_memory = blocks_left < PLENTY;
    /* A share of the work may need none, so only the run on one thread is sure to ask. */
    for (int run = 0; run < 4; run++) {
        mopa_set_num_threads(run ? 0 : 1);
        blocks_left = run ? run - 1 : 0;
        ck_assert_msg(join_thread(start_thread(run_job, &job)), "%s is wrong", job.routine->name);
        if (needs_memory && run == 0) ck_assert_int_lt(blocks_left, 0);
    }
}
END_TEST

START_TEST(workers_without_memory)
{
    struct job job = job_new(_i, INTEGERS);
    mopa_set_num_threads(1);
    ck_assert(job_run(&job));
    mopa_set_num_threads(0);
    blocks_left = 0;
    ck_assert(job_run_shared(&job));
}
END_TEST

START_TEST(a_thread_s_workspace_ends_with_it)
{
    struct job job = job_new(_i, REALS);
    mopa_set_num_threads(1);
    const ptrdiff_t before = heap_bytes();
    for (int i = 0; i < 2; i++) ck_assert(join_thread(start_thread(run_job, &job)));
    ck_assert_int_lt(heap_bytes() - before, SLACK);
}
END_TEST

/* Each operand in turn is several times the bound. They are zeros that take no memory. */
START_TEST(workspace_is_bounded_whatever_the_size)
{
    enum { LONG = 4096, SHORT = 48 };
    const size_t bytes = sizeof(double) * LONG * LONG;
    const double *zeros = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0);
    double *c = calloc((size_t)LONG * SHORT, sizeof *c);
    ck_assert(zeros != MAP_FAILED && c);
    unsetenv("MOPA_TUNE");
    mopa_set_num_threads(_i);
    /* This starts the workers without a workspace. On musl their stacks would count as heap. */
    cblas_daxpy(LONG * SHORT, 1, zeros, 1, c, 1);
    const ptrdiff_t before = heap_bytes();
    cblas_dgemm(CblasColMajor, CblasTrans, CblasTrans, LONG, SHORT, LONG, 1, zeros, LONG, zeros,
                SHORT, 0, c, LONG);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasTrans, SHORT, LONG, LONG, 1, zeros, LONG, zeros,
                LONG, 0, c, SHORT);
    const ptrdiff_t used = heap_bytes() - before;
    free(c);
    ck_assert_int_gt(used, SLACK);
    ck_assert_int_le(used, (ptrdiff_t)_i * DOCUMENTED_BOUND + SLACK);
}
END_TEST

#if defined(__linux__)
/* The first worker has a workspace when the spare starts, and the spare then needs one too. */
START_TEST(a_spare_worker_brings_no_workspace_more)
{
    struct job job = job_new(DGEMM, REALS);
    mopa_set_num_threads(2);
    const int threads = thread_count(), workers = mopa_get_num_cpus() > 1 ? 2 : 1;
    const ptrdiff_t before = heap_bytes();
    cpu = 0;
    for (int round = 0, with_spare = 0; with_spare < 3; round++) {
        ck_assert_msg(round < 200, "no spare was started");
        ck_assert(job_run_shared(&job));
        with_spare += thread_count() == threads + workers;
        ck_assert_int_lt(heap_bytes() - before, 3 * DOCUMENTED_BOUND);
        sleep_us(20000);
    }
}
END_TEST
#endif

Suite *test_suite(void)
{
    Suite *suite = suite_create("resources");
    TCase *tests = tcase_create("resources");
    tcase_add_checked_fixture(tests, allow_threads, NULL);
    tcase_add_loop_test(tests, without_threads_and_then_with_one, 0, ROUTINE_COUNT);
    tcase_add_loop_test(tests, without_memory, 0, ROUTINE_COUNT);
    tcase_add_loop_test(tests, workers_without_memory, 0, ROUTINE_COUNT);
    tcase_add_loop_test(tests, a_thread_s_workspace_ends_with_it, 0, ROUTINE_COUNT);
    if (!emulated() && !UNDER_TSAN)
        tcase_add_loop_test(tests, workspace_is_bounded_whatever_the_size, 1, 3);
#if defined(__linux__)
    if (!emulated() && !UNDER_TSAN) tcase_add_test(tests, a_spare_worker_brings_no_workspace_more);
#endif
    suite_add_tcase(suite, tests);
    return suite;
}
