/* Part of vector.c: kernels that treat each element alone. An element's bits do not depend on its
 * place. */
#pragma once
#include "kernels/vector/strides.h"
#include "kernels/vector/vector.h"
#include "simd/arithmetic.h"

enum mapping { AXPY, AXPBY, SCALE, SCALE_PARTS, SWAP, ROTATE };

struct map {
    struct multiplier alpha, beta; /* ROTATE: the matrix's two rows */
};

enum { MAPPED = 4 }; /* vectors to a step */

INLINE bool reads_y(enum mapping mapping) { return mapping != SCALE && mapping != SCALE_PARTS; }

/* Returns the new y, and changes x if the mapping does. */
INLINE vec mapped(enum mapping mapping, const struct map *map, vec *xs, vec y)
{
    vec x = *xs;
    switch (mapping) {
    case AXPY: return multiply_add(x, map->alpha, y);
    case AXPBY: return multiply_add(x, map->alpha, multiplied(y, map->beta));
    case SCALE: return multiplied(x, map->alpha);
    case SCALE_PARTS: return x * map->alpha.direct;
    case SWAP: *xs = y; return x;
    default:
        if (SEGMENTS > 1) x = vec_pin(x), y = vec_pin(y);
        *xs = vec_fma(x, map->alpha.direct, y * map->alpha.crossed);
        return vec_fma(x, map->beta.direct, y * map->beta.crossed);
    }
}

/* Maps a number of `pieces`, each of `count` elements. All the loads come first, so that NEON can
 * pair them. */
INLINE void map_pieces(enum mapping mapping, const struct map *map, ptrdiff_t pieces,
                       ptrdiff_t count, scalar *x, scalar *y)
{
    vec xs[MAPPED], ys[MAPPED];
    UNROLLED
    for (ptrdiff_t u = 0; u < pieces; u++) {
        xs[u] = load_repeated(x + u * count, count);
        ys[u] = mapped(mapping, map, &xs[u],
                       reads_y(mapping) ? load_repeated(y + u * count, count) : xs[u]);
    }
    UNROLLED
    for (ptrdiff_t u = 0; u < pieces; u++) store_piece(y + u * count, ys[u], count);
    UNROLLED
    for (ptrdiff_t u = 0; u < pieces; u++)
        if (mapping >= SWAP) store_piece(x + u * count, xs[u], count);
}

/* Scalar instructions take a real element a fifth faster than vectors of its copies do. But a
 * rotation's two results share a vector, which halves its arithmetic. */
INLINE void map_one(enum mapping mapping, const struct map *map, scalar *x, scalar *y)
{
    if (IS_COMPLEX || mapping == SWAP) {
        map_pieces(mapping, map, 1, 1, x, y);
    } else if (mapping == ROTATE) {
        const vec both =
            vec_pin(vec_fma(splat(*x), vec_pairs(map->alpha.direct[0], map->beta.direct[0]),
                            splat(*y) * vec_pairs(map->alpha.crossed[0], map->beta.crossed[0])));
        *y = both[1];
        *x = both[0];
    } else if (reads_y(mapping)) {
        const real old = mapping == AXPBY ? real_part(*y) * map->beta.direct[0] : real_part(*y);
        *y = real_multiply_add(real_part(*x), map->alpha.direct[0], old);
    } else {
        *y = *x * map->alpha.direct[0];
    }
}

/* Of complex elements. Through memcpy() alone the compiler would put v on the stack. */
INLINE void scatter(scalar *p, ptrdiff_t step, vec v)
{
    const scalar *at[WIDTH];
    spread_out(at, p, step);
    UNROLLED
    for (ptrdiff_t i = 0; i < WIDTH; i++) {
        const ptrdiff_t s = i / SEGMENT_WIDTH;
        double __attribute__((vector_size(16))) segment = {((doubles)v)[2 * s],
                                                           ((doubles)v)[2 * s + 1]};
        __builtin_memcpy((scalar *)at[i], (scalar *)&segment + i % SEGMENT_WIDTH, sizeof(scalar));
    }
}

/* Only a complex AXPBY has enough arithmetic to repay gathering. With an increment of 0, each
 * element depends on the one before. */
INLINE void map_strided(enum mapping mapping, const struct map *map, ptrdiff_t n, scalar *x,
                        ptrdiff_t incx, scalar *y, ptrdiff_t incy)
{
    if (IS_COMPLEX && SEGMENTS > 1 && mapping == AXPBY && incy) {
        for (; n >= WIDTH; n -= WIDTH, x += WIDTH * incx, y += WIDTH * incy) {
            vec xs = gather(x, incx);
            scatter(y, incy, mapped(mapping, map, &xs, gather(y, incy)));
        }
    }
    EACH_STRIDED(n, x, incx, y, incy, map_one(mapping, map, x_i, y_i));
}

/* Only SWAP and ROTATE write to x. */
INLINE void map_all(enum mapping mapping, const struct map map, ptrdiff_t n, const scalar *from,
                    ptrdiff_t incx, scalar *y, ptrdiff_t incy)
{
    enum { STRIDE = MAPPED * WIDTH };
    scalar *x = (scalar *)from;
    if (UNLIKELY(incx != 1 || incy != 1)) {
        if ((incx & incy) != -1) {
            map_strided(mapping, &map, n, x, incx, y, incy);
            return;
        }
        x -= n - 1, y -= n - 1; /* both run backwards, so the same pairs meet forwards */
    }
    ptrdiff_t i = 0;
    if (n < WIDTH) {
        IN_PIECES(n, i, map_pieces(mapping, &map, 1, COUNT, x + i, y + i));
        return;
    }
    if (n >= STRIDE) {
        IN_PIECES(head_of(y, n), i, map_pieces(mapping, &map, 1, COUNT, x + i, y + i));
        n -= i, x += i, y += i;
        /* No prefetch: it gains axpy a fifth on Zen 5, but costs a quarter on Zen 3. */
        for (; n >= STRIDE; n -= STRIDE, x += STRIDE, y += STRIDE) {
            OPAQUE(n);
            map_pieces(mapping, &map, MAPPED, WIDTH, x, y);
        }
        i = 0;
    }
    if (n & 2 * WIDTH) map_pieces(mapping, &map, 2, WIDTH, x, y), i += 2 * WIDTH;
    OPAQUE(i);
    if (n & WIDTH) map_pieces(mapping, &map, 1, WIDTH, x + i, y + i), i += WIDTH;
    IN_PIECES(n & (WIDTH - 1), i, map_pieces(mapping, &map, 1, COUNT, x + i, y + i));
}

static void axpy(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, bool conjugate,
                 scalar *y, ptrdiff_t incy)
{
    map_all(AXPY, (struct map){.alpha = multiplier_of(received(alpha), conjugate)}, n, x, incx, y,
            incy);
}

static void axpby(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, passed beta,
                  scalar *y, ptrdiff_t incy)
{
    map_all(
        AXPBY,
        (struct map){multiplier_of(received(alpha), false), multiplier_of(received(beta), false)},
        n, x, incx, y, incy);
}

static void scale(ptrdiff_t n, passed alpha, const scalar *x, ptrdiff_t incx, bool conjugate,
                  scalar *y, ptrdiff_t incy)
{
    map_all(SCALE, (struct map){.alpha = multiplier_of(received(alpha), conjugate)}, n, x, incx, y,
            incy);
}

#if IS_COMPLEX
static void scale_parts(ptrdiff_t n, real alpha, const scalar *x, ptrdiff_t incx, bool conjugate,
                        scalar *y, ptrdiff_t incy)
{
    map_all(SCALE_PARTS, (struct map){.alpha = multiplier_of(alpha, conjugate)}, n, x, incx, y,
            incy);
}
#endif

static void swap(ptrdiff_t n, scalar *x, scalar *y)
{
    map_all(SWAP, (struct map){0}, n, x, 1, y, 1);
}

static void rotate(ptrdiff_t n, scalar *x, ptrdiff_t incx, scalar *y, ptrdiff_t incy, real xx,
                   real xy, real yx, real yy)
{
    const struct map rows = {{vec_splat(xx), vec_splat(xy)}, {vec_splat(yx), vec_splat(yy)}};
    map_all(ROTATE, rows, n, x, incx, y, incy);
}
