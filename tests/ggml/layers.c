#include "layers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

const struct pairing PAIRINGS[FORMATS] = {{GGML_TYPE_Q4_0, MOPA_Q4_0},  {GGML_TYPE_Q5_0, MOPA_Q5_0},
                                          {GGML_TYPE_Q8_0, MOPA_Q8_0},  {GGML_TYPE_Q4_K, MOPA_Q4_K},
                                          {GGML_TYPE_Q5_K, MOPA_Q5_K},  {GGML_TYPE_Q6_K, MOPA_Q6_K},
                                          {GGML_TYPE_MXFP4, MOPA_MXFP4}};

void *random_blocks(enum ggml_type type, int64_t weights)
{
    const size_t block = ggml_type_size(type), bytes = ggml_row_size(type, weights);
    uint8_t *const w = calloc(bytes, 1);
    for (size_t i = 0; i < bytes; i++) w[i] = (uint8_t)random_bits();
    for (uint8_t *b = w; b < w + bytes; b += block) {
        uint8_t *const d = type == GGML_TYPE_Q6_K ? b + block - 2 : b;
        const int factors = type == GGML_TYPE_Q4_K || type == GGML_TYPE_Q5_K ? 2 : 1;
        if (type == GGML_TYPE_MXFP4)
            *d = (uint8_t)random_between(122, 129);
        else /* the high byte of an fp16 has its exponent in bits 2 to 6 */
            for (int i = 1; i < 2 * factors; i += 2)
                d[i] = (uint8_t)((d[i] & 0x83) | random_between(9, 16) << 2);
    }
    return w;
}

float *random_floats(int64_t count)
{
    float *const x = malloc((size_t)count * sizeof *x);
    for (int64_t i = 0; i < count; i++) x[i] = (float)random_real();
    return x;
}

/* Rounding errors are uniform within half a step and independent, and so Hoeffding's bound of 12
 * deviations fails once in 10^10. A wrong row or expert is off by hundreds of them. */
void assert_row(enum ggml_type type, const void *w, int64_t outputs, int64_t inputs, const float *x,
                const float *y)
{
    float *const row = malloc((size_t)inputs * sizeof *row);
    float most = 0;
    for (int64_t l = 0; l < inputs; l++) most = fmaxf(most, fabsf(x[l]));
    for (int64_t i = 0; i < outputs; i++) {
        ggml_get_type_traits(type)->to_float((const char *)w + i * ggml_row_size(type, inputs), row,
                                             inputs);
        double sum = 0, squares = 0;
        for (int64_t l = 0; l < inputs; l++) {
            sum += (double)row[l] * x[l];
            squares += (double)row[l] * row[l];
        }
        if (!(fabs(y[i] - sum) <= 12 * sqrt(squares / 12) * most / 127))
            ck_abort_msg("%s, output %d: %g for %g", ggml_type_name(type), (int)i, y[i], sum);
    }
    free(row);
}

bool expects_sme(void) { return strncmp(expected_backend(), "sme", 3) == 0; }
