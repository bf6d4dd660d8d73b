/* Mopa's own workers, and the board on which callers offer them jobs. Whoever calls these holds its
 * signals, so no handler finds the pool's lock taken by its own thread. */
#pragma once
#include "threading/job.h"

/* Makes what mopa_wait_until() sleeps on, as a claim also does. It starts no thread. */
void mopa_prepare_pool(void);

/* A place on the board; NULL if it is full. */
struct offer *mopa_claim_offer(void);
void mopa_return_offer(struct offer *offer);

/* Tells the workers of a new job with so many seats, and unless it is an inner one starts those
 * that are lacking. */
void mopa_call_workers(int seats, bool inner);

/* Wakes up to two for the vacant seats. Each helper does so in turn, in logarithmic time overall.
 */
void mopa_wake_workers(ptrdiff_t wanted);

/* For a helper that has found no task ready: spins until workers are called again, and returns
 * true, unless the offer ends or a short time passes first. `seen` is the count from before it
 * looked. */
unsigned mopa_calls_so_far(void);
bool mopa_linger(const struct offer *offer, unsigned seen);

/* Spins, and then sleeps, until the word is in the range. Who changes it calls the second. */
void mopa_wait_until(const atomic_int *word, int least, int most);
void mopa_notify_waiters(void);

/* Stops the workers for good, and frees the workspaces. */
void mopa_close_pool(void);
