/* Rounding, special values and bad arguments. */
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formats.h"

void sbstobf16_(const int *n, const float *in, const int *incin, uint16_t *out, const int *incout);
void sbf16tos_(const int *n, const uint16_t *in, const int *incin, float *out, const int *incout);

static bool same(double a, double b) { return a == b || (isnan(a) && isnan(b)); }

static void run(mopa_format format, int outputs, int inputs, const float *w, int rows,
                const float *x, const float *bias, float low, float high, float *y)
{
    mopa_packed *packed = mopa_linear_pack(format, MOPA_F32, outputs, inputs, w, inputs, NULL);
    ck_assert_int_eq(mopa_linear(packed, rows, x, inputs, bias, low, high, y, outputs), 0);
    mopa_packed_free(packed);
}

/* A 16-bit value, the tie above it, or a float next to that tie. */
static float near_value(mopa_format format, uint16_t bits, int which)
{
    const double value = decoded(format, bits), next = decoded(format, bits + 1);
    if (which == 0 || !isfinite(value)) return (float)value;
    const double gap = isinf(next) ? value - decoded(format, bits - 1) : next - value;
    const float tie = (float)(value + gap / 2);
    return which == 1 ? tie : nextafterf(tie, which == 2 ? -INFINITY : INFINITY);
}

START_TEST(bf16_conversions)
{
    for (int bits = 0; bits < 1 << 16; bits += emulated() ? 127 : 1) {
        float values[4], back[4];
        uint16_t narrow[4];
        for (int i = 0; i < 4; i++) values[i] = near_value(MOPA_BF16, (uint16_t)bits, i);
        cblas_sbstobf16(4, values, 1, narrow, 1);
        cblas_sbf16tos(4, narrow, 1, back, 1);
        for (int i = 0; i < 4; i++)
            if (!same(back[i], decoded(MOPA_BF16, encoded(MOPA_BF16, values[i]))))
                ck_abort_msg("%a became %a", values[i], back[i]);
    }
    /* The first is a NaN whose payload is all in the bits that go. */
    const float values[] = {__builtin_nansf("1"), 0, -2};
    const int two = 2, one = 1, backwards = -1;
    uint16_t narrow[2];
    float back[3] = {0};
    sbstobf16_(&two, values, &two, narrow, &backwards);
    sbf16tos_(&two, narrow, &one, back, &two);
    ck_assert(back[0] == -2 && back[1] == 0 && isnan(back[2]));
}
END_TEST

/* Each value is multiplied by 1, as a weight and as an input, in a vector and in a row's tail.
 * Every row also has fp16's largest value, so that small ones meet its subnormals. */
START_TEST(sixteen_bits_round_to_nearest_even)
{
    enum { COUNT = 256, DEPTH = 18 };
    const mopa_format format = _i ? MOPA_F16 : MOPA_BF16;
    for (int first = 0; first < 1 << 16; first += COUNT / 4 * (emulated() ? 31 : 1)) {
        const int place = first / 64 % 5 * 4;
        float values[COUNT][DEPTH] = {{0}}, unit[DEPTH] = {0}, y[2][COUNT];
        unit[place] = 1;
        for (int i = 0; i < COUNT; i++) {
            values[i][place] = near_value(format, (uint16_t)(first + i / 4 - 32), i % 4);
            values[i][DEPTH - 1] = 65504;
        }
        run(format, COUNT, DEPTH, values[0], 1, unit, NULL, -INFINITY, INFINITY, y[0]);
        run(format, 1, DEPTH, unit, COUNT, values[0], NULL, -INFINITY, INFINITY, y[1]);
        for (int i = 0; i < 2 * COUNT; i++) {
            const float value = values[i / 2][place];
            const double want =
                held_in_row(format, value, isfinite(value) ? fmaxf(fabsf(value), 65504) : 65504);
            const float got = y[i % 2][i / 2];
            if (!same(got, want) && !(got == 0 && fabs(want) < FLT_MIN))
                ck_abort_msg("%a became %a, not %a", value, got, want);
        }
    }
}
END_TEST

START_TEST(zeros_nans_and_infinities)
{
    const mopa_format format = MOPA_F32 + _i / 2;
    const float w[4][2] = {{127, 1}, {0, 0}, {NAN, 1}, {INFINITY, 1}}, bias[4] = {1, -9, 1, 1};
    const float x[4][2] = {{127, 0}, {0, 0}, {1, NAN}, {-INFINITY, 1}};
    const bool whole = format == MOPA_I8;
    const float want[4][4] = {{16130, -5, NAN, whole ? NAN : 2e4F},
                              {1, -5, NAN, NAN},
                              {NAN, NAN, NAN, NAN},
                              {whole ? NAN : -5, NAN, NAN, whole ? NAN : -5}};
    float y[4][4];
    for (int j = 0, rows = _i % 2 ? 1 : 4; j < 4; j += rows)
        run(format, 4, 2, w[0], rows, x[j], bias, -5, 2e4F, y[j]);
    for (int i = 0; i < 16; i++)
        ck_assert_msg(same(y[i / 4][i % 4], want[i / 4][i % 4]), "%d is %g", i, y[i / 4][i % 4]);
}
END_TEST

START_TEST(int8_rounding_and_range)
{
    const float unit[4][4] = {{127}, {0, 127}, {0, 0, 127}, {0, 0, 0, 127}};
    const float ties[4] = {127, 0.5F, 1.5F, -2.5F}, one = 1;
    const float ends[] = {3e38F, -3e38F, 1e-33F, 1, 0.7F, -0.7F, 0.9F, -0.9F};
    float y[8];
    run(MOPA_I8, 4, 4, unit[0], 1, ties, NULL, -INFINITY, INFINITY, y);
    ck_assert(y[0] == 127 * 127 && y[1] == 0 && y[2] == 2 * 127 && y[3] == -2 * 127);
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
    for (int mode = 0; mode < 3; mode++) {
        fesetround(modes[mode]);
        run(MOPA_I8, 1, 1, &one, 8, ends, NULL, -INFINITY, INFINITY, y);
        for (int i = 0; i < 8; i++)
            ck_assert_float_eq_tol(y[i] / ends[i], 1, mode < 2 ? 0.02F : 1e-6F);
        run(MOPA_I8, 8, 1, ends, 1, &one, NULL, -INFINITY, INFINITY, y);
        for (int i = 0; i < 8; i++)
            ck_assert_float_eq_tol(y[i] / ends[i], 1, mode < 2 ? 0.02F : 1e-6F);
    }
}
END_TEST

/* Layers of two inputs whose operands, or whose scales' product, lie beyond a narrow format's
 * range. */
static const struct {
    float w[2], x[2];
    double y;
} FAR_OUT[] = {
    {{0.5F, 0.25F}, {300000, 4000}, 151000},
    {{0.5F, 0.25F}, {3e-9F, 4e-9F}, 2.5e-9},
    {{1e22F, 0}, {0, 1e21F}, 0},
    {{1e19F, 1e19F}, {2e19F, 1e19F}, 3e38},
    {{1e-19F, 1e-19F}, {2e-19F, 2e-19F}, 4e-38},
    {{1e30F, 1e30F}, {1e-30F, 2e-30F}, 3},
    {{0.25F, 0.25F}, {FLT_MAX, FLT_MAX}, FLT_MAX / 2.0},
    {{1e30F, 1e30F}, {2e-38F, 3e-38F}, 5e-8},
};

/* As weights and as inputs; alone, and among ordinary rows, whose bits they must not change. */
START_TEST(range_spoils_no_result)
{
    enum { SIDE = 19, PLACE = 17 };
    const mopa_format format = MOPA_BF16 + _i;
    const double bound = format == MOPA_F16 ? 0x1p-10 : 0x1p-7;
    for (size_t i = 0; i < 2 * sizeof FAR_OUT / sizeof *FAR_OUT; i++) {
        const float *w = i % 2 ? FAR_OUT[i / 2].x : FAR_OUT[i / 2].w;
        const float *x = i % 2 ? FAR_OUT[i / 2].w : FAR_OUT[i / 2].x;
        const double want = FAR_OUT[i / 2].y;
        float ws[SIDE][2], xs[SIDE][2], before[SIDE][SIDE], after[SIDE][SIDE], y = NAN;
        run(format, 1, 2, w, 1, x, NULL, -INFINITY, INFINITY, &y);
        ck_assert_msg(fabs(y - want) <= bound * want, "case %zu gives %g, not %g", i, y, want);
        for (int j = 0; j < 2 * SIDE; j++)
            ws[j / 2][j % 2] = (float)random_real(), xs[j / 2][j % 2] = (float)random_real();
        run(format, SIDE, 2, ws[0], SIDE, xs[0], NULL, -0.5F, INFINITY, before[0]);
        memcpy(ws[PLACE], w, sizeof *ws);
        memcpy(xs[PLACE], x, sizeof *xs);
        run(format, SIDE, 2, ws[0], SIDE, xs[0], NULL, -0.5F, INFINITY, after[0]);
        ck_assert_msg(fabs(after[PLACE][PLACE] - want) <= bound * want, "case %zu", i);
        for (int j = 0; j < PLACE; j++)
            ck_assert_mem_eq(before[j], after[j], PLACE * sizeof(float));
    }
}
END_TEST

/* Each term is subnormal in float, and their sum is not. The greater depth goes in slices. */
START_TEST(many_tiny_products_add_up)
{
    enum { DEEPEST = 140000 };
    static float tiny[DEEPEST];
    const int depth = _i < 2 ? 4096 : DEEPEST;
    const float bias = 1e-37F;
    float y = NAN;
    for (int l = 0; l < depth; l++) tiny[l] = 1e-20F;
    run(_i ? MOPA_I8 : MOPA_F16, 1, depth, tiny, 1, tiny, &bias, -INFINITY, INFINITY, &y);
    ck_assert_double_eq_tol(y / (depth * 1e-40 + bias), 1, _i ? 1e-6 : 0x1p-10 + depth * 0x1p-23);
}
END_TEST

START_TEST(weights_that_come_narrow_meet_any_range)
{
    const uint16_t halves[] = {encoded(MOPA_F16, 0.5F), encoded(MOPA_F16, 0.25F)};
    const int8_t bytes[] = {100, 0};
    const float x[][2] = {{300000, 4000}, {3e-9F, 4e-9F}, {0, 1e21F}}, scale = -1e22F;
    float y[3];
    mopa_packed *w = mopa_linear_pack(MOPA_F16, MOPA_F16, 1, 2, halves, 2, NULL);
    ck_assert_int_eq(mopa_linear(w, 2, x[0], 2, NULL, -INFINITY, INFINITY, y, 1), 0);
    ck_assert_float_eq_tol(y[0] / 151000, 1, 0x1p-11F);
    ck_assert_float_eq_tol(y[1] / 2.5e-9F, 1, 0x1p-11F);
    mopa_packed_free(w);
    w = mopa_linear_pack(MOPA_I8, MOPA_I8, 1, 2, bytes, 2, &scale);
    ck_assert_int_eq(mopa_linear(w, 3, x[0], 2, NULL, -INFINITY, INFINITY, y, 1), 0);
    ck_assert_float_eq_tol(y[0] / -3e29F, 1, 1e-6F);
    ck_assert_float_eq(y[2], 0);
    mopa_packed_free(w);
}
END_TEST

START_TEST(padding_raises_no_flag)
{
    const float w[3] = {1, 2, INFINITY}, x[3] = {INFINITY, 1, 2};
    float y[9];
    feclearexcept(FE_ALL_EXCEPT);
    run(_i ? MOPA_F16 : MOPA_BF16, 3, 1, w, 3, x, NULL, 0, 5, y);
    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
    ck_assert(y[0] == 5 && y[7] == 4);
}
END_TEST

START_TEST(empty_layers)
{
    const mopa_format format = MOPA_F32 + _i;
    const float bias[2] = {-3, 4};
    float y[2] = {NAN, NAN};
    mopa_packed *no_inputs = mopa_linear_pack(format, MOPA_F32, 2, 0, NULL, 1, NULL);
    mopa_packed *no_outputs = mopa_linear_pack(format, MOPA_F32, 0, 2, NULL, 2, NULL);
    ck_assert_int_eq(mopa_linear(no_outputs, 1, bias, 2, NULL, 0, 9, NULL, 1), 0);
    ck_assert_int_eq(mopa_linear(no_inputs, 0, NULL, 1, bias, 0, 9, NULL, 2), 0);
    ck_assert_int_eq(mopa_linear(no_inputs, 1, NULL, 1, bias, 0, 9, y, 2), 0);
    ck_assert(y[0] == 0 && y[1] == 4);
    mopa_packed_free(no_inputs), mopa_packed_free(no_outputs);
}
END_TEST

static void assert_said(const char *routine, int position)
{
    char text[64];
    (void)snprintf(text, sizeof text, "parameter %d of %s ", position, routine);
    const char *said = capture_end();
    ck_assert_msg(strstr(said, text), "not '%s' but '%s'", text, said);
}

#define BAD_PACK(position, ...)                                                                    \
    capture_begin();                                                                               \
    ck_assert_ptr_null(mopa_linear_pack(__VA_ARGS__));                                             \
    assert_said("mopa_linear_pack", position)
#define BAD_CALL(routine, position, ...)                                                           \
    capture_begin();                                                                               \
    ck_assert_int_eq(routine(__VA_ARGS__), position);                                              \
    assert_said(#routine, position)

START_TEST(bad_arguments_change_nothing)
{
    const float x[6] = {0};
    const double twice[6] = {0};
    float y[2] = {7, 7};
    BAD_PACK(1, 0, MOPA_F32, 2, 3, x, 3, NULL);
    BAD_PACK(1, MOPA_MXFP4 + 1, MOPA_F32, 2, 3, x, 3, NULL);
    BAD_PACK(2, MOPA_F16, MOPA_BF16, 2, 3, x, 3, NULL);
    BAD_PACK(2, MOPA_Q4_K, MOPA_F32, 0, 256, x, 256, NULL);
    BAD_PACK(2, MOPA_Q8_0, MOPA_Q4_0, 0, 32, x, 32, NULL);
    BAD_PACK(4, MOPA_Q4_0, MOPA_F32, 2, 3, x, 3, NULL);
    BAD_PACK(4, MOPA_Q6_K, MOPA_Q6_K, 0, 128, x, 256, NULL);
    BAD_PACK(6, MOPA_Q4_0, MOPA_Q4_0, 0, 32, x, 48, NULL);
    BAD_PACK(7, MOPA_Q4_0, MOPA_Q4_0, 0, 32, x, 32, x);
    BAD_PACK(3, MOPA_F16, MOPA_F32, -1, 3, x, 3, NULL);
    BAD_PACK(4, MOPA_F16, MOPA_F32, 2, -1, x, 3, NULL);
    BAD_PACK(5, MOPA_F16, MOPA_F32, 2, 3, NULL, 3, NULL);
    BAD_PACK(6, MOPA_F16, MOPA_F32, 2, 3, x, 2, NULL);
    BAD_PACK(7, MOPA_I8, MOPA_I8, 2, 3, x, 3, NULL);
    BAD_PACK(7, MOPA_I8, MOPA_F32, 2, 3, x, 3, x);
    mopa_packed *w = mopa_linear_pack(MOPA_I8, MOPA_F32, 2, 3, x, 3, NULL);
    mopa_packed *other = mopa_dgemm_pack(CblasRowMajor, MOPA_OPERAND_B, CblasTrans, 3, 2, twice, 3);
    BAD_CALL(mopa_linear, 1, NULL, 1, x, 3, NULL, 0, 1, y, 2);
    BAD_CALL(mopa_linear, 1, other, 1, x, 3, NULL, 0, 1, y, 2);
    BAD_CALL(mopa_linear, 2, w, -1, x, 3, NULL, 0, 1, y, 2);
    BAD_CALL(mopa_linear, 3, w, 1, NULL, 3, NULL, 0, 1, y, 2);
    BAD_CALL(mopa_linear, 4, w, 1, x, 2, NULL, 0, 1, y, 2);
    BAD_CALL(mopa_linear, 6, w, 1, x, 3, NULL, NAN, 1, y, 2);
    BAD_CALL(mopa_linear, 7, w, 1, x, 3, NULL, 0, NAN, y, 2);
    BAD_CALL(mopa_linear, 7, w, 1, x, 3, NULL, 2, 1, y, 2);
    BAD_CALL(mopa_linear, 8, w, 1, x, 3, NULL, 0, 1, NULL, 2);
    BAD_CALL(mopa_linear, 9, w, 1, x, 3, NULL, 0, 1, y, 1);
    BAD_CALL(mopa_sgemm_packed, 8, CblasRowMajor, MOPA_OPERAND_B, CblasNoTrans, 1, 2, 3, 1, w, x, 3,
             0, y, 2);
    ck_assert(y[0] == 7 && y[1] == 7);
    mopa_packed_free(w), mopa_packed_free(other);
}
END_TEST

TCase *value_tests(void)
{
    TCase *tests = tcase_create("values");
    tcase_add_test(tests, bf16_conversions);
    tcase_add_loop_test(tests, sixteen_bits_round_to_nearest_even, 0, 2);
    tcase_add_loop_test(tests, zeros_nans_and_infinities, 0, 8);
    tcase_add_test(tests, int8_rounding_and_range);
    tcase_add_loop_test(tests, range_spoils_no_result, 0, 3);
    tcase_add_loop_test(tests, many_tiny_products_add_up, 0, 3);
    tcase_add_test(tests, weights_that_come_narrow_meet_any_range);
    tcase_add_loop_test(tests, padding_raises_no_flag, 0, 2);
    tcase_add_loop_test(tests, empty_layers, 0, 4);
    tcase_add_test(tests, bad_arguments_change_nothing);
    return tests;
}
