/* Forks at awkward moments. Each child has to give a right result on workers of its own. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "mopa.h"
#include "process.h"
#include "square.h"
#include "support.h"

enum { PATIENCE_SECONDS = 10 };

static struct square large, small;

static void set_up(void)
{
    use_four_threads();
    large = square_new(400, 1);
    small = square_new(130, 2);
}

static void multiply_in_child(void)
{
    (void)signal(SIGALRM, SIG_DFL);
    alarm(PATIENCE_SECONDS);
    /* Workers that sleep in between meet any sleepers that the parent left on record. */
    for (int i = 0; i < 4; i++) {
        if (!square_run(&large) || thread_count() == 1) _exit(EXIT_FAILURE);
        sleep_us(5000);
    }
}

/* Handlers run in the order of their registration, so this one is ahead of any library's. */
START_TEST(the_program_s_fork_handler_multiplies)
{
    ck_assert_int_eq(pthread_atfork(NULL, NULL, multiply_in_child), 0);
    setenv("MOPA_TUNE", "direct_side=0,task=1000000", 1);
    ck_assert(square_run(&small));
    ck_assert_int_gt(thread_count(), 1);
    if (_i) sleep_us(20000);
    const pid_t child = fork();
    if (child == 0) exit(!square_run(&large));
    assert_child_succeeds(child);
}
END_TEST

static atomic_bool may_start, arrived, forked, stalled;

static void await(const atomic_bool *event)
{
    for (int i = 0; i < 1000 * PATIENCE_SECONDS && !*event; i++) sleep_us(1000);
    ck_assert_msg(*event, "the other thread never came");
}

static void *first_call(void *unused)
{
    await(&may_start);
    const bool right = square_run(&large);
    arrived = true;
    return right ? &large : unused;
}

static void fork_beside(pthread_t caller)
{
    const pid_t child = fork();
    if (child == 0) {
        forked = true;
        multiply_in_child();
        exit(EXIT_SUCCESS);
    }
    forked = true;
    assert_child_succeeds(child);
    ck_assert_ptr_nonnull(join_thread(caller));
}

static void stall(const char *message)
{
    (void)message;
    if (forked) return;
    stalled = true;
    await(&forked);
}

/* A warning about a variable holds the first call in the middle of reading it. */
START_TEST(a_fork_interrupts_the_first_call)
{
    setenv(_i ? "MOPA_VERBOSE" : "MOPA_SME_UNITS", "unusable", 1);
    mopa_set_sme_units(4);
    mopa_set_message_handler(stall);
    may_start = true;
    const pthread_t caller = start_thread(first_call, NULL);
    await(&stalled);
    ck_assert_msg(!arrived, "the call ended before the fork");
    fork_beside(caller);
}
END_TEST

static void let_first_call_run(void)
{
    may_start = true;
    await(&arrived);
}

/* The fork has begun, so it would not run a handler that the first call registered. */
START_TEST(the_first_call_interrupts_a_fork)
{
    ck_assert_int_eq(pthread_atfork(let_first_call_run, NULL, NULL), 0);
    fork_beside(start_thread(first_call, NULL));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("forks");
    TCase *tests = tcase_create("forks");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, the_program_s_fork_handler_multiplies, 0, 2);
    tcase_add_loop_test(tests, a_fork_interrupts_the_first_call, 0, 2);
    tcase_add_test(tests, the_first_call_interrupts_a_fork);
    suite_add_tcase(suite, tests);
    return suite;
}
