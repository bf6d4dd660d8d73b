#include "units/sme/quantised/limits.h"

#include "kernels/narrow/int8.h"
#include "kernels/quantised/layout.h"
#include "units/sme/rules.h"

/* Rounding to int8 moves a value by up to 1/254 of the largest in its group. Rounding to fp16 moves
 * a small one by up to 2^-40 of the largest in its row, which is less unless the groups differ by
 * more than 2^32. The bits of magnitudes are in the order of their values. */
bool mopa_f16_holds_row(const float *row, ptrdiff_t count)
{
    uint32_t most = 0, below_least = UINT32_MAX; /* which a group of zeros wraps round to */
    for (ptrdiff_t l = 0; l < count; l += GROUP_WEIGHTS) {
        const uint32_t largest = (uint32_t)largest_bits(row + l, GROUP_WEIGHTS, false);
        most = largest > most ? largest : most;
        below_least = largest - 1 < below_least ? largest - 1 : below_least;
    }
    return most == 0 || (most < INFINITY_BITS &&
                         (double)float_of(below_least + 1) * 0x1p32 >= (double)float_of(most));
}

/* The weights are not scaled, so small ones need fp16's subnormals. */
static bool flushes_f16(void)
{
    enum { FZ16 = 1 << 19 };
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control & FZ16;
}

bool mopa_worth_expanding(const struct gemm *g)
{
    return g->n >= mopa_tuning.sme_least_rows &&
           worth_streaming(&mopa_tuning, g->m, g->n, g->k, sizeof(float)) && !flushes_f16();
}

/* Each block of columns expands the weights again, and each of the depth is a pass over C. A block
 * of A is many times the core's L1, from which the unit is slow to take lines over. */
void mopa_size_expanded(struct plan *plan, const struct gemm *g, ptrdiff_t step,
                        const struct machine *machine)
{
    enum { COLUMNS = 1024, DEEPEST = 4096, SIZE = sizeof(uint16_t) };
    const struct tuning *tuning = machine->tuning;
    const ptrdiff_t elements = min(resident_bytes(machine->cpu, tuning), MOST_RESIDENT) / SIZE;
    plan->nc = balanced(g->n, tuning->nc ? tuning->nc : COLUMNS, plan->n_grain);
    plan->kc = balanced(g->k, min(tuning->kc ? tuning->kc : elements / plan->nc, DEEPEST), step);
    const ptrdiff_t rows = elements / 2 / plan->kc;
    plan->mc = balanced(g->m, tuning->mc ? min(tuning->mc, rows) : rows, plan->m_grain);
}
