/* The CPU time and the memory that Linux's control groups, version 1 or 2, allow this process. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/index.h"
#include "cpu/describe.h"

#define MOUNT "/sys/fs/cgroup"

static ptrdiff_t whole_cpus(ptrdiff_t quota, ptrdiff_t period)
{
    return period > 0 && period <= INT32_MAX ? ceil_div(quota, period) : 0;
}

static ptrdiff_t quota_v1(read_fn *read, const char *group)
{
    return whole_cpus(mopa_read_number(read, MOUNT "/cpu%s/cpu.cfs_quota_us", group),
                      mopa_read_number(read, MOUNT "/cpu%s/cpu.cfs_period_us", group));
}

static ptrdiff_t quota_v2(read_fn *read, const char *group)
{
    char name[1024], text[64];
    (void)snprintf(name, sizeof name, MOUNT "%.900s/cpu.max", group);
    const char *period = read(name, text, sizeof text) ? strchr(text, ' ') : NULL;
    return period ? whole_cpus(mopa_read_number(read, "%s", name), strtol(period, NULL, 10)) : 0;
}

static ptrdiff_t bytes_in_file(read_fn *read, const char *controller, const char *group,
                               const char *file)
{
    char name[1024], text[64];
    (void)snprintf(name, sizeof name, MOUNT "%s%.900s/%s", controller, group, file);
    const long long bytes = read(name, text, sizeof text) ? strtoll(text, NULL, 10) : 0;
    return bytes > 0 && bytes < PTRDIFF_MAX ? (ptrdiff_t)bytes : 0;
}

static ptrdiff_t memory_v1(read_fn *read, const char *group)
{
    return bytes_in_file(read, "/memory", group, "memory.limit_in_bytes");
}

static ptrdiff_t memory_v2(read_fn *read, const char *group)
{
    return bytes_in_file(read, "", group, "memory.max");
}

static bool lists(char *controllers, const char *wanted)
{
    char *rest = NULL;
    for (char *name = strtok_r(controllers, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (strcmp(name, wanted) == 0) return true;
    return false;
}

typedef ptrdiff_t limit_fn(read_fn *read, const char *group); /* 0 for none */

static ptrdiff_t tightest_limit(read_fn *read, const char *controller, limit_fn *in_v1,
                                limit_fn *in_v2)
{
    char text[4096], *rest = NULL;
    ptrdiff_t tightest = 0;
    if (!read("/proc/self/cgroup", text, sizeof text)) return 0;
    /* Each line is number:controllers:group, with no controllers in version 2. */
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *controllers = strchr(line, ':');
        char *group = controllers ? strchr(++controllers, ':') : NULL;
        if (!group) continue;
        *group++ = 0;
        const bool v2 = !*controllers;
        if (!v2 && !lists(controllers, controller)) continue;
        /* Every ancestor's limit applies, and a container sees its own at the root. */
        for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
            *end = 0;
            const ptrdiff_t limit = (v2 ? in_v2 : in_v1)(read, group);
            if (limit && (!tightest || limit < tightest)) tightest = limit;
        }
    }
    return tightest;
}

int mopa_cgroup_quota(read_fn *read)
{
    return (int)tightest_limit(read, "cpu", quota_v1, quota_v2);
}

ptrdiff_t mopa_cgroup_memory(read_fn *read)
{
    return tightest_limit(read, "memory", memory_v1, memory_v2);
}
