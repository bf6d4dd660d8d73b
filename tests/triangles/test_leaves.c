/* trmm and trsm give exact results in every form, however their leaves are cut and read. */
#include "triangles.h"

enum { FORMS = 48 };

/* Form `index` of the routine, side, triangle, diagonal and transposition. */
static struct call call_of(int index, char type, int order, int count)
{
    struct call x = sized_call(index & 1 ? TRSM : TRMM, type, order, count);
    x.layout = 'F';
    x.side = "LR"[index >> 1 & 1];
    x.uplo = "UL"[index >> 2 & 1];
    x.diag = "NU"[index >> 3 & 1];
    x.trans_a = "NTC"[index >> 4];
    x.m = x.side == 'L' ? order : count;
    x.n = x.side == 'L' ? count : order;
    return x;
}

/* Up to three blocks of unknowns, and a last strip of one to four tiles. The longest vectors take
 * every fifth form, which still gives each option both of its values. */
START_TEST(every_form_is_one_leaf)
{
    const char type = start(_i, ALL_ON_THE_UNIT);
    const int lanes = lanes_of(type), block = lanes / reals_in(type);
    for (int form = 0; form < FORMS; form += lanes > 16 ? 5 : 1) {
        const int order = pick(block + 1, (lanes > 16 ? 2 : 3) * block);
        const int count = pick(0, 1) * 4 * lanes + pick(0, 3) * lanes + pick(1, lanes);
        assert_one_leaf(check_call(call_of(form, type, order, count < 5 ? 5 : count)), type);
    }
}
END_TEST

START_TEST(the_smallest_orders)
{
    const char type = start(_i, ALL_ON_THE_UNIT);
    for (int form = 0; form < FORMS; form++)
        for (int order = 1; order <= 7; order += emulated() ? 3 : 1)
            check_call(call_of(form, type, order, pick(1, form % 3 ? 20 : 300)));
}
END_TEST

START_TEST(few_right_hand_sides)
{
    const char type = start(_i, "");
    for (int form = 0; form < FORMS; form++)
        check_call(call_of(form, type, pick(1, emulated() ? 40 : 150), pick(1, 4)));
}
END_TEST

START_TEST(a_large_triangle_is_packed_for_many_vectors)
{
    const char type = start(_i, "sme_in_place=0," ALL_ON_THE_UNIT);
    mopa_set_num_threads(1);
    const int size = reals_in(type) * (is_single(type) ? 4 : 8);
    const int bytes = streams(type) ? 400 : strcmp(mopa_backend(), "avx512") != 0 ? 1600 : 6400;
    for (int form = 0; form < FORMS; form += emulated() ? 13 : 1) {
        const int order = pick(66, emulated() ? 70 : 90) / reals_in(type);
        const char *log = check_call(call_of(form, type, order, bytes / size + 1));
        assert_one_leaf(log, type);
        assert_path(log, "a-packed");
    }
}
END_TEST

START_TEST(the_largest_simd_leaf_and_the_next_order)
{
    const char type = start(_i % 4, "sme_least_work=1000000000");
    const int largest = strcmp(mopa_backend(), "avx512") != 0 ? 256 : 128;
    const char *log = check_call(call_of(5 * _i + 1, type, largest + _i / 4, 17));
    ck_assert_msg(has_product(log) == (_i >= 4), "%s", log);
}
END_TEST

START_TEST(the_unit_reads_real_columns_in_place)
{
    const char type = start(_i, ALL_ON_THE_UNIT);
    const char *log = check_call(call_of(_i + 8, type, 40, 8));
    ck_assert_msg(log_has_path(log, "streaming+a-in-place") == (streams(type) && _i < 2), "%s",
                  log);
}
END_TEST

/* Masking signals makes a stay dearer. */
START_TEST(a_small_leaf_stays_off_the_unit)
{
    const bool masked = _i >= 4;
    setenv("MOPA_MASK_SIGNALS", masked ? "1" : "0", 1);
    const char type = start(_i % 4, "");
    const int reals = reals_in(type), count = is_single(type) ? 16 : 8;
    assert_no_path(check_call(call_of(_i, type, 6, 6)), "streaming");
    const char *log = check_call(call_of(_i, type, 36 / reals, count));
    ck_assert_msg(log_has_path(log, "streaming") == (streams(type) && !masked), "%s", log);
}
END_TEST

START_TEST(a_larger_triangle_is_halved)
{
    const char type = start(_i, "triangle_side=12," ALL_ON_THE_UNIT);
    for (int form = 0; form < FORMS; form += emulated() ? 5 : 1) {
        const char *log = check_call(call_of(form, type, pick(13, 40), pick(5, 20)));
        ck_assert_msg(log_has_path(log, "leaf") && has_product(log), "%s", log);
    }
}
END_TEST

/* The last strip is a narrow one, which the unit sums in another order than the others. */
START_TEST(threads_share_a_leaf_and_change_no_bit)
{
    const char type = start(_i, "task=500," ALL_ON_THE_UNIT);
    const int lanes = lanes_of(type), count = (lanes < 16 && !streams(type) ? 16 : 8) * lanes + 3;
    for (int form = 0; form < 4; form++) {
        const char *log = check_same_bits(call_of(form, type, 20 / reals_in(type), count));
        assert_one_leaf(log, type);
        ck_assert_msg(!log_has_field(log, "threads=1"), "%s", log);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("triangles");
    TCase *leaves = tcase_create("leaves");
    tcase_add_loop_test(leaves, every_form_is_one_leaf, 0, 4);
    tcase_add_loop_test(leaves, the_smallest_orders, 0, 4);
    tcase_add_loop_test(leaves, few_right_hand_sides, 0, 4);
    tcase_add_loop_test(leaves, a_large_triangle_is_packed_for_many_vectors, 0, 4);
    tcase_add_loop_test(leaves, the_largest_simd_leaf_and_the_next_order, 0, 8);
    tcase_add_loop_test(leaves, the_unit_reads_real_columns_in_place, 0, 4);
    tcase_add_loop_test(leaves, a_small_leaf_stays_off_the_unit, 0, 8);
    tcase_add_loop_test(leaves, a_larger_triangle_is_halved, 0, 4);
    suite_add_tcase(suite, leaves);
    TCase *values = tcase_create("values");
    add_value_tests(values);
    suite_add_tcase(suite, values);
    TCase *threads = tcase_create("threads");
    tcase_set_tags(threads, "threads");
    tcase_add_loop_test(threads, threads_share_a_leaf_and_change_no_bit, 0, 4);
    suite_add_tcase(suite, threads);
    return suite;
}
