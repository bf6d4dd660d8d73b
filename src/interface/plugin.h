/* What libggml-mopa asks libmopa. It is exported, but private to those
 * two. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct block_kernels {
    bool are_tuned;      /* they have instructions that sum products of bytes */
    ptrdiff_t unit_rows; /* the fewest rows of x that may go to a matrix unit */
};

__attribute__((visibility("default"))) struct block_kernels mopa_private_block_kernels(void);

/* The bytes that the cgroups allow this process; 0 if they set no limit. */
__attribute__((visibility("default"))) size_t mopa_private_memory_limit(void);

#ifdef __cplusplus
}
#endif
