/* The panels of B that the SIMD kernel of a block format reads. */
#pragma once
#include <string.h>

#include "base/product.h"
#include "kernels/quantised/unpack.h"

#if defined(HAS_MATRIX_MULTIPLY)
#define PAIRS 1
#else
#define PAIRS 0
#endif

/* A group of a column of B. A panel has those of all its columns, then the next. With PAIRS, two
 * columns exchange values so that each vector has eight of both. */
struct column {
    int8_t values[GROUP_WEIGHTS];
    float scale;
    union {
        uint32_t starts[PARTS]; /* of the integer sums, which take ZERO off the weights */
        float total;            /* of the values, negated, which a minimum multiplies */
    };
};

static void pack_column(struct column *to, const struct x8 *from)
{
    enum { LENGTH = GROUP_WEIGHTS / PARTS };
    memcpy(to->values, from->values, sizeof to->values);
    to->scale = from->scale;
    for (int part = 0; part < PARTS; part++) {
        int16_t total = 0;
        ROLLED
        for (int l = 0; l < LENGTH; l++) total = (int16_t)(total + from->values[part * LENGTH + l]);
        if (HAS_MINIMUM)
            to->total = (float)-total;
        else
            to->starts[part] = (uint32_t)(-ZERO * total);
    }
}

static void pair_columns(struct column *pair)
{
    for (int l = 0; l < GROUP_WEIGHTS; l += 16) {
        int8_t second_half[8];
        memcpy(second_half, pair[0].values + l + 8, 8);
        memcpy(pair[0].values + l + 8, pair[1].values + l, 8);
        memcpy(pair[1].values + l, second_half, 8);
    }
}

/* From TYPE_X8. A layer packs one panel at a time. */
static void pack_columns(const struct product *p)
{
    const struct gemm *g = &p->gemm;
    const struct x8 *from = g->b.data;
    struct column *to = p->b_panels.data;
    for (ptrdiff_t l = 0; l < g->k; l += GROUP_WEIGHTS, from++, to += p->b_panels.width) {
        for (ptrdiff_t j = 0; j < g->n; j++) {
            pack_column(to + j, from + j * (g->b.stride / GROUP_WEIGHTS));
            if (PAIRS && j % 2) pair_columns(to + j - 1);
        }
    }
}
