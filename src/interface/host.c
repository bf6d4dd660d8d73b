#include "interface/host.h"

#include <stdatomic.h>

#include "threading/limits.h"

static _Atomic(const struct host *) current;

void mopa_private_set_host(const struct host *host)
{
    current = host;
    mopa_follow_thread_count(host->thread_count);
}

const struct host *mopa_host(void) { return current; }
