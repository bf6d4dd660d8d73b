#include "machine.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "gemm/nest.h"
#include "timeline.h"

int __real_clock_gettime(clockid_t clock, struct timespec *time);
unsigned __real_mopa_nest(const struct plan *plan, const struct product *product);
unsigned __wrap_mopa_nest(const struct plan *plan, const struct product *product);

/* Less than this between two events is the scheduler's own code, and no work. */
enum { WORK_NS = 1000 };

struct core cores[MOST_CORES], *self = cores;
int core_count = 1;

static int first_slow = MOST_CORES;
static int64_t resumed, overhead;         /* in real time */
static int64_t bandwidth, memory_free;    /* 0 for no limit; when it has served all so far */
static int64_t product_bytes, product_ns; /* since the last event */
static const struct core *cache_owner;    /* whose work is in the real core's L2 */
static bool took_line;                    /* in this event, as taking a task does */

static int64_t read_ns(clockid_t clock)
{
    struct timespec time;
    __real_clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

int64_t real_ns(void) { return read_ns(CLOCK_MONOTONIC); }

/* The time that other programs have had the real core since the last call. */
static int64_t stolen_ns(void)
{
    static int64_t before;
    const int64_t total = real_ns() - read_ns(CLOCK_THREAD_CPUTIME_ID), stolen = total - before;
    before = total;
    return stolen;
}

void machine_start(int count, int slow, int64_t operand_bytes)
{
    first_slow = count - slow;
    if (operand_bytes > max((ptrdiff_t)count * CORE_CACHE, LEAST_CACHE))
        bandwidth = max((ptrdiff_t)count * CORE_BANDWIDTH, LEAST_BANDWIDTH);
    overhead = INT64_MAX;
    for (int i = 0; i < 1000; i++) {
        const int64_t start = real_ns();
        overhead = min(overhead, real_ns() - start);
    }
    self->parked_at = -1;
    (void)stolen_ns();
    resumed = real_ns();
}

/* A is read for each block of columns, and C read and written for each block of the depth. */
unsigned __wrap_mopa_nest(const struct plan *plan, const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t b = product->b_panels.packing == PACKED ? 0 : g->k * g->n;
    const ptrdiff_t elements =
        g->m * g->k * ceil_div(g->n, plan->nc) + b + 2 * g->m * g->n * ceil_div(g->k, plan->kc);
    const int64_t start = real_ns();
    const unsigned path = __real_mopa_nest(plan, product);
    product_ns += real_ns() - start;
    if (path) product_bytes += elements * element_size(product->type);
    return path;
}

void yield(void)
{
    struct core *const before = self;
    for (struct core *core = cores; core < cores + core_count; core++)
        if (core->clock < self->clock) self = core;
    if (self->clock == INT64_MAX) abort(); /* every thread waits for another */
    if (self != before) swapcontext(&before->context, &self->context);
}

void event_begin(void)
{
    enum { TIME_SLICE = 200000 };
    int64_t spent = max(real_ns() - resumed - overhead, 1);
    if (spent > TIME_SLICE) spent = max(spent - clamp(stolen_ns(), 0, spent), 1);
    const int64_t start = self->clock;
    self->clock += self - cores >= first_slow ? SLOWDOWN * spent : spent;
    if (spent >= WORK_NS) {
        if (bandwidth) {
            const int64_t bytes = product_bytes + max(spent - product_ns, 0) * STREAMING_RATE;
            memory_free = max(memory_free, start) + bytes / bandwidth;
            self->clock = max(self->clock, memory_free);
        }
        timeline_add((int)(self - cores), start, self->clock, 2 * product_ns > spent);
        self->polls = 0;
        cache_owner = self;
    }
    product_bytes = product_ns = 0;
    yield();
}

/* A core must not find another's work in L2, so that is pushed out to the shared cache. */
static void clear_private_caches(void)
{
    static volatile char other[8 << 20];
    if (!other[0]) memset((char *)other, 1, sizeof other);
    const ptrdiff_t bytes = min(2 * mopa_this_cpu.l2, sizeof other);
    for (ptrdiff_t i = 0; i < bytes; i += mopa_this_cpu.line) (void)other[i];
    cache_owner = NULL;
}

void event_end(void)
{
    if (took_line && cache_owner && cache_owner != self) clear_private_caches();
    took_line = false;
    resumed = real_ns();
}

void touch(const volatile void *address, bool writes)
{
    enum { LINES = 65521, OWN_LINE_NS = 5 };
    static struct {
        uint64_t holders; /* a bit for each core */
        int64_t free;
    } lines[LINES];
    const size_t at = (uintptr_t)address / 64 % LINES;
    const uint64_t own = UINT64_C(1) << (self - cores), holders = lines[at].holders;
    if (!writes && holders & own) return;
    self->polls = 0;
    self->clock =
        holders & ~own ? max(self->clock, lines[at].free) + LINE_NS : self->clock + OWN_LINE_NS;
    lines[at].holders = writes ? own : holders | own;
    if (!writes) return;
    lines[at].free = self->clock;
    took_line = true;
    for (struct core *core = cores; core < cores + core_count; core++)
        if (core->parked_at >= 0 && holders >> (core - cores) & 1)
            core->clock = min(core->clock, max(core->parked_at, self->clock));
}
