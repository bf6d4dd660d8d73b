/* Turning what a system says of itself into figures. Every build has every parser, and each reads
 * through a function, so that a test on any host can describe any machine. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "cpu/cpu.h"

/* Copies the start of a file, or a sysctl's value as text. False if there is none. */
typedef bool read_fn(const char *name, char *text, size_t capacity);

/* Gives eax, ebx, ecx and edx: zeros for a leaf that the processor lacks. */
typedef void cpuid_fn(uint32_t leaf, uint32_t subleaf, uint32_t out[4]);

/* Each leaves alone what it cannot find out. */
void mopa_describe_x86(struct cpu *cpu, cpuid_fn *cpuid, uint64_t xcr0);
void mopa_describe_linux(struct cpu *cpu, read_fn *read, uint64_t hwcap2);
void mopa_describe_neon(struct cpu *cpu, uint64_t hwcap, uint64_t hwcap2); /* on Linux */
void mopa_describe_apple(struct cpu *cpu, read_fn *read, bool is_macos);

/* For those: takes whichever of L1's figures is believable. */
void mopa_describe_l1(struct cpu *cpu, ptrdiff_t line, ptrdiff_t ways);

/* On Linux: a number for this CPU's level 3 cache, counting from 0; -1 if that is not known. */
int mopa_cache_number(read_fn *read, int core);

/* The tightest CPU quota on this process's cgroups, rounded up to whole CPUs; 0 if none. */
int mopa_cgroup_quota(read_fn *read);

/* Likewise their limit on memory, in bytes. */
ptrdiff_t mopa_cgroup_memory(read_fn *read);

/* The running system's files or, on Apple's, its sysctls. */
read_fn mopa_read_system;

/* The positive number that starts the named text, times any K or M after it; else 0. */
__attribute__((format(printf, 2, 3))) ptrdiff_t mopa_read_number(read_fn *read, const char *format,
                                                                 ...);
