/* The probes pass 64-bit integers, whose low half, on these little-endian processors, is all that a
 * library with 32-bit ones reads. */
#include "library.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "conventions.h"

struct library open_library(const void *address, const struct decoration *decoration)
{
    struct library library = {module_at(address), NULL, decoration};
    if (library.module.base) {
        const char *path = *library.module.path ? library.module.path : NULL;
        library.handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
    }
    return library;
}

void close_library(struct library library)
{
    if (library.handle) dlclose(library.handle);
}

static void *symbol_in(struct library library, const char *symbol)
{
    void *address = library.handle ? dlsym(library.handle, symbol) : NULL;
    return address && module_at(address).base == library.module.base ? address : NULL;
}

void *routine_in(struct library library, const char *stem)
{
    char symbol[LONGEST_SYMBOL];
    decorate(symbol, library.decoration, stem);
    return symbol_in(library, symbol);
}

bool is_mopa(struct library library)
{
    return symbol_in(library, "mopa_version") || symbol_in(library, "mopa_version64_");
}

/* 1 in 32 bits, and negative in 64, which makes a vector empty. */
static const int64_t ONE_OR_NEGATIVE = 1 - (INT64_C(1) << 32), ONE = 1;

static int bits_from_dot(double dot) { return dot == 1 ? 32 : dot == 0 ? 64 : 0; }

static int probe_ddot(void *routine)
{
    typedef double ddot(const int64_t *, const double *, const int64_t *, const double *,
                        const int64_t *);
    const double x = 1;
    return bits_from_dot((__extension__(ddot *) routine)(&ONE_OR_NEGATIVE, &x, &ONE, &x, &ONE));
}

static int probe_cblas_ddot(void *routine)
{
    typedef double ddot(int64_t, const double *, int64_t, const double *, int64_t);
    const double x = 1;
    return bits_from_dot((__extension__(ddot *) routine)(ONE_OR_NEGATIVE, &x, 1, &x, 1));
}

/* It clears as much of `info` as its integers have. */
static int probe_dgetrf(void *routine)
{
    typedef void dgetrf(const int64_t *, const int64_t *, double *, const int64_t *, int64_t *,
                        int64_t *);
    double a = 1;
    int64_t pivot = 0, info = -1;
    (__extension__(dgetrf *) routine)(&ONE, &ONE, &a, &ONE, &pivot, &info);
    return info == 0 ? 64 : info == -(INT64_C(1) << 32) ? 32 : 0;
}

/* Some programs have a ddot of their own, so a probe wants a second routine beside its own. */
static const struct probe {
    const char *stem, *companion;
    int (*integer_bits)(void *routine);
} PROBES[] = {{"ddot", "dgemm", probe_ddot},
              {"cblas_ddot", "cblas_dgemm", probe_cblas_ddot},
              {"dgetrf", "dpotrf", probe_dgetrf},
              {0}};

static const struct probe *probe_for(struct library library)
{
    for (const struct probe *probe = PROBES; probe->stem; probe++)
        if (routine_in(library, probe->stem) && routine_in(library, probe->companion)) return probe;
    return NULL;
}

bool is_blas(struct library library) { return probe_for(library); }

/* Either result comes in the same register, a float in its low half. Returns whether it is known.
 */
static bool probe_float_result(void *routine, enum convention *convention)
{
    typedef double sdot(const int64_t *, const float *, const int64_t *, const float *,
                        const int64_t *);
    const float x = 3;
    const union {
        double as_double;
        float as_float;
    } result = {(__extension__(sdot *) routine)(&ONE, &x, &ONE, &x, &ONE)};
    *convention = result.as_float == 9 ? AS_GFORTRAN : DOUBLE_RESULT;
    return result.as_float == 9 || result.as_double == 9;
}

/* A dot that returns by value takes the first argument for its length, 0, and does nothing. Any
 * other stores x'x there. */
static enum convention probe_complex_result(void *routine)
{
    typedef void dot(void *, const void *, const void *, const void *, const void *, const void *);
    const double x[2] = {1.5, 0}; /* not zero as a complex float either */
    uint64_t result[2] = {0, 0};
    (__extension__(dot *) routine)(result, &ONE, x, &ONE, x, &ONE);
    return result[0] ? HIDDEN_RESULT : AS_GFORTRAN;
}

struct abi abi_of(struct library library, const char *stem)
{
    const struct probe *probe = probe_for(library);
    if (!probe) return (struct abi){0};
    struct abi abi = {probe->integer_bits(routine_in(library, probe->stem)), AS_GFORTRAN};
    if (adapter_for(stem, DOUBLE_RESULT)) {
        void *sdot = routine_in(library, "sdot");
        if (!sdot || !probe_float_result(sdot, &abi.convention)) abi.integer_bits = 0;
    } else if (adapter_for(stem, HIDDEN_RESULT)) {
        abi.convention = probe_complex_result(routine_in(library, stem));
    }
    return abi;
}

/* Also from the libraries that it depends on, as Debian's libblas.so.3 does on libopenblas. */
static count_fn *function_near(struct library library, const char *name, bool decorated)
{
    char symbol[LONGEST_SYMBOL];
    (void)snprintf(symbol, sizeof symbol, "%s%s%s", decorated ? library.decoration->prefix : "",
                   name, decorated ? library.decoration->cblas_suffix : "");
    return __extension__(count_fn *) dlsym(library.handle, symbol);
}

count_fn *thread_count_of(struct library library)
{
    /* An OpenBLAS that was built without threads says 1, whatever the user wants. */
    count_fn *parallel = function_near(library, "openblas_get_parallel", true);
    if (parallel)
        return parallel() ? function_near(library, "openblas_get_num_threads", true) : NULL;
    count_fn *mkl = function_near(library, "MKL_Get_Max_Threads", false);
    return mkl ? mkl : function_near(library, "flexiblas_get_num_threads", false);
}
