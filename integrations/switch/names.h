/* The symbols under which libraries export BLAS and LAPACK routines. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { LONGEST_STEM = 40, LONGEST_SYMBOL = 80 };

/* What a library puts around a routine's name. It does not tell the integer width. */
struct decoration {
    const char *prefix, *cblas_suffix, *fortran_suffix;
};

extern const struct decoration PLAIN_NAMES, WIDE_NAMES;

struct name {
    const struct decoration *decoration;
    char stem[LONGEST_STEM]; /* "dgemm", "cblas_dgemm" */
};

/* Those of Mopa's routines, sorted. EntryPoints.cmake writes them. */
extern const char MOPA_STEMS[][LONGEST_STEM];
extern const size_t MOPA_STEM_COUNT;

/* False if the symbol has the form of no such routine. Many other Fortran routines have one. */
bool parse_name(const char *symbol, struct name *name);

void decorate(char symbol[LONGEST_SYMBOL], const struct decoration *decoration, const char *stem);

/* Why Mopa never takes this routine's calls, or NULL if it may. */
const char *reason_to_leave(const char *stem);
