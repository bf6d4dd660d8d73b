/* A slot is taken as soon as its module is seen, perhaps before the BLAS behind it has been
 * initialised. It is judged at its first call, when that library must be ready for calls. */
#include "bindings.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libmopa.h"
#include "loader_lock.h"
#include "stubs.h"

pthread_mutex_t switch_lock = PTHREAD_MUTEX_INITIALIZER;

/* One for each stub. Slots that hold one address share it, so that they still compare equal.
 * `judged` and `verdict` change under the lock, and the rest never. */
static struct binding {
    void **slot; /* the first that had it */
    const void *original;
    bool lazy;
    struct name name; /* has no decoration if the slot is the watched function's */
    bool judged;
    struct verdict verdict;
} bindings[STUB_COUNT];

static size_t binding_count;
static atomic_bool taken;
static const void *own_module;
static const char *watched; /* the function that programs call after loading a module */

static struct binding *binding_at(const void *address)
{
    const size_t stub = ((uintptr_t)address - (uintptr_t)mopa_stubs) / STUB_BYTES;
    return stub < STUB_COUNT ? &bindings[stub] : NULL;
}

static void aim_stub(const struct binding *binding)
{
    const void *target = binding->judged ? binding->verdict.target : mopa_ask_for_target;
    mopa_stub_targets[binding - bindings] = taken && target ? target : binding->original;
}

/* Other threads may be calling through the page, so it stays readable. dyld protects __DATA_CONST
 * with a plain mprotect too (dyld 1378, Loader::makeSegmentsReadOnly). */
static void replace(const struct import *import, const void *old, const void *value)
{
    const size_t size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)import->slot & ~(size - 1));
    if (import->read_only && mprotect(page, size, PROT_READ | PROT_WRITE) != 0) return;
    (void)__sync_bool_compare_and_swap(import->slot, (void *)old, (void *)value);
    if (import->read_only) (void)mprotect(page, size, PROT_READ);
}

/* NULL if no stub is left. */
static struct binding *binding_for(const struct import *import, const void *original,
                                   const struct name *name)
{
    for (struct binding *b = bindings; b < bindings + binding_count; b++) {
        if (b->original != original || b->lazy != import->lazy ||
            (b->lazy && b->slot != import->slot) || memcmp(&b->name, name, sizeof *name) != 0)
            continue;
        /* Another module may have come to lie where an unloaded one did. */
        if (b->lazy) b->judged = false;
        return b;
    }
    if (binding_count == STUB_COUNT) return NULL;
    bindings[binding_count] = (struct binding){
        .slot = import->slot, .original = original, .lazy = import->lazy, .name = *name};
    return &bindings[binding_count++];
}

static void take_slot(const struct import *import, void *unused)
{
    (void)unused;
    struct name name = {0};
    if (!taken || !import->slot || import->module.base == own_module) return;
    if (parse_name(import->symbol, &name) ? reason_to_leave(name.stem) != NULL
                                          : !watched || strcmp(import->symbol, watched) != 0)
        return;
    /* An empty slot is a weak import that nothing serves, as the module may check. */
    const void *original = (uintptr_t)import->slot % sizeof(void *) ? NULL : *import->slot;
    if (!original || binding_at(original)) return;
    const struct binding *binding = binding_for(import, original, &name);
    if (!binding) return;
    aim_stub(binding);
    replace(import, original, mopa_stubs[binding - bindings]);
}

static void restore_slot(const struct import *import, void *unused)
{
    (void)unused;
    if (taken || !import->slot || (uintptr_t)import->slot % sizeof(void *)) return;
    const struct binding *binding = binding_at(*import->slot);
    if (binding) replace(import, mopa_stubs[binding - bindings], binding->original);
}

static void take_new_slots(void) { visit_new_imports(take_slot, NULL); }

static void set_taken(bool now)
{
    pthread_mutex_lock(&switch_lock);
    taken = now;
    for (size_t i = 0; i < binding_count; i++) aim_stub(&bindings[i]);
    pthread_mutex_unlock(&switch_lock);
}

void take_slots(void)
{
    set_taken(true);
    visit_all_imports(take_slot, NULL);
}

void restore_slots(void)
{
    set_taken(false);
    visit_all_imports(restore_slot, NULL);
}

bool slots_are_taken(void) { return taken; }

static void lock(void) { pthread_mutex_lock(&switch_lock); }
static void unlock(void) { pthread_mutex_unlock(&switch_lock); }

void start_bindings(void)
{
    trust_this_thread();
    own_module = module_at(&switch_lock).base;
    pthread_atfork(lock, unlock, unlock);
    watched = watch_loader(take_new_slots);
}

/* libmopa cannot tell who called it, so a bad argument goes where it would from a module that has
 * called that routine, or failing that any routine, with such integers. */
static bool find_handlers(const char *routine, bool wide, struct handlers *handlers)
{
    const struct binding *caller = NULL;
    lock();
    for (const struct binding *b = bindings; taken && b < bindings + binding_count; b++)
        if (b->verdict.target && b->verdict.wide == wide &&
            (!caller || strcmp(b->name.stem, routine) == 0))
            caller = b;
    unlock();
    if (caller) *handlers = handlers_for(caller->name.decoration, caller->slot);
    return caller;
}

static int thread_count(void) { return taken ? least_thread_count() : -1; }

/* A library's routine may call another through a slot of its own, which must not start a second
 * probe. */
static _Thread_local bool judging;

static struct verdict settle(struct binding *binding)
{
    static const struct host host = {thread_count, find_handlers};
    lock();
    const bool judged = binding->judged;
    struct verdict verdict = binding->verdict;
    unlock();
    if (judged) return verdict;

    judging = true;
    verdict = judge(&binding->name, binding->slot, binding->lazy ? NULL : binding->original);
    judging = false;
    if (verdict.target) (__extension__(set_host_fn *) dlsym(open_libmopa(), SET_HOST))(&host);
    (void)dlerror(); /* of names that were looked for and not found */
    lock();
    binding->verdict = verdict, binding->judged = true;
    aim_stub(binding);
    unlock();
    return verdict;
}

bool verdict_on_stub(const void *address, struct verdict *verdict)
{
    struct binding *binding = binding_at(address);
    if (binding) *verdict = settle(binding);
    return binding;
}

const void *mopa_choose_target(size_t stub)
{
    struct binding *binding = &bindings[stub];
    const int saved_errno = errno;
    const void *target = binding->original;
    if (!binding->name.decoration) {
        take_new_slots();
        /* Lazy binding would write over the slot. */
        if (binding->lazy) target = __extension__(const void *) dlsym;
    } else if (!judging && loader_is_free()) {
        const void *on_mopa = settle(binding).target;
        if (on_mopa) target = on_mopa;
    }
    errno = saved_errno;
    return target;
}
