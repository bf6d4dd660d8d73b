/* A few eigenvalues and eigenvectors of a tridiagonal matrix. */
#include "kernels/vector/vector.h"
#include "lapack/spectral/condensed.h"

void TYPED(mopa_bisect)(ptrdiff_t n, const real *d, const real *e, struct range wanted,
                        real *values)
{
    for (ptrdiff_t i = 0; i < wanted.to - wanted.from; i++) values[i] = 0;
    spectral_kernels()->bisect(n, d, e, wanted, 2 * tridiagonal_norm(n, d, e), values);
}

/* scale (T - shift), whose norm is about 1. */
struct shifted {
    ptrdiff_t n;
    const real *d, *e;
    real shift, scale;
};

INLINE real diagonal_of(const struct shifted *t, ptrdiff_t i)
{
    return (t->d[i] - t->shift) * t->scale;
}
INLINE real joint_of(const struct shifted *t, ptrdiff_t i)
{
    return i >= 0 && i < t->n - 1 ? t->e[i] * t->scale : 0;
}

/* Divides x by the matrix, up to a factor, by elimination with partial pivoting. A pivot that is
 * lost in rounding is replaced. `upper` has room for three diagonals. */
static void divide(const struct shifted *t, real *x, real (*upper)[3])
{
    const ptrdiff_t n = t->n;
    real pivot = diagonal_of(t, 0), beside = joint_of(t, 0);
    for (ptrdiff_t i = 0; i < n; i++) {
        const real below[3] = {joint_of(t, i), i < n - 1 ? diagonal_of(t, i + 1) : 0,
                               joint_of(t, i + 1)};
        if (absolute(pivot) < EPSILON / 4) pivot = pivot < 0 ? -EPSILON / 4 : EPSILON / 4;
        const bool swap = absolute(below[0]) > absolute(pivot);
        const real own[3] = {pivot, beside, 0}, *const top = swap ? below : own,
                   *const other = swap ? own : below;
        const real inverse = 1 / top[0], factor = other[0] * inverse;
        upper[i][0] = inverse, upper[i][1] = top[1], upper[i][2] = top[2];
        pivot = other[1] - factor * top[1];
        beside = other[2] - factor * top[2];
        if (i == n - 1) break;
        const real lead = x[i + swap], rest = x[i + !swap];
        x[i] = lead;
        x[i + 1] = rest - factor * lead;
    }
    real next = 0, after = 0;
    for (ptrdiff_t i = n - 1; i >= 0; i--) {
        x[i] = (x[i] - upper[i][2] * after - upper[i][1] * next) * upper[i][0];
        if (absolute(x[i]) > 16 / EPSILON)
            mopa_kernels(TYPE)->vector->scale_parts(n, unit_scale(absolute(x[i])), x, 1, false, x,
                                                    1);
        next = x[i];
        after = i < n - 1 ? x[i + 1] : 0;
    }
}

/* Returns the length that x had. */
static real normalise(ptrdiff_t n, real *x)
{
    const struct vector_kernels *kernels = mopa_kernels(TYPE)->vector;
    const real length = square_root(kernels->dot(n, x, 1, false, x, 1));
    if (length > 0) kernels->scale_parts(n, 1 / length, x, 1, false, x, 1);
    return length;
}

/* Gram-Schmidt, repeated if it cancelled much. It returns false if too little of x is left. */
static bool orthonormalise(ptrdiff_t n, real *x, const struct basis *earlier, ptrdiff_t count)
{
    const struct vector_kernels *kernels = mopa_kernels(TYPE)->vector;
    normalise(n, x);
    for (int round = 0; round < 3; round++) {
        for (ptrdiff_t j = 0; j < count; j++) {
            const real *const q = earlier->data + j * earlier->next;
            kernels->axpy(n, -kernels->dot(n, q, earlier->step, false, x, 1), q, earlier->step,
                          false, x, 1);
        }
        if (normalise(n, x) > (real)0.7) return true;
    }
    return false;
}

static real residual_of(const struct shifted *t, const real *x)
{
    real sum = 0;
    for (ptrdiff_t i = 0; i < t->n; i++) {
        const real r = diagonal_of(t, i) * x[i] + joint_of(t, i - 1) * x[max(i - 1, 0)] +
                       joint_of(t, i) * x[min(i + 1, t->n - 1)];
        sum += r * r;
    }
    return square_root(sum);
}

bool TYPED(mopa_invert_shifts)(ptrdiff_t n, const real *d, const real *e, ptrdiff_t count,
                               const real *values, const struct basis *vectors, real *scratch)
{
    enum { LEAST_STEPS = 2, MOST_STEPS = 5 };
    struct shifted t = {n, d, e, 0, unit_scale(tridiagonal_norm(n, d, e))};
    real *const x = scratch;
    uint32_t seed = 1;
    for (ptrdiff_t j = 0; j < count; j++) {
        t.shift = values[j];
        for (ptrdiff_t i = 0; i < n; i++) {
            seed = seed * 1664525U + 1013904223U;
            x[i] = (real)(int32_t)(seed >> 8) * (real)0x1p-23 - 1;
        }
        for (int step = 1;; step++) {
            divide(&t, x, (real(*)[3])(scratch + n));
            if (orthonormalise(n, x, vectors, j) && step >= LEAST_STEPS &&
                residual_of(&t, x) <= 4 * EPSILON)
                break;
            if (step == MOST_STEPS) return false;
        }
        /* As in the reference, the largest element is positive. */
        const real sign = x[mopa_kernels(TYPE)->vector->iamax(n, x, 1)] < 0 ? -1 : 1;
        real *to = vectors->data + j * vectors->next;
        for (ptrdiff_t i = 0; i < n; i++, to += vectors->step) {
            to[0] = sign * x[i];
            if (vectors->parts == 2) to[1] = 0;
        }
    }
    return true;
}
