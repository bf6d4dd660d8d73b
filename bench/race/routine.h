/* What the race knows of a routine. routines.def lists them, and explains the fields. */
#pragma once
#include <stdbool.h>

enum routine_id {
#define ROUTINE(id, ...) ROUTINE_##id,
#include "routines.def"
    ROUTINES
};

enum {
    FRESH = 1,    /* it overwrites an input, which has to be put back before the next call */
    WRITES_B = 2, /* as well as c */
    BAND = 4,     /* k and l count diagonals */
    FORWARD = 8,  /* it takes no negative increment */
    SUB = 16,     /* its CBLAS name ends in _sub */
    UNPADDED = 32,
    REFLECTS = 64, /* k counts reflectors */
    FORTRAN = 128,
    LAPACK = FORTRAN | FRESH,
    FREE_SIGNS = 256, /* only the first n rows of c are the same in every library */
    DECOMPOSES = LAPACK | WRITES_B | FREE_SIGNS,
};

enum { ROUTINE_NAME_SIZE = 16 };

typedef struct {
    const char *id, *name, *types, *options, *sizes, *operands, *call;
    int traits;
} Routine;

extern const Routine routines[ROUTINES];

/* Its name in that type, such as izamax. */
void routine_name(const Routine *routine, char type, char name[ROUTINE_NAME_SIZE]);
bool routine_takes(const Routine *routine, const char *argument);

/* Finds the routine by its id, or by a name, which sets the type too. */
bool routine_find(const char *word, enum routine_id *id, char *type);
