/* Level 2 on triangles and bands in any storage, and ger, a group of columns at a time. */
#include "kernels/vector/level2.h"

#include "kernels/vector/column_group.h"
#include "kernels/vector/diagonals.h"

enum routine { HERMITIAN, MULTIPLY, MULTIPLY_T, SOLVE, SOLVE_T, UPDATE_1, UPDATE_2 };

/* An upper triangle is a lower one when it is read from its last element, so the code below speaks
 * of lower ones. Element (r, c) of a group, counted from its corner on the diagonal, is in row
 * j + r * down. */
struct corner {
    ptrdiff_t j, down;
    ptrdiff_t band, reach; /* how many rows below the corner the band and the matrix have */
};

INLINE ptrdiff_t row_at(struct corner k, ptrdiff_t r) { return k.j + r * k.down; }

INLINE vec element_at(const struct column_group *p, struct corner k, ptrdiff_t r, ptrdiff_t c)
{
    return load_repeated(p->a[c] + row_at(k, r), 1);
}

/* Whether an element below the diagonal is stored. */
INLINE bool in_band(struct corner k, ptrdiff_t r, ptrdiff_t c) { return r > c && r - c <= k.band; }

/* All that lies below the group's own triangle. The first `singly` rows go last, and one by one. */
INLINE void below_triangle(enum work work, ptrdiff_t columns, struct column_group *p,
                           const struct operands *v, struct corner k, ptrdiff_t singly)
{
    const ptrdiff_t first = columns + singly, last = min(k.band, k.reach);
    const ptrdiff_t top = k.down > 0 ? k.j + first : k.j - last;
    rectangle(work, columns, p, v, top, top + (last + 1 - first));
    if (k.band < k.reach) {
        UNROLLED
        for (ptrdiff_t c = columns - 1; c > 0; c--)
            if (k.band + c >= columns && k.band + c <= k.reach)
                one_row(work, columns, p, v, c, columns, row_at(k, k.band + c));
    }
    ROLLED
    for (ptrdiff_t r = min(first - 1, last); singly && r >= columns; r--)
        one_row(work, columns, p, v, 0, columns, row_at(k, r));
}

INLINE void hermitian_group(ptrdiff_t columns, struct column_group *p, const struct operands *v,
                            struct corner k, struct multiplier alpha)
{
    vec scaled[GROUP], y[GROUP];
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        scaled[c] = multiplied(load_repeated(x_at(v, columns, row_at(k, c)), 1), alpha);
        p->t[c] = multiplier_from(scaled[c], v->signs);
    }
    UNROLLED
    for (ptrdiff_t r = 0; r < columns; r++) {
        y[r] = vec_fma(vec_splat(real_part(p->a[r][row_at(k, r)])), scaled[r],
                       load_repeated(y_at(v, columns, row_at(k, r)), 1));
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++) {
            if (!in_band(k, r, c)) continue;
            const vec a = element_at(p, k, r, c);
            y[r] = multiply_add(a, p->t[c], y[r]);
            y[c] = multiply_add(negate_parts(a, false, true), p->t[r], y[c]);
        }
    }
    below_triangle(MIRROR, columns, p, v, k, 0);
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++)
        store_piece(y_at(v, columns, row_at(k, c)), multiply_add(p->sums[c], alpha, y[c]), 1);
}

struct options {
    bool unit, keeps_zeros;
};

/* As in the reference, a zero multiplier passes over its column: a group that has one changes
 * nothing and returns false, and its columns go singly. So too below. */
INLINE bool multiply_group(bool transposed, ptrdiff_t columns, struct column_group *p,
                           const struct operands *v, struct corner k, struct options form)
{
    vec x[GROUP];
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        x[c] = load_repeated(x_at(v, columns, row_at(k, c)), 1);
        if (!transposed && UNLIKELY(is_zero(x[c])) && !form.keeps_zeros) return columns == 1;
        p->t[c] = multiplier_from(x[c], v->signs);
    }
    if (!form.unit) {
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++) x[c] = multiplied(element_at(p, k, c, c), p->t[c]);
    }
    UNROLLED
    for (ptrdiff_t r = 1; r < columns; r++) {
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++) {
            const ptrdiff_t to = transposed ? c : r;
            if (in_band(k, r, c))
                x[to] = multiply_add(element_at(p, k, r, c), p->t[r + c - to], x[to]);
        }
    }
    if (transposed) {
        UNROLLED
        for (ptrdiff_t c = 0; c < columns; c++) p->sums[c] = x[c];
        below_triangle(DOTS, columns, p, v, k, 0);
    }
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++)
        store_piece(y_at(v, columns, row_at(k, c)), transposed ? p->sums[c] : x[c], 1);
    if (!transposed) below_triangle(SWEEP, columns, p, v, k, 0);
    return true;
}

/* The lanes that are neither zero nor in the middle half of the exponent's range. */
INLINE vec_mask immoderate(vec v)
{
    typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
    const words top_bit = (words)vec_splat(2);
    return ((vec)(((words)v + (top_bit >> 1)) & top_bit) == vec_zero()) & (v != vec_zero());
}

static NOINLINE __attribute__((cold)) scalar careful_quotient(scalar a, scalar b)
{
    return quotient(a, b);
}

/* quotient() without a branch that depends on the data, and with only one division that waits for
 * a. */
INLINE vec moderate_quotient(vec a, vec b)
{
    const vec direction = b / vec_max(vec_abs(b), vec_swap_pairs(vec_abs(b)));
    return multiplied(
               a, multiplier_from(negate_parts(direction, false, true), multiplier_signs(false))) /
           add_parts(b * direction);
}

INLINE vec divided(vec a, vec b)
{
    if (!IS_COMPLEX) return a / b;
    if (UNLIKELY(vec_any(immoderate(a) | immoderate(b))))
        return splat(careful_quotient(first_element(a), first_element(b)));
    return moderate_quotient(a, b);
}

INLINE bool solve_group(bool transposed, ptrdiff_t columns, struct column_group *p,
                        const struct operands *v, struct corner k, struct options form)
{
    /* The last group's results are still on their way to the cache, and only loads of their own
     * size can have them sooner. */
    if (transposed) below_triangle(DOTS, columns, p, v, k, GROUP);
    vec x[GROUP];
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        x[c] = load_repeated(x_at(v, columns, row_at(k, c)), 1);
        if (transposed) x[c] -= p->sums[c];
    }
    UNROLLED
    for (ptrdiff_t step = 0; step < columns; step++) {
        const ptrdiff_t c = transposed ? columns - 1 - step : step;
        if (!transposed && UNLIKELY(is_zero(x[c])) && !form.keeps_zeros) return columns == 1;
        if (!form.unit) x[c] = divided(x[c], with_signs(element_at(p, k, c, c), v->signs.direct));
        p->t[c] = multiplier_from(-x[c], v->signs);
        UNROLLED
        for (ptrdiff_t other = 0; other < columns; other++) {
            const ptrdiff_t row = transposed ? c : other, column = transposed ? other : c;
            if (in_band(k, row, column))
                x[other] = multiply_add(element_at(p, k, row, column), p->t[c], x[other]);
        }
    }
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) store_piece(y_at(v, columns, row_at(k, c)), x[c], 1);
    if (!transposed) below_triangle(SWEEP, columns, p, v, k, 0);
    return true;
}

/* sum + the real part of v t, in every lane. The imaginary part could raise flags of its own. */
INLINE vec add_real_part(vec v, struct multiplier t, vec sum)
{
    sum = vec_fma(real_parts(v), real_parts(t.direct), sum);
    return IS_COMPLEX ? vec_fma(imag_parts(v), real_parts(t.crossed), sum) : sum;
}

/* `alphas` multiply the conjugates of y and of x. */
INLINE bool update_group(enum work work, ptrdiff_t columns, struct column_group *p,
                         const struct operands *v, struct corner k,
                         const struct multiplier alphas[2])
{
    vec x[GROUP], y[GROUP];
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        x[c] = load_repeated(x_at(v, columns, row_at(k, c)), 1);
        y[c] = work == RANK_2 ? load_repeated(y_at(v, columns, row_at(k, c)), 1) : x[c];
        if (is_zero(x[c]) && is_zero(y[c])) {
            if (IS_COMPLEX && columns == 1) p->a[0][k.j] = real_part(p->a[0][k.j]);
            return columns == 1;
        }
    }
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        p->t[c] = multiplier_from(multiplied(y[c], alphas[0]), v->signs);
        if (work == RANK_2) p->u[c] = multiplier_from(multiplied(x[c], alphas[1]), v->signs);
        scalar *diagonal = p->a[c] + row_at(k, c);
        vec sum = add_real_part(x[c], p->t[c], vec_splat(real_part(*diagonal)));
        if (work == RANK_2) sum = add_real_part(y[c], p->u[c], sum);
        *diagonal = real_part(first_element(sum));
        UNROLLED
        for (ptrdiff_t r = 0; r < columns; r++) {
            if (r <= c) continue;
            vec a = multiply_add(x[r], p->t[c], element_at(p, k, r, c));
            if (work == RANK_2) a = multiply_add(y[r], p->u[c], a);
            store_piece(p->a[c] + row_at(k, r), a, 1);
        }
    }
    k.band = k.reach; /* tells the compiler that no update has a band */
    below_triangle(work, columns, p, v, k, 0);
    return true;
}

struct cursor {
    struct operands operands;
    struct multiplier alphas[2];
    struct options options;
    struct corner corner;  /* of the next column */
    scalar *column;        /* the next one */
    ptrdiff_t gap, growth; /* from it to the one after, and how that changes */
};

/* Away from the triangle's long columns, or towards them: the order in which no element of x is
 * overwritten before its last use. */
INLINE bool descends(enum routine routine) { return routine != MULTIPLY && routine != SOLVE_T; }

INLINE bool take_group(enum routine routine, ptrdiff_t columns, struct cursor *at)
{
    const ptrdiff_t way = descends(routine) ? 1 : -1;
    struct column_group p;
    struct corner k = at->corner;
    if (way < 0) k.j -= (columns - 1) * k.down, k.reach += columns - 1;
    scalar *column = at->column;
    ptrdiff_t gap = at->gap;
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++, column += gap, gap += at->growth) {
        p.a[way > 0 ? c : columns - 1 - c] = column;
        p.sums[c] = vec_zero();
    }
    bool done = true;
    if (routine == HERMITIAN)
        hermitian_group(columns, &p, &at->operands, k, at->alphas[0]);
    else if (routine <= MULTIPLY_T)
        done = multiply_group(routine == MULTIPLY_T, columns, &p, &at->operands, k, at->options);
    else if (routine <= SOLVE_T)
        done = solve_group(routine == SOLVE_T, columns, &p, &at->operands, k, at->options);
    else
        done = update_group(routine == UPDATE_1 ? RANK_1 : RANK_2, columns, &p, &at->operands, k,
                            at->alphas);
    if (!done) return false;
    at->column = column;
    at->gap = gap;
    at->corner.j += way * columns * k.down;
    at->corner.reach -= way * columns;
    return true;
}

/* The columns that do not fill a group are the shortest ones. */
INLINE void each_group(enum routine routine, const struct matrix *shape, const scalar *a,
                       struct cursor *at)
{
    const ptrdiff_t n = shape->m, down = shape->upper ? -1 : 1;
    const ptrdiff_t skipped = routine == HERMITIAN ? n - shape->n : 0;
    const bool forward = descends(routine) != shape->upper;
    const ptrdiff_t ld = shape->ld - (shape->storage == STORAGE_BAND), j = forward ? 0 : n - 1;
    at->corner =
        (struct corner){j, down, shape->below + shape->above, descends(routine) ? n - 1 : 0};
    if (shape->storage == STORAGE_PACKED) {
        /* The last column is as far from the first in either triangle. */
        const ptrdiff_t gap = descends(routine) ? n - 1 : 1;
        at->column = (scalar *)a + (j * n >> 1);
        at->gap = forward ? gap : -gap;
        at->growth = -down;
    } else {
        at->column = (scalar *)a + (j * ld + (ld == shape->ld ? 0 : shape->above));
        at->gap = forward ? ld : -ld;
        at->growth = 0;
    }
    const bool contiguous = at->operands.incx == 1 && at->operands.incy == 1;
    for (ptrdiff_t left = n; left > skipped;) {
        if (contiguous && (descends(routine) ? n - left : left) % GROUP == 0)
            while (left >= skipped + GROUP && take_group(routine, GROUP, at)) left -= GROUP;
        if (left > skipped) left -= take_group(routine, 1, at);
    }
}

INLINE struct operands operands_of(const scalar *x, ptrdiff_t incx, const scalar *y, ptrdiff_t incy,
                                   bool conjugate)
{
    return (struct operands){x, (scalar *)y, incx, incy, conjugate, multiplier_signs(conjugate)};
}

static NOINLINE void hemv(const struct matrix *shape, const struct matvec *p)
{
    struct cursor at = {operands_of(p->x, p->incx, p->y, p->incy, shape->conjugate),
                        .alphas = {multiplier_of(p->alpha, false)}};
    each_group(HERMITIAN, shape, p->a, &at);
}

void VARIANT(mopa_hermitian)(const struct matrix *shape, const struct matvec *p)
{
    is_narrow(shape, 2, false) && p->incx == 1 && p->incy == 1 ? narrow_product(shape, p, true)
                                                               : hemv(shape, p);
}

#define TRIANGULAR(name, routine)                                                                  \
    static NOINLINE void name(const struct matrix *shape, const struct triangular *t)              \
    {                                                                                              \
        struct cursor at = {operands_of(t->x, t->incx, t->x, t->incx, shape->conjugate),           \
                            .options = {t->unit, t->keeps_zeros}};                                 \
        each_group(routine, shape, t->a, &at);                                                     \
    }
TRIANGULAR(trmv, MULTIPLY)
TRIANGULAR(trmv_transposed, MULTIPLY_T)
TRIANGULAR(trsv, SOLVE)
TRIANGULAR(trsv_transposed, SOLVE_T)

/* With the main diagonal alone, a vector of complex quotients costs no more than one. */
static NOINLINE void diagonal_solve(struct matrix shape, struct triangular t)
{
    for (ptrdiff_t left = shape.n; left > 0; left -= WIDTH, t.a += WIDTH * shape.ld, t.x += WIDTH) {
        shape.m = shape.n = min(left, WIDTH);
        const vec x = left < WIDTH ? vec_zero() : load_vector(t.x);
        const vec d =
            left < WIDTH ? x : negate_parts(gather(t.a, shape.ld), false, shape.conjugate);
        const vec_mask zero = (x == vec_zero()) & (vec_swap_pairs(x) == vec_zero());
        if (vec_any(zero | immoderate(x) | immoderate(d)))
            t.transposed ? trsv_transposed(&shape, &t) : trsv(&shape, &t);
        else
            store_piece(t.x, moderate_quotient(x, d), WIDTH);
    }
}

void VARIANT(mopa_trmv_trsv)(const struct matrix *shape, const struct triangular *t)
{
    const bool diagonal = IS_COMPLEX && WIDTH > 1 && shape->below + shape->above == 0;
    if (diagonal && t->solve && !t->unit && t->incx == 1 && shape->n >= WIDTH)
        diagonal_solve(*shape, *t);
    else if (t->solve)
        t->transposed ? trsv_transposed(shape, t) : trsv(shape, t);
    else if (is_narrow(shape, 1, true) && t->incx == 1)
        narrow_triangular(shape, t);
    else
        t->transposed ? trmv_transposed(shape, t) : trmv(shape, t);
}

INLINE void hermitian_update(enum routine routine, const struct matrix *shape,
                             const struct update *u)
{
    const bool two = routine == UPDATE_2;
    struct cursor at = {
        operands_of(u->x, u->incx, two ? u->y : u->x, two ? u->incy : 1, false),
        .alphas = {multiplier_of(u->alpha, true), multiplier_of(conjugated(u->alpha), true)}};
    /* A conjugate matrix gets the conjugate of each product. */
    at.operands.signs =
        (struct multiplier){signs_of(false, shape->conjugate), signs_of(true, shape->conjugate)};
    each_group(routine, shape, u->a, &at);
}

void VARIANT(mopa_rank_1)(const struct matrix *shape, const struct update *u)
{
    hermitian_update(UPDATE_1, shape, u);
}

void VARIANT(mopa_rank_2)(const struct matrix *shape, const struct update *u)
{
    hermitian_update(UPDATE_2, shape, u);
}

/* Columns j onward of a band, in which each starts and ends a row below the one before. */
INLINE void band_group(enum work work, ptrdiff_t columns, const struct matrix *shape,
                       const scalar *a, const struct operands *v, struct multiplier alpha,
                       ptrdiff_t j)
{
    const ptrdiff_t m = shape->m, top = j - shape->above, bottom = j + min(shape->below, m);
    struct column_group p;
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        p.a[c] = (scalar *)a + (shape->above + (j + c) * (shape->ld - 1));
        p.sums[c] = vec_zero();
        if (work == SWEEP)
            p.t[c] = multiplier_from(multiplied(load_repeated(x_at(v, columns, j + c), 1), alpha),
                                     v->signs);
    }
    UNROLLED
    for (ptrdiff_t c = 1; c < columns; c++)
        if (top + c > 0 && top + c <= m) one_row(work, columns, &p, v, 0, c, top + c - 1);
    rectangle(work, columns, &p, v, max(top + columns - 1, 0), min(bottom + 1, m));
    UNROLLED
    for (ptrdiff_t c = 1; c < columns; c++)
        if (bottom + c < m) one_row(work, columns, &p, v, c, columns, bottom + c);
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        if (work != DOTS) continue;
        scalar *y = y_at(v, columns, j + c);
        store_piece(y, multiply_add(p.sums[c], alpha, load_repeated(y, 1)), 1);
    }
}

INLINE void band_product(enum work work, const struct matrix shape, const struct matvec *p)
{
    const struct operands v = operands_of(p->x, p->incx, p->y, p->incy, shape.conjugate);
    const struct multiplier alpha = multiplier_of(p->alpha, false);
    const scalar *a = p->a;
    const ptrdiff_t n = min(shape.n, shape.m + min(shape.above, shape.n));
    ptrdiff_t j = 0;
    if (v.incx == 1 && v.incy == 1 && shape.below + shape.above >= GROUP - 2)
        for (; j + GROUP <= n; j += GROUP) band_group(work, GROUP, &shape, a, &v, alpha, j);
    for (; j < n; j++) band_group(work, 1, &shape, a, &v, alpha, j);
}

void VARIANT(mopa_band)(const struct matrix *shape, const struct matvec *p)
{
    if (is_narrow(shape, 1, false) && p->incx == 1 && p->incy == 1)
        narrow_product(shape, p, false);
    else
        p->transposed ? band_product(DOTS, *shape, p) : band_product(SWEEP, *shape, p);
}

INLINE bool ger_group(ptrdiff_t columns, ptrdiff_t m, scalar *a, ptrdiff_t lda,
                      const struct operands *v, struct multiplier alpha, const scalar *y,
                      ptrdiff_t incy)
{
    struct column_group p;
    UNROLLED
    for (ptrdiff_t c = 0; c < columns; c++) {
        const vec multiplier = load_repeated(y + c * incy, 1);
        if (is_zero(multiplier)) return columns == 1;
        p.a[c] = a + c * lda;
        p.t[c] = multiplier_from(multiplied(multiplier, alpha), v->signs);
    }
    rectangle(RANK_1, columns, &p, v, 0, m);
    return true;
}

void VARIANT(mopa_ger)(const struct matrix *shape, const struct update *u)
{
    const struct operands v = operands_of(u->x, u->incx, u->x, 1, u->conjugate_x);
    const struct multiplier alpha = multiplier_of(u->alpha, u->conjugate_y);
    const ptrdiff_t m = shape->m, lda = shape->ld, incy = u->incy;
    scalar *a = u->a;
    const scalar *y = u->y;
    for (ptrdiff_t left = shape->n; left > 0;) {
        for (; left >= GROUP && v.incx == 1 && ger_group(GROUP, m, a, lda, &v, alpha, y, incy);
             left -= GROUP)
            a += GROUP * lda, y += GROUP * incy;
        if (left > 0) left -= ger_group(1, m, a, lda, &v, alpha, y, incy), a += lda, y += incy;
    }
}
