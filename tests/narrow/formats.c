#include "formats.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static int fraction_bits(mopa_format format) { return format == MOPA_BF16 ? 7 : 10; }
static int exponent_bias(mopa_format format) { return format == MOPA_BF16 ? 127 : 15; }

double decoded(mopa_format format, uint16_t bits)
{
    const int places = fraction_bits(format), bias = exponent_bias(format);
    const int exponent = (bits & 0x7fff) >> places, fraction = bits & ((1 << places) - 1);
    const double size = exponent == 2 * bias + 1 ? fraction ? NAN : INFINITY
                        : exponent ? ldexp(fraction + (1 << places), exponent - bias - places)
                                   : ldexp(fraction, 1 - bias - places);
    return bits >> 15 ? -size : size;
}

uint16_t encoded(mopa_format format, float x)
{
    const int places = fraction_bits(format), bias = exponent_bias(format);
    const int infinity = (2 * bias + 1) << places, sign = signbit(x) ? 0x8000 : 0;
    if (!isfinite(x)) return (uint16_t)(sign | infinity | (isnan(x) ? 1 << (places - 1) : 0));
    const int exponent = x != 0 && ilogbf(x) > 1 - bias ? ilogbf(x) : 1 - bias;
    const int bits =
        ((exponent + bias - 1) << places) + (int)rint(ldexp(fabsf(x), places - exponent));
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

double held_in_row(mopa_format format, float x, float most)
{
    if (format == MOPA_BF16) {
        const double nearest = decoded(format, encoded(format, x));
        return isfinite(x) && isinf(nearest) ? copysign(decoded(format, 0x7f7f), x) : nearest;
    }
    int shift = most > 0x1p-110F && isfinite(most) ? ilogbf(most) - 16 : -126;
    while (isfinite(most) && most > ldexp(65504, shift)) shift++;
    return ldexp(decoded(format, encoded(format, ldexpf(x, -shift))), shift);
}

void configure(const char *tuning)
{
    setenv("MOPA_TUNE", tuning, 1);
    setenv("MOPA_VERBOSE", "1", 1);
}

struct options random_options(void)
{
    const uint64_t bits = random_bits();
    return (struct options){bits & 1, bits & 2, bits & 4, bits & 8 ? 3 : 0,
                            bits & 16 ? GUARD_AFTER : GUARD_BEFORE};
}

/* A matrix of floats between guard pages, and what the format makes of it. */
struct matrix {
    float *given, *held, *scales;
    int ld;
    size_t count;
};

static struct matrix make(mopa_format format, int rows, int columns, struct options options)
{
    struct matrix x = {.ld = columns + options.gap};
    x.count = (size_t)(rows - 1) * x.ld + columns;
    x.given = guarded_alloc(x.count * sizeof(float), options.guard);
    x.held = calloc(x.count, sizeof(float));
    x.scales = guarded_alloc(rows * sizeof(float), options.guard);
    for (size_t i = 0; i < x.count; i++) x.given[i] = NAN;
    for (int i = 0; i < rows; i++) {
        float *given = x.given + (size_t)i * x.ld, *held = x.held + (size_t)i * x.ld, most = 0;
        const double size = 1.25 + random_real();
        for (int l = 0; l < columns; l++) {
            given[l] = (float)(size * random_real());
            most = fmaxf(most, fabsf(given[l]));
        }
        x.scales[i] = most / 127;
        for (int l = 0; l < columns; l++)
            held[l] = format == MOPA_F32  ? given[l]
                      : format == MOPA_I8 ? rintf(given[l] / x.scales[i])
                                          : (float)held_in_row(format, given[l], most);
    }
    guarded_freeze(x.given);
    return x;
}

static void release(struct matrix *x)
{
    guarded_free(x->given);
    guarded_free(x->scales);
    free(x->held);
}

static mopa_packed *pack(mopa_format format, struct matrix *w, struct shape s,
                         struct options options)
{
    if (!options.prepared || format == MOPA_F32)
        return mopa_linear_pack(format, MOPA_F32, s.outputs, s.inputs, w->given, w->ld, NULL);
    void *narrow = guarded_alloc(w->count * (format == MOPA_I8 ? 1 : 2), options.guard);
    for (size_t i = 0; i < w->count; i++) {
        if (format == MOPA_I8 && w->held[i] == -127) w->held[i] = -128;
        if (format == MOPA_I8) {
            ((int8_t *)narrow)[i] = (int8_t)w->held[i];
        } else {
            ((uint16_t *)narrow)[i] = encoded(format, w->given[i]);
            w->held[i] = (float)decoded(format, encoded(format, w->given[i]));
        }
    }
    mopa_packed *packed = mopa_linear_pack(format, format, s.outputs, s.inputs, narrow, w->ld,
                                           format == MOPA_I8 ? w->scales : NULL);
    guarded_free(narrow);
    return packed;
}

const char *check_layer(mopa_format format, struct shape s, struct options options)
{
    struct matrix w = make(format, s.outputs, s.inputs, options);
    struct matrix x = make(format, s.rows, s.inputs, options);
    struct matrix bias = make(MOPA_F32, 1, s.outputs, options);
    const int ldy = s.outputs + options.gap;
    const size_t count = (size_t)(s.rows - 1) * ldy + s.outputs;
    const float low = options.clamp ? -0.5F : -INFINITY, high = options.clamp ? 2 : INFINITY;
    float *y = guarded_alloc(count * sizeof(float), options.guard);
    for (size_t i = 0; i < count; i++) y[i] = NAN;
    mopa_packed *packed = pack(format, &w, s, options);
    capture_begin();
    const int status = mopa_linear(packed, s.rows, x.given, x.ld, options.bias ? bias.given : NULL,
                                   low, high, y, ldy);
    const char *log = capture_end();
    ck_assert_msg(status == 0, "%s", log);

    for (size_t at = 0; at < count; at++) {
        const size_t j = at / ldy, i = at % ldy;
        if (i >= (size_t)s.outputs) {
            if (!isnan(y[at])) ck_abort_msg("wrote between the rows: %s", log);
            continue;
        }
        const float offset = options.bias ? bias.given[i] : 0;
        double sum = 0, size = fabsf(offset); /* exact for integers */
        for (int l = 0; l < s.inputs; l++) {
            const double term = (double)w.held[i * w.ld + l] * x.held[j * x.ld + l];
            sum += term;
            size += fabs(term);
        }
        const volatile float scaled = (float)sum * (w.scales[i] * x.scales[j]); /* never fused */
        const double want =
            fmin(fmax(format == MOPA_I8 ? scaled + offset : sum + offset, low), high);
        const double bound = format == MOPA_I8 ? 0 : (s.inputs + 2.0) * FLT_EPSILON * size;
        if (!(fabs(y[at] - want) <= bound))
            ck_abort_msg("row %zu, output %zu is %.9g, not %.9g: %s", j, i, y[at], want, log);
    }
    mopa_packed_free(packed);
    guarded_free(y);
    release(&w), release(&x), release(&bias);
    return log;
}
