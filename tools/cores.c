#include "cores.h"

#include <stdio.h>
#include <string.h>

enum { MOST_CPUS = 1024, MOST_KINDS = 8, TEXT = 256 };

/* Apple names its levels, fastest first. */
static void add_levels(read_fn *read, FILE *out)
{
    for (int level = 0; level < MOST_KINDS; level++) {
        char key[TEXT], name[TEXT];
        (void)snprintf(key, sizeof key, "hw.perflevel%d.name", level);
        if (!read(key, name, sizeof name)) return;
        (void)fprintf(out, "%s%td %s", level ? ", " : "",
                      mopa_read_number(read, "hw.perflevel%d.physicalcpu", level), name);
    }
}

/* Linux has a performance monitor for each kind of an Intel hybrid. */
static void add_hybrid(read_fn *read, FILE *out)
{
    char fast[TEXT], slow[TEXT];
    if (read("/sys/devices/cpu_core/cpus", fast, sizeof fast) &&
        read("/sys/devices/cpu_atom/cpus", slow, sizeof slow))
        (void)fprintf(out, "performance on CPUs %.*s, efficiency on CPUs %.*s",
                      (int)strcspn(fast, "\n"), fast, (int)strcspn(slow, "\n"), slow);
}

/* Elsewhere it rates each CPU, with 1024 for the fastest. */
static void add_capacities(read_fn *read, FILE *out)
{
    enum { FASTEST = 1024 };
    int counts[FASTEST + 1] = {0};
    for (int cpu = 0; cpu < MOST_CPUS; cpu++) {
        const ptrdiff_t capacity =
            mopa_read_number(read, "/sys/devices/system/cpu/cpu%d/cpu_capacity", cpu);
        counts[capacity <= FASTEST ? capacity : 0]++;
    }
    for (int capacity = FASTEST; capacity > 0; capacity--)
        if (counts[capacity])
            (void)fprintf(out, "%s%d at %d%% of the fastest", ftell(out) ? ", " : "",
                          counts[capacity], (100 * capacity + FASTEST / 2) / FASTEST);
}

void describe_cores(read_fn *read, char *text, size_t capacity)
{
    memset(text, 0, capacity);
    FILE *out = fmemopen(text, capacity - 1, "w");
    if (!out) return;
    add_levels(read, out);
    if (!ftell(out)) add_hybrid(read, out);
    if (!ftell(out)) add_capacities(read, out);
    if (!ftell(out)) (void)fputs("one kind, as far as the system says", out);
    (void)fclose(out);
}
