/* mopa_linear reads each format's bytes as ggml's own decoder does. */
#include <math.h>
#include <stdlib.h>

#include "layers.h"
#include "support.h"

enum { OUTPUTS = 19, INPUTS = 512 };

static void multiply(const mopa_packed *layer, int rows, int inputs, const float *x, float *y)
{
    capture_begin();
    const int status = mopa_linear(layer, rows, x, inputs, NULL, -INFINITY, INFINITY, y, OUTPUTS);
    const char *log = capture_end();
    ck_assert_int_eq(status, 0);
    if (expects_sme() && rows >= 32)
        assert_path(log, "streaming");
    else
        assert_no_path(log, "streaming");
}

static mopa_packed *pack(mopa_format format, int inputs, const void *w)
{
    setenv("MOPA_VERBOSE", "1", 1);
    mopa_packed *layer = mopa_linear_pack(format, format, OUTPUTS, inputs, w, inputs, NULL);
    ck_assert_ptr_nonnull(layer);
    return layer;
}

/* A row of x with one nonzero value picks out a weight of each output. A unit rounds that to fp16,
 * which the cores do not. */
START_TEST(each_weight_is_ggml_s)
{
    const struct pairing p = PAIRINGS[_i / 3];
    const int length = ggml_blck_size(p.type) == 32 ? 32 : 256, inputs = 2 * length;
    const int rows = (int[]){1, 4, inputs}[_i % 3];
    const double tolerance = expects_sme() && rows >= 32 ? 0x1p-10 : 0x1p-21;
    random_seed(_i);
    void *const w = random_blocks(p.type, (int64_t)OUTPUTS * inputs);
    static float decoded[OUTPUTS * INPUTS], x[INPUTS * INPUTS], y[INPUTS * OUTPUTS];
    ggml_get_type_traits(p.type)->to_float(w, decoded, (int64_t)OUTPUTS * inputs);
    for (int l = 0; l < inputs; l++) x[l * inputs + l] = 127;

    mopa_packed *const layer = pack(p.format, inputs, w);
    for (ptrdiff_t l = 0; l < inputs; l += rows)
        multiply(layer, rows, inputs, x + l * inputs, y + l * OUTPUTS);
    for (int i = 0; i < OUTPUTS; i++) {
        for (int l = 0; l < inputs; l++) {
            /* A weight may be the difference of two terms, each as large as any in its block. */
            const float *block = &decoded[i * inputs + l - l % length];
            const double ours = y[l * OUTPUTS + i] / 127.0, theirs = decoded[i * inputs + l];
            if (fabs(ours - theirs) <= tolerance * fabs(theirs)) continue;
            double most = 0;
            for (int j = 0; j < length; j++) most = fmax(most, fabsf(block[j]));
            if (!(fabs(ours - theirs) <= tolerance * most))
                ck_abort_msg("%s, output %d, input %d: %.9g for %.9g", ggml_type_name(p.type), i, l,
                             ours, theirs);
        }
    }
    mopa_packed_free(layer);
    free(w);
}
END_TEST

START_TEST(products_are_those_of_ggml_s_weights)
{
    const struct pairing p = PAIRINGS[_i / 3];
    const int rows = (int[]){1, 5, 35}[_i % 3];
    random_seed(_i);
    void *const w = random_blocks(p.type, (int64_t)OUTPUTS * INPUTS);
    float *const x = random_floats((int64_t)rows * INPUTS), y[35 * OUTPUTS];
    mopa_packed *const layer = pack(p.format, INPUTS, w);
    multiply(layer, rows, INPUTS, x, y);
    for (ptrdiff_t j = 0; j < rows; j++)
        assert_row(p.type, w, OUTPUTS, INPUTS, x + j * INPUTS, y + j * OUTPUTS);
    mopa_packed_free(layer);
    free(x);
    free(w);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("decoder");
    TCase *tests = tcase_create("decoder");
    tcase_add_loop_test(tests, each_weight_is_ggml_s, 0, 3 * FORMATS);
    tcase_add_loop_test(tests, products_are_those_of_ggml_s_weights, 0, 3 * FORMATS);
    suite_add_tcase(suite, tests);
    return suite;
}
