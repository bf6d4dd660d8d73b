/* What the switch tells libmopa of a program in which it stands in for another library. It is
 * exported, but private to those two. */
#pragma once
#include <stdbool.h>

/* The addresses of an xerbla_ and a cblas_xerbla; either may be NULL. */
struct handlers {
    const void *xerbla, *cblas_xerbla;
};

struct host {
    /* The other library's thread count; 0 if it has none to ask, and -1 while the switch is off. */
    int (*thread_count)(void);

    /* False if the call cannot have come through the switch. `routine` is "dgemm" or "cblas_dgemm".
     */
    bool (*find_handlers)(const char *routine, bool wide, struct handlers *handlers);
};

typedef void set_host_fn(const struct host *host);
#define SET_HOST "mopa_private_set_host"
__attribute__((visibility("default"))) set_host_fn mopa_private_set_host;

/* NULL in a program that was not switched. */
const struct host *mopa_host(void);
