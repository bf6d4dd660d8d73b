/* Each way through the SIMD kernels, with the log as proof that it ran. */
#include <stdio.h>
#include <string.h>

#include "problem.h"

static const char TRANSPOSES[4][3] = {"NN", "NT", "TN", "TT"};

/* Conjugates A and B as the two low bits of `which` say. */
static struct call conjugated(int which, struct call x)
{
    if (which & 1) x.trans_a = x.trans_a == 'N' ? 'R' : 'C';
    if (which & 2) x.trans_b = x.trans_b == 'N' ? 'R' : 'C';
    return x;
}

/* Rows past the tallest tile of any backend, by columns past two of the widest. */
START_TEST(every_tile)
{
    const char type = "sdcz"[_i / 4];
    const int reals = reals_in(type);
    tune("");
    random_seed(_i);
    for (int m = 1; m <= (emulated() ? 20 : 68) / reals; m++) {
        for (int n = 1; n <= (m <= 17 && reals == 1 ? 17 : 9); n++) {
            const struct call x = shaped(type, TRANSPOSES[_i % 4], m, n, pick(1, 21));
            assert_no_path(check_call(conjugated(pick(0, 3), x)), "blocked");
        }
    }
}
END_TEST

/* Where vectors have 8 lanes or more, one or two rows past the last whole one are done apart. */
START_TEST(stray_rows)
{
    const char type = "sd"[_i / 4], *trans = TRANSPOSES[_i % 4], *backend = expected_backend();
    const bool apart =
        strcmp(backend, "avx512") == 0 || (strcmp(backend, "avx2") == 0 && type == 's');
    tune("");
    random_seed(_i);
    for (int m = 17; m <= (emulated() ? 18 : 84); m += m % 16 == 4 ? 13 : 1) {
        const char *log = check_call(shaped(type, trans, m, pick(40, 70), pick(64, 128)));
        if (apart && m % 16 <= 2) assert_path(log, trans[1] == 'N' ? "dot" : "flipped");
    }
}
END_TEST

/* Strips of the flipped product, whole and not, with and without whole segments of rows. */
START_TEST(few_rows_across_many_columns)
{
    tune("");
    random_seed(_i);
    for (int i = 0; i < 24; i++) {
        const int m = 2 + i % 8;
        const char *log =
            check_call(shaped("sd"[_i], i % 3 ? "TT" : "NT", m, pick(128, 200), pick(16, 30)));
        assert_path(log, "direct");
        if (m == 2 && strncmp(expected_backend(), "avx", 3) == 0) assert_path(log, "flipped");
    }
}
END_TEST

/* Sweeps down of every width, at depths on both sides of where their kernel changes. */
START_TEST(shallow_products)
{
    tune("direct_side=0,method=1,pack_a=1,task=1");
    random_seed(_i);
    for (int k = 1; k <= 33; k += emulated() ? 8 : 1) {
        const struct call x =
            conjugated(k, shaped("sdcz"[_i], "NT", pick(200, 260), 1 + k % 13, k));
        assert_path(check_call(x), "a-packed");
        (void)check_same_bits(x);
    }
}
END_TEST

START_TEST(tiny_results_stay_in_registers)
{
    tune("");
    for (int k = 1; k <= 512; k += k < 12 ? 1 : 125) {
        const char *log = check_call(shaped("sd"[_i / 4], TRANSPOSES[_i % 4], 2, 2, k));
        ck_assert_msg(log_has_path(log, "tiny") || log_has_path(log, "direct+dot") ||
                          log_has_path(log, "direct+flipped"),
                      "%s", log);
        if (_i % 4 < 2) assert_path(log, "tiny");
    }
}
END_TEST

static const struct {
    const char *settings, *trans, *path;
} FORCED[] = {
    {"method=1,pack_a=1,pack_b=1", "NN", "a-packed+b-packed"},
    {"method=1,pack_a=1,pack_b=1", "TT", "a-packed+b-packed"},
    {"method=1,pack_a=1,pack_b=2", "NT", "a-packed+b-in-place"},
    {"method=1,pack_a=1,pack_b=2", "TN", "a-packed+b-in-place"},
    {"method=1,pack_a=2,pack_b=2", "NN", "a-in-place+b-in-place"},
    {"method=1,pack_a=2,pack_b=2", "NT", "a-in-place+b-in-place"},
    {"method=2", "TN", "dot+a-in-place+b-in-place"},
    {"method=2,pack_a=1,pack_b=1", "TN", "dot+a-packed+b-packed"},
    {"method=2", "NT", "dot+a-packed+b-packed"},
    {"method=3,pack_a=2,pack_b=2", "TT", "flipped+a-in-place+b-in-place"},
    {"method=3,pack_a=1,pack_b=1", "NN", "flipped+a-packed+b-packed"},
};

START_TEST(forced_paths)
{
    char settings[128];
    (void)snprintf(settings, sizeof settings, "direct_side=0,tiny_depth=0,%s%s",
                   FORCED[_i / 2].settings, _i % 2 ? ",mc=70,nc=13,kc=17,task=3000" : "");
    tune(settings);
    mopa_set_num_threads(3);
    random_seed(_i);
    for (int i = 0; i < (emulated() ? 16 : 64); i++) {
        const int m = pick(2, i % 3 ? emulated() ? 50 : 150 : 10),
                  n = pick(2, emulated() ? 20 : 41);
        struct call x = conjugated(i / 4, shaped("sdcz"[i % 4], FORCED[_i / 2].trans, m, n,
                                                 pick(2, emulated() ? 40 : 90)));
        x.pad_a += (m + x.pad_a) % 16 == 0; /* or A might be copied, as crowded */
        assert_path(check_call(x), FORCED[_i / 2].path);
    }
}
END_TEST

/* Every panel of C is a task of its own, or nearly. */
START_TEST(forced_paths_give_the_same_bits_on_any_threads)
{
    static const int SIDES[][2] = {{67, 3}, {37, 27}, {3, 67}, {131, 7}};
    char settings[128];
    (void)snprintf(settings, sizeof settings, "direct_side=0,tiny_depth=0,task=1,kc=24,%s",
                   FORCED[_i].settings);
    tune(settings);
    random_seed(_i);
    for (int i = 0; i < (emulated() ? 8 : 16); i++) {
        const int *sides = SIDES[i / 4];
        const struct call x = shaped("sdcz"[i % 4], FORCED[_i].trans, sides[0], sides[1], 41);
        const char *log = check_same_bits(conjugated(pick(0, 3), x));
        assert_path(log, FORCED[_i].path);
        ck_assert_msg(!log_has_field(log, "threads=1"), "%s", log);
    }
}
END_TEST

static const struct {
    const char *trans;
    int m, n, k;
    const char *path;
    bool fills_lanes; /* which is all that it is chosen for */
} DIRECT[] = {
    {"NN", 2, 1, 300, "tiny", false},
    {"NN", 70, 30, 30, "direct+a-in-place", false},
    {"NN", 601, 3, 5, "direct+a-in-place", false},
    {"TN", 70, 40, 9, "direct+a-packed", false},
    {"TN", 2, 2, 77, "direct+dot", false},
    {"TT", 1, 64, 64, "direct+flipped", true},
};

START_TEST(complex_products_take_each_direct_way)
{
    const bool wide = strncmp(expected_backend(), "avx", 3) == 0;
    tune("");
    random_seed(_i);
    for (int i = 0; i < 16; i++) {
        struct call x =
            shaped("cz"[i % 2], DIRECT[_i].trans, DIRECT[_i].m, DIRECT[_i].n, DIRECT[_i].k);
        x.pad_a = 1, x.pad_c = i / 8;
        const char *log = check_call(conjugated(i / 2, x));
        if (wide || x.type == 'c' || !DIRECT[_i].fills_lanes) assert_path(log, DIRECT[_i].path);
    }
}
END_TEST

/* The panels serve as A, or in a flipped product as B. */
START_TEST(few_rows_or_columns_meet_a_prepacked_operand)
{
    const bool is_a = _i & 2;
    tune(_i & 4 ? "method=3,task=1" : "method=1,task=1");
    random_seed(_i);
    for (int few = 1; few <= 20; few++) {
        const int many = pick(130, 150), k = pick(1, 40);
        struct call x =
            shaped("sd"[_i % 2], TRANSPOSES[pick(0, 3)], is_a ? many : few, is_a ? few : many, k);
        x.entry = is_a ? PREPACKED_A : PREPACKED_B;
        mopa_set_num_threads(1);
        const char *log = check_call(x);
        assert_path(log, "prepacked");
        ck_assert_msg(log_has_path(log, "flipped") == (_i >= 4), "%s", log);
        ck_assert(!log_has_field(check_same_bits(x), "threads=1"));
    }
}
END_TEST

/* A narrow pre-packed operand is one panel, but may be several tiles. The other operand's last
 * panel is short, and a task of its own. */
START_TEST(a_narrow_prepacked_operand_gives_the_same_bits_on_any_threads)
{
    const bool flipped = _i & 2;
    tune(flipped ? "method=3,task=1" : "method=1,task=1");
    random_seed(_i);
    for (int few = 1; few <= 12; few++) {
        for (int many = 9; many <= (emulated() ? 33 : 129); many = 2 * many - 1) {
            struct call x =
                shaped("sd"[_i % 2], "NN", flipped ? few : many, flipped ? many : few, 24);
            x.entry = flipped ? PREPACKED_A : PREPACKED_B;
            assert_path(check_same_bits(x), "prepacked");
        }
    }
}
END_TEST

/* What the plan is for: the large operand of a skinny product is never packed. */
static const struct {
    const char *trans;
    int m, n, k;
    const char *path;
} CHOSEN[] = {
    {"NN", 3001, 8, 300, "blocked+a-in-place"},
    {"NN", 32, 701, 300, "blocked+b-in-place"},
    {"TN", 3001, 1, 300, "blocked+dot+a-in-place"},
    {"TT", 3, 3001, 300, "blocked+flipped+a-in-place"},
    {"NT", 1, 40, 40, "flipped"},
    {"TT", 3, 64, 64, "direct+flipped"},
    {"TN", 70, 40, 9, "direct+a-packed"},
    {"NN", 100, 30, 30, "direct+a-in-place"},
    {"NT", 200, 200, 200, "blocked+a-packed+b-packed"},
};

START_TEST(chosen_paths)
{
    tune("gemv_work=1000000000");
    struct call p = shaped("sd"[_i % 2], CHOSEN[_i / 2].trans, CHOSEN[_i / 2].m, CHOSEN[_i / 2].n,
                           CHOSEN[_i / 2].k);
    p.pad_c = 0;
    assert_path(check_call(p), CHOSEN[_i / 2].path);
}
END_TEST

/* An A with a power-of-two stride is copied a strip at a time in a small product, but for AVX-512.
 * In a large one it is packed only for many columns of B. */
static const struct {
    int m, n, k;
    const char *path;
} CROWDED_SHAPES[] = {
    {101, 43, 67, "direct+a-packed"},
    {1001, 9, 150, "blocked+a-in-place+b-in-place"},
    {1001, 29, 120, "blocked+a-in-place+b-in-place"},
    {1001, 49, 120, "blocked+a-packed+b-in-place"},
};

START_TEST(crowded_columns)
{
    tune("");
    struct call p = shaped("sd"[_i % 2], "NN", CROWDED_SHAPES[_i / 2].m, CROWDED_SHAPES[_i / 2].n,
                           CROWDED_SHAPES[_i / 2].k);
    p.pad_a = 1024 - p.m;
    const bool no_copy = _i < 2 && strcmp(expected_backend(), "avx512") == 0;
    assert_path(check_call(p), no_copy ? "direct+a-in-place" : CROWDED_SHAPES[_i / 2].path);
}
END_TEST

START_TEST(a_crowded_b_is_packed_even_in_a_small_product)
{
    tune("");
    struct call p = shaped('d', "NT", 100, 100, 120);
    p.pad_b = 1024 - p.n;
    const char *log = check_call(p);
    assert_path(log, "blocked+b-packed");
    assert_no_path(log, "flipped");
    p.pad_b = 1;
    assert_path(check_call(p), "direct");
}
END_TEST

START_TEST(threads_share_packed_b)
{
    tune("direct_side=0,method=1,pack_b=3,mc=64,nc=50,kc=20,task=500");
    mopa_set_num_threads(4);
    const char *log = check_call(shaped("sdcz"[_i], "NT", 203, 131, 47));
    assert_path(log, "shared");
    ck_assert_msg(log_has_field(log, "threads=4"), "%s", log);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("paths");
    TCase *tests = tcase_create("simd");
    tcase_add_loop_test(tests, every_tile, 0, 16);
    tcase_add_loop_test(tests, stray_rows, 0, 8);
    tcase_add_loop_test(tests, few_rows_across_many_columns, 0, 2);
    tcase_add_loop_test(tests, shallow_products, 0, 4);
    tcase_add_loop_test(tests, tiny_results_stay_in_registers, 0, 8);
    tcase_add_loop_test(tests, forced_paths, 0, 2 * (int)(sizeof FORCED / sizeof *FORCED));
    tcase_add_loop_test(tests, forced_paths_give_the_same_bits_on_any_threads, 0,
                        (int)(sizeof FORCED / sizeof *FORCED));
    tcase_add_loop_test(tests, complex_products_take_each_direct_way, 0,
                        (int)(sizeof DIRECT / sizeof *DIRECT));
    tcase_add_loop_test(tests, few_rows_or_columns_meet_a_prepacked_operand, 0, 8);
    tcase_add_loop_test(tests, a_narrow_prepacked_operand_gives_the_same_bits_on_any_threads, 0, 4);
    tcase_add_loop_test(tests, chosen_paths, 0, 2 * (int)(sizeof CHOSEN / sizeof *CHOSEN));
    tcase_add_test(tests, a_crowded_b_is_packed_even_in_a_small_product);
    tcase_add_loop_test(tests, crowded_columns, 0,
                        2 * (int)(sizeof CROWDED_SHAPES / sizeof *CROWDED_SHAPES));
    tcase_add_loop_test(tests, threads_share_packed_b, 0, 4);
    suite_add_tcase(suite, tests);
    return suite;
}
