/* What a caller had before a product on the unit, it has afterwards. */
#include <fenv.h>
#include <math.h>
#if defined(__linux__)
#include <sys/prctl.h>
#endif

#include "problem.h"
#include "unit.h"

#define SME(instructions) ".arch_extension sme\n" instructions

static const struct call PRODUCT = {GEMM,    's',     'C',     .trans_a = 'T', .trans_b = 'N',
                                    .m = 37, .n = 21, .k = 19, .alpha = {2},   .beta = {3}};

/* With the knobs of the short way and of the planned one. */
static struct problem prepare(int planned)
{
    tune(planned ? "kc=7" : "");
    mopa_set_num_threads(1);
    struct problem x = make_problem(PRODUCT);
    capture_begin();
    return x;
}

static void finish(struct problem *x, bool streamed)
{
    const char *log = capture_end();
    ck_assert_msg(log_has_path(log, "streaming") == streamed, "%s", log);
    ck_assert_msg(log_has_field(log, "backend=neon") != streamed, "%s", log);
    verify_problem(x);
}

START_TEST(flags_and_rounding_survive)
{
    const int flags = _i / 2 ? FE_DIVBYZERO | FE_UNDERFLOW : 0;
    struct problem x = prepare(_i % 2);
    ck_assert_int_eq(fesetround(FE_UPWARD), 0);
    ck_assert_int_eq(feclearexcept(FE_ALL_EXCEPT) | feraiseexcept(flags), 0);
    const int before = fetestexcept(FE_ALL_EXCEPT);
    make_call(&x.call);
    const int after = fetestexcept(FE_ALL_EXCEPT);
    ck_assert_int_eq(after, before);
    ck_assert_int_eq(fegetround(), FE_UPWARD);
    finish(&x, true);
}
END_TEST

START_TEST(callee_saved_vectors_survive)
{
    struct problem x = prepare(_i);
    uint64_t values[8];
    for (int i = 0; i < 8; i++) values[i] = 0x0101010101010101U * (uint64_t)(i + 1);
    register const void *argument __asm__("x0") = &x.call;
    register void (*function)(const struct call *) __asm__("x19") = make_call;
    register uint64_t *saved __asm__("x20") = values;
    __asm__ volatile("ld1 {v8.1d-v11.1d}, [x20], #32\n ld1 {v12.1d-v15.1d}, [x20]\n"
                     "blr x19\n"
                     "st1 {v12.1d-v15.1d}, [x20]\n sub x20, x20, #32\n st1 {v8.1d-v11.1d}, [x20]"
                     : "+r"(argument)
                     : "r"(function), "r"(saved)
                     : "memory", "cc", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10",
                       "x11", "x12", "x13", "x14", "x15", "x16", "x17",
#if !defined(__APPLE__)
                       "x18",
#endif
                       "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10",
                       "v11", "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21",
                       "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31");
    for (int i = 0; i < 8; i++) ck_assert_uint_eq(values[i], 0x0101010101010101U * (i + 1));
    finish(&x, true);
}
END_TEST

struct lazy_save {
    _Alignas(16) void *buffer;
    uint16_t slices;
    uint8_t reserved[6];
};

enum { ZA_ON = 2 }; /* in SVCR */

struct state {
    uint64_t svcr;
    const struct lazy_save *save;
};

/* Calls with `contents` dormant in ZA, and puts there what ZA holds afterwards if it is on. */
static struct state
call_with_dormant_za(const struct problem *x, const struct lazy_save *save,
                     uint8_t *contents) // NOLINT(readability-non-const-parameter)
{
    const long bytes = streaming_bytes();
    struct state state;
    __asm__ volatile(SME("smstart za"));
    for (long row = 0; row < bytes; row++)
        __asm__ volatile(SME("mov x12, %0\n ldr za[w12, 0], [%1]")::"r"(row),
                         "r"(contents + row * bytes)
                         : "x12", "memory");
    __asm__ volatile(SME("msr tpidr2_el0, %0")::"r"(save) : "memory");
    make_call(&x->call);
    __asm__ volatile(SME("mrs %0, svcr\n mrs %1, tpidr2_el0\n msr tpidr2_el0, xzr")
                     : "=r"(state.svcr), "=r"(state.save)::"memory");
    for (long row = 0; state.svcr == ZA_ON && row < bytes; row++)
        __asm__ volatile(SME("mov x12, %0\n str za[w12, 0], [%1]")::"r"(row),
                         "r"(contents + row * bytes)
                         : "x12", "memory");
    __asm__ volatile(SME("smstop za"));
    return state;
}

static uint8_t *pattern(size_t bytes)
{
    uint8_t *made = guarded_alloc(bytes, GUARD_AFTER);
    for (size_t i = 0; i < bytes; i++) made[i] = (uint8_t)(i % 251 + 1);
    return made;
}

/* All of ZA, some of it, and none. */
START_TEST(dormant_za_is_saved)
{
    const size_t bytes = (size_t)streaming_bytes(), slices = _i < 2 ? bytes : _i == 2 ? 3 : 0;
    uint8_t *contents = pattern(bytes * bytes);
    const struct lazy_save save = {
        slices ? guarded_alloc(slices * bytes, GUARD_AFTER) : NULL, (uint16_t)slices, {0}};
    struct problem x = prepare(_i % 2);
    const struct state state = call_with_dormant_za(&x, &save, contents);
    ck_assert_ptr_null(state.save);
    ck_assert_uint_eq(state.svcr, 0);
    if (slices) ck_assert_mem_eq(save.buffer, contents, slices * bytes);
    finish(&x, true);
}
END_TEST

START_TEST(za_of_an_unknown_abi_is_left_alone)
{
    const size_t bytes = (size_t)streaming_bytes();
    uint8_t *contents = pattern(bytes * bytes);
    struct lazy_save save = {guarded_alloc(bytes * bytes, GUARD_AFTER), (uint16_t)bytes, {0}};
    save.reserved[_i] = 1;
    guarded_freeze(save.buffer);
    struct problem x = prepare(_i % 2);
    const struct state state = call_with_dormant_za(&x, &save, contents);
    ck_assert_ptr_eq(state.save, &save);
    ck_assert_uint_eq(state.svcr, ZA_ON);
    ck_assert_mem_eq(contents, pattern(bytes * bytes), bytes * bytes);
    finish(&x, false);
}
END_TEST

/* Padding lanes and spare tiles hold whatever was there, which must not reach C. */
START_TEST(nan_and_infinity_stay_in_their_row_and_column)
{
    enum { K = 70 };
    const int m = _i ? 3 : lanes_of('s') + 3, n = 5;
    tune(ALWAYS_STREAM);
    float *a = guarded_alloc(sizeof *a * K * (m + n), GUARD_AFTER), *b = a + (size_t)K * m;
    float *c = guarded_alloc(sizeof *c * m * n, GUARD_AFTER);
    for (int i = 0; i < K * (m + n); i++) a[i] = 1;
    a[K * m - 1] = INFINITY;
    b[K * n - 1] = NAN;
    capture_begin();
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, K, 1, a, m, b, K, 0, c, m);
    const char *log = capture_end();
    assert_path(log, _i ? "depth-split" : "b-packed+streaming");
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            ck_assert(j == n - 1 ? isnan(c[i + j * m])
                                 : c[i + j * m] == (i == m - 1 ? INFINITY : K));
}
END_TEST

#if defined(PR_SME_SET_VL)
START_TEST(the_vector_length_may_change_between_calls)
{
    tune(_i ? ALWAYS_STREAM "task=2000" : ALWAYS_STREAM);
    mopa_set_num_threads(_i + 1);
    for (int i = 0; i < 10; i++) {
        const int bytes = 16 << (i * 3 % 5);
        ck_assert_int_eq(prctl(PR_SME_SET_VL, bytes, 0, 0, 0) & PR_SME_VL_LEN_MASK, bytes);
        struct call p = random_gemm("scdz"[i % streaming_types()], 70, 70, 30);
        assert_path(check_call(p), "streaming");
    }
}
END_TEST
#endif

Suite *test_suite(void)
{
    TCase *tests = tcase_create("state");
    tcase_add_loop_test(tests, flags_and_rounding_survive, 0, 4);
    tcase_add_loop_test(tests, callee_saved_vectors_survive, 0, 2);
    tcase_add_loop_test(tests, dormant_za_is_saved, 0, 4);
    tcase_add_loop_test(tests, za_of_an_unknown_abi_is_left_alone, 0, 6);
    tcase_add_loop_test(tests, nan_and_infinity_stay_in_their_row_and_column, 0, 2);
#if defined(PR_SME_SET_VL)
    /* A chip has one length. */
    if (emulated()) tcase_add_loop_test(tests, the_vector_length_may_change_between_calls, 0, 2);
#endif
    Suite *suite = suite_create("sme_state");
    suite_add_tcase(suite, tests);
    return suite;
}
