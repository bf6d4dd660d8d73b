/* Races one case: the libraries take turns, and each round gives one ratio of times. */
#pragma once
#include "lane.h"

enum { MAX_LANES = 24 };

typedef struct {
    char error[TEXT_SIZE];    /* empty, or why there is no result */
    double gflops[MAX_LANES]; /* medians; 0 for a library that lacks the routine */
    double ratios[MAX_LANES]; /* the median of our speed over that rival's */
    int best;                 /* the rival with the lowest ratio */
    int rounds;
    double uncertainty; /* about the standard error of the best rival's ratio, as a share of it */
    double peak;        /* GFLOPS of the core between the turns; 0 unless on one thread */
    double bandwidth;   /* GB/s of a loop that only moves the operands; 0 likewise */
    double bound;       /* our share of the peak or of the bandwidth, whichever is larger */
    bool data_bound;    /* it is the bandwidth */
    bool confirmed;     /* the median of three races that followed a loss */
} Result;

typedef struct {
    double seconds; /* for each case, unless the fewest rounds need more */
    bool quick;     /* short turns, and no peak or bandwidth */
} Pace;

/* Lane 0 is ours. */
Result race(Lane *lanes, int count, const Case *c, Pace pace);
