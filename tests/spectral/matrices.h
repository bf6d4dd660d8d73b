/* Test matrices and errors, in double complex whatever the type under test. */
#pragma once
#include <complex.h>

#include "support.h"

typedef double _Complex number;

/* The type of every matrix and call. */
extern char type;
bool is_complex(void);
bool is_single(void);
double epsilon(void);
double least_normal(void);

/* Sets the type and the seed. */
void start(int type_index);

struct matrix {
    int m, n;
    number *data;
};

#define AT(a, i, j) (a).data[(i) + (size_t)(j) * (a).m]

/* A matrix lives until free_matrices(). */
struct matrix zeros(int m, int n);
void free_matrices(void);

enum kind {
    RANDOM,
    WILKINSON,
    GLUED,
    CLUSTERED,
    GRADED,
    DEFICIENT,
    STEEP,
    PROJECTOR,
    ONES,
    SECOND_DIFFERENCE,
    SPARSE,
    DIAGONAL,
    ZERO,
    KINDS
};

/* Its elements are exact in the type. */
struct matrix matrix_of(enum kind kind, int m, int n, bool hermitian);

struct matrix part(struct matrix a, int m, int n);
struct matrix adjoint(struct matrix a);
struct matrix times(struct matrix a, struct matrix b);
struct matrix scaled(struct matrix a, double factor);
struct matrix scaled_columns(struct matrix a, const double *factors);

/* Frobenius norms. */
double norm(struct matrix a);
double distance(struct matrix a, struct matrix b);
double distance_from_identity(struct matrix a);

/* Check's own assertions cost a system call even when they hold. */
#define require(condition, ...) ((condition) ? (void)0 : (void)ck_abort_msg(__VA_ARGS__))
