/* The command line, read into the heats to run. */
#pragma once
#include "pattern.h"
#include "race.h"
#include "sets.h"

enum { MAX_HEATS = 64 };

/* A set with its cases drawn. */
typedef struct {
    const Set *set;
    Cases cases;
} Heat;

typedef struct {
    const char *mopa;
    const char *peers[MAX_LANES], *versus[MAX_LANES];
    int peer_count, versus_count;
    int threads;
    Pace pace;
    double pause; /* seconds before each timed call */
    double loss;  /* a case loses if its ratio is under this */
    bool confirm; /* a loss is raced three more times, and their median counts */
    bool progress, keep_environment, list;
    Heat heats[MAX_HEATS];
    int heat_count;
} Options;

void options_usage(void);

/* False, with a message on stderr, for a bad command line. */
bool options_read(Options *options, int argc, char **argv);
