/* The table of spectral.h, for one type and instruction set. */
#include "kernels/spectral/bidiagonal.h"
#include "kernels/spectral/chase.h"
#include "kernels/spectral/tridiagonal.h"
#if !IS_COMPLEX
#include "kernels/spectral/bisection.h"
#include "kernels/spectral/iterations.h"
#include "kernels/spectral/secular.h"
#endif

const struct spectral_kernels VARIANT(mopa_spectral) = {
    .largest = largest,
    .tridiagonalise = tridiagonalise,
    .bidiagonalise = bidiagonalise,
    .chase = chase,
#if !IS_COMPLEX
    .iterate_tridiagonal = iterate_tridiagonal,
    .iterate_bidiagonal = iterate_bidiagonal,
    .bisect = bisect,
    .find_roots = find_roots,
    .fit_weights = fit_weights,
    .normalise = normalise,
    .secular_row = secular_row,
#endif
};
