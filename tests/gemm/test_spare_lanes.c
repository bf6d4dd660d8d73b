/* The lanes that a complex tile has to spare raise no flag of their own. */
#include <fenv.h>
#include <math.h>

#include "problem.h"

#define PLANNED "direct_side=0,tiny_depth=0,"
static const struct {
    const char *settings, *path;
} WAYS[] = {{"", NULL}, /* which takes one of two paths without a plan */
            {PLANNED "method=1,pack_a=2,pack_b=2", "blocked"},
            {PLANNED "method=1,pack_a=1,pack_b=1", "a-packed+b-packed"},
            {PLANNED "method=2", "dot"},
            {PLANNED "method=3", "flipped"}};

static double zero(void) { return 0; }
static double positive(void) { return pick(1, 4); }

static void set(const struct matrix *x, int i, int j, int part, double value)
{
    put_real(x->type, x->data, place_of(x, i, j) + part, value);
}

enum hazard {
    LARGE_A,    /* a lane with one part twice would overflow when alpha is 1 + i... */
    LARGE_C,    /* ...or beta is */
    CANCELLING, /* so would a sum that met another row of C */
    INFINITE_A, /* and a lane of zeros would make these invalid */
    INFINITE_B,
    INFINITE_C,
    HAZARDS
};

static struct problem hazardous(struct call x, enum hazard hazard, int part)
{
    const double large = is_single(x.type) ? 0x1p127 : 0x1p1023;
    x.alpha[0] = x.beta[0] = 1;
    x.alpha[1] = hazard == LARGE_A, x.beta[1] = hazard == LARGE_C;
    const struct problem p = filled_problem(x, hazard >= INFINITE_A ? positive : zero);
    if (hazard == INFINITE_A) set(&p.a, x.m - 1, x.k - 1, part, INFINITY);
    if (hazard == INFINITE_B) set(&p.b, x.k - 1, x.n - 1, part, INFINITY);
    if (hazard == INFINITE_C) set(&p.c, x.m - 1, x.n - 1, part, INFINITY);
    for (int i = 0; i < x.m && hazard < INFINITE_A; i++) {
        const double value = i % 3 ? large : -large;
        if (hazard != LARGE_C) set(&p.a, i, x.k - 1, part, value);
        for (int j = 0; j < x.n; j++) {
            set(&p.b, x.k - 1, j, 0, 1);
            if (hazard != LARGE_A) set(&p.c, i, j, part, -value);
        }
    }
    return p;
}

START_TEST(spare_lanes_raise_no_flag)
{
    static const int SIDES[] = {1, 2, 3, 5, 7, 9, 13, 35};
    static const char *const TRANSPOSES[] = {"NN", "NT", "TN", "TT"};
    tune(WAYS[_i / 2].settings);
    random_seed(_i);
    for (int i = 0; i < 8 * 4 * HAZARDS * (emulated() ? 1 : 4); i++) {
        const int m = SIDES[i % 8], n = SIDES[pick(0, 7)];
        struct call x = shaped("cz"[_i % 2], TRANSPOSES[i / 8 % 4], m, n, pick(1, 19));
        if (_i / 2 != 4 && pick(0, 2) == 0) x.routine = GEMMT, x.n = m;
        const enum hazard hazard = i / 32 % HAZARDS;
        const struct problem p = hazardous(x, hazard, pick(0, 1));
        capture_begin();
        (void)feclearexcept(FE_ALL_EXCEPT);
        make_call(&p.call);
        const int flags = fetestexcept(FE_ALL_EXCEPT);
        const char *log = capture_end();
        if (flags)
            ck_abort_msg("%s, hazard %d: flags %#x in %s", describe(&p.call), hazard, flags, log);
        if (WAYS[_i / 2].path)
            assert_path(log, WAYS[_i / 2].path);
        else
            ck_assert_msg(log_has_path(log, "tiny") || log_has_path(log, "direct"), "%s", log);
        free_problem(&p);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("spare_lanes");
    tcase_add_loop_test(tests, spare_lanes_raise_no_flag, 0, 2 * (int)(sizeof WAYS / sizeof *WAYS));
    Suite *suite = suite_create("spare_lanes");
    suite_add_tcase(suite, tests);
    return suite;
}
