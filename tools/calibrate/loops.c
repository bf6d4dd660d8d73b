#include "loops.h"

#include "cpu/cache.h"
#include "units/sme/za.h"

/* A value that the compiler must compute. */
INLINE void keep(zreal v) STREAMING { __asm__ volatile("" : : "w"(v) : "memory"); }

INLINE void keep_four(zreal4 v) STREAMING
{
    keep(svget4(v, 0)), keep(svget4(v, 1)), keep(svget4(v, 2)), keep(svget4(v, 3));
}

INLINE void add_products(int count, zreal v) STREAMING
{
    UNROLLED
    for (int i = 0; i < count; i++) outer_product(i % 4, false, v, v);
}

/* The offset after `at`, going round. */
INLINE ptrdiff_t advance(ptrdiff_t at, ptrdiff_t by, ptrdiff_t bytes) STREAMING
{
    return at + by < bytes ? at + by : 0;
}

/* Triangular numbers visit each of 1024 lines once, at no steady stride. Those lie in few pages, as
 * a block of a matrix does. */
INLINE const char *scattered(const char *memory, ptrdiff_t bytes, ptrdiff_t step) STREAMING
{
    const ptrdiff_t line = (step & ~1023) + (step * (step + 1) / 2 & 1023);
    return memory + (line * LONGEST_LINE & (bytes - 1));
}

/* The loads in between outlast the core's lead over the unit, so that no two misses overlap. */
INLINE void read_scattered(const char *memory, ptrdiff_t bytes, ptrdiff_t steps, bool prefetch)
    STREAMING
{
    enum { LEAD = 32, IDLE_LOADS = 128 };
    for (ptrdiff_t step = 0; prefetch && step < LEAD; step++)
        prefetch_line(scattered(memory, bytes, step));
    for (ptrdiff_t step = 0; step < steps; step++) {
        if (prefetch) prefetch_line(scattered(memory, bytes, step + LEAD));
        keep(svld1(all_lanes(), (const real *)scattered(memory, bytes, step)));
        for (int i = 0; i < IDLE_LOADS; i++) keep(svld1(all_lanes(), (const real *)memory));
    }
}

#define REPEAT for (ptrdiff_t step = 0, at = 0; (void)at, step < steps; step++)

unsigned VARIANT(run_probe)(const void *argument) STREAMING
{
    enum { STRIP_STRIDE = 4096 };
    const struct probe *probe = argument;
    const ptrdiff_t steps = probe->steps, bytes = probe->bytes, four = 4 * lanes();
    const ptrdiff_t four_bytes = four * (ptrdiff_t)sizeof(real);
    char *const memory = probe->memory;
    const zreal v = hidden_splat(0);
    const zreal4 vs = splat_four(0);
    switch (probe->kind) {
    case LOOP_PRODUCTS: REPEAT add_products(4, v); break;
    case LOOP_LOADS:
        REPEAT
        {
            keep_four(load_vectors(4, (const real *)(memory + at), four));
            at = advance(at, four_bytes, bytes);
        }
        break;
    case LOOP_STORES:
        REPEAT
        {
            store_vectors(4, (real *)(memory + at), four, vs, 0);
            at = advance(at, four_bytes, bytes);
        }
        break;
    case LOOP_MOVES: REPEAT keep_four(read_rows(4 * (uint32_t)step)); break;
    case LOOP_Z_ARITHMETIC:
        REPEAT __asm__ volatile("fadd z0.s, %0.s, %0.s" : : "w"(v) : "z0");
        break;
    case LOOP_STRIP_COPY:
        REPEAT
        {
            const zreal4 strip = load_vectors(4, (const real *)(memory + at), four);
            store_vectors(4, (real *)(memory + bytes) + at / STRIP_STRIDE * four, four, strip, 0);
            add_products(4, v);
            at = advance(at, STRIP_STRIDE, bytes);
        }
        break;
    case LOOP_CORE_STORE:
        REPEAT
        {
            add_products(4, v);
            *(volatile char *)(memory + bytes - 1) = 0;
        }
        break;
    case LOOP_TURNS:
        REPEAT
        {
            add_products(3, v);
            keep_four(read_columns(3, 4 * step));
        }
        break;
    case LOOP_PREFETCH:
        REPEAT
        {
            add_products(16, v);
            prefetch_line(memory + at);
            at = advance(at, LONGEST_LINE, bytes);
        }
        break;
    case LOOP_SCATTERED: read_scattered(memory, bytes, steps, false); break;
    case LOOP_PREFETCHED: read_scattered(memory, bytes, steps, true); break;
    }
    return 1;
}

unsigned VARIANT(return_at_once)(const void *argument) STREAMING
{
    (void)argument;
    return 1;
}
