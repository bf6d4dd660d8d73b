/* Features, caches and SME units on Linux and Android, from AT_HWCAP2 and sysfs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "cpu/describe.h"

#define CPUS "/sys/devices/system/cpu/"

enum { MOST_CPUS = 1024, MOST_CACHES = 8, TEXT = 256 };

struct cpu_list {
    int count, last;
};

/* Reads a list such as "0-3,8", as far as it makes sense. */
static struct cpu_list read_list(read_fn *read, const char *name)
{
    struct cpu_list list = {0};
    char text[TEXT];
    if (!read(name, text, sizeof text)) return list;
    for (char *at = text; *at >= '0' && *at <= '9'; at += *at == ',') {
        const long first = strtol(at, &at, 10), last = *at == '-' ? strtol(at + 1, &at, 10) : first;
        if (last < first || last >= MOST_CPUS) break;
        list.count += (int)(last - first + 1);
        list.last = (int)last;
    }
    return list;
}

static void read_caches(struct cpu *cpu, read_fn *read, int core)
{
    for (int index = 0; index < MOST_CACHES; index++) {
        char name[TEXT], type[TEXT];
        (void)snprintf(name, sizeof name, CPUS "cpu%d/cache/index%d/type", core, index);
        if (!read(name, type, sizeof type)) break;
        const ptrdiff_t level =
            mopa_read_number(read, CPUS "cpu%d/cache/index%d/level", core, index);
        const ptrdiff_t bytes =
            mopa_read_number(read, CPUS "cpu%d/cache/index%d/size", core, index);
        if (type[0] == 'I') continue;
        if (level == 1)
            mopa_describe_l1(
                cpu,
                mopa_read_number(read, CPUS "cpu%d/cache/index%d/coherency_line_size", core, index),
                mopa_read_number(read, CPUS "cpu%d/cache/index%d/ways_of_associativity", core,
                                 index));
        if (bytes < 4096) continue;
        if (level == 1) cpu->l1 = bytes;
        (void)snprintf(name, sizeof name, CPUS "cpu%d/cache/index%d/shared_cpu_list", core, index);
        const int sharing = read_list(read, name).count;
        if (level == 2) cpu->l2 = bytes, cpu->l2_cores = (int)max(sharing, 1);
        if (level == 3) cpu->l3 = bytes, cpu->cache_threads = sharing;
    }
}

/* The caches' own ids may have gaps. But their first runs of CPUs are equally long, and follow one
 * another, as in "0-7,64-71" and "8-15,72-79". */
int mopa_cache_number(read_fn *read, int core)
{
    char name[TEXT], text[TEXT], *end = NULL;
    (void)snprintf(name, sizeof name, CPUS "cpu%d/cache/index3/shared_cpu_list", core);
    if (!read(name, text, sizeof text)) return -1;
    const long first = strtol(text, &end, 10),
               last = *end == '-' ? strtol(end + 1, NULL, 10) : first;
    return end == text || first < 0 || last < first || last >= MOST_CPUS
               ? -1
               : (int)(first / (last - first + 1));
}

/* One core that does not say how it shares its unit leaves the total unknown. But Linux before
 * commit d3c7c48d004f shows zero for cpu0 alone, which is then taken to be like the others. */
static int count_units(read_fn *read, struct cpu_list online)
{
    enum { UNSTATED = 0, PRIVATE = 2, SHARED = 3, UNCOUNTED = 15 };
    uint32_t groups[MOST_CPUS];
    int group_count = 0, units = 0, cores = 0, unread = 0;
    for (int core = 0; core <= online.last; core++) {
        char name[TEXT], text[TEXT], *end = NULL;
        (void)snprintf(name, sizeof name, CPUS "cpu%d/regs/identification/smidr_el1", core);
        if (!read(name, text, sizeof text)) continue; /* offline */
        cores++;
        const uint64_t smidr = strtoull(text, &end, 16);
        if (strncmp(text, "0x", 2) != 0 || end != text + 18) return 0;
        if (core == 0 && smidr == 0) {
            unread = 1;
            continue;
        }
        const uint64_t sharing = smidr >> 13 & 3, further = smidr >> 56 & 15;
        const uint32_t affinity = (uint32_t)((smidr >> 32 & 0xfffff) << 12 | (smidr & 0xfff));
        if (sharing == PRIVATE) {
            units++;
            continue;
        }
        /* Before the sharing field existed, a non-zero affinity meant a shared unit. */
        if (sharing != SHARED && !(sharing == UNSTATED && affinity)) return 0;
        int group = 0;
        while (group < group_count && groups[group] != affinity) group++;
        if (group < group_count) continue;
        groups[group_count++] = affinity;
        units += further == UNCOUNTED ? 1 : (int)further + 1;
    }
    if (units && !group_count) units += unread;
    return online.count && cores >= online.count ? units : 0;
}

/* The bits are from Linux's arch/arm64/include/uapi/asm/hwcap.h. */
void mopa_describe_neon(struct cpu *cpu, uint64_t hwcap, uint64_t hwcap2)
{
    enum { ASIMDDP_BIT = 20, I8MM_BIT = 13, BF16_BIT = 14 };
    if (hwcap >> ASIMDDP_BIT & 1) cpu->features |= FEATURE_DOT;
    if (hwcap2 >> I8MM_BIT & 1) cpu->features |= FEATURE_I8MM;
    if (hwcap2 >> BF16_BIT & 1) cpu->features |= FEATURE_BF16;
}

void mopa_describe_linux(struct cpu *cpu, read_fn *read, uint64_t hwcap2)
{
    /* Older headers lack the names of these bits. */
    enum { SME_BIT = 23, F64F64_BIT = 25, SME2_BIT = 37 };
    /* Chips with several kinds of core number the biggest last. */
    const struct cpu_list online = read_list(read, CPUS "online");
    read_caches(cpu, read, online.last);
    if (!(hwcap2 >> SME_BIT & 1)) return;
    cpu->features |= FEATURE_SME;
    if (hwcap2 >> SME2_BIT & 1) cpu->features |= FEATURE_SME2;
    if (hwcap2 >> F64F64_BIT & 1) cpu->features |= FEATURE_SME_F64F64;
    cpu->sme_units = count_units(read, online);
}
