/* Level 2 against plain loops, with random options. */
#include "matrix.h"
#include "mopa.h"

static int any_increment(void)
{
    return between(0, 2) ? 1 : between(0, 1) ? between(2, 3) : between(-2, -1);
}
static CBLAS_LAYOUT any_layout(void) { return between(0, 1) ? CblasRowMajor : CblasColMajor; }
static CBLAS_TRANSPOSE any_transpose(void)
{
    return (CBLAS_TRANSPOSE)between(CblasNoTrans, CblasConjNoTrans);
}
static int rounds(void) { return emulated() ? 18 : 120; }
static int any_size(void)
{
    return between(1, !between(0, 3) ? 6 : between(0, 2) ? 40 : emulated() ? 80 : 200);
}

static void check_product(enum kind kind, enum storage storage, int m, int n)
{
    const struct matrix a = new_matrix(kind, storage, any_layout(), m, n);
    const CBLAS_TRANSPOSE trans = kind == GENERAL ? any_transpose() : CblasNoTrans;
    const scalar alpha = multiplier(), beta = multiplier(), *cells = a.cells.data;
    const struct vector x = new_vector(is_upright(trans) ? n : m, any_increment(), whole);
    const struct vector y = new_vector(m + n - x.n, any_increment(), beta == 0 ? poison : whole);
    if (alpha == 0) x.data[0] = poison();
    guarded_freeze(cells);
    guarded_freeze(x.data);
#define VECTORS x.data, x.inc, ARG(beta), y.data, y.inc
    if (kind == GENERAL && storage == FULL)
        CBLAS(gemv)(a.layout, trans, m, n, ARG(alpha), cells, a.ld, VECTORS);
    else if (kind == GENERAL)
        CBLAS(gbmv)(a.layout, trans, m, n, a.kl, a.ku, ARG(alpha), cells, a.ld, VECTORS);
    else if (storage == FULL)
        CBLAS(EITHER(symv, hemv))(a.layout, a.uplo, n, ARG(alpha), cells, a.ld, VECTORS);
    else if (storage == BAND)
        CBLAS(EITHER(sbmv, hbmv))(a.layout, a.uplo, n, a.k, ARG(alpha), cells, a.ld, VECTORS);
    else
        CBLAS(EITHER(spmv, hpmv))(a.layout, a.uplo, n, ARG(alpha), cells, VECTORS);
    model_product(&a, trans, alpha, x, beta, y);
    verify(y, "product");
    release(a.cells);
    release(x);
    release(y);
}

START_TEST(general_products)
{
    clear_flags();
    for (int i = 0; i < 3 * rounds(); i++)
        check_product(GENERAL, i % 2 ? FULL : BAND, any_size(), any_size());
}
END_TEST

/* Each height has shuffles of its own. About an eighth of the draws meet them. */
START_TEST(products_with_a_few_rows)
{
    clear_flags();
    for (int i = 0; i < 4 * rounds(); i++) {
        const int few = 2 + i % 8, many = between(16, 50);
        check_product(GENERAL, FULL, i & 8 ? few : many, i & 8 ? many : few);
    }
}
END_TEST

/* Past L1, the buffers for strided vectors, and a block of x; then also as if past every cache, and
 * on threads. */
START_TEST(large_general_products)
{
    if (_i) ck_assert_int_eq(setenv("MOPA_TUNE", "vector_task=1024,vector_cached=0", 1), 0);
    mopa_set_num_threads(3);
    clear_flags();
    for (int i = 0; i < rounds() / 4; i++)
        check_product(GENERAL, FULL, between(1025, 1300), between(1, i % 2 ? 20 : 60));
    for (int i = 0; i < rounds() / 12; i++) {
        check_product(GENERAL, FULL, between(170, 200), between(170, 200));
        check_product(GENERAL, FULL, 2, 33000 / REALS);
        check_product(GENERAL, FULL, 1030, 64);
    }
}
END_TEST

START_TEST(hermitian_products)
{
    clear_flags();
    for (int i = 0; i < rounds(); i++) {
        const int n = any_size();
        check_product(HERMITIAN, (enum storage)_i, n, n);
    }
}
END_TEST

static void call_triangular(const struct matrix *a, CBLAS_TRANSPOSE trans, bool solve,
                            struct vector x)
{
#define OPTIONS a->layout, a->uplo, trans, a->diag, a->n
    if (a->storage == FULL)
        (solve ? CBLAS(trsv) : CBLAS(trmv))(OPTIONS, a->cells.data, a->ld, x.data, x.inc);
    else if (a->storage == BAND)
        (solve ? CBLAS(tbsv) : CBLAS(tbmv))(OPTIONS, a->k, a->cells.data, a->ld, x.data, x.inc);
    else
        (solve ? CBLAS(tpsv) : CBLAS(tpmv))(OPTIONS, a->cells.data, x.data, x.inc);
}

static scalar nonzero(void) { return make_scalar((real)between(1, 3), (real)between(-3, 3)); }

/* The last round is in full storage again, where a small task has it cut into rectangles. */
START_TEST(triangular_products_and_solutions)
{
    if (_i > PACK) ck_assert_int_eq(setenv("MOPA_TUNE", "vector_task=64", 1), 0);
    clear_flags();
    for (int i = 0; i < rounds() / (_i > PACK ? 4 : 1); i++) {
        const int n = _i > PACK ? between(65, 150) : any_size();
        const struct matrix a =
            new_matrix(TRIANGULAR, _i > PACK ? FULL : (enum storage)_i, any_layout(), n, n);
        const CBLAS_TRANSPOSE trans = any_transpose();
        const struct vector x = new_vector(n, any_increment(), i % 2 ? whole : nonzero);
        struct vector product = new_vector(n, x.inc, whole), result = product;
        model_product(&a, trans, 1, x, 0, product);
        guarded_freeze(a.cells.data);
        call_triangular(&a, trans, false, x);
        result.data = x.data;
        verify(result, "triangular product");
        call_triangular(&a, trans, true, x);
        verify(x, "triangular solution");
        release(a.cells);
        release(x);
        release(product);
    }
}
END_TEST

static void call_update(const struct matrix *a, int rank, bool conjugate, scalar alpha,
                        struct vector x, struct vector y)
{
    scalar *cells = a->cells.data;
    (void)conjugate;
#define RANK_1 a->layout, a->uplo, a->n, real_part(alpha), x.data, x.inc, cells
#define RANK_2 a->layout, a->uplo, a->n, ARG(alpha), x.data, x.inc, y.data, y.inc, cells
    if (a->kind == GENERAL)
        EITHER(CBLAS(ger), (conjugate ? CBLAS(gerc) : CBLAS(geru)))(
            a->layout, a->m, a->n, ARG(alpha), x.data, x.inc, y.data, y.inc, cells, a->ld);
    else if (a->storage == FULL && rank == 1)
        CBLAS(EITHER(syr, her))(RANK_1, a->ld);
    else if (a->storage == FULL)
        CBLAS(EITHER(syr2, her2))(RANK_2, a->ld);
    else if (rank == 1)
        CBLAS(EITHER(spr, hpr))(RANK_1);
    else
        CBLAS(EITHER(spr2, hpr2))(RANK_2);
}

static void check_update(enum kind kind, enum storage storage, int rank, int m, int n)
{
    const struct matrix a = new_matrix(kind, storage, any_layout(), m, n);
    const struct vector x = new_vector(m, any_increment(), whole),
                        y = new_vector(n, any_increment(), whole);
    const bool conjugate = kind == HERMITIAN || between(0, 1),
               square = kind == HERMITIAN && rank == 1;
    const scalar alpha = square ? real_part(multiplier()) : multiplier();
    call_update(&a, rank, conjugate, alpha, x, y);
    for (int j = 0; j < n && alpha != 0; j++)
        for (int i = 0; i < m; i++) {
            scalar *stored = cell(&a, i, j);
            if (!stored) continue;
            *stored +=
                times(times(alpha, *at(x, i)), conjugated_if(conjugate, *at(square ? x : y, j)));
            if (rank == 2) *stored += times(*at(y, i), conjugated(times(alpha, *at(x, j))));
            if (kind == HERMITIAN && i == j) *stored = real_part(*stored);
        }
    verify(a.cells, "update");
    release(a.cells);
    release(x);
    release(y);
}

START_TEST(updates)
{
    clear_flags();
    for (int i = 0; i < rounds(); i++) {
        const int n = any_size();
        check_update(GENERAL, FULL, 1, i % 4 ? any_size() : 1100, i % 4 ? n : i % 24 ? 3 : 64);
        check_update(GENERAL, FULL, 1, between(1, 3), n);
        check_update(HERMITIAN, i % 2 ? FULL : PACK, between(1, 2), n, n);
    }
}
END_TEST

/* Whole numbers have too few bits to show every stray flag. */
static scalar ordinary(void) { return fraction() * (real)8; }

START_TEST(ordinary_values_raise_no_flag)
{
    for (int i = 0; i < rounds(); i++) {
        const int n = between(1, 20);
        const struct matrix a = new_matrix(HERMITIAN, i % 2 ? FULL : PACK, any_layout(), n, n);
        const struct matrix t = new_matrix(TRIANGULAR, (enum storage)(i % 3), any_layout(), n, n);
        const struct vector x = new_vector(n, any_increment(), ordinary);
        const struct vector y = new_vector(n, any_increment(), ordinary);
        clear_flags();
        call_update(&a, between(1, 2), true, ordinary(), x, y);
        call_triangular(&t, any_transpose(), between(0, 1), x);
        expect(!raised_flags(), "flags %d at n=%d", raised_flags(), n);
        release(a.cells);
        release(t.cells);
        release(x);
        release(y);
    }
}
END_TEST

/* The reference skips a column for a zero in trmv, trsv and ger, but not in gemv. */
START_TEST(zeros_hide_nans_where_the_reference_does)
{
    enum { N = 50, COLUMN = 5 };
    static scalar a[N * N], x[N], y[N];
    const scalar one = 1;
    for (int i = 0; i < N; i++) {
        a[i * N + i] = x[i] = 1;
        a[COLUMN * N + i] = poison();
    }
    a[COLUMN * N + COLUMN] = poison();
    x[COLUMN] = 0;
    CBLAS(trmv)(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, N, a, N, x, 1);
    CBLAS(trsv)(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, N, a, N, x, 1);
    for (int i = 0; i < N; i++) ck_assert(x[i] == (real)(i != COLUMN));
    CBLAS(gemv)(CblasColMajor, CblasNoTrans, N, N, ARG(one), a, N, x, 1, ARG(one), y, 1);
    for (int i = 0; i < N; i++) ck_assert(is_nan(y[i]));
    memset(a, 0, sizeof a);
    CBLAS(EITHER(ger, geru))(CblasColMajor, N, N, ARG(one), y, 1, x, 1, a, N);
    for (int i = 0; i < N * N; i++) expect(is_nan(a[i]) == (i / N != COLUMN), "ger at %d", i);
}
END_TEST

/* In each storage, width of band and place in a panel. */
START_TEST(a_zero_hides_its_column_in_any_triangle)
{
    for (int i = 0; i < rounds(); i++) {
        const int n = between(1, 70), hidden = between(0, n - 1);
        struct matrix a = new_matrix(TRIANGULAR, (enum storage)(i % 3), CblasColMajor, n, n);
        const struct vector x = new_vector(n, 1, nonzero);
        struct vector product = new_vector(n, 1, whole), result = product;
        *at(x, hidden) = 0;
        publish(x);
        model_product(&a, CblasNoTrans, 1, x, 0, product);
        for (int row = 0; row < n; row++)
            if (cell(&a, row, hidden)) *cell(&a, row, hidden) = (real)INFINITY;
        publish(a.cells);
        clear_flags();
        call_triangular(&a, CblasNoTrans, false, x);
        result.data = x.data;
        verify(result, "a product with a hidden column");
        call_triangular(&a, CblasNoTrans, true, x);
        verify(x, "a solution with a hidden column");
        release(a.cells);
        release(x);
        release(product);
    }
}
END_TEST

/* Among ordinary elements lie a zero that hides a NaN, and one near the end of the range. */
START_TEST(diagonal_systems)
{
    enum { N = 45 };
    const CBLAS_TRANSPOSE trans = (CBLAS_TRANSPOSE)(CblasNoTrans + _i);
    const int ld = between(1, 2), hidden = between(0, 15), huge = between(16, 31);
    const struct vector d = new_vector(N, ld, whole), x = new_vector(N, 1, nonzero);
    for (int i = 0; i < N; i++) {
        const real size = i == huge ? (real)ldexp(1, LIMIT(MAX_EXP) - 5) : (real)(1 << i % 3);
        const scalar a = make_scalar(size, i % 2 ? size : -size);
        d.data[i * ld] = conjugated_if(trans >= CblasConjTrans, a);
        x.data[i] = times(a, x.model[i]);
    }
    if (is_upright(trans)) x.data[hidden] = x.model[hidden] = 0, d.data[hidden * ld] = poison();
    clear_flags();
    CBLAS(tbsv)(CblasColMajor, _i % 2 ? CblasUpper : CblasLower, trans, CblasNonUnit, N, 0, d.data,
                ld, x.data, 1);
    verify(x, "tbsv");
    release(d);
    release(x);
}
END_TEST

/* Too long for the copies of strided vectors to fit on the stack. */
START_TEST(long_strided_bands)
{
    enum { N = 2500 };
    static scalar band[2 * N];
    const scalar one = 1;
    const struct vector x = new_vector(N, -2, nonzero), y = new_vector(N, 3, whole);
    for (int i = 0; i < 2 * N; i++) band[i] = 1;
    clear_flags();
    CBLAS(gbmv)(CblasColMajor, CblasNoTrans, N, N, 1, 0, ARG(one), band, 2, x.data, -2, ARG(one),
                y.data, 3);
    CBLAS(tbsv)(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, N, 1, band, 2, x.data, -2);
    for (int i = N - 1; i >= 0; i--) *at(y, i) += *at(x, i) + (i ? *at(x, i - 1) : 0);
    for (int i = 1; i < N; i++) *at(x, i) -= *at(x, i - 1);
    verify(y, "gbmv");
    verify(x, "tbsv");
    release(x);
    release(y);
}
END_TEST

START_TEST(an_empty_matrix_leaves_y_alone)
{
    const scalar zero = 0, one = 1;
    scalar y = 7;
    CBLAS(gemv)(CblasColMajor, CblasNoTrans, 1, 0, ARG(one), NULL, 1, NULL, 1, ARG(zero), &y, 1);
    CBLAS(gemv)(CblasColMajor, CblasTrans, 0, 1, ARG(one), NULL, 1, NULL, 1, ARG(zero), &y, 1);
    ck_assert(y == 7);
}
END_TEST

void TYPED(level2)(TCase *tests)
{
    tcase_add_test(tests, general_products);
    tcase_add_test(tests, products_with_a_few_rows);
    tcase_add_loop_test(tests, large_general_products, 0, 2);
    tcase_add_loop_test(tests, hermitian_products, FULL, PACK + 1);
    tcase_add_loop_test(tests, triangular_products_and_solutions, FULL, PACK + 2);
    tcase_add_test(tests, updates);
    tcase_add_test(tests, ordinary_values_raise_no_flag);
    tcase_add_test(tests, zeros_hide_nans_where_the_reference_does);
    tcase_add_test(tests, a_zero_hides_its_column_in_any_triangle);
    tcase_add_loop_test(tests, diagonal_systems, 0, 4);
    tcase_add_test(tests, long_strided_bands);
    tcase_add_test(tests, an_empty_matrix_leaves_y_alone);
}
