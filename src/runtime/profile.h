/* MOPA_PROFILE: the time that a program's calls take, by routine and shape. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

#include "base/compiler.h"

/* A call as its caller wrote it. What a routine does not have stays 0. It has no padding, so that
 * shapes can be compared as bytes. */
struct shape {
    const char *routine; /* with its type letter */
    int64_t sizes[4];    /* in the order of the arguments */
    int64_t batch;
    int size_count;
    int layout, options[4]; /* CBLAS values or capitals, in the order of the arguments */
    int beta;               /* BETA() */
    int packed;
};

#define SIZES(...) .sizes = {__VA_ARGS__}, .size_count = (int)COUNT_OF(((int64_t[]){__VA_ARGS__}))
#define BETA(is_zero) .beta = (is_zero) ? '0' : '1'

/* Times the rest of the enclosing block. It belongs in an entry point, after the checks:
 *     PROFILE(ROUTINE(syrk), .layout = layout, .options = {uplo, trans}, SIZES(n, k));
 * Without a profile it is one load and a branch, and its arguments are not evaluated. */
#define PROFILE(...)                                                                               \
    struct timing timing_;                                                                         \
    __attribute__((cleanup(end_timing), unused)) const struct timing *const timed_ =               \
        UNLIKELY(atomic_load_explicit(&mopa_may_profile, memory_order_relaxed))                    \
            ? (timing_.shape = (struct shape){.routine = __VA_ARGS__},                             \
               mopa_begin_timing(&timing_))                                                        \
            : 0

struct timing {
    struct shape shape;
    int64_t start;
};

/* True until the first call has read the variables. */
extern INTERNAL atomic_bool mopa_may_profile;

/* NULL if there is no profile after all. */
__attribute__((cold)) const struct timing *mopa_begin_timing(struct timing *timing);
__attribute__((cold)) void mopa_end_timing(const struct timing *timing);

INLINE void end_timing(const struct timing *const *timing)
{
    if (UNLIKELY(*timing)) mopa_end_timing(*timing);
}

/* For the first call: appends a line to MOPA_MARK's file, and reads MOPA_PROFILE. */
void mopa_start_profile(const char *backend);
