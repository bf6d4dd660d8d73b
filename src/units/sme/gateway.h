/* The one way into streaming mode. The compilers' own ways need run-time helpers that older
 * toolchains lack, and GCC's runs an SVE instruction before the switch, which Apple's chips trap.
 */
#pragma once
#include <stddef.h>

#include "base/compiler.h"

/* Follows the parameters of a function that runs on the SME unit. Files built without the SME
 * flags see a plain function, whose address is all that they may use. */
#if defined(ISA_IS_SME) || defined(ISA_IS_SME2)
#define STREAMING __arm_streaming __arm_inout("za")
#else
#define STREAMING
#endif

typedef unsigned streaming_fn(const void *argument) STREAMING;

/* Calls `function` in streaming mode with ZA zeroed, and returns its result, which must not be 0.
 * The caller's exception flags, d8-d15 and dormant ZA survive. Returns 0 without calling it if the
 * dormant ZA cannot be saved: the work must then go to NEON. With mopa_tuning.mask_signals,
 * signals wait until it returns, at the cost of two system calls. */
unsigned mopa_sme_call(streaming_fn *function, const void *argument);

#if defined(__aarch64__)
/* mopa_streaming_bytes() in one instruction, for a caller who knows that the CPU has SME. */
INLINE ptrdiff_t read_streaming_bytes(void)
{
    ptrdiff_t bytes;
    __asm__ volatile(".arch_extension sme\n rdsvl %0, #1" : "=r"(bytes));
    return bytes;
}
#endif
