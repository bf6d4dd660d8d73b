/* The C library's threads and clocks, on the simulated machine. The linker's --wrap sends the
 * library's calls here. */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/index.h"
#include "cpu/cpu.h"
#include "machine.h"

#define WRAP(type, name, ...)                                                                      \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

/* A thread that only looks at the clock and at lines that it holds is spinning. To save real time,
 * it is parked until one of them is written, or for a moment. */
WRAP(int, clock_gettime, clockid_t clock, struct timespec *time)
{
    enum { POLLS = 4, PARKED_NS = 10000 };
    (void)clock;
    event_begin();
    if (++self->polls > POLLS) {
        self->parked_at = self->clock;
        self->clock += PARKED_NS;
        yield();
        self->parked_at = -1;
    }
    *time = (struct timespec){self->clock / 1000000000, self->clock % 1000000000};
    event_end();
    return 0;
}

WRAP(int, sched_getcpu, void) { return (int)(self - cores); }
WRAP(int, mopa_current_cache, void)
{
    return mopa_this_cpu.cache_threads ? (int)(self - cores) / mopa_this_cpu.cache_threads : 0;
}

/* There are none, and an event in the middle of a product would spoil the count of its traffic. */
WRAP(void, mopa_admit_signals, void) {}

WRAP(int, sched_yield, void) { return 0; }
WRAP(void *, pthread_getspecific, pthread_key_t key) { return self->keys[key]; }

WRAP(int, pthread_setspecific, pthread_key_t key, void *value)
{
    self->keys[key] = value;
    return 0;
}

/* False if the deadline came first. */
static bool sleep_on(const void *object, int64_t deadline)
{
    self->waits_on = object;
    self->clock = deadline;
    yield();
    const bool woken = !self->waits_on;
    self->waits_on = NULL;
    return woken;
}

static void wake(const void *object, int most)
{
    for (struct core *core = cores; most && core < cores + core_count; core++) {
        if (core->waits_on != object) continue;
        self->clock += SIGNAL_NS;
        core->waits_on = NULL;
        core->clock = self->clock + WAKE_NS;
        most--;
    }
}

static void lock(pthread_mutex_t *mutex)
{
    for (touch(mutex, true); *(char *)mutex; touch(mutex, true)) (void)sleep_on(mutex, INT64_MAX);
    *(char *)mutex = 1;
}

static void unlock(pthread_mutex_t *mutex)
{
    touch(mutex, true);
    *(char *)mutex = 0;
    wake(mutex, 1);
}

static int wait_on(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline)
{
    event_begin();
    unlock(mutex);
    const bool woken = sleep_on(condition, deadline);
    lock(mutex);
    event_end();
    return woken ? 0 : ETIMEDOUT;
}

#define EVENT(action) (event_begin(), (action), event_end(), 0)

WRAP(int, pthread_mutex_lock, pthread_mutex_t *mutex) { return EVENT(lock(mutex)); }
WRAP(int, pthread_mutex_unlock, pthread_mutex_t *mutex) { return EVENT(unlock(mutex)); }
WRAP(int, pthread_cond_signal, pthread_cond_t *condition) { return EVENT(wake(condition, 1)); }
WRAP(int, pthread_cond_broadcast, pthread_cond_t *condition)
{
    return EVENT(wake(condition, MOST_CORES));
}

WRAP(int, pthread_mutex_trylock, pthread_mutex_t *mutex)
{
    event_begin();
    touch(mutex, true);
    const bool taken = *(char *)mutex;
    *(char *)mutex = 1;
    event_end();
    return taken ? EBUSY : 0;
}

WRAP(int, pthread_cond_wait, pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_on(condition, mutex, INT64_MAX);
}

WRAP(int, pthread_cond_timedwait, pthread_cond_t *condition, pthread_mutex_t *mutex,
     const struct timespec *until)
{
    return wait_on(condition, mutex, (int64_t)until->tv_sec * 1000000000 + until->tv_nsec);
}

static void thread_main(void)
{
    event_end();
    self->run(self->argument);
    event_begin();
    self->run = NULL;
    wake(self, 1);
    (void)sleep_on(NULL, INT64_MAX);
}

static int start_thread(struct core *core, pthread_t *thread)
{
    enum { STACK = 1 << 20 };
    void *stack = malloc(STACK);
    if (!stack) return EAGAIN;
    (void)getcontext(&core->context);
    core->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK};
    makecontext(&core->context, thread_main, 0);
    *thread = (pthread_t)(core - cores);
    core_count = (int)max(core_count, core - cores + 1);
    return 0;
}

WRAP(int, pthread_create, pthread_t *thread, const void *attributes, void *(*run)(void *),
     void *argument)
{
    (void)attributes;
    event_begin();
    struct core *core = cores + 1;
    while (core < cores + MOST_CORES && core->run) core++;
    self->clock += CREATE_NS;
    int error = EAGAIN;
    if (core < cores + MOST_CORES) {
        *core = (struct core){
            .clock = self->clock + WAKE_NS, .parked_at = -1, .run = run, .argument = argument};
        error = start_thread(core, thread);
    }
    event_end();
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    (void)result;
    event_begin();
    if (cores[thread].run) (void)sleep_on(&cores[thread], INT64_MAX);
    event_end();
    return 0;
}
