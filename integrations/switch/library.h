/* The library that serves an import, and what harmless calls tell of its ABI. */
#pragma once
#include "loader.h"
#include "names.h"

struct library {
    struct module module;
    void *handle; /* NULL for none */
    const struct decoration *decoration;
};

enum convention {
    AS_GFORTRAN,   /* as Mopa's own entry points */
    DOUBLE_RESULT, /* f2c returns a float as a double */
    HIDDEN_RESULT, /* f2c and Intel's Fortran store a complex result through a first argument */
};

struct abi {
    int integer_bits; /* 0 if the library's answers left any doubt */
    enum convention convention;
};

/* The library that holds `address`. It stays loaded until it is closed. */
struct library open_library(const void *address, const struct decoration *decoration);
void close_library(struct library library);

/* The routine as the library itself defines it, not one that it depends on; or NULL. */
void *routine_in(struct library library, const char *stem);

/* Whether it has enough of the BLAS or of LAPACK for its routines to be what their names say. */
bool is_blas(struct library library);
bool is_mopa(struct library library);

/* Calls the library, which must have been initialised. */
struct abi abi_of(struct library library, const char *stem);

/* Its function that returns how many threads it would use, or NULL. */
typedef int count_fn(void);
count_fn *thread_count_of(struct library library);
