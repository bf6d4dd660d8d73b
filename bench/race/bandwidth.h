/* The rate at which a loop that computes nothing moves a case's operands. It runs on the operands
   themselves, so it meets whichever cache holds them. */
#pragma once
#include "case.h"

/* What one call has to move: each operand once, whether it is read, written or both. */
double bandwidth_bytes(const Case *c);

/* GB/s over about that many seconds, going through each operand from end to end or, with `apart`,
   through four sections of it at once. Written operands are stored back unchanged. */
double bandwidth_rate(const Case *c, bool apart, double seconds);
