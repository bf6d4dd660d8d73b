/* The library among a program's own threads, signals, forks and exit. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mopa.h"
#include "process.h"
#include "routines.h"
#include "support.h"

enum { WORKERS = 3 };

START_TEST(a_small_product_stays_on_the_caller_and_allocates_nothing)
{
    enum { N = 24 };
    static double a[N * N], c[N * N];
    unsetenv("MOPA_TUNE");
    const int threads = thread_count();
    a[0] = 3;
    /* SME packs in the workspace, which a thread's first such product allocates. */
    if (strncmp(mopa_backend(), "sme", 3) == 0)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 0.5, a, N, a, N, 0, c, N);
    c[0] = 0;
    (void)heap_bytes();
    const ptrdiff_t heap = heap_bytes();
    for (int n = 1; n <= N; n++)
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, N, a, N, 1, c, N);
    const ptrdiff_t growth = heap_bytes() - heap;
    ck_assert_int_eq(growth, 0);
    ck_assert_int_eq(thread_count(), threads);
    ck_assert_double_eq(c[0], 9 * N);
}
END_TEST

static void run(void *job) { ck_assert(job_run_shared(job)); }

START_TEST(idle_workers_sleep)
{
    struct job job = job_new(SGEMM, REALS);
    ck_assert_double_lt(idle_load(run, &job), 0.05);
}
END_TEST

START_TEST(workers_block_signals)
{
    struct job job = job_new(SGEMM, REALS);
    sigset_t signals, set;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    ck_assert(job_run_shared(&job));
    pthread_sigmask(SIG_BLOCK, &signals, &set);
    ck_assert_msg(!sigismember(&set, SIGTERM), "starting workers changed the caller's mask");

    /* Only a worker could take it now, and that would end the test. */
    ck_assert(signal(SIGTERM, SIG_DFL) != SIG_ERR);
    kill(getpid(), SIGTERM);
    ck_assert(job_run_shared(&job));
    sigpending(&set);
    ck_assert(sigismember(&set, SIGTERM));
}
END_TEST

static atomic_bool go, stop;
static atomic_int calls;

static void *call_until_stopped(void *job)
{
    while (!go) sleep_us(200);
    do {
        if (!job_run(job)) _exit(EXIT_FAILURE);
        calls++;
    } while (!stop);
    return NULL;
}

static void await_calls(int count)
{
    go = true;
    for (const int goal = calls + count; calls < goal;) sleep_us(200);
}

START_TEST(many_callers_share_one_pool)
{
    enum { CALLERS = 24 };
    struct job jobs[CALLERS];
    pthread_t callers[CALLERS];
    const int before = thread_count();
    for (int i = 0; i < CALLERS; i++) jobs[i] = job_new(i % ROUTINE_COUNT, REALS);
    for (int i = 0; i < CALLERS; i++) callers[i] = start_thread(call_until_stopped, &jobs[i]);
    /* Meanwhile the thread count keeps changing under them. */
    for (int i = 0; i < (emulated() || sanitized() ? 2 : 20); i++) {
        mopa_set_num_threads(WORKERS + 1 - i % 3);
        await_calls(CALLERS);
    }
    await_workers_at_most(before + CALLERS, WORKERS);
    stop = true;
    for (int i = 0; i < CALLERS; i++) join_thread(callers[i]);
}
END_TEST

START_TEST(fork_while_another_thread_is_inside_a_call)
{
    struct job busy = job_new(_i, REALS), own = job_new(_i, REALS);
    /* Neither QEMU nor a sanitizer can start threads in such a child, and a sanitizer's allocator
     * may be left locked in it. */
    const bool alone = emulated() || sanitized();
    mopa_set_num_threads(1);
    ck_assert(job_run(&own));
    mopa_set_num_threads(0);
    const pthread_t other = start_thread(call_until_stopped, &busy);
    for (int i = 0; i < (alone ? 3 : 6); i++) {
        await_calls(1);
        const pid_t child = fork();
        if (child == 0) {
            if (alone) mopa_set_num_threads(1);
            _exit(!(alone ? job_run(&own) : job_run_shared(&own)));
        }
        assert_child_succeeds(child);
        ck_assert(job_run(&own));
    }
    stop = true;
    join_thread(other);
}
END_TEST

static struct job last_job;

static void call_at_exit(void)
{
    if (!job_run(&last_job)) _exit(EXIT_FAILURE);
}

/* The workers may be in other threads' calls, or left behind by a fork. */
enum { SPINNING, ASLEEP, BUSY, FORKED };

START_TEST(exit_with_workers_alive)
{
    static struct job busy[2];
    const pid_t child = fork();
    if (child == 0) {
        last_job = job_new(SGEMM, REALS);
        if (atexit(call_at_exit) != 0 || !job_run_shared(&last_job)) _exit(EXIT_FAILURE);
        if (_i == ASLEEP) sleep_us(20000);
        if (_i == BUSY) {
            for (int i = 0; i < 2; i++) busy[i] = job_new(i, REALS);
            for (int i = 0; i < 2; i++) pthread_detach(start_thread(call_until_stopped, &busy[i]));
            await_calls(4);
        }
        if (_i == FORKED) {
            mopa_set_num_threads(1);
            const pid_t grandchild = fork();
            if (grandchild != 0) assert_child_succeeds(grandchild);
        }
        exit(EXIT_SUCCESS);
    }
    assert_child_succeeds(child);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *tests = tcase_create("guest");
    tcase_add_checked_fixture(tests, allow_threads, NULL);
    tcase_add_test(tests, a_small_product_stays_on_the_caller_and_allocates_nothing);
    tcase_add_test(tests, idle_workers_sleep);
    tcase_add_test(tests, workers_block_signals);
    tcase_add_test(tests, many_callers_share_one_pool);
    tcase_add_loop_test(tests, fork_while_another_thread_is_inside_a_call, 0,
                        emulated() || sanitized() ? 1 : ROUTINE_COUNT);
    /* A leak checker reports the workspaces of the threads that a child lacks. */
    tcase_add_loop_test(tests, exit_with_workers_alive, SPINNING,
                        sanitized() ? FORKED : FORKED + 1);
    suite_add_tcase(suite, tests);
    return suite;
}
