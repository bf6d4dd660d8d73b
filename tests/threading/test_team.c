/* Calls that a program's own threads share, as ggml's do. */
#include <signal.h>

#include "mopa.h"
#include "process.h"
#include "support.h"
#include "threading/limits.h"
#include "threading/team.h"

enum { MEMBERS = 3 };
static struct team team;

static void *follow(void *unused)
{
    mopa_private_work_as_team(&team, NULL, NULL);
    return unused;
}

static void lead(void (*work)(void *), int size)
{
    pthread_t others[MEMBERS];
    team = (struct team){.size = size};
    for (int i = 1; i < size; i++) others[i] = start_thread(follow, NULL);
    mopa_private_work_as_team(&team, work, NULL);
    for (int i = 1; i < size; i++) join_thread(others[i]);
}

static bool is_blocked(int number)
{
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, number);
}

/* No task ends before all have begun, so each needs a thread of its own. */
static void meet(void *arrived, ptrdiff_t task)
{
    (void)task;
    ++*(atomic_int *)arrived;
    while (*(atomic_int *)arrived < MEMBERS) sleep_us(100);
}

static void hold_meetings(void *unused)
{
    (void)unused;
    const int threads = thread_count();
    ck_assert_int_eq(mopa_thread_limit(), MEMBERS);
    for (int i = 0; i < 20; i++) {
        atomic_int arrived = 0;
        mopa_parallel(MEMBERS, MEMBERS, meet, &arrived);
        ck_assert_int_eq(arrived, MEMBERS);
        if (i % 4 == 0) sleep_us(2000); /* the members fall asleep */
    }
    ck_assert_int_eq(thread_count(), threads);
}

START_TEST(members_take_the_tasks_and_no_worker_starts)
{
    mopa_set_num_threads(_i ? 8 : 1);
    lead(hold_meetings, MEMBERS);
    ck_assert_int_eq(mopa_thread_limit(), _i ? 8 : 1);
}
END_TEST

static void see_the_cap(void *unused)
{
    (void)unused;
    ck_assert_int_eq(mopa_sme_thread_limit(), 2);
}

START_TEST(the_sme_cap_stands)
{
    mopa_set_sme_units(2);
    lead(see_the_cap, MEMBERS);
}
END_TEST

static void hold_signals(void *unused)
{
    (void)unused;
    ck_assert(!is_blocked(SIGUSR1));
    HOLD_SIGNALS_IF(true);
    ck_assert(is_blocked(SIGUSR1));
}

START_TEST(signals_are_blocked_only_when_needed)
{
    lead(hold_signals, 1);
    ck_assert(!is_blocked(SIGUSR1));
    ck_assert_ptr_null(mopa_current_hold());
}
END_TEST

static volatile sig_atomic_t handled;
static void handle(int number) { handled = number; }

static void slow_task(void *count, ptrdiff_t task)
{
    (void)task;
    sleep_us(1000);
    ++*(atomic_int *)count;
}

static void interrupt(void *unused)
{
    (void)unused;
    ck_assert_int_eq(raise(SIGUSR1), 0);
    /* Enough inner holds, for long enough, that the signal is let in. */
    while (!handled) {
        HOLD_SIGNALS_IF(true);
    }
}

static void take_a_signal(void *unused)
{
    atomic_int count = 0;
    mopa_run_job(
        &(struct job){.run = slow_task, .context = &count, .count = 40, .meanwhile = interrupt},
        MEMBERS);
    ck_assert_int_eq(count, 40);
    hold_meetings(unused);
}

START_TEST(the_team_goes_on_after_a_signal)
{
    ck_assert(signal(SIGUSR1, handle) != SIG_ERR);
    lead(take_a_signal, MEMBERS);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("team");
    TCase *tests = tcase_create("team");
    tcase_add_loop_test(tests, members_take_the_tasks_and_no_worker_starts, 0, 2);
    tcase_add_test(tests, the_sme_cap_stands);
    tcase_add_test(tests, signals_are_blocked_only_when_needed);
    tcase_add_test(tests, the_team_goes_on_after_a_signal);
    suite_add_tcase(suite, tests);
    return suite;
}
