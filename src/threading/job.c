/* Only tasks run on helpers. All that lasts longer is on the caller's stack, so the caller can send
 * its helpers away between any two tasks, and never come back. */
#include "threading/job.h"

#include <pthread.h>

#include "threading/clock.h"
#include "threading/interruptions.h"
#include "threading/limits.h"
#include "threading/once.h"
#include "threading/pool.h"
#include "threading/team.h"
#include "threading/workspace.h"

/* With a task before it and one after, a signal waits less than 20 ms. */
enum { POLL_NS = 5000000 };

/* A key, because a loaded library's _Thread_local is allocated on first use, and aborts the program
 * if that fails. */
static pthread_key_t key;
static atomic_bool have_key;

static void create_key(void) { have_key = pthread_key_create(&key, NULL) == 0; }

/* If a fault's handler calls exit() inside a task, workers may be waiting for that task. */
__attribute__((destructor)) static void unload(void)
{
    if (!mopa_current_hold()) mopa_close_pool();
    if (atomic_exchange(&have_key, false)) pthread_key_delete(key);
}

struct hold *mopa_current_hold(void) { return have_key ? pthread_getspecific(key) : NULL; }

/* A thread that cannot record its hold works alone, as it does inside a task. */
static void begin_hold(struct hold *hold)
{
    static struct once once;
    if (!hold->deferred) mopa_block_signals(&hold->mask);
    mopa_once(&once, create_key);
    hold->in_task = !have_key || pthread_setspecific(key, hold) != 0;
}

void mopa_release_signals(const struct hold *hold)
{
    if (hold->outermost != hold) return;
    if (have_key) (void)pthread_setspecific(key, NULL);
    if (!hold->deferred) mopa_restore_signals(&hold->mask);
}

void mopa_hold_for_team(struct hold *hold, struct team *team)
{
    *hold = (struct hold){.outermost = hold, .worker = -1, .team = team, .deferred = true};
    begin_hold(hold);
}

/* An inner job is offered inside the one that it interrupts, and so shares its seats. */
static struct offer *publish(struct job *job, int seats, struct job *outer, struct team *team)
{
    struct offer *offer = outer ? &outer->inner : team ? &team->offer : mopa_claim_offer();
    if (!offer) return NULL;
    offer->job = job;
    offer->seats = seats;
    if (team)
        mopa_call_team(team);
    else
        mopa_call_workers(seats, outer);
    return offer;
}

static void withdraw(struct offer *offer, bool on_board)
{
    if (!offer) return;
    offer->seats = 0;
    mopa_wait_until(&offer->visitors, 0, 0);
    if (on_board) mopa_return_offer(offer);
}

/* While the handlers run, nothing outside the caller's stack refers to its call. */
static void admit_signals(struct hold *hold)
{
    if (hold->in_task || now_ns() < hold->next_poll) return;
    if (hold->next_poll && mopa_signal_waits(&hold->mask)) {
        struct job *const job = hold->offer ? hold->offer->job : NULL;
        const int seats = job ? hold->offer->seats : 0;
        withdraw(hold->offer, !hold->team);
        mopa_release_signals(hold);
        begin_hold(hold);
        if (job) hold->offer = publish(job, seats, NULL, hold->team);
    }
    hold->next_poll = now_ns() + POLL_NS;
}

void mopa_admit_signals(void)
{
    struct hold *const hold = mopa_current_hold();
    if (hold && !hold->deferred) admit_signals(hold);
}

void mopa_hold_signals(struct hold *hold)
{
    hold->outermost = mopa_current_hold();
    if (hold->outermost) {
        if (hold->outermost->deferred) mopa_block_signals(&hold->outermost->mask);
        hold->outermost->deferred = false;
        /* Most are for one cache block on a matrix unit, and too short to look at the clock.
         * Long ones call mopa_admit_signals(). */
        if (++hold->outermost->inner_holds % 32 == 0) admit_signals(hold->outermost);
        return;
    }
    hold->outermost = hold;
    hold->asleep = hold->next_poll = hold->inner_holds = 0;
    hold->worker = -1;
    hold->job = NULL;
    hold->offer = NULL;
    hold->team = NULL;
    hold->deferred = false;
    begin_hold(hold);
}

void mopa_await(const struct job *job, struct range tasks)
{
    for (ptrdiff_t task = tasks.from; task < tasks.to; task++)
        mopa_wait_until(&(*job->ledger)[task % LEDGER_SIZE], (int)(task / LEDGER_SIZE) + 1,
                        INT32_MAX);
}

static void run_task(struct job *job, ptrdiff_t task, struct hold *hold)
{
    const bool nested = hold->in_task;
    if (job->ledger && task >= LEDGER_SIZE) /* so that each entry counts in order */
        mopa_await(job, (struct range){task - LEDGER_SIZE, task - LEDGER_SIZE + 1});
    hold->in_task = true;
    job->run(job->context, task);
    hold->in_task = nested;
    if (!job->ledger) return;
    (*job->ledger)[task % LEDGER_SIZE]++;
    mopa_notify_waiters();
}

/* Negative if there is none. */
static ptrdiff_t next_task(struct job *job)
{
    if (job->claim) return job->claim(job);
    const ptrdiff_t task = job->next++;
    return task < job->count ? task : -1;
}

void mopa_announce_tasks(int count) { mopa_call_workers(count, true); }

/* The idle helpers, and the few that will finish a task in time. Pieces that are cut for the others
 * would only slow the caller, who would be left with them. */
int mopa_threads_at_hand(void)
{
    const struct hold *const hold = mopa_current_hold();
    if (!hold || !hold->job) return 1; /* a hold that could not be recorded, or the exit */
    const int threads = hold->job->threads;
    const struct offer *const offer = hold->offer;
    if (!offer) return threads;
    const int idle = (int)max(offer->seats - offer->visitors, 0) + offer->job->idle;
    return (int)min(threads, 1 + idle + max(threads / 4, 1));
}

static bool take_task(struct job *job, struct hold *hold)
{
    admit_signals(hold);
    const ptrdiff_t task = next_task(job);
    if (task >= 0) run_task(job, task, hold);
    return task >= 0;
}

bool mopa_take_task(struct job *job)
{
    HOLD_SIGNALS_IF(true);
    return take_task(job, held_->outermost);
}

void mopa_run_job(struct job *job, int threads)
{
    HOLD_SIGNALS_IF(true);
    struct hold *const hold = held_->outermost;
    struct job *const outer = hold->job;
    const int seats =
        (int)min(min(threads, MOST_THREADS), job->meanwhile ? threads : job->count) - 1;
    const bool shared = seats > 0 && !hold->in_task;
    for (ptrdiff_t i = 0; job->ledger && i < min(job->count, LEDGER_SIZE); i++)
        atomic_init(&(*job->ledger)[i], 0);
    if (shared) {
        job->threads = threads;
        job->mode = mopa_current_mode();
        struct offer *offer = publish(job, seats, outer, hold->team);
        if (!outer) hold->offer = offer;
        hold->job = job;
    }
    if (job->meanwhile) job->meanwhile(job->argument);
    while (take_task(job, hold)) continue;
    if (!shared) return;
    withdraw(outer ? &outer->inner : hold->offer, !outer && !hold->team);
    hold->job = outer;
    if (!outer) hold->offer = NULL;
    mopa_add_flags(job->flags);
}

/* The caller clears the seats and then looks at the visitors, so one of the two sees the other. */
static bool enter(struct offer *offer)
{
    if (offer->visitors >= offer->seats) return false;
    const int earlier = offer->visitors++;
    if (earlier < offer->seats) return true;
    offer->visitors--;
    mopa_notify_waiters();
    return false;
}

static void leave(struct offer *offer)
{
    if (--offer->visitors == 0) mopa_notify_waiters();
}

/* A helper stays with a job whose tasks are yet to become ready. Were it to leave, others would be
 * woken in its place, and all would then contend for the seats. A lone helper has no such rivals,
 * and may be sharing its caller's core, so it leaves. */
static bool await_tasks(const struct offer *offer, unsigned calls)
{
    offer->job->idle++;
    const bool called = mopa_linger(offer, calls);
    offer->job->idle--;
    return called;
}

/* Runs tasks, the inner jobs' first, until there are none or the outermost job is withdrawn. */
static void take_tasks(struct offer *offer, const struct offer *outermost, struct hold *hold)
{
    struct job *const job = offer->job;
    const bool stays = job->claim && job->meanwhile && offer == outermost && job->threads > 2;
    for (bool first = true; outermost->seats; first = false) {
        const unsigned calls = stays ? mopa_calls_so_far() : 0;
        if (enter(&job->inner)) {
            take_tasks(&job->inner, outermost, hold);
            leave(&job->inner);
        }
        const ptrdiff_t task = next_task(job);
        if (first && (task >= 0 || stays))
            mopa_wake_workers(min(job->count - max(task, 0) - 1, offer->seats - offer->visitors));
        if (task >= 0)
            run_task(job, task, hold);
        else if (!stays || !await_tasks(offer, calls))
            return;
    }
}

bool mopa_join(struct offer *offer)
{
    struct hold *const own = mopa_current_hold();
    HOLD_SIGNALS_IF(!own);
    const struct mode own_mode = mopa_current_mode();
    const unsigned own_flags = mopa_raised_flags();
    if (!enter(offer)) return false;
    if (mopa_adopt_mode(offer->job->mode)) {
        struct hold *const hold = own ? own : held_;
        if (hold->worker >= 0) mopa_unshelve_workspace(hold->worker);
        take_tasks(offer, offer, hold);
        if (hold->worker >= 0) mopa_shelve_workspace(hold->worker);
        const unsigned flags = mopa_raised_flags();
        if (flags & ~offer->job->flags) offer->job->flags |= flags;
    }
    leave(offer);
    (void)mopa_adopt_mode(own_mode);
    mopa_add_flags(own_flags);
    return true;
}
