/* mopa-run: its options, and the variables that put a program under the switch. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run.h"

#if defined(__APPLE__)
#include <mach-o/dyld.h>
#endif

static const char USAGE[] =
    "usage: mopa-run [--profile[=FILE] | --compare[=N]] PROGRAM [ARGUMENT...]\n"
    "Runs PROGRAM, and what it starts, on Mopa, and says so if no call reached Mopa.\n"
    "The exit status is the program's.\n"
    "\n"
    "  --profile       afterwards, print Mopa's share of the run, by routine and shape\n"
    "  --profile=FILE  also write every shape to FILE, which `scripts/bench --shapes` reads\n"
    "  --compare[=N]   run it N times with Mopa and N times without, and print the gain; N is 5\n";

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)fputs("mopa-run: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    va_end(arguments);
}

char *text_of(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) DIE("out of memory");
    return text;
}

static struct {
    bool profile;
    const char *profile_file;
    int pairs;
} options;

/* Returns the command. */
static char **read_options(char **word)
{
    for (; *word && **word == '-'; word++) {
        char *end = NULL;
        if (strcmp(*word, "--") == 0) return word + 1;
        if (strcmp(*word, "--profile") == 0) {
            options.profile = true;
        } else if (strncmp(*word, "--profile=", 10) == 0 && (*word)[10]) {
            options.profile = true, options.profile_file = *word + 10;
        } else if (strcmp(*word, "--compare") == 0) {
            options.pairs = 5;
        } else if (strncmp(*word, "--compare=", 10) == 0) {
            const long pairs = strtol(*word + 10, &end, 10);
            if (*end || pairs < 2 || pairs > 1000)
                DIE("--compare needs a number from 2 to 1000, not '%s'", *word + 10);
            options.pairs = (int)pairs;
        } else if (strcmp(*word, "-h") == 0 || strcmp(*word, "--help") == 0) {
            exit(fputs(USAGE, stdout) < 0);
        } else {
            DIE("there is no option %s; --help lists them", *word);
        }
    }
    return word;
}

static char *libraries, *extras; /* the folders of libmopa and of the drop-ins */
static char *work;               /* a temporary one */

/* The build tree has the libraries beside the commands, and an installed one does not. */
static void find_libraries(void)
{
    char link[PATH_MAX] = "/proc/self/exe";
#if defined(__APPLE__)
    (void)_NSGetExecutablePath(link, &(uint32_t){sizeof link});
#endif
    char *here = realpath(link, NULL);
    if (!here) DIE("cannot find its own folder: %s", strerror(errno));
    *strrchr(here, '/') = 0;
    const bool installed = access(text_of("%s/" SWITCH_NAME, here), F_OK) != 0;
    const char *folder = installed ? text_of("%s/" BIN_TO_LIB, here) : here;
    libraries = realpath(folder, NULL);
    if (!libraries || access(text_of("%s/" SWITCH_NAME, libraries), R_OK) != 0)
        DIE("Mopa is not in %s", folder);
    if (strchr(libraries, ':')) DIE("the loader cannot take a path with a colon: %s", libraries);
    extras = text_of("%s/%s", libraries, installed ? "mopa" : "blas");
}

static void add_to_list(const char *variable, const char *item)
{
    const char *list = getenv(variable);
    setenv(variable, list && *list ? text_of("%s:%s", list, item) : item, 1);
}

static void set_variables(void)
{
    const char *library = text_of("%s/" SWITCH_NAME, libraries);
#if defined(__APPLE__)
    add_to_list("DYLD_INSERT_LIBRARIES", library);
#else
    /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
    const bool by_name = strchr(library, ' ');
    if (by_name) add_to_list("LD_LIBRARY_PATH", text_of("%s/preload", extras));
    /* AddressSanitizer would refuse to start after another library, though this replaces nothing.
     */
    add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
    add_to_list("LD_PRELOAD", by_name ? SWITCH_NAME : library);
#endif
    add_to_list("PYTHONPATH", text_of("%s/python", extras));
    setenv("MOPA_SWITCH", "1", 1);
    /* This names one library, so a user's own stands. */
    const char *plugin = text_of("%s/libggml-mopa.so", libraries);
    if (access(plugin, R_OK) == 0) setenv("GGML_BACKEND_PATH", plugin, 0);
    /* OpenBLAS's workers would spin on Mopa's cores for 2^28 cycles after each job (its
     * driver/others/blas_server.c). This is about as long as Mopa's do. */
    setenv("OPENBLAS_THREAD_TIMEOUT", "20", 0);
    setenv("MOPA_MARK", text_of("%s/mark", work), 1);
    if (options.profile) setenv("MOPA_PROFILE", text_of("%s/", work), 1);
}

static void make_work_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *name = text_of("%s/mopa-run.XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(name) || !(work = realpath(name, NULL)))
        DIE("cannot make the folder %s: %s", name, strerror(errno));
}

static void remove_work_folder(void)
{
    DIR *folder = opendir(work);
    if (!folder) return;
    for (const struct dirent *file = NULL; (file = readdir(folder));)
        unlink(text_of("%s/%s", work, file->d_name));
    closedir(folder);
    rmdir(work);
}

/* Returns whether the profile could be kept. */
static bool report_profile(double seconds, bool reached)
{
    FILE *file = options.profile_file ? fopen(options.profile_file, "w") : NULL;
    if (!summarise(work, seconds, file) && reached) say("no call was timed: level 1 is not");
    if (!options.profile_file || (file && fclose(file) == 0)) return true;
    say("cannot write %s: %s", options.profile_file, strerror(errno));
    return false;
}

int main(int count, char **words)
{
    char **command = read_options(words + (count > 0));
    if (!*command) {
        (void)fputs(USAGE, stderr);
        return OWN_FAULT;
    }
    if (options.profile && options.pairs) DIE("--profile would slow the runs that --compare times");
    const char *program = find_program(*command);
    if (!program) {
        say("there is no program '%s'", *command);
        return NO_PROGRAM;
    }
    find_libraries();
    FILE *trial = options.profile_file ? fopen(options.profile_file, "a") : NULL;
    if (options.profile_file && (!trial || fclose(trial) != 0))
        DIE("cannot write %s: %s", options.profile_file, strerror(errno));

    hold_signals();
    make_work_folder();
    const struct run run = options.pairs
                               ? (struct run){compare(command, set_variables, options.pairs), 0}
                               : supervise(command, set_variables, options.profile_file != NULL);
    struct stat mark;
    const bool reached = stat(text_of("%s/mark", work), &mark) == 0 && mark.st_size > 0;
    if (!reached) say("no call reached Mopa. Most likely %s.", likely_reason(program));
    const bool kept = !options.profile || report_profile(run.seconds, reached);
    remove_work_folder();
    if (!kept) return OWN_FAULT;
    end_as(run.status);
}
