/* What the engine can ask of a block beyond a plain GEMM: structured operands and triangles of C
 * with any diagonal, in every type, and operands whose columns overlap. */
#include "gemm/gemm.h"
#include "integers.h"
#include "mopa.h"
#include "unit.h"

static const enum type TYPE_OF[] = {TYPE_S, TYPE_C, TYPE_D, TYPE_Z};

static const char LETTER_OF[] = {[TYPE_S] = 's', [TYPE_C] = 'c', [TYPE_D] = 'd', [TYPE_Z] = 'z'};
static const char UPLO_OF[] = {[LOWER] = 'L', [UPPER] = 'U', [WHOLE] = 0};

/* A window on a matrix, with the depth running across. */
struct window {
    struct matrix whole;
    struct values values;
};

/* Makes an operand of `count` x k, somewhere in a square. */
static struct window make_operand(enum type type, struct view *view, struct form *form,
                                  bool structured, int count, int k)
{
    const int side = count > k ? count : k, i = pick(0, side - count), l = pick(0, side - k);
    *form = (struct form){.conjugate = is_complex(type) && pick(0, 1)};
    struct matrix x =
        make_matrix((struct matrix){LETTER_OF[type], side, side, 1, .by_rows = pick(0, 1)});
    if (structured) {
        form->structure = (enum structure)pick(SYMMETRIC, HERMITIAN);
        form->stored = (struct triangle){(enum uplo)pick(LOWER, UPPER), i - l};
        x.uplo = UPLO_OF[form->stored.uplo];
        x.unstored = is_complex(type) && form->structure == HERMITIAN;
        mirror_values(&x, form->structure == HERMITIAN);
    }
    store_values(&x);
    guarded_freeze(x.data);
    *view = (struct view){x.data + place_of(&x, i, l) * bytes_in_real(x.type), x.by_rows ? side : 1,
                          x.by_rows ? 1 : side};
    return (struct window){x, {value_at(x.values, i, l), side, 1, form->conjugate}};
}

/* Runs the product on a C of its own, and frees the operands. */
static unsigned check(struct product p, struct window a, struct window b)
{
    struct gemm *g = &p.gemm;
    const struct matrix c = make_matrix((struct matrix){LETTER_OF[p.type], (int)g->m, (int)g->n, 1,
                                                        .uplo = UPLO_OF[p.c_triangle.uplo],
                                                        .diagonal = (int)p.c_triangle.diagonal});
    if (g->beta != 0) store_values(&c);
    g->c = c.data;
    g->ldc = c.ld;
    const unsigned path = mopa_multiply(&p).path;
    multiply_values(
        &c, (number){(int)g->alpha, (int)p.alpha_imag}, a.values,
        (struct values){b.values.first, b.values.across, b.values.down, b.values.conjugate},
        (int)g->k, (number){(int)g->beta, 0});
    const char *fault = fault_in(&c);
    if (fault)
        ck_abort_msg("%tdx%tdx%td, forms %d %d, triangle %d: %s", g->m, g->n, g->k,
                     p.a_form.structure, p.b_form.structure, p.c_triangle.uplo, fault);
    free_matrix(&a.whole);
    free_matrix(&b.whole);
    free_matrix(&c);
    return path;
}

static struct product random_scalars(enum type type)
{
    static const double ALPHAS[] = {1, -1, 2}, BETAS[] = {0, 1, 3};
    return (struct product){.gemm = {.alpha = ALPHAS[pick(0, 2)], .beta = BETAS[pick(0, 2)]},
                            .type = type,
                            .alpha_imag = is_complex(type) ? pick(-1, 1) : 0};
}

static void stream_with(const char *knobs)
{
    setenv("MOPA_TUNE", knobs, 1);
    mopa_set_num_threads(1);
}

START_TEST(structured_operands)
{
    const enum type type = TYPE_OF[_i / 2];
    const int lanes = lanes_of("scdz"[_i / 2]);
    stream_with(_i % 2 ? ALWAYS_STREAM "mc=1,nc=1,kc=13" : ALWAYS_STREAM);
    random_seed(_i);
    for (int i = 0; i < (is_complex(type) ? 64 : 192) / lanes; i++) {
        struct product p = random_scalars(type);
        struct gemm *g = &p.gemm;
        const int most = lanes > 16 ? 2 * lanes + 5 : 5 * lanes + 1, few = lanes + 3;
        g->m = pick(1, i % 2 ? most : few);
        g->n = pick(1, i % 2 ? few : most);
        g->k = pick(1, most);
        const struct window a = make_operand(type, &g->a, &p.a_form, i % 2, (int)g->m, (int)g->k);
        const struct window b =
            make_operand(type, &g->b, &p.b_form, i % 2 == 0, (int)g->n, (int)g->k);
        ck_assert(check(p, a, b) & PATH_STREAMING);
    }
}
END_TEST

/* A Hankel matrix has (i, l) at data[i + l], so its rows and columns all overlap. */
static struct window hankel(enum type type, struct view *view, ptrdiff_t count, ptrdiff_t k)
{
    static const struct view VIEWS[] = {{NULL, 1, 1}, {NULL, 2, 1}, {NULL, 1, 3}};
    *view = VIEWS[pick(0, 2)];
    const int length = (int)((count - 1) * view->stride + (k - 1) * view->step + 1);
    const struct matrix x = make_matrix((struct matrix){LETTER_OF[type], length, 1, .count = 1});
    store_values(&x);
    view->data = x.data;
    return (struct window){x, {x.values.first, view->stride, view->step, false}};
}

START_TEST(triangles_of_c_from_overlapping_operands)
{
    const enum type type = TYPE_OF[_i / 2];
    const int lanes = lanes_of("scdz"[_i / 2]);
    stream_with(_i % 2 ? ALWAYS_STREAM "mc=1,nc=1,kc=3,sme_in_place=0"
                       : ALWAYS_STREAM "sme_split_depth=2");
    random_seed(_i);
    for (int i = 0; i < (lanes > 16 ? 3 : 12); i++) {
        struct product p = random_scalars(type);
        struct gemm *g = &p.gemm;
        g->m = pick(1, (lanes > 16 ? 4 : 9) * lanes + 1);
        g->n = pick(1, 4 * lanes + 2);
        g->k = pick(1, 6);
        const struct window a = hankel(type, &g->a, g->m, g->k);
        const struct window b = hankel(type, &g->b, g->n, g->k);
        p.c_triangle =
            (struct triangle){(enum uplo)(i % 3), i % 3 ? random_between(1 - g->m, g->n - 1) : 0};
        ck_assert(check(p, a, b) & PATH_STREAMING);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *tests = tcase_create("forms");
    tcase_add_loop_test(tests, structured_operands, 0, 2 * streaming_types());
    tcase_add_loop_test(tests, triangles_of_c_from_overlapping_operands, 0, 2 * streaming_types());
    Suite *suite = suite_create("sme_forms");
    suite_add_tcase(suite, tests);
    return suite;
}
