/* MOPA_MASK_SIGNALS. Linux's signal frame says whether the thread was in streaming mode. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#include "mopa.h"
#include "support.h"

enum { N = 64, LONG = 512, SIGNALS = 60 };

static float a[LONG * LONG], c[LONG * 2 * N];
static atomic_int signals, while_streaming;

/* The records of <asm/sigcontext.h>, whose older versions lack the flag. */
static void look_at_frame(int number, siginfo_t *info, void *context)
{
    enum { SVE_RECORD = 0x53564501, STREAMING_FLAG = 1 };
    struct {
        uint32_t magic, size;
        uint16_t vector_bytes, flags;
    } record;
    (void)number;
    (void)info;
    const unsigned char *at = (const void *)((ucontext_t *)context)->uc_mcontext.__reserved;
    for (; memcpy(&record, at, sizeof record), record.magic; at += record.size)
        if (record.magic == SVE_RECORD && record.flags & STREAMING_FLAG) while_streaming++;
    signals++;
}

static void gemm(void)
{
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, a, N, 0, c, N);
}

static void batch(void)
{
    cblas_sgemm_batch_strided(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, 0, a, N,
                              0, 0, c, N, N * N, 2);
}

static void syrk(void)
{
    cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, 2 * N, N, 1, a, 2 * N, 0, c, 2 * N);
}

static void trsm(void)
{
    cblas_strsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, 2 * N, 2 * N, 1, a,
                2 * N, c, 2 * N);
}

static void gemv(void)
{
    cblas_sgemv(CblasColMajor, CblasNoTrans, LONG, LONG, 1, a, LONG, a, 1, 0, c, 1);
}

static void (*const CALLS[])(void) = {gemm, batch, syrk, trsm, gemv};
enum { CALL_COUNT = sizeof CALLS / sizeof *CALLS };

static void set_timer(long microseconds)
{
    const struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    ck_assert_int_eq(setitimer(ITIMER_REAL, &timer, NULL), 0);
}

static void start(const char *masking)
{
    struct sigaction action = {.sa_sigaction = look_at_frame, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigemptyset(&action.sa_mask);
    ck_assert_int_eq(sigaction(SIGALRM, &action, NULL), 0);
    ck_assert_int_eq(
        masking ? setenv("MOPA_MASK_SIGNALS", masking, 1) : unsetenv("MOPA_MASK_SIGNALS"), 0);
    setenv("MOPA_VERBOSE", "1", 1);
    mopa_set_num_threads(1);
    capture_begin();
    set_timer(500);
}

static void finish(void)
{
    set_timer(0);
    const char *log = capture_end();
    assert_path(log, "streaming");
}

START_TEST(by_default_linux_interrupts_streaming_mode)
{
    start(NULL);
    while (!while_streaming && signals < 100 * SIGNALS) CALLS[_i]();
    finish();
    ck_assert_int_gt(while_streaming, 0);
}
END_TEST

START_TEST(masked_signals_wait_and_the_mask_comes_back)
{
    sigset_t before, after;
    sigemptyset(&before);
    sigaddset(&before, SIGUSR1);
    sigaddset(&before, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    start("1");
    while (signals < SIGNALS) CALLS[_i]();
    finish();
    ck_assert_int_eq(while_streaming, 0);
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    for (int number = 1; number <= SIGSYS; number++)
        ck_assert_int_eq(sigismember(&after, number), sigismember(&before, number));
}
END_TEST

static atomic_int masks_set;

__attribute__((visibility("default"))) int pthread_sigmask(int how, const sigset_t *set,
                                                           sigset_t *old)
{
    masks_set++;
    return sigprocmask(how, set, old);
}

START_TEST(a_call_of_many_blocks_masks_once)
{
    setenv("MOPA_TUNE", "kc=8", 1);
    start("1");
    set_timer(0);
    gemm();
    masks_set = 0;
    gemm();
    const int calls = masks_set;
    finish();
    ck_assert_int_eq(calls, 2);
}
END_TEST

static volatile sig_atomic_t saw_part;

static void look_at_c(int number)
{
    (void)number;
    saw_part |= *(volatile float *)c > 0 && *(volatile float *)c < LONG;
}

/* Under emulation each of the eight blocks outlasts the time between two looks for signals. */
START_TEST(a_signal_gets_in_between_a_few_long_blocks)
{
    enum { M = LONG, COLUMNS = 2 * N };
    static float ones[LONG * LONG];
    for (int i = 0; i < LONG * LONG; i++) ones[i] = 1;
    setenv("MOPA_TUNE", "kc=64,mc=512,nc=128", 1);
    start("1");
    struct sigaction action = {.sa_handler = look_at_c, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    ck_assert_int_eq(sigaction(SIGALRM, &action, NULL), 0);
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, M, COLUMNS, LONG, 1, ones, M, ones, LONG,
                0, c, M);
    finish();
    ck_assert(saw_part && c[0] == LONG);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("masking");
    TCase *tests = tcase_create("masking");
    tcase_add_loop_test(tests, by_default_linux_interrupts_streaming_mode, 0, CALL_COUNT);
    tcase_add_loop_test(tests, masked_signals_wait_and_the_mask_comes_back, 0, CALL_COUNT);
    tcase_add_test(tests, a_call_of_many_blocks_masks_once);
    if (emulated()) tcase_add_test(tests, a_signal_gets_in_between_a_few_long_blocks);
    suite_add_tcase(suite, tests);
    return suite;
}
