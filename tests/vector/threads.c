/* Results have the same bits at any thread count and any alignment. */
#include "mopa.h"
#include "typed.h"

enum { M = 1035, N = 43, LD = 1040, CELLS = LD * N, ORDER = 200, SHIFTS = 16 };
enum {
    GEMV_N,
    GEMV_T,
    GEMV_STRIDED,
    GEMV_WIDE,
    GEMV_TALL,
    GEMV_THIN,
    GEMV_LOW,
    DOT,
    STRIDED_DOT,
    AXPY,
    GER,
    SHORT_DOT,
    TRSV,
    SYMV,
    GBMV,
    TPMV,
    ROUTINES
};

static void call(int routine, scalar *a, const scalar *x, scalar *y)
{
    const scalar alpha = make_scalar((real)0.7, (real)-0.3),
                 beta = make_scalar((real)1.3, (real)0.1);
    const CBLAS_LAYOUT layout = CblasColMajor;
    switch (routine) {
    case GEMV_N:
        CBLAS(gemv)(layout, CblasNoTrans, M, N, ARG(alpha), a, LD, x, 1, ARG(beta), y, 1);
        break;
    case GEMV_T:
        CBLAS(gemv)(layout, CblasConjTrans, M, N - 3, ARG(alpha), a, LD, x, 1, ARG(beta), y, 1);
        break;
    case GEMV_STRIDED:
        CBLAS(gemv)(layout, CblasNoTrans, M, N, ARG(alpha), a, LD, x, -2, ARG(beta), y, 3);
        break;
    case GEMV_WIDE:
        CBLAS(gemv)(layout, CblasNoTrans, 120, 340, ARG(alpha), a, 128, x, 1, ARG(beta), y, 1);
        break;
    case GEMV_TALL:
        CBLAS(gemv)(layout, CblasTrans, 4 * LD, 10, ARG(alpha), a, 4 * LD, x, 1, ARG(beta), y, 1);
        break;
    case GEMV_THIN:
        CBLAS(gemv)(layout, CblasNoTrans, 3 * M, 7, ARG(alpha), a, 4 * LD, x, 1, ARG(beta), y, 1);
        break;
    case GEMV_LOW:
        CBLAS(gemv)(layout, CblasConjTrans, 3, 3 * M, ARG(alpha), a, 3, x, 1, ARG(beta), y, 1);
        break;
    case STRIDED_DOT: *y = call_dot(CELLS / 2, a, 2, false, x, -1); break;
    case GBMV:
        CBLAS(gbmv)(layout, CblasTrans, M, M, 30, 9, ARG(alpha), a, 40, x, 1, ARG(beta), y, 1);
        break;
    case TPMV: CBLAS(tpmv)(layout, CblasLower, CblasNoTrans, CblasNonUnit, ORDER, a, y, 1); break;
    case DOT: *y = call_dot(CELLS - 5, a, 1, true, x, 1); break;
    case AXPY: CBLAS(axpy)(CELLS - 5, ARG(alpha), x, 1, a, 1); break;
    case GER: CBLAS(EITHER(ger, gerc))(layout, M, N, ARG(alpha), x, 1, y, 1, a, LD); break;
    case SHORT_DOT:
        for (int n = 250; n < 320; n++) y[n] = call_dot(n, a, 1, false, x, 1);
        break;
    case TRSV: CBLAS(trsv)(layout, CblasLower, CblasTrans, CblasUnit, ORDER, a, ORDER, y, 1); break;
    default:
        CBLAS(EITHER(symv, hemv))(layout, CblasUpper, ORDER, ARG(alpha), a, ORDER, x, 1, ARG(beta),
                                  y, 1);
    }
}

START_TEST(same_bits)
{
    /* A, x and y lie one after the other, and all move by one real at a time. */
    enum { X = CELLS, Y = 2 * CELLS, ALL = Y + 3 * M };
    static scalar input[ALL], first[ALL];
    static real work[ALL * REALS + SHIFTS];
    ck_assert_int_eq(setenv("MOPA_TUNE", "vector_task=1024", 1), 0);
    ck_assert_int_eq(setenv("MOPA_VERBOSE", "1", 1), 0);
    for (int i = 0; i < ALL; i++) input[i] = fraction();
    for (int shift = 0; shift < (emulated() ? 3 : SHIFTS); shift++) {
        const int threads = 1 + shift % 5;
        scalar *copy = (scalar *)(work + shift);
        memcpy(copy, input, sizeof input);
        mopa_set_num_threads(threads);
        capture_begin();
        call(_i, copy, copy + X, copy + Y);
        const char *log = capture_end();
        if (_i < GER && threads <= 3)
            ck_assert_msg(log_has_field(log, (const char *[]){"threads=1", "threads=2",
                                                              "threads=3"}[threads - 1]),
                          "%s", log);
        if (_i == GEMV_WIDE || _i == GEMV_TALL) assert_path(log, "depth-split");
        if (shift == 0) memcpy(first, copy, sizeof first);
        for (int i = 0; i < ALL; i++)
            expect(copy[i] == first[i], "[%d] differs on %d threads, shifted by %d", i, threads,
                   shift);
    }
}
END_TEST

START_TEST(pieces_add_up)
{
    enum { LENGTH = 20001 };
    ck_assert_int_eq(setenv("MOPA_TUNE", "vector_task=1024", 1), 0);
    mopa_set_num_threads(3);
    const struct vector x = new_vector(LENGTH, 1, whole), y = new_vector(LENGTH, 1, whole);
    const scalar alpha = 2;
    scalar sum = 0;
    for (int i = 0; i < LENGTH; i++) sum += times(conjugated(x.model[i]), y.model[i]);
    ck_assert(call_dot(LENGTH, x.data, 1, true, y.data, 1) == sum);
    CBLAS(axpy)(LENGTH, ARG(alpha), x.data, 1, y.data, 1);
    for (int i = 0; i < LENGTH; i++) y.model[i] += times(alpha, x.model[i]);
    verify(y, "axpy");
    release(x);
    release(y);
}
END_TEST

/* A is x x^H, and the triangle that is not stored holds ones. */
START_TEST(strips_of_a_symmetric_matrix_add_up)
{
    enum { SIDE = 531 };
    static scalar a[SIDE * SIDE];
    const bool upper = _i % 2;
    ck_assert_int_eq(setenv("MOPA_TUNE", "vector_task=1024", 1), 0);
    mopa_set_num_threads(3);
    const struct vector x = new_vector(SIDE, 1, whole),
                        y = new_vector(SIDE, _i < 2 ? 1 : -2, whole);
    const scalar alpha = 2, beta = -1;
    for (int i = 0; i < SIDE; i++) {
        *at(y, i) = -*at(y, i);
        for (int j = 0; j < SIDE; j++) {
            const scalar element = times(x.model[i], conjugated(x.model[j]));
            a[i + j * SIDE] = i == j || (i < j) == upper ? element : 1;
            *at(y, i) += 2 * times(element, x.model[j]);
        }
    }
    CBLAS(EITHER(symv, hemv))(CblasColMajor, upper ? CblasUpper : CblasLower, SIDE, ARG(alpha), a,
                              SIDE, x.data, 1, ARG(beta), y.data, _i < 2 ? 1 : -2);
    verify(y, "symv");
    release(x);
    release(y);
}
END_TEST

void TYPED(threads)(TCase *tests)
{
    tcase_set_tags(tests, "threads");
    tcase_add_loop_test(tests, same_bits, 0, ROUTINES);
    tcase_add_test(tests, pieces_add_up);
    tcase_add_loop_test(tests, strips_of_a_symmetric_matrix_add_up, 0, emulated() ? 2 : 4);
}
