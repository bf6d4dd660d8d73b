/* The loader holds its lock while a library's constructor runs, and that may be waiting for the
 * very thread whose first call the switch has to judge. */
#pragma once
#include <stdbool.h>

/* The thread that turns the switch on is taken to be one that no constructor waits for. */
void trust_this_thread(void);

/* Whether the calling thread may wait for the loader. It takes a second to find that it may not. */
bool loader_is_free(void);
