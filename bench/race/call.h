/* Makes a case's call, over and over, through an address from dlsym. */
#pragma once
#include "operands.h"

typedef void (*Function)(void);

enum { OPERAND_B = 162 };

typedef struct {
    Case c;
    Operands operands;
    Function function;
    bool batched; /* function is cblas_?gemm_batch_strided */
    void *packed; /* or mopa_?gemm_packed, with this as B */
    void *work;   /* LAPACK's workspace, of lwork elements */
    int lwork;
    void *u, *vt, *rwork, *iwork; /* what a decomposition needs besides its operands */
    int spare;                    /* the elements in each of the last two */
} Call;

/* A routine that overwrites its input takes the next of the operands' copies each time. */
void call_repeatedly(const Call *call, long count);

/* The CBLAS code of the layout, and of the case's ith letter. */
static inline int cblas_layout(const Case *c) { return c->row_major ? 101 : 102; }

static inline int cblas_option(const Case *c, int i)
{
    const char letter = c->letters[i];
    switch (case_routine(c)->options[i]) {
    case 'u': return 121 + (letter == 'L');
    case 'd': return 131 + (letter == 'U');
    case 's': return 141 + (letter == 'R');
    default: return 111 + (letter != 'N') + (letter == 'C');
    }
}
