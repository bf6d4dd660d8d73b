/* What OpenBLAS adds to the BLAS, under both its names. i?amin is in level1.c. */
#include <sys/resource.h>
#include <unistd.h>

#include "matrix.h"

typedef const int *integer;
void FORTRAN(omatcopy)(const char *order, const char *trans, integer rows, integer columns,
                       const scalar *alpha, const scalar *a, integer lda, scalar *b, integer ldb);
void FORTRAN(imatcopy)(const char *order, const char *trans, integer rows, integer columns,
                       const scalar *alpha, scalar *a, integer lda, integer ldb);
void FORTRAN(geadd)(integer m, integer n, const scalar *alpha, const scalar *a, integer lda,
                    const scalar *beta, scalar *c, integer ldc);
int BY_TYPE(isamin_, idamin_, icamin_, izamin_)(integer n, const scalar *x, integer incx);

static CBLAS_LAYOUT any_layout(void) { return between(0, 1) ? CblasRowMajor : CblasColMajor; }
static int any_size(void) { return between(1, between(0, 2) ? 12 : 80); }
static int rounds(void) { return emulated() ? 40 : 300; }

/* Each element of A's model and B's is reached through its own leading dimension. */
static void check_copy(bool in_place, int rows, int columns, bool fortran)
{
    const CBLAS_LAYOUT layout = any_layout();
    const CBLAS_TRANSPOSE trans = (CBLAS_TRANSPOSE)between(CblasNoTrans, CblasConjNoTrans);
    const int m = is_upright(trans) ? rows : columns, n = rows + columns - m;
    const struct matrix a = new_matrix(GENERAL, FULL, layout, rows, columns);
    const struct matrix b = new_matrix(GENERAL, FULL, layout, m, n);
    const scalar alpha = multiplier();
    const char *order = layout == CblasRowMajor ? "r" : "C",
               *letter = &"NtCr"[trans - CblasNoTrans];
    const struct vector result =
        new_vector((int)max(in_place ? a.cells.size : 0, b.cells.size), 1, poison);
    if (in_place) {
        memcpy(result.model, a.cells.model, (size_t)a.cells.size * sizeof(scalar));
        publish(result);
    }
    scalar *to = result.data;
    if (alpha == 0) *(in_place ? to : a.cells.data) = poison();
    guarded_freeze(a.cells.data);
    if (in_place && fortran)
        FORTRAN(imatcopy)(order, letter, &rows, &columns, &alpha, to, &a.ld, &b.ld);
    else if (in_place)
        CBLAS(imatcopy)(layout, trans, rows, columns, ARG(alpha), to, a.ld, b.ld);
    else if (fortran)
        FORTRAN(omatcopy)(order, letter, &rows, &columns, &alpha, a.cells.data, &a.ld, to, &b.ld);
    else
        CBLAS(omatcopy)(layout, trans, rows, columns, ARG(alpha), a.cells.data, a.ld, to, b.ld);
    /* Where only A had an element, anything may be left. */
    for (int i = 0; in_place && i < rows * columns; i++) {
        const ptrdiff_t offset = cell(&a, i % rows, i / rows) - a.cells.model;
        result.model[offset] = to[offset];
    }
    for (int i = 0; i < m * n; i++)
        result.model[cell(&b, i % m, i / m) - b.cells.model] =
            times(alpha, element(&a, trans, i % m, i / m));
    verify(result, in_place ? "imatcopy" : "omatcopy");
    release(result);
    release(a.cells);
    release(b.cells);
}

START_TEST(copies)
{
    clear_flags();
    for (int i = 0; i < rounds(); i++) {
        const int rows = any_size();
        check_copy(_i, rows, i % 3 ? any_size() : rows, i % 2);
    }
}
END_TEST

/* Rows of the result that share a set of the cache are taken fewer at a time. */
START_TEST(a_transpose_to_a_leading_dimension_of_1024)
{
    enum { M = 21, N = 530, LDB = 1024 };
    const scalar one = 1;
    const struct vector a = new_vector(M * N, 1, whole),
                        b = new_vector((M - 1) * LDB + N, 1, poison);
    clear_flags();
    CBLAS(omatcopy)(CblasColMajor, CblasTrans, M, N, ARG(one), a.data, M, b.data, LDB);
    for (int i = 0; i < M * N; i++) b.model[i / M + i % M * LDB] = a.model[i];
    verify(b, "omatcopy");
    release(a);
    release(b);
}
END_TEST

START_TEST(a_plain_transpose_keeps_infinities_apart)
{
    enum { N = 20 };
    const scalar one = 1, odd = make_scalar((real)INFINITY, 2);
    scalar a[N * N], b[N * N];
    for (int i = 0; i < N * N; i++) a[i] = odd;
    for (int trans = CblasNoTrans; trans <= CblasConjNoTrans; trans++) {
        clear_flags();
        CBLAS(omatcopy)(CblasColMajor, (CBLAS_TRANSPOSE)trans, N, N, ARG(one), a, N, b, N);
        ck_assert(b[N + 3] == conjugated_if(trans >= CblasConjTrans, odd) && !raised_flags());
    }
}
END_TEST

/* The limit is Linux's own, which neither QEMU nor the sanitizers can live under. */
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
START_TEST(a_transpose_in_place_needs_no_memory)
{
    enum { M = 301, N = 200, PADDING = -7 };
    const int lda = M + 3 * (_i % 2), ldb = N + 50 * (_i / 2), size = 310 * 250;
    const scalar alpha = 2;
    scalar *a = malloc(sizeof(scalar) * size);
    expect(a, "no memory");
    for (int i = 0; i < size; i++) a[i] = (real)(i % lda < M && i / lda < N ? i : PADDING);
    CBLAS(scal)(1, ARG(alpha), &(scalar){1}, 1);
    struct rlimit limit;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &limit), 0);
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &(struct rlimit){0, limit.rlim_max}), 0);
    void *volatile spare = malloc(sizeof(scalar) * M * N);
    CBLAS(imatcopy)(CblasColMajor, CblasTrans, M, N, ARG(alpha), a, lda, ldb);
    ck_assert_int_eq(setrlimit(RLIMIT_AS, &limit), 0);
    ck_assert_ptr_null(spare);
    for (int i = 0; i < size; i++) {
        const int moved = i / ldb + i % ldb * lda;
        if (i % ldb < N && i / ldb < M)
            expect(a[i] == 2 * (real)moved, "[%d]", i);
        else if (i % lda >= M || i / lda >= N)
            expect(a[i] == PADDING, "the padding at %d", i);
    }
    free(spare);
    free(a);
}
END_TEST

/* The copy is too large for the workspace, and small enough for glibc to take from its heap. */
START_TEST(repeated_transposes_do_not_grow_the_heap)
{
    enum { BYTES = 20 << 20, M = 1280, N = BYTES / M / sizeof(scalar) };
    const scalar one = 1;
    scalar *a = calloc(BYTES, 1);
    expect(a, "no memory");
    const intptr_t start = (intptr_t)sbrk(0);
    for (int i = 0; i < 8; i++) CBLAS(imatcopy)(CblasColMajor, CblasTrans, M, N, ARG(one), a, M, N);
    ck_assert_int_lt((intptr_t)sbrk(0) - start, 3 * (intptr_t)BYTES);
    free(a);
}
END_TEST
#define CAN_LIMIT_MEMORY
#endif

START_TEST(sums_of_matrices)
{
    clear_flags();
    for (int round = 0; round < rounds(); round++) {
        const int m = any_size(), n = any_size();
        const struct matrix a = new_matrix(GENERAL, FULL, any_layout(), m, n);
        const struct matrix c = new_matrix(GENERAL, FULL, a.layout, m, n);
        const scalar alpha = multiplier(), beta = multiplier();
        if (alpha == 0) *a.cells.data = poison();
        if (beta == 0) *c.cells.data = poison();
        if (a.layout == CblasColMajor && round % 2)
            FORTRAN(geadd)(&m, &n, &alpha, a.cells.data, &a.ld, &beta, c.cells.data, &c.ld);
        else
            CBLAS(geadd)(a.layout, m, n, ARG(alpha), a.cells.data, a.ld, ARG(beta), c.cells.data,
                         c.ld);
        for (int i = 0; i < m * n; i++) {
            scalar *sum = cell(&c, i % m, i / m);
            *sum = times(alpha, *cell(&a, i % m, i / m)) + times(beta, *sum);
        }
        verify(c.cells, "geadd");
        release(a.cells);
        release(c.cells);
    }
}
END_TEST

#define REFUSED(position, call)                                                                    \
    do {                                                                                           \
        capture_begin();                                                                           \
        call;                                                                                      \
        ck_assert_ptr_nonnull(strstr(capture_end(), "parameter " #position " of"));                \
        ck_assert(b[0] == 7);                                                                      \
    } while (0)

START_TEST(bad_arguments_are_named_and_change_nothing)
{
    const scalar two = 2, a[6] = {1};
    const int one = 1, three = 3, negative = -1;
    scalar b[6] = {7};
    REFUSED(1, FORTRAN(omatcopy)("N", "N", &one, &one, &two, a, &one, b, &one));
    REFUSED(2, FORTRAN(imatcopy)("C", "X", &one, &one, &two, b, &one, &one));
    REFUSED(3, CBLAS(omatcopy)(CblasColMajor, CblasTrans, -1, 2, ARG(two), a, 3, b, 3));
    REFUSED(4, CBLAS(imatcopy)(CblasRowMajor, CblasTrans, 2, -1, ARG(two), b, 3, 3));
    REFUSED(7, CBLAS(omatcopy)(CblasRowMajor, CblasTrans, 2, 3, ARG(two), a, 2, b, 3));
    REFUSED(9, CBLAS(omatcopy)(CblasColMajor, CblasTrans, 2, 3, ARG(two), a, 2, b, 2));
    REFUSED(8, CBLAS(imatcopy)(CblasRowMajor, CblasNoTrans, 2, 3, ARG(two), b, 3, 2));
    REFUSED(2, FORTRAN(geadd)(&one, &negative, &two, a, &one, &two, b, &one));
    REFUSED(5, FORTRAN(geadd)(&three, &one, &two, a, &one, &two, b, &three));
    REFUSED(9, CBLAS(geadd)(CblasRowMajor, 2, 3, ARG(two), a, 3, ARG(two), b, 2));
}
END_TEST

START_TEST(fortran_counts_the_least_from_one)
{
    const scalar x[] = {3, -1, 1};
    const int n = 3, inc = 1;
    ck_assert_int_eq(BY_TYPE(isamin_, idamin_, icamin_, izamin_)(&n, x, &inc), 2);
}
END_TEST

#if IS_COMPLEX
void FORTRAN(gemm3m)(const char *transa, const char *transb, integer m, integer n, integer k,
                     const scalar *alpha, const scalar *a, integer lda, const scalar *b,
                     integer ldb, const scalar *beta, scalar *c, integer ldc);

START_TEST(dots_return_their_value_and_gemm3m_multiplies)
{
    const scalar x[] = {make_scalar(1, 2), make_scalar(0, -1)}, y[] = {make_scalar(3, 1), 2};
    const scalar alpha = 2, beta = -1;
    const int one = 1, two = 2;
    ck_assert(CBLAS(dotu)(2, x, 1, y, 1) == make_scalar(1, 5));
    ck_assert(CBLAS(dotc)(2, x, 1, y, 1) == make_scalar(5, -3));
    scalar c = 1;
    CBLAS(gemm3m)(CblasRowMajor, CblasNoTrans, CblasTrans, 1, 1, 2, &alpha, x, 2, y, 2, &beta, &c,
                  1);
    ck_assert(c == make_scalar(1, 10));
    FORTRAN(gemm3m)("C", "N", &one, &one, &two, &alpha, x, &two, y, &two, &beta, &c, &one);
    ck_assert(c == make_scalar(9, -16));
}
END_TEST
#endif

void TYPED(extensions)(TCase *tests)
{
    tcase_add_loop_test(tests, copies, 0, 2);
    tcase_add_test(tests, a_transpose_to_a_leading_dimension_of_1024);
    tcase_add_test(tests, a_plain_transpose_keeps_infinities_apart);
#ifdef CAN_LIMIT_MEMORY
    if (!emulated()) tcase_add_loop_test(tests, a_transpose_in_place_needs_no_memory, 0, 4);
    if (!emulated() && sizeof(scalar) == 16)
        tcase_add_test(tests, repeated_transposes_do_not_grow_the_heap);
#endif
    tcase_add_test(tests, sums_of_matrices);
    tcase_add_test(tests, bad_arguments_are_named_and_change_nothing);
    tcase_add_test(tests, fortran_counts_the_least_from_one);
#if IS_COMPLEX
    tcase_add_test(tests, dots_return_their_value_and_gemm3m_multiplies);
#endif
}
