/* Block formats on SME, which multiplies them as fp16, and what it must leave to NEON. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "blocks.h"

#define ANY_SIZE "sme_least_rows=1,sme_least_work=0,sme_tiny_bytes=0"

enum { ROWS = 32, OUTPUTS = 21, INPUTS = 256 };

static uint8_t w[2 * OUTPUTS * INPUTS];
static float x[ROWS][INPUTS], y[ROWS][OUTPUTS];

static void assert_on_unit(const char *log)
{
    char field[32];
    (void)snprintf(field, sizeof field, "backend=%s", expected_backend());
    assert_path(log, "streaming");
    ck_assert_msg(log_has_field(log, field), "%s", log);
}

static void randomise(mopa_format format, enum spread spread)
{
    random_seed(format);
    random_blocks(format, w, (size_t)OUTPUTS * INPUTS, spread);
    for (int j = 0; j < ROWS; j++)
        for (int l = 0; l < INPUTS; l++) x[j][l] = (float)random_real();
}

static const char *run_packed(mopa_packed *packed, int rows, const float *from, float *to)
{
    capture_begin();
    const int status =
        mopa_linear(packed, rows, from, INPUTS, NULL, -INFINITY, INFINITY, to, OUTPUTS);
    const char *log = capture_end();
    ck_assert_msg(status == 0, "%s", log);
    mopa_packed_free(packed);
    return log;
}

static const char *run(mopa_format format, int rows, const float *from, float *to)
{
    return run_packed(mopa_linear_pack(format, format, OUTPUTS, INPUTS, w, INPUTS, NULL), rows,
                      from, to);
}

/* Reads `count` weights of each output back, by rows of the identity. */
static const char *check_weights(mopa_format format, int count)
{
    static float identity[INPUTS][INPUTS], got[INPUTS][OUTPUTS];
    for (int l = 0; l < count; l++) identity[l][l] = 127;
    const char *log = run(format, count, identity[0], got[0]);
    const double error = expansion_error(format) + 4 * FLT_EPSILON;
    for (int at = 0; at < count * OUTPUTS; at++) {
        const int l = at / OUTPUTS, i = at % OUTPUTS;
        const struct weight want = weight_at(format, w, i * INPUTS + l);
        if (!(fabs(got[l][i] / 127.0 - want.value) <= error * want.size))
            ck_abort_msg("weight %d of output %d is %.9g, not %.9g: %s", l, i, got[l][i] / 127.0,
                         want.value, log);
    }
    return log;
}

START_TEST(every_weight)
{
    configure("");
    randomise(MOPA_Q4_0 + _i, WITHIN_F16);
    assert_on_unit(check_weights(MOPA_Q4_0 + _i, INPUTS));
}
END_TEST

START_TEST(odd_shapes)
{
    const mopa_format format = MOPA_Q4_0 + _i % BLOCK_FORMATS;
    const int length = block_length(format);
    configure(_i < BLOCK_FORMATS ? ANY_SIZE : ANY_SIZE ",mc=1,nc=1,kc=1");
    random_seed(_i);
    for (int i = 0; i < 3; i++) {
        const struct shape shape = {i ? (int)random_between(2, i == 1 ? 70 : 9) : 1,
                                    (int)random_between(1, i == 1 ? 20 : 280),
                                    length * (int)random_between(1, length > 32 ? 2 : 5)};
        assert_on_unit(check_expanded(format, shape, random_options()));
    }
}
END_TEST

/* One block, in the last row of a last panel, has the largest factor that fits, and then more. */
START_TEST(weights_beyond_f16)
{
    static const uint8_t fills[] = {0x00, 0x80, 0xff};
    const mopa_format format = MOPA_Q4_0 + _i;
    uint8_t *block = w + block_bytes(format, (size_t)(OUTPUTS - 1) * INPUTS);
    const int greatest = greatest_exponent(format);
    configure(ANY_SIZE);
    randomise(format, ALIKE);
    for (size_t f = 0; f < sizeof fills; f++) {
        memset(block, fills[f], block_bytes(format, block_length(format)));
        set_exponent(format, block, false, greatest);
        set_exponent(format, block, true, greatest);
        assert_on_unit(check_weights(format, 2));
        set_exponent(format, block, f % 2, greatest + 1);
        assert_no_path(check_weights(format, 2), "streaming");
    }
    if (format == MOPA_MXFP4) return;
    randomise(format, ALIKE);
    set_exponent(format, w + block_bytes(format, (size_t)OUTPUTS * INPUTS - 1), true, 31);
    assert_no_path(run(format, ROWS, x[0], y[0]), "streaming");
    ck_assert(isfinite(y[0][OUTPUTS - 2]) && isnan(y[0][OUTPUTS - 1]));
}
END_TEST

/* ggml gives a block of zeros the least scale. */
START_TEST(mxfp4_below_f16)
{
    configure("");
    randomise(MOPA_MXFP4, ALIKE);
    w[0] = 103;
    assert_no_path(check_weights(MOPA_MXFP4, ROWS), "streaming");
    w[0] = 104;
    assert_on_unit(check_weights(MOPA_MXFP4, ROWS));
    w[0] = 0;
    memset(w + 1, 0x80, 16);
    assert_on_unit(check_weights(MOPA_MXFP4, ROWS));
    w[16] = 0x10;
    assert_no_path(run(MOPA_MXFP4, ROWS, x[0], y[0]), "streaming");
}
END_TEST

/* Such rows come out as they do alone, on NEON, and the others keep their bits. */
START_TEST(rows_beyond_f16)
{
    static const float outliers[ROWS] = {0x1p33F, FLT_MAX, [7] = INFINITY, [ROWS - 1] = NAN};
    static float before[ROWS][OUTPUTS], alone[OUTPUTS];
    const mopa_format format = _i ? MOPA_Q5_K : MOPA_Q8_0;
    configure("");
    randomise(format, ALIKE);
    memset(x[9] + 64, 0, 32 * sizeof(float));
    assert_on_unit(run(format, ROWS, x[0], before[0]));
    run(format, 1, x[9], alone);
    ck_assert_mem_ne(before[9], alone, sizeof alone); /* a block of zeros does fit */
    for (int j = 0; j < ROWS; j++)
        if (outliers[j] != 0) x[j][5] = outliers[j];
    assert_on_unit(run(format, ROWS, x[0], y[0]));
    for (int j = 0; j < ROWS; j++) {
        if (outliers[j] != 0) assert_no_path(run(format, 1, x[j], alone), "streaming");
        if (isfinite(outliers[j]))
            ck_assert_mem_eq(y[j], outliers[j] != 0 ? alone : before[j], sizeof alone);
        else
            ck_assert(isnan(y[j][0]) && isnan(alone[0]));
    }
}
END_TEST

/* The largest outlier that stays on the unit, where it meets only zeros. */
START_TEST(an_outlier_leaves_other_blocks_as_fine_as_int8)
{
    configure("");
    randomise(MOPA_Q8_0, ALIKE);
    memset(w, 0, sizeof w);
    for (int i = 0; i < OUTPUTS; i++) {
        uint8_t *second = w + block_bytes(MOPA_Q8_0, i * INPUTS + 32);
        second[1] = 0x3c; /* a factor of 1 */
        second[2 + i] = 1;
    }
    for (int j = 0; j < ROWS; j++) {
        for (int l = 31; l < INPUTS; l += 32) x[j][l] = 1 + (float)j / ROWS;
        x[j][0] = x[j][31] * 0x1p32F;
    }
    assert_on_unit(run(MOPA_Q8_0, ROWS, x[0], y[0]));
    for (int j = 0; j < ROWS; j++)
        for (int i = 0; i < OUTPUTS; i++)
            ck_assert_float_le(fabsf(y[j][i] - x[j][32 + i]), x[j][31] / 254);
}
END_TEST

START_TEST(activations_have_float_s_range)
{
    configure("");
    randomise(MOPA_Q4_K, ALIKE);
    for (int j = 1; j < ROWS; j++)
        for (int l = 0; l < INPUTS; l++) x[j][l] = j > 1 ? ldexpf(x[0][l], 7 * j - 110) : 0;
    assert_on_unit(run(MOPA_Q4_K, ROWS, x[0], y[0]));
    for (int j = 1; j < ROWS; j++)
        for (int i = 0; i < OUTPUTS; i++)
            ck_assert_float_eq(y[j][i], j > 1 ? ldexpf(y[0][i], 7 * j - 110) : 0);
}
END_TEST

/* Rows of floats that are too large or too small for the format's factors get scales. */
START_TEST(weights_with_scales)
{
    static float floats[OUTPUTS][INPUTS];
    configure("");
    randomise(MOPA_Q8_0, ALIKE);
    for (int i = 0; i < OUTPUTS; i++)
        for (int l = 0; l < INPUTS; l++) floats[i][l] = ldexpf(l == i ? 127 : 0, -5 * i);
    for (int l = 0; _i && l < INPUTS; l++) x[3][l] *= 0x1p-20F; /* the scales' product underflows */
    assert_on_unit(
        run_packed(mopa_linear_pack(MOPA_Q8_0, MOPA_F32, OUTPUTS, INPUTS, floats, INPUTS, NULL),
                   ROWS, x[0], y[0]));
    for (int j = 0; j < ROWS; j++) {
        for (int i = 0; i < OUTPUTS; i++) {
            const double want = (double)floats[i][i] * x[j][i];
            ck_assert_double_le(fabs(y[j][i] - want), 0x1p-9 * fabs(want));
        }
    }
}
END_TEST

START_TEST(few_rows_take_every_core_and_many_the_units)
{
    enum { MANY = 600 }; /* three panels at any vector length */
    static uint8_t weights[MANY * 64];
    static float results[2][ROWS * MANY];
    configure("task=1,kc=32");
    randomise(MOPA_Q5_0, ALIKE);
    random_blocks(MOPA_Q5_0, weights, sizeof weights, ALIKE);
    mopa_packed *packed = mopa_linear_pack(MOPA_Q5_0, MOPA_Q5_0, MANY, 64, weights, 64, NULL);
    mopa_set_num_threads(4);
    for (int units = 0; units <= 3; units++) {
        const int rows = units ? ROWS : ROWS - 1;
        char field[16];
        (void)snprintf(field, sizeof field, "threads=%d", units ? units : 4);
        mopa_set_sme_units(units ? units : 1);
        capture_begin();
        mopa_linear(packed, rows, x[0], INPUTS, x[0], -1, 1, results[units > 1], MANY);
        const char *log = capture_end();
        ck_assert_msg(log_has_field(log, field), "%s", log);
        ck_assert_int_eq(log_has_path(log, "streaming"), units > 0);
        if (units > 1) ck_assert_mem_eq(results[0], results[1], sizeof results[0]);
    }
    mopa_packed_free(packed);
}
END_TEST

#if defined(__aarch64__)
START_TEST(a_caller_that_flushes_f16_loses_no_weight)
{
    enum { FZ16 = 1 << 19 };
    configure("");
    randomise(MOPA_Q4_0, WITHIN_F16);
    __asm__ volatile("msr fpcr, %0" ::"r"((uint64_t)FZ16));
    assert_no_path(check_weights(MOPA_Q4_0, INPUTS), "streaming");
}
END_TEST
#endif

TCase *expansion_tests(void)
{
    TCase *tests = tcase_create("expansion");
    if (!strstr(expected_backend(), "sme")) return tests;
    tcase_add_loop_test(tests, every_weight, 0, BLOCK_FORMATS);
    tcase_add_loop_test(tests, odd_shapes, 0, 2 * BLOCK_FORMATS);
    tcase_add_loop_test(tests, weights_beyond_f16, 0, BLOCK_FORMATS);
    tcase_add_test(tests, mxfp4_below_f16);
    tcase_add_loop_test(tests, rows_beyond_f16, 0, 2);
    tcase_add_test(tests, an_outlier_leaves_other_blocks_as_fine_as_int8);
    tcase_add_test(tests, activations_have_float_s_range);
    tcase_add_loop_test(tests, weights_with_scales, 0, 2);
    tcase_add_test(tests, few_rows_take_every_core_and_many_the_units);
#if defined(__aarch64__)
    tcase_add_test(tests, a_caller_that_flushes_f16_loses_no_weight);
#endif
    return tests;
}
