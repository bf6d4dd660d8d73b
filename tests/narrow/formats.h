/* The narrow formats as their definitions give them, and layers to check against those. */
#pragma once
#include "mopa.h"
#include "support.h"

/* Of bf16 or fp16. */
double decoded(mopa_format format, uint16_t bits);
uint16_t encoded(mopa_format format, float x);

/* What a layer makes of x, in a row of floats whose largest magnitude is `most`. */
double held_in_row(mopa_format format, float x, float most);

/* Sets MOPA_TUNE, and turns the log on. */
void configure(const char *tuning);

struct shape {
    int rows, outputs, inputs;
};

struct options {
    bool prepared; /* the weights come in the format */
    bool bias, clamp;
    int gap; /* added to each leading dimension */
    enum guard guard;
};

struct options random_options(void);

/* Runs a random layer and checks every result: int8's to the bit. Returns the log. */
const char *check_layer(mopa_format format, struct shape shape, struct options options);

/* The same for a 16-bit GEMM. `form` counts through the layouts, transposes and names. */
const char *check_gemm(mopa_format format, int m, int n, int k, int form);

TCase *block_tests(void), *expansion_tests(void), *gemm_tests(void), *hardship_tests(void),
    *linear_tests(void), *thread_tests(void), *value_tests(void);
