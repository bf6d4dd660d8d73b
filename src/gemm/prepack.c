#include "gemm/prepack.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/runtime.h"

enum { HEADER_BYTES = 128 };
_Static_assert(sizeof(struct prepacked) <= HEADER_BYTES, "the panels follow the header");

/* Weights are read from end to end, which is faster with few pages to look up. Large ones are
 * mapped, since blocks with a huge page's alignment fragment the heap. */
enum { HUGE_PAGE = 2 << 20 };

static void *allocate(size_t bytes, void **mapping)
{
    void *memory = NULL;
    if (bytes < HUGE_PAGE) return posix_memalign(&memory, HEADER_BYTES, bytes) ? NULL : memory;
    memory = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (memory == MAP_FAILED) return NULL;
    *mapping = memory;
    memory = (char *)memory + -(uintptr_t)memory % HUGE_PAGE;
#if defined(MADV_HUGEPAGE)
    (void)madvise(memory, bytes / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    return memory;
}

void mopa_free_prepacked(struct prepacked *packed)
{
    if (packed && packed->mapping)
        (void)munmap(packed->mapping, packed->bytes + HUGE_PAGE);
    else
        free(packed);
}

struct prepacked *mopa_prepack(enum type type, enum side side, struct view x, ptrdiff_t extent,
                               ptrdiff_t depth)
{
    enum { WIDEST = 1 << 10 }; /* of any panel */
    const struct gemm_kernel *kernel = mopa_kernels(type)->gemm;
    if (extent > PTRDIFF_MAX / 2 || depth > PTRDIFF_MAX / 2 / WIDEST) return NULL;
    struct panels panels = kernel->layout(side, depth);
    const struct quantiser *quantiser = mopa_kernels(type)->quantiser;
    const bool scaled = FORMATS[type].row_scales || (!x.data && quantiser && quantiser->scale_of);
    const ptrdiff_t scales = scaled ? extent : 0;
    ptrdiff_t reals = 0;
    if (__builtin_mul_overflow(ceil_div(extent, panels.width), panels.stride, &reals) ||
        reals > PTRDIFF_MAX / 16 - scales)
        return NULL;
    const size_t bytes = (size_t)(HEADER_BYTES + (reals + scales) * real_size(type));
    void *mapping = NULL, *const memory = allocate(bytes, &mapping);
    if (!memory) return NULL;
    panels.data = (char *)memory + HEADER_BYTES;
    const struct product block = {.gemm = {extent, extent, depth, x, x, .alpha = 1},
                                  .type = type,
                                  .a_panels = panels,
                                  .b_panels = panels};
    if (reals > 0 && x.data) kernel->pack(&block, side);
    panels.packing = PACKED;
    struct prepacked *packed = memory;
    *packed = (struct prepacked){type,
                                 side,
                                 extent,
                                 depth,
                                 panels,
                                 .scales = scaled ? (float *)panels.data + reals : NULL,
                                 .mapping = mapping,
                                 .bytes = bytes};
    return packed;
}

bool mopa_prepacked_fits_thread(const struct prepacked *packed)
{
    return mopa_kernels(packed->type)->gemm->layout(packed->side, packed->depth).width ==
           packed->panels.width;
}
