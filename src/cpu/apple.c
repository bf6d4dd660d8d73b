/* Features, caches and SME units from Apple's sysctls. Level 0 is the fastest kind of core. */
#include <stdio.h>
#include <string.h>

#include "base/index.h"
#include "cpu/describe.h"

enum { MOST_LEVELS = 8 };

/* A mask of the other levels whose cores are in the same cluster, as an M6's first two are. */
static ptrdiff_t cluster_mates(read_fn *read, int level)
{
    return mopa_read_number(read, "hw.perflevel%d.sharesl2", level) & ~(1 << level);
}

/* Each cluster has a unit. An efficiency cluster's is too slow to count, but an M5 Max's second
 * level is two clusters of "Performance" cores, below its "Super" ones. */
static int count_units(read_fn *read)
{
    ptrdiff_t units = 0;
    for (int level = 0; level < MOST_LEVELS; level++) {
        char key[32], name[32];
        (void)snprintf(key, sizeof key, "hw.perflevel%d.name", level);
        if (level > 0 && (!read(key, name, sizeof name) || strcmp(name, "Efficiency") == 0)) break;
        const ptrdiff_t cores = mopa_read_number(read, "hw.perflevel%d.physicalcpu", level);
        const ptrdiff_t cluster = mopa_read_number(read, "hw.perflevel%d.cpusperl2", level);
        if (!cores || !cluster) break;
        if (cluster_mates(read, level) % (1 << level) == 0) units += ceil_div(cores, cluster);
    }
    return (int)units;
}

/* iPhones that have SME but forbid it give a vector length of 0. macOS allows it, also in 15.0 to
 * 15.3 (xnu-11215), which lack this sysctl. */
static bool allows_sme(read_fn *read, bool is_macos)
{
    static const char key[] = "hw.optional.arm.sme_max_svl_b";
    char text[32];
    return read(key, text, sizeof text) ? mopa_read_number(read, key) > 0 : is_macos;
}

void mopa_describe_apple(struct cpu *cpu, read_fn *read, bool is_macos)
{
    const ptrdiff_t l1 = mopa_read_number(read, "hw.perflevel0.l1dcachesize");
    const ptrdiff_t l2 = mopa_read_number(read, "hw.perflevel0.l2cachesize");
    ptrdiff_t cluster = 0;
    for (ptrdiff_t level = 0, mates = cluster_mates(read, 0) | 1; level < MOST_LEVELS; level++)
        if (mates >> level & 1)
            cluster += mopa_read_number(read, "hw.perflevel%td.cpusperl2", level);
    if (l1) cpu->l1 = l1;
    if (l2) cpu->l2 = l2;
    if (cluster) cpu->cache_threads = cpu->l2_cores = (int)cluster;
    mopa_describe_l1(cpu, mopa_read_number(read, "hw.cachelinesize"), 0); /* none gives the ways */

    /* BF16 is left out: an M4's BFMMLA has 0.6 of the speed of its float multiply-adds. */
    if (mopa_read_number(read, "hw.optional.arm.FEAT_DotProd")) cpu->features |= FEATURE_DOT;
    if (mopa_read_number(read, "hw.optional.arm.FEAT_I8MM")) cpu->features |= FEATURE_I8MM;
    if (!mopa_read_number(read, "hw.optional.arm.FEAT_SME") || !allows_sme(read, is_macos)) return;
    cpu->features |= FEATURE_SME;
    if (mopa_read_number(read, "hw.optional.arm.FEAT_SME2")) cpu->features |= FEATURE_SME2;
    if (mopa_read_number(read, "hw.optional.arm.FEAT_SME_F64F64"))
        cpu->features |= FEATURE_SME_F64F64;
    cpu->sme_units = count_units(read);
}
