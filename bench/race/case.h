/* A case is one call to time. Its text form is like s:col:NN:64x64x64:b0. */
#pragma once
#include "routine.h"

#include <stddef.h>
#include <stdint.h>

enum { LABEL_SIZE = 81, NAME_SIZE = 208 };

typedef struct {
    enum routine_id routine;
    char type;       /* s, d, c or z */
    char letters[5]; /* the routine's options, in the order of its arguments */
    bool row_major;
    bool scaled;  /* alpha is not 1 */
    bool negated; /* it is -1 */
    bool packed;  /* Mopa packs B once, outside the timing */
    int m, n, k, l;
    int incx, incy;
    int beta;
    int pad;    /* added to every leading dimension */
    int batch;  /* Mopa makes one batched call, its rivals a loop; 0 for a single product */
    int weight; /* its share of a program's time on Mopa, in any unit; 0 for none */
    char label[LABEL_SIZE]; /* the user's name for it */
} Case;

void case_name(const Case *c, char name[NAME_SIZE]);
double case_flops(const Case *c);

/* The size or side that routines.def calls by that letter. */
int case_side(const Case *c, char letter);

static inline const Routine *case_routine(const Case *c) { return &routines[c->routine]; }
static inline bool case_has(const Case *c, int trait) { return case_routine(c)->traits & trait; }
static inline bool case_is_complex(const Case *c) { return c->type == 'c' || c->type == 'z'; }
static inline bool case_is_double(const Case *c) { return c->type == 'd' || c->type == 'z'; }
static inline int case_products(const Case *c) { return c->batch ? c->batch : 1; }

/* Knuth's linear congruential generator, whose high bits are the good ones. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = (*state * 6364136223846793005U) + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}
