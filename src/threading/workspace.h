/* Scratch memory that a thread keeps between calls and frees when it ends. It is a stack, so a
 * routine may hold some while it calls another, and so may a call that a signal interrupts. */
#pragma once
#include <stddef.h>

/* The stack has room for this much of the engine's packed blocks, beside this much of routines'. */
enum { PANELS_BYTES = 27 << 19, ROUTINE_BYTES = (2 << 20) - (16 << 10) };

/* `bytes`, aligned to LONGEST_LINE. What the stack has no room for comes from the heap. NULL if
 * memory cannot be had: every caller has a slower way without. */
void *mopa_workspace(ptrdiff_t bytes);

/* Gives back the last piece that this thread took and still holds. NULL does nothing. */
void mopa_release(void *memory);

/* Between jobs, a worker leaves its stack on a shelf of its own, where a thread that lacks one may
 * take it. So there are as many stacks as threads that work at once, however many take turns. */
void mopa_shelve_workspace(int shelf);
void mopa_unshelve_workspace(int shelf);

/* Frees the calling thread's stack now. */
void mopa_free_workspace(void);

/* The same, for when the library is unloaded or the program exits. */
void mopa_close_workspace(void);
