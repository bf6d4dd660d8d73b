#include "lineup.h"

#include "cpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A peer that does not know the processor falls back to a kernel up to ten times slower. Beating
   that shows nothing, so it is given the kernels that the processor can run. */
static const struct {
    const char *peer, *fallback;
    int vector_bits;
    const char *name, *setting;
} rescues[] = {
    {"BLIS", "kernel generic", 512, "BLIS-skx", "BLIS_ARCH_TYPE=skx"},
    {"BLIS", "kernel generic", 256, "BLIS-haswell", "BLIS_ARCH_TYPE=haswell"},
    {"OpenBLAS", "kernel Prescott", 512, "OpenBLAS-SkylakeX", "OPENBLAS_CORETYPE=SkylakeX"},
    {"OpenBLAS", "kernel Prescott", 256, "OpenBLAS-Haswell", "OPENBLAS_CORETYPE=Haswell"},
};

static int x86_vector_bits(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vl")) return 512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 256;
#endif
    return 0;
}

void lineup_clear_handicaps(void)
{
    static const char *const names[] = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "BLIS_ARCH_TYPE",
                                        "MKL_ENABLE_INSTRUCTIONS", "MKL_CBWR"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        if (value)
            printf("Ignoring %s=%s, which could slow a peer (--keep-environment keeps it)\n",
                   names[i], value);
        unsetenv(names[i]);
    }
}

static Lane with_setting(Lane lane, const char *setting, size_t length)
{
    (void)snprintf(lane.setting, TEXT_SIZE, "%.*s", (int)length, setting ? setting : "");
    return lane;
}

/* Starts a lane, under the library's name or another, numbered if that is taken. */
static bool enter(Lineup *lineup, Lane lane, const char *name)
{
    const bool full = lineup->count == MAX_LANES;
    if (full || !lane_start(&lane)) {
        (void)fprintf(stderr, "mopa-race: cannot load %s: %s\n", lane.path,
                      full ? "too many rivals" : lane.identity.details);
        return false;
    }
    char base[NAME_SIZE - 16];
    (void)snprintf(base, sizeof base, "%.*s", (int)sizeof base - 1,
                   name ? name : lane.identity.name);
    (void)snprintf(lane.identity.name, NAME_SIZE, "%s", base);
    for (int i = 0, copy = 1; i < lineup->count; i++)
        if (strcmp(lineup->lanes[i].identity.name, lane.identity.name) == 0)
            (void)snprintf(lane.identity.name, NAME_SIZE, "%s#%d", base, ++copy);
    lineup->lanes[lineup->count++] = lane;
    return true;
}

static bool is(const Identity *identity, const char *name)
{
    return strncmp(identity->name, name, strlen(name)) == 0;
}

static bool enter_peer(Lineup *lineup, Lane lane, const Set *set, bool rescue)
{
    if (!enter(lineup, with_setting(lane, set->openblas, TEXT_SIZE), NULL)) return false;
    const int place = lineup->count - 1;
    const Identity found = lineup->lanes[place].identity;
    if (set->openblas) {
        if (!is(&found, "OpenBLAS")) lane_stop(&lineup->lanes[--lineup->count]);
        return true;
    }
    for (size_t i = 0; rescue && i < sizeof rescues / sizeof *rescues; i++) {
        if (!is(&found, rescues[i].peer) || !strstr(found.details, rescues[i].fallback) ||
            rescues[i].vector_bits > x86_vector_bits())
            continue;
        if (!lineup->lanes[place].setting[0]) lane_stop(&lineup->lanes[--lineup->count]);
        if (!enter(lineup, with_setting(lane, rescues[i].setting, TEXT_SIZE), rescues[i].name))
            return false;
    }
    return true;
}

/* Enters Mopa as its own rival, once for each word: NAME=VALUE, or a label for its plain calls. */
static bool enter_variants(Lineup *lineup, Lane mopa, const char *words)
{
    for (; *words; words += strspn(words, " ")) {
        const size_t length = strcspn(words, " ");
        Lane lane = with_setting(mopa, words, length);
        words += length;
        lane.extensions = strchr(lane.setting, '=');
        const char *name = lane.setting;
        if (strncmp(name, "MOPA_", 5) == 0) name += strncmp(name, "MOPA_TUNE=", 10) == 0 ? 10 : 5;
        if (!enter(lineup, lane, name)) return false;
    }
    return true;
}

bool lineup_start(Lineup *lineup, const Options *o, const Set *set)
{
    int threads = set->threads ? set->threads : o->threads;
    cpus_choose_home(threads == 1);
    if (threads == ALL_CPUS) threads = cpus_count();
    lineup_stop(lineup);
    lineup->count = 0;

    const Lane mopa = {.path = o->mopa, .threads = threads, .pause = o->pause, .extensions = true};
    bool ok = enter(lineup, with_setting(mopa, set->ours, TEXT_SIZE), NULL);
    for (int i = 0; ok && !set->versus && i < o->peer_count; i++)
        ok = enter_peer(lineup, (Lane){.path = o->peers[i], .threads = threads, .pause = o->pause},
                        set, !o->keep_environment);
    lineup->libraries = lineup->count;
    if (set->versus) ok = ok && enter_variants(lineup, mopa, set->versus);
    for (int i = 0; ok && i < o->versus_count; i++) ok = enter_variants(lineup, mopa, o->versus[i]);
    return ok;
}

void lineup_stop(Lineup *lineup)
{
    for (int i = 0; i < lineup->count; i++) lane_stop(&lineup->lanes[i]);
}
