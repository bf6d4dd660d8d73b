/* For a file that CMake compiles once per narrow format. Its `real` is float. */
#pragma once
#include <string.h>

#include "base/real.h"
#include "kernels/narrow/narrow.h"

#define FORMAT_bf16 1
#define FORMAT_f16 2
#define FORMAT_i8 3
#define IS_BF16 (PASTE(FORMAT_, LETTER) == FORMAT_bf16)
#define IS_F16 (PASTE(FORMAT_, LETTER) == FORMAT_f16)
#define IS_I8 (PASTE(FORMAT_, LETTER) == FORMAT_i8)

#if IS_I8
typedef int8_t narrow;
#else
typedef uint16_t narrow;
#endif

enum { SIZE = sizeof(narrow), STEP = STEP_BYTES / SIZE };

/* struct panels counts its stride in lanes of this size. */
enum { LANE_BYTES = 4 };

/* The lanes that a row of a panel takes. */
INLINE ptrdiff_t packed_lines(ptrdiff_t depth) { return round_up(depth, STEP) * SIZE / LANE_BYTES; }
