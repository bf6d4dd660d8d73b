/* Features and caches from cpuid. */
#include "base/index.h"
#include "cpu/describe.h"

enum { EAX, EBX, ECX, EDX };

static bool has_all(uint64_t word, uint64_t bits) { return (word & bits) == bits; }

/* Intel's leaf 4 and AMD's 0x8000001d have one layout. */
static void read_caches(struct cpu *cpu, cpuid_fn *cpuid, uint32_t leaf)
{
    enum { NONE = 0, INSTRUCTIONS = 2, MOST_CACHES = 8 };
    ptrdiff_t core_threads = 1;
    for (uint32_t index = 0; index < MOST_CACHES; index++) {
        uint32_t r[4];
        cpuid(leaf, index, r);
        const uint32_t type = r[EAX] & 31, level = r[EAX] >> 5 & 7;
        if (type == NONE) break;
        if (type == INSTRUCTIONS) continue;
        const ptrdiff_t threads = (r[EAX] >> 14 & 0xfff) + 1, ways = (r[EBX] >> 22) + 1;
        const ptrdiff_t partitions = (r[EBX] >> 12 & 0x3ff) + 1, line = (r[EBX] & 0xfff) + 1;
        const ptrdiff_t bytes = ways * partitions * line * ((r[ECX] & 0xffffff) + 1);
        if (level == 1) {
            cpu->l1 = bytes;
            mopa_describe_l1(cpu, line, ways);
            core_threads = threads;
        } else if (level == 2) {
            cpu->l2 = bytes;
            cpu->l2_cores = (int)max(threads / core_threads, 1);
        } else if (level == 3) {
            cpu->l3 = bytes;
            cpu->cache_threads = (int)threads;
        }
    }
}

/* cpuid describes the core that runs it, and the caches decide the order of summation. So a chip
 * with two kinds of core gets the figures of the smallest performance core in any, Alder Lake's. */
static void assume_hybrid_caches(struct cpu *cpu)
{
    cpu->l1 = 48 << 10;
    cpu->l2 = 1280 << 10;
    cpu->l2_cores = 1;
    mopa_describe_l1(cpu, 64, 12);
}

void mopa_describe_x86(struct cpu *cpu, cpuid_fn *cpuid, uint64_t xcr0)
{
    const uint32_t fma_avx = 1U << 12 | 1U << 28, avx2 = 1U << 5, hybrid = 1U << 15;
    const uint32_t f_dq_bw_vl = 1U << 16 | 1U << 17 | 1U << 30 | 1U << 31;
    const uint32_t f16c = 1U << 29, vnni = 1U << 11;
    const uint64_t saves_ymm = 0x06, saves_zmm = 0xe0;
    uint32_t basic[4], extended[4];
    cpuid(1, 0, basic);
    cpuid(7, 0, extended);
    cpu->features = FEATURE_SSE2;
    if (has_all(basic[ECX], fma_avx) && has_all(extended[EBX], avx2) && has_all(xcr0, saves_ymm)) {
        cpu->features |= FEATURE_AVX2 | (has_all(basic[ECX], f16c) ? FEATURE_F16C : 0);
        if (has_all(extended[EBX], f_dq_bw_vl) && has_all(xcr0, saves_zmm))
            cpu->features |= FEATURE_AVX512 | (has_all(extended[ECX], vnni) ? FEATURE_VNNI : 0);
    }
    if (has_all(extended[EDX], hybrid)) {
        assume_hybrid_caches(cpu);
        return;
    }
    read_caches(cpu, cpuid, 4);
    read_caches(cpu, cpuid, 0x8000001d);
}
