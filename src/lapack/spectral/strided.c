#include "lapack/spectral/strided.h"

/* Sums are in double, since they are long and have one chain. */
struct sum {
    double re, im;
};

INLINE void add(struct sum *sum, scalar x)
{
    sum->re += (double)real_part(x), sum->im += (double)imag_part(x);
}
INLINE scalar total(struct sum sum) { return make_scalar((real)sum.re, (real)sum.im); }

/* C becomes (I - tau v v^H) C, for the first column of `v`, whose first element counts as 1. */
static void reflect(struct strided v, scalar tau, struct strided c)
{
    for (ptrdiff_t j = 0; tau != 0 && j < c.n; j++) {
        struct sum dot = {0};
        add(&dot, *element(c, 0, j));
        for (ptrdiff_t i = 1; i < c.m; i++)
            add(&dot, times(conjugated(*element(v, i, 0)), *element(c, i, j)));
        const scalar w = times(tau, total(dot));
        *element(c, 0, j) -= w;
        for (ptrdiff_t i = 1; i < c.m; i++) *element(c, i, j) -= times(*element(v, i, 0), w);
    }
}

scalar TYPED(mopa_eliminate_column)(struct strided a)
{
    real size = absolute(imag_part(*a.data));
    for (ptrdiff_t i = 1; i < a.m; i++) size = greater(size, magnitude(*element(a, i, 0)));
    if (size == 0) return 0;
    const real scale = unit_scale(greater(size, magnitude(*a.data)));
    struct sum squares = {0};
    for (ptrdiff_t i = 0; i < a.m; i++) {
        const scalar x = *element(a, i, 0) *= scale;
        add(&squares, times(conjugated(x), x));
    }
    const real length = square_root((real)squares.re),
               beta = signbit(real_part(*a.data)) ? length : -length;
    const scalar gap = *a.data - beta, tau = -gap / beta, inverse = quotient(1, gap);
    for (ptrdiff_t i = 1; i < a.m; i++) *element(a, i, 0) = times(*element(a, i, 0), inverse);
    *a.data = beta / scale;
    reflect(a, conjugated(tau), rest_of(a, 0, 1));
    return tau;
}

void TYPED(mopa_apply_strided)(struct strided_q q, bool adjoint, struct strided c)
{
    for (ptrdiff_t step = 0; step < q.count; step++) {
        const ptrdiff_t j = adjoint ? step : q.count - 1 - step;
        reflect(rest_of(q.v, j + q.skip, j), conjugated_if(adjoint, q.tau[j]),
                rest_of(c, j + q.skip, 0));
    }
}

/* From the last column back, each of which overwrites a reflector that has done its work. */
void TYPED(mopa_form_strided)(struct strided_q q, struct strided to)
{
    for (ptrdiff_t c = to.n - 1; to.data && c >= 0; c--) {
        const ptrdiff_t j = c - q.skip;
        const scalar tau = j >= 0 && j < q.count ? q.tau[j] : 0;
        if (tau != 0) reflect(rest_of(q.v, c, j), tau, rest_of(to, c, c + 1));
        for (ptrdiff_t i = 0; i < to.m; i++)
            *element(to, i, c) = i == c              ? 1 - tau
                                 : i < c || tau == 0 ? 0
                                                     : -times(tau, *element(q.v, i, j));
    }
}

/* The update is by v and w = tau A v - |tau|^2 (v^H A v) v / 2, which borrows the rest of tau. */
void TYPED(mopa_tridiagonalise_strided)(struct strided a, real *d, real *e, scalar *tau)
{
    for (ptrdiff_t j = 0; j < a.n - 1; j++) {
        const struct strided v = {element(a, j + 1, j), a.n - j - 1, 1, a.down, a.across},
                             b = rest_of(a, j + 1, j + 1);
        const scalar t = tau[j] = TYPED(mopa_eliminate_column)(v);
        scalar *const w = tau + j + 1;
        e[j] = real_part(*v.data);
        *v.data = 1;
        struct sum form = {0};
        for (ptrdiff_t i = 0; i < b.n; i++) {
            struct sum y = {0};
            for (ptrdiff_t l = 0; l < b.n; l++) {
                const scalar x = l < i   ? *element(b, i, l)
                                 : l > i ? conjugated(*element(b, l, i))
                                         : real_part(*element(b, i, i));
                add(&y, times(x, *element(v, l, 0)));
            }
            w[i] = times(t, total(y));
            add(&form, times(conjugated(w[i]), *element(v, i, 0)));
        }
        const real along = real_part(times(t, total(form))) / -2;
        for (ptrdiff_t i = 0; i < b.n; i++) w[i] += along * *element(v, i, 0);
        for (ptrdiff_t l = 0; l < b.n; l++)
            for (ptrdiff_t i = l; i < b.n; i++)
                *element(b, i, l) -= times(*element(v, i, 0), conjugated(w[l])) +
                                     times(w[i], conjugated(*element(v, l, 0)));
    }
    for (ptrdiff_t j = 0; j < a.n; j++) d[j] = real_part(*element(a, j, j));
}

void TYPED(mopa_bidiagonalise_strided)(struct strided a, real *d, real *e, scalar *tau,
                                       scalar *right_tau)
{
    for (ptrdiff_t j = 0; j < a.n; j++) {
        tau[j] = TYPED(mopa_eliminate_column)(rest_of(a, j, j));
        d[j] = real_part(*element(a, j, j));
        if (j == a.n - 1) break;
        right_tau[j] = TYPED(mopa_eliminate_column)(transposed(rest_of(a, j, j + 1)));
        e[j] = real_part(*element(a, j, j + 1));
    }
}

void TYPED(mopa_sort_strided)(ptrdiff_t n, real *values, bool descending, struct strided x,
                              struct strided y)
{
    for (ptrdiff_t j = 0; j < n; j++) {
        ptrdiff_t best = j;
        for (ptrdiff_t c = j + 1; c < n; c++)
            if (descending ? values[c] > values[best] : values[c] < values[best]) best = c;
        const real value = values[best];
        values[best] = values[j];
        values[j] = value;
        for (ptrdiff_t i = 0; x.data && i < x.m; i++)
            exchange(element(x, i, j), element(x, i, best));
        for (ptrdiff_t i = 0; y.data && i < y.m; i++)
            exchange(element(y, i, j), element(y, i, best));
    }
}
