#include "libmopa.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char path[PATH_MAX + sizeof MOPA_SONAME];

static void find_path(void)
{
    Dl_info own;
    if (dladdr(MOPA_SONAME, &own) && realpath(own.dli_fname, path))
        memcpy(strrchr(path, '/') + 1, MOPA_SONAME, sizeof MOPA_SONAME);
    else
        *path = 0;
}

const char *libmopa_path(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_path);
    return path;
}

void *open_libmopa(void) { return *libmopa_path() ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL; }
