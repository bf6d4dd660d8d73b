#include "case.h"

#include <math.h>
#include <stdio.h>

int case_side(const Case *c, char letter)
{
    switch (letter) {
    case 'm': return c->m;
    case 'n': return c->n;
    case 'k': return c->k;
    case 'l': return c->l;
    case 's': return c->letters[0] == 'L' ? c->m : c->n;
    case 'i': return c->letters[0] == 'N' ? c->n : c->m;
    case 'o': return c->letters[0] == 'N' ? c->m : c->n;
    case 'w': return c->m > c->n ? c->m : c->n;
    default: return 1;
    }
}

double case_flops(const Case *c)
{
    const double m = c->m, n = c->n, k = c->k, l = c->l, s = case_side(c, 's');
    const double least = fmin(m, n), most = fmax(m, n);
    const double flops[ROUTINES] = {
#define ROUTINE(id, name, types, options, sizes, operands, traits, operations, call) (operations),
#include "routines.def"
    };
    return flops[c->routine] * case_products(c) * (case_is_complex(c) ? 4 : 1);
}

void case_name(const Case *c, char name[NAME_SIZE])
{
    const Routine *routine = case_routine(c);
    char typed[ROUTINE_NAME_SIZE] = {c->type};
    if (c->routine != ROUTINE_gemm) routine_name(routine, c->type, typed);
    char *at = name;
    at += sprintf(at, "%s", typed);
    if (routine_takes(routine, "layout")) at += sprintf(at, ":%s", c->row_major ? "row" : "col");
    if (c->letters[0]) at += sprintf(at, ":%s", c->letters);
    for (int i = 0; routine->sizes[i]; i++)
        at += sprintf(at, "%c%d", i ? 'x' : ':', case_side(c, routine->sizes[i]));
    if (c->incx != 1 || c->incy != 1) {
        at += sprintf(at, ":inc%d", c->incx);
        if (routine_takes(routine, "incy")) at += sprintf(at, "x%d", c->incy);
    }
    if (c->scaled) at += sprintf(at, "%s", c->negated ? ":negated" : ":scaled");
    if (routine_takes(routine, "beta")) at += sprintf(at, ":b%d", c->beta);
    if (c->pad) at += sprintf(at, ":pad%d", c->pad);
    if (c->batch) at += sprintf(at, ":batch%d", c->batch);
    if (c->packed) at += sprintf(at, ":packed");
    if (c->weight) at += sprintf(at, ":weight%d", c->weight);
    if (c->label[0]) (void)sprintf(at, "@%s", c->label);
}
