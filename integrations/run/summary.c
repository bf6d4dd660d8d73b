/* A shape comes in many lines from many processes, and in the tables of those that were killed. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "run.h"
#include "runtime/profile_file.h"

struct tallies {
    struct tally *items;
    size_t count, capacity;
};

static void add(struct tallies *list, struct tally tally)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 64;
        struct tally *items = realloc(list->items, list->capacity * sizeof tally);
        if (!items) DIE("out of memory");
        list->items = items;
    }
    tally.name[sizeof tally.name - 1] = 0;
    list->items[list->count++] = tally;
}

static void read_lines(FILE *file, struct tallies *list)
{
    for (char line[2 * sizeof(struct tally)]; fgets(line, sizeof line, file);) {
        const char *calls = strstr(line, " # calls="), *seconds = strstr(line, " seconds=");
        if (!calls || !seconds) continue;
        struct tally tally = {.calls = strtoll(strchr(calls, '=') + 1, NULL, 10),
                              .ns = (int64_t)(strtod(strchr(seconds, '=') + 1, NULL) * 1e9)};
        (void)snprintf(tally.name, sizeof tally.name, "%.*s", (int)(calls - line), line);
        add(list, tally);
    }
}

static void read_table(FILE *file, struct tallies *list)
{
    for (struct tally tally; fread(&tally, sizeof tally, 1, file) == 1;)
        if (tally.calls) add(list, tally);
}

static struct tallies read_folder(const char *path)
{
    struct tallies list = {0};
    DIR *folder = opendir(path);
    if (!folder) return list;
    for (const struct dirent *entry = NULL; (entry = readdir(folder));) {
        const bool is_table = strncmp(entry->d_name, PROFILE_TABLE, strlen(PROFILE_TABLE)) == 0;
        if (!is_table && strcmp(entry->d_name, PROFILE_LINES) != 0) continue;
        char *name = text_of("%s/%s", path, entry->d_name);
        FILE *file = fopen(name, "rb");
        free(name);
        if (!file) continue;
        (is_table ? read_table : read_lines)(file, &list);
        (void)fclose(file);
    }
    closedir(folder);
    return list;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct tally *)a)->name, ((const struct tally *)b)->name);
}

static int by_time(const void *a, const void *b)
{
    const struct tally *x = a, *y = b;
    return x->ns == y->ns ? by_name(a, b) : x->ns < y->ns ? 1 : -1;
}

/* Adds up the tallies whose names agree as far as `end`, and puts the longest first. */
static struct tallies summed(struct tallies list, const char *end)
{
    struct tallies sums = {0};
    for (size_t i = 0; i < list.count; i++) {
        add(&sums, list.items[i]);
        sums.items[i].name[strcspn(sums.items[i].name, end)] = 0;
    }
    if (!sums.count) return sums;
    qsort(sums.items, sums.count, sizeof *sums.items, by_name);
    struct tally *last = sums.items;
    for (const struct tally *next = last + 1; next < sums.items + sums.count; next++) {
        if (by_name(last, next) == 0)
            last->calls += next->calls, last->ns += next->ns;
        else
            *++last = *next;
    }
    sums.count = (size_t)(last - sums.items) + 1;
    qsort(sums.items, sums.count, sizeof *sums.items, by_time);
    return sums;
}

/* Prints the first tallies, up to a count or a share of the total, and sums up the rest. */
static void print_tallies(FILE *file, const char *margin, struct tallies list, double total_ns,
                          size_t most, double enough)
{
    size_t i = 0;
    double share = 0;
    for (; i < list.count && i < most && share < enough; i++) {
        const struct tally *t = &list.items[i];
        share += (double)t->ns / total_ns;
        (void)fprintf(file, "%s%-*s # %5.1f%% calls=%lld seconds=%.6f\n", margin,
                      36 - (int)strlen(margin), t->name, 100 * (double)t->ns / total_ns,
                      (long long)t->calls, (double)t->ns / 1e9);
    }
    if (i < list.count)
        (void)fprintf(file, "# and %zu more, with %.1f%%\n", list.count - i, 100 * (1 - share));
}

bool summarise(const char *folder, double run_seconds, FILE *file)
{
    const struct tallies all = read_folder(folder);
    const struct tallies shapes = summed(all, ""), routines = summed(all, ":");
    double total_ns = 1;
    for (size_t i = 0; i < all.count; i++) total_ns += (double)all.items[i].ns;
    const double seconds = total_ns / 1e9;
    char *verdict = text_of("%.3f s in Mopa, %.1f%% of the run's %.3f s%s", seconds,
                            100 * seconds / run_seconds, run_seconds,
                            seconds > run_seconds ? ", since calls ran side by side" : "");
    if (all.count) {
        say("%s", verdict);
        (void)fputs("# by routine:\n", stderr);
        print_tallies(stderr, "#   ", routines, total_ns, 10, 0.99);
        (void)fputs("# by shape:\n", stderr);
        print_tallies(stderr, "", shapes, total_ns, 10, 0.9);
    }
    if (file) {
        (void)fprintf(file, "# mopa-run\n# %s\n# by routine:\n", verdict);
        print_tallies(file, "#   ", routines, total_ns, SIZE_MAX, 2);
        (void)fputs("# by shape:\n", file);
        print_tallies(file, "", shapes, total_ns, SIZE_MAX, 2);
    }
    free(verdict);
    free(all.items);
    free(shapes.items);
    free(routines.items);
    return all.count;
}
