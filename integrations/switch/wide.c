/* libmopa64: the names that end in 64_, each a jump to libmopa's. A link to libmopa would not do,
 * since Julia takes any library in which it finds `isamax_` for one with 32-bit integers
 * (libblastrampoline's src/autodetection.c). */
#include "wide.h"

#include <dlfcn.h>
#include <stdio.h>

#include "libmopa.h"

/* The reference CBLAS's two variables, which a program may link against. */
__attribute__((visibility("default"), weak)) int RowMajorStrg64_, CBLAS_CallFromC64_;

static size_t say_missing(void)
{
    (void)fprintf(stderr, "mopa: libmopa64 cannot load '%s'; the call did nothing\n",
                  libmopa_path());
    return 0;
}

__attribute__((constructor)) static void find_targets(void)
{
    void *libmopa = open_libmopa();
    for (size_t i = 0; WIDE_SYMBOLS[i]; i++) {
        void *target = libmopa ? dlsym(libmopa, WIDE_SYMBOLS[i]) : NULL;
        mopa_wide_targets[i] = target ? target : __extension__(void *) say_missing;
    }
}
