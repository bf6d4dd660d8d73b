#include "calibrate.h"

#include <stdio.h>
#include <stdlib.h>

static int compare(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[count / 2];
}

bool calibrate(bool quick)
{
    double masking_ns = 0;
    if (measure_costs(quick, &masking_ns)) {
        count_units(quick);
        if (race_knobs(quick, masking_ns)) return true;
    }
    (void)fputs("mopa-info: out of memory\n", stderr);
    return false;
}
