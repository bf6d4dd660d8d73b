/* Mopa's own calls that depend on no element type. */
#include "config/text.h"
#include "gemm/prepack.h"
#include "mopa.h"
#include "runtime/runtime.h"

const char *MOPA_SYMBOL(mopa_version)(void)
{
    return QUOTE(MOPA_VERSION_MAJOR) "." QUOTE(MOPA_VERSION_MINOR) "." QUOTE(MOPA_VERSION_PATCH);
}

const char *MOPA_SYMBOL(mopa_backend)(void) { return mopa_settings()->name; }

void MOPA_SYMBOL(mopa_set_message_handler)(void (*handler)(const char *message))
{
    mopa_redirect_messages(handler);
}

void MOPA_SYMBOL(mopa_packed_free)(mopa_packed *packed) { mopa_free_prepacked((void *)packed); }
