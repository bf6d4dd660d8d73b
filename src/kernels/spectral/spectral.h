/* The kernels of the eigensolvers and the SVD, for a file that is compiled per type. They take no
 * memory, and no size is zero. */
#pragma once
#include "base/scalar.h"
#include "base/triangle.h"

#define EPSILON (IS_DOUBLE ? (real)DBL_EPSILON : (real)FLT_EPSILON)
#define LEAST_NORMAL (IS_DOUBLE ? (real)DBL_MIN : (real)FLT_MIN)

/* The kernels expect a matrix's largest element between these, so that its square, and that of a
 * rounding error in it, are far from the ends of the range. */
#define LEAST_UNSCALED (IS_DOUBLE ? (real)0x1p-200 : (real)0x1p-10)
#define MOST_UNSCALED (IS_DOUBLE ? (real)0x1p400 : (real)0x1p30)

#if IS_DOUBLE
typedef int64_t real_bits;
enum { FRACTION_BITS = DBL_MANT_DIG - 1, TOP_EXPONENT = 2 * DBL_MAX_EXP - 2 };
#else
typedef int32_t real_bits;
enum { FRACTION_BITS = FLT_MANT_DIG - 1, TOP_EXPONENT = 2 * FLT_MAX_EXP - 2 };
#endif

union real_word {
    real value;
    real_bits bits;
};

/* The power of two that brings a finite size >= 0 into [1, 2), or as near as a normal one can. */
INLINE real unit_scale(real size)
{
    union real_word x = {size};
    x.bits = (real_bits)max(TOP_EXPONENT - (ptrdiff_t)(x.bits >> FRACTION_BITS), 1)
             << FRACTION_BITS;
    return x.value;
}

INLINE real greater(real a, real b) { return a > b ? a : b; }
INLINE real lesser(real a, real b) { return a < b ? a : b; }

/* A reduction by Householder reflectors, of a matrix that is padded with zeros so that no access
 * needs a mask: each column to `ld`, which is whole aligned lines, and then SPARE_COLUMNS more. */
enum { LINE_ELEMENTS = 64 / sizeof(scalar), SPARE_COLUMNS = 3 };
enum { DEFERRED_STEPS = 32 / REALS, MOST_PASS_TASKS = 64 };

struct reduction {
    ptrdiff_t m, n, ld; /* m >= n */
    scalar *a;
    scalar *scratch; /* reduction_vectors() more columns of zeros, each a line longer */
    real *d, *e;
    scalar *tau;
    scalar *right, *right_tau; /* of a bidiagonal form; `right` has n columns like a's */
    real negligible;           /* a sum of squares below this is dropped, and not reflected */
    int threads;
    bool keeps_zeros; /* spends a pass on the exact zeros that the first reflector makes */
    bool hermitian;
    scalar *chain, *carried; /* for two stages, and otherwise NULL */
};

/* Two stages go by way of a band with BAND diagonals beside the main one. Sweep s then reduces
 * column s, or for a bidiagonal form row s, and chases the bulge that this makes along a chain of
 * square blocks. Block p has the rows from s + 1 + p / 2 * BAND, and its columns are the rows of
 * the block before. Of an upper band, the even blocks are the adjoint's. Each block takes a
 * reflector from the right, and passes on one from the left, which `carried` holds for each sweep,
 * with its tau. A Hermitian matrix's odd blocks are on the diagonal, and take the same one from
 * both sides.
 *
 * Element (i, j) is at ((i - 1) % BAND, (j - 1) % BAND) in its block. So when the blocks move on by
 * one for the next sweep, only one row and column of each change. */
enum { BAND = 32 / REALS, BAND_BLOCK = BAND * BAND, CARRIED = BAND + LINE_ELEMENTS };

/* A sweep's reflectors are kept above the diagonal of `a`, or of `right`, with tau for their 1. */
INLINE scalar *chased_reflector(const struct reduction *r, bool right, ptrdiff_t sweep,
                                ptrdiff_t number)
{
    return (right ? r->right : r->a) + (r->n - 1 - sweep) * r->ld + number * BAND;
}

/* A pass over the matrix is cut by its size alone, since each task has sums of its own. Adding
 * those is serial work, so only a large matrix has many. */
INLINE ptrdiff_t tasks_of_pass(ptrdiff_t elements)
{
    const ptrdiff_t least_shares = elements / (ptrdiff_t)((128 << 10) / sizeof(scalar));
    return clamp(least_shares, 1, clamp(least_shares / 16, 16, MOST_PASS_TASKS));
}

INLINE ptrdiff_t reduction_vectors(ptrdiff_t m, ptrdiff_t n) { return 5 + tasks_of_pass(m * n); }

/* Vectors for an iteration to rotate. Vector j starts at data[j * next], and has `length` elements
 * of `parts` reals, `step` reals apart. If `parts` is 0, it is `length` reals and then padding to
 * whole lines. */
struct basis {
    real *data;
    ptrdiff_t next, length, step, parts;
};

/* The secular equation 1 + sum of weights[i] / (p[i] - x) = 0, where p is `poles` for an eigenvalue
 * x, and their squares for the square x of a singular value. The poles ascend, from 0 in the second
 * case, and deflation has left none close to another and no weight negligible. */
struct secular {
    ptrdiff_t k;
    bool singular;
    const real *poles, *weights;
    real total;              /* of the weights */
    real *roots;             /* eigenvalues or singular values */
    real *origins, *offsets; /* the pole nearest to each, and x less that pole's p */
    real *z;                 /* the weights' square roots, with their signs */
    real *scales[2];         /* that normalise the right and the left vectors */
    const real *edges[2];    /* two rows of the old right vectors */
    real *new_edges[2];      /* and of the new */
};

/* One stage of its solution. Bits do not depend on the range. */
typedef void secular_fn(const struct secular *s, struct range range);

struct spectral_kernels {
    /* The largest part of any element, or a NaN if there is one. */
    real (*largest)(ptrdiff_t m, ptrdiff_t n, const scalar *a, ptrdiff_t ld);

    /* Of a Hermitian matrix's lower triangle. Reflector j starts in row j + 1 of column j. It goes
     * from column `first` to the end, or if there is a panel takes DEFERRED_STEPS, which only read
     * the rest of the matrix. Each step adds two columns v and w to the panel, and the caller must
     * subtract v w^H + w v^H. */
    void (*tridiagonalise)(const struct reduction *r, ptrdiff_t first, scalar *panel);
    /* To upper bidiagonal form. Left reflector j starts in row j of a's column j, and the right one
     * in row j + 1 of right's. */
    void (*bidiagonalise)(const struct reduction *r);
    /* A sweep's work on some blocks of the chain, of which it skips any beyond the matrix. The
     * sweep before must have gone two blocks further. */
    void (*chase)(const struct reduction *r, ptrdiff_t sweep, struct range blocks);

    /* The rest are in the real types' tables alone. */

    /* Implicit QR iterations, which leave the values in d, in no order, and destroy e. They return
     * false if they do not converge. Small singular values have small relative errors. */
    bool (*iterate_tridiagonal)(ptrdiff_t n, real *d, real *e, const struct basis *vectors);
    bool (*iterate_bidiagonal)(ptrdiff_t n, real *d, real *e, bool extra_column,
                               const struct basis *left, const struct basis *right);

    /* Eigenvalues `wanted`, counting from the least, of a tridiagonal matrix, whose diagonal is 0
     * if d is NULL. Each is given as a guess that is within `radius`. */
    void (*bisect)(ptrdiff_t n, const real *d, const real *e, struct range wanted, real radius,
                   real *values);

    /* In this order, each over all of 0 to k - 1. The second replaces z by the one for which the
     * computed roots are exact. The third finds the scales and the new edges. */
    secular_fn *find_roots, *fit_weights, *normalise;

    /* Element i of the right (0) or left (1) vectors of some roots, to consecutive places. */
    void (*secular_row)(const struct secular *s, int side, ptrdiff_t i, struct range roots,
                        real *row);
};
