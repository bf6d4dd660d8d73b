/* The L2 and DRAM behind one M4 Pro SME unit, and the lines that the core holds modified. Times are
 * in cycles. README.md gives the sources. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { LINE_SHIFT = 7, PAGE_SHIFT = 14, WAYS = 16, SETS = 8192, L1_LINES = 1024, BANKS = 4 };
/* Equal strides that start the hardware's prefetcher, and the strides by which it then leads. */
enum { STEADY = 16, STREAM_AHEAD = 8 };

static const double DRAM_LINE = 4.8; /* 105 GB/s */
static const double BANK_LINE = 9;   /* 56 GB/s through one bank */
static const double DRAM_LATENCY = 400;
static const double STORE_FILL = 0.5; /* the share of a line's time that a store's miss takes */
static const double QUEUE = 400;      /* a prefetch holds the core up while the backlog is longer */
static const double FROM_CORE = 20;   /* taking over a line that the core has just written */

struct way {
    uint32_t line;
    bool dirty, untouched;
    double ready;
};

struct memory {
    struct way sets[SETS][WAYS]; /* most recently used first */
    uint32_t core_wrote[L1_LINES], last_line, stride, run;
    double dram_free, bank_free[BANKS];
    unsigned long fetched, missed, from_core;
    int ways; /* of 1 MB each: those that other programs leave us */
};

static inline double later(double a, double b) { return a > b ? a : b; }

/* Pages lie anywhere in physical memory, so the cache starts to miss well before it is full. */
static inline struct way *set_of(struct memory *m, uint32_t line)
{
    uint64_t hash = (line >> (PAGE_SHIFT - LINE_SHIFT)) * 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9U;
    return m->sets[(hash >> 40 ^ (line & ((1 << (PAGE_SHIFT - LINE_SHIFT)) - 1))) % SETS];
}

/* Strips that lie a multiple of 4 KB apart share a bank. */
static inline double *bank_of(struct memory *m, uint32_t line)
{
    return &m->bank_free[(line >> 1 ^ line >> 3) % BANKS];
}

static inline double backlog(struct memory *m, uint32_t line)
{
    return later(m->dram_free, *bank_of(m, line));
}

static inline double transfer(struct memory *m, uint32_t line, double share, double now)
{
    m->dram_free = later(m->dram_free, now) + share * DRAM_LINE;
    *bank_of(m, line) = later(*bank_of(m, line), now) + share * BANK_LINE;
    return backlog(m, line);
}

/* Brings a line into L2, asking at `now`. Returns when it is there. */
static inline double fetch(struct memory *m, uint32_t line, bool store, double now)
{
    struct way *set = set_of(m, line);
    int at = 0;
    while (at < m->ways - 1 && set[at].line != line) at++;
    struct way way = set[at];
    if (way.line != line) {
        if (way.dirty) transfer(m, way.line, 1, now);
        way = (struct way){line, false, true,
                           transfer(m, line, store ? STORE_FILL : 1, now) + DRAM_LATENCY};
        m->fetched++;
    }
    way.dirty |= store;
    for (; at > 0; at--) set[at] = set[at - 1];
    set[0] = way;
    return way.ready;
}

/* The same for a load or store of the unit. `first` says that it had not used the line yet. */
static inline double demand(struct memory *m, uint32_t line, bool store, double now, bool *first)
{
    const unsigned long before = m->fetched;
    const double ready = fetch(m, line, store, now);
    struct way *way = set_of(m, line);
    m->missed += m->fetched - before;
    *first |= way->untouched;
    way->untouched = false;
    return ready;
}

/* The hardware's prefetcher follows loads of new lines at a steady stride. */
static inline void follow(struct memory *m, uint32_t line, uint32_t count, double now)
{
    m->run = line - m->last_line == m->stride ? m->run + 1 : 0;
    m->stride = line - m->last_line;
    m->last_line = line;
    for (uint32_t i = 0; m->run >= STEADY && i < count; i++)
        fetch(m, line + i + STREAM_AHEAD * m->stride, false, now);
}

/* What the unit pays if the core holds the line modified. */
static inline double take_from_core(struct memory *m, uint32_t line)
{
    if (m->core_wrote[line % L1_LINES] != line) return 0;
    m->core_wrote[line % L1_LINES] = 0;
    m->from_core++;
    return FROM_CORE;
}
