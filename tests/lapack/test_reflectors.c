/* The reflectors without QR, as an eigensolver would use them. */
#include "lapack/reflectors.h"
#include "support.h"

enum { N = 24, WIDTH = 5 };

static bool is_near(scalar a, scalar b) { return magnitude(a - b) < 1e-13; }

/* Each reflector clears a column of a Hermitian matrix below the subdiagonal, from both sides. */
START_TEST(reflectors_make_a_hermitian_matrix_tridiagonal)
{
    scalar original[N * N], reduced[N * N], columns[N * WIDTH], tau[WIDTH];
    const struct dense a = {original, N, N, N}, b = {reduced, N, N, N};
    const struct dense v = {columns, N - 1, WIDTH, N};
    for (int j = 0; j < N; j++) {
        for (int i = 0; i <= j; i++) {
            *at(a, i, j) = *at(b, i, j) = make_scalar(random_real(), i < j ? random_real() : 0);
            *at(a, j, i) = *at(b, j, i) = conjugated(*at(a, i, j));
        }
    }
    struct context context = new_context();
    struct reflector_workspace workspace;
    ck_assert(TYPED(mopa_reflector_workspace)(&context, &workspace, v.m, WIDTH, N));
    for (int j = 0; j < WIDTH; j++) {
        const struct dense one = block(v, j, j, v.m - j, 1);
        for (int i = 0; i < one.m; i++) one.data[i] = *at(b, j + 1 + i, j);
        tau[j] = larfg(&context, one.data, one.m);
        const struct block_reflector h = TYPED(mopa_larft)(&context, one, tau + j, &workspace);
        TYPED(mopa_larfb)(&context, h, ADJOINT, corner(b, j + 1, 0), &workspace);
        TYPED(mopa_larfb)(&context, h, ON_RIGHT, corner(b, 0, j + 1), &workspace);
        for (int i = 0; i < one.m; i++) {
            ck_assert(is_near(*at(b, j + 1 + i, j), i ? 0 : one.data[0]));
            ck_assert(is_near(*at(b, j, j + 1 + i), i ? 0 : one.data[0]));
        }
    }

    /* As one block, they do the same. */
    const struct block_reflector h = TYPED(mopa_larft)(&context, v, tau, &workspace);
    TYPED(mopa_larfb)(&context, h, ADJOINT, corner(a, 1, 0), &workspace);
    TYPED(mopa_larfb)(&context, h, ON_RIGHT, corner(a, 0, 1), &workspace);
    for (int e = 0; e < N * N; e++) ck_assert(is_near(original[e], reduced[e]));
    release_reflector_workspace(&workspace);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("reflectors");
    TCase *tests = tcase_create("reflectors");
    tcase_add_test(tests, reflectors_make_a_hermitian_matrix_tridiagonal);
    suite_add_tcase(suite, tests);
    return suite;
}
