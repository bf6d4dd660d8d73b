/* Modules and their imports under an ELF loader: glibc's, musl's or bionic's. */
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "loader.h"

#if defined(__x86_64__)
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, GOT_ENTRY = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#else
enum { JUMP_SLOT = R_AARCH64_JUMP_SLOT, GOT_ENTRY = R_AARCH64_GLOB_DAT, POINTER = R_AARCH64_ABS64 };
#endif

/* A fork's child would inherit the lock of a dl_iterate_phdr that another thread is in, so forks
 * wait for ours. Readers do not wait for each other, and so may already be inside the program's. */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;

static void close_gate(void) { pthread_rwlock_wrlock(&fork_gate); }
static void open_gate(void) { pthread_rwlock_unlock(&fork_gate); }
static void renew_gate(void) { pthread_rwlock_init(&fork_gate, NULL); }

static int each_file(int (*visit)(struct dl_phdr_info *, size_t, void *), void *data)
{
    pthread_rwlock_rdlock(&fork_gate);
    const int result = dl_iterate_phdr(visit, data);
    open_gate();
    return result;
}

/* The segment of that type which holds the address. */
static const Elf64_Phdr *segment_at(const struct dl_phdr_info *file, unsigned type, uintptr_t at)
{
    for (const Elf64_Phdr *s = file->dlpi_phdr; s < file->dlpi_phdr + file->dlpi_phnum; s++)
        if (s->p_type == type && at - file->dlpi_addr - s->p_vaddr < s->p_memsz) return s;
    return NULL;
}

static struct module module_of(const struct dl_phdr_info *file)
{
    return (struct module){file->dlpi_phdr, file->dlpi_name ? file->dlpi_name : ""};
}

/* An entry of the dynamic section, or 0. */
static uintptr_t dynamic_value(const struct dl_phdr_info *file, Elf64_Sxword tag)
{
    for (const Elf64_Phdr *s = file->dlpi_phdr; s < file->dlpi_phdr + file->dlpi_phnum; s++) {
        if (s->p_type != PT_DYNAMIC) continue;
        for (const Elf64_Dyn *d = (const Elf64_Dyn *)(file->dlpi_addr + s->p_vaddr); d->d_tag; d++)
            if (d->d_tag == tag) return d->d_un.d_val;
    }
    return 0;
}

/* glibc adds the load address to these in place, and the others do not. */
static const void *dynamic_table(const struct dl_phdr_info *file, Elf64_Sxword tag)
{
    const uintptr_t value = dynamic_value(file, tag);
    return (const void *)(segment_at(file, PT_LOAD, value) ? value : file->dlpi_addr + value);
}

/* The loader protects RELRO's whole pages, so not a last one that it shares with other data. */
static bool is_read_only(const struct dl_phdr_info *file, uintptr_t slot)
{
    const uintptr_t end_of_page = slot | (uintptr_t)(sysconf(_SC_PAGESIZE) - 1);
    return segment_at(file, PT_GNU_RELRO, end_of_page);
}

static void visit_relocations(const struct dl_phdr_info *file, Elf64_Sxword table,
                              Elf64_Sxword size, import_visitor *visit, void *context)
{
    const Elf64_Rela *relocations = dynamic_table(file, table);
    const Elf64_Sym *symbols = dynamic_table(file, DT_SYMTAB);
    const char *strings = dynamic_table(file, DT_STRTAB);
    const size_t count = dynamic_value(file, size) / sizeof *relocations;
    for (const Elf64_Rela *r = relocations; r < relocations + count; r++) {
        const uint32_t type = ELF64_R_TYPE(r->r_info);
        if ((type != JUMP_SLOT && type != GOT_ENTRY && type != POINTER) || r->r_addend) continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(r->r_info)];
        const uintptr_t slot = file->dlpi_addr + r->r_offset;
        const Elf64_Phdr *segment = segment_at(file, PT_LOAD, slot);
        /* A Fortran common block may have any name, and a text relocation lies in code. */
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT || !segment || !(segment->p_flags & PF_W))
            continue;
        uintptr_t value = 0;
        memcpy(&value, (const void *)slot, sizeof value);
        const bool inward = segment_at(file, PT_LOAD, value);
        const bool read_only = is_read_only(file, slot);
        /* A variable that started as the routine may since have been given a function of its own.
         */
        if (type == POINTER && inward && !read_only) continue;
        visit(&(struct import){module_of(file), strings + symbol->st_name, (void **)slot, read_only,
                               type == JUMP_SLOT && inward},
              context);
    }
}

/* How many modules the loader has ever loaded and unloaded, and how many it lists. */
struct census {
    unsigned long long loads, unloads;
    size_t listed;
};

struct scan {
    struct census census;
    size_t skipped;
    import_visitor *visit;
    void *context;
};

static int take_census(struct dl_phdr_info *file, size_t size, void *census)
{
    (void)size;
    *(struct census *)census = (struct census){file->dlpi_adds, file->dlpi_subs, 0};
    return 1;
}

static int scan_file(struct dl_phdr_info *file, size_t size, void *data)
{
    (void)size;
    struct scan *scan = data;
    if (file->dlpi_adds != scan->census.loads || file->dlpi_subs != scan->census.unloads) return 1;
    if (scan->census.listed++ < scan->skipped) return 0;
    pthread_mutex_lock(&switch_lock);
    visit_relocations(file, DT_JMPREL, DT_PLTRELSZ, scan->visit, scan->context);
    visit_relocations(file, DT_RELA, DT_RELASZ, scan->visit, scan->context);
    pthread_mutex_unlock(&switch_lock);
    return 0;
}

/* The list holds modules that another thread's dlopen has yet to relocate. dladdr waits for that
 * dlopen (glibc's elf/dl-addr.c takes dl_load_lock), so all are ready if none has come since.
 * `last` is the census of an earlier scan, whose modules need no second visit. */
static void scan_files(struct census *last, import_visitor *visit, void *context)
{
    pthread_mutex_lock(&switch_lock);
    const struct census earlier = *last;
    pthread_mutex_unlock(&switch_lock);
    struct scan scan = {.visit = visit, .context = context};
    do {
        each_file(take_census, &scan.census);
        if (earlier.listed && earlier.loads == scan.census.loads) return;
        Dl_info ignored;
        (void)dladdr(&switch_lock, &ignored);
        /* New modules join the end of the list. */
        scan.skipped = earlier.unloads == scan.census.unloads ? earlier.listed : 0;
    } while (each_file(scan_file, &scan));
    pthread_mutex_lock(&switch_lock);
    *last = scan.census;
    pthread_mutex_unlock(&switch_lock);
}

void visit_all_imports(import_visitor *visit, void *context)
{
    scan_files(&(struct census){0}, visit, context);
}

void visit_new_imports(import_visitor *visit, void *context)
{
    static struct census last;
    scan_files(&last, visit, context);
}

/* Wrapping dlopen would change it: it searches the RPATH of whichever module it returns to. */
const char *watch_loader(void (*on_load)(void))
{
    (void)on_load;
    pthread_atfork(close_gate, open_gate, renew_gate);
    return "dlsym";
}

struct search {
    uintptr_t address;
    struct module found;
};

static int search_file(struct dl_phdr_info *file, size_t size, void *data)
{
    (void)size;
    struct search *search = data;
    if (segment_at(file, PT_LOAD, search->address)) search->found = module_of(file);
    return search->found.base != NULL;
}

/* dladdr would also search the module's symbols, one by one. */
struct module module_at(const void *address)
{
    struct search search = {.address = (uintptr_t)address};
    each_file(search_file, &search);
    return search.found;
}
