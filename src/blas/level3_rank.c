/* syrk, herk, syr2k and her2k. */
#include "blas/level1.h"
#include "blas/level3.h"
#include "threading/workspace.h"

INLINE scalar alpha_of(const struct product *p)
{
    return make_scalar((real)p->gemm.alpha, (real)p->alpha_imag);
}

INLINE bool adds(const struct product *p) { return p->gemm.k > 0 && alpha_of(p) != 0; }

static void make_diagonal_real(const struct gemm *g)
{
    for (ptrdiff_t i = 0; IS_COMPLEX && i < g->n; i++) ((real *)g->c)[2 * i * (g->ldc + 1) + 1] = 0;
}

/* What the diagonal's imaginary parts held must not raise a flag. */
INLINE void prepare_diagonal(const struct product *p)
{
    if (p->gemm.beta != 0 && (adds(p) || p->gemm.beta != 1)) make_diagonal_real(&p->gemm);
}

struct outcome TYPED(mopa_rank_update)(const struct product *product, bool hermitian)
{
    if (IS_COMPLEX && hermitian) prepare_diagonal(product);
    const struct outcome outcome = mopa_multiply(product);
    if (IS_COMPLEX && hermitian && adds(product)) make_diagonal_real(&product->gemm);
    return outcome;
}

/* The second term is the transpose of the first, so a small C takes one whole product, which wastes
 * nothing on the diagonal. `reads_c` is a constant. */
INLINE void add_both_ways(const struct product *p, const scalar *square, bool hermitian,
                          bool reads_c)
{
    const struct gemm *g = &p->gemm;
    const scalar beta = make_scalar((real)g->beta, (real)p->beta_imag);
    const ptrdiff_t n = g->n, lower = p->c_triangle.uplo == LOWER;
    const real sign = hermitian ? -1 : 1;
    for (ptrdiff_t j = 0; j < n; j++) {
        scalar *c = (scalar *)g->c + j * g->ldc;
        ROLLED
        for (ptrdiff_t i = lower ? j : 0, end = lower ? n : j + 1; i < end; i++) {
            const scalar mirrored = square[j + i * n];
            const scalar sum =
                square[i + j * n] + make_scalar(real_part(mirrored), sign * imag_part(mirrored));
            c[i] = !reads_c               ? sum
                   : imag_part(beta) == 0 ? sum + real_part(beta) * c[i]
                                          : sum + times(beta, c[i]);
        }
    }
}

static struct outcome through_square(scalar *square, const struct product *product, bool hermitian)
{
    struct product whole = *product;
    whole.gemm.c = square;
    whole.gemm.ldc = whole.gemm.n;
    whole.gemm.beta = whole.beta_imag = 0;
    whole.c_triangle.uplo = WHOLE;
    const struct outcome outcome = mopa_multiply(&whole);
    if (product->gemm.beta == 0 && product->beta_imag == 0)
        add_both_ways(product, square, hermitian, false);
    else
        add_both_ways(product, square, hermitian, true);
    return outcome;
}

/* With little depth the time goes to passing over C, so the two terms become one product of twice
 * the depth, [A B] [B A]'. Both are windows on `joined`, which is [A B A]. */
static struct outcome joined_in(scalar *joined, const struct product *product, bool hermitian)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t ld = spread(g->n), size = ld * g->k;
    struct product p = *product;
    p.a_panels = (struct panels){PACK_NOW, joined, ld, 0, .interleaved = true};
    p.b_panels = (struct panels){PACK_NOW, joined + size, ld, 0, .interleaved = true};
    mopa_simd_kernels(TYPE)->gemm->pack(&p, SIDE_A);
    mopa_simd_kernels(TYPE)->gemm->pack(&p, SIDE_B);
    /* The second term's alpha is conjugated, as it is if it goes into A. */
    const bool scales_a = hermitian && p.alpha_imag != 0;
    const scalar alpha = conjugated_if(p.a_form.conjugate, alpha_of(&p));
    for (scalar *a = joined; scales_a && a < joined + size; a += ld)
        TYPED(mopa_scal)(g->n, alpha, a, 1);
    __builtin_memcpy(joined + 2 * size, joined, (size_t)size * sizeof(scalar));
    p.a_panels = p.b_panels = (struct panels){.packing = IN_PLACE};
    p.gemm.k *= 2;
    p.gemm.a = (struct view){joined, 1, ld};
    p.gemm.b = (struct view){joined + size, 1, ld};
    if (scales_a) {
        p.gemm.alpha = 1;
        p.alpha_imag = 0;
    }
    return mopa_multiply(&p);
}

static struct outcome add_pair(const struct product *product, bool hermitian)
{
    enum { TINY = 12, SMALL = 96, SHALLOW = 48 };
    const struct gemm *g = &product->gemm;
    if (g->n <= TINY) {
        _Alignas(64) scalar square[TINY * TINY];
        return through_square(square, product, hermitian);
    }
    const bool square = g->n <= SMALL && g->n <= g->k * REALS * REALS;
    const ptrdiff_t room = square ? g->n * g->n : g->k <= SHALLOW ? 3 * spread(g->n) * g->k : 0;
    scalar *memory = room > 0 && room <= ROUTINE_BYTES / (ptrdiff_t)sizeof(scalar)
                         ? mopa_workspace(room * (ptrdiff_t)sizeof(scalar))
                         : NULL;
    if (memory) {
        const struct outcome outcome =
            (square ? through_square : joined_in)(memory, product, hermitian);
        mopa_release(memory);
        return outcome;
    }
    struct product second = *product;
    second.gemm.a = g->b;
    second.gemm.b = g->a;
    second.gemm.beta = 1;
    second.beta_imag = 0;
    if (hermitian) second.alpha_imag = -second.alpha_imag;
    const struct outcome first = mopa_multiply(product);
    return merged(first, mopa_multiply(&second));
}

struct outcome TYPED(mopa_rank_2_update)(const struct product *product, bool hermitian)
{
    if (product->gemm.n == 0 || !adds(product)) return TYPED(mopa_rank_update)(product, hermitian);
    if (IS_COMPLEX && hermitian) prepare_diagonal(product);
    const struct outcome outcome = add_pair(product, hermitian);
    if (IS_COMPLEX && hermitian) make_diagonal_real(&product->gemm);
    return outcome;
}
