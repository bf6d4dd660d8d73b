/* libmopa64: the names that end in 64_, each a jump to libmopa's. A link to libmopa would not do,
 * since Julia takes any library in which it finds `isamax_` for one with 32-bit integers
 * (libblastrampoline's src/autodetection.c). */
#include <dlfcn.h>
#include <stdio.h>

#include "assembly.h"
#include "base/compiler.h"
#include "entry_points.h"
#include "libmopa.h"

#define NAME(index, name) name,
static const char *const NAMES[] = {EACH_WIDE_NAME(NAME)};

INTERNAL __attribute__((used)) void *mopa_wide_targets[COUNT_OF(NAMES)];

#define JUMP(index, name)                                                                          \
    __asm__(".text\n.p2align 2\n" FUNCTION(name) LANDING JUMP_THROUGH("mopa_wide_targets", #index));
EACH_WIDE_NAME(JUMP)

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
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        void *target = libmopa ? dlsym(libmopa, NAMES[i]) : NULL;
        mopa_wide_targets[i] = target ? target : __extension__(void *) say_missing;
    }
}
