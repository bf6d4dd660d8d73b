/* Seeded properties of every driver and job, on easy and hard matrices. A loop test's index is the
 * type. */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/tuning.h"
#include "errors.h"

static bool out_of_memory;
static atomic_int requests;

/* The library's one way to the heap. */
int posix_memalign(void **memory, size_t alignment, size_t size)
{
    requests++;
    *memory = out_of_memory ? NULL : aligned_alloc(alignment, (size + alignment - 1) & -alignment);
    return *memory ? 0 : ENOMEM;
}

static int between(int low, int high) { return (int)random_between(low, high); }
static char one_of(const char *letters) { return letters[between(0, (int)strlen(letters) - 1)]; }
static int most(int a, int b) { return a > b ? a : b; }

static char label[96];

static void describe(const struct call *c, enum kind kind, double scale)
{
    (void)snprintf(label, sizeof label, "%c%s %c%c%c%c %dx%d, kind %d times %g", type,
                   name_of(c->routine), c->job ? c->job : '-', c->second_job ? c->second_job : '-',
                   c->uplo ? c->uplo : '-', c->range ? c->range : '-', c->a.m, c->a.n, kind, scale);
}

static struct result solved(struct call c, enum kind kind, double scale)
{
    describe(&c, kind, scale);
    c.a = scaled(c.a, scale);
    const struct result r = run(c);
    require(r.info == 0 && r.flags == 0, "%s: info %d, flags %#x", label, (int)r.info, r.flags);
    return r;
}

/* Rounding errors grow as the root of the order, or as the order if all elements round alike. The
 * bidiagonal iteration neglects up to 49 epsilons of a double, as the reference's does. */
static double bound_for(struct matrix a, bool svd)
{
    const int order = most(a.m, a.n);
    const bool alike = AT(a, 0, 0) == 1 && AT(a, a.m - 1, 0) == 1;
    return 4 + 2 * sqrt(order) + (alike ? order / 2.0 : 0) + (svd && !is_single() ? 49 : 0);
}

static void check_errors(struct errors e, struct matrix a, bool svd)
{
    require(e.residual < bound_for(a, svd) && e.orthogonality < bound_for(a, false),
            "%s: residual %g, orthogonality %g", label, e.residual, e.orthogonality);
}

/* Mostly 1, or else a power of two that is near an end of the range, or far from 1. */
static double any_scale(void)
{
    const double scales[] = {least_normal() / epsilon() / epsilon(), 0x1p-10 / least_normal(),
                             sqrt(least_normal()), 0x1p29, 0x1p-9};
    return between(0, 2) ? 1 : scales[between(0, 4)];
}

static void check_eigen(enum kind kind, int n)
{
    const double scale = any_scale();
    struct call c = {between(SYEV, SYEVX), 'V', .uplo = one_of("LU"), .range = 'A',
                     .a = matrix_of(kind, n, n, true)};
    const struct result all = solved(c, kind, scale);
    const double largest = fmax(-all.values[0], all.values[n - 1]),
                 margin = 2 * bound_for(c.a, false) * epsilon() * largest;
    require(all.count == n, "%s: %d values", label, (int)all.count);
    for (int i = 1; i < n; i++)
        require(all.values[i - 1] <= all.values[i], "%s: not sorted", label);
    check_errors(eigen_errors(c.a, &all, scale, largest / scale), c.a, false);

    c.routine = between(0, 3) ? between(SYEVR, SYEVX) : between(SYEV, SYEVD);
    c.job = one_of("NVV"), c.range = one_of(c.routine >= SYEVR ? "IIV" : "A");
    c.tolerance = between(0, 3) ? 0 : 2 * least_normal();
    int first = c.range == 'A' ? 0 : between(0, n - 1),
        last = c.range == 'A' ? n - 1
                              : between(first, between(0, 1) ? n - 1 : first + (n - 1 - first) / 8);
    while (c.range == 'V' && first > 0 && all.values[first] - all.values[first - 1] <= 2 * margin)
        first--;
    while (c.range == 'V' && last < n - 1 && all.values[last + 1] - all.values[last] <= 2 * margin)
        last++;
    c.il = first + 1, c.iu = last + 1;
    c.vl = all.values[first] - margin - least_normal(), c.vu = all.values[last] + margin;
    const struct result some = solved(c, kind, scale);
    require(some.count == last - first + 1, "%s: %d values for %d to %d", label, (int)some.count,
            first, last);
    for (int i = 0; i < some.count; i++)
        require(fabs(some.values[i] - all.values[first + i]) <= margin, "%s: value %d", label,
                first + i);
    if (c.job == 'V') check_errors(eigen_errors(c.a, &some, scale, largest / scale), c.a, false);
}

static void check_generalised(enum kind kind, int n)
{
    struct call c = {SYGVD,
                     'V',
                     .uplo = one_of("LU"),
                     .a = matrix_of(kind, n, n, true),
                     .b = matrix_of(RANDOM, n, n, true),
                     .kind = between(1, 3)};
    for (int i = 0; i < n; i++) AT(c.b, i, i) = 4 * ceil(sqrt(n));
    const struct result r = solved(c, kind, 1);
    const struct matrix x = r.u, ax = times(c.a, x), bx = times(c.b, x);
    const struct matrix left = c.kind == 1 ? ax : c.kind == 2 ? times(c.a, bx) : times(c.b, ax);
    const struct matrix right = scaled_columns(c.kind == 1 ? bx : x, r.values);
    const double largest = fmax(-r.values[0], r.values[n - 1]),
                 limit = 2 * bound_for(c.a, false) * epsilon();
    require(distance(left, right) <= limit * largest * norm(c.kind == 1 ? bx : x), "%s: residual",
            label);
    /* The third kind's vectors are orthonormal under the inverse of B. */
    const double skew = c.kind == 3 ? distance(times(x, adjoint(x)), c.b) / norm(c.b)
                                    : distance_from_identity(times(adjoint(x), bx)) / sqrt(n);
    require(skew <= limit, "%s: orthogonality", label);
    c.job = 'N';
    const struct result alone = solved(c, kind, 1);
    for (int i = 0; i < n; i++)
        require(fabs(alone.values[i] - r.values[i]) <= 2 * limit * largest, "%s: value %d", label,
                i);
}

static void check_svd(enum kind kind, int m, int n)
{
    const double scale = any_scale();
    struct call c = {GESDD, one_of("ASO"), .a = matrix_of(kind, m, n, false)};
    const struct result all = solved(c, kind, scale);
    for (int i = 0; i < all.count; i++)
        require(!signbit(all.values[i]) && (!i || all.values[i] <= all.values[i - 1]),
                "%s: not sorted", label);
    check_errors(svd_errors(c.a, &all, scale), c.a, true);
    c.routine = between(0, 3) ? GESVD : GESDD;
    c.job = one_of(c.routine == GESDD ? "N" : "ASON"),
    c.second_job = one_of(c.job == 'O' ? "ASN" : "ASON");
    const struct result r = solved(c, kind, scale);
    for (int i = 0; i < r.count; i++)
        require(fabs(r.values[i] - all.values[i]) <=
                    bound_for(c.a, true) * epsilon() * all.values[0],
                "%s: value %d", label, i);
    check_errors(svd_errors(c.a, &r, scale), c.a, true);
}

/* The residual is orthogonal to A's columns, and the solution is in the span of its rows. */
static void check_least_squares(int m, int n)
{
    const bool full = between(0, 1), by_qr = full && between(0, 1),
               flipped = by_qr && between(0, 1);
    const enum kind kind = full ? RANDOM : DEFICIENT;
    const int k = m + n - most(m, n), rank = full ? k : (k + 2) / 3,
              count = between(0, 5) ? between(1, 3) : 100;
    const double scale = any_scale(), b_scale = between(0, 1) ? scale
                                                : scale < 1   ? 0x1p-20
                                                              : 0x1p20;
    const struct matrix a = matrix_of(kind, m, n, false), b = matrix_of(RANDOM, m, count, false);
    for (int i = 0; full && i < k; i++) AT(a, i, i) = 4 * ceil(sqrt(k));
    const struct call c = {by_qr ? GELS : GELSD,
                           (char)(!flipped       ? 'N'
                                  : is_complex() ? 'C'
                                                 : 'T'),
                           .a = flipped ? adjoint(a) : a,
                           .b = part(scaled(b, b_scale), most(m, n), count),
                           .tolerance = full && between(0, 1) ? -1 : 1e-3};
    const struct result r = solved(c, kind, scale), svd = run((struct call){GESDD, 'S', .a = a});
    const struct matrix x = scaled(part(r.b, n, count), scale / b_scale), residual = times(a, x),
                        rows = part(svd.vt, rank, n);
    for (int i = 0; i < m * count; i++) residual.data[i] -= b.data[i];
    const double size = svd.values[0], limit = 4 * bound_for(a, !by_qr) * epsilon();
    require(norm(times(adjoint(a), residual)) <= limit * size * (size * norm(x) + norm(b)),
            "%s: residual", label);
    require(distance(times(adjoint(rows), times(rows, x)), x) <=
                4 * bound_for(a, true) * epsilon() * norm(x),
            "%s: not the least", label);
    require(by_qr || (r.count == rank &&
                      fabs(r.values[rank - 1] / scale - svd.values[rank - 1]) <= limit * size),
            "%s: rank %d", label, (int)r.count);
    double sum = 0;
    for (int i = 0; full && i < (m - n) * count; i++)
        sum += pow(cabs(AT(r.b, n + i % (m - n), i / (m - n))) / b_scale, 2);
    require(!full || fabs(sqrt(sum) - norm(residual)) <= limit * norm(b), "%s: the residuals' sum",
            label);
}

static void check_rounds(int rounds, int low, int high)
{
    for (int round = 0; round < (emulated() ? (rounds + 9) / 10 : rounds); round++) {
        const enum kind kind = emulated() ? between(0, KINDS - 1) : round % KINDS;
        const int n = between(low, high),
                  longest = round % 5 == 0 && high < 40 ? 8 * high : 2 * high;
        const int m = between(0, 2) ? between(low, longest) : n;
        check_eigen(kind, n);
        free_matrices();
        round % 2 ? check_svd(kind, m, n) : check_svd(kind, n, m);
        free_matrices();
        round % 3 == 0 ? check_generalised(kind, n)
        : round % 2    ? check_least_squares(m, n)
                       : check_least_squares(n, m);
        free_matrices();
    }
}

START_TEST(small_problems_are_solved)
{
    start(_i);
    check_rounds(8 * KINDS, 1, 9);
    check_rounds(KINDS, 2, 2);
    check_rounds(4 * KINDS, 8, 36);
}
END_TEST

START_TEST(larger_problems_are_solved)
{
    start(_i);
    setenv("MOPA_TUNE", "eigen_defer_bytes=0", 1);
    check_rounds(KINDS, emulated() ? 65 : 75, emulated() ? 70 : 110);
}
END_TEST

/* From no whole block to several. That rounding changes shows that the knob is heard. */
START_TEST(they_are_solved_in_two_stages)
{
    start(_i);
    for (int svd = 0; svd < 2; svd++) {
        const struct call c = {svd ? GESDD : SYEVD, 'N', .uplo = (char)(svd ? 0 : 'L'),
                               .a = matrix_of(RANDOM, 40, 40, true)};
        mopa_tuning.eigen_band_order = 0;
        const struct result one = solved(c, RANDOM, 1);
        mopa_tuning.eigen_band_order = 1;
        ck_assert_uint_ne(one.digest, solved(c, RANDOM, 1).digest);
    }
    check_rounds(2 * KINDS, 1, 36);
    check_rounds(emulated() ? 1 : KINDS, is_complex() ? 33 : 65, emulated() ? 67 : 100);
}
END_TEST

START_TEST(they_are_solved_without_memory)
{
    start(_i);
    out_of_memory = true;
    check_rounds(3 * KINDS, 44, 52);
    require(requests > 0, "it never asked for memory");
}
END_TEST

START_TEST(order_16_needs_no_memory)
{
    start(_i);
    const struct matrix a = matrix_of(RANDOM, 16, 16, true);
    solved((struct call){SYEVD, 'V', .uplo = 'U', .a = a}, RANDOM, 1);
    solved((struct call){SYEVR, 'V', .uplo = 'L', .range = 'I', .a = a, .il = 1, .iu = 2}, RANDOM,
           1);
    solved((struct call){GESDD, 'A', .a = a}, RANDOM, 1);
    solved((struct call){GELSD, .a = a, .b = part(a, 16, 2)}, RANDOM, 1);
    const struct matrix b = matrix_of(SECOND_DIFFERENCE, 16, 16, true);
    /* A matrix unit packs sygvd's triangles in the thread's workspace. */
    for (int i = 0; i < 12 && !strstr(MOPA_SYMBOL(mopa_backend)(), "sme"); i++)
        solved((struct call){SYGVD, "NV"[i % 2], .uplo = "LU"[i / 2 % 2], .a = a, .b = b,
                             .kind = 1 + i / 4},
               RANDOM, 1);
    ck_assert_int_eq(requests, 0);
}
END_TEST

static void *check_some(void *unused)
{
    check_rounds(6, 12, 16);
    check_rounds(6, 50, 70);
    return unused;
}

START_TEST(a_small_stack_is_enough)
{
    start(_i % 4);
    out_of_memory = _i / 4 == 1;
    if (_i / 4 == 2) setenv("MOPA_TUNE", "eigen_band_order=1", 1);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    ck_assert_int_eq(pthread_create(&thread, &attributes, check_some, NULL), 0);
    pthread_join(thread, NULL);
}
END_TEST

/* The orders are enough for threads in the reductions, and for a join that takes two products.
 * The last two runs take two stages. */
START_TEST(bits_ignore_the_thread_count)
{
    start(1 + _i % 2);
    setenv("MOPA_VERBOSE", "1", 1);
    setenv("MOPA_TUNE", _i < 2 ? "eigen_defer_bytes=900000" : "eigen_band_order=1", 1);
    const int n = is_complex() ? 380 : 540;
    const struct call calls[] = {{SYEVD, 'V', .uplo = 'L', .a = matrix_of(RANDOM, n, n, true)},
                                 {GESDD, 'S', .a = matrix_of(RANDOM, n, n, false)}};
    const struct matrix x = matrix_of(RANDOM, n, 1, false);
    for (int i = 0; i < 2; i++) {
        MOPA_SYMBOL(mopa_set_num_threads)(1);
        capture_begin();
        const struct result one = solved(calls[i], RANDOM, 1);
        MOPA_SYMBOL(mopa_set_num_threads)(3);
        const struct result three = solved(calls[i], RANDOM, 1);
        ck_assert(log_has_field(capture_end(), "threads=3"));
        ck_assert_uint_eq(one.digest, three.digest);
        const struct matrix product =
            times(scaled_columns(one.u, one.values), times(i ? one.vt : adjoint(one.u), x));
        ck_assert_double_le(distance(product, times(calls[i].a, x)),
                            bound_for(x, i) * epsilon() * norm(product));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("spectral");
    TCase *results = tcase_create("results"), *threads = tcase_create("threads");
    tcase_set_timeout(results, 300);
    tcase_add_loop_test(results, small_problems_are_solved, 0, 4);
    tcase_add_loop_test(results, larger_problems_are_solved, emulated() ? 1 : 0,
                        emulated() ? 3 : 4);
    tcase_add_loop_test(results, they_are_solved_in_two_stages, emulated() ? 1 : 0,
                        emulated() ? 3 : 4);
    tcase_add_loop_test(results, they_are_solved_without_memory, 0, emulated() ? 1 : 4);
    tcase_add_loop_test(results, order_16_needs_no_memory, 0, 4);
    if (!emulated() && !SANITIZED) tcase_add_loop_test(results, a_small_stack_is_enough, 0, 12);
    suite_add_tcase(suite, results);
    tcase_set_timeout(threads, 300);
    tcase_set_tags(threads, "threads");
    if (!emulated()) tcase_add_loop_test(threads, bits_ignore_the_thread_count, 0, 4);
    suite_add_tcase(suite, threads);
    return suite;
}
