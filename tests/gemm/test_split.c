/* The plan and the split are pure functions, so they can be tested for machines that we lack. */
#include "gemm/nest.h"
#include "gemm/split.h"
#include "kernels/gemm/plan.h"
#include "support.h"
#include "threading/placement.h"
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

/* Signals wait for a task, and a slow core holds the others up for as long. */
START_TEST(tasks_are_short_however_large_the_product)
{
    for (int i = 0; i < 3000; i++) {
        const struct product p =
            product_of(TYPE_S, i % 4, random_between(1, 1 << (i % 17)),
                       random_between(1, 1 << (i % 13 + 4)), random_between(1, 100000));
        const struct plan plan = plan_of(&p, 0, 0);
        const struct split s = mopa_split(&plan, &p, (int)random_between(2, 64));
        const int64_t work =
            p.gemm.m * min(s.nb, p.gemm.n) * s.kb / (s.row_pieces * s.column_pieces);
        if (work > 3 * mopa_longest_task(&plan))
            ck_abort_msg("%td x %td x %td on %d threads", p.gemm.m, p.gemm.n, p.gemm.k, s.threads);
    }
}
END_TEST

START_TEST(threads_that_share_no_cache_share_no_panels)
{
    mopa_this_cpu.cache_threads = 8;
    const struct split one = split_of(2, 4096, 4096, 4096, 8),
                       two = split_of(2, 4096, 4096, 4096, 16);
    ck_assert(one.share_b && one.lanes == 1);
    ck_assert(two.share_b == (mopa_current_cache() >= 0) && two.lanes == 1 + two.share_b);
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

/* Of very many pieces, a sample: each must start where the one before ends. */
static void check_pieces(ptrdiff_t total, ptrdiff_t grain, ptrdiff_t parts)
{
    const struct range all = {0, total};
    for (ptrdiff_t i = 0; i < parts; i += 1 + parts / 100) {
        const struct range piece = piece_of(all, grain, parts, i);
        const ptrdiff_t at = i ? piece_of(all, grain, parts, i - 1).to : 0;
        if (piece.from != at || piece.to <= at || at % grain)
            ck_abort_msg("piece %td of %td in %td", i, parts, total);
    }
    if (piece_of(all, grain, parts, parts - 1).to != total)
        ck_abort_msg("%td pieces of %td end early", parts, total);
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
    tcase_add_test(tests, tasks_are_short_however_large_the_product);
    tcase_add_test(tests, threads_that_share_no_cache_share_no_panels);
    tcase_add_test(tests, threads_grow_with_the_work);
    tcase_add_test(tests, any_shape_is_covered_once_within_the_workspace);
    suite_add_tcase(suite, tests);
    return suite;
}
