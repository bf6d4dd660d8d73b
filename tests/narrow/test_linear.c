/* Layers of every shape, on every kernel that this configuration can run. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats.h"

static bool on_unit(void) { return strstr(mopa_backend(), "sme"); }

/* Every width of tile, and both sides of each panel's edge. */
static const char *check_shapes(mopa_format format)
{
    const char *log = NULL;
    for (int i = 0; i < (emulated() ? 20 : 200); i++) {
        const struct shape shape = {i < 14 ? 1 + i % 7 : (int)random_between(1, 40),
                                    (int)random_between(1, i % 7 ? 140 : 300),
                                    (int)random_between(1, 70)};
        log = check_layer(format, shape, random_options());
        if (format == MOPA_F32) continue;
        ck_assert_msg(log_has_path(log, "streaming") == on_unit(), "%s", log);
        if (shape.rows == 1) assert_path(log, "one-row");
        if (shape.rows == 1 && strcmp(mopa_backend(), "sme2") == 0) assert_path(log, "dot");
    }
    return log;
}

START_TEST(odd_shapes)
{
    configure(_i < 4 ? "" : "mc=1,nc=1,kc=16");
    random_seed(_i);
    check_shapes(MOPA_F32 + _i % 4);
}
END_TEST

/* The emulated SME chips have every NEON extension, and Neoverse N1 has dot products. */
START_TEST(each_extension)
{
    const int level = _i / 3;
    const mopa_format format = MOPA_BF16 + _i % 3;
    const bool has_all = emulated() && strstr(expected_backend(), "sme");
    char text[64];
    (void)snprintf(text, sizeof text, "narrow_extensions=%d,kc=32", level);
    configure(text);
    if (has_all) setenv("MOPA_BACKEND", "neon", 1);
    random_seed(100 + _i);
    const bool neon = strcmp(mopa_backend(), "neon") == 0;
    const char *suffix = neon && has_all && level == 2 && format != MOPA_F16 ? "+mmla"
                         : neon && level > 0 && format == MOPA_I8            ? "+dot"
                                                                             : "";
    const char *log = check_shapes(format);
    (void)snprintf(text, sizeof text, "backend=%s%s", mopa_backend(), suffix);
    if (emulated() || level == 0) ck_assert_msg(log_has_field(log, text), "%s", log);
}
END_TEST

START_TEST(larger_than_the_blocks)
{
    configure("");
    const mopa_format format = MOPA_BF16 + _i;
    check_layer(format, (struct shape){300, 21, emulated() ? 17 : 1500}, random_options());
    check_layer(format, (struct shape){1, 70, emulated() ? 4200 : 70000}, random_options());
    /* More rows than the workspace holds. */
    if (!emulated()) check_layer(format, (struct shape){131, 2, 60000}, random_options());
}
END_TEST

/* The largest products, at the depths on either side of what 32 bits hold. */
START_TEST(int8_neither_saturates_nor_overflows)
{
    enum { OUTPUTS = 3, ROWS = 2 };
    static const int8_t weights[OUTPUTS] = {-128, 127, -1};
    const int depth = _i ? 140001 : 1 << 17;
    const float scales[OUTPUTS] = {1, 1, 1};
    int8_t *w = malloc((size_t)OUTPUTS * depth);
    float *x = malloc(sizeof(float) * ROWS * depth), y[ROWS][OUTPUTS];
    for (int i = 0; i < OUTPUTS * depth; i++) w[i] = weights[i / depth];
    for (int i = 0; i < ROWS * depth; i++) x[i] = i < depth ? 127 : -127;
    configure("");
    mopa_packed *packed = mopa_linear_pack(MOPA_I8, MOPA_I8, OUTPUTS, depth, w, depth, scales);
    capture_begin();
    ck_assert_int_eq(mopa_linear(packed, ROWS, x, depth, NULL, -INFINITY, INFINITY, y[0], OUTPUTS),
                     0);
    ck_assert(log_has_path(capture_end(), "sliced") == _i);
    for (int i = 0; i < OUTPUTS; i++) {
        ck_assert_float_eq(y[0][i], (float)(127.0 * weights[i] * depth));
        ck_assert_float_eq(y[1][i], -y[0][i]);
    }
    mopa_packed_free(packed);
    free(w), free(x);
    if (_i && !emulated())
        check_layer(MOPA_I8, (struct shape){2, 260, 131073}, (struct options){.bias = true});
}
END_TEST

TCase *linear_tests(void)
{
    TCase *tests = tcase_create("linear");
    tcase_add_loop_test(tests, odd_shapes, 0, 8);
    tcase_add_loop_test(tests, each_extension, 0, 9);
    tcase_add_loop_test(tests, larger_than_the_blocks, 0, 3);
    tcase_add_loop_test(tests, int8_neither_saturates_nor_overflows, 0, 2);
    return tests;
}

START_TEST(same_bits_on_any_threads)
{
    enum { OUTPUTS = 530, INPUTS = 45, MOST_ROWS = 33 };
    static float w[OUTPUTS * INPUTS], x[MOST_ROWS * INPUTS], y[2][MOST_ROWS * OUTPUTS];
    const int rows = _i < 3 ? 1 : MOST_ROWS;
    configure("task=1,kc=32");
    for (int i = 0; i < OUTPUTS * INPUTS; i++) w[i] = (float)random_real();
    for (int i = 0; i < MOST_ROWS * INPUTS; i++) x[i] = (float)random_real();
    mopa_packed *packed =
        mopa_linear_pack(MOPA_BF16 + _i % 3, MOPA_F32, OUTPUTS, INPUTS, w, INPUTS, NULL);
    for (int threads = 1; threads <= 3; threads++) {
        mopa_set_num_threads(on_unit() ? 8 : threads);
        mopa_set_sme_units(threads);
        capture_begin();
        mopa_linear(packed, rows, x, INPUTS, w, -1, 3, y[threads > 1], OUTPUTS);
        char field[] = "threads=0";
        field[8] = (char)('0' + threads);
        ck_assert(log_has_field(capture_end(), field));
        if (threads > 1) ck_assert_mem_eq(y[0], y[1], sizeof y[0]);
    }
    mopa_packed_free(packed);
}
END_TEST

START_TEST(threads_share_the_conversions)
{
    configure("");
    mopa_set_num_threads(3);
    check_layer(MOPA_I8, (struct shape){3, 70, 2000}, (struct options){.bias = true});
    check_layer(MOPA_I8, (struct shape){70, 3, 2000}, (struct options){.bias = true});
}
END_TEST

TCase *thread_tests(void)
{
    TCase *tests = tcase_create("threads");
    tcase_set_tags(tests, "threads");
    tcase_add_loop_test(tests, same_bits_on_any_threads, 0, 6);
    tcase_add_test(tests, threads_share_the_conversions);
    return tests;
}
