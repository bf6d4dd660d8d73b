/* LU, Cholesky and QR on several threads, as a graph of tasks. */
#pragma once
#include "lapack/update.h"

/* How many threads it is worth, if the first step leaves a wide matrix. With 1, the caller should
 * take all the steps itself. */
int mopa_graph_threads(const struct factorization *f);

/* Takes the steps that leave a wide matrix, with the bits that mopa_multiply_part() gives, and
 * factors one panel more. It sets `last` to that panel's j. */
struct outcome mopa_run_graph(const struct factorization *f, int threads, ptrdiff_t *last);
