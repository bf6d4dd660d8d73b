/* Packing a real matrix as it is stored. */
#include "base/index.h"
#include "pack/pack.h"
#include "simd/transpose.h"

#if defined(NARROWER)
transpose_fn NARROWER(mopa_transpose);
#endif

/* Source lines that are read side by side: enough to fill whole lines of a narrow panel, and few
 * enough for the hardware prefetcher to follow. */
enum { STREAMS = 8 };

INLINE void copy_lines(real *to, ptrdiff_t width, const real *from, ptrdiff_t step,
                       ptrdiff_t extent, ptrdiff_t lines)
{
    if (extent < LANES) {
        const vec_part part = vec_part_of(extent);
        for (ptrdiff_t l = 0; l < lines; l++)
            vec_store_part(to + l * width, vec_load_padded(from + l * step, part), part);
        return;
    }
    const ptrdiff_t last = extent - LANES;
    for (ptrdiff_t l = 0; l < lines; l++, to += width, from += step) {
        for (ptrdiff_t i = 0; i < last; i += LANES) vec_store(to + i, vec_load(from + i));
        vec_store(to + last, vec_load(from + last));
    }
}

/* STREAMS lines as one vector at their start and, if `last` is positive, one there. */
INLINE void copy_short_lines(real *to, ptrdiff_t width, const real *from, ptrdiff_t step,
                             ptrdiff_t last)
{
    UNROLLED
    for (int l = 0; l < STREAMS; l++, to += width, from += step) {
        vec_store(to, vec_load(from));
        if (last > 0) vec_store(to + last, vec_load(from + last));
    }
}

static void copy(const struct panels *to, const real *from, ptrdiff_t step, ptrdiff_t extent,
                 ptrdiff_t depth)
{
    const ptrdiff_t width = to->width, stride = to->stride;
    const bool narrow = 2 * width > LANES && width < 2 * (ptrdiff_t)LANES;
    for (ptrdiff_t l = 0; l < depth; l += STREAMS) {
        real *panel = (real *)to->data + l * width;
        ptrdiff_t i = 0;
        /* A vector may run over into lines that are still to be written. */
        if (narrow && (depth - l - STREAMS) * width >= LANES)
            for (; i + max(width, LANES) <= extent; i += width, panel += stride)
                copy_short_lines(panel, width, from + i + l * step, step, width - LANES);
        for (; i < extent; i += width, panel += stride) {
            const ptrdiff_t rows = min(width, extent - i), lines = min(STREAMS, depth - l);
            /* The usual widths get loops without a count. */
            if (rows == 4 * (ptrdiff_t)LANES)
                copy_lines(panel, width, from + i + l * step, step, 4 * (ptrdiff_t)LANES, lines);
            else if (rows == 2 * (ptrdiff_t)LANES)
                copy_lines(panel, width, from + i + l * step, step, 2 * (ptrdiff_t)LANES, lines);
            else
                copy_lines(panel, width, from + i + l * step, step, rows, lines);
        }
    }
}

/* With four segments, a whole square takes fewer instructions than its segments one by one. */
INLINE void transpose_square(real *to, ptrdiff_t width, const real *from, ptrdiff_t stride)
{
    vec v[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++, from += stride) {
        OPAQUE(from);
        v[i] = vec_load(from);
    }
    vec_transpose(v);
    UNROLLED
    for (int l = 0; l < LANES; l++, to += width) {
        OPAQUE(to);
        vec_store(to, v[l]);
    }
}

/* Up to LANES rows. The last group of depth steps overlaps the one before it. */
INLINE void transpose_rows(real *to, ptrdiff_t width, const real *from, ptrdiff_t stride,
                           ptrdiff_t rows, ptrdiff_t depth)
{
    ptrdiff_t next = 0;
    for (; SEGMENTS > 2 && rows == LANES && next + LANES <= depth; next += LANES)
        transpose_square(to + next * width, width, from + next, stride);
    for (; next < depth; next += SEGMENT_LANES) {
        const ptrdiff_t l = min(next, depth - SEGMENT_LANES);
        vec v[SEGMENT_LANES];
        vec_load_transposed(v, from + l, stride, rows);
        UNROLLED
        for (ptrdiff_t s = 0; s < SEGMENT_LANES; s++) store_part(to + (l + s) * width, v[s], rows);
    }
}

static void transpose(real *to, ptrdiff_t width, const real *from, ptrdiff_t stride,
                      ptrdiff_t extent, ptrdiff_t depth)
{
    if (depth < SEGMENT_LANES || extent == 1) {
        const bool deep = depth > extent;
        const ptrdiff_t outer = deep ? extent : depth, inner = deep ? depth : extent;
        for (ptrdiff_t x = 0; x < outer; x++, to += deep ? 1 : width, from += deep ? stride : 1) {
            ROLLED
            for (ptrdiff_t y = 0; y < inner; y++)
                to[y * (deep ? width : 1)] = from[y * (deep ? 1 : stride)];
        }
    } else if (extent < LANES) {
        transpose_rows(to, width, from, stride, extent, depth);
    } else {
        for (ptrdiff_t next = 0; next < extent; next += LANES) {
            const ptrdiff_t i = min(next, extent - LANES);
            transpose_rows(to + i, width, from + i * stride, stride, LANES, depth);
        }
    }
}

void VARIANT(mopa_transpose)(void *to, ptrdiff_t to_ld, const void *from, ptrdiff_t from_ld,
                             ptrdiff_t rows, ptrdiff_t columns)
{
#if defined(NARROWER)
    if (rows <= LANES / 2) {
        NARROWER(mopa_transpose)(to, to_ld, from, from_ld, rows, columns);
        return;
    }
#endif
    transpose(to, to_ld, from, from_ld, rows, columns);
}

void VARIANT(mopa_pack_plain)(const struct panels *to, const struct view *from, ptrdiff_t extent,
                              ptrdiff_t depth)
{
    const real *data = from->data;
    real *panel = to->data;
    if (from->stride != 1) {
        for (ptrdiff_t i = 0; i < extent; i += to->width, panel += to->stride)
            VARIANT(mopa_transpose)(panel, to->width, data + i * from->stride, from->stride,
                                    min(to->width, extent - i), depth);
    } else if (to->width == 1) { /* rows for dot products: a transposition the other way */
        transpose(panel, to->stride, data, from->step, depth, extent);
    } else {
        copy(to, data, from->step, extent, depth);
    }
}
