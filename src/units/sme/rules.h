/* The choices that the planner and the direct path must make alike, since they decide the order of
 * summation. config/knobs_sme.def has the reasons. `lanes` is the reals in a streaming vector, and
 * `size` the bytes in a real. */
#pragma once
#include <stdint.h>

#include "base/index.h"
#include "base/product.h"
#include "config/tuning.h"
#include "cpu/cpu.h"
#include "kernels/kernels.h"
#include "threading/workspace.h"

/* A panel of B is one vector wide, and one of A up to this many. The macro-kernel covers C with
 * squares of this many vectors a side. */
enum { SPAN = 4 };

/* Scales the least work that is worth entering streaming mode for by what masking signals adds. In
 * that time NEON does half as many multiply-adds in double. */
INLINE ptrdiff_t with_masking(const struct tuning *tuning, ptrdiff_t work, ptrdiff_t size)
{
    enum { ENTRY_NS = 100 };
    if (!tuning->mask_signals) return work;
    return work + (ptrdiff_t)capped_product(work, tuning->sme_mask_ns) / (ENTRY_NS * size / 4);
}

INLINE bool worth_streaming(const struct tuning *tuning, ptrdiff_t m, ptrdiff_t n, ptrdiff_t k,
                            ptrdiff_t size)
{
    const ptrdiff_t result = m * n * size, tiny = tuning->sme_tiny_bytes;
    if (UNLIKELY(result <= tiny) && (result < tiny || k < tuning->sme_tiny_depth)) return false;
    if (k < tuning->sme_least_depth && tuning->sme_least_work) return false;
    return m * n * k >= with_masking(tuning, tuning->sme_least_work, size);
}

/* Multiply-adds that are worth a thread. The unit does a quarter as many in double. */
INLINE ptrdiff_t streaming_task(const struct tuning *tuning, ptrdiff_t size)
{
    return tuning->task ? tuning->task : (ptrdiff_t)1 << (size == 4 ? 21 : 19);
}

enum { LEAST_RESIDENT = 2 << 20, MOST_RESIDENT = 4 << 20 };

/* Bytes for what stays in the cache: a block of B, or both operands if they are small. The other
 * half is for what passes through. The unit reads through the first cache that its cores share. */
INLINE ptrdiff_t resident_bytes(const struct cpu *cpu, const struct tuning *tuning)
{
    const ptrdiff_t most = (ptrdiff_t)PANELS_BYTES / 4 * 3;
    if (!tuning->sme_blocking) return most;
    if (tuning->sme_cache) return min(tuning->sme_cache / 2, most);
    const ptrdiff_t shared = cpu->l2_cores > 2 ? cpu->l2 : max(cpu->l2, cpu->l3);
    return clamp(shared / 4, LEAST_RESIDENT, MOST_RESIDENT);
}

INLINE ptrdiff_t a_panel_width(ptrdiff_t m, ptrdiff_t lanes)
{
    return m <= lanes ? lanes : m <= 2 * lanes ? 2 * lanes : SPAN * lanes;
}

/* Whether a product is a triangle of X X', for a real X: one set of panels then serves both sides.
 */
INLINE bool is_rank_update(const struct product *p)
{
    const struct gemm *g = &p->gemm;
    return p->c_triangle.uplo != WHOLE && !is_complex(p->type) && g->m == g->n && g->a.data &&
           g->a.data == g->b.data && g->a.stride == g->b.stride && g->a.step == g->b.step &&
           p->a_form.structure == GENERAL && p->b_form.structure == GENERAL;
}

/* The largest block of a real, general operand that is read where it lies, in elements. */
INLINE ptrdiff_t in_place_limit(const struct tuning *tuning, const struct gemm *gemm,
                                enum side side, ptrdiff_t kc, ptrdiff_t lanes, ptrdiff_t size)
{
    const struct view *view = side == SIDE_A ? &gemm->a : &gemm->b;
    if (view->stride != 1 || !tuning->sme_in_place) return 0;
    const ptrdiff_t pitch = view->step * size;
    const ptrdiff_t across = side == SIDE_A ? gemm->n : gemm->m;
    if (across <= lanes || (across <= 2 * lanes && kc * pitch <= tuning->sme_panel_reach))
        return PTRDIFF_MAX;
    if (pitch > tuning->sme_longest_stride ||
        (pitch >= tuning->sme_slow_stride && tuning->sme_slow_stride &&
         pitch % tuning->sme_slow_stride == 0))
        return 0;
    if (side == SIDE_B && across <= SPAN * lanes) return PTRDIFF_MAX; /* read once */
    return (side == SIDE_A ? tuning->sme_in_place : tuning->sme_b_in_place) / size;
}
