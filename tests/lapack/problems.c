#include "problems.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

bool least_work = true;
static mopa_int info;

const char *name_of(enum routine routine)
{
    static const char *const names[] = {"getrf", "getrs", "gesv",  "getri", "potrf", "potrs",
                                        "posv",  "potri", "trtri", "trtrs", "lauum", "geqrf",
                                        "orgqr", "ormqr", "ungqr", "unmqr"};
    return names[routine + (is_complex() && routine >= ORGQR ? 2 : 0)];
}

static int least(int a, int b) { return a < b ? a : b; }
static double worse(double a, double b) { return a > b ? a : b; }
static number conjugate(number x) { return __builtin_complex(__real__ x, -__imag__ x); }

/* What both sides of an equation are multiplied by: a large one is checked on a few vectors. */
static struct wide probe(int n, enum kind kind)
{
    return n <= 12 || kind != RANDOM ? identity(n, n) : noise(n, 2);
}

/* X = H X, for the reflector in column j of V, whose first element is taken as 1. */
static void reflect(struct wide v, int j, number tau, struct wide x)
{
    for (int c = 0; c < x.n; c++) {
        number sum = at(x, j, c);
        for (int i = j + 1; i < v.m; i++) sum += product(conjugate(at(v, i, j)), at(x, i, c));
        sum *= tau;
        x.value[j + c * x.m] -= sum;
        for (int i = j + 1; i < v.m; i++) x.value[i + c * x.m] -= product(at(v, i, j), sum);
    }
}

/* Q X or Q^H X, whose bounds are the norms of X's columns. */
static struct wide times_q(struct wide v, struct wide tau, bool adjoint, struct wide x)
{
    const struct wide y = zeros(x.m, x.n);
    for (int c = 0; c < x.n; c++) {
        double norm = 0;
        for (int i = 0; i < x.m; i++) norm = hypot(norm, x.bound[i + c * x.m]);
        for (int i = 0; i < x.m; i++) y.bound[i + c * x.m] = norm;
    }
    memcpy(y.value, x.value, sizeof(number) * x.m * x.n);
    for (int step = 0; step < tau.m; step++) {
        const int j = adjoint ? step : tau.m - 1 - step;
        reflect(v, j, adjoint ? conjugate(at(tau, j, 0)) : at(tau, j, 0), y);
    }
    return y;
}

/* Multiplies by a random unitary matrix. */
static struct wide rotated(struct wide a)
{
    const struct wide v = noise(a.m, a.m), tau = zeros(a.m, 1);
    for (int j = 0; j < a.m; j++) {
        number sum = 1;
        for (int i = j + 1; i < a.m; i++) sum += conjugate(at(v, i, j)) * at(v, i, j);
        put(tau, j, 0, 2 / __real__ sum);
    }
    return times_q(v, tau, false, a);
}

/* Singular values that fall evenly from 1 to `last`. */
static struct wide with_spectrum(int m, int n, double last)
{
    const struct wide a = zeros(n, m);
    for (int i = 0; i < least(m, n); i++) put(a, i, i, pow(last, i / worse(least(m, n) - 1, 1)));
    return rotated(transposed(rotated(a), 'C'));
}

static struct wide scales(int n)
{
    const struct wide d = zeros(n, n);
    const int most = is_single() ? 12 : 100;
    for (int i = 0; i < n; i++) put(d, i, i, ldexp(1, (int)random_between(-most, most)));
    return d;
}

struct wide general(int m, int n, enum kind kind)
{
    if (kind == ILL_CONDITIONED) return with_spectrum(m, n, 100 * epsilon());
    const struct wide a = noise(m, n);
    if (kind == RANDOM) return a;
    const struct wide right = times(a, scales(n));
    return times(scales(m), right);
}

struct wide definite(int n, enum kind kind)
{
    struct wide a =
        kind == ILL_CONDITIONED ? with_spectrum(n, n, sqrt(100 * epsilon())) : noise(n, n);
    if (kind == ILL_CONDITIONED) a = times(a, transposed(a, 'C'));
    for (int j = 0; j < n; j++) {
        put(a, j, j, __real__ at(a, j, j) + (kind == ILL_CONDITIONED ? 0 : 2 + 2 * sqrt(n)));
        for (int i = 0; i < j; i++) put(a, i, j, conjugate(at(a, j, i)));
    }
    if (kind != BADLY_SCALED) return a;
    const struct wide d = scales(n);
    return times(d, times(a, d));
}

/* Of the size that the routine must have, or that its query gave. */
static struct matrix work_for(int least_size, struct matrix query)
{
    const int asked = (int)__real__ get(query, 0, 0);
    require(asked >= least_size, "a query gave %d, less than %d", asked, least_size);
    return stored(zeros(least_work && !reference ? least_size : asked, 1), FULL);
}

static struct wide swapped(struct wide a, const mopa_int *pivots, int count, bool backwards)
{
    const struct wide b = times(a, identity(a.n, a.n));
    for (int step = 0; step < count; step++) {
        const int i = backwards ? count - 1 - step : step, p = (int)pivots[i] - 1;
        require(p >= i && p < a.m, "pivot %d is row %d", i, p);
        for (int j = 0; j < a.n; j++) {
            const number old = at(b, i, j);
            put(b, i, j, at(b, p, j));
            put(b, p, j, old);
        }
    }
    return b;
}

static double lu_error_on(struct wide a, struct matrix lu, const mopa_int *pivots, struct wide x)
{
    const int k = least(a.m, a.n);
    const struct wide l = loaded(lu, a.m, k, LOWER | UNIT), u = loaded(lu, k, a.n, UPPER);
    /* The pivot has the largest |re| + |im|, which lets a quotient's reach 2. */
    for (int i = 0; i < a.m * k; i++)
        require(l.bound[i] <= (1 + is_complex()) * (1 + 4 * epsilon()), "a pivot is too small");
    return error_of(swapped(times(a, x), pivots, k, false), times(l, times(u, x)), false);
}

double lu_error(struct wide a, struct matrix lu, const mopa_int *pivots)
{
    return lu_error_on(a, lu, pivots, identity(a.n, a.n));
}

static double solve_lu(struct problem p)
{
    const int m = p.routine == GETRF ? p.m : p.n, n = p.n;
    const char trans = "NTC"[p.routine == GETRS ? p.options % 3 : 0];
    const struct matrix a = stored(general(m, n, p.kind), FULL),
                        b = stored(noise(n, p.count), FULL);
    const struct wide a0 = loaded(a, m, n, FULL), b0 = loaded(b, n, p.count, FULL);
    mopa_int *const pivots = new_pivots(least(m, n));
    if (p.routine == GESV)
        CALL(gesv, &a.n, &b.n, a.data, &a.ld, pivots, b.data, &b.ld, &info);
    else
        CALL(getrf, &a.m, &a.n, a.data, &a.ld, pivots, &info);
    guarded_freeze(pivots);
    const double error = lu_error_on(a0, a, pivots, probe(n, p.kind));
    if (p.routine == GETRF) return error;
    const struct wide l = loaded(a, n, n, LOWER | UNIT), u = loaded(a, n, n, UPPER);
    if (p.routine == GETRI) {
        const struct matrix query = stored(zeros(1, 1), FULL);
        CALL(getri, &a.n, a.data, &a.ld, pivots, query.data, BY_ADDRESS(-1), &info);
        const struct matrix work = work_for(n, query);
        CALL(getri, &a.n, a.data, &a.ld, pivots, work.data, &work.m, &info);
        const struct wide x = probe(n, p.kind), inverse = loaded(a, n, n, FULL);
        const struct wide xp = transposed(swapped(transposed(inverse, 'T'), pivots, n, false), 'T');
        return error_of(x, times(xp, times(l, times(u, x))), true);
    }
    guarded_freeze(a.data);
    if (p.routine == GETRS)
        CALL(getrs, &trans, &a.n, &b.n, a.data, &a.ld, pivots, b.data, &b.ld, &info);
    const struct wide x = loaded(b, n, p.count, FULL);
    if (trans == 'N')
        return worse(error, error_of(swapped(b0, pivots, n, false), times(l, times(u, x)), false));
    return error_of(
        b0, times(transposed(u, trans), times(transposed(l, trans), swapped(x, pivots, n, false))),
        false);
}

/* The Hermitian matrix of which `a` holds a triangle. */
static struct wide mirrored(struct matrix a)
{
    const int n = (int)a.n;
    const struct wide x = transposed(loaded(a, n, n, a.shape), a.shape == UPPER ? 'C' : 'N');
    for (int j = 0; j < n; j++) {
        require(__imag__ at(x, j, j) == 0, "the diagonal is not real");
        for (int i = 0; i < j; i++) put(x, i, j, conjugate(at(x, j, i)));
    }
    return x;
}

static double solve_cholesky(struct problem p)
{
    const int n = p.n;
    const char uplo = "LU"[p.options & 1];
    const struct matrix a = stored(definite(n, p.kind), uplo == 'U' ? UPPER : LOWER);
    const struct matrix b = stored(noise(n, p.count), FULL);
    const struct wide a0 = mirrored(a), b0 = loaded(b, n, p.count, FULL), x = probe(n, p.kind);
    /* The imaginary parts of the diagonal are not to be used. */
    for (int j = 0; j < n; j++) set(a, j, j, get(a, j, j) + I);
    if (p.routine == POSV)
        CALL(posv, &uplo, &a.n, &b.n, a.data, &a.ld, b.data, &b.ld, &info);
    else
        CALL(potrf, &uplo, &a.n, a.data, &a.ld, &info);
    require(info == 0, "info is %d", (int)info);
    const struct wide l = transposed(loaded(a, n, n, a.shape), uplo == 'U' ? 'C' : 'N');
    const struct wide u = transposed(l, 'C'), ax = times(l, times(u, x));
    for (int j = 0; j < n; j++)
        require(__real__ at(l, j, j) > 0 && __imag__ at(l, j, j) == 0,
                "the diagonal is not positive");
    const double error = error_of(times(a0, x), ax, false);
    if (p.routine == POTRF) return error;
    if (p.routine == LAUUM) {
        CALL(lauum, &uplo, &a.n, a.data, &a.ld, &info);
        return error_of(times(mirrored(a), x), times(u, times(l, x)), false);
    }
    if (p.routine == POTRI) {
        CALL(potri, &uplo, &a.n, a.data, &a.ld, &info);
        return error_of(x, times(mirrored(a), ax), true);
    }
    guarded_freeze(a.data);
    if (p.routine == POTRS) CALL(potrs, &uplo, &a.n, &b.n, a.data, &a.ld, b.data, &b.ld, &info);
    return worse(error, error_of(b0, times(l, times(u, loaded(b, n, p.count, FULL))), false));
}

static double solve_triangle(struct problem p)
{
    const int n = p.n;
    const char uplo = "LU"[p.options & 1], diag = "NU"[p.options >> 1 & 1],
               trans = "NTC"[p.options % 3];
    /* A random triangle's inverse would overflow. */
    const struct wide values = noise(n, n);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            put(values, i, j,
                i == j ? at(values, i, j) + 2
                       : at(values, i, j) / (p.kind == RANDOM ? sqrt(n) : 1));
    const struct matrix a =
        stored(p.kind == BADLY_SCALED && diag == 'N' ? times(scales(n), values) : values,
               (uplo == 'U' ? UPPER : LOWER) | (diag == 'U' ? UNIT : 0));
    const struct wide t = loaded(a, n, n, a.shape);
    if (p.routine == TRTRI) {
        CALL(trtri, &uplo, &diag, &a.n, a.data, &a.ld, &info);
        const struct wide x = probe(n, p.kind);
        return error_of(x, times(loaded(a, n, n, a.shape), times(t, x)), false);
    }
    const struct matrix b = stored(noise(n, p.count), FULL);
    const struct wide b0 = loaded(b, n, p.count, FULL);
    guarded_freeze(a.data);
    CALL(trtrs, &uplo, &trans, &diag, &a.n, &b.n, a.data, &a.ld, b.data, &b.ld, &info);
    return error_of(b0, times(transposed(t, trans), loaded(b, n, p.count, FULL)), false);
}

static double solve_orgqr(struct problem p, struct wide v, struct matrix tau)
{
    const int k = (int)tau.m, n = least(k + p.count, p.m);
    const struct wide reflectors = noise(p.m, n), x = probe(n, p.kind);
    memcpy(reflectors.value, v.value, sizeof(number) * p.m * k);
    const struct matrix q = stored(reflectors, FULL), query = stored(zeros(1, 1), FULL);
    CALL_AS(orgqr, ungqr, &q.m, &q.n, &tau.m, q.data, &q.ld, tau.data, query.data, BY_ADDRESS(-1),
            &info);
    const struct matrix work = work_for(n, query);
    CALL_AS(orgqr, ungqr, &q.m, &q.n, &tau.m, q.data, &q.ld, tau.data, work.data, &work.m, &info);
    return error_of(times(loaded(q, p.m, n, FULL), x),
                    times_q(v, loaded(tau, k, 1, FULL), false, times(identity(p.m, n), x)), true);
}

static double solve_ormqr(struct problem p, struct wide v, struct matrix tau)
{
    const bool right = p.options & 1, adjoint = p.options & 2;
    const char side = "LR"[right], trans = "NTNC"[adjoint + 2 * is_complex()],
               to_columns = "NC"[right];
    const struct matrix a = stored(v, LOWER | UNIT), query = stored(zeros(1, 1), FULL);
    const struct matrix c = stored(transposed(noise(p.m, p.count), to_columns), FULL);
    const struct wide x = probe(p.count, p.kind);
    const struct wide c0 = times(transposed(loaded(c, (int)c.m, (int)c.n, FULL), to_columns), x);
    guarded_freeze(a.data);
    CALL_AS(ormqr, unmqr, &side, &trans, &c.m, &c.n, &tau.m, a.data, &a.ld, tau.data, c.data, &c.ld,
            query.data, BY_ADDRESS(-1), &info);
    const struct matrix work = work_for(p.count, query);
    /* The reference writes to A, and puts it back. */
    const struct matrix own = reference ? stored(v, FULL) : a;
    CALL_AS(ormqr, unmqr, &side, &trans, &c.m, &c.n, &tau.m, own.data, &own.ld, tau.data, c.data,
            &c.ld, work.data, &work.m, &info);
    return error_of(times(transposed(loaded(c, (int)c.m, (int)c.n, FULL), to_columns), x),
                    times_q(v, loaded(tau, (int)tau.m, 1, FULL), adjoint != right, c0), true);
}

static double solve_qr(struct problem p)
{
    const int m = p.m, n = p.n, k = least(m, n);
    const struct matrix a = stored(general(m, n, p.kind), FULL), tau = stored(noise(k, 1), FULL);
    const struct matrix query = stored(zeros(1, 1), FULL);
    const struct wide a0 = loaded(a, m, n, FULL);
    CALL(geqrf, &a.m, &a.n, a.data, &a.ld, tau.data, query.data, BY_ADDRESS(-1), &info);
    const struct matrix work = work_for(n, query);
    CALL(geqrf, &a.m, &a.n, a.data, &a.ld, tau.data, work.data, &work.m, &info);
    guarded_freeze(tau.data);
    const struct wide v = loaded(a, m, k, LOWER | UNIT), taus = loaded(tau, k, 1, FULL);
    if (p.routine != GEQRF)
        return p.routine == ORGQR ? solve_orgqr(p, v, tau) : solve_ormqr(p, v, tau);
    const struct wide r = loaded(a, m, n, UPPER), x = probe(n, p.kind), y = noise(m, 1);
    for (int j = 0; j < k; j++) require(__imag__ at(r, j, j) == 0, "R's diagonal is not real");
    const double unitary = error_of(y, times_q(v, taus, true, times_q(v, taus, false, y)), true);
    require(unitary < m + 8, "Q is %g epsilons from unitary", unitary);
    return error_of(times(a0, x), times_q(v, taus, false, times(r, x)), true);
}

double solve(struct problem p)
{
    char line[32], what[96];
    (void)snprintf(line, sizeof line, "mopa: %c%s ", type, name_of(p.routine));
    (void)snprintf(what, sizeof what, "%s%d x %d, count %d, options %u, kind %d", line, p.m, p.n,
                   p.count, p.options, p.kind);
    info = 99;
    const double error = p.routine <= GETRI                         ? solve_lu(p)
                         : p.routine >= GEQRF                       ? solve_qr(p)
                         : p.routine == TRTRI || p.routine == TRTRS ? solve_triangle(p)
                                                                    : solve_cholesky(p);
    free_matrices();
    require(info == 0, "%s: info is %d", what, (int)info);
    if (reference) return error;
    require(error <= least(p.routine >= GEQRF ? p.m : p.n, 40) + 4, "%s: an error of %g epsilons",
            what, error);
    require(strstr(last_log, line) == last_log && !strchr(last_log, '\n')[1], "%s: %s", what,
            last_log);
    require(p.kind != RANDOM || !last_flags, "%s: raised flags %#x", what, (unsigned)last_flags);
    return error;
}

static int draw(uint32_t *state, int count)
{
    *state = *state * 1664525 + 1013904223;
    return (int)((*state >> 16) % (unsigned)count);
}

static void make_singular(struct matrix a, enum defect defect, uint32_t *state)
{
    const int n = (int)a.n, from = draw(state, n), to = (from + 1 + draw(state, n - 1)) % n;
    const int scale = defect == SCALED_ROW ? 2 + draw(state, 6) : 1;
    for (int e = 0; e < n * n; e++) {
        const int re = draw(state, 19) - 9, im = draw(state, 19) - 9;
        set(a, e % n, e / n, __builtin_complex((double)re, is_complex() ? (double)im : 0));
    }
    for (int i = 0; i < n; i++) {
        if (defect == REPEATED_COLUMN)
            set(a, i, to, get(a, i, from));
        else
            set(a, to, i, scale * get(a, from, i));
    }
}

int count_singular(enum defect defect)
{
    uint32_t state = defect;
    int count = 0;
    for (int n = 2; n <= 16; n++, free_matrices()) {
        const struct matrix a = stored(zeros(n, n), FULL);
        mopa_int *const pivots = new_pivots(n);
        for (int round = 0; round < 40; round++) {
            make_singular(a, defect, &state);
            CALL(getrf, &a.m, &a.n, a.data, &a.ld, pivots, &info);
            count += info > 0;
        }
    }
    return count;
}
