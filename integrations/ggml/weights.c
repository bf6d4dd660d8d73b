#include "weights.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gemm/prepack.h"
#include "host.h"
#include "kernels/quantised/layout.h"
#include "threading/team.h"

static const mopa_format FORMAT_OF[GGML_TYPE_COUNT] = {
    [GGML_TYPE_Q4_0] = MOPA_Q4_0,  [GGML_TYPE_Q5_0] = MOPA_Q5_0, [GGML_TYPE_Q8_0] = MOPA_Q8_0,
    [GGML_TYPE_Q4_K] = MOPA_Q4_K,  [GGML_TYPE_Q5_K] = MOPA_Q5_K, [GGML_TYPE_Q6_K] = MOPA_Q6_K,
    [GGML_TYPE_MXFP4] = MOPA_MXFP4};

/* Experts are packed as one matrix where their panels allow. One allocation for each would pass
 * Linux's limit on a process's mappings in the largest models. */
struct matrix {
    mopa_packed *owned;    /* with the first of those that were packed together */
    struct prepacked rows; /* its own part of that */
};

/* A tensor's `extra`. */
struct weights {
    struct weights *next;
    struct matrix *handles;
    int64_t matrices;
    bool plain;
};

struct store {
    void *base;
    size_t bytes;
    struct weights *first;
};

bool is_packable(const struct ggml_tensor *t)
{
    return t->type < GGML_TYPE_COUNT && FORMAT_OF[t->type] && t->ne[0] > 0 && t->ne[0] <= INT_MAX &&
           t->ne[1] >= PANEL_ROWS && t->ne[1] <= INT_MAX && t->ne[2] > 0 && t->ne[3] == 1;
}

static void drop_handles(struct weights *w)
{
    for (int64_t i = 0; w->handles && i < w->matrices; i++) mopa_packed_free(w->handles[i].owned);
    free(w->handles);
    w->handles = NULL;
}

struct store *store_new(size_t bytes)
{
    struct store *store = malloc(sizeof *store);
    if (!store) return NULL;
    *store =
        (struct store){mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0), bytes, NULL};
    if (store->base != MAP_FAILED) return store;
    free(store);
    return NULL;
}

void *store_base(const struct store *store) { return store->base; }

bool store_add(struct store *store, struct ggml_tensor *tensor)
{
    if (tensor->view_src) return true;
    struct weights *w = tensor->extra = malloc(sizeof *w);
    if (!w) return false;
    *w = (struct weights){.next = store->first, .matrices = tensor->ne[2]};
    store->first = w;
    return true;
}

bool store_fill(struct store *store, uint8_t value)
{
    if (mprotect(store->base, store->bytes, PROT_READ | PROT_WRITE) != 0) return false;
    memset(store->base, value, store->bytes);
    for (struct weights *w = store->first; w; w = w->next) drop_handles(w), w->plain = true;
    return true;
}

void store_free(struct store *store)
{
    for (struct weights *w = store->first, *next = NULL; w; w = next) {
        next = w->next;
        drop_handles(w);
        free(w);
    }
    (void)munmap(store->base, store->bytes);
    free(store);
}

const mopa_packed *handle_of(const struct ggml_tensor *tensor, int64_t matrix)
{
    const struct weights *w = tensor->view_src ? NULL : tensor->extra;
    return w && w->handles ? (const void *)&w->handles[matrix].rows : NULL;
}

/* Undoes the interleaving that layout.h describes. */
static void unpack_block(uint8_t *to, const uint8_t *panel, ptrdiff_t row, enum type type)
{
    const struct block_layout *layout = &LAYOUTS[type];
    for (ptrdiff_t at = 0, size = 0; at < FORMATS[type].bytes; at += size) {
        size = field_size(layout, at);
        memcpy(to + at, panel + PANEL_ROWS * at + row * size, (size_t)size);
    }
    if (type != TYPE_Q5_0) return;
    uint8_t high[4] = {0};
    for (int l = 0; l < GROUP_WEIGHTS; l++)
        high[l / 8] |= (uint8_t)((to[layout->high + l % 4] >> l / 4 & 1) << l % 8);
    memcpy(to + layout->high, high, sizeof high);
}

static void unpack(uint8_t *to, const struct prepacked *w)
{
    const struct format *format = &FORMATS[w->type];
    for (ptrdiff_t row = 0; row < w->extent; row++)
        for (ptrdiff_t l = 0; l < w->depth; l += format->block, to += format->bytes)
            unpack_block(to, panel_start(&w->panels, w->type, SIDE_A, row / PANEL_ROWS, l),
                         row % PANEL_ROWS, w->type);
}

static bool commit(char *start, size_t bytes)
{
    const size_t before = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    return mprotect(start - before, before + bytes, PROT_READ | PROT_WRITE) == 0;
}

bool make_plain(const struct ggml_tensor *tensor, bool for_writing)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* contexts may share a model */
    const struct ggml_tensor *t = tensor->view_src ? tensor->view_src : tensor;
    struct weights *w = t->extra;
    pthread_mutex_lock(&lock);
    if (!w->plain && commit(t->data, host.ggml_nbytes(t))) {
        for (int64_t i = 0; w->handles && i < w->matrices; i++)
            unpack((uint8_t *)t->data + i * t->nb[2], &w->handles[i].rows);
        w->plain = true;
    }
    const bool plain = w->plain;
    if (plain && for_writing) drop_handles(w);
    pthread_mutex_unlock(&lock);
    return plain;
}

/* llama.cpp maps all of a model's file and keeps it so, and on Linux what is copied from it would
 * count twice in the process's memory. This lets go of the pages of the mapping around `address`,
 * which come back from the page cache when they are read. Only a shared mapping's would. */
static void release_file(const char *address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        char *rest = NULL;
        const uintptr_t at = (uintptr_t)address, start = strtoull(line, &rest, 16);
        const uintptr_t end = strtoull(rest + 1, &rest, 16);
        if (end <= at) continue;
        if (start <= at && strncmp(rest, " r--s", 5) == 0)
            (void)madvise((char *)address - (at - start), end - start, MADV_DONTNEED);
        break;
    }
    free(line);
    (void)fclose(maps);
}

struct upload {
    const struct ggml_tensor *tensor;
    const char *from;
};

static void pack(void *argument)
{
    const struct upload *upload = argument;
    const struct ggml_tensor *t = upload->tensor;
    struct weights *w = t->extra;
    const mopa_format format = FORMAT_OF[t->type];
    const mopa_int inputs = (mopa_int)t->ne[0], outputs = (mopa_int)t->ne[1];
    const bool together = outputs % PANEL_ROWS == 0 && outputs * w->matrices <= INT_MAX;
    const int64_t each = together ? w->matrices : 1;
    w->handles = calloc((size_t)w->matrices, sizeof *w->handles);
    for (int64_t first = 0; w->handles && first < w->matrices; first += each) {
        w->handles[first].owned =
            mopa_linear_pack(format, format, (mopa_int)(each * outputs), inputs,
                             upload->from + first * t->nb[2], inputs, NULL);
        const struct prepacked *all = (const void *)w->handles[first].owned;
        if (!all) drop_handles(w);
        for (int64_t i = 0; all && i < each; i++) {
            struct prepacked *rows = &w->handles[first + i].rows;
            *rows = *all;
            rows->extent = outputs;
            rows->panels.data =
                panel_start(&all->panels, all->type, SIDE_A, i * outputs / PANEL_ROWS, 0);
        }
    }
}

bool write_weights(const struct ggml_tensor *tensor, const void *from, size_t offset, size_t bytes)
{
    if (!tensor->view_src && is_packable(tensor) && bytes == host.ggml_nbytes(tensor)) {
        struct weights *w = tensor->extra;
        drop_handles(w);
        release_file(from);
        /* As a team of one, so that no worker starts. */
        mopa_private_work_as_team(&(struct team){.size = 1}, pack, &(struct upload){tensor, from});
        if (w->plain) memcpy(tensor->data, from, bytes);
        release_file(from);
        return w->handles || w->plain;
    }
    if (!make_plain(tensor, true)) return false;
    memcpy((char *)tensor->data + offset, from, bytes);
    return true;
}
