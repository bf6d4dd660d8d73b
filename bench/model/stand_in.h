/* QEMU takes a hundred times as long over an SME instruction as over an integer one, and timing
 * needs no results. So the driver copies a library's code, and overwrites such instructions with
 * `adrp xzr, copy`. That does nothing, and tells the plugin where to read what it stands for. */
#pragma once
#include <stddef.h>

#include "decode.h"

enum { ADRP_PAGE = 4096, ADRP_REACH = 1 << 20 /* pages, either way */ };

/* The unit's own instructions, and vector loads and stores. Predicates decide addresses, so those
 * that go through memory (LDR and STR) still do. */
static inline bool gets_stand_in(uint32_t w)
{
    const enum kind kind = decode(w).kind;
    return is_sme(w) || ((kind == Z_LOAD || kind == Z_STORE) && (w & 0x9FC0E010) != 0x85800000);
}

static inline bool is_stand_in(uint32_t w) { return (w & 0x9F00001F) == 0x9000001F; }

static inline uint32_t stand_in(ptrdiff_t pages_to_copy)
{
    const uint32_t field = (uint32_t)pages_to_copy;
    return 0x9000001F | bits(field, 1, 0) << 29 | bits(field, 20, 2) << 5;
}

static inline const uint32_t *original_of(const uint32_t *code)
{
    const ptrdiff_t field = bits(*code, 23, 5) << 2 | bits(*code, 30, 29);
    const ptrdiff_t pages = field < ADRP_REACH ? field : field - 2 * ADRP_REACH;
    return code + pages * (ADRP_PAGE / 4);
}
