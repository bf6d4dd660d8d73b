#include "verdict.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include "base/compiler.h"
#include "conventions.h"
#include "libmopa.h"

/* A slot that the loader binds lazily points into its own module until the first call. Its routine
 * is then the first of that name in the program or, after RTLD_LOCAL, among the module's
 * dependencies. RTLD_DEEPBIND reverses that order and leaves no trace, so both count. */
struct candidates {
    const void *first, *second;
};

static struct candidates look_up(const struct decoration *decoration, const char *stem,
                                 const void *module)
{
    char symbol[LONGEST_SYMBOL];
    decorate(symbol, decoration, stem);
    const struct library importer = open_library(module, decoration);
    const void *global = dlsym(RTLD_DEFAULT, symbol);
    const void *local = importer.handle ? dlsym(importer.handle, symbol) : NULL;
    close_library(importer);
    return (struct candidates){global ? global : local, local ? local : global};
}

static struct candidates servers_of(const struct name *name, const void *module, const void *bound)
{
    if (bound) return (struct candidates){bound, bound};
    return look_up(name->decoration, name->stem, module);
}

static _Atomic(count_fn *) thread_counts[8];

static void follow_thread_count(count_fn *count)
{
    for (size_t i = 0; count && i < COUNT_OF(thread_counts); i++) {
        count_fn *known = NULL;
        if (atomic_compare_exchange_strong(&thread_counts[i], &known, count) || known == count)
            return;
    }
}

int least_thread_count(void)
{
    int least = 0;
    for (size_t i = 0; i < COUNT_OF(thread_counts) && thread_counts[i]; i++) {
        const int count = atomic_load(&thread_counts[i])();
        if (count > 0 && (!least || count < least)) least = count;
    }
    return least;
}

/* Sets `abi`, or returns the reason for doubt. */
static const char *examine(struct library library, const void *routine, const char *stem,
                           struct abi *abi)
{
    if (!library.handle) return "no loaded library serves it";
    if (is_mopa(library)) return "it is Mopa's already";
    if (routine_in(library, stem) != routine || !is_blas(library))
        return "its library is not a whole BLAS or LAPACK";
    *abi = abi_of(library, stem);
    return abi->integer_bits ? NULL : "its library's integer width or results are unclear";
}

static const void *entry_point(const char *stem, struct abi abi)
{
    char symbol[LONGEST_SYMBOL];
    const bool wide = abi.integer_bits == 64;
    decorate(symbol, wide ? &WIDE_NAMES : &PLAIN_NAMES, stem);
    void *libmopa = open_libmopa(), *routine = libmopa ? dlsym(libmopa, symbol) : NULL;
    if (!routine || abi.convention == AS_GFORTRAN) return routine;
    return adapt(adapter_for(stem, abi.convention), wide, routine);
}

struct verdict judge(const struct name *name, const void *module, const void *bound)
{
    const struct candidates servers = servers_of(name, module, bound);
    const struct library library = open_library(servers.first, name->decoration);
    struct abi abi = {0}, other_abi = {0};
    struct verdict verdict = {.server = library.module};
    verdict.reason = examine(library, servers.first, name->stem, &abi);
    if (!verdict.reason && servers.second != servers.first) {
        const struct library other = open_library(servers.second, name->decoration);
        if (examine(other, servers.second, name->stem, &other_abi) ||
            other_abi.integer_bits != abi.integer_bits || other_abi.convention != abi.convention)
            verdict.reason = "two libraries that differ could serve it";
        close_library(other);
    }
    if (!verdict.reason && !(verdict.target = entry_point(name->stem, abi)))
        verdict.reason = "libmopa did not load";
    verdict.wide = abi.integer_bits == 64;
    /* The library stays open, so that its thread count can be asked. */
    if (verdict.target)
        follow_thread_count(thread_count_of(library));
    else
        close_library(library);
    return verdict;
}

static bool lies_in_blas(const void *address, const struct decoration *decoration)
{
    const struct library library = open_library(address, decoration);
    const bool found = is_blas(library);
    close_library(library);
    return found;
}

struct module blas_serving(const struct name *name, const void *module, const void *bound)
{
    const void *routine = servers_of(name, module, bound).first;
    return lies_in_blas(routine, name->decoration) ? module_at(routine) : (struct module){0};
}

struct handlers handlers_for(const struct decoration *decoration, const void *module)
{
    struct handlers handlers = {look_up(decoration, "xerbla", module).first,
                                look_up(decoration, "cblas_xerbla", module).first};
    /* OpenBLAS's ends the program, and OpenBLAS never calls it. */
    if (lies_in_blas(handlers.cblas_xerbla, decoration)) handlers.cblas_xerbla = NULL;
    return handlers;
}
