/* How to run a product: a pure function of its shape, the CPU and the tuning. Nothing that decides
 * the order of summation depends on the thread count. */
#pragma once
#include "config/tuning.h"
#include "cpu/cpu.h"
#include "kernels/kernels.h"

struct plan {
    const struct gemm_kernel *kernel;
    struct schedule schedule;
    bool flipped;        /* blocks are computed transposed */
    bool interleaved;    /* as in struct panels */
    bool spread;         /* packed panels lie an odd number of cache lines apart */
    short b_extra_bytes; /* as in struct panels */

    /* Whether threads pack each block of B together. */
    enum sharing { NOT_SHARED, SHARED_IF_FASTER, SHARED } share_b;

    /* Blocks, in elements. One of A and one of B, padded to whole panels, fit PANELS_BYTES. */
    ptrdiff_t mc, nc, kc;

    /* Panel widths, as in struct panels. A pre-packed operand keeps the width it came with. */
    ptrdiff_t a_width, b_width;

    /* A block of up to this many elements is read in place; 0 always packs. */
    ptrdiff_t a_in_place, b_in_place;

    /* Blocks and threads cut C at multiples of these, which hold whole panels. */
    ptrdiff_t m_grain, n_grain;

    /* Multiply-adds of reals that are worth a thread. */
    ptrdiff_t task;
};

struct machine {
    const struct cpu *cpu;
    const struct tuning *tuning;
};
