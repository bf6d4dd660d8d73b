#include "matrices.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Double is enough to check a bound, but not to compare two errors. */
#if defined(EXACT_ERRORS)
typedef long double wide;
#else
typedef double wide;
#endif

char type;

bool is_complex(void) { return type == 'c' || type == 'z'; }
bool is_single(void) { return type == 's' || type == 'c'; }
double epsilon(void) { return is_single() ? (double)FLT_EPSILON : DBL_EPSILON; }
double least_normal(void) { return is_single() ? (double)FLT_MIN : DBL_MIN; }

void start(int type_index)
{
    type = "sdcz"[type_index];
    random_seed(type_index);
}

static number *held[256];
static int holding;

struct matrix zeros(int m, int n)
{
    require(holding < 256, "too many matrices");
    return (struct matrix){m, n, held[holding++] = calloc((size_t)m * n + 1, sizeof(number))};
}

void free_matrices(void)
{
    while (holding > 0) free(held[--holding]);
}

/* With (i, j) as the place. */
#define EACH_PLACE(a)                                                                              \
    for (int j = 0; j < (a).n; j++)                                                                \
        for (int i = 0; i < (a).m; i++)

static number pair(double re, double im) { return __builtin_complex(re, im); }

static number noise(void)
{
    const double re = random_real();
    return pair(re, is_complex() ? random_real() : 0);
}

struct matrix part(struct matrix a, int m, int n)
{
    const struct matrix b = zeros(m, n);
    EACH_PLACE (b) AT(b, i, j) = i < a.m && j < a.n ? AT(a, i, j) : 0;
    return b;
}

struct matrix adjoint(struct matrix a)
{
    const struct matrix b = zeros(a.n, a.m);
    EACH_PLACE (a) AT(b, j, i) = conj(AT(a, i, j));
    return b;
}

struct matrix times(struct matrix a, struct matrix b)
{
    const struct matrix c = zeros(a.m, b.n), rows = adjoint(a);
    const bool unreal = is_complex();
    EACH_PLACE (c) {
        const double *x = (const double *)&AT(rows, 0, i), *y = (const double *)&AT(b, 0, j);
        wide re = 0, im = 0;
        for (int l = 0; l < a.n; l++, x += 2, y += 2) {
            re += (wide)x[0] * (wide)y[0];
            if (unreal)
                re += (wide)x[1] * (wide)y[1],
                    im += (wide)x[0] * (wide)y[1] - (wide)x[1] * (wide)y[0];
        }
        AT(c, i, j) = pair((double)re, (double)im);
    }
    return c;
}

struct matrix scaled(struct matrix a, double factor)
{
    const struct matrix b = zeros(a.m, a.n);
    EACH_PLACE (a) AT(b, i, j) = AT(a, i, j) * factor;
    return b;
}

struct matrix scaled_columns(struct matrix a, const double *factors)
{
    const struct matrix b = zeros(a.m, a.n);
    EACH_PLACE (a) AT(b, i, j) = AT(a, i, j) * factors[j];
    return b;
}

static double square(number x) { return creal(x) * creal(x) + cimag(x) * cimag(x); }

double distance(struct matrix a, struct matrix b)
{
    double sum = 0;
    EACH_PLACE (a) sum += square(AT(a, i, j) - (b.data ? AT(b, i, j) : 0));
    return sqrt(sum);
}

double norm(struct matrix a) { return distance(a, (struct matrix){0}); }

double distance_from_identity(struct matrix a)
{
    double sum = 0;
    EACH_PLACE (a) sum += square(AT(a, i, j) - (i == j));
    return sqrt(sum);
}

/* (I - 2 v v^H / v^H v) A */
static struct matrix reflected(struct matrix a, struct matrix v)
{
    const struct matrix w = scaled(times(adjoint(v), a), 2 / pow(norm(v), 2));
    EACH_PLACE (a) AT(a, i, j) -= AT(v, i, 0) * AT(w, 0, j);
    return a;
}

static number element_of(enum kind kind, int i, int j, int order)
{
    const bool beside = abs(i - j) == 1;
    const double fall = pow(epsilon(), 1.0 / order);
    switch (kind) {
    case RANDOM: return noise();
    case WILKINSON: return i == j ? fabs((order - 1) / 2.0 - i) : beside;
    case GLUED:
        return i == j ? abs(5 - i % 11) : beside * ((i + j) % 22 == 21 ? sqrt(epsilon()) : 1);
    case CLUSTERED: return i == j ? i % 3 + 1 + 8 * epsilon() * random_real() : 0;
    case GRADED: return noise() * pow(fall, 2 * (i + j));
    case DEFICIENT: return i == j && i % 3 == 0 ? 2 + random_real() : 0;
    case STEEP: return i == j ? pow(fall, 3 * i) : 0;
    case PROJECTOR: return i == j && i > 0;
    case ONES: return 1;
    case SECOND_DIFFERENCE: return i == j ? 2 : beside;
    case SPARSE: return random_between(0, order) < 2 ? (double)random_between(-2, 2) : 0;
    case DIAGONAL: return i == j ? random_real() : 0;
    default: return 0;
    }
}

struct matrix matrix_of(enum kind kind, int m, int n, bool hermitian)
{
    struct matrix a = zeros(m, n);
    EACH_PLACE (a) AT(a, i, j) = element_of(kind, i, j, m < n ? m : n);
    const bool mixed = kind == CLUSTERED || (kind >= DEFICIENT && kind <= PROJECTOR);
    for (int round = 0; mixed && round < 3; round++) {
        const struct matrix v = matrix_of(RANDOM, m, 1, false);
        a = adjoint(
            reflected(adjoint(reflected(a, v)), hermitian ? v : matrix_of(RANDOM, n, 1, false)));
    }
    EACH_PLACE (a) {
        number x = AT(a, i, j);
        if (hermitian && i <= j) x = i == j ? creal(x) : conj(AT(a, j, i));
        const volatile float re = (float)creal(x), im = (float)cimag(x);
        AT(a, i, j) = is_single() ? pair((double)re, (double)im) : x;
    }
    return a;
}
