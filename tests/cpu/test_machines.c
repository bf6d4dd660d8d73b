/* Detection, on descriptions of machines. They are written from published values, and the M5s' and
 * M6's from the output of sysctl that their owners have published. */
#include <fnmatch.h>
#include <stdio.h>

#include "base/compiler.h"
#include "cores.h"
#include "cpu/describe.h"
#include "support.h"

enum { KB = 1 << 10, MB = 1 << 20, FACTS = 8 };
enum { SME2 = FEATURE_SME | FEATURE_SME2, ALL_SME = SME2 | FEATURE_SME_F64F64 };

/* A name that matches the pattern reads as the text, or is missing if that is NULL. */
struct fact {
    const char *pattern, *text;
};

/* The machine's own facts come before those of its family. */
static const struct fact *own, *family;

static bool read_fact(const char *name, char *text, size_t capacity)
{
    const struct fact *lists[] = {own, family};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct fact *fact = lists[i]; fact && fact->pattern; fact++)
            if (fnmatch(fact->pattern, name, 0) == 0)
                return fact->text && snprintf(text, capacity, "%s", fact->text) >= 0;
    return false;
}

static void assert_cpu(const struct cpu *found, const struct cpu *expected)
{
    ck_assert_uint_eq(found->features, expected->features);
    ck_assert_int_eq(found->l1, expected->l1);
    ck_assert_int_eq(found->l2, expected->l2);
    ck_assert_int_eq(found->l3, expected->l3);
    ck_assert_int_eq(found->line, expected->line);
    ck_assert_int_eq(found->l1_ways, expected->l1_ways);
    ck_assert_int_eq(found->l2_cores, expected->l2_cores);
    ck_assert_int_eq(found->cache_threads, expected->cache_threads);
    ck_assert_int_eq(found->sme_units, expected->sme_units);
}

static const struct fact M4[] = {
    {"hw.cachelinesize", "128"},
    {"hw.perflevel0.name", "Performance"},
    {"hw.perflevel0.physicalcpu", "4"},
    {"hw.perflevel0.cpusperl2", "4"},
    {"hw.perflevel0.l1dcachesize", "131072"},
    {"hw.perflevel0.l2cachesize", "16777216"},
    {"hw.perflevel1.name", "Efficiency"},
    {"hw.perflevel1.physicalcpu", "6"},
    {"hw.perflevel1.cpusperl2", "6"},
    {"hw.optional.arm.FEAT_SME", "1"},
    {"hw.optional.arm.FEAT_SME2", "1"},
    {"hw.optional.arm.FEAT_SME_F64F64", "1"},
    {"hw.optional.arm.sme_max_svl_b", "64"},
    {0},
};

static const struct {
    struct fact facts[FACTS];
    unsigned features;
    int l2_cores, units;
} MACS[] = {
    {{{0}}, ALL_SME, 4, 1},                                       /* M4 */
    {{{"*0.physicalcpu", "8"}}, ALL_SME, 4, 2},                   /* M4 Pro, 12 cores */
    {{{"*0.physicalcpu", "10"}, {"*perl2", "5"}}, ALL_SME, 5, 2}, /* M4 Pro, 14 cores */
    {{{"*0.physicalcpu", "12"}, {"*perl2", "6"}}, ALL_SME, 6, 2}, /* M4 Max */
    {{{"*0.physicalcpu", "11"}, {"*perl2", "6"}}, ALL_SME, 6, 2}, /* uneven clusters */
    {{{"*FEAT_SME*", "0"}, {"*svl_b", "0"}}, 0, 4, 0},            /* M3 */
    {{{"*svl_b", "0"}}, 0, 4, 0},                                 /* SME forbidden */
    {{{"*F64F64", NULL}, {"*SME2", "0"}}, FEATURE_SME, 4, 1},     /* bare SME */
    {{{"*cpusperl2", NULL}}, ALL_SME, 0, 0},                      /* no clusters */
    {{{"*physicalcpu", "-1"}}, ALL_SME, 4, 0},                    /* garbled */
    {{{"*svl_b", NULL}}, ALL_SME, 4, 1},                          /* M4 on macOS 15.0 to 15.3 */
    {{{"*FEAT_SME*", NULL}, {"*svl_b", NULL}}, 0, 4, 0},          /* macOS 14 */
    {{{"*name", NULL}}, ALL_SME, 4, 1},                           /* levels without names */
    {{{"*0.name", "Super"}}, ALL_SME, 4, 1},                      /* M5 */
    /* M5 Max */
    {{{"*0.name", "Super"},
      {"*0.physicalcpu", "6"},
      {"*1.name", "Performance"},
      {"*1.physicalcpu", "12"},
      {"*perl2", "6"}},
     ALL_SME,
     6,
     3},
    /* M6: two kinds of core in one cluster */
    {{{"*0.name", "Super"},
      {"*0.physicalcpu", "2"},
      {"*0.cpusperl2", "2"},
      {"*0.sharesl2", "2"},
      {"*1.name", "Performance"},
      {"*1.sharesl2", "1"},
      {"*1.*cpu*", "4"}},
     ALL_SME,
     6,
     1},
};

START_TEST(apple)
{
    struct cpu cpu = {0};
    own = MACS[_i].facts;
    family = M4;
    mopa_describe_apple(&cpu, read_fact, true);
    assert_cpu(&cpu, &(struct cpu){.features = MACS[_i].features,
                                   .l1 = 128L * KB,
                                   .l2 = 16L * MB,
                                   .line = 128,
                                   .l2_cores = MACS[_i].l2_cores,
                                   .cache_threads = MACS[_i].l2_cores,
                                   .sme_units = MACS[_i].units});
}
END_TEST

START_TEST(an_iphone_must_allow_sme)
{
    static const struct fact silent[] = {{"*svl_b", NULL}, {0}};
    struct cpu cpu = {0};
    own = _i ? NULL : silent;
    family = M4;
    mopa_describe_apple(&cpu, read_fact, false);
    ck_assert_uint_eq(cpu.features, _i ? ALL_SME : 0);
}
END_TEST

#define CPUS "/sys/devices/system/cpu/"
#define SMIDR(cores) CPUS "cpu" cores "/regs/identification/smidr_el1"
#define ZERO "0x0000000000000000\n"
#define ONE_SHARED "0x0000000041116000\n"

static const uint64_t HWCAP_SME = 1ULL << 23, HWCAP_F64F64 = 1ULL << 25, HWCAP_SME2 = 1ULL << 37;
static const struct fact EIGHT_CORES[] = {{CPUS "online", "0-7\n"}, {0}};

static const struct {
    int units;
    struct fact facts[FACTS];
} SHARING[] = {
    {1, {{SMIDR("[0-7]"), ONE_SHARED}}},             /* a phone */
    {8, {{SMIDR("[0-7]"), "0x0000000041114000\n"}}}, /* private units */
    {2, {{SMIDR("[0-3]"), ONE_SHARED}, {SMIDR("[4-7]"), "0x0000000041116001\n"}}},
    {2, {{SMIDR("[0246]"), ONE_SHARED}, {SMIDR("[1357]"), "0x0008000041116000\n"}}},
    {3, {{SMIDR("[0-5]"), ONE_SHARED}, {SMIDR("[67]"), "0x0000000041114000\n"}}},
    {2, {{SMIDR("[0-7]"), "0x0100000041116000\n"}}}, /* one group that shares two */
    {1, {{SMIDR("[0-7]"), "0x0f00000041116000\n"}}}, /* or does not say how many */
    {2, {{SMIDR("[0-3]"), "0x0000000041110001\n"}, {SMIDR("[4-7]"), "0x0000000041110002\n"}}},
    {1, {{CPUS "online", "0-2,5,7\n"}, {SMIDR("[01257]"), ONE_SHARED}}},
    {1, {{SMIDR("0"), ZERO}, {SMIDR("[1-7]"), ONE_SHARED}}}, /* Linux before 6.12's fix */
    {8, {{SMIDR("0"), ZERO}, {SMIDR("[1-7]"), "0x0000000041114000\n"}}},
    {0, {{SMIDR("3"), ZERO}, {SMIDR("[0-7]"), ONE_SHARED}}},
    {0, {{SMIDR("[0-7]"), ZERO}}},
    {0, {{CPUS "online", "0\n"}, {SMIDR("0"), ZERO}}},
    {0, {{SMIDR("[0-7]"), "0x0000000041110000\n"}}}, /* sharing not stated */
    {0, {{SMIDR("[0-7]"), "0x0000000041112001\n"}}}, /* a reserved value */
    {0, {{0}}},
    {0, {{SMIDR("[0-7]"), ""}}},
    {0, {{SMIDR("[0-7]"), "0x6000"}}},
    {0, {{SMIDR("3"), "0x00000000411160zz\n"}, {SMIDR("[0-7]"), ONE_SHARED}}},
    {0, {{SMIDR("3"), NULL}, {SMIDR("[0-7]"), "0x0000000041114000\n"}}},
    {0, {{CPUS "online", NULL}, {SMIDR("[0-7]"), "0x0000000041114000\n"}}},
    {0, {{CPUS "online", "0-99999999999999999999\n"}, {SMIDR("*"), "0x0000000041114000\n"}}},
};

START_TEST(linux_units)
{
    struct cpu cpu = {0};
    own = SHARING[_i].facts;
    family = EIGHT_CORES;
    mopa_describe_linux(&cpu, read_fact, HWCAP_SME | HWCAP_SME2);
    assert_cpu(&cpu, &(struct cpu){.features = SME2, .sme_units = SHARING[_i].units});
}
END_TEST

START_TEST(linux_features)
{
    const uint64_t hwcaps[] = {0, ~HWCAP_SME, HWCAP_SME, HWCAP_SME | HWCAP_F64F64, UINT64_MAX};
    const unsigned features[] = {0, 0, FEATURE_SME, FEATURE_SME | FEATURE_SME_F64F64, ALL_SME};
    for (size_t i = 0; i < COUNT_OF(hwcaps); i++) {
        struct cpu cpu = {0};
        mopa_describe_linux(&cpu, read_fact, hwcaps[i]);
        ck_assert_uint_eq(cpu.features, features[i]);
    }
}
END_TEST

START_TEST(linux_caches_are_the_big_core_s_and_default_when_garbled)
{
    static const struct fact big_and_little[] = {
        {CPUS "online", "0-7\n"},
        {"*/index0/type", "Data\n"},
        {"*/index1/type", "Instruction\n"},
        {"*/index[23]/type", "Unified\n"},
        {"*/index[01]/level", "1\n"},
        {"*/index2/level", "2\n"},
        {"*/index3/level", "3\n"},
        {CPUS "cpu[0-3]/cache/index[012]/size", "16K\n"},
        {CPUS "cpu?/cache/index0/size", "64K\n"},
        {CPUS "cpu?/cache/index1/size", "128K\n"},
        {CPUS "cpu?/cache/index2/size", "2048K\n"},
        {CPUS "cpu?/cache/index3/size", "12M\n"},
        {"*/index0/coherency_line_size", "128\n"},
        {"*/index0/ways_of_associativity", "4\n"},
        {"*/coherency_line_size", "64\n"},
        {"*/ways_of_associativity", "16\n"},
        {CPUS "cpu?/cache/index2/shared_cpu_list", "4,6-7\n"},
        {CPUS "cpu?/cache/index3/shared_cpu_list", "0-7\n"},
        {0},
    };
    static const struct fact garbled[] = {
        {"*0/size", NULL},      {"*2/size", "lots\n"}, {"*3/size", "99999999999999999999K\n"},
        {"*line_size", "96\n"}, {"*ways*", "0\n"},     {0}};
    const struct cpu defaults = {.l1 = 1, .l2 = 2, .line = 3, .l1_ways = 5, .l2_cores = 1};
    struct cpu cpu = defaults;
    family = big_and_little;
    mopa_describe_linux(&cpu, read_fact, 0);
    assert_cpu(&cpu, &(struct cpu){.l1 = 64L * KB,
                                   .l2 = 2L * MB,
                                   .l3 = 12L * MB,
                                   .line = 128,
                                   .l1_ways = 4,
                                   .l2_cores = 3,
                                   .cache_threads = 8});
    cpu = defaults;
    own = garbled;
    mopa_describe_linux(&cpu, read_fact, 0);
    assert_cpu(&cpu, &defaults);
}
END_TEST

START_TEST(linux_numbers_the_last_caches)
{
    static const struct fact lists[] = {{"*/cpu64/cache/index3/shared_cpu_list", "0-7,64-71\n"},
                                        {"*/cpu17/cache/index3/shared_cpu_list", "16-23,80-87\n"},
                                        {"*/cpu5/cache/index3/shared_cpu_list", "1,3,5,7\n"},
                                        {"*/cpu6/cache/index3/shared_cpu_list", "\n"},
                                        {0}};
    own = lists;
    ck_assert_int_eq(mopa_cache_number(read_fact, 64), 0);
    ck_assert_int_eq(mopa_cache_number(read_fact, 17), 2);
    ck_assert_int_eq(mopa_cache_number(read_fact, 5), 1);
    ck_assert_int_eq(mopa_cache_number(read_fact, 6), -1);
    ck_assert_int_eq(mopa_cache_number(read_fact, 7), -1);
}
END_TEST

static const struct {
    const char *kinds;
    struct fact facts[FACTS];
} KINDS[] = {
    {"4 Performance, 6 Efficiency", {{0}}},
    {"performance on CPUs 0-15, efficiency on CPUs 16-23",
     {{"hw.*", NULL}, {"*/cpu_core/cpus", "0-15\n"}, {"*/cpu_atom/cpus", "16-23\n"}}},
    {"1 at 100% of the fastest, 3 at 85% of the fastest, 4 at 33% of the fastest",
     {{"hw.*", NULL},
      {CPUS "cpu[0-3]/cpu_capacity", "338\n"},
      {CPUS "cpu[4-6]/cpu_capacity", "870\n"},
      {CPUS "cpu7/cpu_capacity", "1024\n"}}},
    {"one kind, as far as the system says", {{"hw.*", NULL}, {"*/cpu_capacity", "4096\n"}}},
};

START_TEST(kinds_of_core)
{
    char text[200];
    own = KINDS[_i].facts;
    family = M4;
    describe_cores(read_fact, text, sizeof text);
    ck_assert_str_eq(text, KINDS[_i].kinds);
}
END_TEST

#define GROUPS "/proc/self/cgroup"
#define V2(group) "/sys/fs/cgroup" group "/cpu.max"
#define V1(group, file) "/sys/fs/cgroup/cpu" group "/cpu.cfs_" file "_us"

static const struct {
    int cpus;
    struct fact facts[FACTS];
} QUOTAS[] = {
    {0, {{0}}},
    {0, {{GROUPS, "0::/\n"}, {V2(""), "max 100000\n"}}},
    {2, {{GROUPS, "0::/\n"}, {V2(""), "150000 100000\n"}}},
    {1, {{GROUPS, "0::/\n"}, {V2(""), "1000 100000\n"}}},
    {3, {{GROUPS, "0::/a/b:c\n"}, {V2("/a/b:c"), "30000 10000\n"}, {V2("/a"), "8000 1000\n"}}},
    {2, {{GROUPS, "0::/a/b\n"}, {V2("/a/b"), "30000 10000\n"}, {V2("/a"), "2000 1000\n"}}},
    {4,
     {{GROUPS, "5:cpuset:/x\n4:cpu,cpuacct:/docker/1f\n0::/\n"},
      {V1("/x", "quota"), "100000\n"},
      {V1("", "quota"), "400000\n"},
      {V1("*", "period"), "100000\n"}}},
    {0, {{GROUPS, "1:cpu:/\n"}, {V1("", "quota"), "-1\n"}, {V1("", "period"), "100000\n"}}},
    {0, {{GROUPS, "1:cpu:/\n"}, {V1("", "quota"), "100000\n"}}},
    {0, {{GROUPS, "0::/\n"}, {V2(""), "100000 0\n"}}},
    {0, {{GROUPS, "0::/\n"}, {V2(""), "100000"}}},
    {0, {{GROUPS, "nonsense\n:\n\n"}, {V2("*"), "100000 100000\n"}}},
};

START_TEST(cgroup_quota)
{
    own = QUOTAS[_i].facts;
    ck_assert_int_eq(mopa_cgroup_quota(read_fact), QUOTAS[_i].cpus);
}
END_TEST

START_TEST(cgroup_memory)
{
    static const struct fact limits[][FACTS] = {
        {{GROUPS, "0::/a/b\n"},
         {"/sys/fs/cgroup/a/b/memory.max", "max\n"},
         {"/sys/fs/cgroup/a/memory.max", "8589934592\n"}},
        {{GROUPS, "4:cpu:/\n3:memory:/job\n"},
         {"/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "8589934592\n"},
         {"/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}},
        {{GROUPS, "0::/\n"}, {"/sys/fs/cgroup/memory.max", "max\n"}}};
    own = limits[_i];
    ck_assert_int_eq(mopa_cgroup_memory(read_fact), _i < 2 ? INT64_C(8) << 30 : 0);
}
END_TEST

static bool read_neon_sysctl(const char *name, char *text, size_t capacity)
{
    return strstr(
               "hw.optional.arm.FEAT_DotProd hw.optional.arm.FEAT_I8MM hw.optional.arm.FEAT_BF16",
               name) &&
           snprintf(text, capacity, "1") > 0;
}

START_TEST(neon_extensions)
{
    struct cpu n1 = {0}, v1 = {0}, apple = {0};
    mopa_describe_neon(&n1, 1 << 20, 0);
    mopa_describe_neon(&v1, 1 << 20, 1 << 13 | 1 << 14);
    ck_assert_uint_eq(n1.features, FEATURE_DOT);
    ck_assert_uint_eq(v1.features, FEATURE_DOT | FEATURE_I8MM | FEATURE_BF16);
    mopa_describe_apple(&apple, read_neon_sysctl, true);
    ck_assert_uint_eq(apple.features, FEATURE_DOT | FEATURE_I8MM);
}
END_TEST

enum { AVX2 = FEATURE_SSE2 | FEATURE_AVX2 | FEATURE_F16C };

static const struct x86 {
    uint32_t leaf1_ecx, leaf7_ebx, xcr0, cache_leaf;
    unsigned features;
    uint32_t leaf7_ecx;
} X86S[] = {
    {0x7ffafbff, 0xd19f4fbb, 0xe7, 4, AVX2 | FEATURE_AVX512 | FEATURE_VNNI, 1 << 11},
    {0x5ffafbff, 0x000027ab, 0x07, 4, FEATURE_SSE2 | FEATURE_AVX2, 1 << 11}, /* no F16C */
    {0x7ffafbff, 0xd19f4fbb, 0xe7, 4, AVX2 | FEATURE_AVX512},
    {0x7ffafbff, 0xd19f4fbb, 0x07, 0x8000001d, AVX2}, /* the system does not save ZMM */
    {0x7ffafbff, 0xd19f4fbb, 0x03, 4, FEATURE_SSE2},  /* nor YMM */
    {0x7ffafbff, 0x1c0d23ab, 0xe7, 4, AVX2},          /* AVX-512 F without DQ, BW and VL */
    {0x7ffaebff, 0x000027ab, 0x07, 4, FEATURE_SSE2},  /* AVX2 without FMA */
    {0x7ffafbff, 0x00000000, 0x07, 4, FEATURE_SSE2},  /* FMA without AVX2 */
};
static const struct x86 *x86;

/* Two threads a core, and two cores to each L2. */
static void fake_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t out[4])
{
    static const uint32_t caches[][4] = {{0x00004121, 0x02c0003f, 63, 0},
                                         {0x00004122, 0x01c0003f, 63, 0},
                                         {0x0000c143, 0x03c0003f, 1023, 0},
                                         {0x0003c163, 0x03c0003f, 32767, 0}};
    for (int i = 0; i < 4; i++)
        out[i] = leaf == x86->cache_leaf && subleaf < COUNT_OF(caches) ? caches[subleaf][i] : 0;
    if (leaf == 1) out[2] = x86->leaf1_ecx;
    if (leaf == 7) out[1] = x86->leaf7_ebx, out[2] = x86->leaf7_ecx;
}

START_TEST(x86_features_and_caches)
{
    struct cpu cpu = {0};
    x86 = &X86S[_i];
    mopa_describe_x86(&cpu, fake_cpuid, x86->xcr0);
    assert_cpu(&cpu, &(struct cpu){.features = x86->features,
                                   .l1 = 48L * KB,
                                   .l2 = MB,
                                   .l3 = 32L * MB,
                                   .line = 64,
                                   .l1_ways = 12,
                                   .l2_cores = 2,
                                   .cache_threads = 16});
}
END_TEST

static bool on_small_core;

/* The small core has a smaller L1, and shares a larger L2. */
static void hybrid_cpuid(uint32_t leaf, uint32_t subleaf, uint32_t out[4])
{
    fake_cpuid(leaf, subleaf, out);
    if (leaf == 7) out[3] = 1U << 15;
    if (leaf == 4 && on_small_core && subleaf == 0) out[1] = 0x01c0003f;
    if (leaf == 4 && on_small_core && subleaf == 2) out[0] = 0x0001c143, out[2] = 2047;
}

START_TEST(both_kinds_of_core_describe_a_hybrid_chip_alike)
{
    struct cpu big = {0}, small = {0};
    x86 = &X86S[0];
    mopa_describe_x86(&big, hybrid_cpuid, x86->xcr0);
    on_small_core = true;
    mopa_describe_x86(&small, hybrid_cpuid, x86->xcr0);
    assert_cpu(&small, &big);
    ck_assert_int_eq(small.l1, 48L * KB);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("cpu");
    TCase *tests = tcase_create("machines");
    tcase_add_loop_test(tests, apple, 0, COUNT_OF(MACS));
    tcase_add_loop_test(tests, an_iphone_must_allow_sme, 0, 2);
    tcase_add_loop_test(tests, linux_units, 0, COUNT_OF(SHARING));
    tcase_add_test(tests, linux_features);
    tcase_add_test(tests, linux_numbers_the_last_caches);
    tcase_add_test(tests, linux_caches_are_the_big_core_s_and_default_when_garbled);
    tcase_add_loop_test(tests, kinds_of_core, 0, COUNT_OF(KINDS));
    tcase_add_loop_test(tests, cgroup_quota, 0, COUNT_OF(QUOTAS));
    tcase_add_loop_test(tests, cgroup_memory, 0, 3);
    tcase_add_test(tests, neon_extensions);
    tcase_add_loop_test(tests, x86_features_and_caches, 0, COUNT_OF(X86S));
    tcase_add_test(tests, both_kinds_of_core_describe_a_hybrid_chip_alike);
    suite_add_tcase(suite, tests);
    return suite;
}
