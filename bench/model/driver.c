/* usage: driver LIBRARY[:LIBRARY] CASE...
 * Makes each case's call into an AArch64 BLAS or LAPACK between the trace marks, after one that
 * warms the caches. The race's own code reads the cases, lays out the operands and calls. */
#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "../race/library.h"
#include "../race/pattern.h"
#include "mopa.h"
#include "stand_in.h"

extern const Function marked_call; /* calls marked_target between the trace marks */
extern Function marked_target;
void empty_caches(void); /* the model's */

/* Operands of three times the cache leave nothing in it for the next call. A call with sides of at
 * most BRIEF then does to keep one-time set-up out of the figure. */
enum { FLUSHES_CACHE = 48 << 20, BRIEF = 64 };

static _Noreturn void fail(int status, const char *subject, const char *what)
{
    (void)fprintf(stderr, "smetrace: %s: %s\n", subject, what);
    exit(status);
}

static Function find(const char *name)
{
    Function found;
    *(void **)&found = dlsym(RTLD_DEFAULT, name);
    if (!found) fail(1, name, "the library lacks it");
    return found;
}

#define FIND(name) ((__typeof__(&(name)))find(#name))

/* Whole pages, which cost nothing until they are touched. */
static void *zeros(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) fail(2, "mmap", "out of memory");
    return memory;
}

static void put_stand_ins(uint32_t *code, const uint32_t *end, const char *path)
{
    const size_t in_page = (uintptr_t)code % ADRP_PAGE, bytes = 4 * (size_t)(end - code);
    uint32_t *copy = (uint32_t *)zeros(in_page + bytes + 1) + in_page / 4;
    const ptrdiff_t pages = (copy - code) / (ADRP_PAGE / 4);
    if (labs(pages) >= ADRP_REACH ||
        mprotect((char *)code - in_page, in_page + bytes, PROT_READ | PROT_WRITE | PROT_EXEC))
        fail(2, path, "cannot put stand-ins into it");
    for (; code < end; code++, copy++)
        if (gets_stand_in(*code)) *copy = *code, *code = stand_in(pages);
    __builtin___clear_cache((char *)code - bytes, (char *)code);
}

static void load(const char *path)
{
    enum { HWCAP2_BIT_SME = 23 };
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    struct link_map *map;
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map)) fail(2, "cannot load", dlerror());
    if (!(getauxval(AT_HWCAP2) >> HWCAP2_BIT_SME & 1)) return;
    FILE *file = fopen(map->l_name, "rb");
    Elf64_Ehdr header;
    Elf64_Shdr section;
    if (!file || !fread(&header, sizeof header, 1, file) ||
        fseek(file, (long)header.e_shoff, SEEK_SET))
        fail(2, path, "cannot read it");
    for (int i = 0; i < header.e_shnum && fread(&section, sizeof section, 1, file); i++) {
        uint32_t *code = (uint32_t *)(map->l_addr + section.sh_addr);
        if (section.sh_flags & SHF_EXECINSTR) put_stand_ins(code, code + section.sh_size / 4, path);
    }
    (void)fclose(file);
}

/* Names the next marked call in the output. Those without a name only warm the caches. */
static void announce(const char *prefix, const Case *c)
{
    char name[NAME_SIZE];
    case_name(c, name);
    printf("case=%s%s flops=%.0f ", prefix, name, case_flops(c));
    (void)fflush(stdout);
}

/* With CORNER set, a longer side of a product is cut to that. One of up to one and a half corners
 * stays whole, since its blocks are smaller than the corner's would be. */
static int cut_down(int side)
{
    const char *setting = getenv("CORNER");
    const int corner = setting ? (int)strtol(setting, NULL, 10) : 0;
    return corner > 0 && side > corner + corner / 2 ? corner : side;
}

static void trace_call(const Case *c)
{
    const char *name = case_routine(c)->id;
    operands_reserve(c, 1);
    if (!operands_fit(c)) fail(2, name, "the matrices are too large");
    const Operands operands = operands_of(c);
    const bool product = c->routine == ROUTINE_gemm && !c->packed;
    const bool flushes = operands.a.bytes + operands.b.bytes + operands.c.bytes > FLUSHES_CACHE;
    /* Only the core looks at values, and in a product it does not. */
    if (c->routine != ROUTINE_gemm && (!flushes || case_has(c, FRESH))) operands_fill(c);
    if (!library_prepare(c, true)) fail(1, name, "the library lacks it");
    Call *const call = library_call();
    marked_target = call->function;
    call->function = marked_call;

    Case timed = *c;
    if (product) timed.m = cut_down(c->m), timed.n = cut_down(c->n), timed.k = cut_down(c->k);
    call->c = timed;
    if (flushes && c->routine == ROUTINE_gemm) {
        if (c->m > BRIEF) call->c.m = BRIEF;
        if (c->n > BRIEF && !c->packed) call->c.n = BRIEF;
    }
    library_time(1);
    call->c = timed;
    announce("", &timed);
    library_time(1);
}

/* mopa_linear, with a bias and ReLU, on m rows, n outputs and k inputs. */
static void trace_layer(const char *prefix, mopa_format format, size_t bytes_of_256, const Case *c)
{
    const size_t m = (size_t)c->m, n = (size_t)c->n, k = (size_t)c->k;
    const size_t w_bytes = (n * k + 255) / 256 * bytes_of_256,
                 bytes = (m * (k + n) + n) * sizeof(float);
    void *w = zeros(w_bytes);
    float *x = zeros(bytes), *y = x + m * k, *bias = y + m * n;
    for (size_t i = 0; i < m * k; i++) x[i] = (float)(i % 7) - 3;
    for (size_t j = 0; j < n; j++) bias[j] = 1;
    marked_target = find("mopa_linear");
    mopa_packed *packed = NULL;
    for (int timed = 0; timed < 2; timed++) {
        const bool brief = w_bytes > FLUSHES_CACHE / 4 * 3 && !timed;
        if (!packed)
            packed = FIND(mopa_linear_pack)(format, format, brief ? 1 : c->n, c->k, w, c->k,
                                            format == MOPA_I8 ? bias : NULL);
        if (timed) announce(prefix, c);
        if (((__typeof__(&mopa_linear))marked_call)(packed, c->m, x, c->k, bias, 0, INFINITY, y,
                                                    c->n))
            fail(1, prefix, "the layer failed");
        if (!brief && !timed) continue;
        FIND(mopa_packed_free)(packed);
        packed = NULL;
    }
    munmap(w, w_bytes), munmap(x, bytes);
}

static void trace(const char *pattern)
{
    static const struct layer {
        const char *prefix;
        mopa_format format;
        size_t bytes_of_256; /* weights */
    } layers[] = {{"f32:", MOPA_F32, 1024},  {"bf16:", MOPA_BF16, 512},   {"f16:", MOPA_F16, 512},
                  {"i8:", MOPA_I8, 256},     {"q4_0:", MOPA_Q4_0, 144},   {"q5_0:", MOPA_Q5_0, 176},
                  {"q8_0:", MOPA_Q8_0, 272}, {"q4_k:", MOPA_Q4_K, 144},   {"q5_k:", MOPA_Q5_K, 176},
                  {"q6_k:", MOPA_Q6_K, 210}, {"mxfp4:", MOPA_MXFP4, 136}, {"", MOPA_F32, 0}};
    const struct layer *layer = layers;
    while (strncmp(pattern, layer->prefix, strlen(layer->prefix)) != 0) layer++;
    Cases cases = {0};
    const char *error = pattern_expand(pattern + strlen(layer->prefix), (Sample){0, 1}, &cases);
    if (error) fail(2, pattern, error);
    for (const Case *c = cases.items; c < cases.items + cases.count; c++) {
        empty_caches();
        if (layer->bytes_of_256)
            trace_layer(layer->prefix, layer->format, layer->bytes_of_256, c);
        else
            trace_call(c);
    }
    free(cases.items);
}

int main(int argc, char **argv)
{
    if (argc < 3) fail(2, "usage", "driver LIBRARY[:LIBRARY] CASE...");
    const char *last = NULL;
    for (const char *path = strtok(argv[1], ":"); path; path = strtok(NULL, ":")) load(last = path);
    Identity identity;
    if (!library_open(last, &identity)) fail(2, argv[1], identity.details);
    for (int i = 2; i < argc; i++) trace(argv[i]);
    return 0;
}
