/* What the first call settles: the kernels for each format, and the variables. */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>

#include "cpu/cpu.h"
#include "kernels/kernels.h"

/* One table from the list in cmake/Kernels.cmake. */
struct listed_kernel {
    struct kernels table; /* its name, and one of the families */
    const char *backend;  /* as MOPA_BACKEND spells it */
    enum type type;
    unsigned needs; /* enum feature */
    int level;      /* the least value of the knob narrow_extensions that allows it */
    bool is_unit;
};

/* Goes through the backends that run here, best first, giving the first kernel of each. It starts
 * from NULL and ends with it. */
const struct listed_kernel *mopa_next_backend(const struct listed_kernel *before);

struct runtime {
    bool verbose;
    bool forced; /* by MOPA_BACKEND */
    const char
        *name; /* of float's GEMM kernel; another format's may be from further down the list */
    /* The best that run here, and the best that are no unit's, which take what a unit declines. */
    struct kernels best[FORMAT_COUNT], simd[FORMAT_COUNT];
};

/* Both are NULL before the first call, and the second stays so if calls are logged or profiled. */
extern INTERNAL _Atomic(const struct runtime *) mopa_started, mopa_unwatched;
const struct runtime *mopa_start(void);

/* mopa_runtime() for a question about the library, which MOPA_MARK does not count as a call. */
const struct runtime *mopa_settings(void);

/* Reads the CPU and the environment on the first call; one load after that. */
INLINE const struct runtime *mopa_runtime(void)
{
    const struct runtime *runtime = atomic_load_explicit(&mopa_started, memory_order_acquire);
    return UNLIKELY(!runtime) ? mopa_start() : runtime;
}

INLINE const struct kernels *mopa_kernels(enum type type) { return &mopa_runtime()->best[type]; }

INLINE const struct kernels *mopa_simd_kernels(enum type type)
{
    return &mopa_runtime()->simd[type];
}

/* The log's name for what ran a call that took these paths. */
INLINE const char *name_of_runner(enum type type, unsigned path)
{
    return (path & PATH_STREAMING ? mopa_kernels(type) : mopa_simd_kernels(type))->name;
}
