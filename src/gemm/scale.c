/* The pass over C that involves no product. */
#include <string.h>

#include "base/real.h"
#include "gemm/gemm.h"

static void scale_run(real *c, ptrdiff_t count, real beta, real beta_imag)
{
    if (beta_imag != 0) {
        for (ptrdiff_t i = 0; i < count; i += 2) {
            const real re = c[i], im = c[i + 1];
            c[i] = beta * re - beta_imag * im;
            c[i + 1] = beta * im + beta_imag * re;
        }
    } else if (beta == 0) {
        memset(c, 0, (size_t)count * sizeof(real));
    } else {
        for (ptrdiff_t i = 0; i < count; i++) c[i] *= beta;
    }
}

void TYPED(mopa_scale)(const struct product *product)
{
    const struct gemm *g = &product->gemm;
    const ptrdiff_t reals = reals_per_element(product->type);
    if (g->beta == 1 && product->beta_imag == 0) return;
    for (ptrdiff_t j = 0; j < g->n; j++) {
        const struct range rows = rows_in(product->c_triangle, j, g->m);
        scale_run((real *)g->c + (rows.from + j * g->ldc) * reals, (rows.to - rows.from) * reals,
                  (real)g->beta, (real)product->beta_imag);
    }
}
