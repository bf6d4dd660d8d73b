/* Leaving a threaded call from a signal handler, as SageMath does at Ctrl-C, or forking there. */
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include "mopa.h"
#include "mopa/lapack.h"
#include "process.h"
#include "square.h"
#include "support.h"

/* So large that a call on four fast cores outlasts the first look for signals. */
enum { N = 2304, BYTES = N * N * sizeof(double) };
enum { GETRF, GEMM };

static double *original, *a;
static int pivots[N];
static sigjmp_buf escape;
static volatile sig_atomic_t child = -1;

static void set_up(void)
{
    use_four_threads();
    original = guarded_alloc(BYTES, GUARD_AFTER);
    a = guarded_alloc(BYTES, GUARD_AFTER);
    for (int i = 0; i < N * N; i++) original[i] = random_real();
}

static void compute(int routine)
{
    const int n = N;
    int info = 0;
    if (routine == GETRF)
        dgetrf_(&n, &n, a, &n, pivots, &info);
    else
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, 1, original, n, original, n,
                    1, a, n);
}

static double *expected_of(int routine)
{
    memcpy(a, original, BYTES);
    compute(routine);
    return memcpy(guarded_alloc(BYTES, GUARD_AFTER), a, BYTES);
}

static bool same(const void *one, const void *other) { return memcmp(one, other, BYTES) == 0; }

static void signal_after(long microseconds, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler};
    sigemptyset(&action.sa_mask);
    ck_assert_int_eq(sigaction(SIGALRM, &action, NULL), 0);
    const struct itimerval once = {.it_value.tv_usec = microseconds};
    /* An assertion that holds takes Check's lock, which a jump from there would never release. */
    if (setitimer(ITIMER_REAL, &once, NULL) != 0) ck_abort_msg("no timer");
}

static void jump(int number) { siglongjmp(escape, number); }

static void compute_until_signal(int routine, long microseconds)
{
    if (sigsetjmp(escape, 1)) return;
    signal_after(microseconds, jump);
    compute(routine);
    for (;;) pause();
}

static __attribute__((noinline)) void overwrite_stack(void)
{
    volatile char frames[64 << 10];
    for (size_t i = 0; i < sizeof frames; i++) frames[i] = -1;
}

/* A worker that went on would fault. There are more jumps than callers that can have workers at
 * once, and a jump counts only if it left the result unfinished. */
START_TEST(a_jump_out_of_a_call_leaves_no_worker_in_it)
{
    const double *expected = expected_of(_i);
    for (int round = 0, inside = 0; inside < 10; round++) {
        ck_assert_msg(round < 60, "signals wait for the end of the call");
        memcpy(a, original, BYTES);
        compute_until_signal(_i, 300 + round % 10 * 500);
        ck_assert_int_eq(mprotect(a, BYTES, PROT_READ), 0);
        overwrite_stack();
        sleep_us(3000);
        inside += !same(a, original) && !same(a, expected);
        ck_assert_int_eq(mprotect(a, BYTES, PROT_READ | PROT_WRITE), 0);
    }
    ck_assert(same(expected_of(_i), expected));
    /* Only a call that can still have workers starts more. */
    const int threads = thread_count();
    mopa_set_num_threads(8);
    mopa_set_sme_units(8);
    compute(GEMM);
    ck_assert_int_gt(thread_count(), threads);
}
END_TEST

static void fork_here(int number)
{
    (void)number;
    child = fork();
}

START_TEST(a_handler_s_child_finishes_the_call)
{
    const double *expected = expected_of(_i);
    memcpy(a, original, BYTES);
    signal_after(1000, fork_here);
    compute(_i);
    if (child == 0) _exit(!same(a, expected));
    ck_assert_int_gt(child, 0);
    ck_assert(same(a, expected));
    assert_child_succeeds(child);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("jumps");
    TCase *tests = tcase_create("jumps");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_jump_out_of_a_call_leaves_no_worker_in_it, GETRF, GEMM + 1);
    tcase_add_loop_test(tests, a_handler_s_child_finishes_the_call, GETRF, GEMM + 1);
    suite_add_tcase(suite, tests);
    return suite;
}
