/* When workers come and go, and where they may run. Mopa calls the two stand-ins below. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mopa.h"
#include "process.h"
#include "square.h"
#include "support.h"
#include "workers.h"

#define STAND_IN __attribute__((visibility("default")))

static atomic_int masks_set;
static atomic_bool crowded; /* every thread seems to be on one CPU; otherwise none on another's */

STAND_IN int sched_setaffinity(pid_t id, size_t size, const cpu_set_t *cpus)
{
    masks_set++;
    return (int)syscall(SYS_sched_setaffinity, id, size, cpus);
}

STAND_IN int sched_getcpu(void) { return crowded ? 0 : (int)syscall(SYS_gettid); }

static int real_cpu(void)
{
    unsigned cpu = 0;
    syscall(SYS_getcpu, &cpu, NULL, NULL);
    return (int)cpu;
}

static struct square square;

static void set_up(void)
{
    setenv("MOPA_NUM_THREADS", "2", 1);
    setenv("MOPA_SME_UNITS", "2", 1);
    square = square_new(300, 1);
}

static pid_t multiply(void)
{
    ck_assert(square_run(&square));
    return await_workers(1).ids[0];
}

/* Only SIGKILL would end a process of workers. It is a program of its own, because with musl 1.2.3
 * no thread can end in a fork's child once the main one has. */
START_TEST(a_program_ends_with_its_last_thread)
{
    int status = 0;
    setenv("MOPA_VERBOSE", "1", 1);
    capture_begin();
    const pid_t child = fork();
    if (child == 0) _exit(execl(LAST_THREAD, LAST_THREAD, (char *)NULL));
    for (int i = 0; waitpid(child, &status, WNOHANG) == 0; i++) {
        if (i == 1000) kill(child, SIGKILL);
        sleep_us(10000);
    }
    ck_assert(log_has_field(capture_end(), "threads=2"));
    ck_assert_int_eq(status, 0);
}
END_TEST

static void *multiply_nicely(void *unused)
{
    ck_assert_int_eq(setpriority(PRIO_PROCESS, 0, 19), 0);
    ck_assert_int_eq(getpriority(PRIO_PROCESS, (id_t)multiply()), 19);
    return unused;
}

START_TEST(idle_workers_retire_with_their_memory_and_nice_value)
{
    enum { SLACK = 1 << 20 };
    const int threads = thread_count();
    const ptrdiff_t heap = heap_bytes();
    /* A worker has a workspace only once it has had a task. */
    for (int i = 0; i < 1000 && heap_bytes() < heap + SLACK; i++)
        join_thread(start_thread(multiply_nicely, NULL));
    ck_assert_int_ge(heap_bytes(), heap + SLACK);
    await_thread_count(threads);
    ck_assert_int_lt(heap_bytes(), heap + SLACK);
    ck_assert_int_eq(getpriority(PRIO_PROCESS, (id_t)multiply()), getpriority(PRIO_PROCESS, 0));
}
END_TEST

/* With one CPU, a spare would have nowhere to go. */
START_TEST(a_worker_on_its_caller_s_cpu_gets_one_spare_and_no_mask)
{
    crowded = true;
    const int threads = thread_count();
    const pid_t first = multiply();
    const int expected = mopa_get_num_cpus() > 1 ? 2 : 1;
    /* On a busy machine, the worker may not be asleep yet. */
    for (int round = 0, with_spare = 0; with_spare < 2; round++) {
        ck_assert_msg(round < 200, "no spare was started");
        sleep_us(20000);
        ck_assert(square_run(&square));
        ck_assert_int_le(thread_count(), threads + expected);
        with_spare += thread_count() == threads + expected;
    }
    const struct workers workers = await_workers(expected);
    ck_assert(workers.ids[0] == first || workers.ids[expected - 1] == first);
    ck_assert_int_eq(masks_set, 0);
}
END_TEST

START_TEST(a_mask_from_outside_stays)
{
    crowded = true;
    const pid_t worker = multiply();
    pin(worker, real_cpu());
    const cpu_set_t given = affinity_of(worker);
    for (int i = 0; i < 4; i++) {
        ck_assert_int_eq(multiply(), worker);
        sleep_us(40000);
    }
    const cpu_set_t kept = affinity_of(worker);
    ck_assert(CPU_EQUAL(&kept, &given));
    ck_assert_int_eq(masks_set, 1);
}
END_TEST

static void *multiply_while_pinned(void *cpus)
{
    pin(0, real_cpu());
    *(cpu_set_t *)cpus = affinity_of(multiply());
    return NULL;
}

START_TEST(workers_do_not_inherit_one_thread_s_pinning)
{
    cpu_set_t workers;
    const cpu_set_t process = affinity_of(0);
    join_thread(start_thread(multiply_while_pinned, &workers));
    ck_assert(CPU_EQUAL(&workers, &process));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("workers");
    TCase *tests = tcase_create("workers");
    tcase_add_checked_fixture(tests, set_up, NULL);
    /* A sanitizer does not expect to outlive the main thread. */
    if (!sanitized()) tcase_add_test(tests, a_program_ends_with_its_last_thread);
    tcase_add_test(tests, idle_workers_retire_with_their_memory_and_nice_value);
    tcase_add_test(tests, a_worker_on_its_caller_s_cpu_gets_one_spare_and_no_mask);
    tcase_add_test(tests, a_mask_from_outside_stays);
    tcase_add_test(tests, workers_do_not_inherit_one_thread_s_pinning);
    suite_add_tcase(suite, tests);
    return suite;
}
