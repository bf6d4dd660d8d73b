#include "operands.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each operand starts on a cache line, a different one of its page so that they do not alias. */
#ifndef STAGGER_LINES
#define STAGGER_LINES 17
#endif
enum { LINE = 64, PAGE = 4096, STAGGER = STAGGER_LINES * LINE, PERIOD = 100003 };
/* Small calls that overwrite their input run on many different ones, which together fit L1. That
   spreads the cost of reading the clock, and keeps the branch predictor from learning the pivots.
 */
enum { COPIES_BYTES = 16 << 10 };

static char *arena;
static size_t arena_bytes;

static size_t real_size(const Case *c)
{
    return case_is_double(c) ? sizeof(double) : sizeof(float);
}
static size_t parts(const Case *c) { return case_is_complex(c) ? 2 : 1; }
static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

/* Reads an operand's description in routines.def. */
static Matrix shape(const Case *c, const char *text)
{
    if (*text == '-') return (Matrix){.kind = '-'};
    Matrix x = {.kind = *text, .rows = case_side(c, text[1]), .columns = case_side(c, text[2])};
    const double size = (double)(real_size(c) * parts(c));
    double elements, used;
    if (x.kind == 'x' || x.kind == 'y') {
        elements = 1 + ((x.rows - 1.0) * abs(x.kind == 'x' ? c->incx : c->incy));
        used = fmin(elements, x.rows * ((double)LINE / size));
    } else if (x.kind == 'p') {
        elements = used = x.rows * (x.rows + 1.0) / 2;
    } else {
        const bool transposed = isdigit((unsigned char)text[3]) && c->letters[text[3] - '0'] != 'N';
        const bool by_rows = c->row_major != transposed;
        x.ld = by_rows ? x.columns : x.rows;
        if (x.kind == 'b' || x.kind == 't') x.ld = c->k + (x.kind == 'b' ? c->l : 0) + 1;
        used = (double)x.ld * (by_rows ? x.rows : x.columns);
        if (x.kind != 't' && text[1] == text[2] && strchr(case_routine(c)->options, 'u'))
            used = x.rows * (x.rows + 1.0) / 2;
        x.ld += c->pad;
        elements = (double)x.ld * (by_rows ? x.rows : x.columns);
    }
    /* Saturates, so that an absurd case is refused for its size. */
    x.bytes = (size_t)fmin(elements * size * case_products(c), (double)(SIZE_MAX / 16));
    x.used = (size_t)fmin(used * size * case_products(c), (double)x.bytes);
    x.step = c->batch ? x.bytes / (size_t)c->batch : 0;
    return x;
}

/* After a written operand come the result to match, and for FRESH its first values. */
static size_t room(const Matrix *x) { return round_up(x->bytes, PAGE) + STAGGER; }
static char *kept_result(const Matrix *x) { return x->data + room(x); }
static char *first_values(const Matrix *x) { return x->data + (2 * room(x)); }

static size_t all_room(const Case *c, const Matrix *x)
{
    return room(x) * (x->written ? 2 + case_has(c, FRESH) : 1);
}

static void repeat(Matrix *x, int copies)
{
    if (!x->written) return;
    x->step = round_up(x->bytes, LINE);
    x->bytes = x->step * (size_t)copies;
}

static Operands shapes(const Case *c)
{
    const char *text = case_routine(c)->operands;
    Operands o = {.a = shape(c, text),
                  .b = shape(c, strchr(text, ' ') + 1),
                  .c = shape(c, strrchr(text, ' ') + 1),
                  .copies = 1};
    o.b.written = case_has(c, WRITES_B);
    o.c.written = true;
    if (case_has(c, FRESH)) {
        const size_t bytes = round_up(o.c.bytes + (o.b.written ? o.b.bytes : 0), LINE);
        if (bytes < COPIES_BYTES) o.copies = (int)(COPIES_BYTES / bytes);
        repeat(&o.b, o.copies);
        repeat(&o.c, o.copies);
    }
    return o;
}

Operands operands_of(const Case *c)
{
    Operands o = shapes(c);
    o.a.data = arena;
    o.b.data = o.a.data + all_room(c, &o.a);
    o.c.data = o.b.data + all_room(c, &o.b);
    o.pivots = (int *)(o.c.data + all_room(c, &o.c));
    return o;
}

static int pivot_count(const Case *c) { return case_has(c, FORTRAN) ? c->m : 0; }

static size_t bytes_needed(const Case *c)
{
    const Operands o = shapes(c);
    return all_room(c, &o.a) + all_room(c, &o.b) + all_room(c, &o.c) +
           ((size_t)pivot_count(c) * sizeof *o.pivots);
}

void operands_reserve(const Case *cases, size_t count)
{
    if (arena_bytes) munmap(arena, arena_bytes);
    const size_t limit = (size_t)sysconf(_SC_PHYS_PAGES) / 4 * 3 * (size_t)sysconf(_SC_PAGESIZE);
    arena_bytes = PAGE;
    for (size_t i = 0; i < count; i++) {
        const size_t bytes = bytes_needed(&cases[i]);
        if (bytes > arena_bytes && bytes < limit) arena_bytes = bytes;
    }
    arena = mmap(NULL, arena_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (arena == MAP_FAILED) arena_bytes = 0;
}

bool operands_fit(const Case *c) { return bytes_needed(c) <= arena_bytes; }

static void put(const Case *c, char *data, size_t i, double value)
{
    if (case_is_double(c))
        ((double *)data)[i] = value;
    else
        ((float *)data)[i] = (float)value;
}

static double get(const Case *c, const char *data, size_t i)
{
    return case_is_double(c) ? ((const double *)data)[i] : (double)((const float *)data)[i];
}

/* Values between -scale and scale. With beta 1 repeated calls then grow C linearly, which reaches
   neither infinity nor the subnormals. Large operands repeat with a prime period, to fill fast. */
static void fill_random(const Case *c, const Matrix *x, uint64_t *seed, double scale)
{
    const size_t count = x->bytes / real_size(c);
    const size_t drawn = count < PERIOD ? count : PERIOD;
    for (size_t i = 0; i < drawn; i++)
        put(c, x->data, i, scale * ((next_random(seed) * 0x1p-30) - 1));
    const size_t step = drawn * real_size(c);
    for (size_t done = step; done < x->bytes; done += step)
        memcpy(x->data + done, x->data, x->bytes - done < step ? x->bytes - done : step);
}

static size_t diagonal_index(const Case *c, const Matrix *x, size_t i)
{
    const bool ends_line = (c->letters[0] == 'U') != c->row_major;
    if (x->kind == 't') return (i * (size_t)x->ld) + (ends_line ? (size_t)c->k : 0);
    if (x->kind == 'p') return i * (ends_line ? i + 3 : (2 * (size_t)x->rows) - i + 1) / 2;
    return i * (size_t)(x->ld + 1);
}

static size_t draw_row(size_t first, int rows, uint64_t *seed)
{
    return first + (next_random(seed) % ((size_t)rows - first));
}

/* Gives each column a large real element: on the diagonal, or in a row of its own at random. */
static void make_dominant(const Case *c, const Matrix *x, char *data, uint64_t *seed)
{
    size_t *rows = x->kind == 's' ? calloc((size_t)x->rows, sizeof *rows) : NULL;
    for (size_t i = 0; rows && i < (size_t)x->rows; i++) rows[i] = i;
    for (size_t i = 0; i < (size_t)x->rows && i < (size_t)x->columns; i++) {
        size_t at = diagonal_index(c, x, i);
        if (rows) {
            const size_t drawn = draw_row(i, x->rows, seed);
            at = (i * (size_t)x->ld) + rows[drawn];
            rows[drawn] = rows[i];
        }
        put(c, data, at * parts(c), 1.5 + (next_random(seed) * 0x1p-32));
        if (case_is_complex(c)) put(c, data, (2 * at) + 1, 0);
    }
    free(rows);
}

/* The rest of a dominant matrix has a norm of about a half at most. So it is well conditioned,
   whole or as a triangle, and positive definite when mirrored. */
static void fill(const Case *c, const Matrix *x, uint64_t seed)
{
    const bool dominant = strchr("dstp", x->kind);
    const double line = x->kind == 't' ? c->k + 1 : fmax(x->rows, x->columns);
    fill_random(c, x, &seed, dominant ? 0.25 / sqrt(line) : 1);
    for (size_t at = 0; dominant && at < x->bytes; at += x->step ? x->step : x->bytes)
        make_dominant(c, x, x->data + at, &seed);
    if (x->written && case_has(c, FRESH)) memcpy(first_values(x), x->data, x->bytes);
}

void operands_fill(const Case *c)
{
    const Operands o = operands_of(c);
    fill(c, &o.a, 1);
    fill(c, &o.b, 2);
    fill(c, &o.c, 3);
    uint64_t seed = 4;
    for (int i = 0; i < pivot_count(c); i++)
        o.pivots[i] = 1 + (int)draw_row((size_t)i, c->m, &seed);
}

static void reset(const Case *c, const Matrix *x, uint64_t seed)
{
    if (!x->written) return;
    if (case_has(c, FRESH))
        memcpy(x->data, first_values(x), x->bytes);
    else
        fill(c, x, seed);
}

void operands_reset(const Case *c, const Operands *o)
{
    reset(c, &o->b, 2);
    reset(c, &o->c, 3);
}

static void touch(const Matrix *x)
{
    for (volatile char *at = x->data; at < x->data + x->bytes; at += PAGE) {
        const char byte = *at;
        if (x->written) *at = byte;
    }
}

void operands_touch(const Case *c)
{
    const Operands o = operands_of(c);
    touch(&o.a);
    touch(&o.b);
    touch(&o.c);
}

void operands_keep_result(const Case *c)
{
    const Operands o = operands_of(c);
    if (o.b.written) memcpy(kept_result(&o.b), o.b.data, o.b.bytes);
    memcpy(kept_result(&o.c), o.c.data, o.c.bytes);
}

static bool matches(const Case *c, const Matrix *x, double terms)
{
    /* Sums of terms below 1 grow as the root of their number, and so does their relative error.
       With a dominant matrix they do not grow. */
    const double root = sqrt(terms + 1), size = case_has(c, FRESH) ? 1 : root;
    const double tolerance = 16 * root * (case_is_double(c) ? DBL_EPSILON : (double)FLT_EPSILON);
    const char *kept = kept_result(x);
    const size_t count = x->written ? x->bytes / real_size(c) : 0;
    for (size_t i = 0; i < count; i++) {
        if (case_has(c, FREE_SIGNS) &&
            i % (x->step / real_size(c)) / parts(c) % (size_t)x->ld >= (size_t)c->n)
            continue;
        const double expected = get(c, kept, i);
        if (!(fabs(get(c, x->data, i) - expected) <= tolerance * (fabs(expected) + size)))
            return false;
    }
    return true;
}

bool operands_result_matches(const Case *c)
{
    const Operands o = operands_of(c);
    const double results = (double)o.c.rows * o.c.columns * case_products(c) * (double)parts(c);
    const double terms = case_flops(c) / 2 / results;
    return (case_has(c, FREE_SIGNS) || matches(c, &o.b, terms)) && matches(c, &o.c, terms);
}
