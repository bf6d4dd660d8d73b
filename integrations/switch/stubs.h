/* A switched slot points at a stub, which jumps to its target. So a pointer that the program copies
 * from a slot follows the switch too, and nothing need be decided before the first call. */
#pragma once
#include <stdatomic.h>
#include <stddef.h>

#include "base/compiler.h"

#define STUB_COUNT 4096 /* AArch64's load reaches no further */
#if defined(__x86_64__)
#define STUB_BYTES 16
#else
#define STUB_BYTES 24
#endif

extern INTERNAL const char mopa_stubs[STUB_COUNT][STUB_BYTES];
extern INTERNAL _Atomic(const void *) mopa_stub_targets[STUB_COUNT];

/* A target that asks mopa_choose_target() where to go, and goes there with the caller's arguments
 * and return address. */
extern INTERNAL const char mopa_ask_for_target[];
INTERNAL const void *mopa_choose_target(size_t stub);
