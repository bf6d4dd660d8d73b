/* The one BLAS that this process has loaded. */
#pragma once
#include "call.h"

enum { TEXT_SIZE = 256 };

typedef struct {
    char name[NAME_SIZE];    /* OpenBLAS, say; the file's name for a library we do not know */
    char details[TEXT_SIZE]; /* its version and kernel, or why it did not load */
} Identity;

bool library_open(const char *path, Identity *identity);

/* Gets ready to time a case; false if the library lacks the routine. With `extensions`, batched
   and pre-packed cases use the calls made for them. */
bool library_prepare(const Case *c, bool extensions);

/* The prepared call, for a tracer to alter. */
Call *library_call(void);

/* Seconds that `count` calls of the prepared case take. */
double library_time(long count);
