#include "runtime/log.h"

#include <stdio.h>

#include "config/text.h"

/* In the order of enum path. */
static const char *const PATH_NAMES[] = {
    "scale",       "tiny",      "direct",    "blocked",     "dot",          "flipped",
    "shared",      "batch",     "no-memory", "a-in-place",  "a-packed",     "b-in-place",
    "b-packed",    "prepacked", "streaming", "grid-square", "grid-tall",    "grid-wide",
    "depth-split", "leaf",      "panel",     "look-ahead",  "next-fetched", "pack-in-loop",
    "one-packing", "prefetch",  "one-row",   "sliced",
};

void mopa_log(const struct call *call)
{
    char path[COUNT_OF(PATH_NAMES) * 16] = "";
    size_t used = 0;
    for (size_t i = 0; i < COUNT_OF(PATH_NAMES); i++)
        if (call->path >> i & 1)
            used += (size_t)snprintf(path + used, sizeof path - used, "%s%s", used ? "+" : "",
                                     PATH_NAMES[i]);
    mopa_say("%s%s m=%td n=%td k=%td backend=%s path=%s threads=%d", FORMATS[call->type].prefix,
             call->routine, call->m, call->n, call->k, call->backend, path, call->threads);
}
