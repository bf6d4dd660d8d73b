#include "threading/team.h"

#include <limits.h>

#include "threading/pool.h"

enum { DISMISSED = INT_MAX }; /* in place of the count of calls */

void mopa_call_team(struct team *team)
{
    team->calls++;
    mopa_notify_waiters();
}

static void follow(struct team *team)
{
    for (int seen = 0;; (void)mopa_join(&team->offer)) {
        mopa_wait_until(&team->calls, seen + 1, DISMISSED);
        if ((seen = team->calls) == DISMISSED) return;
    }
}

void mopa_private_work_as_team(struct team *team, void (*work)(void *), void *argument)
{
    struct hold hold;
    mopa_prepare_pool();
    mopa_hold_for_team(&hold, team);
    if (work) {
        work(argument);
        team->calls = DISMISSED;
        mopa_notify_waiters();
    } else {
        follow(team);
    }
    mopa_release_signals(&hold);
}
