/* Tasks that depend on each other, on many threads and under random delays. A missing wait shows as
 * other bits, or to ThreadSanitizer. */
#include <stdlib.h>
#include <string.h>

#include "mopa.h"
#include "mopa/lapack.h"
#include "process.h"
#include "support.h"
#include "watch.h"

enum { N = 190, BAD = 100, LD = N + 2, LONG = 520, SIZE = LONG * LONG };
enum {
    SHARED_PANELS,
    OWN_PANELS,
    SHARED_IN_CACHES,
    SYRK,
    TRSM,
    SYMV,
    GETRF,
    POTRF_LOWER,
    POTRF_UPPER,
    POTRF_FAILING,
    GEQRF,
    POTRI,
    ROUTINES
};

static double a[SIZE], c[SIZE], expected[SIZE], work[64 * N];

static void compute(int routine)
{
    const int n = N, ld = LD, work_size = 64 * N;
    int pivots[N], info = 0;
    double tau[N];
    memcpy(c, a, sizeof c);
    switch (routine) {
    case SHARED_PANELS:
    case OWN_PANELS:
    case SHARED_IN_CACHES:
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, ld, a, ld, 2, c, ld);
        break;
    case SYRK:
        cblas_dsyrk(CblasColMajor, CblasUpper, CblasNoTrans, n, n, 1, a, ld, 1, c, ld);
        break;
    case TRSM:
        cblas_dtrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, n, 1, a,
                    ld, c, ld);
        break;
    case SYMV: cblas_dsymv(CblasColMajor, CblasLower, LONG, 1, a, LONG, a, 1, 2, c, 1); break;
    case GETRF:
        for (int i = 0; i < N; i++) c[i * (LD + 1)] = 0; /* so that rows are swapped */
        dgetrf_(&n, &n, c, &ld, pivots, &info);
        break;
    case POTRF_LOWER:
    case POTRF_UPPER: dpotrf_(routine == POTRF_LOWER ? "L" : "U", &n, c, &ld, &info); break;
    case POTRF_FAILING:
        c[(BAD - 1) * (LD + 1)] = -1;
        dpotrf_("L", &n, c, &ld, &info);
        info -= BAD;
        break;
    case GEQRF: dgeqrf_(&n, &n, c, &ld, tau, work, &work_size, &info); break;
    default: dpotri_("L", &n, c, &ld, &info); break;
    }
    ck_assert_int_eq(info, 0);
}

#define SMALL                                                                                      \
    "direct_side=0,task=300,vector_task=2000,kc=20,nc=64,leaf=48,factor_panel=8,factor_block=16,"  \
    "factor_ahead=16"

START_TEST(same_bits_under_random_delays)
{
    static const int counts[] = {3, 7, 16, 64};
    const bool shares = _i == SHARED_PANELS || _i == SHARED_IN_CACHES || _i == SYRK || _i == GETRF;
    setenv("MOPA_TUNE",
           _i == OWN_PANELS ? SMALL ",pack_b=2"
           : shares         ? SMALL ",method=1,pack_b=3"
                            : SMALL,
           1);
    setenv("MOPA_SME_UNITS", "256", 1);
    setenv("MOPA_VERBOSE", "1", 1);
    for (int i = 0; i < SIZE; i++) a[i] = i % (LD + 1) ? random_real() : N;
    capture_begin();
    watch_pretend_caches(_i == SHARED_IN_CACHES || _i == SYRK ? 3 : 0);
    mopa_set_num_threads(1);
    compute(_i);
    memcpy(expected, c, sizeof c);
    watch_delay_tasks();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        mopa_set_num_threads(counts[i]);
        enum sharing sharing = NOTHING_TAKEN;
        while (sharing == NOTHING_TAKEN) {
            watch_begin();
            compute(_i);
            sharing = watch_end();
            ck_assert_msg(memcmp((void *)c, (void *)expected, sizeof c) == 0,
                          "other bits on %d threads", counts[i]);
        }
        ck_assert_int_eq(sharing, WORK_SHARED);
    }
    const char *log = capture_end();
    if (_i == OWN_PANELS) assert_no_path(log, "shared");
    if (_i == SHARED_IN_CACHES && !log_has_path(log, "streaming"))
        ck_assert_int_gt(watch_claiming_jobs(), 0);
    if (_i == SHARED_PANELS && !log_has_path(log, "streaming")) assert_path(log, "shared");
    if (_i == POTRF_LOWER && !log_has_path(log, "streaming")) assert_path(log, "shared");
    if (_i >= GETRF && _i <= GEQRF) assert_path(log, "look-ahead");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("races");
    TCase *tests = tcase_create("races");
    tcase_add_loop_test(tests, same_bits_under_random_delays, 0, ROUTINES);
    suite_add_tcase(suite, tests);
    return suite;
}
