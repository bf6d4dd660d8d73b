/* The names and integer width of the entry points, and how they report a bad argument. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"
#include "mopa/cblas.h"

/* Fortran's names have no header. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* In a file compiled per type, CBLAS(gemm) is cblas_sgemm and FORTRAN(gemm) is sgemm_. */
#define CBLAS_NAME(name) MOPA_SYMBOL(PASTE(cblas_, name))
#define FORTRAN_NAME(name) MOPA_SYMBOL(PASTE(name, _))
#define CBLAS(name) CBLAS_NAME(PASTE(LETTER, name))
#define FORTRAN(name) FORTRAN_NAME(PASTE(LETTER, name))

/* "sgemm" */
#define ROUTINE(name) QUOTE(PASTE(LETTER, name))

MOPA_API void FORTRAN_NAME(xerbla)(const char *routine, const CBLAS_INT *position, size_t length);

/* Calls xerbla_ or cblas_xerbla. `position` counts from 1 in the list that the caller wrote. */
__attribute__((cold)) void MOPA_SYMBOL(mopa_report_argument)(const char *routine, bool fortran,
                                                             CBLAS_INT position);

/* Fortran passes every argument by address. Its hidden string lengths are never read, so callers
 * may omit them. */
typedef const CBLAS_INT *integer;
typedef const char *letter;

/* Option letters as CBLAS values, in either case; 0, which is no such value, for any other. */
INLINE CBLAS_TRANSPOSE transpose_from(letter option)
{
    const int c = *option | 0x20;
    return c == 'n'   ? CblasNoTrans
           : c == 't' ? CblasTrans
           : c == 'c' ? CblasConjTrans
           : c == 'r' ? CblasConjNoTrans
                      : 0;
}

INLINE CBLAS_UPLO uplo_from(letter option)
{
    const int c = *option | 0x20;
    return c == 'u' ? CblasUpper : c == 'l' ? CblasLower : 0;
}

INLINE CBLAS_DIAG diag_from(letter option)
{
    const int c = *option | 0x20;
    return c == 'n' ? CblasNonUnit : c == 'u' ? CblasUnit : 0;
}

INLINE CBLAS_SIDE side_from(letter option)
{
    const int c = *option | 0x20;
    return c == 'l' ? CblasLeft : c == 'r' ? CblasRight : 0;
}

INLINE bool is_layout(CBLAS_LAYOUT x) { return x == CblasRowMajor || x == CblasColMajor; }
INLINE bool is_transpose(CBLAS_TRANSPOSE x) { return x >= CblasNoTrans && x <= CblasConjTrans; }
/* The same or CblasConjNoTrans, for routines that take it. */
INLINE bool is_operation(CBLAS_TRANSPOSE x) { return x >= CblasNoTrans && x <= CblasConjNoTrans; }
INLINE bool transposes(CBLAS_TRANSPOSE x) { return x == CblasTrans || x == CblasConjTrans; }
INLINE bool conjugates(CBLAS_TRANSPOSE x) { return x >= CblasConjTrans; }
INLINE bool is_uplo(CBLAS_UPLO x) { return x == CblasUpper || x == CblasLower; }
INLINE bool is_diag(CBLAS_DIAG x) { return x == CblasNonUnit || x == CblasUnit; }
INLINE bool is_side(CBLAS_SIDE x) { return x == CblasLeft || x == CblasRight; }

#ifdef LETTER
#include "base/scalar.h"

/* What cblas.h has for an element behind a pointer, and for alpha or beta. */
#if IS_COMPLEX
typedef void cblas_element;
typedef const void *cblas_scalar;
INLINE scalar scalar_from(cblas_scalar x) { return *(const scalar *)x; }
#else
typedef real cblas_element;
typedef real cblas_scalar;
INLINE scalar scalar_from(cblas_scalar x) { return x; }
#endif
#endif

/* Where element 0 is: with a negative increment, the caller's pointer is to the last element. */
INLINE ptrdiff_t origin(ptrdiff_t n, ptrdiff_t inc)
{
    return UNLIKELY(inc < 0) && n > 0 ? (1 - n) * inc : 0;
}
