#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support.h"

void *open_reference(void)
{
    /* Its libblas.so.3 is the one of that name that is loaded already. */
    void *const library = dlopen(LIBRARIES "/blas/libblas.so.3", RTLD_NOW)
                              ? dlopen(LIBRARIES "/lapack/liblapack.so.3", RTLD_NOW)
                              : NULL;
    if (library) return library;
    (void)fprintf(stderr, "Debian's liblapack3 and libblas3 are needed: %s\n", dlerror());
    const char *const ci = getenv("CI");
    exit(ci && !strcmp(ci, "true") ? EXIT_FAILURE : 77);
}
