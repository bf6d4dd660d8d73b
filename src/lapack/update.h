/* LU, Cholesky and QR as their threads see them. Step j factors the panel of `width` columns from
 * column j, and then updates the columns beyond it. For an upper Cholesky factor, read rows for
 * columns throughout. */
#pragma once
#include "gemm/gemm.h"

struct factorization {
    void *argument;
    ptrdiff_t width, columns;
    ptrdiff_t order; /* the columns that become panels */

    /* Runs on the caller, and may run jobs. False if the factorization ends with this panel. */
    bool (*factor)(void *argument, ptrdiff_t j);

    /* The update of some columns is `prepare`, if there is one, and then a product. No bit may
     * depend on which columns are prepared together. */
    void (*prepare)(void *argument, ptrdiff_t j, struct range columns);
    struct product (*product)(void *argument, ptrdiff_t j, struct range columns);
    ptrdiff_t least_slice, most_slice; /* columns that a task prepares */

    int most_panels; /* that updates may be using at once; 0 for any number */
};

INLINE ptrdiff_t length_of(struct range range) { return range.to - range.from; }

INLINE struct range beyond_panel(const struct factorization *f, ptrdiff_t j)
{
    return (struct range){j + f->width, f->columns};
}

/* Step j's update of some columns, as tasks: first slices of the columns are prepared, and then
 * rectangles are multiplied. */
struct trailing_update {
    const struct factorization *f;
    ptrdiff_t j;
    struct range columns;

    /* Optional. Here the slices pack their operand, if each rectangle would otherwise do so. */
    char *room;
    ptrdiff_t room_bytes;

    /* mopa_plan_update() sets the rest. */
    struct product product;
    struct plan plan;
    int slices, down, across;
};

/* The room that an update of so many columns could use. */
ptrdiff_t mopa_update_room(const struct factorization *f, ptrdiff_t columns);

/* Cuts it into about so many tasks, and more if they would be long. */
void mopa_plan_update(struct trailing_update *update, ptrdiff_t slices, ptrdiff_t rectangles);

void mopa_prepare_slice(const struct trailing_update *update, ptrdiff_t slice);

/* Returns the paths taken. */
unsigned mopa_multiply_rectangle(const struct trailing_update *update, ptrdiff_t rectangle);
