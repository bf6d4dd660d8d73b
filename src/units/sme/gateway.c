/* Inline assembly leaves to the compiler what differs between ELF and Mach-O: symbol names, unwind
 * tables, branch protection and the saving of d8-d15. */
#include "units/sme/gateway.h"

#include <stdbool.h>
#include <stdint.h>

#include "config/tuning.h"
#include "threading/job.h"

/* What TPIDR2_EL0 points to while a caller's ZA is dormant (AAPCS64, the lazy saving scheme). */
struct lazy_save {
    char *buffer;
    uint16_t slices;
    uint16_t reserved[3];
};

/* Saves the caller's ZA where it asked, and turns ZA off. Reserved bytes that are set belong to a
 * later ABI, whose state we could not save. */
static NOINLINE bool commit(const struct lazy_save *save)
{
    if (save->reserved[0] | save->reserved[1] | save->reserved[2]) return false;
    const ptrdiff_t bytes = read_streaming_bytes();
    for (ptrdiff_t slice = 0; save->buffer && slice < save->slices; slice++)
        __asm__ volatile(".arch_extension sme\n"
                         "mov x12, %0\n"
                         "str za[w12, 0], [%1]"
                         :
                         : "r"(slice), "r"(save->buffer + slice * bytes)
                         : "x12", "memory");
    __asm__ volatile(".arch_extension sme\n"
                     "msr tpidr2_el0, xzr\n"
                     "smstop za" ::
                         : "memory");
    return true;
}

INLINE unsigned enter(streaming_fn *function, const void *argument)
{
    const struct lazy_save *save;
    __asm__ volatile(".arch_extension sme\n mrs %0, tpidr2_el0" : "=r"(save));
    if (UNLIKELY(save) && !commit(save)) return 0;

    /* Each mode switch zeroes the vector registers and raises every exception flag. */
    register uint64_t flags __asm__("x19"); /* left to choose, the compiler takes x18 */
    register uintptr_t x0 __asm__("x0") = (uintptr_t)argument;
    register streaming_fn *x1 __asm__("x1") = function;
    __asm__ volatile(".arch_extension sme\n"
                     "mrs %[flags], fpsr\n"
                     "smstart\n"
                     "blr x1\n"
                     "smstop\n"
                     "msr fpsr, %[flags]"
                     : [flags] "=&r"(flags), "+r"(x0), "+r"(x1)
                     :
                     : "memory", "cc", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                       "x12", "x13", "x14", "x15", "x16", "x17", "x30", "v0", "v1", "v2", "v3",
                       "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15",
                       "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26",
                       "v27", "v28", "v29", "v30", "v31");
    return (unsigned)x0;
}

/* The mask changes outside streaming mode: the C library's code may not run there. */
static NOINLINE unsigned enter_masked(streaming_fn *function, const void *argument)
{
    HOLD_SIGNALS_IF(true);
    return enter(function, argument);
}

NOINLINE unsigned mopa_sme_call(streaming_fn *function, const void *argument)
{
    return mopa_tuning.mask_signals ? enter_masked(function, argument) : enter(function, argument);
}
