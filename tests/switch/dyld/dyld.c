#include "mach-o/dyld.h"

#include <stddef.h>
#include <string.h>

#undef dladdr

static struct {
    const struct mach_header *header;
    size_t bytes;
    const char *path;
} images[1024];

static int count;
static dyld_callback *on_add, *on_remove;

void _dyld_register_func_for_add_image(dyld_callback *callback)
{
    on_add = callback;
    for (int i = 0; i < count; i++) on_add(images[i].header, 0);
}

void _dyld_register_func_for_remove_image(dyld_callback *callback) { on_remove = callback; }

int dladdr_with_images(const void *address, Dl_info *info)
{
    for (int i = 0; i < count; i++) {
        if ((uintptr_t)address - (uintptr_t)images[i].header >= images[i].bytes) continue;
        *info = (Dl_info){.dli_fname = images[i].path, .dli_fbase = (void *)images[i].header};
        return 1;
    }
    return dladdr(address, info);
}

#pragma GCC visibility push(default)

void dyld_add(const struct mach_header *header, size_t bytes, const char *path);
void dyld_add(const struct mach_header *header, size_t bytes, const char *path)
{
    images[count].header = header, images[count].bytes = bytes, images[count++].path = strdup(path);
    if (on_add) on_add(header, 0);
}

void dyld_remove_last(void);
void dyld_remove_last(void)
{
    if (on_remove) on_remove(images[count - 1].header, 0);
    count--;
}
