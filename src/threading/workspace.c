/* A thread's stack is one heap block that never moves, under a key whose destructor is free()
 * itself. No code of ours runs when a thread ends, so a thread may outlive the library. */
#include "threading/workspace.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cpu/cache.h"
#include "threading/interruptions.h"
#include "threading/limits.h"
#include "threading/once.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WATCHED
#endif
#endif
#if defined(WATCHED) || defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = LONGEST_LINE };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION ASAN_POISON_MEMORY_REGION
enum { RED_ZONE = 0 };
#endif

/* Pages that are never touched cost nothing. Small pieces come from small pages at the start, and
 * large ones from huge pages after those: kernels stride through more small ones than a TLB holds.
 */
enum { STACK_BYTES = 18 << 20, SMALL_BYTES = 512 << 10, HUGE_PAGE = 2 << 20 };
_Static_assert(SMALL_BYTES + HUGE_PAGE + PANELS_BYTES + ROUTINE_BYTES < STACK_BYTES, "room");

struct stack {
    ptrdiff_t top, huge; /* offsets of the first free byte, and of the huge pages */
};

/* Stands before each piece. */
struct header {
    alignas(LONGEST_LINE) struct stack *stack; /* NULL if the piece is a heap block of its own */
    ptrdiff_t below, bytes;                    /* the top before this piece; its size */
    void *block;                               /* that heap block */
};

static pthread_key_t key;
static atomic_bool have_key;

/* Stacks that mopa_free_workspace() has not freed, though their threads' ends may have. */
static atomic_long outstanding;

static struct {
    alignas(LONGEST_LINE) struct stack *_Atomic stack;
} shelves[MOST_THREADS];

static void create_key(void) { have_key = pthread_key_create(&key, free) == 0; }

/* A signal handler that interrupted the allocator could not use it. */
static NOINLINE void *allocate(ptrdiff_t bytes, size_t alignment)
{
    void *memory = NULL;
    sigset_t signals;
    mopa_block_signals(&signals);
    const int error = posix_memalign(&memory, alignment, (size_t)bytes);
    mopa_restore_signals(&signals);
    return error ? NULL : memory;
}

static NOINLINE void deallocate(void *memory)
{
    sigset_t signals;
    mopa_block_signals(&signals);
    free(memory);
    mopa_restore_signals(&signals);
}

static struct stack *create_stack(void)
{
    struct stack *stack = allocate(STACK_BYTES, LONGEST_LINE);
    if (!stack) return NULL;
    const ptrdiff_t gap = (ptrdiff_t)(-((uintptr_t)stack + SMALL_BYTES) % HUGE_PAGE);
    *stack = (struct stack){LONGEST_LINE, SMALL_BYTES + gap};
#if defined(MADV_HUGEPAGE)
    (void)madvise((char *)stack + stack->huge,
                  (size_t)round_down(STACK_BYTES - stack->huge, HUGE_PAGE), MADV_HUGEPAGE);
#endif
    outstanding++;
    return stack;
}

/* Makes a stack the calling thread's, or else frees it. */
static struct stack *adopt(struct stack *stack)
{
    if (!stack || pthread_setspecific(key, stack) == 0) return stack;
    free(stack);
    outstanding--;
    return NULL;
}

static struct stack *take_from(int shelf)
{
    return shelves[shelf].stack ? atomic_exchange(&shelves[shelf].stack, NULL) : NULL;
}

void mopa_shelve_workspace(int shelf)
{
    struct stack *stack = have_key ? pthread_getspecific(key) : NULL;
    if (!stack) return;
    (void)pthread_setspecific(key, NULL);
    shelves[shelf].stack = stack;
}

void mopa_unshelve_workspace(int shelf) { (void)adopt(take_from(shelf)); }

/* A signal handler may have made one since this thread last looked. */
static NOINLINE struct stack *first_stack(void)
{
    static struct once once;
    mopa_once(&once, create_key);
    if (!have_key) return NULL;
    sigset_t signals;
    mopa_block_signals(&signals);
    struct stack *stack = pthread_getspecific(key);
    for (int shelf = 0; !stack && shelf < MOST_THREADS; shelf++) stack = adopt(take_from(shelf));
    if (!stack) stack = adopt(create_stack());
    mopa_restore_signals(&signals);
    return stack;
}

void *mopa_workspace(ptrdiff_t bytes)
{
    struct stack *stack = have_key ? pthread_getspecific(key) : NULL;
    if (UNLIKELY(!stack)) stack = first_stack();
    if (!stack) return NULL;
    const ptrdiff_t size =
        (ptrdiff_t)sizeof(struct header) + round_up(bytes, LONGEST_LINE) + RED_ZONE;
    const ptrdiff_t below = stack->top;
    const ptrdiff_t start = below + size <= SMALL_BYTES ? below : max(below, stack->huge);
    const bool fits = start + size <= STACK_BYTES;
    /* glibc cannot reuse a block that it has aligned itself: each call would get new pages. */
    char *const block =
        fits ? (char *)stack + start : allocate(size + LONGEST_LINE, sizeof(void *));
    if (!block) return NULL;
    struct header *header = (void *)(block + -(uintptr_t)block % LONGEST_LINE);
    if (fits) stack->top = start + size;
    atomic_signal_fence(memory_order_seq_cst); /* a handler must see the piece as taken */
    ASAN_UNPOISON_MEMORY_REGION(header, (size_t)size);
    header->stack = fits ? stack : NULL;
    header->block = block;
    header->below = below;
    header->bytes = size;
    char *const memory = (char *)(header + 1);
    ASAN_POISON_MEMORY_REGION(header, sizeof *header);
    ASAN_POISON_MEMORY_REGION(memory + bytes, (size_t)(size - bytes) - sizeof *header);
    return memory;
}

void mopa_release(void *memory)
{
    if (!memory) return;
    struct header *header = (struct header *)memory - 1;
    ASAN_UNPOISON_MEMORY_REGION(header, sizeof *header);
    ASAN_UNPOISON_MEMORY_REGION(header, (size_t)header->bytes);
    struct stack *const stack = header->stack;
    const ptrdiff_t below = header->below;
    atomic_signal_fence(memory_order_seq_cst);
    if (stack)
        stack->top = below;
    else
        deallocate(header->block);
}

void mopa_free_workspace(void)
{
    struct stack *stack = have_key ? pthread_getspecific(key) : NULL;
    if (!stack) return;
    (void)pthread_setspecific(key, NULL);
    free(stack);
    outstanding--;
}

/* At exit other threads may be using their stacks, so those stay, and so must the key that will
 * free them. */
void mopa_close_workspace(void)
{
    mopa_free_workspace();
    if (outstanding == 0 && atomic_exchange(&have_key, false)) pthread_key_delete(key);
}
