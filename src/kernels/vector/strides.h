/* The loop over two strided vectors, an element at a time. Four elements share each step of a
 * pointer: a step for each would allow only one element a cycle. */
#pragma once
#include <stddef.h>

#include "base/scalar.h"

INLINE scalar *bytes_on(const scalar *p, ptrdiff_t bytes)
{
    return (scalar *)(void *)((char *)p + bytes);
}

/* Runs `statement` on n pairs of elements in order, which it sees at x_i and y_i. It changes the
 * variables n, x and y. Hiding the pointers keeps GCC from making a chain of single steps again. */
#define EACH_STRIDED(n, x, incx, y, incy, statement)                                               \
    do {                                                                                           \
        ptrdiff_t dx_ = (incx) * (ptrdiff_t)sizeof(scalar),                                        \
                  dy_ = (incy) * (ptrdiff_t)sizeof(scalar);                                        \
        __asm__("" : "+r"(dx_), "+r"(dy_));                                                        \
        ROLLED                                                                                     \
        for (; (n) >= 4; (n) -= 4, (x) = bytes_on(x, 4 * dx_), (y) = bytes_on(y, 4 * dy_)) {       \
            OPAQUE(n);                                                                             \
            UNROLLED                                                                               \
            for (int u_ = 0; u_ < 4; u_++) {                                                       \
                scalar *const x_i = bytes_on(x, u_ * dx_), *const y_i = bytes_on(y, u_ * dy_);     \
                statement;                                                                         \
                __asm__("" : "+r"(x), "+r"(y));                                                    \
            }                                                                                      \
        }                                                                                          \
        ROLLED                                                                                     \
        for (; (n) > 0; (n)--, (x) = bytes_on(x, dx_), (y) = bytes_on(y, dy_)) {                   \
            scalar *const x_i = (scalar *)(x), *const y_i = (y);                                   \
            statement;                                                                             \
        }                                                                                          \
    } while (0)
