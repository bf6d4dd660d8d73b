/* Backward errors of the drivers' results. */
#pragma once
#include "calls.h"

/* In epsilons, as root mean squares over the vectors; a residual is relative to A's largest value.
 */
struct errors {
    double residual, orthogonality;
};

/* Of a result with vectors, for a matrix that has been multiplied by `scale`. */
struct errors eigen_errors(struct matrix a, const struct result *r, double scale, double largest);
struct errors svd_errors(struct matrix a, const struct result *r, double scale);
