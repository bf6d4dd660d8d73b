#include "blocks.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    int length, bytes, factor, halves; /* where its fp16 factors start, and how many */
    int greatest;
} BLOCKS[] = {
    [MOPA_Q4_0] = {32, 18, 0, 1, 27},   [MOPA_Q5_0] = {32, 22, 0, 1, 26},
    [MOPA_Q8_0] = {32, 34, 0, 1, 23},   [MOPA_Q4_K] = {256, 144, 0, 2, 20},
    [MOPA_Q5_K] = {256, 176, 0, 2, 19}, [MOPA_Q6_K] = {256, 210, 208, 1, 18},
    [MOPA_MXFP4] = {32, 17, 0, 0, 140},
};

int greatest_exponent(mopa_format format) { return BLOCKS[format].greatest; }

double expansion_error(mopa_format format)
{
    return format == MOPA_MXFP4 ? 0 : block_length(format) == 32 ? 0x1p-11 : 0x1p-10;
}

void set_exponent(mopa_format format, uint8_t *block, bool second, int exponent)
{
    uint8_t *factor = block + BLOCKS[format].factor + 2 * (second && BLOCKS[format].halves > 1);
    factor[0] = format == MOPA_MXFP4 ? (uint8_t)exponent : 0xff;
    if (format != MOPA_MXFP4) factor[1] = (uint8_t)(exponent << 2 | 3);
}

int block_length(mopa_format format) { return BLOCKS[format].length; }

size_t block_bytes(mopa_format format, size_t weights)
{
    return weights / BLOCKS[format].length * BLOCKS[format].bytes;
}

void random_blocks(mopa_format format, uint8_t *to, size_t weights, enum spread spread)
{
    const int greatest = greatest_exponent(format);
    const int powers[][2] = {{119, 123}, {104, greatest}, {70, 180}};
    const int halves[][2] = {{3, 6}, {0, greatest}, {0, 30}};
    const uint8_t *end = to + block_bytes(format, weights);
    for (uint8_t *p = to; p < end; p++) *p = (uint8_t)random_bits();
    for (; to < end; to += BLOCKS[format].bytes) {
        if (format == MOPA_MXFP4)
            *to = (uint8_t)random_between(powers[spread][0], powers[spread][1]);
        for (int i = 0; i < BLOCKS[format].halves; i++) {
            uint8_t *top = to + BLOCKS[format].factor + 2 * i + 1;
            const ptrdiff_t exponent = random_between(halves[spread][0], halves[spread][1]);
            *top = (uint8_t)((*top & 0x83) | exponent << 2);
        }
    }
}

void copy_factors(mopa_format format, uint8_t *to, const uint8_t *from, size_t weights)
{
    const size_t size = format == MOPA_MXFP4 ? 1 : 2 * BLOCKS[format].halves;
    for (size_t at = BLOCKS[format].factor; at < block_bytes(format, weights);
         at += BLOCKS[format].bytes)
        memcpy(to + at, from + at, size);
}

static double half_at(const uint8_t *p) { return decoded(MOPA_F16, (uint16_t)(p[0] | p[1] << 8)); }

static struct weight with_minimum(const uint8_t *block, int group, int q)
{
    const uint8_t *s = block + 4 + group % 4;
    const int scale = group < 4 ? s[0] % 64 : s[8] % 16 + s[0] / 64 * 16;
    const int least = group < 4 ? s[4] % 64 : s[8] / 16 + s[4] / 64 * 16;
    const double term = half_at(block) * scale * q, offset = half_at(block + 2) * least;
    return (struct weight){term - offset, fabs(term) + fabs(offset)};
}

struct weight weight_at(mopa_format format, const uint8_t *row, size_t at)
{
    static const double E2M1[8] = {0, 0.5, 1, 1.5, 2, 3, 4, 6};
    const uint8_t *b = row + block_bytes(format, at);
    const int i = (int)(at % BLOCKS[format].length), group = i / 32, l = i % 32;
    const int last = BLOCKS[format].bytes - 1;
    const int nibble = BLOCKS[format].length == 32
                           ? b[last - 15 + l % 16] >> (l / 16 * 4) & 15
                           : b[last - 127 + group / 2 * 32 + l] >> (group % 2 * 4) & 15;
    double value = 0;
    switch (format) {
    case MOPA_Q4_0: value = half_at(b) * (nibble - 8); break;
    case MOPA_Q5_0: value = half_at(b) * (nibble + 16 * (b[2 + l / 8] >> l % 8 & 1) - 16); break;
    case MOPA_Q8_0: value = half_at(b) * (int8_t)b[2 + l]; break;
    case MOPA_Q4_K: return with_minimum(b, group, nibble);
    case MOPA_Q5_K: return with_minimum(b, group, nibble + 16 * (b[16 + l] >> group & 1));
    case MOPA_Q6_K: {
        const int low = b[i / 128 * 64 + i % 64] >> (i / 64 % 2 * 4) & 15;
        const int high = b[128 + i / 128 * 32 + l] >> (group % 4 * 2) & 3;
        value = half_at(b + 208) * (int8_t)b[192 + i / 16] * (low + 16 * high - 32);
        break;
    }
    default: value = ldexp(nibble < 8 ? E2M1[nibble] : -E2M1[nibble - 8], *b - 127);
    }
    return (struct weight){value, fabs(value)};
}

/* What the cores multiply by: int8, with a scale for each 32. */
static void round_blocks(double *to, const float *x, int count)
{
    for (int first = 0; first < count; first += 32) {
        float most = 0;
        for (int l = first; l < first + 32; l++) most = fmaxf(most, fabsf(x[l]));
        const float scale = most / 127;
        for (int l = first; l < first + 32; l++) to[l] = (double)rintf(x[l] / scale) * scale;
    }
}

/* What SME multiplies by, if the row's blocks are near enough in size: fp16, under one scale. */
static bool round_row(double *to, const float *x, int count)
{
    float most = 0, least = INFINITY;
    for (int first = 0; first < count; first += 32) {
        float largest = 0;
        for (int l = first; l < first + 32; l++) largest = fmaxf(largest, fabsf(x[l]));
        most = fmaxf(most, largest), least = fminf(least, largest);
    }
    if (most > 0x1p32 * least) return false;
    for (int l = 0; l < count; l++) to[l] = held_in_row(MOPA_F16, x[l], most);
    return true;
}

static float *random_rows(int rows, int length, int ld, struct options options, enum spread spread)
{
    const int powers[] = {1, 14, 40};
    const size_t count = (size_t)(rows - 1) * ld + length;
    float *x = guarded_alloc(count * sizeof *x, options.guard), size = 1;
    for (size_t at = 0; at < count; at++) {
        if (at % ld % 32 == 0) size = ldexpf(1, (int)random_between(-1, 1) * powers[spread]);
        x[at] = at % ld < (size_t)length ? size * (float)random_real() : NAN;
    }
    guarded_freeze(x);
    return x;
}

static const char *check(mopa_format format, struct shape s, struct options options,
                         enum spread spread, bool must_expand)
{
    const int ldw = s.inputs + options.gap * block_length(format);
    const int ldx = s.inputs + options.gap, ldy = s.outputs + options.gap;
    const size_t weights = (size_t)(s.outputs - 1) * ldw + s.inputs;
    const size_t count = (size_t)(s.rows - 1) * ldy + s.outputs;
    const float low = options.clamp ? -0.5F : -INFINITY, high = options.clamp ? 2 : INFINITY;
    uint8_t *w = guarded_alloc(block_bytes(format, weights), options.guard);
    random_blocks(format, w, weights, spread);
    float *x = random_rows(s.rows, s.inputs, ldx, options, spread);
    float *bias = random_rows(1, s.outputs, s.outputs, options, ALIKE);
    float *y = guarded_alloc(count * sizeof *y, options.guard);
    for (size_t at = 0; at < count; at++) y[at] = NAN;
    mopa_packed *packed = mopa_linear_pack(format, format, s.outputs, s.inputs, w, ldw, NULL);
    capture_begin();
    const int status =
        mopa_linear(packed, s.rows, x, ldx, options.bias ? bias : NULL, low, high, y, ldy);
    const char *log = capture_end();
    ck_assert_msg(status == 0, "%s", log);

    double *held = malloc(sizeof *held * s.rows * s.inputs);
    struct weight *row = malloc(sizeof *row * s.inputs);
    double *error = malloc(sizeof *error * s.rows);
    const bool expanded =
        must_expand || (log_has_path(log, "streaming") && !log_has_path(log, "no-memory"));
    for (size_t j = 0; j < (size_t)s.rows; j++) {
        const bool in_f16 = expanded && round_row(held + j * s.inputs, x + j * ldx, s.inputs);
        if (!in_f16) round_blocks(held + j * s.inputs, x + j * ldx, s.inputs);
        error[j] = in_f16 ? expansion_error(format) + (s.inputs + 2.0) * FLT_EPSILON
                          : (s.inputs / 32.0 + 4) * FLT_EPSILON;
    }
    for (size_t at = 0; at < count; at++)
        if (at % ldy >= (size_t)s.outputs && !isnan(y[at])) ck_abort_msg("wrote in a gap: %s", log);
    for (size_t i = 0; i < (size_t)s.outputs; i++) {
        for (int l = 0; l < s.inputs; l++) row[l] = weight_at(format, w, i * ldw + l);
        for (size_t j = 0; j < (size_t)s.rows; j++) {
            double sum = options.bias ? bias[i] : 0, size = fabs(sum);
            for (int l = 0; l < s.inputs; l++) {
                sum += row[l].value * held[j * s.inputs + l];
                size += row[l].size * fabs(held[j * s.inputs + l]);
            }
            const double want = fmin(fmax(sum, low), high), got = y[j * ldy + i];
            if (!(fabs(got - want) <= error[j] * size))
                ck_abort_msg("row %zu, output %zu is %.9g, not %.9g: %s", j, i, got, want, log);
        }
    }
    mopa_packed_free(packed);
    free(held), free(row), free(error);
    guarded_free(w), guarded_free(x), guarded_free(bias), guarded_free(y);
    return log;
}

const char *check_blocks(mopa_format format, struct shape shape, struct options options)
{
    return check(format, shape, options, options.prepared ? WILD : ALIKE, false);
}

const char *check_expanded(mopa_format format, struct shape shape, struct options options)
{
    return check(format, shape, options, options.prepared ? WITHIN_F16 : ALIKE, true);
}
