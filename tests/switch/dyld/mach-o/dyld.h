/* As much of dyld as the switch uses, for images that a test maps itself. */
#pragma once
#include <dlfcn.h>
#include <stdint.h>

struct mach_header;
typedef void dyld_callback(const struct mach_header *header, intptr_t slide);
void _dyld_register_func_for_add_image(dyld_callback *callback);
void _dyld_register_func_for_remove_image(dyld_callback *callback);

int dladdr_with_images(const void *address, Dl_info *info);
#define dladdr dladdr_with_images
