/* Calls a driver as a careful user would: with the least workspace that the reference documents, or
 * else what a query asks for, and with each array against a guard page. */
#pragma once
#include "matrices.h"
#include "mopa.h"
#include "mopa/lapack.h"

enum routine { SYEV, SYEVD, SYEVR, SYEVX, SYGVD, GESDD, GESVD, GELSD, GELS, ROUTINES };
const char *name_of(enum routine routine);

struct call {
    enum routine routine;
    char job, second_job, uplo, range; /* gels's trans is its job */
    struct matrix a, b;                /* are only read */
    mopa_int kind, il, iu;
    double vl, vu, tolerance; /* abstol or rcond */
    mopa_int lwork;           /* if not 0 */
};

struct result {
    mopa_int info, count; /* of the values, or the rank */
    mopa_int refused;     /* the argument that xerbla heard of */
    double *values;
    struct matrix a, b, u, vt; /* eigenvectors are u */
    double work, rwork, iwork; /* the first of each */
    int flags;                 /* invalid, overflow and division by zero */
    uint64_t digest;
};

/* The result lives until free_matrices(). It fails if an element that is not the routine's changed.
 */
struct result run(struct call call);

/* If set, a library from dlopen() that takes the calls. */
extern void *reference;
