/* Entry points that return their results as f2c does, around Mopa's. */
#pragma once
#include "library.h"

struct adapter;

/* NULL if the convention does not concern that routine. */
struct adapter *adapter_for(const char *stem, enum convention convention);

/* Returns the adapter's entry point for that width, which from now on calls `routine`. */
const void *adapt(struct adapter *adapter, bool wide, void *routine);
