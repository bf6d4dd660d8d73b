/* What the processor offers. */
#pragma once
#include <stddef.h>

#include "base/compiler.h"

enum feature {
    FEATURE_SSE2 = 1 << 0,
    FEATURE_AVX2 = 1 << 1,   /* with FMA */
    FEATURE_AVX512 = 1 << 2, /* F, DQ, BW and VL */
    FEATURE_NEON = 1 << 3,
    FEATURE_SME = 1 << 4,
    FEATURE_SME2 = 1 << 5,
    FEATURE_SME_F64F64 = 1 << 6,
    FEATURE_F16C = 1 << 7,
    FEATURE_VNNI = 1 << 8, /* AVX-512's */
    FEATURE_DOT = 1 << 9,  /* NEON's SDOT, SMMLA and BFMMLA */
    FEATURE_I8MM = 1 << 10,
    FEATURE_BF16 = 1 << 11,
};

struct cpu {
    unsigned features;    /* those that the operating system has enabled too */
    ptrdiff_t l1, l2, l3; /* bytes in one data cache of each level; l3 is 0 if there is none */
    ptrdiff_t line;       /* bytes in a line of L1: a power of two */
    int l1_ways;          /* lines in a set of L1 */
    int l2_cores;         /* cores that share one L2 */
    int cache_threads;    /* CPUs that share the last cache; 0 if that is not known */
    int sme_units;        /* 0 without positive evidence */
};

/* Detected on the first call. */
const struct cpu *mopa_cpu(void);

/* What that returns, for kernels, which run only after it has. */
extern INTERNAL struct cpu mopa_this_cpu;

/* The calling thread's streaming vector length in bytes, or 0 without SME. */
ptrdiff_t mopa_streaming_bytes(void);
