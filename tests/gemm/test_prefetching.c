/* Every SIMD backend prefetches operands from beyond L2. The tests make that cache small, so that
 * their matrices are too, and the same on every machine. */
#include <string.h>

#include "cpu/cpu.h"
#include "problem.h"

enum { L2_BYTES = 64 << 10 };

static void start(int seed, const char *settings)
{
    tune(settings);
    random_seed(seed);
    mopa_set_num_threads(1);
    (void)mopa_cpu();
    mopa_this_cpu.l1 = 32 << 10;
    mopa_this_cpu.l2 = L2_BYTES;
    mopa_this_cpu.l2_cores = 1;
}

/* Both exact, and with the same bits on threads. */
static void check_prefetching(struct call x, const char *path)
{
    mopa_set_num_threads(1);
    const char *log = check_call(x);
    assert_path(log, "prefetch");
    assert_path(log, path);
    log = check_same_bits(x);
    ck_assert_msg(!log_has_field(log, "threads=1"), "%s", log);
}

/* A side of 0 stands for 256 bytes, which is whole tiles on any backend. */
static const struct {
    const char *trans;
    int m, n, k;
    const char *path;
} FAR[] = {
    {"NN", 701, 3, 37, "a-in-place"},          {"NN", 701, 7, 37, "a-in-place"},
    {"NN", 0, 301, 70, "b-in-place"},          {"NT", 0, 301, 70, "blocked"},
    {"NT", 141, 133, 70, "a-packed+b-packed"},
};

START_TEST(far_operands_are_prefetched)
{
    const char type = "sdcz"[_i % 4];
    const int m = FAR[_i / 4].m ? FAR[_i / 4].m : 256 / (reals_in(type) * (int)bytes_in_real(type));
    start(_i, "direct_side=0,method=1,task=1");
    check_prefetching(shaped(type, FAR[_i / 4].trans, m, FAR[_i / 4].n, FAR[_i / 4].k),
                      FAR[_i / 4].path);
}
END_TEST

static bool has_wide_vectors(void) { return strncmp(expected_backend(), "avx", 3) == 0; }

/* Either operand may be the large one, against one tile of the other or several. */
START_TEST(dot_products_prefetch_with_wide_vectors)
{
    const int few = _i & 4 ? 3 : 13, many = 71;
    const struct call x = shaped("sdcz"[_i % 4], "TN", _i & 8 ? few : many, _i & 8 ? many : few,
                                 emulated() ? 37 : 557);
    start(_i, "direct_side=0,tiny_depth=0,method=2,task=1,vector_cached=0");
    const char *log = check_call(x);
    assert_path(log, "dot");
    ck_assert_msg(log_has_path(log, "prefetch") == has_wide_vectors(), "%s", log);
    ck_assert(!log_has_field(check_same_bits(x), "threads=1"));
}
END_TEST

/* B is too small to be prefetched. */
START_TEST(the_next_block_of_a_is_prefetched_with_wide_vectors)
{
    start(_i, "direct_side=0,method=1,pack_a=1,task=1");
    const char *log = check_call(shaped("sdcz"[_i % 4], _i & 4 ? "TN" : "NN", 401, 14, 70));
    assert_path(log, "a-packed");
    ck_assert_msg(log_has_path(log, "prefetch") == has_wide_vectors(), "%s", log);
}
END_TEST

START_TEST(a_b_beyond_l3_is_packed_for_many_rows_with_wide_vectors)
{
    start(0, "direct_side=0,method=1,vector_cached=0");
    const char *log = check_call(shaped('s', "NN", 2049, 130, 3));
    assert_path(log, has_wide_vectors() ? "b-packed" : "b-in-place");
}
END_TEST

START_TEST(a_far_operand_of_a_triangle_is_prefetched)
{
    start(_i, "direct_side=0,method=1,task=1");
    check_prefetching(sized_call(_i & 4 ? SYRK : GEMMT, "sdcz"[_i % 4], 133,
                                 emulated() ? 130 / (1 + _i % 4) : 130),
                      "blocked");
}
END_TEST

static struct call against_prepacked(int index, int many, int few, int k)
{
    const bool is_a = index & 2;
    struct call x =
        shaped("sd"[index % 2], is_a ? "NN" : "TN", is_a ? many : few, is_a ? few : many, k);
    x.entry = is_a ? PREPACKED_A : PREPACKED_B;
    return x;
}

/* Each panel fetches the next; or with more columns, each block. */
START_TEST(a_far_prepacked_operand_is_prefetched)
{
    start(_i, "method=1,task=1");
    struct call x = shaped("sd"[_i % 2], "NN", 301, _i & 2 ? 56 : 8, 70);
    x.entry = PREPACKED_A;
    check_prefetching(x, "prepacked");
}
END_TEST

/* The few columns are beyond L2 too, and a task may be a single panel. */
START_TEST(a_deep_prepacked_product_does_not_depend_on_the_cut)
{
    start(_i, _i & 2 ? "task=1" : "task=1,method=3");
    for (int many = 32; many <= (emulated() ? 32 : 128); many *= 4)
        assert_path(check_same_bits(against_prepacked(_i, many, 2, L2_BYTES / 16 + 1)),
                    "prepacked");
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("prefetching");
    tcase_add_loop_test(tests, far_operands_are_prefetched, 0, 4 * (int)(sizeof FAR / sizeof *FAR));
    tcase_add_loop_test(tests, dot_products_prefetch_with_wide_vectors, 0, 16);
    tcase_add_loop_test(tests, the_next_block_of_a_is_prefetched_with_wide_vectors, 0, 8);
    tcase_add_test(tests, a_b_beyond_l3_is_packed_for_many_rows_with_wide_vectors);
    tcase_add_loop_test(tests, a_far_operand_of_a_triangle_is_prefetched, 0, 8);
    tcase_add_loop_test(tests, a_far_prepacked_operand_is_prefetched, 0, 4);
    tcase_add_loop_test(tests, a_deep_prepacked_product_does_not_depend_on_the_cut, 0, 4);
    Suite *suite = suite_create("prefetching");
    suite_add_tcase(suite, tests);
    return suite;
}
