/* Each family of routines on a matrix of some kind, with its results multiplied out. */
#pragma once
#include "matrix.h"

/* Brings the blocked paths, threads and SME down to small orders. */
#define SMALL_BLOCKS "factor_panel=8,factor_block=12,factor_ahead=16,task=500,sme_least_work=0"

enum kind { RANDOM, ILL_CONDITIONED, BADLY_SCALED };

enum routine {
    GETRF,
    GETRS,
    GESV,
    GETRI,
    POTRF,
    POTRS,
    POSV,
    POTRI,
    TRTRI,
    TRTRS,
    LAUUM,
    GEQRF,
    ORGQR,
    ORMQR,
    ROUTINES
};

const char *name_of(enum routine routine);

/* The matrix is m x n for getrf and QR, and otherwise n x n. `count` is the number of right-hand
 * sides, of ormqr's vectors, or of orgqr's columns beyond its reflectors. Bits of `options` choose
 * the letters. */
struct problem {
    enum routine routine;
    int m, n, count;
    unsigned options;
    enum kind kind;
};
enum { OPTIONS = 12 };

/* Whether routines get the least workspace, or what their query asks for. */
extern bool least_work;

/* Returns the backward error in epsilons, and fails if it is beyond the textbook's bound. It also
 * checks info, the log's line, the flags, and that nothing else was written. */
double solve(struct problem p);

struct wide general(int m, int n, enum kind kind);
struct wide definite(int n, enum kind kind);

/* Of P A = L U, for a factored `lu`. */
double lu_error(struct wide a, struct matrix lu, const mopa_int *pivots);

/* How many of 600 exactly singular matrices of small integers, of orders 2 to 16, getrf reports.
 * They are the same whatever the tests' seed. */
enum defect { REPEATED_ROW, SCALED_ROW, REPEATED_COLUMN, DEFECTS };
int count_singular(enum defect defect);
