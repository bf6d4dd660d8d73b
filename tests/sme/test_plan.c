/* The plan, for products too large to emulate. */
#include "gemm/nest.h"
#include "support.h"
#include "threading/workspace.h"
#include "units/sme/plan.h"
#include "units/sme/rules.h"

enum { MB = 1 << 20 };

static const struct cpu M4 = {.l1 = 128 << 10, .l2 = (ptrdiff_t)16 * MB, .l2_cores = 5};

static struct plan plan_for(enum type type, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, ptrdiff_t lda,
                            const struct machine *machine, ptrdiff_t vector_bytes)
{
    static const struct gemm_kernel SME;
    const struct product product = {.gemm = {m, n, k, {NULL, 1, lda}, {NULL, k, 1}, .alpha = 1},
                                    .type = type};
    struct plan plan;
    mopa_plan_sme(&plan, &product, &SME, machine, vector_bytes);
    return plan;
}

static struct plan on_m4(ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, ptrdiff_t lda)
{
    return plan_for(TYPE_S, m, n, k, lda, &(struct machine){&M4, &mopa_tuning}, 64);
}

START_TEST(blocks_follow_the_cache)
{
    struct cpu cpu = M4;
    for (; cpu.l2 >= (ptrdiff_t)8 * MB; cpu.l2 /= 2) {
        const struct plan plan =
            plan_for(TYPE_S, 4096, 4096, 4096, 4096, &(struct machine){&cpu, &mopa_tuning}, 64);
        const ptrdiff_t bytes = 4 * (2 * plan.kc * plan.nc + 2 * plan.mc * (plan.kc + plan.nc));
        ck_assert_int_le(bytes, cpu.l2 / 2);
        ck_assert_int_gt(bytes, cpu.l2 / 4);
    }
}
END_TEST

START_TEST(blocks_are_even)
{
    const struct plan plan = on_m4(4096, 1100, 1030, 4096);
    ck_assert_int_eq(plan.kc, 576);
    ck_assert_int_eq(plan.nc, 576);
}
END_TEST

START_TEST(few_rows_keep_b_to_1_mb)
{
    const struct plan plan = on_m4(64, 32768, 512, 64);
    ck_assert_int_ge(plan.mc, 64);
    ck_assert_int_eq(plan.kc * plan.nc * 4, MB);
}
END_TEST

START_TEST(strides_decide_what_is_read_in_place)
{
    ck_assert_int_eq(on_m4(1000, 500, 500, 1000).a_in_place, MB);
    ck_assert_int_eq(on_m4(1000, 500, 500, 1024).a_in_place, 0);
    ck_assert_int_eq(on_m4(1000, 500, 500, 4095).a_in_place, MB);
    ck_assert_int_eq(on_m4(1000, 500, 500, 4097).a_in_place, 0);
    ck_assert_int_eq(on_m4(1000, 16, 500, 65536).a_in_place, PTRDIFF_MAX);
    ck_assert_int_eq(on_m4(1000, 32, 512, 8192).a_in_place, PTRDIFF_MAX);
    ck_assert_int_eq(on_m4(1000, 32, 513, 8192).a_in_place, 0);
    ck_assert_int_eq(on_m4(1000, 33, 512, 8192).a_in_place, 0);
}
END_TEST

START_TEST(masking_signals_raises_the_least_work)
{
    struct tuning tuning = mopa_tuning;
    tuning.mask_signals = false;
    ck_assert(worth_streaming(&tuning, 16, 16, 16, 4));
    tuning.mask_signals = true;
    ck_assert(!worth_streaming(&tuning, 16, 16, 63, 4));
    ck_assert(worth_streaming(&tuning, 16, 16, 64, 4));
    tuning.sme_mask_ns = 0;
    ck_assert(worth_streaming(&tuning, 16, 16, 16, 4));
}
END_TEST

static ptrdiff_t any_size(int most_bits)
{
    return random_between(1, 1L << random_between(0, most_bits));
}
static ptrdiff_t any_knob(void) { return random_between(0, 2) ? 0 : any_size(30); }

START_TEST(any_knobs_give_blocks_that_fit_the_workspace)
{
    struct tuning tuning = mopa_tuning;
    tuning.sme_least_work = tuning.sme_tiny_bytes = 0;
    for (int i = 0; i < 20000; i++) {
        tuning.mc = any_knob();
        tuning.nc = any_knob();
        tuning.kc = any_knob();
        tuning.sme_cache = any_knob();
        tuning.sme_blocking = random_between(0, 3);
        const enum type type = (enum type)(i % TYPES);
        const ptrdiff_t m = any_size(18), n = any_size(18), k = any_size(22);
        const struct plan plan =
            plan_for(type, m, n, k, m, &(struct machine){&M4, &tuning}, 16 << random_between(0, 4));
        const ptrdiff_t kc = min(plan.kc, k);
        const ptrdiff_t bytes = mopa_panels_bytes(&plan, type, SIDE_A, min(plan.mc, m), kc) +
                                mopa_panels_bytes(&plan, type, SIDE_B, min(plan.nc, n), kc);
        if (bytes > PANELS_BYTES || plan.mc < 1 || plan.nc < 1 || plan.kc < 1 ||
            (plan.mc < m && plan.mc % plan.m_grain) || (plan.nc < n && plan.nc % plan.n_grain))
            ck_abort_msg("%tdx%tdx%td has blocks of %tdx%tdx%td, %td bytes", m, n, k, plan.mc,
                         plan.nc, plan.kc, bytes);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("plan");
    tcase_add_test(tests, blocks_follow_the_cache);
    tcase_add_test(tests, blocks_are_even);
    tcase_add_test(tests, few_rows_keep_b_to_1_mb);
    tcase_add_test(tests, strides_decide_what_is_read_in_place);
    tcase_add_test(tests, masking_signals_raises_the_least_work);
    tcase_add_test(tests, any_knobs_give_blocks_that_fit_the_workspace);
    Suite *suite = suite_create("sme_plan");
    suite_add_tcase(suite, tests);
    return suite;
}
