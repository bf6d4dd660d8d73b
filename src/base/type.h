/* The data formats, for code that is compiled once and serves them all. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/index.h"

/* Names a row of FORMATS. The first two are the precisions, the first four the BLAS's types, and
 * the rest narrow formats. A product has the type of its A. */
enum type {
    TYPE_S,
    TYPE_D,
    TYPE_C,
    TYPE_Z,
    TYPE_BF16,
    TYPE_F16,
    TYPE_I8,
    TYPE_Q4_0, /* ggml's: kernels/quantised/layout.h */
    TYPE_Q5_0,
    TYPE_Q8_0,
    TYPE_Q4_K,
    TYPE_Q5_K,
    TYPE_Q6_K,
    TYPE_MXFP4,
    TYPE_X8, /* their activations */
};
enum { PRECISIONS = 2, TYPES = 4 };

struct format {
    char prefix[8];     /* of a routine's name */
    short block, bytes; /* so many elements along the depth, a power of two, take so many bytes */
    short step;         /* a packed panel's depth is padded to this greater power of two */
    enum type activations;   /* the format of B */
    short reals, real_bytes; /* an element of C has so many reals of this size */
    bool row_scales;         /* each row has a float factor, which is kept outside the panels */
    int integer_depth; /* if not 0, the sums are int32, and cannot overflow up to this depth */
};

static const struct format FORMATS[] = {
    [TYPE_S] = {"s", 1, 4, 1, TYPE_S, 1, 4, false, 0},
    [TYPE_D] = {"d", 1, 8, 1, TYPE_D, 1, 8, false, 0},
    [TYPE_C] = {"c", 1, 8, 1, TYPE_C, 2, 4, false, 0},
    [TYPE_Z] = {"z", 1, 16, 1, TYPE_Z, 2, 8, false, 0},
    [TYPE_BF16] = {"b", 1, 2, 8, TYPE_BF16, 1, 4, false, 0},
    [TYPE_F16] = {"h", 1, 2, 8, TYPE_F16, 1, 4, true, 0},
    [TYPE_I8] = {"i", 1, 1, 16, TYPE_I8, 1, 4, true, 1 << 17},
    [TYPE_Q4_0] = {"q4_0", 32, 18, 32, TYPE_X8, 1, 4, false, 0},
    [TYPE_Q5_0] = {"q5_0", 32, 22, 32, TYPE_X8, 1, 4, false, 0},
    [TYPE_Q8_0] = {"q8_0", 32, 34, 32, TYPE_X8, 1, 4, false, 0},
    [TYPE_Q4_K] = {"q4_k", 256, 144, 256, TYPE_X8, 1, 4, false, 0},
    [TYPE_Q5_K] = {"q5_k", 256, 176, 256, TYPE_X8, 1, 4, false, 0},
    [TYPE_Q6_K] = {"q6_k", 256, 210, 256, TYPE_X8, 1, 4, false, 0},
    [TYPE_MXFP4] = {"mxfp4", 32, 17, 32, TYPE_X8, 1, 4, false, 0},
    [TYPE_X8] = {"x8", 32, 36, 32, TYPE_X8, 1, 4, false, 0},
};
enum { FORMAT_COUNT = COUNT_OF(FORMATS) };

/* These describe C. */
INLINE ptrdiff_t real_size(enum type type) { return FORMATS[type].real_bytes; }
INLINE ptrdiff_t reals_per_element(enum type type) { return FORMATS[type].reals; }
INLINE ptrdiff_t element_size(enum type type) { return real_size(type) * reals_per_element(type); }
INLINE bool is_complex(enum type type) { return FORMATS[type].reals == 2; }
INLINE enum type real_type(enum type type) { return real_size(type) == 8 ? TYPE_D : TYPE_S; }

enum side { SIDE_A, SIDE_B };

INLINE enum type operand_type(enum type type, enum side side)
{
    return side == SIDE_A ? type : FORMATS[type].activations;
}

/* The bytes of `elements`, which are whole blocks. */
INLINE ptrdiff_t bytes_in(enum type type, ptrdiff_t elements)
{
    return (elements >> __builtin_ctz((unsigned)FORMATS[type].block)) * FORMATS[type].bytes;
}

/* The bytes of one row of a packed panel, where the kernel adds `extra` to each block. */
INLINE ptrdiff_t packed_bytes(enum type type, ptrdiff_t depth, ptrdiff_t extra)
{
    const struct format *f = &FORMATS[type];
    const ptrdiff_t padded = (depth + f->step - 1) & -(ptrdiff_t)f->step;
    return (padded >> __builtin_ctz((unsigned)f->block)) * (f->bytes + extra);
}
