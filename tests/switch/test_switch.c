/* The switch under an ELF loader, on modules that were built against libraries of every ABI. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"
#include "support.h"
#include "switch.h"

enum { FROM_THE_FAKE = -7 };

static const char *const ABIS[] = {"plain", "plain_wide", "f2c",   "f2c_wide",   "suffixed",
                                   "mkl",   "numpy",      "scipy", "accelerate", "accelerate_wide"};
enum { ABI_COUNT = sizeof ABIS / sizeof *ABIS };

static void *open_client(const char *abi, int mode)
{
    char path[1024];
    (void)snprintf(path, sizeof path, FOLDER "/libclient_%s.so", abi);
    void *module = dlopen(path, mode);
    if (!module) ck_abort_msg("%s", dlerror());
    return module;
}

static const struct client *load(const char *abi, int mode)
{
    return dlsym(open_client(abi, mode), "CLIENT");
}

static void check_calls(const struct client *client, bool on_mopa)
{
    ck_assert_double_eq(client->cblas_dgemm(), on_mopa ? 17 : FROM_THE_FAKE);
    ck_assert_double_eq(client->dgemm(), on_mopa ? 17 : FROM_THE_FAKE);
    ck_assert_double_eq(client->ddot(), on_mopa ? 11 : FROM_THE_FAKE);
    ck_assert_double_eq(client->ddot_through_a_table(), on_mopa ? 11 : FROM_THE_FAKE);
    ck_assert_double_eq(client->sdot(), on_mopa ? 5 : FROM_THE_FAKE);
    ck_assert_double_eq(client->zdotc(), on_mopa ? 11 : FROM_THE_FAKE);
    ck_assert_double_eq(client->second_pivot(), on_mopa ? 2 : FROM_THE_FAKE);
    ck_assert_double_eq(client->dgeadd(), FROM_THE_FAKE);
    ck_assert_double_eq(client->dsteqr(), FROM_THE_FAKE);
}

static void check_report(const char *text)
{
    char *report = mopa_switch_report();
    ck_assert_msg(strstr(report, text), "no '%s' in %.3000s", text, report);
    mopa_switch_free(report);
}

static void *libmopa(void) { return dlopen(mopa_switch_library(), RTLD_NOW | RTLD_NOLOAD); }

/* Each ABI is loaded before and after the switch, with lazy binding and without. */
START_TEST(calls_arrive_in_their_own_abi_and_go_back)
{
    const bool late = _i / ABI_COUNT & 1, lazy = _i / ABI_COUNT & 2;
    if (late) ck_assert_int_eq(mopa_switch_on(), 0);
    const struct client *client = load(ABIS[_i % ABI_COUNT], lazy ? RTLD_LAZY : RTLD_NOW);
    if (!late) ck_assert_int_eq(mopa_switch_on(), 0);
    ck_assert_ptr_null(libmopa());
    for (int round = 0; round < 2; round++) {
        check_calls(client, true);
        ck_assert_double_eq(client->ddot_through_an_old_pointer(), 11);
        mopa_switch_off();
        ck_assert(!mopa_switch_is_on());
        check_calls(client, false);
        ck_assert_double_eq(client->ddot_through_an_old_pointer(), FROM_THE_FAKE);
        ck_assert_int_eq(mopa_switch_on(), 0);
    }
}
END_TEST

START_TEST(all_abis_share_a_process)
{
    ck_assert_int_eq(mopa_switch_on(), 0);
    const struct client *clients[ABI_COUNT];
    for (int i = 0; i < ABI_COUNT; i++) clients[i] = load(ABIS[i], RTLD_LAZY);
    for (int i = 0; i < ABI_COUNT; i++) check_calls(clients[i], true);
}
END_TEST

START_TEST(errors_go_to_the_modules_own_handler)
{
    const struct client *client = load(ABIS[_i], RTLD_NOW);
    ck_assert_int_eq(mopa_switch_on(), 0);
    capture_begin();
    const double fortran = client->bad_dgemm(), cblas = client->bad_cblas_dgemm();
    ck_assert_str_eq(capture_end(), "");
    ck_assert_double_eq(fortran, 8);
    ck_assert_double_eq(cblas, 9);
}
END_TEST

START_TEST(the_report_gives_each_import_its_fate)
{
    load("numpy", RTLD_NOW);
    check_report("libfake_numpy.so\tthe switch is off\n");
    ck_assert_int_eq(mopa_switch_on(), 0);
#define LINE(symbol, fate) "libclient_numpy.so\t" symbol "\t" FOLDER "/libfake_numpy.so\t" fate "\n"
    check_report(LINE("scipy_cblas_dgemm64_", "switched"));
    check_report(LINE("scipy_dsteqr_64_", "Mopa lacks this routine"));
    check_report(LINE("scipy_dgeadd_64_", "libraries disagree on its arguments"));
}
END_TEST

START_TEST(a_stray_ddot_is_left_alone)
{
    const struct client *client = load("partial", RTLD_LAZY);
    ck_assert_int_eq(mopa_switch_on(), 0);
    check_report("libfake_partial.so\tits library is not a whole BLAS or LAPACK\n");
    ck_assert_double_eq(client->ddot(), FROM_THE_FAKE);
    ck_assert_ptr_null(libmopa());
}
END_TEST

#ifdef RTLD_DEEPBIND
START_TEST(a_lazy_slot_that_two_widths_could_serve_is_left_alone)
{
    load("plain", RTLD_NOW | RTLD_GLOBAL);
    const struct client *client = load("plain_wide", RTLD_LAZY | RTLD_DEEPBIND);
    ck_assert_int_eq(mopa_switch_on(), 0);
    check_report("two libraries that differ could serve it");
    ck_assert_double_eq(client->second_pivot(), FROM_THE_FAKE);
}
END_TEST
#endif

static int threads(const char *function)
{
    return (__extension__(int (*)(void)) dlsym(libmopa(), function))();
}

START_TEST(both_widths_follow_the_displaced_librarys_threads)
{
    setenv("OMP_NUM_THREADS", "77", 1);
    void *module = open_client("scipy", RTLD_NOW);
    ck_assert_int_eq(mopa_switch_on(), 0);
    check_calls(dlsym(module, "CLIENT"), true);
    for (int count = 201; count <= 202; count++) {
        *(int *)dlsym(module, "fake_threads") = count;
        ck_assert_int_eq(threads("mopa_get_num_threads"), count);
        ck_assert_int_eq(threads("mopa_get_num_threads64_"), count);
    }
    mopa_switch_off();
    ck_assert_int_eq(threads("mopa_get_num_threads"), 77);
}
END_TEST

START_TEST(a_library_that_cannot_be_asked_is_followed_by_its_variable)
{
    static const char *const variables[] = {"VECLIB_MAXIMUM_THREADS", "OPENBLAS_NUM_THREADS",
                                            "MKL_NUM_THREADS"};
    setenv(variables[_i], "55", 1);
    void *module = open_client("accelerate", RTLD_NOW);
    *(int *)dlsym(module, "fake_threads") = 0;
    ck_assert_int_eq(mopa_switch_on(), 0);
    check_calls(dlsym(module, "CLIENT"), true);
    ck_assert_int_eq(threads("mopa_get_num_threads"), 55);
}
END_TEST

static atomic_int wrong, finished;

static void *load_and_call(void *abi)
{
    for (int i = 0; i < 40; i++) {
        void *module = open_client(abi, i % 2 ? RTLD_LAZY : RTLD_NOW);
        const double result = ((const struct client *)dlsym(module, "CLIENT"))->cblas_dgemm();
        wrong += result != 17;
        dlclose(module);
    }
    finished++;
    return NULL;
}

START_TEST(threads_load_call_and_unload_at_once)
{
    enum { THREADS = 4 };
    pthread_t loaders[THREADS];
    ck_assert_int_eq(mopa_switch_on(), 0);
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&loaders[i], NULL, load_and_call, (void *)ABIS[i + 4]), 0);
    while (finished < THREADS) (void)mopa_switch_on();
    for (int i = 0; i < THREADS; i++) pthread_join(loaders[i], NULL);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(a_module_in_anothers_place_is_judged_anew)
{
    /* The libraries stay, so that the clients take turns at one address. */
    ck_assert_ptr_nonnull(dlopen(FOLDER "/libfake_plain.so", RTLD_NOW));
    ck_assert_ptr_nonnull(dlopen(FOLDER "/libfake_plain_wide.so", RTLD_NOW));
    ck_assert_int_eq(mopa_switch_on(), 0);
    for (int i = 0; i < 4; i++) {
        void *module = open_client(ABIS[i % 2], RTLD_LAZY);
        check_calls(dlsym(module, "CLIENT"), true);
        dlclose(module);
    }
}
END_TEST

START_TEST(the_programs_own_pointers_keep_their_meaning)
{
    const struct client *client = load("plain", RTLD_NOW);
    ck_assert_int_eq(mopa_switch_on(), 0);
    ck_assert_double_eq(client->pointers_agree(), 1);
    ck_assert_double_eq(client->change_table(), 8);
    ck_assert_int_eq(mopa_switch_on(), 0);
    ck_assert_double_eq(client->ddot_through_a_table(), 8);
}
END_TEST

__attribute__((visibility("default"))) double (*call_from_constructor)(void);

START_TEST(a_first_call_that_a_constructor_waits_for_returns)
{
    const struct client *client = load("plain", RTLD_NOW);
    ck_assert_int_eq(mopa_switch_on(), 0);
    call_from_constructor = client->dgemm;
    const double result = *(double *)dlsym(open_client("waiting", RTLD_NOW), "constructors_result");
    /* musl's loader holds no lock meanwhile. */
    ck_assert(result == FROM_THE_FAKE || result == 17);
    check_calls(client, true);
}
END_TEST

static void *look_up_names(void *unused)
{
    while (!finished) wrong += !dlsym(RTLD_DEFAULT, "puts");
    return unused;
}

START_TEST(a_child_of_a_fork_during_dlsym_can_call_it)
{
    pthread_t other;
    ck_assert_int_eq(mopa_switch_on(), 0);
    ck_assert_int_eq(pthread_create(&other, NULL, look_up_names, NULL), 0);
    for (int i = 0, status = 0; i < 200; i++) {
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            _exit(!dlsym(RTLD_DEFAULT, "puts"));
        }
        wrong += waitpid(child, &status, 0) != child || status != 0;
    }
    finished = 1;
    pthread_join(other, NULL);
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(dlsym_still_knows_its_caller)
{
    ck_assert_int_eq(mopa_switch_on(), 0);
    /* The switch is among the libraries that follow this program, and not among its own. */
    ck_assert_ptr_nonnull(dlsym(RTLD_NEXT, "mopa_switch_on"));
    ck_assert_ptr_null(dlsym(RTLD_NEXT, "no_such_name"));
    ck_assert_ptr_nonnull(dlerror());
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("switch");
    tcase_add_loop_test(tests, calls_arrive_in_their_own_abi_and_go_back, 0, 4 * ABI_COUNT);
    tcase_add_test(tests, all_abis_share_a_process);
    tcase_add_loop_test(tests, errors_go_to_the_modules_own_handler, 0, ABI_COUNT);
    tcase_add_test(tests, the_report_gives_each_import_its_fate);
    tcase_add_test(tests, a_stray_ddot_is_left_alone);
#ifdef RTLD_DEEPBIND
    tcase_add_test(tests, a_lazy_slot_that_two_widths_could_serve_is_left_alone);
#endif
    tcase_add_test(tests, both_widths_follow_the_displaced_librarys_threads);
    tcase_add_loop_test(tests, a_library_that_cannot_be_asked_is_followed_by_its_variable, 0, 3);
    tcase_add_test(tests, threads_load_call_and_unload_at_once);
    tcase_add_test(tests, a_module_in_anothers_place_is_judged_anew);
    tcase_add_test(tests, the_programs_own_pointers_keep_their_meaning);
    tcase_add_test(tests, a_first_call_that_a_constructor_waits_for_returns);
    tcase_add_test(tests, a_child_of_a_fork_during_dlsym_can_call_it);
    tcase_add_test(tests, dlsym_still_knows_its_caller);
    Suite *suite = suite_create("switch");
    suite_add_tcase(suite, tests);
    return suite;
}
