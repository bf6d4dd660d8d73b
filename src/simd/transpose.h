/* Transposes, and loads of strided rows as vectors that run across them. Strides count reals. */
#pragma once
#include "simd/access.h"

/* Transposes the square of reals that each segment of the vectors makes. Shuffles that stay inside
 * 16 bytes are the cheap ones everywhere. */
INLINE void vec_transpose_segments(vec v[SEGMENT_LANES])
{
#define ZIP_LOW(i) ((i) - (i) % SEGMENT_LANES + (i) % SEGMENT_LANES / 2 + (i) % 2 * LANES)
#define ZIP_HIGH(i) (ZIP_LOW(i) + SEGMENT_LANES / 2)
    enum { HALF = SEGMENT_LANES / 2 };
    UNROLLED
    for (int round = 0; round < HALF; round++) {
        vec zipped[SEGMENT_LANES];
        UNROLLED
        for (ptrdiff_t i = 0; i < HALF; i++) {
            zipped[2 * i] = VEC_SHUFFLE(v[i], v[i + HALF], ZIP_LOW);
            zipped[2 * i + 1] = VEC_SHUFFLE(v[i], v[i + HALF], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < SEGMENT_LANES; i++) v[i] = zipped[i];
    }
}

/* The same for the square of elements, in SEGMENT_WIDTH vectors. */
INLINE void transpose_segments(vec v[SEGMENT_LANES])
{
#define LOW_PAIRS(i) ((i) % 4 < 2 ? (i) : (i) - 2 + LANES)
#define HIGH_PAIRS(i) ((LOW_PAIRS(i) + 2) % (2 * LANES))
    if (!IS_COMPLEX) vec_transpose_segments(v);
    if (!IS_COMPLEX || IS_DOUBLE) return;
    const vec low = VEC_SHUFFLE(v[0], v[1], LOW_PAIRS);
    v[1] = VEC_SHUFFLE(v[0], v[1], HIGH_PAIRS);
    v[0] = low;
}

/* Element i of v[l] is element l of the row at p + i * stride, for SEGMENT_WIDTH values of l.
 * Elements from `rows` on repeat the last row. */
INLINE void vec_load_transposed(vec v[SEGMENT_LANES], const real *p, ptrdiff_t stride,
                                ptrdiff_t rows)
{
    const ptrdiff_t last = (rows - 1) * stride;
    UNROLLED
    for (ptrdiff_t i = 0; i < SEGMENT_WIDTH; i++) {
        const real *row[SEGMENTS];
        UNROLLED
        for (ptrdiff_t s = 0; s < SEGMENTS; s++) {
            const ptrdiff_t offset = (s * SEGMENT_WIDTH + i) * stride;
            row[s] = p + (rows == WIDTH ? offset : min(offset, last));
        }
        v[i] = vec_load_segments(row);
    }
    transpose_segments(v);
}

/* The same for one value of l. */
INLINE vec vec_load_strided(const real *p, ptrdiff_t stride, ptrdiff_t rows)
{
    const ptrdiff_t last = (rows - 1) * stride;
#define STRIDED(i) p[min((i) / REALS * stride, last) + (i) % REALS]
    return (vec){EACH_LANE(STRIDED)};
}

/* Transposes LANES x LANES: within the segments, then the segments themselves. */
INLINE void vec_transpose(vec v[LANES])
{
#define EVEN_SEGMENTS(i) (2 * (i) - (i) % SEGMENT_LANES)
#define ODD_SEGMENTS(i) ((EVEN_SEGMENTS(i) + SEGMENT_LANES) % (2 * LANES))
    UNROLLED
    for (int top = 0; top < LANES; top += SEGMENT_LANES) vec_transpose_segments(v + top);
    UNROLLED
    for (int apart = SEGMENT_LANES; apart < LANES; apart *= 2) {
        UNROLLED
        for (int i = 0; i < LANES; i++) {
            if (i & apart) continue;
            const vec even = VEC_SHUFFLE(v[i], v[i + apart], EVEN_SEGMENTS);
            v[i + apart] = VEC_SHUFFLE(v[i], v[i + apart], ODD_SEGMENTS);
            v[i] = even;
        }
    }
}
