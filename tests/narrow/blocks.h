/* The block formats as their definitions give them, and layers to check against those. */
#pragma once
#include "formats.h"

enum { BLOCK_FORMATS = MOPA_MXFP4 - MOPA_Q4_0 + 1 };

/* Weights in a block, and the bytes of so many weights. */
int block_length(mopa_format format);
size_t block_bytes(mopa_format format, size_t weights);

/* Random bytes, but with finite factors: of like sizes, of any that SME takes, or of any at all. */
enum spread { ALIKE, WITHIN_F16, WILD };
void random_blocks(mopa_format format, uint8_t *to, size_t weights, enum spread spread);

/* The greatest exponent field of a factor with which no weight can overflow fp16. */
int greatest_exponent(mopa_format format);

/* Makes a block's factor, or with `second` its other one, the largest with that exponent field. */
void set_exponent(mopa_format format, uint8_t *block, bool second, int exponent);

void copy_factors(mopa_format format, uint8_t *to, const uint8_t *from, size_t weights);

/* Weight l of a row, and the sum of the magnitudes of the terms that make it. */
struct weight {
    double value, size;
};
struct weight weight_at(mopa_format format, const uint8_t *row, size_t l);

/* The share of that sum by which expanding a weight to fp16 may move it. */
double expansion_error(mopa_format format);

/* Runs a random layer, and checks every result. Returns the log. `options.prepared` makes the
 * factors wild, and the blocks of x too. */
const char *check_blocks(mopa_format format, struct shape shape, struct options options);

/* The same for a layer that must be expanded to fp16, whose factors and x span all that allows. */
const char *check_expanded(mopa_format format, struct shape shape, struct options options);
