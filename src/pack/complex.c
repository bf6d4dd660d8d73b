/* Packing a complex matrix as it is stored. */
#include "base/index.h"
#include "pack/pack.h"
#include "simd/access.h"

/* Source lines that are read side by side, as in plain.c, and elements in a vector. */
enum { STREAMS = 8, PAIRS = LANES / 2 };

#define EVEN(lane) (2 * (lane))
#define ODD(lane) (2 * (lane) + 1)

struct layout {
    enum { INTERLEAVED, ONE_M_A, ONE_M_B } kind;
    ptrdiff_t width;
    vec signs;
    real alpha, alpha_imag;
};

INLINE vec times_i(vec v) { return vec_swap_pairs(v) * vec_pairs(-1, 1); }

/* Writes `count` elements, from the i-th of a panel on, at their depth, which starts at `line`. */
INLINE void put(const struct layout *p, real *line, ptrdiff_t i, vec v, ptrdiff_t count)
{
    v = vec_flip_signs(v, p->signs);
    if (p->kind == INTERLEAVED) {
        store_part(line + 2 * i, v, 2 * count);
        return;
    }
    if (p->kind == ONE_M_B) {
        store_part(line + i, VEC_SHUFFLE(v, v, EVEN), count);
        store_part(line + p->width + i, VEC_SHUFFLE(v, v, ODD), count);
        return;
    }
    if (p->alpha_imag != 0) v = vec_fma(times_i(v), vec_splat(p->alpha_imag), v * p->alpha);
    store_part(line + 2 * i, v, 2 * count);
    store_part(line + p->width + 2 * i, times_i(v), 2 * count);
}

INLINE void copy(const struct layout *p, real *to, const real *from, ptrdiff_t step, ptrdiff_t rows,
                 ptrdiff_t depth)
{
    const ptrdiff_t rest = rows & (PAIRS - 1), whole = rows - rest;
    for (ptrdiff_t l = 0; l < depth; l++, to += 2 * p->width, from += 2 * step) {
        for (ptrdiff_t i = 0; i < whole; i += PAIRS) put(p, to, i, vec_load(from + 2 * i), PAIRS);
        if (rest) put(p, to, whole, vec_load_padded(from + 2 * whole, vec_part_of(2 * rest)), rest);
    }
}

/* Up to PAIRS rows from the i-th. A segment of a row holds one depth step of doubles, or two of
 * floats. Spare lanes repeat the last row. */
INLINE void transpose(const struct layout *p, real *to, ptrdiff_t i, const real *from,
                      ptrdiff_t stride, ptrdiff_t rows, ptrdiff_t depth)
{
    enum { STEPS = SEGMENT_LANES / 2 };
    const real *row[STEPS][SEGMENTS];
    UNROLLED
    for (int r = 0; r < PAIRS; r++)
        row[r % STEPS][r / STEPS] = from + 2 * (i + min(r, rows - 1)) * stride;
    for (; depth >= STEPS; depth -= STEPS, to += STEPS * 2 * p->width) {
#if IS_DOUBLE
        put(p, to, i, vec_load_segments(row[0]), rows);
#else
#define EARLIER(lane) ((lane) % 4 < 2 ? (lane) : (lane) - 2 + LANES)
#define LATER(lane) (EARLIER(lane) + 2)
        const vec even = vec_load_segments(row[0]), odd = vec_load_segments(row[1]);
        put(p, to, i, VEC_SHUFFLE(even, odd, EARLIER), rows);
        put(p, to + 2 * p->width, i, VEC_SHUFFLE(even, odd, LATER), rows);
#endif
        UNROLLED
        for (int r = 0; r < PAIRS; r++) row[r % STEPS][r / STEPS] += SEGMENT_LANES;
    }
#define LAST_STEP(lane) row[(lane) / 2 % STEPS][(lane) / 2 / STEPS][(lane) % 2]
    if (depth) put(p, to, i, (vec){EACH_LANE(LAST_STEP)}, rows);
}

/* p.kind is a constant. */
INLINE void pack(struct layout p, const struct panels *to, const struct view *x, ptrdiff_t extent,
                 ptrdiff_t depth)
{
    const ptrdiff_t most = p.kind == ONE_M_A ? p.width / 2 : p.width;
    const ptrdiff_t stride = x->stride, step = x->step, lines = stride == 1 ? STREAMS : depth;
    for (ptrdiff_t l = 0; l < depth; l += lines) {
        real *panel = (real *)to->data + l * 2 * p.width;
        for (ptrdiff_t top = 0; top < extent; top += most, panel += to->stride) {
            const real *from = (const real *)x->data + 2 * (top * stride + l * step);
            const ptrdiff_t rows = min(most, extent - top);
            if (stride == 1)
                copy(&p, panel, from, step, rows, min(lines, depth - l));
            else
                for (ptrdiff_t i = 0; i < rows; i += PAIRS)
                    transpose(&p, panel, i, from, stride, min(PAIRS, rows - i), depth);
        }
    }
}

void VARIANT(mopa_pack_complex)(const struct panels *to, const struct view *from, ptrdiff_t extent,
                                ptrdiff_t depth, const struct treatment *treatment)
{
    const vec signs = vec_pairs(0, treatment->conjugate ? (real)-0.0 : 0);
    if (to->interleaved && from->stride == 1 && to->width == 1 && from->step != 1 &&
        to->stride > 0) /* rows for dot products: a transposition the other way */
        pack((struct layout){INTERLEAVED, to->stride / 2, signs, 1, 0}, to,
             &(struct view){from->data, from->step, 1}, depth, extent);
    else if (to->interleaved && from->stride == 1 && !treatment->conjugate)
        VARIANT(mopa_pack_plain)(
            &(struct panels){PACK_NOW, to->data, 2 * to->width, to->stride, .interleaved = false},
            &(struct view){from->data, 1, 2 * from->step}, 2 * extent, depth);
    else if (to->interleaved)
        pack((struct layout){INTERLEAVED, to->width, signs, 1, 0}, to, from, extent, depth);
#if MOPA_HAVE_SME
    else if (treatment->side == SIDE_B)
        pack((struct layout){ONE_M_B, to->width, signs, 1, 0}, to, from, extent, depth);
    else
        pack((struct layout){ONE_M_A, to->width, signs, treatment->alpha, treatment->alpha_imag},
             to, from, extent, depth);
#endif
}

void VARIANT(mopa_transpose_complex)(void *to, ptrdiff_t to_ld, const void *from, ptrdiff_t from_ld,
                                     ptrdiff_t rows, ptrdiff_t columns)
{
    VARIANT(mopa_pack_complex)(&(struct panels){PACK_NOW, to, to_ld, 0, .interleaved = true},
                               &(struct view){from, from_ld, 1}, rows, columns,
                               &(struct treatment){0});
}
