#include "runtime/runtime.h"

#include <stdio.h>
#include <string.h>

#include "config/text.h"
#include "config/tuning.h"
#include "runtime/profile.h"
#include "threading/once.h"

#define KERNEL(family, tag, table, ...) extern INTERNAL const struct tag table;
#include "kernel_list.def"
#undef KERNEL
#define KERNEL(family, tag, table, name, ...) {{name, .family = &(table)}, __VA_ARGS__},
static const struct listed_kernel LIST[] = {
#include "kernel_list.def"
    {.backend = NULL}};

_Atomic(const struct runtime *) mopa_started, mopa_unwatched;
static struct runtime runtime;

static bool can_run(const struct listed_kernel *k) { return !(k->needs & ~mopa_cpu()->features); }

const struct listed_kernel *mopa_next_backend(const struct listed_kernel *before)
{
    for (const struct listed_kernel *k = before ? before : LIST; k->backend; k++)
        if (can_run(k) && !(before && strcmp(k->backend, before->backend) == 0)) return k;
    return NULL;
}

static void fill_gaps(struct kernels *to, const struct kernels *from)
{
    if (!to->gemm && !to->expander) to->name = from->name;
    if (!to->gemm) to->gemm = from->gemm;
    if (!to->gemv) to->gemv = from->gemv;
    if (!to->triangles) to->triangles = from->triangles;
    if (!to->vector) to->vector = from->vector;
    if (!to->factors) to->factors = from->factors;
    if (!to->spectral) to->spectral = from->spectral;
    if (!to->quantiser) to->quantiser = from->quantiser;
    if (!to->expander) to->expander = from->expander;
}

/* MOPA_BACKEND rules out all that stands above the backend that it names. */
static void choose_kernels(void)
{
    char name[256], valid[256] = "";
    const bool asked = mopa_variable("MOPA_BACKEND", name, sizeof name);
    const struct listed_kernel *k = asked ? mopa_next_backend(NULL) : NULL;
    for (; k && strcmp(k->backend, name) != 0; k = mopa_next_backend(k)) {
        const size_t used = strlen(valid);
        (void)snprintf(valid + used, sizeof valid - used, "%s%s", used ? ", " : "", k->backend);
    }
    runtime.forced = k != NULL;
    for (k = k ? k : LIST; k->backend; k++) {
        if (!can_run(k) || k->level > mopa_tuning.narrow_extensions) continue;
        fill_gaps(&runtime.best[k->type], &k->table);
        if (!k->is_unit) fill_gaps(&runtime.simd[k->type], &k->table);
    }
    runtime.name = runtime.best[TYPE_S].name;
    if (asked && !runtime.forced)
        mopa_say("MOPA_BACKEND='%s' is not one that runs here (%s); using %s", name, valid,
                 runtime.name);
}

static void read_settings(void)
{
    char tuning[2048];
    (void)mopa_cpu();
    runtime.verbose = mopa_switch("MOPA_VERBOSE", false);
    mopa_tuning.mask_signals = mopa_switch("MOPA_MASK_SIGNALS", mopa_tuning.mask_signals);
    if (mopa_variable("MOPA_TUNE", tuning, sizeof tuning)) mopa_tune(&mopa_tuning, tuning);
    choose_kernels();
}

const struct runtime *mopa_settings(void)
{
    static struct once once;
    mopa_once(&once, read_settings);
    return &runtime;
}

static void start(void)
{
    mopa_start_profile(mopa_settings()->name);
    if (!runtime.verbose && !mopa_may_profile) mopa_unwatched = &runtime;
    mopa_started = &runtime;
}

const struct runtime *mopa_start(void)
{
    static struct once once;
    mopa_once(&once, start);
    return &runtime;
}
