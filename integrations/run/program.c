/* What the program's file tells. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run.h"

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

char *find_program(const char *name)
{
    if (strchr(name, '/')) return is_program(name) ? text_of("%s", name) : NULL;
    const char *folders = getenv("PATH");
    if (!folders) folders = "/usr/bin:/bin";
    for (size_t length = 0;; folders += length + 1) {
        length = strcspn(folders, ":");
        char *path = text_of("%.*s%s%s", (int)length, folders, length ? "/" : "", name);
        if (is_program(path)) return path;
        free(path);
        if (!folders[length]) return NULL;
    }
}

#if defined(__APPLE__)

/* dyld drops its variables for both: Apple's "System Integrity Protection Guide". */
static const char *reason_in_file(const char *path)
{
    (void)path;
    return "it made no BLAS call, or it was started through a script or a system program, or it is "
           "signed to refuse DYLD_INSERT_LIBRARIES";
}

#else
#include <elf.h>

static bool is_static(FILE *file)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (fread(&header, sizeof header, 1, file) != 1 ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        fseek(file, (long)header.e_phoff, SEEK_SET) != 0)
        return false;
    for (int i = 0; i < header.e_phnum; i++)
        if (fread(&segment, sizeof segment, 1, file) != 1 || segment.p_type == PT_INTERP)
            return false;
    return true;
}

static const char *reason_in_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    const bool linked_statically = file && is_static(file);
    if (file) (void)fclose(file);
    return linked_statically
               ? "it is linked statically; relink it with Mopa"
               : "it made no BLAS call, or it has its BLAS built in or finds it with "
                 "dlsym, or that BLAS's ABI is in doubt, or it clears its environment";
}

#endif

const char *likely_reason(const char *path)
{
    const char *slash = strrchr(path, '/');
    struct stat file;
    if (strncmp(slash ? slash + 1 : path, "julia", 5) == 0)
        return "Julia finds its BLAS with dlsym; give it libmopa64 with BLAS.lbt_forward";
    if (stat(path, &file) == 0 && file.st_mode & (S_ISUID | S_ISGID))
        return "the loader ignores its variables for a set-user-ID or set-group-ID program";
    return reason_in_file(path);
}
