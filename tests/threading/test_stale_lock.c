/* A fork while another thread holds the pool's lock, which the linker's --wrap stalls it under. */
#include <stdlib.h>
#include <unistd.h>

#include "process.h"
#include "support.h"
#include "threading/pool.h"

static atomic_int stalled, forked;

int __real_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock);
int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock);

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    if (atomic_exchange(&stalled, 1)) return __real_pthread_cond_wait(condition, lock);
    while (!forked) sleep_us(1000);
    return 0;
}

static void *wait_for_fork(void *unused)
{
    struct offer *offer = mopa_claim_offer();
    mopa_wait_until(&forked, 1, 1);
    mopa_return_offer(offer);
    return unused;
}

static void count_task(void *count, ptrdiff_t task) { *(ptrdiff_t *)count += task + 1; }

START_TEST(a_childs_first_job_may_be_one_that_it_does_not_share)
{
    const pthread_t waiter = start_thread(wait_for_fork, NULL);
    while (!stalled) sleep_us(1000);
    const pid_t child = fork();
    if (child == 0) {
        ptrdiff_t count = 0;
        task_ledger ledger;
        struct job job = {.run = count_task, .context = &count, .count = 2, .ledger = &ledger};
        mopa_run_job(&job, 1);
        _exit(count != 3);
    }
    forked = 1;
    assert_child_succeeds(child);
    join_thread(waiter);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("stale_lock");
    TCase *tests = tcase_create("stale_lock");
    tcase_add_test(tests, a_childs_first_job_may_be_one_that_it_does_not_share);
    suite_add_tcase(suite, tests);
    return suite;
}
