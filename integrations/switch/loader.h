/* What the switch needs of the system's dynamic loader: loader_elf.c or loader_dyld.c. */
#pragma once
#include <pthread.h>
#include <stdbool.h>

/* A program or shared library in memory. */
struct module {
    const void *base; /* NULL for none */
    const char *path; /* empty for an ELF program itself */
};

struct import {
    struct module module;
    const char *symbol; /* as C spells it */
    void **slot;        /* where the loader puts its address; NULL if that is not known */
    bool read_only;     /* the slot's page, once the loader has finished */
    bool lazy;          /* the slot points into its own module, perhaps at the way to the binder */
};

typedef void import_visitor(const struct import *import, void *context);

/* Held during every visit. Its holder must not call the loader, which calls us under its own lock.
 */
extern pthread_mutex_t switch_lock;

/* Visits the imports of all modules, or only of those loaded since the last such visit. */
void visit_all_imports(import_visitor *visit, void *context);
void visit_new_imports(import_visitor *visit, void *context);

/* Has `on_load` called after modules are loaded. A loader that tells nobody returns instead the
 * name of a function that programs call before they use a new module. */
const char *watch_loader(void (*on_load)(void));

struct module module_at(const void *address);
