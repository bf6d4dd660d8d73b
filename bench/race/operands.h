/* The operands of a case, laid out in an arena that every library's process shares. So all see
   the same addresses, physical pages and cache conflicts. */
#pragma once
#include "case.h"

typedef struct {
    char *data;
    char kind; /* as in routines.def */
    int rows, columns, ld;
    size_t step;  /* bytes from one call's matrix to the next one's; 0 if they are the same */
    size_t bytes; /* of all of them */
    size_t used;  /* the bytes that one call needs: no padding, and no unused triangle or line */
    bool written;
} Matrix;

typedef struct {
    Matrix a, b, c;
    int copies; /* calls that can be made before an overwritten input must be put back */
    int *pivots;
} Operands;

/* Makes a new arena, for those of the cases that memory allows. Only later processes see it. */
void operands_reserve(const Case *cases, size_t count);
bool operands_fit(const Case *c);

Operands operands_of(const Case *c);
void operands_fill(const Case *c);

/* Puts back what calls have written. */
void operands_reset(const Case *c, const Operands *operands);

/* Maps the pages into this process, so that no call is charged for the faults. */
void operands_touch(const Case *c);

/* Keeps the result in the arena, then tells whether a later one matches it within rounding. */
void operands_keep_result(const Case *c);
bool operands_result_matches(const Case *c);
