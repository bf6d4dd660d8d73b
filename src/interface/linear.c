/* Linear layers, with weights in any format. */
#include "gemm/linear.h"

#include "config/text.h"
#include "mopa.h"
#include "runtime/profile.h"

static const struct {
    mopa_format format;
    bool has_scales;  /* weights that come in this format come with `scales` */
    const char *name; /* in a profile */
} LAYERS[FORMAT_COUNT] = {
    [TYPE_S] = {MOPA_F32, false, "slinear"},
    [TYPE_BF16] = {MOPA_BF16, false, "blinear"},
    [TYPE_F16] = {MOPA_F16, false, "hlinear"},
    [TYPE_I8] = {MOPA_I8, true, "ilinear"},
};

/* Returns -1 for what is no format. */
static int type_of(mopa_format format)
{
    int type = FORMAT_COUNT - 1;
    while (type >= 0 && !(LAYERS[type].name && LAYERS[type].format == format)) type--;
    return type;
}

static int refuse(const char *routine, int position, const char *reason)
{
    mopa_say("parameter %d of mopa_%s %s", position, routine, reason);
    return position;
}

#define REQUIRE(condition, position, reason)                                                       \
    if (!(condition)) return refuse(routine, position, reason)

static int check_weights(mopa_format to, mopa_format from, CBLAS_INT outputs, CBLAS_INT inputs,
                         const void *w, CBLAS_INT ldw, const float *scales)
{
    static const char routine[] = "linear_pack";
    REQUIRE(type_of(to) >= 0, 1, "is not a format");
    REQUIRE(from == MOPA_F32 || from == to, 2, "is neither MOPA_F32 nor the format to pack in");
    const int block = FORMATS[type_of(to)].block;
    const bool has_scales = LAYERS[type_of(from)].has_scales;
    REQUIRE(outputs >= 0, 3, "is negative");
    REQUIRE(inputs >= 0, 4, "is negative");
    REQUIRE(inputs % block == 0, 4, "is no whole number of the format's blocks");
    REQUIRE(w || outputs == 0 || inputs == 0, 5, "is NULL");
    REQUIRE(ldw >= max(inputs, 1), 6, "is less than the inputs, or than 1");
    REQUIRE(from != to || ldw % block == 0, 6, "is no whole number of the format's blocks");
    REQUIRE(!has_scales || scales || outputs == 0, 7, "is NULL, but int8 weights need scales");
    REQUIRE(has_scales || !scales, 7, "must be NULL unless the weights come as int8");
    return 0;
}

mopa_packed *MOPA_SYMBOL(mopa_linear_pack)(mopa_format to, mopa_format from, CBLAS_INT outputs,
                                           CBLAS_INT inputs, const void *w, CBLAS_INT ldw,
                                           const float *scales)
{
    if (check_weights(to, from, outputs, inputs, w, ldw, scales)) return NULL;
    void *packed = mopa_pack_weights((enum type)type_of(to), (struct view){w, ldw, 1},
                                     from == MOPA_F32, outputs, inputs, scales);
    if (!packed) mopa_say("mopa_linear_pack is out of memory");
    return packed;
}

static int check_layer(const struct layer *x)
{
    static const char routine[] = "linear";
    const struct prepacked *w = x->weights;
    REQUIRE(w, 1, "is NULL");
    REQUIRE(LAYERS[w->type].name && w->side == SIDE_A, 1, "was not packed by mopa_linear_pack");
    REQUIRE(mopa_prepacked_fits_thread(w), 1, "was packed at another vector length");
    REQUIRE(x->rows >= 0, 2, "is negative");
    REQUIRE(x->x || x->rows == 0 || w->depth == 0, 3, "is NULL");
    REQUIRE(x->ldx >= max(w->depth, 1), 4, "is less than the inputs, or than 1");
    REQUIRE(!__builtin_isnan(x->low), 6, "is NaN");
    REQUIRE(__builtin_isgreaterequal(x->high, x->low), 7, "is NaN, or less than the lower bound");
    REQUIRE(x->y || x->rows == 0 || w->extent == 0, 8, "is NULL");
    REQUIRE(x->ldy >= max(w->extent, 1), 9, "is less than the outputs, or than 1");
    return 0;
}

/* NOLINTBEGIN(readability-non-const-parameter): y is written through the layer */
int MOPA_SYMBOL(mopa_linear)(const mopa_packed *w, CBLAS_INT rows, const float *x, CBLAS_INT ldx,
                             const float *bias, float low, float high, float *y, CBLAS_INT ldy)
/* NOLINTEND(readability-non-const-parameter) */
{
    const struct prepacked *weights = (const void *)w;
    const struct layer layer = {weights, rows, x, ldx, bias, low, high, y, ldy};
    const int bad = check_layer(&layer);
    if (bad || rows == 0 || weights->extent == 0) return bad;
    PROFILE(LAYERS[weights->type].name, SIZES(rows, weights->extent, weights->depth));
    struct outcome outcome = mopa_run_layer(&layer);
    outcome.path |= PATH_PREPACKED;
    const struct product shape = {{.m = weights->extent, .n = rows, .k = weights->depth},
                                  .type = weights->type};
    mopa_report("linear", &shape, outcome);
    return 0;
}
