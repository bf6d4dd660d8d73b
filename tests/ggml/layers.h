/* Random weights in ggml's formats, and the check of a product by what ggml decodes from them. */
#pragma once
#include "ggml.h"
#include "mopa.h"

enum { FORMATS = 7 };
extern const struct pairing {
    enum ggml_type type;
    mopa_format format;
} PAIRINGS[FORMATS];

/* Random bytes but for each block's factors, which have either sign and span 2^-6 to 2^2. */
void *random_blocks(enum ggml_type type, int64_t weights);

float *random_floats(int64_t count);

/* y must be one row of x times the rows of w, but for the rounding of x to int8 by blocks of 32. */
void assert_row(enum ggml_type type, const void *w, int64_t outputs, int64_t inputs, const float *x,
                const float *y);

/* Whether a unit should take the products with many rows. */
bool expects_sme(void);
