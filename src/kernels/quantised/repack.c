/* From ggml's rows of blocks to panels. */
#include <string.h>

#include "kernels/quantised/quantised.h"

/* Bit 4 s + b moves to 8 b + s, by four exchanges of bits of its index. */
static uint32_t high_bits_by_byte(uint32_t x)
{
    static const struct {
        uint32_t lower;
        int apart;
    } EXCHANGES[] = {{0x0a0a0a0a, 3}, {0x00cc00cc, 6}, {0x0000f0f0, 12}, {0x0000ff00, 8}};
    UNROLLED
    for (size_t i = 0; i < COUNT_OF(EXCHANGES); i++) {
        const uint32_t differ = (x ^ x >> EXCHANGES[i].apart) & EXCHANGES[i].lower;
        x ^= differ | differ << EXCHANGES[i].apart;
    }
    return x;
}

INLINE void interleave(char *to, const char *const rows[PANEL_ROWS], ptrdiff_t at, const int size)
{
    UNROLLED
    for (int i = 0; i < PANEL_ROWS; i++)
        memcpy(to + PANEL_ROWS * at + i * size, rows[i] + at, (size_t)size);
}

void mopa_repack_blocks(const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const enum type type = product->type;
    const struct block_layout *layout = &LAYOUTS[type];
    const ptrdiff_t size = FORMATS[type].bytes, length = bytes_in(type, g->k);
    for (ptrdiff_t top = 0; top < g->m; top += PANEL_ROWS) {
        char *to = panel_start(&product->a_panels, type, SIDE_A, top / PANEL_ROWS, 0);
        const char *rows[PANEL_ROWS];
        for (int i = 0; i < PANEL_ROWS; i++)
            rows[i] =
                (const char *)g->a.data + bytes_in(type, min(top + i, g->m - 1) * g->a.stride);
        for (ptrdiff_t block = 0; block < length; block += size) {
            for (ptrdiff_t at = 0; at < size;) {
                const ptrdiff_t field = field_size(layout, at);
                if (field == 4) interleave(to, rows, block + at, 4);
                if (field == 2) interleave(to, rows, block + at, 2);
                if (field == 1) interleave(to, rows, block + at, 1);
                at += field;
            }
            uint32_t *high = (void *)(to + PANEL_ROWS * (block + layout->high));
            for (int i = 0; type == TYPE_Q5_0 && i < PANEL_ROWS; i++)
                high[i] = high_bits_by_byte(high[i]);
        }
    }
}
