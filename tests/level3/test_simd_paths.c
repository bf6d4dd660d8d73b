/* Each way of the other routines through the SIMD kernels, with the log as proof that it ran. */
#include <stdio.h>
#include <string.h>

#include "problem.h"

#define PLANNED "direct_side=0,tiny_depth=0,"

/* Column-major, where A runs down the vectors for N and along the depth for T. The rest of the
 * options are random. */
struct way {
    const char *settings;
    char option; /* N or T; for symm, the side */
    int side, other;
    const char *taken, *avoided;
};

static struct call call_for(const struct way *way, enum routine routine, char type)
{
    struct call x = sized_call(routine, type, way->side, way->other);
    const bool deep = way->option == 'T';
    x.layout = 'C';
    x.pad_a = x.pad_b = pick(0, 1);
    if (has_side(routine)) {
        x.side = way->option;
        x.m = x.side == 'L' ? way->side : way->other;
        x.n = x.side == 'L' ? way->other : way->side;
    } else if (has_trans_b(routine)) {
        x.trans_a = (deep ? "TC" : "NR")[pick(0, 1)];
        x.trans_b = (deep ? "NR" : "TC")[pick(0, 1)];
    } else {
        x.trans_a = "NTC"[deep ? 1 + (routine >= HERK) : 0];
    }
    return x;
}

/* Exact in every type; and if it has a plan, with the same bits on threads. */
static void check_way(const struct way *way, enum routine routine, enum routine hermitian)
{
    char settings[128];
    (void)snprintf(settings, sizeof settings, "task=1,%s", way->settings);
    tune(settings);
    for (int i = 0; i < (emulated() ? 6 : 36); i++) {
        struct call x = call_for(way, i % 6 < 4 ? routine : hermitian, "sdczcz"[i % 6]);
        if (reals_in(x.type) == 2 && x.routine != HERK && i / 6 % 2 == 0) x.alpha[1] = 3;
        mopa_set_num_threads(1);
        const char *log = check_call(x);
        ck_assert_msg(log_has_path(log, way->taken) && !log_has_path(log, way->avoided), "%s: %s",
                      describe(&x), log);
        if (i >= 12 || strcmp(way->avoided, "blocked") == 0) continue;
        log = check_same_bits(x);
        assert_path(log, "blocked");
        if (strstr(way->settings, "pack_b=3")) assert_path(log, "shared");
        ck_assert_msg(!log_has_field(log, "threads=1"), "%s", log);
    }
}

static const struct way TRIANGLES[] = {
    {"", 'N', 3, 20, "direct", "blocked"},
    {"", 'N', 37, 20, "direct+a-in-place", "blocked"},
    {"", 'T', 37, 3, "direct+a-packed", "blocked"},
    {"", 'T', 19, 600, "direct+dot", "blocked"},
    {PLANNED "method=2", 'T', 37, 21, "dot+a-in-place+b-in-place", "direct"},
    {PLANNED "method=2,mc=8,nc=12,kc=16", 'N', 37, 21, "dot+a-packed+b-packed", "direct"},
    {PLANNED "method=1,pack_a=2,pack_b=2", 'N', 71, 11, "a-in-place+b-in-place", "a-packed"},
    {PLANNED "method=1,pack_a=1,pack_b=2", 'T', 71, 11, "a-packed+b-in-place", "dot"},
    {PLANNED "method=1,pack_b=3,nc=20,kc=6", 'N', 71, 11, "a-packed+b-packed", "dot"},
    {PLANNED "method=1,pack_a=1,pack_b=1,mc=16,nc=20,kc=6", 'N', 71, 11, "a-packed+b-packed",
     "dot"},
};

START_TEST(triangles_of_c)
{
    random_seed(_i);
    check_way(&TRIANGLES[_i / 2], _i % 2 ? SYRK : GEMMT, _i % 2 ? HERK : GEMMTR);
}
END_TEST

static const struct way GRAM_MATRICES[] = {
    {PLANNED "method=1,pack_b=1", 'N', 71, 11, "one-packing", "dot"},
    {PLANNED "method=1,pack_b=1,kc=4", 'T', 71, 11, "one-packing", "dot"},
    {PLANNED "method=2", 'N', 37, 21, "one-packing+dot", "direct"},
};

START_TEST(a_matrix_times_its_transpose_is_packed_once)
{
    random_seed(_i);
    check_way(&GRAM_MATRICES[_i], SYRK, HERK);
}
END_TEST

/* The small ones are written out whole: element by element, or by rectangles. */
static const struct way SYMMETRIC_OPERANDS[] = {
    {"", 'L', 11, 20, "direct", "blocked"},
    {"", 'R', 11, 20, "direct", "blocked"},
    {"", 'L', 39, 20, "direct", "blocked"},
    {"", 'R', 39, 1, "direct", "blocked"},
    {"", 'L', 101, 5, "blocked", "direct"},
    {PLANNED "method=3", 'R', 71, 3, "flipped+a-packed", "direct"},
    {PLANNED "method=3,mc=16,nc=12,kc=13", 'L', 41, 9, "flipped+b-packed", "direct"},
    {PLANNED "method=1,mc=16,nc=12,kc=13", 'L', 71, 9, "a-packed", "flipped"},
    {PLANNED "method=1,pack_b=3,nc=12,kc=13", 'R', 41, 67, "b-packed", "flipped"},
    {PLANNED "method=1,mc=16,nc=12,kc=13", 'R', 41, 19, "b-packed", "flipped"},
};

START_TEST(symmetric_operands)
{
    random_seed(_i);
    check_way(&SYMMETRIC_OPERANDS[_i], SYMM, HEMM);
}
END_TEST

/* The log shows the three ways by what they allow. Only one whole product can be flipped. Only a
 * joined copy of operands that run along the depth lets A be read in place. */
#define TELLTALE PLANNED "method=3,pack_a=2,pack_b=2"
static const struct way PAIRS[] = {
    {TELLTALE, 'N', 12, 2, "flipped", "direct"},
    {TELLTALE, 'T', 29, 31, "flipped", "direct"},
    {TELLTALE, 'T', 37, 7, "a-in-place", "flipped"},
    {TELLTALE, 'N', 99, 7, "a-in-place", "flipped"},
    {TELLTALE, 'T', 97, 49, "a-packed", "flipped"},
    {"", 'N', 2, 9, "tiny", "blocked"},
    {"", 'N', 29, 31, "direct", "blocked"},
    {"", 'N', 37, 7, "direct", "blocked"},
};

START_TEST(rank_2_updates)
{
    random_seed(_i);
    check_way(&PAIRS[_i], SYR2K, HER2K);
}
END_TEST

#define COUNT(table) (int)(sizeof(table) / sizeof *(table))

Suite *test_suite(void)
{
    TCase *tests = tcase_create("simd_paths");
    tcase_add_loop_test(tests, triangles_of_c, 0, 2 * COUNT(TRIANGLES));
    tcase_add_loop_test(tests, a_matrix_times_its_transpose_is_packed_once, 0,
                        COUNT(GRAM_MATRICES));
    tcase_add_loop_test(tests, symmetric_operands, 0, COUNT(SYMMETRIC_OPERANDS));
    tcase_add_loop_test(tests, rank_2_updates, 0, COUNT(PAIRS));
    Suite *suite = suite_create("simd_paths");
    suite_add_tcase(suite, tests);
    return suite;
}
