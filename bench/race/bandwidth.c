#include "bandwidth.h"

#include "clock.h"
#include "operands.h"

enum { LINE = 64, LINES = 4 /* in a step */, OPERANDS = 3 };

/* An operand in steps, whose lines lie `gap` bytes apart. The last may go past its end, but not
   past that page, which is its own. */
typedef struct {
    char *first, *end;
    size_t step, gap;
    bool written;
} Walk;

/* clang-format off */
#define EACH_VECTOR(action)                                                                        \
    for (char *at = walk.first; at < walk.end; at += walk.step)                                    \
        _Pragma("GCC unroll 16") for (size_t i = 0; i < (size_t)LINES * LINE; i += sizeof(Vector)) \
        {                                                                                          \
            volatile Vector *const one = (void *)(at + (i / LINE * walk.gap) + (i % LINE));        \
            action;                                                                                \
        }
#define PASSES(name, bytes)                                                                        \
    static void name(const Walk *walks, long passes)                                               \
    {                                                                                              \
        typedef float __attribute__((vector_size(bytes), may_alias)) Vector;                       \
        for (; passes > 0; passes--)                                                               \
            _Pragma("GCC unroll 3") for (int w = 0; w < OPERANDS; w++)                             \
            {                                                                                      \
                const Walk walk = walks[w];                                                        \
                if (walk.written) EACH_VECTOR(*one = *one)                                         \
                else EACH_VECTOR((void)*one)                                                       \
            }                                                                                      \
    }

PASSES(passes_16, 16)
#ifdef __x86_64__
__attribute__((target("avx"))) PASSES(passes_32, 32)
__attribute__((target("avx512f"))) PASSES(passes_64, 64)
#endif

static size_t steps_in(const Matrix *x) { return (((x->used + LINE - 1) / LINE) + LINES - 1) / LINES; }
/* clang-format on */

static Walk walk_of(const Matrix *x, bool apart)
{
    const size_t steps = steps_in(x), step = apart ? LINE : LINES * LINE;
    return (Walk){x->data, x->data + (steps * step), step, apart ? steps * LINE : LINE, x->written};
}

double bandwidth_bytes(const Case *c)
{
    const Operands o = operands_of(c);
    return (double)(o.a.used + o.b.used + o.c.used);
}

double bandwidth_rate(const Case *c, bool apart, double seconds)
{
    void (*run)(const Walk *, long) = passes_16;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx")) run = passes_32;
    if (__builtin_cpu_supports("avx512f")) run = passes_64;
#endif
    const Operands o = operands_of(c);
    const Walk walks[OPERANDS] = {walk_of(&o.a, apart), walk_of(&o.b, apart), walk_of(&o.c, apart)};
    const double bytes =
        (double)((steps_in(&o.a) + steps_in(&o.b) + steps_in(&o.c)) * LINES * LINE);
    run(walks, 1); /* warms the caches */
    for (long passes = 1;; passes *= 2) {
        const double start = seconds_now();
        run(walks, passes);
        const double elapsed = seconds_now() - start;
        if (elapsed > seconds / 2) return bytes * (double)passes / elapsed * 1e-9;
    }
}
