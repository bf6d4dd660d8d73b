#include "host.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct host host;

bool decline(const char *format, ...)
{
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "mopa: ggml runs without the plug-in, since %s\n", reason);
    return false;
}

/* The library with that address in it, or else the program. It stays loaded. */
static void *library_at(const void *address)
{
    Dl_info found;
    void *library =
        dladdr(address, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? library : dlopen(NULL, RTLD_LAZY);
}

static bool look_up(void *library, const char *name, void *function)
{
    void *const address = dlsym(library, name);
    memcpy(function, (const void *)&address, sizeof address);
    return address;
}

static bool find(void *library, const char *name, void *function)
{
    return look_up(library, name, function) ||
           decline("this ggml exports no %s; build it with shared libraries", name);
}

/* ggml changes its private headers with no new GGML_BACKEND_API_VERSION, so the versions must be
 * equal. But these have the same declarations in ggml.h, ggml-backend-impl.h and traits.h, and the
 * same ggml_compute_params. */
static bool is_interchangeable(const char *version)
{
    return !strcmp(version, "0.11.1") || !strcmp(version, "0.12.0") || !strcmp(version, "0.13.1");
}

/* llama.cpp's commits also change them between two versions, so ggml is asked to read the last
 * members of the structures that cross over. Each is doubled, in case ggml's is longer. */
static bool has_our_layouts(void)
{
    struct ggml_backend_buffer_type type[2] = {{.device = host.cpu}};
    struct ggml_backend_buffer buffer[2] = {{.size = 1}};
    const struct ggml_tensor tensor[2] = {0};
    return host.ggml_backend_buft_get_device(type) == host.cpu &&
           host.ggml_backend_buffer_get_size(buffer) == 1 &&
           host.ggml_get_name(tensor) == tensor->name &&
           !strcmp(host.ggml_op_name(GGML_OP_MUL_MAT), "MUL_MAT") &&
           !strcmp(host.ggml_op_name(GGML_OP_MUL_MAT_ID), "MUL_MAT_ID");
}

static const char CPU_BACKEND[] = "ggml_backend_cpu_reg";

const void *linked_backend(void) { return dlsym(RTLD_DEFAULT, CPU_BACKEND); }

/* Asking the registry would start the GPUs' backends, perhaps before main(). But only it knows of a
 * CPU backend that was loaded as a plug-in. */
static ggml_backend_reg_t cpu_backend(void *ggml)
{
    ggml_backend_reg_t (*linked)(void) = NULL, (*by_name)(const char *) = NULL;
    if (look_up(ggml, CPU_BACKEND, (void *)&linked)) return linked();
    return look_up(ggml, "ggml_backend_reg_by_name", (void *)&by_name) ? by_name("CPU") : NULL;
}

bool find_host(const void *caller)
{
    /* ggml closes a plug-in that declines, and may ask it again. */
    (void)library_at(&host);

    void *const ggml = library_at(caller);
    const char *(*version)(void) = NULL;
    if (!find(ggml, "ggml_version", (void *)&version)) return false;
    if (strcmp(version(), BUILT_FOR) != 0 &&
        !(is_interchangeable(version()) && is_interchangeable(BUILT_FOR)))
        return decline("that was built for ggml " BUILT_FOR " and this is %s; build it again, "
                       "against this program's source tree",
                       version());
#define FIND(name) find(ggml, #name, (void *)&host.name) &&
    if (!(HOST_FUNCTIONS(FIND) true)) return false;

    ggml_backend_reg_t cpu = cpu_backend(ggml);
    if (!cpu) return decline("no CPU backend was loaded before it");
    host.cpu = host.ggml_backend_reg_dev_get(cpu, 0);
    if (cpu->api_version != GGML_BACKEND_API_VERSION || !has_our_layouts())
        return decline("that was built for another commit of ggml %s; build it again, against this "
                       "program's source tree",
                       version());
    void *const backend = library_at(cpu);
    return find(backend, "ggml_barrier", (void *)&host.ggml_barrier) &&
           find(backend, "_Z39ggml_backend_cpu_get_extra_buffer_typesv",
                (void *)&host.extra_buffer_types);
}
