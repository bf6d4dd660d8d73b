/* Small loops on the SME unit, each of which isolates one cost. */
#pragma once
#include "units/sme/gateway.h"

/* What one step of each loop does. */
enum loop_kind {
    LOOP_PRODUCTS,     /* four outer products */
    LOOP_LOADS,        /* loads four vectors, going round `bytes` */
    LOOP_STORES,       /* stores four likewise */
    LOOP_MOVES,        /* moves four out of ZA */
    LOOP_Z_ARITHMETIC, /* one addition into a register */
    LOOP_STRIP_COPY,   /* four outer products, and a copy of four vectors 4 KB after the last */
    LOOP_CORE_STORE,   /* four outer products, and a store by the core */
    LOOP_TURNS,        /* three outer products, and a move of four vectors out of the fourth tile */
    LOOP_PREFETCH,     /* sixteen outer products, and a prefetch of the next line of `bytes` */
    LOOP_SCATTERED,    /* loads from a line of `bytes` that no hardware predicts, then idles */
    LOOP_PREFETCHED    /* the same, with each line prefetched long before */
};

struct probe {
    enum loop_kind kind;
    ptrdiff_t steps;
    char *memory;
    ptrdiff_t bytes; /* whole kilobytes; a power of two for the last two loops */
};

/* Each takes a struct probe. */
streaming_fn run_probe_sme_s, run_probe_sme2_s;

streaming_fn return_at_once_sme_s, return_at_once_sme2_s;
