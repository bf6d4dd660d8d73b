/* Modules and their imports under Apple's dyld. It reports an image after its fix-ups and before
 * its initialisers, and at registration those already loaded (dyld 1378, DyldAPIs.cpp). */
#include <dlfcn.h>
#include <mach-o/dyld.h>
#include <stdlib.h>

#include "loader.h"
#include "macho.h"

/* dyld's own list may change while another thread reads it. */
static struct image {
    struct module module;
    bool visited;
    struct image *next;
} *images;

static void (*tell_of_load)(void);

static void add_image(const struct mach_header *header, intptr_t slide)
{
    (void)slide;
    if (!macho_is_rebindable(header)) return;
    const struct module module = module_at(header);
    struct image *image = malloc(sizeof *image);
    if (!image) return;
    pthread_mutex_lock(&switch_lock);
    *image = (struct image){{header, module.path ? module.path : ""}, false, images};
    images = image;
    pthread_mutex_unlock(&switch_lock);
    tell_of_load();
}

static void remove_image(const struct mach_header *header, intptr_t slide)
{
    (void)slide;
    pthread_mutex_lock(&switch_lock);
    struct image **link = &images;
    while (*link && (*link)->module.base != header) link = &(*link)->next;
    struct image *image = *link;
    if (image) *link = image->next;
    pthread_mutex_unlock(&switch_lock);
    free(image);
}

const char *watch_loader(void (*on_load)(void))
{
    tell_of_load = on_load;
    _dyld_register_func_for_remove_image(remove_image);
    _dyld_register_func_for_add_image(add_image);
    return NULL;
}

void visit_all_imports(import_visitor *visit, void *context)
{
    pthread_mutex_lock(&switch_lock);
    for (const struct image *image = images; image; image = image->next)
        visit_macho_imports(image->module, visit, context);
    pthread_mutex_unlock(&switch_lock);
}

void visit_new_imports(import_visitor *visit, void *context)
{
    pthread_mutex_lock(&switch_lock);
    for (struct image *image = images; image && !image->visited; image = image->next) {
        visit_macho_imports(image->module, visit, context);
        image->visited = true;
    }
    pthread_mutex_unlock(&switch_lock);
}

struct module module_at(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? (struct module){info.dli_fbase, info.dli_fname}
                                  : (struct module){0};
}
