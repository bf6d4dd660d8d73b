/* The plan and the split are pure functions, so they can be tested for machines that we lack. */
#include "gemm/nest.h"
#include "gemm/split.h"
#include "kernels/gemm/plan.h"
#include "support.h"
#include "threading/workspace.h"

static const struct gemm_kernel KERNELS[] = {{.lanes = 16, .tile_rows = 64, .tile_columns = 6},
                                             {.lanes = 4, .tile_rows = 16, .tile_columns = 5},
                                             {.lanes = 2, .tile_rows = 8, .tile_columns = 2}};
static const struct cpu CPUS[] = {
    {.l1 = 48 << 10, .l2 = 1 << 20, .line = 64, .l1_ways = 8, .l2_cores = 1},
    {.l1 = 128 << 10, .l2 = 32 << 20, .line = 64, .l1_ways = 8, .l2_cores = 1},
    {.l1 = 16 << 10, .l2 = 128 << 10, .line = 64, .l1_ways = 8, .l2_cores = 4}};

static struct product product_of(enum type type, int transposes, ptrdiff_t m, ptrdiff_t n,
                                 ptrdiff_t k)
{
    const struct view a = transposes & 1 ? (struct view){NULL, k, 1} : (struct view){NULL, 1, m};
    const struct view b = transposes & 2 ? (struct view){NULL, 1, n} : (struct view){NULL, k, 1};
    return (struct product){.gemm = {m, n, k, a, b, NULL, m, 1, 0}, .type = type};
}

static struct plan plan_of(const struct product *p, int kernels, int cpu)
{
    struct plan plan;
    mopa_plan_simd(&plan, p, &KERNELS[kernels], &(struct machine){&CPUS[cpu], &mopa_tuning});
    return plan;
}

static struct split split_of(int transposes, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k, int limit)
{
    const struct product p = product_of(TYPE_S, transposes, m, n, k);
    const struct plan plan = plan_of(&p, 0, 0);
    return mopa_split(&plan, &p, limit);
}

START_TEST(large_squares_split_both_ways_and_share_b)
{
    const struct split split = split_of(2, 4096, 4096, 4096, _i);
    const ptrdiff_t tasks = split.row_pieces * split.column_pieces;
    ck_assert_int_eq(split.threads, _i);
    ck_assert(split.share_b);
    ck_assert_int_ge(tasks, _i < 16 ? (ptrdiff_t)2 * _i : _i);
    if (_i >= 48) ck_assert(split.row_pieces >= 8 && split.column_pieces >= 2);
}
END_TEST

START_TEST(the_long_side_is_cut)
{
    const struct split tall = split_of(0, 65536, 16, 4096, _i),
                       wide = split_of(0, 16, 65536, 4096, _i);
    ck_assert(tall.threads == _i && tall.column_pieces == 1);
    ck_assert(wide.threads == _i && wide.row_pieces == 1);
}
END_TEST

START_TEST(threads_grow_with_the_work)
{
    ck_assert_int_eq(split_of(0, 64, 64, 64, 64).threads, 1);
    ck_assert_int_eq(split_of(0, 256, 256, 256, 2).threads, 2);
    ck_assert_int_lt(split_of(0, 256, 256, 256, 64).threads, 32);
    ck_assert_int_eq(split_of(0, 1024, 1024, 1024, 64).threads, 64);
}
END_TEST

static void check_pieces(ptrdiff_t total, ptrdiff_t grain, ptrdiff_t parts)
{
    ptrdiff_t at = 0;
    for (ptrdiff_t i = 0; i < parts; i++) {
        const struct range piece = mopa_piece(total, grain, parts, i);
        if (piece.from != at || piece.to <= at || at % grain)
            ck_abort_msg("piece %td of %td in %td", i, parts, total);
        at = piece.to;
    }
    if (at != total) ck_abort_msg("%td pieces of %td end at %td", parts, total, at);
}

static ptrdiff_t any_side(void)
{
    return random_between(1, ((ptrdiff_t)1 << random_between(1, 31)) - 1);
}

START_TEST(any_shape_is_covered_once_within_the_workspace)
{
    for (int i = 0; i < 30000; i++) {
        const ptrdiff_t m = any_side(), n = any_side(), k = any_side();
        const struct product p = product_of((enum type)(i % 4), i / 4 % 4, m, n, k);
        const struct plan plan = plan_of(&p, i / 16 % 3, i / 48 % 3);
        const int limit = (int)random_between(1, 256);
        const struct split split = mopa_split(&plan, &p, limit);
        const struct buffer_sizes sizes = mopa_buffer_sizes(&plan, &p);
        const ptrdiff_t bytes = sizes.a + sizes.b + sizes.c;
        if (bytes > PANELS_BYTES || plan.mc < 1 || plan.nc < 1 || plan.kc < 1 ||
            split.threads < 1 || split.threads > limit)
            ck_abort_msg("case %d, %td x %td x %td: %td bytes", i, m, n, k, bytes);
        check_pieces(m, plan.m_grain, split.row_pieces);
        if (!split.share_b) check_pieces(n, plan.n_grain, split.column_pieces);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("split");
    TCase *tests = tcase_create("split");
    tcase_add_loop_test(tests, large_squares_split_both_ways_and_share_b, 2, 65);
    tcase_add_loop_test(tests, the_long_side_is_cut, 2, 65);
    tcase_add_test(tests, threads_grow_with_the_work);
    tcase_add_test(tests, any_shape_is_covered_once_within_the_workspace);
    suite_add_tcase(suite, tests);
    return suite;
}
