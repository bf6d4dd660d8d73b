/* Every routine's results, on every path. A loop test's index is the type. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "problems.h"

static bool out_of_memory;
static atomic_int requests;

/* The library's one way to the heap. */
int posix_memalign(void **memory, size_t alignment, size_t size)
{
    requests++;
    *memory = out_of_memory ? NULL : aligned_alloc(alignment, (size + alignment - 1) & -alignment);
    return *memory ? 0 : ENOMEM;
}

static int between(int low, int high) { return (int)random_between(low, high); }

static struct problem drawn(int routine, int low, int high)
{
    struct problem p = {.routine = routine, .m = between(low, high)};
    p.n = between(low, high);
    p.count = between(0, 1) ? between(1, 4) : between(1, high);
    p.options = between(0, OPTIONS - 1);
    return p;
}

static bool streams(void)
{
    const char *configuration = getenv("MOPA_TEST_CONFIGURATION");
    return !strncmp(MOPA_SYMBOL(mopa_backend)(), "sme", 3) &&
           (is_single() || !configuration || strcmp(configuration, "sme-no-f64") != 0);
}

START_TEST(small_orders_need_no_plan_or_memory)
{
    start(_i, "");
    /* SME takes triangles of more than 8 unknowns where that is quicker, and packs them. */
    const int small = is_complex() || streams() ? 8 : 16;
    for (int n = 1; n <= 20; n++) {
        for (int r = 0; r < ROUTINES; r++) {
            for (int o = 0; o < (emulated() ? 1 : 6); o++) {
                const int m = o < 3 ? n : between(1, 16), count = between(1, 8);
                solve((struct problem){r, m, n, count, n + r + o, RANDOM});
                require(n > small || (!requests && !log_has_path(last_log, "blocked")), "%s",
                        last_log);
            }
        }
    }
}
END_TEST

START_TEST(panels_of_every_width)
{
    static const enum routine factors[] = {GETRF, POTRF, GEQRF};
    start(_i, "factor_panel=64");
    for (int n = 1; n <= (is_complex() ? 32 : 64); n += emulated() ? 7 : 1) {
        for (int f = 0; f < 6; f++) {
            solve((struct problem){factors[f / 2], n + f % 2 * between(1, 20), n, 1, f, RANDOM});
            const bool has_work_for_blocks = factors[f / 2] == GEQRF && n > 32;
            require(has_work_for_blocks || log_has_field(last_log, "path=panel"), "%s", last_log);
        }
    }
}
END_TEST

START_TEST(blocks_of_every_shape)
{
    start(_i, SMALL_BLOCKS);
    for (int round = 0; round < (emulated() ? 1 : 12); round++)
        for (int r = 0; r < ROUTINES; r++) solve(drawn(r, 1, emulated() ? 30 : 60));
    for (int r = 0; r < ROUTINES; r++) {
        solve((struct problem){r, 37, 29, 18, r, RANDOM});
        const bool only_triangles = r == GETRS || r == POTRS || r == TRTRS || r == TRTRI;
        require(!log_has_field(last_log, "path=panel"), "%s", last_log);
        require(only_triangles || log_has_path(last_log, "streaming") == streams(), "%s", last_log);
    }
}
END_TEST

START_TEST(large_and_slender_at_the_usual_tuning)
{
    start(_i, "");
    for (int r = 0; r < ROUTINES; r++) {
        solve(drawn(r, 65, 130));
        solve(drawn(r, 257, 300));
    }
    for (int r = 0; r < ROUTINES; r = r == GETRF ? GEQRF : r + 1) {
        solve((struct problem){r, 3001, 37, 20, r, RANDOM});
        solve((struct problem){r, 37, 3001, 20, r, RANDOM});
    }
    /* More vectors than the workspace has room for at once. */
    for (unsigned o = 0; o < 2; o++) solve((struct problem){ORMQR, 100, 96, 2100, o, RANDOM});
}
END_TEST

/* Taken one at a time, each of these would be several times slower than a larger problem. */
START_TEST(few_reflectors_or_few_vectors_still_go_in_blocks)
{
    enum { LEFT, RIGHT };
    static const struct problem problems[] = {{ORMQR, 100, 1, 100, RIGHT, RANDOM},
                                              {ORMQR, 100, 2, 100, RIGHT, RANDOM},
                                              {ORMQR, 60, 60, 1, RIGHT, RANDOM},
                                              {ORMQR, 16, 8, 300, LEFT, RANDOM},
                                              {GEQRF, 16, 300, 1, 0, RANDOM}};
    start(_i, "");
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
        solve(problems[i]);
        require(!log_has_field(last_log, "path=panel"), "%s", last_log);
    }
}
END_TEST

START_TEST(bits_depend_on_neither_threads_nor_alignment_nor_workspace)
{
    start(_i, SMALL_BLOCKS);
    const int n = emulated() ? 90 : 150;
    for (int r = 0; r < ROUTINES; r++) {
        const bool factors = r == GETRF || r == POTRF || r == GEQRF;
        for (unsigned o = 0; o < (unsigned)(r == POTRF ? 2 : !emulated() || factors); o++) {
            uint64_t first = 0;
            for (int threads = 1; threads <= (emulated() ? 2 : 3); threads++) {
                MOPA_SYMBOL(mopa_set_num_threads)(threads);
                least_work = threads != 2;
                random_seed(r);
                digest = 0;
                solve((struct problem){r, n + 9, n, 40, r + o, RANDOM});
                if (threads == 1) first = digest;
                require(digest == first, "other bits from %s", last_log);
                require(!factors || log_has_path(last_log, "look-ahead") == (threads > 1), "%s",
                        last_log);
            }
        }
    }
}
END_TEST

static void compare_thread_counts(struct problem p, int threads)
{
    const uint64_t seed = random_bits();
    uint64_t digests[2];
    for (int run = 0; run < 2; run++) {
        MOPA_SYMBOL(mopa_set_num_threads)(run ? threads : 1);
        random_seed(seed);
        digest = 0;
        solve(p);
        digests[run] = digest;
    }
    require(digests[0] == digests[1], "other bits from %s", last_log);
}

/* Threads cut the updates anywhere, and not only between tiles. The tunings bring in triangles that
 * are halved, each way to multiply, and depths of several blocks. */
START_TEST(bits_do_not_depend_on_where_threads_cut)
{
    static const char *const tunings[] = {SMALL_BLOCKS ",factor_block=21,leaf=8,triangle_side=16",
                                          SMALL_BLOCKS ",factor_block=26,method=2",
                                          SMALL_BLOCKS ",factor_block=7,method=3,kc=5",
                                          SMALL_BLOCKS ",factor_block=40"};
    static const enum routine factors[] = {GETRF, POTRF, GEQRF};
    start(_i % 4, tunings[_i / 4]);
    int ahead = 0;
    for (int round = 0; round < (emulated() ? 3 : 9); round++) {
        const struct problem p = drawn(factors[round % 3], 90, emulated() ? 110 : 170);
        compare_thread_counts(p, between(2, 9));
        ahead += log_has_path(last_log, "look-ahead");
    }
    ck_assert_int_gt(ahead, 0);
}
END_TEST

START_TEST(threads_look_ahead_at_the_usual_tuning)
{
    static const struct problem problems[] = {{GETRF, 660, 650, 1, 0, RANDOM},
                                              {POTRF, 650, 650, 1, 0, RANDOM},
                                              {POTRF, 650, 650, 1, 1, RANDOM},
                                              {GEQRF, 630, 650, 1, 0, RANDOM}};
    start(_i, "");
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
        compare_thread_counts(problems[i], 3);
        assert_path(last_log, "look-ahead");
    }
}
END_TEST

/* As also after the library's destructor, while another thread is still in a call. */
START_TEST(factorizations_do_without_thread_keys)
{
    static const enum routine factors[] = {GETRF, POTRF, GEQRF};
    for (pthread_key_t key; pthread_key_create(&key, NULL) == 0;) continue;
    start(_i, SMALL_BLOCKS);
    MOPA_SYMBOL(mopa_set_num_threads)(3);
    for (int i = 0; i < 3; i++) {
        solve((struct problem){factors[i], 90, 90, 1, 0, RANDOM});
        if (factors[i] != GEQRF) assert_path(last_log, "look-ahead"); /* QR's needs a workspace */
    }
}
END_TEST

static void *solve_all(void *unused)
{
    for (int r = 0; r < ROUTINES; r++) {
        const int n = r == GETRF || r == POTRF || r == GEQRF ? 270 : 140;
        solve((struct problem){r, n + 10, n, 70, r + 1, RANDOM});
    }
    return unused;
}

START_TEST(a_small_stack_is_enough)
{
    pthread_attr_t attributes;
    pthread_t thread;
    start(_i, "");
    pthread_attr_init(&attributes);
    ck_assert_int_eq(pthread_attr_setstacksize(&attributes, 128 << 10), 0);
    ck_assert_int_eq(pthread_create(&thread, &attributes, solve_all, NULL), 0);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
}
END_TEST

START_TEST(no_memory_is_only_slower)
{
    start(_i, SMALL_BLOCKS);
    out_of_memory = true;
    for (int r = 0; r < ROUTINES; r++) {
        for (unsigned o = 0; o < (emulated() ? 1U : 4U); o++) {
            if (emulated() && r != GETRI && r < GEQRF) continue;
            least_work = o % 2;
            solve((struct problem){r, 53, 47, 21, o, RANDOM});
            if (r == GETRI || r >= GEQRF) assert_path(last_log, "no-memory");
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("lapack");
    TCase *paths = tcase_create("paths"), *threads = tcase_create("threads");
    tcase_set_timeout(paths, 300);
    tcase_set_timeout(threads, 300);
    tcase_set_tags(threads, "threads");
    tcase_add_loop_test(paths, small_orders_need_no_plan_or_memory, 0, 4);
    tcase_add_loop_test(paths, panels_of_every_width, 0, 4);
    tcase_add_loop_test(paths, blocks_of_every_shape, 0, 4);
    tcase_add_loop_test(paths, few_reflectors_or_few_vectors_still_go_in_blocks, 0, 4);
    tcase_add_loop_test(paths, no_memory_is_only_slower, 0, 4);
    tcase_add_loop_test(threads, bits_depend_on_neither_threads_nor_alignment_nor_workspace, 0, 4);
    tcase_add_loop_test(threads, bits_do_not_depend_on_where_threads_cut, 0, emulated() ? 4 : 16);
    tcase_add_loop_test(threads, factorizations_do_without_thread_keys, 0, 1);
    if (!emulated()) {
        tcase_add_loop_test(paths, threads_look_ahead_at_the_usual_tuning, 0, 2);
        tcase_add_loop_test(paths, large_and_slender_at_the_usual_tuning, 0, 4);
        tcase_add_loop_test(paths, a_small_stack_is_enough, 0, 4);
    }
    suite_add_tcase(suite, paths);
    suite_add_tcase(suite, threads);
    return suite;
}
