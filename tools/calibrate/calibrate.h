/* mopa-info --calibrate: checks the model's costs and Mopa's settings against a real SME chip. With
 * `quick`, everything runs once and small. Those that return bool fail for lack of memory. */
#pragma once
#include <stdbool.h>

bool calibrate(bool quick);

/* Prints each of costs.h as measured, and sets the nanoseconds that masking signals takes. */
bool measure_costs(bool quick, double *masking_ns);

/* Prints how outer products scale with threads, and the number of units that follows. */
void count_units(bool quick);

/* Prints what each knob gains, and a MOPA_TUNE line if any does. */
bool race_knobs(bool quick, double masking_ns);

/* Sorts the values. */
double median(double *values, int count);
