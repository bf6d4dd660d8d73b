/* No loader lets its lock be tried, so a thread of our own waits for it in the caller's place. */
#include "loader_lock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "threading/clock.h"

enum { PATIENCE_NS = 1000000000, PAUSE_NS = 20000 };

static pthread_t trusted;
static atomic_uint scouts_sent, scouts_back;
static atomic_bool stuck; /* until the next scout is back */

static void forget_scouts(void) { scouts_back = scouts_sent; }

void trust_this_thread(void)
{
    trusted = pthread_self();
    pthread_atfork(NULL, NULL, forget_scouts);
}

static void *scout(void *unused)
{
    dlclose(dlopen(NULL, RTLD_LAZY));
    scouts_back++;
    stuck = false;
    return unused;
}

static bool send_scout(void)
{
    pthread_t thread;
    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &own);
    const bool sent = pthread_create(&thread, NULL, scout, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    if (sent) pthread_detach(thread);
    return sent;
}

bool loader_is_free(void)
{
    if (pthread_equal(pthread_self(), trusted)) return true;
    if ((stuck && scouts_back != scouts_sent) || !send_scout()) return false;
    const unsigned mine = ++scouts_sent;
    for (const int64_t end = now_ns() + PATIENCE_NS; scouts_back < mine;) {
        if (now_ns() > end) {
            stuck = true;
            return false;
        }
        nanosleep(&(struct timespec){0, PAUSE_NS}, NULL);
    }
    return true;
}
