/* How a product was computed. Kernels return a set of these, for MOPA_VERBOSE. */
#pragma once

enum path {
    PATH_SCALE = 1 << 0,  /* no product to add: C was only scaled */
    PATH_TINY = 1 << 1,   /* the whole result in SIMD registers */
    PATH_DIRECT = 1 << 2, /* one block, without a plan */
    PATH_BLOCKED = 1 << 3,
    PATH_DOT = 1 << 4,     /* dot-product tiles */
    PATH_FLIPPED = 1 << 5, /* computed as the transposed product */
    PATH_SHARED = 1 << 6,  /* threads shared the packed B */
    PATH_BATCH = 1 << 7,
    PATH_NO_MEMORY = 1 << 8,
    PATH_A_IN_PLACE = 1 << 9,
    PATH_A_PACKED = 1 << 10,
    PATH_B_IN_PLACE = 1 << 11,
    PATH_B_PACKED = 1 << 12,
    PATH_PREPACKED = 1 << 13,
    PATH_STREAMING = 1 << 14, /* ran on the SME unit; the rest say how */
    PATH_GRID_SQUARE = 1 << 15,
    PATH_GRID_TALL = 1 << 16,
    PATH_GRID_WIDE = 1 << 17,
    PATH_DEPTH_SPLIT = 1 << 18,
    PATH_LEAF = 1 << 19, /* trsm or trmm took a triangle whole */
    PATH_PANEL = 1 << 20,
    PATH_AHEAD = 1 << 21,
    PATH_NEXT_FETCHED = 1 << 22, /* a block prefetched the next while it computed */
    PATH_PACK_IN_LOOP = 1 << 23,
    PATH_ONE_PACKING = 1 << 24, /* the same panels served as A and as B */
    PATH_PREFETCH = 1 << 25,    /* SIMD tiles prefetched an operand */
    PATH_ONE_ROW = 1 << 26,     /* a narrow format's kernel for a single column of C */
    PATH_SLICED = 1 << 27,      /* a layer's slices of the depth were added in double */
};
