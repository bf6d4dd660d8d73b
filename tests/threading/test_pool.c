/* The pool on its own. Tasks here wait for later ones, which real ones may not, so that every
 * worker is sure to take part. */
#include <fenv.h>
#include <float.h>
#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"
#include "mopa.h"
#include "process.h"
#include "support.h"
#include "threading/job.h"
#include "threading/limits.h"
#include "threading/workspace.h"

enum { MOST_TASKS = 1000 };

struct tally {
    int runs[MOST_TASKS];
    pthread_t threads[MOST_TASKS];
};

static void count_run(void *context, ptrdiff_t task)
{
    struct tally *tally = context;
    tally->runs[task]++;
    tally->threads[task] = pthread_self();
    if (task % 64 == 63) sleep_us(50);
}

static void *run_random_jobs(void *seed)
{
    random_seed(*(const uint64_t *)seed);
    for (int job = 0; job < 150; job++) {
        struct tally tally = {0};
        const int limit = (int)random_between(1, 9);
        const ptrdiff_t count = random_between(0, job % 8 ? 10 : MOST_TASKS);
        mopa_parallel(limit, count, count_run, &tally);
        int distinct = 0;
        for (ptrdiff_t task = 0; task < MOST_TASKS; task++) {
            if (tally.runs[task] != (task < count)) return "a task did not run exactly once";
            int seen = 0;
            while (seen < distinct && !pthread_equal(tally.threads[seen], tally.threads[task]))
                seen++;
            if (task < count && seen == distinct) tally.threads[distinct++] = tally.threads[task];
        }
        if (distinct > limit) return "too many threads took part";
        if (job % 16 == 0) sleep_us(random_between(0, 600));
    }
    return NULL;
}

START_TEST(each_task_runs_once_within_the_limit)
{
    enum { CALLERS = 12 };
    const int callers = _i ? CALLERS : 1;
    pthread_t threads[CALLERS];
    uint64_t seeds[CALLERS];
    for (int i = 0; i < callers; i++) {
        seeds[i] = (uint64_t)i;
        threads[i] = start_thread(run_random_jobs, &seeds[i]);
    }
    for (int i = 0; i < callers; i++) ck_assert_pstr_eq(join_thread(threads[i]), NULL);
}
END_TEST

struct meeting {
    int threads, expected;
    void (*on_worker)(void);
    atomic_int arrived;
};

static _Thread_local bool is_caller;

static void attend(void *context, ptrdiff_t task)
{
    (void)task;
    struct meeting *meeting = context;
    meeting->arrived++;
    while (meeting->arrived < meeting->expected) sleep_us(1000);
    if (meeting->on_worker && !is_caller) meeting->on_worker();
}

static void *convene(void *context)
{
    struct meeting *meeting = context;
    is_caller = true;
    mopa_parallel(meeting->threads, meeting->threads, attend, meeting);
    return NULL;
}

static void meet(int threads, void (*on_worker)(void))
{
    convene(&(struct meeting){.threads = threads, .expected = threads, .on_worker = on_worker});
}

static void meet_64(void *unused)
{
    (void)unused;
    meet(64, NULL);
}

START_TEST(sixty_four_threads_all_wake_and_all_sleep)
{
    const int before = thread_count();
    const double load = idle_load(meet_64, NULL);
    await_workers_at_most(before, 63);
    if (!emulated() && !UNDER_TSAN) ck_assert_double_lt(load, 0.05);
}
END_TEST

START_TEST(concurrent_callers_both_get_workers)
{
    meet(7, NULL);
    sleep_us(5000);
    struct meeting both = {.threads = 4, .expected = 8};
    const pthread_t other = start_thread(convene, &both);
    convene(&both);
    join_thread(other);
    ck_assert_int_eq(both.arrived, 8);
}
END_TEST

static void nest(void)
{
    struct tally tally = {0};
    ck_assert_int_eq(mopa_thread_limit(), 1);
    mopa_parallel(4, 200, count_run, &tally);
    for (int i = 0; i < 200; i++)
        if (!pthread_equal(tally.threads[i], pthread_self())) ck_abort_msg("a nested job spread");
}

static void nest_task(void *unused, ptrdiff_t task)
{
    (void)unused;
    (void)task;
    nest();
}

START_TEST(a_task_works_alone)
{
    mopa_set_num_threads(4);
    meet(4, nest);
    mopa_run_job(&(struct job){.run = nest_task, .count = 1}, 4);
    ck_assert_int_eq(mopa_thread_limit(), 4);
}
END_TEST

/* Each task adds up two earlier ones' results, one of them from beyond the ledger's reach. */
enum { CHAIN = 3 * LEDGER_SIZE, NEAR = 5, FAR = LEDGER_SIZE + 7 };

static struct {
    struct job job;
    unsigned sums[CHAIN];
} chain;

static void add_earlier(void *unused, ptrdiff_t task)
{
    (void)unused;
    if (task % 500 == 0) sleep_us(1000);
    chain.sums[task] = 1;
    for (ptrdiff_t back = NEAR; back <= min(task, FAR); back += FAR - NEAR) {
        mopa_await(&chain.job, (struct range){task - back, task - back + 1});
        chain.sums[task] += chain.sums[task - back];
    }
}

START_TEST(a_task_sees_what_it_awaited)
{
    task_ledger ledger;
    chain.job = (struct job){.run = add_earlier, .count = CHAIN, .ledger = &ledger};
    mopa_run_job(&chain.job, 4);
    for (int i = 0; i < CHAIN; i++)
        if (chain.sums[i] !=
            1 + (i >= NEAR ? chain.sums[i - NEAR] : 0) + (i >= FAR ? chain.sums[i - FAR] : 0))
            ck_abort_msg("task %d ran early", i);
}
END_TEST

static void meet_four(void *unused)
{
    (void)unused;
    sleep_us(5000); /* the workers finish the outer job's tasks, and fall asleep */
    meet(4, NULL);
}

START_TEST(a_job_inside_another_gets_its_workers)
{
    static struct tally tally;
    mopa_run_job(&(struct job){count_run, &tally, 100, .meanwhile = meet_four}, 4);
    for (int i = 0; i < 100; i++) ck_assert_int_eq(tally.runs[i], 1);
}
END_TEST

static void *join_rounding_up(void *offer)
{
    if (fesetround(FE_UPWARD) != 0 || !mopa_join(offer)) return "it found no seat";
    return fegetround() == FE_UPWARD ? NULL : "it lost its own mode";
}

static void note_rounding(void *modes, ptrdiff_t task)
{
    volatile float one = 1, tiny = FLT_MIN;
    ((float *)modes)[task] = one + tiny;
}

START_TEST(a_thread_of_the_program_s_may_join_a_job)
{
    float sums[3] = {0};
    struct job job = {note_rounding, sums, 3, .mode = mopa_current_mode()};
    struct offer offer = {1, 0, &job};
    ck_assert_pstr_eq(join_thread(start_thread(join_rounding_up, &offer)), NULL);
    ck_assert(sums[0] == 1 && sums[1] == 1 && sums[2] == 1 && offer.visitors == 0 && job.flags);
}
END_TEST

static void overflow(void)
{
    volatile float big = FLT_MAX;
    big = big * big;
}

START_TEST(a_worker_s_flags_reach_its_caller_and_no_later_one)
{
    ck_assert_int_eq(feclearexcept(FE_ALL_EXCEPT), 0);
    meet(3, overflow);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), FE_OVERFLOW | FE_INEXACT);
    ck_assert_int_eq(feclearexcept(FE_ALL_EXCEPT), 0);
    meet(3, NULL);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
}
END_TEST

static atomic_bool finished;

static void dawdle(void)
{
    sleep_us(30000);
    finished = true;
}

static void slow_on_worker(void *context, ptrdiff_t task)
{
    int state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    attend(context, task);
    pthread_setcancelstate(state, &state);
}

static void *lead_while_cancelled(void *result)
{
    struct meeting meeting = {.expected = 2, .on_worker = dawdle};
    is_caller = true;
    pthread_cancel(pthread_self());
    mopa_parallel(2, 2, slow_on_worker, &meeting);
    *(bool *)result = finished;
    return NULL;
}

START_TEST(a_caller_waits_for_a_slow_task_even_if_cancelled)
{
    bool waited = false;
    join_thread(start_thread(lead_while_cancelled, &waited));
    ck_assert(waited);
}
END_TEST

START_TEST(the_workspace_is_an_aligned_stack)
{
    char *routine = mopa_workspace(ROUTINE_BYTES);
    ck_assert_ptr_nonnull(routine);
    memset(routine, 1, ROUTINE_BYTES);
    /* The last is more than the thread keeps. */
    for (ptrdiff_t bytes = 1; bytes <= 2 * (ptrdiff_t)PANELS_BYTES; bytes *= 4) {
        char *panels = mopa_workspace(bytes), *nested = mopa_workspace(100);
        ck_assert(panels && (uintptr_t)panels % 128 == 0 && nested && (uintptr_t)nested % 128 == 0);
        memset(panels, 2, (size_t)bytes);
        memset(nested, 3, 100);
        ck_assert_ptr_null(memchr(panels, 3, (size_t)bytes));
        mopa_release(nested);
        mopa_release(panels);
        if (bytes > PANELS_BYTES) continue;
        char *again = mopa_workspace(bytes);
        ck_assert_ptr_eq(again, panels);
        mopa_release(again);
    }
    ck_assert(!memchr(routine, 2, ROUTINE_BYTES) && !memchr(routine, 3, ROUTINE_BYTES));
    mopa_release(routine);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("pool");
    TCase *tests = tcase_create("pool");
    tcase_add_loop_test(tests, each_task_runs_once_within_the_limit, 0, 2);
    tcase_add_test(tests, sixty_four_threads_all_wake_and_all_sleep);
    tcase_add_test(tests, concurrent_callers_both_get_workers);
    tcase_add_test(tests, a_task_works_alone);
    tcase_add_test(tests, a_task_sees_what_it_awaited);
    tcase_add_test(tests, a_job_inside_another_gets_its_workers);
    tcase_add_test(tests, a_thread_of_the_program_s_may_join_a_job);
    tcase_add_test(tests, a_worker_s_flags_reach_its_caller_and_no_later_one);
    tcase_add_test(tests, a_caller_waits_for_a_slow_task_even_if_cancelled);
    tcase_add_test(tests, the_workspace_is_an_aligned_stack);
    suite_add_tcase(suite, tests);
    return suite;
}
