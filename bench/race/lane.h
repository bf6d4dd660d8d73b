/* A lane is a process that holds one library, and is stopped except during its turn. So libraries
   cannot bind to one another's symbols, spinning workers cannot take a rival's core, each has an
   environment of its own, and a crash costs one case. */
#pragma once
#include "library.h"

#include <sys/types.h>

typedef struct {
    const char *path;
    char setting[TEXT_SIZE]; /* NAME=VALUE for its environment, if any */
    int threads;
    double pause;    /* seconds before each timed call */
    bool extensions; /* it makes the batched and pre-packed calls */

    Identity identity;
    pid_t process; /* 0 when not running */
    int socket;
    int signal; /* that ended its last process, or 0 */
} Lane;

/* On failure the identity's details say why. */
bool lane_start(Lane *lane);
void lane_stop(Lane *lane);

bool lane_has_sme(const Lane *lane);

/* False if the library lacks the routine, or has died. */
bool lane_prepare(Lane *lane, const Case *c);

/* Seconds per call over `calls` calls, after `warm_up` untimed ones; negative if it died. */
double lane_time(Lane *lane, long warm_up, long calls);
