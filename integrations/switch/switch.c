#include "switch.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "bindings.h"
#include "config/text.h"
#include "libmopa.h"

static void start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_bindings);
}

int mopa_switch_on(void)
{
    if (access(libmopa_path(), R_OK) != 0) return errno;
    start();
    take_slots();
    return 0;
}

void mopa_switch_off(void)
{
    if (slots_are_taken()) restore_slots();
}

int mopa_switch_is_on(void) { return slots_are_taken(); }
const char *mopa_switch_library(void) { return libmopa_path(); }

/* Most of llama.cpp's programs ignore this variable if they are linked to ggml's CPU backend
 * (llama_backend_init in its src/llama.cpp). Mopa's plug-in needs only to be loaded. */
static void load_ggml_plugin(void)
{
    const char *path = getenv("GGML_BACKEND_PATH");
    if (!path || !strstr(path, "libggml-mopa")) return;
    if (dlsym(RTLD_DEFAULT, "ggml_backend_cpu_reg") && !dlopen(path, RTLD_NOW | RTLD_LOCAL))
        mopa_say("ggml runs without the plug-in: %s", dlerror());
    (void)dlerror();
}

__attribute__((constructor)) static void obey_variable(void)
{
    const char *path = libmopa_path(); /* before the program can change its directory */
    if (!mopa_switch("MOPA_SWITCH", false)) return;
    load_ggml_plugin();
    const int error = mopa_switch_on();
    if (error) mopa_say("nothing is switched, for want of '%s': %s", path, strerror(error));
}

/* An import as it stood during a visit, to be judged after it. */
struct sighting {
    struct sighting *next;
    struct name name;
    const void *module, *bound;
    bool has_slot;
    char path[];
};

static void note_import(const struct import *import, void *end_of_list)
{
    struct sighting ***end = end_of_list, *sighting = NULL;
    struct name name;
    if (!parse_name(import->symbol, &name)) return;
    const size_t length = strlen(import->module.path) + 1;
    if (!(sighting = malloc(sizeof *sighting + length))) return;
    *sighting = (struct sighting){NULL, name, import->module.base, NULL, import->slot != NULL};
    if (import->slot && !import->lazy)
        memcpy((void *)&sighting->bound, (void *)import->slot, sizeof(void *));
    memcpy(sighting->path, import->module.path, length);
    **end = sighting;
    *end = &sighting->next;
}

static const char *path_of(const char *path) { return !path ? "" : *path ? path : "the program"; }

static void describe(FILE *report, const struct sighting *s)
{
    struct verdict verdict = {.reason = reason_to_leave(s->name.stem)};
    if (!verdict_on_stub(s->bound, &verdict)) {
        verdict.server = blas_serving(&s->name, s->module, s->bound);
        /* Other Fortran routines, and a LAPACK's thousands of calls to itself, are no news. */
        if (verdict.reason && (!verdict.server.base || verdict.server.base == s->module)) return;
        if (!verdict.reason)
            verdict.reason = !slots_are_taken()     ? "the switch is off"
                             : !s->has_slot         ? "it is imported only into the module's data"
                             : !verdict.server.base ? "no loaded BLAS serves it"
                                                    : "its slot could not be kept";
    }
    char symbol[LONGEST_SYMBOL];
    decorate(symbol, s->name.decoration, s->name.stem);
    (void)fprintf(report, "%s\t%s\t%s\t%s\n", path_of(s->path), symbol,
                  path_of(verdict.server.path), verdict.target ? "switched" : verdict.reason);
}

char *mopa_switch_report(void)
{
    char *text = NULL;
    size_t length = 0;
    FILE *report = open_memstream(&text, &length);
    if (!report) return NULL;
    start();
    if (slots_are_taken()) take_slots();
    struct sighting *sightings = NULL, **end = &sightings;
    visit_all_imports(note_import, (void *)&end);
    for (struct sighting *s = sightings, *next = NULL; s; s = next) {
        describe(report, s);
        next = s->next;
        free(s);
    }
    (void)dlerror();
    return fclose(report) == 0 ? text : NULL;
}

void mopa_switch_free(char *report) { free(report); }
