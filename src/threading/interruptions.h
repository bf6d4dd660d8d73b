/* Keeping a signal handler, or a cancellation, out of code that cannot bear one. */
#pragma once
#include <signal.h>
#include <stdbool.h>

/* Blocks every signal but the thread's own faults, which would otherwise bypass their handlers and
 * end the program. Each of these is a system call. */
void mopa_block_signals(sigset_t *saved);
void mopa_restore_signals(const sigset_t *saved);

/* Whether restoring that mask would deliver one. */
bool mopa_signal_waits(const sigset_t *saved);

/* The first returns what the second takes. */
int mopa_defer_cancellation(void);
void mopa_restore_cancellation(int saved);
