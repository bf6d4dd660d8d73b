/* Operands that are packed once, over their whole depth, and multiplied many times. */
#pragma once
#include "base/product.h"

/* Bounds on the magnitudes of those scales that are finite and not zero. */
struct scale_range {
    float least, most;
};

struct prepacked {
    enum type type;
    enum side side;
    ptrdiff_t extent, depth;
    struct panels panels;
    float *scales; /* for the caller to fill, if the format or its quantiser has any; or NULL */
    struct scale_range scale_range;
    bool expands;  /* a matrix unit can take these weights: gemm/expanded.h */
    void *mapping; /* that holds it, or NULL if the heap does */
    size_t bytes;
};

/* Of a real, general matrix; a view without data leaves the panels to be filled. Returns
 * NULL if memory cannot be had. */
struct prepacked *mopa_prepack(enum type type, enum side side, struct view x, ptrdiff_t extent,
                               ptrdiff_t depth);

/* NULL does nothing. */
void mopa_free_prepacked(struct prepacked *packed);

/* Whether this thread would lay it out alike: each may have a vector length of its own. */
bool mopa_prepacked_fits_thread(const struct prepacked *packed);
