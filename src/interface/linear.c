/* Linear layers, with weights in any format. */
#include "gemm/linear.h"

#include "interface/checks.h"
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
    [TYPE_Q4_0] = {MOPA_Q4_0, false, "q4_0linear"},
    [TYPE_Q5_0] = {MOPA_Q5_0, false, "q5_0linear"},
    [TYPE_Q8_0] = {MOPA_Q8_0, false, "q8_0linear"},
    [TYPE_Q4_K] = {MOPA_Q4_K, false, "q4_klinear"},
    [TYPE_Q5_K] = {MOPA_Q5_K, false, "q5_klinear"},
    [TYPE_Q6_K] = {MOPA_Q6_K, false, "q6_klinear"},
    [TYPE_MXFP4] = {MOPA_MXFP4, false, "mxfp4linear"},
};

/* Returns -1 for what is no format. */
static int type_of(mopa_format format)
{
    int type = FORMAT_COUNT - 1;
    while (type >= 0 && !(LAYERS[type].name && LAYERS[type].format == format)) type--;
    return type;
}

static int check_weights(mopa_format to, mopa_format from, CBLAS_INT outputs, CBLAS_INT inputs,
                         const void *w, CBLAS_INT ldw, const float *scales)
{
    struct checks c = {.entry = {"linear_pack", OWN_API, CblasRowMajor}};
    require_or(&c, type_of(to) >= 0, "is not a format");
    require_or(&c, from == MOPA_F32 || from == to, "is neither MOPA_F32 nor the format to pack in");
    if (c.bad) return refused(&c);
    also(&c, from == to || mopa_kernels((enum type)type_of(to))->quantiser,
         "is MOPA_F32, but weights must come in this format already");
    const int block = FORMATS[type_of(to)].block;
    const bool has_scales = LAYERS[type_of(from)].has_scales;
    require_or(&c, outputs >= 0, "is negative");
    require_or(&c, inputs >= 0, "is negative");
    also(&c, inputs % block == 0, "is no whole number of the format's blocks");
    require_or(&c, w || outputs == 0 || inputs == 0, "is NULL");
    require_or(&c, ldw >= max(inputs, 1), "is less than the inputs, or than 1");
    also(&c, from != to || ldw % block == 0, "is no whole number of the format's blocks");
    require_or(&c, !has_scales || scales || outputs == 0, "is NULL, but int8 weights need scales");
    also(&c, has_scales || !scales, "must be NULL unless the weights come as int8");
    return refused(&c);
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
    const struct prepacked *w = x->weights;
    struct checks c = {.entry = {"linear", OWN_API, CblasRowMajor}};
    require_or(&c, w, "is NULL");
    if (!w) return refused(&c);
    also(&c, LAYERS[w->type].name && w->side == SIDE_A, "was not packed by mopa_linear_pack");
    also(&c, mopa_prepacked_fits_thread(w), "was packed at another vector length");
    require_or(&c, x->rows >= 0, "is negative");
    require_or(&c, x->x || x->rows == 0 || w->depth == 0, "is NULL");
    require_or(&c, x->ldx >= max(w->depth, 1), "is less than the inputs, or than 1");
    skip(&c, 1);
    require_or(&c, !__builtin_isnan(x->low), "is NaN");
    require_or(&c, __builtin_isgreaterequal(x->high, x->low),
               "is NaN, or less than the lower bound");
    require_or(&c, x->y || x->rows == 0 || w->extent == 0, "is NULL");
    require_or(&c, x->ldy >= max(w->extent, 1), "is less than the outputs, or than 1");
    return refused(&c);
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
