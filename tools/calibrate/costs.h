/* What bench/model takes an M4 Pro's SME unit to cost, and `mopa-info --calibrate` measures. A
 * cycle is the time of one outer product of floats. bench/model/README.md has the evidence. */
#pragma once

/* Where nobody has measured a cost, the cautious chip has a worse guess, for a design to survive.
 */
enum chip { LIKELY, CAUTIOUS, CHIPS };

enum cost {
    COST_LOAD,
    COST_MOVE,
    COST_Z_ARITHMETIC,
    COST_STORE,
    COST_STRIP_COPY,
    COST_REENTRY,
    COST_SYSTEM_CALL,
    COST_CORE_STORE,
    COST_PREFETCH,
    COST_LINE_FILL,
    COST_DROPPED,
    COST_TURN,
    COST_CACHE,
    COST_COUNT
};

static const double MODEL_GHZ = 3.92;

static const struct {
    const char *name;
    double on[CHIPS];
} COSTS[COST_COUNT] = {
    [COST_LOAD] = {"cycles to load four vectors", {1, 1}},
    [COST_MOVE] = {"cycles to move a vector out of ZA", {0.41, 0.41}},
    [COST_Z_ARITHMETIC] = {"cycles for arithmetic into a register", {4, 4}},
    [COST_STORE] = {"cycles to store a vector", {1.15, 1.15}},
    [COST_STRIP_COPY] = {"cycles to copy four vectors of a strip", {7, 7}},
    [COST_REENTRY] = {"cycles to enter streaming mode again", {300, 300}},
    [COST_SYSTEM_CALL] = {"cycles for a system call", {600, 600}},
    [COST_CORE_STORE] = {"cycles for a core store while streaming", {2, 2}},
    [COST_PREFETCH] = {"cycles for a prefetch instruction", {0.15, 0.3}},
    [COST_LINE_FILL] = {"cycles more if it brings a line", {0, 1}},
    [COST_DROPPED] = {"percent of prefetches that do nothing", {0, 2}},
    [COST_TURN] = {"cycles between products and moves", {0, 4}},
    [COST_CACHE] = {"MB of L2 that the unit can keep", {16, 12}},
};
