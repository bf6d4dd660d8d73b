#include "threading/interruptions.h"

#include <pthread.h>

#include "base/compiler.h"

void mopa_block_signals(sigset_t *saved)
{
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, saved);
}

void mopa_restore_signals(const sigset_t *saved) { pthread_sigmask(SIG_SETMASK, saved, NULL); }

bool mopa_signal_waits(const sigset_t *saved)
{
    sigset_t pending;
    if (sigpending(&pending) != 0) return false;
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&pending, number) == 1 && !sigismember(saved, number)) return true;
    return false;
}

/* Bionic cannot cancel a thread, and has neither the function nor the macro (its docs/status.md).
 * The reference is weak so that any build's imports can be held to what bionic has. */
#if defined(PTHREAD_CANCEL_DISABLE)
#pragma weak pthread_setcancelstate

static int set_cancellation(int state)
{
    int previous = 0;
    if (pthread_setcancelstate) pthread_setcancelstate(state, &previous);
    return previous;
}

int mopa_defer_cancellation(void) { return set_cancellation(PTHREAD_CANCEL_DISABLE); }
void mopa_restore_cancellation(int saved) { (void)set_cancellation(saved); }
#else
int mopa_defer_cancellation(void) { return 0; }
void mopa_restore_cancellation(int saved) { (void)saved; }
#endif
