/* What the kernels of the narrow formats share with the layers above. Their operands are always
 * packed, with the depth padded by zeros to whole steps, and a last panel by repeating its last
 * row. */
#pragma once
#include <float.h>

#include "kernels/plan.h"

/* A step is this much of a row: 8 values of 16 bits, or 16 of int8. */
enum { STEP_BYTES = 16 };

/* Element (i, j) of C leaves as clamp(sum * (a_scales[i] * b_scales[j]) + bias[i], low, high).
 * Until then, C holds the sums as int32 if the format has an integer_depth. */
struct epilogue {
    const float *origin;              /* element (0, 0), from which a block finds its place */
    const float *a_scales, *b_scales; /* only with row_scales; expanded weights may have none */
    const float *bias;                /* or NULL */
    float low, high;
};

/* The epilogue of a block, with its arrays moved there. */
INLINE struct epilogue epilogue_of(const struct product *p)
{
    struct epilogue e = *p->epilogue;
    const ptrdiff_t offset = (const float *)p->gemm.c - e.origin;
    const ptrdiff_t i = offset % p->gemm.ldc, j = offset / p->gemm.ldc;
    if (e.a_scales) e.a_scales += i;
    if (e.b_scales) e.b_scales += j;
    if (e.bias) e.bias += i;
    return e;
}

INLINE bool is_normal_float(double x)
{
    return __builtin_isgreaterequal(x, (double)FLT_MIN) &&
           __builtin_islessequal(x, (double)FLT_MAX);
}

/* The kernels multiply the scales in float, so they get an epilogue only if that stays in range.
 * Where it does, this gives their bits. */
INLINE float after_epilogue(const struct epilogue *e, float sum, ptrdiff_t i, ptrdiff_t j)
{
    if (e->a_scales || e->b_scales) {
        const double factor =
            (e->a_scales ? (double)e->a_scales[i] : 1) * (e->b_scales ? (double)e->b_scales[j] : 1);
        sum = is_normal_float(__builtin_fabs(factor)) ? sum * (float)factor
                                                      : (float)((double)sum * factor);
    }
    if (e->bias) sum += e->bias[i];
    sum = sum < e->low ? e->low : sum;
    return sum > e->high ? e->high : sum;
}

/* What a kernel asks of a plan. */
struct narrow_tiles {
    ptrdiff_t rows, columns;                 /* the widths of panels; B's is at most this */
    ptrdiff_t column_unit;                   /* of which B's width is a multiple */
    ptrdiff_t one_row_width, one_row_panels; /* B's width, and A's panels at once, for one column */
    ptrdiff_t sweep,
        cache; /* columns that pass each panel of A in turn, and their bytes of cache */
    ptrdiff_t task;
    short b_extra_bytes; /* as in struct panels */
};

void mopa_plan_narrow(struct plan *plan, const struct product *product,
                      const struct gemm_kernel *kernel, const struct tuning *tuning,
                      const struct narrow_tiles *tiles);
