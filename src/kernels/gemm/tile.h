/* The micro-kernels of the instruction set and type being compiled. A tile is at most MR x NR, here
 * TILE_ROWS x TILE_COLUMNS, with vectors down the rows of C. Sizes and strides count elements. */
#pragma once
#include "kernels/gemm/plan.h"
#include "kernels/gemm/prefetch.h"
#include "simd/arithmetic.h"

/* The largest tile fills the registers beside one depth step of A and of B. SSE2 has no
 * broadcasting load, and each shuffle takes a multiplication's place, so its tile is narrow. */
#define TILE_VECTORS (REGISTERS == 16 && HAS_FMA ? 2 : 4)
#if REGISTERS == 16 && !HAS_FMA
#define TILE_COLUMNS (IS_COMPLEX ? 1 : 2)
#else
#define TILE_COLUMNS (IS_COMPLEX ? 3 : HAS_LANE_FMA ? 5 : 6)
#endif

#define SIZE ((ptrdiff_t)sizeof(scalar))
#define VECTOR_ROWS ((ptrdiff_t)WIDTH)
#define TILE_ROWS (TILE_VECTORS * VECTOR_ROWS)
enum { MOST_COLUMNS = MOST_SUM_COLUMNS / REALS };

/* Real tiles that transpose A as they go hold up to 8 floats or 4 doubles down, or one vector. */
#define TRANSPOSING_VECTORS (IS_COMPLEX ? 0 : HAS_LANE_FMA ? 2 : 1)
#define TRANSPOSING_ROWS (TRANSPOSING_VECTORS * VECTOR_ROWS)

/* Kinds of tile, by their rows. Kind v, from 1 to TILE_VECTORS, has v vectors, and the last one
 * overlaps its neighbour to end at the last row: an edge needs no mask and no copy. */
enum {
    KIND_PART = 0,        /* fewer rows than a vector */
    KIND_FULL = 5,        /* exactly TILE_ROWS */
    KIND_STREAMING = 6,   /* the same, of an A that comes straight from memory */
    KIND_SHALLOW = 7,     /* the same, only down, and less deep than SHALLOW */
    KIND_TRANSPOSING = 8, /* plus a kind up to TRANSPOSING_VECTORS: A has step 1, not stride 1 */
    KINDS = 11
};

/* With fewer depth steps, starting a full tile takes a large part of its time. */
enum { SHALLOW = 8 * TILE_VECTORS };

/* Alpha or beta. */
struct factor {
    struct multiplier by;
    bool is_complex, is_zero, is_one;
};

/* What tiles are told beyond a struct gemm. A whole real product needs none of it. */
struct sweep {
    /* A tile of few sums would wait on each, so it keeps several sets and adds them up. That is not
     * allowed where threads could cut C into other tiles. */
    bool in_order;
    bool fetch_c; /* prefetch the tile of C that is `c_ahead` rows down */
    ptrdiff_t c_ahead;
    ptrdiff_t a_hop; /* from one panel of A to the next, in a sweep down */
    /* Where a streaming tile starts to prefetch, and the bytes by which that moves with each depth
     * step and with each tile. */
    const char *ahead;
    ptrdiff_t pace, skip;
    unsigned streams; /* the schedule's `prefetch`, for dot products */
    struct prefetch prefetch;
    /* For complex types alone: real scalars cost no more to take from the struct gemm. */
    real sign; /* of B's imaginary parts in the sums */
    struct factor alpha, beta;
};

/* Small enough to travel in one register. */
struct extent {
    int32_t rows, columns;
};

/* Multiplies a tile after another, and returns the path. The depth, strides and scalars are g's. A
 * sweep goes across any columns of up to TILE_ROWS rows, or down a multiple of those in the columns
 * of one tile. */
typedef unsigned tile_fn(const struct gemm *g, const scalar *a, const scalar *b, scalar *c,
                         struct extent extent, struct sweep *s);

extern INTERNAL tile_fn *const VARIANT(mopa_tiles)[KINDS][MOST_COLUMNS];

INLINE ptrdiff_t vectors_for(ptrdiff_t rows)
{
    return (ptrdiff_t)((size_t)(rows + VECTOR_ROWS - 1) / VECTOR_ROWS);
}

/* A tile with fewer rows has registers for more columns. */
INLINE ptrdiff_t columns_for(ptrdiff_t rows)
{
    enum { SUMS = TILE_VECTORS * TILE_COLUMNS };
    rows = min(rows, TILE_ROWS);
    return min(MOST_COLUMNS, rows <= VECTOR_ROWS       ? SUMS
                             : rows <= 2 * VECTOR_ROWS ? SUMS / 2
                             : rows <= 3 * VECTOR_ROWS ? SUMS / 3
                                                       : SUMS / 4);
}

/* The next piece of `left`: `most`, unless that would leave a sliver that wastes the registers. */
INLINE ptrdiff_t next_piece(ptrdiff_t left, ptrdiff_t most)
{
    return left <= most ? left : left < 2 * most ? (left + 1) >> 1 : most;
}

/* The same for rows. The last strip gets a whole vector, since part of one is slow to move. */
INLINE ptrdiff_t next_rows(ptrdiff_t left)
{
    if (left <= TILE_ROWS) return left;
    return min(next_piece(vectors_for(left), TILE_VECTORS) * VECTOR_ROWS, left - VECTOR_ROWS);
}

/* `family` is 0 or KIND_TRANSPOSING. A full tile has the fastest loops and can do all that a sweep
 * asks, but takes longer to start than one that is `light`. */
INLINE tile_fn *first_tile(ptrdiff_t family, ptrdiff_t rows, ptrdiff_t n, bool light)
{
    const ptrdiff_t columns = n <= TILE_COLUMNS ? n : next_piece(n, columns_for(rows));
#if SEGMENTS > 2 && defined(NARROWER) && !IS_COMPLEX
    /* In the narrower variant, half a vector needs no mask, and half the loads to transpose. */
    extern INTERNAL tile_fn *const NARROWER(mopa_tiles)[KINDS][MOST_COLUMNS];
    if (rows == VECTOR_ROWS / 2 || (family && rows < VECTOR_ROWS / 2))
        return NARROWER(mopa_tiles)[family + (rows == VECTOR_ROWS / 2)][columns - 1];
#endif
    const ptrdiff_t kind = rows < VECTOR_ROWS            ? KIND_PART
                           : rows >= TILE_ROWS && !light ? KIND_FULL
                                                         : vectors_for(rows);
    return VARIANT(mopa_tiles)[family + kind][columns - 1];
}

INLINE struct extent extent_of(ptrdiff_t rows, ptrdiff_t columns)
{
    return (struct extent){(int32_t)rows, (int32_t)columns};
}

INLINE bool is_light(const struct gemm *g, const struct sweep *s)
{
    return !s && g->k <= BURST_STEPS;
}

INLINE void run_tiles(const struct gemm *g, const scalar *a, const scalar *b, scalar *c,
                      ptrdiff_t rows, ptrdiff_t n, struct sweep *s)
{
    first_tile(0, rows, n, is_light(g, s))(g, a, b, c, extent_of(rows, n), s);
}
