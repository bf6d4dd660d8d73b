/* The SME2 kernels of a real gemv, for mopa_sme_call(). They leave alpha and beta to NEON, since
 * arithmetic outside ZA is slow on the unit. A sum has the same bits wherever A is cut across it.
 */
#pragma once
#include "base/real.h"
#include "units/sme/gateway.h"

struct unit_gemv {
    ptrdiff_t m, n;
    const real *a;
    ptrdiff_t lda;
    const real *x;
    ptrdiff_t incx;
    real *sums;
    bool prefetch;
};

/* sums = A x */
streaming_fn TYPED(mopa_sme2_combine);
/* sums = A' x, where incx is 1 */
streaming_fn TYPED(mopa_sme2_dots);
