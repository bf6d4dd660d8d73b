/* Packs general complex operands on the unit, in the 1m layout of base/product.h. A's panels are
 * four vectors wide. Arithmetic into a register takes four cycles, so there is as little as can be:
 * one operation for a vector of A, and none for B, unless they are transposed or conjugated. */
#include "units/sme/stages.h"

INLINE zreal plus_i_times(zreal x, zreal y) STREAMING { return svcadd_x(all_lanes(), x, y, 90); }

INLINE zreal adjusted(const struct unit_block *block, zreal alpha, zreal alpha_imag, zreal v)
    STREAMING
{
    if (block->a.form->conjugate) v = svneg_m(v, SIZED(svtrn1_b)(svpfalse(), all_lanes()), v);
    if (!block->scale_a) return v;
    return plus_i_times(svmul_x(all_lanes(), v, alpha), svmul_x(all_lanes(), v, alpha_imag));
}

/* Writes the two depth steps of elements v. The addition overwrites its zeros, and those come
 * faster from ZA, which the caller has cleared, than from another register. */
INLINE void expand(const struct unit_block *block, bool adjust, zreal alpha, zreal alpha_imag,
                   zreal4 v, real *to) STREAMING
{
    if (adjust)
        v = svcreate4(adjusted(block, alpha, alpha_imag, vector_of(v, 0)),
                      adjusted(block, alpha, alpha_imag, vector_of(v, 1)),
                      adjusted(block, alpha, alpha_imag, vector_of(v, 2)),
                      adjusted(block, alpha, alpha_imag, vector_of(v, 3)));
    store_vectors(4, to, 4 * lanes(), v, 0);
    const zreal4 zeros = read_rows(0);
    UNROLLED
    for (int q = 0; q < 4; q++)
        svst1_vnum(all_lanes(), to, 4 + q, plus_i_times(vector_of(zeros, q), vector_of(v, q)));
}

INLINE void pack_a_across(const struct unit_block *block, bool adjust) STREAMING
{
    const ptrdiff_t width = 4 * lanes(), step = 2 * block->a.view.step;
    const ptrdiff_t ahead = ahead_in_depth(block->a.prefetch, block->k / 2, step);
    const real *from = block->a.view.data;
    const zreal alpha = splat_from_core(&block->alpha),
                alpha_imag = splat_from_core(&block->alpha_imag);
    svzero_za();
    for (ptrdiff_t l = 0; l < block->k; l += 2, from += step) {
        real *to = (real *)block->a.panels.data + l * width;
        for (ptrdiff_t i = 0; i < block->m; i += width, to += block->a.panels.stride) {
            if (ahead) prefetch_vectors(4, from + i + ahead);
            expand(block, adjust, alpha, alpha_imag, load_vectors(4, from + i, block->m - i), to);
        }
    }
}

/* Transposing A as reals leaves real and imaginary parts in alternate steps. Inlined, this would
 * keep its predicates on the stack across the transposing, where the unit is slow to reach them. */
static NOINLINE void interleave(const struct unit_block *block, real *panel) STREAMING
{
    const ptrdiff_t width = 4 * lanes();
    const zreal alpha = splat_from_core(&block->alpha),
                alpha_imag = splat_from_core(&block->alpha_imag);
    svzero_za();
    for (real *to = panel; to < panel + block->k * width; to += 2 * width) {
        const zreal4 re = load_vectors(2, to, width), im = load_vectors(2, to + width, width);
        expand(block, true, alpha, alpha_imag,
               svcreate4(svzip1(vector_of(re, 0), vector_of(im, 0)),
                         svzip2(vector_of(re, 0), vector_of(im, 0)),
                         svzip1(vector_of(re, 1), vector_of(im, 1)),
                         svzip2(vector_of(re, 1), vector_of(im, 1))),
               to);
    }
}

INLINE void pack_a_along(const struct unit_block *block) STREAMING
{
    const ptrdiff_t width = 4 * lanes(), stride = block->a.view.stride;
    real *panel = block->a.panels.data;
    for (ptrdiff_t i = 0; i < block->m; i += width, panel += block->a.panels.stride) {
        pack_transposed(&block->a, (const real *)block->a.view.data + i * stride, 2 * stride,
                        min(width, block->m - i) / 2, block->k, panel);
        interleave(block, panel);
    }
}

INLINE void pack_b_across(const struct unit_block *block) STREAMING
{
    const ptrdiff_t step = 2 * block->b.view.step,
                    ahead = ahead_in_depth(block->b.prefetch, block->k / 2, step);
    const real *from = block->b.view.data;
    for (ptrdiff_t l = 0; l < block->k; l += 2, from += step) {
        real *to = (real *)block->b.panels.data + l * lanes();
        for (ptrdiff_t j = 0; j < block->n; j += lanes(), to += block->b.panels.stride) {
            if (ahead) prefetch_vectors(2, from + 2 * j + ahead);
            const zreal4 v = load_vectors(2, from + 2 * j, 2 * (block->n - j));
            zreal im = svuzp2(vector_of(v, 0), vector_of(v, 1));
            if (block->b.form->conjugate) im = svneg_m(im, all_lanes(), im);
            svst1(all_lanes(), to, svuzp1(vector_of(v, 0), vector_of(v, 1)));
            svst1_vnum(all_lanes(), to, 1, im);
        }
    }
}

/* Transposing it as reals gives the layout at once. */
INLINE void pack_b_along(const struct unit_block *block) STREAMING
{
    real *panel = block->b.panels.data;
    pack_transposed(&block->b, block->b.view.data, 2 * block->b.view.stride, block->n, block->k,
                    panel);
    if (!block->b.form->conjugate) return;
    for (ptrdiff_t j = 0; j < block->n; j += lanes(), panel += block->b.panels.stride)
        for (ptrdiff_t l = 1; l < block->k; l += 2) {
            const zreal im = svld1_vnum(all_lanes(), panel, l);
            svst1_vnum(all_lanes(), panel, l, svneg_m(im, all_lanes(), im));
        }
}

void pack_complex(const struct unit_block *block, enum side side) STREAMING
{
    if (side == SIDE_B && block->b.view.stride == 1)
        pack_b_across(block);
    else if (side == SIDE_B)
        pack_b_along(block);
    else if (block->a.view.stride != 1)
        pack_a_along(block);
    else if (block->scale_a || block->a.form->conjugate)
        pack_a_across(block, true);
    else
        pack_a_across(block, false);
}
