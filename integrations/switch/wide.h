/* libmopa64's functions, which EntryPoints.cmake writes out: their names up to a NULL, and a jump
 * under each through its target. */
#pragma once
#include "assembly.h"

extern const char *const WIDE_SYMBOLS[];
extern void *mopa_wide_targets[];

#define JUMP(index, name)                                                                          \
    __asm__(".text\n.p2align 2\n" FUNCTION(name) LANDING JUMP_THROUGH("mopa_wide_targets", #index));
