#include "interface/plugin.h"

#include <string.h>

#include "config/tuning.h"
#include "cpu/describe.h"
#include "runtime/runtime.h"

struct block_kernels mopa_private_block_kernels(void)
{
    const struct runtime *runtime = mopa_settings();
    const char *simd = runtime->simd[TYPE_Q4_0].name;
    const bool has_unit = runtime->best[TYPE_Q4_0].expander;
    return (struct block_kernels){strstr(simd, "avx") || strchr(simd, '+'),
                                  has_unit ? mopa_tuning.sme_least_rows : PTRDIFF_MAX};
}

size_t mopa_private_memory_limit(void) { return (size_t)mopa_cgroup_memory(mopa_read_system); }
