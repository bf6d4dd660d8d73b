/* Run times are found by their files' names, because Python loads most of them with RTLD_LOCAL,
 * which hides their symbols from everyone else. */
#include "threading/openmp.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "threading/clock.h"
#include "threading/interruptions.h"
#include "threading/once.h"

enum {
    MOST_RUN_TIMES = 4,
    LONGEST_PATH = 1024,
    LARGEST_PLACE = 1024,
    LOOK_EVERY_NS = 50000000,
};

typedef int count_fn(void);

/* Threads that find the same one at once store the same values. */
static struct run_time {
    _Atomic(count_fn *) get_max_threads; /* claims the entry */
    _Atomic(count_fn *) get_num_places;
    _Atomic(int (*)(int)) get_place_num_procs;
    _Atomic(void (*)(int, int *)) get_place_proc_ids;
    _Atomic(int (*)(void *)) known_threads; /* only LLVM's and Intel's have it */
    _Atomic(count_fn *) in_parallel;        /* completes it */
} run_times[MOST_RUN_TIMES];

struct files {
    int count;
    uintptr_t fingerprint;
    char paths[MOST_RUN_TIMES][LONGEST_PATH];
};

/* Wheels rename theirs, as in libgomp-a34b3233.so.1. */
static void consider(struct files *files, const char *path, uintptr_t address)
{
    static const char *const names[] = {"libgomp", "libomp", "libiomp5"};
    if (!path || files->count == MOST_RUN_TIMES) return;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(names[i]);
        if (strncmp(name, names[i], length) != 0 || (name[length] != '.' && name[length] != '-') ||
            strlen(path) >= LONGEST_PATH)
            continue;
        memcpy(files->paths[files->count++], path, strlen(path) + 1);
        files->fingerprint += address;
    }
}

#if defined(__APPLE__)
#include <mach-o/dyld.h>

static void list_files(struct files *files)
{
    for (uint32_t i = 0; i < _dyld_image_count(); i++)
        consider(files, _dyld_get_image_name(i), (uintptr_t)_dyld_get_image_header(i));
}
#else
#include <link.h>

/* Bionic, and glibc before 2.34, have these in libdl, which any program with a run time to find
 * has loaded. */
#pragma weak dl_iterate_phdr
#pragma weak dlopen
#pragma weak dlsym

static int visit_file(struct dl_phdr_info *file, size_t size, void *files)
{
    (void)size;
    consider(files, file->dlpi_name, file->dlpi_addr);
    return 0;
}

static void list_files(struct files *files)
{
    if (dl_iterate_phdr && dlopen && dlsym) dl_iterate_phdr(visit_file, files);
}
#endif

typedef void any_fn(void);

static any_fn *function_in(void *library, const char *name)
{
    any_fn *function = NULL;
    const void *address = dlsym(library, name);
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

/* The file is never closed, so that its functions stay. Without RTLD_LOCAL, dyld would make its
 * symbols global (dlopen(3) on macOS). */
static void add_run_time(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
    if (!library) return;
    count_fn *get_max_threads = (count_fn *)function_in(library, "omp_get_max_threads");
    for (struct run_time *r = run_times; get_max_threads && r < run_times + MOST_RUN_TIMES; r++) {
        count_fn *owner = NULL;
        if (!atomic_compare_exchange_strong(&r->get_max_threads, &owner, get_max_threads) &&
            owner != get_max_threads)
            continue;
        r->known_threads = (int (*)(void *))function_in(library, "__kmpc_global_num_threads");
        r->get_num_places = (count_fn *)function_in(library, "omp_get_num_places");
        r->get_place_num_procs = (int (*)(int))function_in(library, "omp_get_place_num_procs");
        r->get_place_proc_ids =
            (void (*)(int, int *))function_in(library, "omp_get_place_proc_ids");
        r->in_parallel = (count_fn *)function_in(library, "omp_in_parallel");
        return;
    }
}

static NOINLINE void look(void)
{
    static atomic_uintptr_t fingerprint;
    static atomic_int lookers, their_process;
    /* A fork that interrupted a look has left the loader's lock taken in this process for good. */
    if (lookers && their_process != mopa_process_id()) return;
    const int saved_errno = errno;
    sigset_t signals;
    mopa_block_signals(&signals);
    their_process = mopa_process_id();
    lookers++;
    struct files files = {0};
    list_files(&files);
    if (files.fingerprint != fingerprint) {
        for (int i = 0; i < files.count; i++) add_run_time(files.paths[i]);
        fingerprint = files.fingerprint;
    }
    lookers--;
    mopa_restore_signals(&signals);
    errno = saved_errno;
}

void mopa_find_openmp(bool at_once)
{
    static _Atomic int64_t look_after;
    const int64_t now = coarse_now_ns();
    if (!at_once && now < look_after) return;
    look();
    look_after = now + LOOK_EVERY_NS;
}

/* GNU's run time starts when it is loaded. LLVM's, which is Intel's too, starts at any omp_ call
 * (kmp_ftn_entry.h), and then a second copy aborts the program when it starts. Its count of threads
 * is a plain read, and 0 until it has started (kmp_csupport.cpp). */
static bool has_started(const struct run_time *r)
{
    return r->in_parallel && (!r->known_threads || atomic_load(&r->known_threads)(NULL) > 0);
}

int mopa_openmp_threads(void)
{
    int least = 0;
    for (const struct run_time *r = run_times; r < run_times + MOST_RUN_TIMES; r++) {
        if (!has_started(r)) continue;
        if (atomic_load(&r->in_parallel)()) return 1;
        const int threads = atomic_load(&r->get_max_threads)();
        if (threads > 0 && (!least || threads < least)) least = threads;
    }
    return least;
}

void mopa_openmp_places(void (*visit)(void *context, const int *cpus, int count), void *context)
{
    int cpus[LARGEST_PLACE];
    for (const struct run_time *r = run_times; r < run_times + MOST_RUN_TIMES; r++) {
        if (!has_started(r) || !r->get_num_places || !r->get_place_num_procs ||
            !r->get_place_proc_ids)
            continue;
        for (int place = atomic_load(&r->get_num_places)() - 1; place >= 0; place--) {
            const int count = atomic_load(&r->get_place_num_procs)(place);
            if (count > LARGEST_PLACE) continue;
            atomic_load (&r->get_place_proc_ids)(place, cpus);
            visit(context, cpus, count);
        }
    }
}
