#include "errors.h"

#include <math.h>

static double per_vector(double error, int count, double size)
{
    return error == 0 ? 0 : error / sqrt(count) / size / epsilon();
}

static double orthogonality(struct matrix q)
{
    return per_vector(distance_from_identity(times(adjoint(q), q)), q.n, 1);
}

static const double *unscaled(const struct result *r, double scale)
{
    double *values = (double *)zeros((int)r->count, 1).data;
    for (int i = 0; i < r->count; i++) values[i] = r->values[i] / scale;
    return values;
}

struct errors eigen_errors(struct matrix a, const struct result *r, double scale, double largest)
{
    const double residual = distance(times(a, r->u), scaled_columns(r->u, unscaled(r, scale)));
    return (struct errors){per_vector(residual, r->u.n, largest), orthogonality(r->u)};
}

/* With the vectors of one side only, they must diagonalise A's Gram matrix. */
struct errors svd_errors(struct matrix a, const struct result *r, double scale)
{
    const int k = (int)r->count;
    const double *const values = unscaled(r, scale);
    const struct matrix v = adjoint(r->vt), left = part(r->u, a.m, k), right = part(v, a.n, k);
    const struct errors apart = {orthogonality(r->u), orthogonality(v)};
    double residual = 0;
    if (r->u.n && v.n) {
        residual = distance(a, times(scaled_columns(left, values), adjoint(right)));
    } else if (values[0] > 0 && (r->u.n || v.n)) {
        const struct matrix b = v.n ? a : adjoint(a), q = v.n ? right : left;
        residual = distance(times(adjoint(b), times(b, q)),
                            scaled_columns(scaled_columns(q, values), values)) /
                   values[0] / 2;
    }
    return (struct errors){per_vector(residual, k, values[0]),
                           apart.residual > apart.orthogonality || isnan(apart.residual)
                               ? apart.residual
                               : apart.orthogonality};
}
