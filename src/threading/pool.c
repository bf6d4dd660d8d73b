/* Any worker may join any job on the board, so concurrent callers share one set of workers. The
 * lock is only for sleeping, and for starting and retiring threads. */
#include "threading/pool.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>

#include "threading/clock.h"
#include "threading/interruptions.h"
#include "threading/limits.h"
#include "threading/once.h"
#include "threading/openmp.h"
#include "threading/placement.h"
#include "threading/workspace.h"

enum {
    OFFERS = 8,             /* further concurrent callers work alone */
    SPIN_NS = 300000,       /* the longest busy wait: about ten wake-ups */
    IDLE_SPIN_NS = 2000000, /* shared by the workers of a call after it: 2% of a core at 10 Hz */
    YIELD_NS = 20000,       /* after this, a spinning worker gives way to other threads */
    RETRY_NS = 100000000,   /* after a thread could not be started */
    IDLE_SECONDS = 1, /* then a worker retires, or a program could never end with its threads */
    STACK_BYTES = 512 << 10, /* at least; musl's default is a quarter of this */
};

struct worker {
    pthread_t thread;
    pthread_cond_t woken;
    /* A retired worker is joined when its place is next needed, or the library is unloaded. */
    _Atomic enum { VACANT, AWAKE, ASLEEP, RETIRED } state;
    int cpu;         /* on which it fell asleep */
    int64_t off_cpu; /* time_off_cpu() when it began to look for its job */
    int company;     /* the seats of the job that it has just left, or 0 */
    struct placement placement;
};

static struct {
    struct offer board[OFFERS];
    alignas(LONGEST_LINE) atomic_uint calls, claimed; /* jobs so far; a bit for each offer in use */
    alignas(LONGEST_LINE) atomic_int searching;       /* workers that are awake and have no job */
    alignas(LONGEST_LINE) atomic_int started, asleep, waiters;
    atomic_bool usable, stopping;
    _Atomic int64_t start_after;
    alignas(LONGEST_LINE) pthread_mutex_t lock;
    pthread_cond_t changed;                /* for the waiters */
    int places;                            /* the part of `workers` that has been used */
    struct worker *sleepers[MOST_THREADS]; /* the latest last, so that surplus workers retire */
} pool;

static struct worker workers[MOST_THREADS];
static struct once created;

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

/* The lock is seldom held for as long as falling asleep on it would take. */
static void lock(void)
{
    for (int tries = 0; tries < 100; tries++, relax())
        if (pthread_mutex_trylock(&pool.lock) == 0) return;
    pthread_mutex_lock(&pool.lock);
}

static bool is_within(int value, int least, int most) { return value >= least && value <= most; }

void mopa_wait_until(const atomic_int *word, int least, int most)
{
    if (is_within(*word, least, most)) return;
    for (const int64_t end = now_ns() + SPIN_NS; now_ns() < end; relax())
        if (is_within(*word, least, most)) return;
    /* Cancelling a caller here would leave workers using its stack. */
    const int cancellation = mopa_defer_cancellation();
    const int64_t start = now_ns();
    lock();
    pool.waiters++;
    while (!is_within(*word, least, most)) pthread_cond_wait(&pool.changed, &pool.lock);
    pool.waiters--;
    pthread_mutex_unlock(&pool.lock);
    struct hold *const hold = mopa_current_hold();
    if (hold) hold->asleep += now_ns() - start;
    mopa_restore_cancellation(cancellation);
}

/* Passing through the lock orders this after a waiter's last look at its word. A fork's child that
 * has shared no job yet still has its parent's count, and its lock. */
void mopa_notify_waiters(void)
{
    if (!pool.waiters || !done_in_this_process(&created)) return;
    lock();
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.changed);
}

unsigned mopa_calls_so_far(void) { return pool.calls; }

bool mopa_linger(const struct offer *offer, unsigned seen)
{
    for (const int64_t end = now_ns() + SPIN_NS; offer->seats && now_ns() < end; relax())
        if (pool.calls != seen) return true;
    return false;
}

static int vacancies(int offer)
{
    const struct offer *o = &pool.board[offer];
    return pool.claimed >> offer & 1 ? (int)max(o->seats - o->visitors, 0) : 0;
}

/* The time for which the calling thread has been neither running nor waiting for another's task,
 * plus a constant. */
static int64_t time_off_cpu(void)
{
    const struct hold *const hold = mopa_current_hold();
    return now_ns() - read_clock(CLOCK_THREAD_CPUTIME_ID) - (hold ? hold->asleep : 0);
}

/* A worker that spent most of a job waiting for its core has held the others up for longer than it
 * helped them. It stays away for some times as long, so that this costs little overall. */
static void rest_if_preempted(struct worker *self, int64_t start)
{
    enum { LEAST_NS = 1000000, FACTOR = 16, LONGEST_NS = 80000000 };
    const int64_t spent = now_ns() - start, before = self->off_cpu;
    if (spent < LEAST_NS) return;
    const int64_t lost = min(time_off_cpu() - before, spent);
    if (2 * lost > spent && !pool.stopping)
        (void)nanosleep(&(struct timespec){.tv_nsec = min(FACTOR * lost, LONGEST_NS)}, NULL);
}

static bool find_job(struct worker *self, int64_t now)
{
    bool found = false;
    for (int i = 0; i < OFFERS; i++) {
        if (!vacancies(i)) continue;
        const int seats = pool.board[i].seats;
        pool.searching--;
        if (mopa_join(&pool.board[i])) {
            self->company = seats;
            found = true;
            rest_if_preempted(self, now);
        }
        pool.searching++;
    }
    return found;
}

static void remove_sleeper(struct worker *worker)
{
    int i = --pool.asleep;
    for (struct worker *above = pool.sleepers[i]; above != worker;) {
        struct worker *const next = pool.sleepers[--i];
        pool.sleepers[i] = above;
        above = next;
    }
    worker->state = AWAKE;
    pool.searching++;
}

/* Linux wakes a thread where it slept if that CPU is idle, and otherwise often queues it behind its
 * waker. So this prefers one that slept elsewhere. If there is none, and `or_spare`, it returns
 * false to ask for a new thread, which Linux starts on the idlest CPU. */
static bool wake_one(bool or_spare)
{
    const int here = mopa_current_cpu();
    lock();
    int i = pool.asleep - 1;
    struct worker *worker = i >= 0 ? pool.sleepers[i] : NULL;
    while (i >= 0 && here >= 0 && pool.sleepers[i]->cpu == here) i--;
    if (i >= 0) worker = pool.sleepers[i];
    const bool spare = i < 0 && worker && or_spare && mopa_is_unpinned(&worker->placement);
    if (worker && !spare) remove_sleeper(worker);
    pthread_mutex_unlock(&pool.lock);
    if (worker && !spare) pthread_cond_signal(&worker->woken);
    return !spare;
}

static ptrdiff_t wakes_for(ptrdiff_t wanted)
{
    if (!pool.asleep) return 0;
    ptrdiff_t seats = 0;
    for (int i = 0; i < OFFERS; i++) seats += vacancies(i);
    const bool one_caller = !(pool.claimed & (pool.claimed - 1));
    return min((one_caller ? min(seats, wanted) : seats) - pool.searching, 2);
}

void mopa_wake_workers(ptrdiff_t wanted)
{
    for (ptrdiff_t i = wakes_for(wanted); i > 0; i--) (void)wake_one(false);
}

/* False if none of the jobs called after `seen` had a seat. The next tends to follow the end of the
 * last one closely. */
static bool spin_for_job(struct worker *self, unsigned *seen)
{
    self->off_cpu = time_off_cpu();
    const int64_t start = now_ns(),
                  share = IDLE_SPIN_NS / max(self->company ? self->company : pool.started, 1);
    self->company = 0;
    for (int64_t now = start, busy = start; now - start < SPIN_NS && now - busy < share;) {
        const unsigned before = *seen;
        if ((*seen = pool.calls) != before && (pool.stopping || find_job(self, now))) return true;
        if (now - start > YIELD_NS) sched_yield();
        relax();
        now = now_ns();
        if (pool.claimed) busy = now;
    }
    return false;
}

/* False if the worker is to retire instead. A caller counts its call and then the workers, so
 * either it sees this one asleep or gone, or this one sees its call. */
static bool sleep_until_called(struct worker *self, unsigned seen)
{
    struct timespec deadline;
    (void)clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += IDLE_SECONDS;
    self->cpu = mopa_current_cpu();
    bool idle = false;
    lock();
    self->state = ASLEEP;
    pool.sleepers[pool.asleep++] = self;
    pool.searching--;
    const bool called = pool.calls != seen;
    while (!called && !idle && !pool.stopping && self->state == ASLEEP)
        idle = pthread_cond_timedwait(&self->woken, &pool.lock, &deadline) == ETIMEDOUT;
    idle &= self->state == ASLEEP;
    if (idle) pool.started--;
    if (self->state == ASLEEP) remove_sleeper(self);
    if (idle) {
        pool.searching--;
        self->state = RETIRED;
    }
    pthread_mutex_unlock(&pool.lock);
    return !idle;
}

static void *work(void *worker)
{
    struct worker *self = worker;
    struct hold hold; /* never released, so that no task makes a system call for one */
    mopa_hold_signals(&hold);
    hold.in_task = true;
    hold.worker = (int)(self - workers);
    mopa_drop_inherited_za();
    mopa_settle_worker(&self->placement);
    for (unsigned seen = pool.calls - 1; !pool.stopping;)
        if (!spin_for_job(self, &seen) && !sleep_until_called(self, seen)) break;
    mopa_unshelve_workspace(hold.worker);
    mopa_free_workspace();
    return NULL;
}

/* It inherits the caller's blocked signals. */
static bool start_worker(const struct placement *placement)
{
    struct worker *worker = workers;
    while (worker < workers + pool.places && worker->state != VACANT && worker->state != RETIRED)
        worker++;
    if (worker == workers + pool.places) {
        if (pthread_cond_init(&worker->woken, NULL) != 0) return false;
        pool.places++;
    } else if (worker->state == RETIRED) {
        pthread_join(worker->thread, NULL);
    }
    worker->state = VACANT;
    worker->placement = *placement;
    pthread_attr_t attributes;
    size_t stack = 0;
    if (pthread_attr_init(&attributes) != 0) return false;
    if (pthread_attr_getstacksize(&attributes, &stack) == 0 && stack < STACK_BYTES)
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&worker->thread, &attributes, work, worker) == 0) worker->state = AWAKE;
    pthread_attr_destroy(&attributes);
    return worker->state == AWAKE;
}

static NOINLINE void start_workers(int wanted)
{
    if (pool.stopping || now_ns() < pool.start_after) return;
    const int cancellation = mopa_defer_cancellation();
    mopa_find_openmp(false);
    const struct placement placement = mopa_place_workers();
    lock();
    while (pool.started < wanted && !pool.stopping && now_ns() >= pool.start_after) {
        if (start_worker(&placement)) {
            pool.started++;
            pool.searching++;
        } else {
            pool.start_after = now_ns() + RETRY_NS;
        }
    }
    pthread_mutex_unlock(&pool.lock);
    mopa_restore_cancellation(cancellation);
}

void mopa_call_workers(int seats, bool inner)
{
    pool.calls++;
    const bool or_spare = !inner && pool.asleep && pool.started == seats &&
                          seats < mopa_usable_cpus() && now_ns() >= pool.start_after;
    bool spare = false;
    for (ptrdiff_t i = wakes_for(seats); i > 0; i--) spare |= !wake_one(or_spare);
    if (!inner && pool.started < seats + spare) start_workers(seats + spare);
}

/* Also runs in the child of a fork, which has none of the threads that the old state speaks of. */
static void create_pool(void)
{
    memset(&pool, 0, sizeof pool);
    pool.usable =
        pthread_mutex_init(&pool.lock, NULL) == 0 && pthread_cond_init(&pool.changed, NULL) == 0;
}

void mopa_prepare_pool(void) { mopa_once_in_each_process(&created, create_pool); }

struct offer *mopa_claim_offer(void)
{
    mopa_prepare_pool();
    for (int i = 0; pool.usable && i < OFFERS; i++)
        if (!(atomic_fetch_or(&pool.claimed, 1U << i) >> i & 1)) return &pool.board[i];
    return NULL;
}

void mopa_return_offer(struct offer *offer) { pool.claimed &= ~(1U << (offer - pool.board)); }

/* Workers leave after their current task; a caller still at work does the rest itself. */
void mopa_close_pool(void)
{
    if (done_in_this_process(&created) && pool.usable) {
        lock();
        pool.stopping = true;
        pool.calls++;
        for (int i = 0; i < OFFERS; i++) pool.board[i].seats = 0;
        pthread_mutex_unlock(&pool.lock);
        for (int i = 0; i < pool.places; i++) pthread_cond_signal(&workers[i].woken);
        /* A program's last thread calls exit(), and may be a worker. musl lets it wait for itself.
         */
        for (int i = 0; i < pool.places; i++)
            if (workers[i].state != VACANT && !pthread_equal(workers[i].thread, pthread_self()))
                pthread_join(workers[i].thread, NULL);
    }
    mopa_close_workspace();
}
