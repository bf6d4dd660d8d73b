/* Between sme.c, which runs on the core, and streaming.c, which runs on the SME unit. */
#pragma once
#include "base/real.h"
#include "kernels/table.h"
#include "units/sme/gateway.h"

enum { MOST_LANES = 256 / sizeof(real) };

/* Each filter's taps backwards amid zeros, with tap j at FIRST_TAP - j. A vector loaded from
 * FIRST_TAP - p says what input p adds to each of outputs 0, 1, 2 and so on. */
enum { FIRST_TAP = MOST_LANES + TAPS };
struct banded_span {
    const struct span *span;
    real taps[2][2][FIRST_TAP + MOST_LANES];
};

unsigned TYPED(stream_escape)(const void *band) STREAMING;
unsigned TYPED(stream_filter)(const void *banded_span) STREAMING;
