/* The slots that the switch has taken, each with its stub. */
#pragma once
#include "verdict.h"

/* Starts to follow the loader; the rest needs it. */
void start_bindings(void);

/* Points every slot that Mopa might take at a stub, now and in modules loaded later; or undoes it.
 */
void take_slots(void);
void restore_slots(void);
bool slots_are_taken(void);

/* Settles, as its first call would, what becomes of a slot that holds `address`. False if that is
 * no stub. */
bool verdict_on_stub(const void *address, struct verdict *verdict);
