/* Whether Mopa takes an import, and what it then owes the library that it stands in for. These
 * functions call the loader, so none may be called under switch_lock. */
#pragma once
#include "interface/host.h"
#include "library.h"

struct verdict {
    const void *target;   /* Mopa's entry point, or NULL */
    const char *reason;   /* if there is none */
    struct module server; /* the library that the loader would call */
    bool wide;
};

/* `module` is an address in the importing module, and `bound` the routine that the loader has put
 * in its slot, or NULL if it has yet to. */
struct verdict judge(const struct name *name, const void *module, const void *bound);

/* That library alone, for an import that is left in any case; none if it is no BLAS or LAPACK. */
struct module blas_serving(const struct name *name, const void *module, const void *bound);

/* The handlers that would hear of a bad argument in a call from that module. */
struct handlers handlers_for(const struct decoration *decoration, const void *module);

/* The least thread count of the libraries that Mopa stands in for; 0 if none has one. */
int least_thread_count(void);
