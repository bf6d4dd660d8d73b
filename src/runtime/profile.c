/* Calls are summed in a table, which is appended to the file when it fills, once a second, and at
 * exit. So many processes can share a file, and one that is killed loses little. For mopa-run the
 * table is a mapped file, so that such a one, like a worker of Python's multiprocessing, loses
 * nothing. */
#include "runtime/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config/text.h"
#include "runtime/profile_file.h"
#include "runtime/runtime.h"
#include "threading/clock.h"
#include "threading/interruptions.h"
#include "threading/once.h"

#if defined(__linux__)
#include <sys/auxv.h>
#endif

enum {
    ROWS = 1024,
    LONGEST_PATH = 1024,
    LONGEST_ROW = 256,
    WRITE_EVERY_NS = 1000000000,
    TRIES = 100, /* for the table, which a signal handler may be waiting for in vain */
};

static struct {
    atomic_bool taken;
    int used;
    int64_t write_after;
    struct shape shapes[ROWS];
    struct tally own_tallies[ROWS], *tallies;
} table;

atomic_bool mopa_may_profile = true;
static struct once cleared;
static char profile_path[LONGEST_PATH];
static int folder_length;                  /* of that path, if MOPA_PROFILE named a folder */
static char table_path[LONGEST_PATH + 64]; /* empty unless the table is mapped */

/* One write, so that lines from several processes stay whole. Returns 0 or an errno. */
static int append(const char *path, const char *text, int length)
{
    const int saved_errno = errno, cancellation = mopa_defer_cancellation();
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    const int error = file < 0 || write(file, text, (size_t)length) < 0 ? errno : 0;
    if (file >= 0) close(file);
    mopa_restore_cancellation(cancellation);
    errno = saved_errno;
    return error;
}

/* CBLAS numbers each kind of option from 111, 121, 131 or 141. LAPACK's jobs are capitals. */
static char letter_of(int option)
{
    static const char letters[][4] = {{'N', 'T', 'C', 'R'}, {'U', 'L'}, {'N', 'U'}, {'L', 'R'}};
    if (option <= 'Z') return (char)option;
    return letters[(option / 10 - 11) & 3][(option % 10 - 1) & 3];
}

static struct tally empty_tally(const struct shape *shape)
{
    enum { ROW_MAJOR = 101 };
    struct tally tally = {0};
#define ADD(...)                                                                                   \
    (void)snprintf(strchr(tally.name, 0), sizeof tally.name - strlen(tally.name), __VA_ARGS__)
    ADD("%s", shape->routine);
    if (shape->layout) ADD(":%s", shape->layout == ROW_MAJOR ? "row" : "col");
    const char *separator = ":";
    for (size_t i = 0; i < COUNT_OF(shape->options); i++) {
        if (!shape->options[i]) continue;
        ADD("%s%c", separator, letter_of(shape->options[i]));
        separator = "";
    }
    for (int i = 0; i < shape->size_count; i++)
        ADD("%c%lld", i ? 'x' : ':', (long long)shape->sizes[i]);
    if (shape->beta) ADD(":b%c", shape->beta);
    if (shape->batch) ADD(":batch%lld", (long long)shape->batch);
    if (shape->packed) ADD(":packed");
    return tally;
}

/* Not with %f, whose point follows the program's locale. */
static int print_row(char line[LONGEST_ROW], const struct tally *row)
{
    return snprintf(line, LONGEST_ROW, "%s # calls=%lld seconds=%lld.%09lld\n", row->name,
                    (long long)row->calls, (long long)(row->ns / 1000000000),
                    (long long)(row->ns % 1000000000));
}

static void write_table(void)
{
    char text[16 * LONGEST_ROW];
    int used = 0;
    for (struct tally *row = table.tallies; row < table.tallies + ROWS; row++) {
        if (!row->calls) continue;
        used += print_row(text + used, row);
        *row = (struct tally){0};
        if (--table.used > 0 && used + LONGEST_ROW <= (int)sizeof text) continue;
        (void)append(profile_path, text, used);
        used = 0;
    }
}

/* The file is written out first, since a hole that meets a full disk would raise SIGBUS. */
static void map_table(void)
{
    const size_t bytes = sizeof table.own_tallies;
    (void)snprintf(table_path, sizeof table_path, "%.*s" PROFILE_TABLE "%d-%lld", folder_length,
                   profile_path, (int)getpid(), (long long)now_ns());
    const int saved_errno = errno, cancellation = mopa_defer_cancellation();
    const int file = open(table_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file >= 0 && write(file, table.own_tallies, bytes) == (ssize_t)bytes) {
        void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (mapping != MAP_FAILED) table.tallies = mapping;
    }
    if (file >= 0) close(file);
    mopa_restore_cancellation(cancellation);
    errno = saved_errno;
}

/* What a fork's child finds there is its parent's to write. */
static void clear_table(void)
{
    memset(&table, 0, sizeof table);
    table.tallies = table.own_tallies;
    table.write_after = now_ns() + WRITE_EVERY_NS;
    if (folder_length) map_table();
}

static bool take_table(void)
{
    mopa_once_in_each_process(&cleared, clear_table);
    for (int i = 0; i < TRIES; i++) {
        if (!atomic_exchange(&table.taken, true)) return true;
        sched_yield();
    }
    return false;
}

static struct tally *row_for(const struct shape *shape)
{
    uint64_t words[sizeof *shape / sizeof(uint64_t)], hash = 0;
    memcpy(words, shape, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++) hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15U;
    for (size_t i = hash >> 48;; i++) {
        struct tally *row = &table.tallies[i % ROWS];
        if (!row->calls) {
            table.shapes[i % ROWS] = *shape;
            *row = empty_tally(shape);
            table.used++;
            return row;
        }
        if (memcmp(&table.shapes[i % ROWS], shape, sizeof *shape) == 0) return row;
    }
}

const struct timing *mopa_begin_timing(struct timing *timing)
{
    (void)mopa_runtime();
    if (!mopa_may_profile) return NULL;
    timing->start = now_ns();
    return timing;
}

void mopa_end_timing(const struct timing *timing)
{
    const int64_t end = now_ns();
    if (!take_table()) {
        char line[LONGEST_ROW];
        struct tally alone = empty_tally(&timing->shape);
        alone.calls = 1, alone.ns = end - timing->start;
        (void)append(profile_path, line, print_row(line, &alone));
        return;
    }
    struct tally *row = row_for(&timing->shape);
    row->calls++;
    row->ns += end - timing->start;
    if (table.used > ROWS / 2 || end >= table.write_after) {
        write_table();
        if (table.write_after) table.write_after = end + WRITE_EVERY_NS;
    }
    table.taken = false;
}

/* Calls from later destructors are written one by one. */
__attribute__((destructor)) static void finish(void)
{
    if (!*profile_path || !take_table()) return;
    write_table();
    table.write_after = 0;
    if (*table_path) unlink(table_path);
    table.taken = false;
}

/* Whoever starts a set-user-ID program may not choose what it writes to. */
static bool is_privileged(void)
{
#if defined(__linux__)
    return getauxval(AT_SECURE);
#else
    return issetugid();
#endif
}

/* The file that a variable names, or NULL. */
static const char *path_in(const char *variable)
{
    const char *path = getenv(variable);
    return path && *path && !is_privileged() ? path : NULL;
}

/* mopa-run's folder is gone for a process that outlives it, which is no fault of the user's. */
static bool succeeded(const char *variable, int error)
{
    if (error && !(error == ENOENT && getenv("MOPA_SWITCH")))
        mopa_say("%s: cannot write '%.300s': %s", variable, getenv(variable), strerror(error));
    return !error;
}

/* In full, since the program may change its directory before the table is written. */
static int keep_path(const char *path)
{
    char here[LONGEST_PATH] = "";
    const bool is_folder = path[strlen(path) - 1] == '/';
    const bool relative = *path != '/' && getcwd(here, sizeof here);
    const int length = snprintf(profile_path, LONGEST_PATH, "%s%s%s%s", relative ? here : "",
                                relative ? "/" : "", path, is_folder ? PROFILE_LINES : "");
    if (is_folder) folder_length = length - (int)strlen(PROFILE_LINES);
    return length < LONGEST_PATH ? append(profile_path, "", 0) : ENAMETOOLONG;
}

void mopa_start_profile(const char *backend)
{
    char line[LONGEST_ROW];
    const int length = snprintf(line, sizeof line, "pid=%d backend=%s\n", (int)getpid(), backend);
    const char *mark = path_in("MOPA_MARK"), *profile = path_in("MOPA_PROFILE");
    if (mark) (void)succeeded("MOPA_MARK", append(mark, line, length));
    mopa_may_profile = profile && succeeded("MOPA_PROFILE", keep_path(profile));
    if (!mopa_may_profile) *profile_path = 0;
}
