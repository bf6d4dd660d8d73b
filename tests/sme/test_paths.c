/* Every SME path gives exact products, and runs when it should. */
#include <stdio.h>

#include "problem.h"
#include "unit.h"

/* Sides count half vectors, so that an odd one ends in a partial tile. */
struct route {
    const char *knobs, *trans;
    int m, n, k;
    const char *taken, *avoided;
};

static const struct route ROUTES[] = {
    {"", "NN", 8, 5, 9, "direct+a-in-place+b-packed+grid-tall", "grid-wide"},
    {"", "NN", 4, 4, 9, "grid-square", "grid-tall"},
    {"", "NN", 1, 8, 9, "grid-wide", "grid-square"},
    {"", "NT", 2, 5, 9, "b-in-place+grid-wide", "b-packed"},
    {"", "TN", 13, 5, 9, "a-packed+b-packed+grid-tall+grid-square+grid-wide", "depth-split"},
    {"", "TT", 3, 4, 70, "a-packed+b-in-place", "b-packed"},
    {"sme_narrow_grids=0", "NN", 9, 9, 9, "grid-square", "grid-tall"},
    {"sme_narrow_grids=0", "NT", 1, 8, 9, "grid-square", "grid-wide"},

    {"", "NN", 2, 2, 27, "depth-split", "grid-wide"},
    {"", "NT", 3, 1, 26, "depth-split", "grid-square"},
    {"", "TN", 1, 3, 25, "depth-split", "grid-wide"},
    {"", "TT", 10, 11, 24, "depth-split+grid-wide", "a-in-place"},
    {"", "NN", 2, 2, 23, "grid-wide", "depth-split"},
    {"sme_split_depth=0", "NN", 3, 2, 40, "grid-square", "depth-split"},

    /* Transposing goes by two pairs of tiles, so depths end in either pair, or between them. */
    {"", "NN", 2, 5, 131, "a-in-place+b-packed", "b-in-place"},
    {"", "TN", 1, 1, 128, "a-packed+b-packed", "b-in-place"},
    {"", "TN", 5, 2, 97, "a-packed+b-packed", "a-in-place"},
    {"", "TT", 4, 1, 64, "a-packed+b-in-place", "a-in-place"},
    {"", "NN", 2, 2, 63, "b-packed", "b-in-place"},

    {"sme_in_place=0", "NT", 17, 11, 6, "a-packed+b-packed", "a-in-place"},
    {"sme_in_place=0", "NT", 1, 1, 6, "a-packed+b-packed", "b-in-place"},
    {"sme_in_place=0", "NT", 3, 7, 6, "a-packed+b-packed", "b-in-place"},
    {"sme_in_place=8", "NN", 5, 5, 6, "a-packed", "a-in-place"},
    {"sme_b_in_place=8", "NT", 9, 5, 6, "a-in-place+b-packed", "b-in-place"},
    {"sme_longest_stride=4", "NT", 9, 5, 6, "a-packed+b-packed", "a-in-place"},
    {"sme_slow_stride=4", "NT", 9, 5, 6, "a-packed+b-packed", "a-in-place"},
    /* A B that is read once may be of any size, but not of any stride. */
    {"sme_b_in_place=8", "NT", 8, 5, 6, "b-in-place", "b-packed"},
    {"sme_slow_stride=4", "NT", 8, 5, 6, "a-packed+b-packed", "b-in-place"},
    {"sme_longest_stride=4", "NT", 5, 5, 6, "a-packed+b-packed", "b-in-place"},
    /* Against one vector, or two, an operand is read in place whatever its stride. */
    {"sme_slow_stride=4,sme_panel_reach=0", "NT", 2, 9, 6, "b-in-place", "b-packed"},
    {"sme_slow_stride=4", "NT", 4, 9, 6, "b-in-place", "b-packed"},
    {"sme_slow_stride=4,sme_panel_reach=0", "NT", 4, 9, 6, "b-packed", "b-in-place"},
    {"sme_slow_stride=4,sme_panel_reach=0", "NN", 9, 2, 6, "a-in-place", "a-packed"},
    {"sme_slow_stride=4", "NN", 9, 4, 6, "a-in-place", "a-packed"},
    {"sme_slow_stride=4,sme_panel_reach=0", "NN", 9, 4, 6, "a-packed", "a-in-place"},

    {"sme_in_place=0", "NN", 15, 11, 11, "a-packed+b-packed+pack-in-loop", "a-in-place"},
    {"sme_slow_stride=4,sme_panel_reach=0", "NN", 11, 3, 6, "pack-in-loop", "a-in-place"},
    {"sme_in_place=0", "NT", 25, 6, 18, "pack-in-loop", "a-in-place"},
    {"sme_in_place=0", "NN", 8, 11, 6, "a-packed", "pack-in-loop"},
    {"sme_in_place=0", "NN", 6, 11, 6, "a-packed", "pack-in-loop"},
    {"sme_in_place=0", "TN", 11, 11, 6, "a-packed", "pack-in-loop"},
    {"sme_in_place=0,sme_narrow_grids=0", "NN", 11, 5, 6, "a-packed", "pack-in-loop"},
    {"sme_in_place=0,sme_pack_in_loop=0", "NN", 11, 5, 6, "a-packed", "pack-in-loop"},

    {"mc=1,nc=1,kc=5", "NT", 9, 9, 9, "blocked+next-fetched", "direct"},
    {"kc=5,sme_in_place=0", "NN", 16, 9, 9, "next-fetched+pack-in-loop", "direct"},
    {"kc=70", "NN", 2, 3, 139, "b-packed+next-fetched", "direct"},
    {"mc=1,sme_overlap=0", "NN", 9, 3, 6, "blocked", "next-fetched"},
    {"mc=1,sme_prefetch=0", "NN", 9, 3, 6, "blocked", "next-fetched"},
    {"sme_prefetch=0", "TN", 9, 9, 6, "a-packed+b-packed", "blocked"},
    {"sme_cache=64", "NN", 9, 9, 6, "blocked", "direct"},
    {"sme_cache=64,sme_blocking=0", "NN", 9, 9, 6, "direct", "blocked"},
};
enum { ROUTE_COUNT = sizeof ROUTES / sizeof ROUTES[0] };

static void stream_with(const char *knobs)
{
    char settings[256];
    (void)snprintf(settings, sizeof settings, ALWAYS_STREAM "%s", knobs);
    tune(settings);
    mopa_set_num_threads(1);
}

static void check_route(const struct route *route, char type)
{
    static const int SCALARS[][2] = {{1, 0}, {-1, 1}, {-1, 3}, {2, 0}, {3, 1}};
    const int half = lanes_of(type) / 2;
    for (int i = 0; i < (half > 8 ? 2 : 5); i++) {
        struct call p = shaped(type, route->trans, route->m * half, route->n * half, route->k);
        p.alpha[0] = SCALARS[i][0];
        p.beta[0] = SCALARS[i][1];
        p.pad_a = p.pad_b = 1;
        const char *log = check_call(p);
        assert_path(log, "streaming");
        assert_path(log, route->taken);
        assert_no_path(log, route->avoided);
    }
}

START_TEST(takes_the_route)
{
    stream_with(ROUTES[_i].knobs);
    random_seed(_i);
    check_route(&ROUTES[_i], 's');
    if (streaming_types() == 4) check_route(&ROUTES[_i], 'd');
}
END_TEST

START_TEST(small_products_stay_on_neon)
{
    static const struct {
        char type;
        int m, n, k;
        bool streams;
    } SHAPES[] = {{'s', 4, 4, 512, false}, {'s', 8, 8, 8, false},    {'s', 8, 8, 2047, false},
                  {'s', 8, 8, 2048, true}, {'s', 7, 8, 4000, false}, {'s', 15, 16, 16, false},
                  {'s', 16, 16, 16, true}, {'d', 4, 8, 512, false},  {'d', 8, 8, 512, true},
                  {'s', 64, 64, 1, false}, {'s', 64, 64, 3, false},  {'s', 64, 64, 4, true},
                  {'c', 64, 64, 1, false}, {'c', 2, 8, 500, false},  {'c', 16, 16, 16, true},
                  {'z', 16, 16, 16, true}};
    tune("");
    for (size_t i = 0; i < sizeof SHAPES / sizeof SHAPES[0]; i++) {
        const char type = SHAPES[i].type;
        const bool able = strchr("sc", type) || streaming_types() == 4;
        const char *log = check_call(shaped(type, "NN", SHAPES[i].m, SHAPES[i].n, SHAPES[i].k));
        ck_assert_msg(log_has_path(log, "streaming") == (SHAPES[i].streams && able), "%s", log);
        ck_assert_msg(log_has_field(log, "backend=neon") != log_has_path(log, "streaming"), "%s",
                      log);
    }
}
END_TEST

/* Each triangle and transpose, in one block of C or in several, with a partial panel at the end. */
START_TEST(syrk_packs_its_matrix_once)
{
    const int n = 9 * lanes_of('s') + 3, k = 7;
    const bool upper = _i & 1, transposed = _i & 2, cut = _i & 4;
    stream_with(cut ? "sme_in_place=0,mc=1,nc=1" : "sme_b_in_place=0,kc=4");
    struct call x = sized_call(SYRK, 's', n, k);
    x.layout = 'C', x.uplo = "LU"[upper], x.trans_a = "NT"[transposed];
    x.pad_a = 0;
    assert_path(check_call(x), "streaming+one-packing");
}
END_TEST

/* Each side takes every length up to a square and a lane; at long vectors, those around a tile. */
START_TEST(every_tail)
{
    static const char *const TRANS[] = {"NN", "CT", "TN", "NC"};
    const char type = "scdz"[_i / 2];
    const int lanes = lanes_of(type);
    stream_with(_i % 2 ? "sme_in_place=0,sme_split_depth=2" : "");
    random_seed(_i);
    for (int side = 1, round = 0; side <= 4 * lanes + 1; side++) {
        if ((lanes > 16 || strchr("cz", type)) && (side + 1) % lanes > 2) continue;
        for (int twice = 0; twice < (lanes > 16 ? 1 : 2); twice++) {
            const char *trans = TRANS[round++ % 4];
            const int other = pick(1, 2 * lanes + 2), few = pick(1, 9);
            assert_path(check_call(shaped(type, trans, side, other, few)), "streaming");
            assert_path(check_call(shaped(type, trans, other, side, few)), "streaming");
            assert_path(check_call(shaped(type, trans, pick(1, 9), few, side)), "streaming");
        }
    }
}
END_TEST

/* Blocks of one square, against sides just under, at and over one or two of them. */
START_TEST(block_boundaries)
{
    const char type = "scdz"[_i];
    const int square = 4 * lanes_of(type), rows = strchr("cz", type) ? square / 2 : square;
    stream_with("mc=1,nc=1,kc=3");
    random_seed(_i);
    for (int i = 0; i < (square > 64 ? 3 : 12); i++) {
        struct call p = random_gemm(type, 1, 1, 7);
        p.layout = 'C';
        p.m = rows * (1 + i / 3 % 2) + i % 3 - 1;
        p.n = square * (1 + i / 6) + 1 - i % 3;
        assert_path(check_call(p), "blocked+streaming");
    }
}
END_TEST

START_TEST(packs_large_blocks_and_reads_the_last_in_place)
{
    const char type = "sd"[_i];
    const int lanes = lanes_of(type);
    char knobs[64];
    (void)snprintf(knobs, sizeof knobs, "mc=1,sme_in_place=%d", 2 * streaming_bytes() * 5);
    stream_with(knobs);
    struct call p = shaped(type, "NN", 9 * lanes + 1, 2 * lanes + 1, 5);
    p.pad_a = 0;
    assert_path(check_call(p), "a-packed+a-in-place");
}
END_TEST

START_TEST(a_batch_enters_streaming_mode_once)
{
    enum { COUNT = 5 };
    const char type = "sd"[_i];
    stream_with("");
    random_seed(_i);
    for (int i = 0; i < 6; i++) {
        struct call x = random_gemm(type, 40, 20, 20);
        x.entry = STRIDED_BATCH, x.count = COUNT;
        x.pad_a = x.pad_b = i % 3;
        assert_path(check_call(x), "batch+direct+streaming");
    }
}
END_TEST

START_TEST(a_batch_of_pointers_enters_streaming_mode_once)
{
    stream_with("");
    struct call x = shaped('s', "NN", 19, 18, 17);
    x.entry = POINTER_BATCH, x.count = 3;
    assert_path(check_call(x), "batch+direct+streaming");
}
END_TEST

/* Even a tiny product goes to the unit, whose panels the handle holds. */
START_TEST(multiplies_by_prepacked_operands)
{
    const int side = 4 * lanes_of('s') + 9;
    tune(_i ? "mc=1,nc=1,kc=6" : "");
    random_seed(_i);
    for (int i = 0; i < 12; i++) {
        struct call x = random_gemm('s', i % 3 ? side : 4, i % 3 == 1 ? side : 4, 14);
        x.entry = i % 2 ? PREPACKED_A : PREPACKED_B;
        assert_path(check_call(x), "prepacked+streaming");
    }
}
END_TEST

/* A depth split reorders sums, so it must not depend on where C was cut. */
START_TEST(threads_change_no_bit)
{
    static const int HALVES[][2] = {{9, 11}, {11, 9}, {1, 17}, {17, 2}};
    const int m = HALVES[_i][0] * lanes_of('s') / 2, n = HALVES[_i][1] * lanes_of('s') / 2, k = 13;
    const size_t results = (size_t)m * n, inputs = (size_t)(m + n) * k;
    stream_with("task=1,sme_split_depth=4");
    float *a = guarded_alloc(inputs * sizeof *a, GUARD_AFTER), *b = a + (size_t)m * k;
    float *c = guarded_alloc(2 * results * sizeof *c, GUARD_AFTER);
    for (size_t i = 0; i < inputs; i++) a[i] = (float)random_real();
    for (int many = 0; many < 2; many++) {
        mopa_set_num_threads(many ? 3 : 1);
        mopa_set_sme_units(3);
        capture_begin();
        cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, m, n, k, 0.7F, a, k, b, k, 0,
                    c + many * results, m);
        const char *log = capture_end();
        assert_path(log, "depth-split");
        ck_assert_msg(log_has_field(log, "threads=1") != many, "%s", log);
    }
    ck_assert_mem_eq(c, c + results, results * sizeof *c);
    guarded_free(a);
    guarded_free(c);
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("paths");
    tcase_add_loop_test(tests, takes_the_route, 0, ROUTE_COUNT);
    tcase_add_test(tests, small_products_stay_on_neon);
    tcase_add_loop_test(tests, syrk_packs_its_matrix_once, 0, 8);
    tcase_add_loop_test(tests, every_tail, 0, 2 * streaming_types());
    tcase_add_loop_test(tests, block_boundaries, 0, streaming_types());
    tcase_add_loop_test(tests, packs_large_blocks_and_reads_the_last_in_place, 0,
                        streaming_types() / 2);
    tcase_add_loop_test(tests, a_batch_enters_streaming_mode_once, 0, streaming_types() / 2);
    tcase_add_test(tests, a_batch_of_pointers_enters_streaming_mode_once);
    tcase_add_loop_test(tests, multiplies_by_prepacked_operands, 0, 2);
    tcase_add_loop_test(tests, threads_change_no_bit, 0, 4);
    Suite *suite = suite_create("sme_paths");
    suite_add_tcase(suite, tests);
    return suite;
}
