/* Loads and stores of elements. A complex one takes two lanes. Fewer than fill a vector move in one
 * of two ways:
 *
 * - a *part* has any length, and goes under a mask where there are masks;
 * - a *piece* has a length that is a constant power of two. It suits what is written and soon read
 *   again: unlike a masked or overlapping access, it is forwarded from store to load.
 *
 * Spare lanes are zero for sums. Otherwise they repeat a loaded element, and so raise only the
 * floating-point flags that it does. */
#pragma once
#include "base/index.h"
#include "base/scalar.h"
#include "simd/simd.h"

enum { WIDTH = LANES / REALS, SEGMENT_WIDTH = WIDTH / SEGMENTS }; /* in elements */

/* Vectors that a loop over several columns takes from each at a time. */
enum { RUN = HAS_PAIRED_ACCESS ? 2 : 1 };

/* Runs `statement` for each piece of the `left` < WIDTH elements from `i` on. It sees the piece's
 * length as COUNT. */
#define IN_PIECES(left, i, statement)                                                              \
    do {                                                                                           \
        const ptrdiff_t pieces = left;                                                             \
        if (!pieces) break;                                                                        \
        PIECE(8, i, statement)                                                                     \
        PIECE(4, i, statement) PIECE(2, i, statement) PIECE(1, i, statement)                       \
    } while (0)
#define PIECE(size, i, statement)                                                                  \
    if (WIDTH > (size) && pieces & (size)) {                                                       \
        enum { COUNT = (size) };                                                                   \
        statement;                                                                                 \
        (i) += COUNT;                                                                              \
        OPAQUE(i);                                                                                 \
    }

/* Runs the statement on elements `from` to `to` - 1, with `i` the first of `vectors` vectors of
 * `count` elements. Those are constants, but for the count of a last, partial vector. */
#define EACH_GROUP(group, from, to, ...)                                                           \
    do {                                                                                           \
        ptrdiff_t i = (from);                                                                      \
        const size_t length_ = (size_t)((to) - i), each_ = (size_t)(group) * WIDTH;                \
        ROLLED                                                                                     \
        for (size_t turns_ = length_ / each_; turns_; turns_--, i += each_) {                      \
            enum { vectors = (group), count = WIDTH };                                             \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        ROLLED                                                                                     \
        for (size_t turns_ = length_ % each_ / WIDTH; turns_; turns_--, i += WIDTH) {              \
            enum { vectors = 1, count = WIDTH };                                                   \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        if (length_ % WIDTH) {                                                                     \
            enum { vectors = 1 };                                                                  \
            const ptrdiff_t count = (ptrdiff_t)(length_ % WIDTH);                                  \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

/* Eight bytes move as one double, whatever they hold. */
typedef double doubles __attribute__((vector_size(VECTOR_BYTES)));
#if SEGMENTS == 1
#define EACH_DOUBLE(F) LANES_2(F, 0)
#elif SEGMENTS == 2
#define EACH_DOUBLE(F) LANES_4(F, 0)
#else
#define EACH_DOUBLE(F) LANES_8(F, 0)
#endif

INLINE double eight_bytes(const scalar *p)
{
    double bytes;
    __builtin_memcpy(&bytes, (const char *)p, sizeof bytes);
    return bytes;
}

/* Complex arithmetic uses a vector twice. */
INLINE vec load_vector(const scalar *p)
{
    const vec v = vec_load((const real *)p);
    return IS_COMPLEX && SEGMENTS > 1 ? vec_pin(v) : v;
}

/* A piece, repeated across the vector. */
INLINE vec load_repeated(const scalar *p, ptrdiff_t count)
{
    const ptrdiff_t reals = count * REALS;
    if (count >= WIDTH) return load_vector(p);
    if (reals == 1) {
        const vec v = vec_splat(*(const real *)p);
        return SEGMENTS > 1 ? vec_pin(v) : v;
    }
#define THE_BYTES(i) eight_bytes(p)
    if (reals < SEGMENT_LANES) return (vec)(doubles){EACH_DOUBLE(THE_BYTES)};
    if (reals == SEGMENT_LANES) return vec_repeat_segment((const real *)p);
#if USES_AVX && SEGMENTS == 4
    return vec_repeat_half((const real *)p);
#else
#define REPEATED(i) ((const real *)p)[(i) % reals]
    return (vec){EACH_LANE(REPEATED)};
#endif
}

/* A piece, then zeros. */
INLINE vec load_once(const scalar *p, ptrdiff_t count)
{
    const ptrdiff_t reals = count * REALS;
    if (count >= WIDTH) return load_vector(p);
    if (reals == 1) return (vec){*(const real *)p};
    if (reals < SEGMENT_LANES) return (vec)(doubles){eight_bytes(p)};
    return vec_load_padded((const real *)p, vec_part_of(reals));
}

INLINE void store_piece(scalar *p, vec v, ptrdiff_t count)
{
    if (count >= WIDTH) {
        vec_store((real *)p, v);
        return;
    }
    v = vec_pin(v);
    if (count * REALS == 1)
        *(real *)p = v[0];
    else
        __builtin_memcpy(p, &v, (size_t)count * sizeof(scalar));
}

INLINE scalar first_element(vec v)
{
    v = vec_pin(v);
    return make_scalar(v[0], v[1]);
}

/* The addresses of WIDTH elements, `step` apart, from few registers. */
INLINE void spread_out(const scalar *at[WIDTH], const scalar *p, ptrdiff_t step)
{
    ptrdiff_t one = step * (ptrdiff_t)sizeof(scalar), three = 3 * one;
    OPAQUE(one);
    OPAQUE(three);
    const char *base = (const char *)p;
    UNROLLED
    for (ptrdiff_t i = 0; i < WIDTH; i++) {
        if (i % 4 == 0 && i) base += 4 * one;
        if (i % 4 == 0) OPAQUE(base);
        at[i] = (const scalar *)(const void *)(base + (i % 4 == 3 ? three : i % 4 * one));
    }
}

INLINE vec gather(const scalar *p, ptrdiff_t step)
{
    const scalar *at[LANES] = {0};
    spread_out(at, p, step);
#define GATHERED(i) real_part(*at[i])
#define GATHERED_PAIR(i) eight_bytes(at[i])
    if (!IS_COMPLEX) return (vec){EACH_LANE(GATHERED)};
    if (!IS_DOUBLE) return (vec)(doubles){EACH_DOUBLE(GATHERED_PAIR)};
    const real *from[SEGMENTS];
    UNROLLED
    for (ptrdiff_t s = 0; s < SEGMENTS; s++) from[s] = (const real *)at[s];
    return vec_load_segments(from);
}

/* A whole vector or a part, then zeros. */
INLINE vec load_padded(const scalar *p, ptrdiff_t count)
{
    if (count == WIDTH) return load_vector(p);
    return vec_load_padded((const real *)p, vec_part_of(count * REALS));
}

/* The same, but spare lanes repeat an element. */
INLINE vec load_part(const scalar *p, ptrdiff_t count)
{
#define ELEMENT_OF_LANE(i) ((i) / REALS)
    if (count == WIDTH) return vec_load((const real *)p);
    if (!IS_COMPLEX) return vec_load_part((const real *)p, vec_part_of(count));
    const vec last = load_repeated(p + count - 1, 1);
    if (WIDTH <= 2) return vec_pin(last);
    return vec_select((vec_mask){EACH_LANE(ELEMENT_OF_LANE)} < (int)count, load_padded(p, count),
                      last);
}

INLINE void store_part(scalar *p, vec v, ptrdiff_t count)
{
    if (count == WIDTH)
        vec_store((real *)p, v);
    else
        vec_store_part((real *)p, v, vec_part_of(count * REALS));
}

/* Tells the compiler that a count is that of a partial vector. */
INLINE ptrdiff_t partial(ptrdiff_t count)
{
    if (count >= WIDTH) __builtin_unreachable();
    return count;
}

/* How many of the n elements at p to take first, so that later vectors do not straddle cache lines,
 * which halves the rate of wide loads. Short runs and 16-byte vectors gain nothing. */
INLINE ptrdiff_t head_of(const scalar *p, ptrdiff_t n)
{
    if (SEGMENTS == 1 || n < (ptrdiff_t)16 * WIDTH) return 0;
    return (ptrdiff_t)(-(uintptr_t)p % VECTOR_BYTES / sizeof(scalar));
}
