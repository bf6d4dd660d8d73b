/* Layers in the block formats, on every kernel that this configuration can run. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "blocks.h"

static const char *const NAMES[] = {"q4_0", "q5_0", "q8_0", "q4_k", "q5_k", "q6_k", "mxfp4"};

/* Each count of rows up to a few, and both sides of each panel's edge. */
static const char *check_shapes(mopa_format format, int count)
{
    const int length = block_length(format);
    const char *log = NULL;
    for (int i = 0; i < count; i++) {
        const struct shape shape = {i < 8 ? 1 + i % 4 : (int)random_between(1, 20),
                                    (int)random_between(1, 70),
                                    length * (int)random_between(1, length > 32 ? 3 : 9)};
        log = check_blocks(format, shape, random_options());
        ck_assert(log_has_path(log, "one-row") == (shape.rows == 1));
    }
    return log;
}

START_TEST(odd_shapes)
{
    configure(_i < BLOCK_FORMATS ? "" : "mc=1,nc=1,kc=1");
    random_seed(_i);
    const char *log = check_shapes(MOPA_Q4_0 + _i % BLOCK_FORMATS, emulated() ? 9 : 60);
    char name[32];
    (void)snprintf(name, sizeof name, " %slinear ", NAMES[_i % BLOCK_FORMATS]);
    ck_assert_msg(strstr(log, name), "%s", log);
}
END_TEST

/* The emulated SME chips have every NEON extension, and Neoverse N1 has dot products. */
START_TEST(each_extension)
{
    const int level = _i / BLOCK_FORMATS;
    const bool has_all = emulated() && strstr(expected_backend(), "sme");
    char text[64];
    (void)snprintf(text, sizeof text, "narrow_extensions=%d", level);
    configure(text);
    if (has_all) setenv("MOPA_BACKEND", "neon", 1);
    random_seed(100 + _i);
    const char *suffix = strcmp(mopa_backend(), "neon") != 0 || level == 0 ? ""
                         : has_all && level == 2                           ? "+mmla"
                                                                           : "+dot";
    const char *log = check_shapes(MOPA_Q4_0 + _i % BLOCK_FORMATS, emulated() ? 6 : 20);
    (void)snprintf(text, sizeof text, "backend=%s%s", mopa_backend(), suffix);
    if (emulated() || level == 0) ck_assert_msg(log_has_field(log, text), "%s", log);
}
END_TEST

START_TEST(larger_than_the_blocks)
{
    configure("");
    const mopa_format format = MOPA_Q4_0 + _i;
    const int length = block_length(format);
    check_blocks(format, (struct shape){197, emulated() ? 2 : 35, emulated() ? length : 9216},
                 random_options());
}
END_TEST

static float run_one(const mopa_packed *w, const float *x, int inputs)
{
    float y = 7;
    ck_assert_int_eq(mopa_linear(w, 1, x, inputs, NULL, -INFINITY, INFINITY, &y, 1), 0);
    return y;
}

/* Every byte alike gives the largest integers, and the most negative. */
START_TEST(the_largest_products_do_not_saturate)
{
    enum { LENGTH = 256, ROWS = 3 };
    static const uint8_t fills[] = {0x00, 0x77, 0x7f, 0x80, 0xff};
    const mopa_format format = MOPA_Q4_0 + _i / 2;
    uint8_t w[2 * LENGTH], tame[2 * LENGTH];
    float x[ROWS * LENGTH], y[ROWS];
    if (_i % 2) setenv("MOPA_TUNE", "narrow_extensions=0", 1);
    for (int l = 0; l < ROWS * LENGTH; l++) x[l] = l < LENGTH ? 127 : -127;
    random_blocks(format, tame, LENGTH, ALIKE);
    for (size_t f = 0; f < sizeof fills; f++) {
        memset(w, fills[f], sizeof w);
        copy_factors(format, w, tame, LENGTH);
        double want = 0, size = 0;
        for (int l = 0; l < LENGTH; l++)
            want += 127 * weight_at(format, w, l).value, size += 127 * weight_at(format, w, l).size;
        mopa_packed *packed = mopa_linear_pack(format, format, 1, LENGTH, w, LENGTH, NULL);
        ck_assert_int_eq(mopa_linear(packed, ROWS, x, LENGTH, NULL, -INFINITY, INFINITY, y, 1), 0);
        ck_assert_double_le(fabs(y[0] - want), 12 * FLT_EPSILON * size);
        ck_assert(y[1] == -y[0] && y[2] == -y[0] && run_one(packed, x, LENGTH) == y[0]);
        mopa_packed_free(packed);
    }
}
END_TEST

/* With the outlier's own block of weights zero, it changes nothing at all. */
START_TEST(an_outlier_spoils_no_other_block)
{
    enum { LENGTH = 512 };
    const mopa_format format = MOPA_Q4_0 + _i;
    uint8_t w[2 * LENGTH];
    float x[LENGTH];
    random_blocks(format, w, LENGTH, ALIKE);
    memset(w, 0, block_bytes(format, block_length(format)));
    for (int l = 0; l < LENGTH; l++) x[l] = (float)random_real();
    mopa_packed *packed = mopa_linear_pack(format, format, 1, LENGTH, w, LENGTH, NULL);
    const float before = run_one(packed, x, LENGTH);
    ck_assert_float_ne(before, 0);
    x[5] = FLT_MAX;
    ck_assert_float_eq(run_one(packed, x, LENGTH), before);
    x[5] = INFINITY;
    ck_assert_float_nan(run_one(packed, x, LENGTH));
    x[5] = NAN;
    ck_assert_float_nan(run_one(packed, x, LENGTH));
    mopa_packed_free(packed);
}
END_TEST

START_TEST(activations_have_float_s_range)
{
    enum { LENGTH = 256 };
    const mopa_format format = MOPA_Q4_0 + _i;
    uint8_t w[2 * LENGTH];
    float x[LENGTH], scaled[LENGTH];
    random_seed(_i);
    random_blocks(format, w, LENGTH, ALIKE);
    for (int l = 0; l < LENGTH; l++) x[l] = (float)random_real();
    mopa_packed *packed = mopa_linear_pack(format, format, 1, LENGTH, w, LENGTH, NULL);
    const float plain = run_one(packed, x, LENGTH);
    for (int exponent = -100; exponent <= 115; exponent += 43) {
        for (int l = 0; l < LENGTH; l++) scaled[l] = ldexpf(x[l], exponent);
        ck_assert_float_eq(run_one(packed, scaled, LENGTH), ldexpf(plain, exponent));
    }
    memset(scaled, 0, sizeof scaled);
    ck_assert_float_eq(run_one(packed, scaled, LENGTH), 0);
    mopa_packed_free(packed);
}
END_TEST

START_TEST(every_exponent_of_mxfp4)
{
    uint8_t w[17] = {0, 0x01}; /* a half */
    for (int e = 0; e < 256; e++) {
        w[0] = (uint8_t)e;
        mopa_packed *packed = mopa_linear_pack(MOPA_MXFP4, MOPA_MXFP4, 1, 32, w, 32, NULL);
        const float x[32] = {e < 128 ? 127 : 127.0F / 128};
        ck_assert_float_eq(run_one(packed, x, 32), ldexpf(x[0], e - 128));
        mopa_packed_free(packed);
    }
}
END_TEST

/* Each weight is read back by a row of the identity. Rows differ in size beyond what fp16 spans. */
START_TEST(weights_from_floats)
{
    enum { OUTPUTS = 19, INPUTS = 96, LD = 101 };
    const mopa_format format = _i % 2 ? MOPA_Q8_0 : MOPA_Q4_0;
    static float w[OUTPUTS][LD], x[INPUTS], y[OUTPUTS], bias[OUTPUTS];
    random_seed(_i);
    for (int i = 0; i < OUTPUTS; i++)
        for (int l = 0; l < INPUTS; l++)
            w[i][l] = l / 32 == i ? 0 : ldexpf((float)random_real(), _i < 2 ? 0 : 12 * i - 110);
    bias[0] = 3;
    mopa_packed *packed = mopa_linear_pack(format, MOPA_F32, OUTPUTS, INPUTS, w, LD, NULL);
    for (int l = 0; l < INPUTS; l++) {
        memset(x, 0, sizeof x);
        x[l] = 127;
        ck_assert_int_eq(mopa_linear(packed, 1, x, INPUTS, bias, -INFINITY, INFINITY, y, OUTPUTS),
                         0);
        ck_assert(l >= 32 || y[0] == 3);
        for (int i = 1; i < OUTPUTS; i++) {
            int at = l; /* not the value, whose sign clang 19 would take for positive */
            for (int m = l / 32 * 32; m < l / 32 * 32 + 32; m++)
                if (fabsf(w[i][m]) > fabsf(w[i][at])) at = m;
            const float top = w[i][at];
            /* Q4_0 has eight steps on the side of the largest weight, and seven on the other. */
            const double step = format == MOPA_Q8_0      ? 1 / 127.0
                                : w[i][l] / top < -0.875 ? 0.25
                                                         : 0.125;
            ck_assert_double_le(fabs(y[i] / 127.0 - w[i][l]), fabsf(top) * (step / 2 + 0x1p-10));
        }
    }
    mopa_packed_free(packed);
    w[0][40] = _i < 2 ? NAN : INFINITY;
    packed = mopa_linear_pack(format, MOPA_F32, 1, INPUTS, w, LD, NULL);
    ck_assert_float_nan(run_one(packed, x, INPUTS));
    mopa_packed_free(packed);
}
END_TEST

START_TEST(small_weights_from_floats_meet_large_activations)
{
    float w[64], x[64];
    for (int l = 0; l < 64; l++) w[l] = 1e-3F, x[l] = 1e37F;
    mopa_packed *packed = mopa_linear_pack(MOPA_Q8_0, MOPA_F32, 1, 64, w, 64, NULL);
    ck_assert_float_eq_tol(run_one(packed, x, 64), 6.4e35F, 6.4e32F);
    mopa_packed_free(packed);
}
END_TEST

START_TEST(same_bits_on_any_threads)
{
    enum { OUTPUTS = 100, INPUTS = 512, MOST_ROWS = 5 };
    static uint8_t w[2 * OUTPUTS * INPUTS];
    static float x[MOST_ROWS * INPUTS], y[2][MOST_ROWS * OUTPUTS];
    const mopa_format format = MOPA_Q4_0 + _i;
    configure("task=1,kc=256");
    random_blocks(format, w, (size_t)OUTPUTS * INPUTS, ALIKE);
    for (int i = 0; i < MOST_ROWS * INPUTS; i++) x[i] = (float)random_real();
    mopa_packed *packed = mopa_linear_pack(format, format, OUTPUTS, INPUTS, w, INPUTS, NULL);
    mopa_set_num_threads(1);
    capture_begin();
    mopa_linear(packed, MOST_ROWS, x, INPUTS, x, -9, 30, y[0], OUTPUTS);
    ck_assert(log_has_field(capture_end(), "threads=1"));
    mopa_set_num_threads(3);
    for (int rows = 1; rows <= MOST_ROWS; rows++) { /* nor do a row's depend on the others */
        capture_begin();
        mopa_linear(packed, rows, x, INPUTS, x, -9, 30, y[1], OUTPUTS);
        ck_assert(log_has_field(capture_end(), "threads=3"));
        ck_assert_mem_eq(y[0], y[1], sizeof(float) * rows * OUTPUTS);
    }
    mopa_packed_free(packed);
}
END_TEST

TCase *block_tests(void)
{
    TCase *tests = tcase_create("blocks");
    tcase_add_loop_test(tests, odd_shapes, 0, 2 * BLOCK_FORMATS);
    tcase_add_loop_test(tests, each_extension, 0, 3 * BLOCK_FORMATS);
    tcase_add_loop_test(tests, larger_than_the_blocks, 0, BLOCK_FORMATS);
    tcase_add_loop_test(tests, the_largest_products_do_not_saturate, 0, 2 * BLOCK_FORMATS);
    tcase_add_loop_test(tests, an_outlier_spoils_no_other_block, 0, BLOCK_FORMATS);
    tcase_add_loop_test(tests, activations_have_float_s_range, 0, BLOCK_FORMATS);
    tcase_add_test(tests, every_exponent_of_mxfp4);
    tcase_add_loop_test(tests, weights_from_floats, 0, 4);
    tcase_add_test(tests, small_weights_from_floats_meet_large_activations);
    tcase_add_loop_test(tests, same_bits_on_any_threads, 0, BLOCK_FORMATS);
    return tests;
}
