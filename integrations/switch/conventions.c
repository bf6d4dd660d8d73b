/* These routines take at most six arguments, all pointers and so all in registers. An adapter
 * passes on as many as there could be. */
#include "conventions.h"

#include <stdatomic.h>
#include <string.h>

#include "base/compiler.h"

typedef void any_fn(void);

struct adapter {
    const char *stem;
    enum convention convention;
    any_fn *entry_points[2]; /* for 32 and 64 bits */
    _Atomic(any_fn *) routines[2];
};

typedef const void *argument;
typedef float float_fn(argument, argument, argument, argument, argument, argument);
typedef float _Complex c_result;
typedef double _Complex z_result;
typedef c_result c_fn(argument, argument, argument, argument, argument);
typedef z_result z_fn(argument, argument, argument, argument, argument);

#define DOUBLE_RESULT_ENTRY(stem, type, wide)                                                      \
    static double stem##_##wide(argument a, argument b, argument c, argument d, argument e,        \
                                argument f)                                                        \
    {                                                                                              \
        return ((type##_fn *)(stem).routines[wide])(a, b, c, d, e, f);                             \
    }

#define HIDDEN_RESULT_ENTRY(stem, type, wide)                                                      \
    static void stem##_##wide(void *result, argument n, argument x, argument incx, argument y,     \
                              argument incy)                                                       \
    {                                                                                              \
        const type##_result dot = ((type##_fn *)(stem).routines[wide])(n, x, incx, y, incy);       \
        memcpy(result, &dot, sizeof dot);                                                          \
    }

#define EACH_ADAPTER(F)                                                                            \
    F(sdot, DOUBLE_RESULT, float)                                                                  \
    F(sdsdot, DOUBLE_RESULT, float)                                                                \
    F(sasum, DOUBLE_RESULT, float)                                                                 \
    F(snrm2, DOUBLE_RESULT, float)                                                                 \
    F(scasum, DOUBLE_RESULT, float)                                                                \
    F(scnrm2, DOUBLE_RESULT, float)                                                                \
    F(scabs1, DOUBLE_RESULT, float)                                                                \
    F(cdotu, HIDDEN_RESULT, c)                                                                     \
    F(cdotc, HIDDEN_RESULT, c)                                                                     \
    F(zdotu, HIDDEN_RESULT, z)                                                                     \
    F(zdotc, HIDDEN_RESULT, z)

#define DEFINE(stem, convention, type)                                                             \
    static struct adapter stem;                                                                    \
    convention##_ENTRY(stem, type, 0)                                                              \
        convention##_ENTRY(stem, type, 1) static struct adapter stem = {                           \
            #stem, convention, {(any_fn *)stem##_0, (any_fn *)stem##_1}, {NULL, NULL}};
EACH_ADAPTER(DEFINE)

struct adapter *adapter_for(const char *stem, enum convention convention)
{
#define ADDRESS(name, ...) &(name),
    static struct adapter *const adapters[] = {EACH_ADAPTER(ADDRESS)};
    for (size_t i = 0; i < COUNT_OF(adapters); i++)
        if (adapters[i]->convention == convention && strcmp(adapters[i]->stem, stem) == 0)
            return adapters[i];
    return NULL;
}

const void *adapt(struct adapter *adapter, bool wide, void *routine)
{
    adapter->routines[wide] = __extension__(any_fn *) routine;
    return __extension__(const void *) adapter->entry_points[wide];
}
