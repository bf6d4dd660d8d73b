/* Bad arguments go to handlers that a program may replace by defining its own. */
#include <stdio.h>
#include <string.h>

#include "config/text.h"
#include "interface/abi.h"
#include "interface/host.h"
#include "runtime/runtime.h"

/* The reference CBLAS passes a row-major call's positions swapped, and sets this so that a handler
 * swaps them back. Ours are already the caller's. */
MOPA_API __attribute__((weak)) int MOPA_SYMBOL(RowMajorStrg);

typedef void xerbla_fn(const char *routine, const CBLAS_INT *position, size_t length);
typedef void cblas_xerbla_fn(CBLAS_INT position, const char *routine, const char *format, ...);

static void say_illegal(const char *routine, const CBLAS_INT *position, size_t length)
{
    /* A C caller may end the name with a NUL and pass no length. */
    enum { LONGEST_NAME = 32 };
    int used = 0;
    while ((size_t)used < length && used < LONGEST_NAME && routine[used] > ' ') used++;
    mopa_say("parameter %lld of %.*s has an illegal value", (long long)*position, used, routine);
}

__attribute__((weak)) void FORTRAN_NAME(xerbla)(const char *routine, const CBLAS_INT *position,
                                                size_t length)
{
    say_illegal(routine, position, length);
}

/* A program that defines only xerbla_ expects every error there, as with the reference. */
__attribute__((weak)) void CBLAS_NAME(xerbla)(CBLAS_INT position, const char *routine,
                                              const char *format, ...)
{
    (void)format;
    FORTRAN_NAME(xerbla)(routine, &position, strlen(routine));
}

void MOPA_SYMBOL(mopa_report_argument)(const char *routine, bool fortran, CBLAS_INT position)
{
    (void)mopa_runtime(); /* for MOPA_MARK, this was a call */
    char name[48];
    (void)snprintf(name, sizeof name, "%s%s", fortran ? "" : "cblas_", routine);
    xerbla_fn *xerbla = FORTRAN_NAME(xerbla);
    cblas_xerbla_fn *cblas_handler = CBLAS_NAME(xerbla);
    const struct host *host = mopa_host();
    struct handlers found;
    if (host && host->find_handlers(name, sizeof position > sizeof(int), &found)) {
        xerbla = found.xerbla ? __extension__(xerbla_fn *) found.xerbla : say_illegal;
        cblas_handler = __extension__(cblas_xerbla_fn *) found.cblas_xerbla;
    }
    if (fortran) {
        (void)snprintf(name, sizeof name, "%-6s", routine);
        for (char *c = name; *c; c++)
            if (*c >= 'a' && *c <= 'z') *c = (char)(*c - 'a' + 'A');
    }
    if (fortran || !cblas_handler) {
        xerbla(name, &position, strlen(name));
    } else {
        if (MOPA_SYMBOL(RowMajorStrg)) MOPA_SYMBOL(RowMajorStrg) = 0;
        cblas_handler(position, name, "");
    }
}
