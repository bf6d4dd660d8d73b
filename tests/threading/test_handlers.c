/* Calls from a signal handler, in the middle of another call. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>

#include "mopa.h"
#include "process.h"
#include "square.h"
#include "support.h"

static struct square outer, inner;
static atomic_int handled, wrong;

static void multiply_in_handler(int number)
{
    (void)number;
    wrong += !square_run(&inner);
    handled++;
}

static void set_up(void)
{
    use_four_threads();
    const bool slow = emulated() || sanitized();
    if (slow) setenv("MOPA_TUNE", "direct_side=0,task=1", 1);
    outer = square_new(slow ? 96 : 400, 1);
    inner = square_new(slow ? 40 : 150, 2);
    struct sigaction action = {.sa_handler = multiply_in_handler};
    sigemptyset(&action.sa_mask);
    ck_assert_int_eq(sigaction(SIGALRM, &action, NULL), 0);
}

/* The delay sweeps over the call, and a round counts only if the signal came before its end. */
START_TEST(a_handler_multiplies_during_a_product)
{
    mopa_set_num_threads(_i ? 4 : 1);
    for (int round = 0, inside = 0; inside < 12; round++) {
        const int before = handled;
        const struct itimerval once = {.it_value.tv_usec = 200 + round % 12 * 70};
        /* An assertion that holds calls malloc(), which this handler must not interrupt. */
        if (setitimer(ITIMER_REAL, &once, NULL) != 0) ck_abort_msg("no timer");
        const bool right = square_run(&outer);
        inside += handled > before;
        while (handled == before) sleep_us(100);
        ck_assert_msg(right, "the interrupted product is wrong");
    }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

static void interrupt(const char *message)
{
    (void)message;
    (void)raise(SIGALRM);
}

/* A warning about a variable comes from the middle of the first call's set-up. */
START_TEST(a_handler_multiplies_during_the_first_call)
{
    setenv(_i ? "MOPA_VERBOSE" : "MOPA_SME_UNITS", "unusable", 1);
    mopa_set_message_handler(interrupt);
    ck_assert(square_run(&outer));
    ck_assert_int_eq(handled, 1);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("handlers");
    TCase *tests = tcase_create("handlers");
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_loop_test(tests, a_handler_multiplies_during_a_product, 0, 2);
    tcase_add_loop_test(tests, a_handler_multiplies_during_the_first_call, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
