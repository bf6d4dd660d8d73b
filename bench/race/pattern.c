#include "pattern.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NUMBER = 1 << 28, MAX_CASES = 1 << 16, MAX_SIZES = 4, WORD_SIZE = 76 };
/* A drawn increment spreads a vector over no more elements than this. */
enum { MAX_DRAWN_SPAN = 1 << 20 };

/* A case while its fields are being read. What the pattern leaves out stays 0 or -1. */
typedef struct {
    Case c;
    int layout, sizes[MAX_SIZES], size_count, mix;
    uint64_t *random;
} Draft;

static const char no_such_type[] = "the routine is not raced in that type";

static bool read_number(const char **text, int *value)
{
    if (!isdigit((unsigned char)**text)) return false;
    char *end;
    const long number = strtol(*text, &end, 10);
    *text = end;
    *value = (int)number;
    return number <= MAX_NUMBER;
}

static bool skip(const char **text, const char *tag)
{
    if (strncasecmp(*text, tag, strlen(tag)) != 0) return false;
    *text += strlen(tag);
    return true;
}

static bool read_tagged(const char *word, const char *tag, int *value)
{
    return skip(&word, tag) && read_number(&word, value) && !*word;
}

static bool read_increment(const char **text, int *value)
{
    const bool negative = skip(text, "-");
    if (!read_number(text, value)) return false;
    if (negative) *value = -*value;
    return *value != 0;
}

static bool read_increments(const char *word, Case *c)
{
    if (!read_increment(&word, &c->incx)) return false;
    c->incy = c->incx;
    return (!skip(&word, "x") || read_increment(&word, &c->incy)) && !*word;
}

/* Programs use round sizes far more often than chance would: a third of the draws are multiples
   of a quarter of their power of two, a sixth that power itself. */
static int draw_size(int low, int high, bool logarithmic, uint64_t *random)
{
    const uint32_t chance = next_random(random), kind = next_random(random) % 6;
    const int size = logarithmic ? (int)(low * pow((high + 1.0) / low, chance * 0x1p-31))
                                 : low + (int)(chance % (uint32_t)(high - low + 1));
    if (size == 0) return 0;
    const int power = 1 << (int)lround(log2(size));
    const int step = kind == 0 ? power : (power + 3) / 4;
    const int round = (size + (step / 2)) / step * step;
    return kind < 3 && round >= low && round <= high ? round : size;
}

static bool read_sizes(const char *word, Draft *d)
{
    for (d->size_count = 0; d->size_count < MAX_SIZES;) {
        int low;
        if (!read_number(&word, &low)) return false;
        int high = low;
        const bool logarithmic = low > 0 && skip(&word, "~");
        if ((logarithmic || skip(&word, "-")) && (!read_number(&word, &high) || high < low))
            return false;
        d->sizes[d->size_count++] = draw_size(low, high, logarithmic, d->random);
        if (!skip(&word, "x")) return !*word;
    }
    return false;
}

/* Every word says what it is, so fields may come in any order; a type alone must come first. */
static bool read_word(const char *word, bool first, Draft *d)
{
    Case *c = &d->c;
    const size_t length = strlen(word);
    if (length == 0) return false;
    if (routine_find(word, &c->routine, &c->type) || read_tagged(word, "pad", &c->pad) ||
        read_tagged(word, "batch", &c->batch) || read_tagged(word, "b", &c->beta) ||
        read_tagged(word, "mix", &d->mix) || read_tagged(word, "weight", &c->weight))
        return true;
    if (first && length == 1 && strchr("sdczSDCZ", word[0])) {
        c->type = (char)tolower((unsigned char)word[0]);
    } else if (strcasecmp(word, "row") == 0 || strcasecmp(word, "col") == 0) {
        d->layout = strcasecmp(word, "row") == 0;
    } else if (strcasecmp(word, "packed") == 0) {
        c->packed = true;
    } else if (strcasecmp(word, "scaled") == 0) {
        c->scaled = true;
    } else if (strcasecmp(word, "negated") == 0) {
        c->scaled = c->negated = true;
    } else if (length < sizeof c->letters && strspn(word, "LRUNTCVSAlruntcvsa") == length) {
        for (size_t i = 0; i <= length; i++) c->letters[i] = (char)toupper((unsigned char)word[i]);
    } else {
        return skip(&word, "inc") ? read_increments(word, c) : read_sizes(word, d);
    }
    return true;
}

/* The choice for a field that the pattern left out: the first, or in a mix any of them. */
static int choose(const Draft *d, size_t choices)
{
    return d->mix ? (int)(next_random(d->random) % choices) : 0;
}

static const char *option_letters(const Case *c, char code)
{
    switch (code) {
    case 's': return "LR";
    case 'u': return "LU";
    case 'd': return "NU";
    case 'h': return "NC";
    case 'j': return "VN";
    case 'v': return "SNA";
    case 'y': return case_is_complex(c) || case_has(c, FORTRAN) ? "NT" : "NTC";
    default: return "NTC";
    }
}

static bool complete_letters(Draft *d)
{
    Case *c = &d->c;
    const char *options = case_routine(c)->options;
    const bool given = c->letters[0];
    for (int i = 0; options[i]; i++) {
        const char *letters = option_letters(c, options[i]);
        if (!given) c->letters[i] = letters[choose(d, case_is_complex(c) ? strlen(letters) : 2)];
        if (!strchr(letters, c->letters[i])) return false;
    }
    return strlen(c->letters) == strlen(options);
}

static int least(int a, int b) { return a < b ? a : b; }

static const char *complete_sizes(Draft *d)
{
    Case *c = &d->c;
    const char *sizes = case_routine(c)->sizes;
    if (d->size_count != 1 && d->size_count != (int)strlen(sizes))
        return "it needs one size, or as many as the routine takes (MxNxK for gemm)";
    int *const fields[] = {&c->k, &c->l, &c->m, &c->n};
    c->m = c->n = c->k = c->l = 1;
    for (int i = 0; sizes[i]; i++) *fields[sizes[i] - 'k'] = d->sizes[i % d->size_count];
    if (sizes[0] == 'n') c->m = c->n;
    if (!c->m || !c->n || (!c->k && !case_has(c, BAND))) return "a size is 0";

    const Case given = *c;
    if (case_has(c, REFLECTS)) {
        if (!c->letters[0]) c->n = least(c->n, c->m);
        c->k = least(c->k, case_side(c, 's'));
    }
    if (d->mix && case_has(c, BAND)) {
        c->k = least(c->k, c->m - 1);
        c->l = least(c->l, c->n - 1);
    }
    return d->mix || (c->n == given.n && c->k == given.k) ? NULL : "the sizes do not suit Q";
}

/* Half of a mix has unit increments. */
static const char *complete_increments(Draft *d)
{
    static const int increments[] = {1, 1, 2, 3, 3, -1, -2, 50};
    Case *c = &d->c;
    const Routine *routine = case_routine(c);
    if (c->incx && !routine_takes(routine, "incx")) return "the routine takes no increment";
    if (c->incx < 0 && case_has(c, FORWARD)) return "the routine takes no negative increment";
    if (!c->incx) {
        c->incx = c->incy = 1;
        if (!routine_takes(routine, "incx") || !choose(d, 2)) return NULL;
        const bool roomy = c->m <= MAX_DRAWN_SPAN / 50 && c->n <= MAX_DRAWN_SPAN / 50;
        const size_t choices = (sizeof increments / sizeof *increments) - !roomy;
        c->incx = increments[choose(d, choices)];
        c->incy = increments[choose(d, choices)];
        if (case_has(c, FORWARD)) c->incx = abs(c->incx);
    }
    if (!routine_takes(routine, "incy")) c->incy = 1;
    return NULL;
}

static const char *complete(Draft *d)
{
    Case *c = &d->c;
    const Routine *routine = case_routine(c);
    const bool real_gemm = c->routine == ROUTINE_gemm && !case_is_complex(c);
    if (!c->type) c->type = routine->types[choose(d, routine->types[1] ? 2 : 1)];
    if (!strchr(routine->types, c->type)) return no_such_type;
    c->row_major = (d->layout < 0 ? choose(d, 2) : d->layout) && routine_takes(routine, "layout");
    if (c->beta < 0) c->beta = choose(d, 2);
    if (!complete_letters(d)) return "the option letters do not suit the routine";
    if (c->beta > 1) return "beta must be b0 or b1";
    if ((c->batch || c->packed) && !real_gemm) return "batch and packed are for sgemm and dgemm";
    if (c->batch && c->packed) return "batch and packed exclude each other";
    if (c->pad && case_has(c, UNPADDED)) return "the routine is not raced with padding";
    c->scaled = routine_takes(routine, "alpha") && (c->scaled || (!real_gemm && choose(d, 2)));
    const char *error = complete_sizes(d);
    return error ? error : complete_increments(d);
}

/* Reads the combination of the fields' alternatives that `index` numbers, the last field changing
   fastest. Leaves in `index` how often the numbering has wrapped round. */
static const char *read_combination(const char *pattern, size_t *index, Draft *d)
{
    static char message[NAME_SIZE];
    for (const char *end = pattern + strcspn(pattern, "@");;) {
        const char *field = end;
        size_t alternatives = 1;
        for (; field > pattern && field[-1] != ':'; field--) alternatives += field[-1] == ',';
        const char *start = field;
        for (size_t i = *index % alternatives; i > 0; i--) start = strchr(start, ',') + 1;
        *index /= alternatives;

        char word[WORD_SIZE];
        (void)snprintf(word, sizeof word, "%.*s", (int)strcspn(start, ",:@"), start);
        if (!read_word(word, field == pattern, d)) {
            (void)snprintf(message, sizeof message, "cannot read '%s'", word);
            return message;
        }
        if (field == pattern) return complete(d);
        end = field - 1;
    }
}

/* With a type, passes over the routines that lack it. */
static const char *expand(const char *pattern, char type, Sample *sample, Cases *cases)
{
    const char *label = strchr(pattern, '@') ? strchr(pattern, '@') + 1 : "";
    if (strlen(label) >= LABEL_SIZE) return "its name is too long";
    for (size_t i = 0;; i++) {
        Draft d = {.c = {.type = type, .beta = -1}, .layout = -1, .random = &sample->seed};
        size_t laps = i;
        const char *error = read_combination(pattern, &laps, &d);
        if (error && !(type && error == no_such_type)) return error;
        if (laps > 0 && laps >= (size_t)d.mix * (size_t)sample->draws) return NULL;
        if (error || (type && d.c.type != type)) continue;
        Case *items = cases->count < MAX_CASES
                          ? realloc(cases->items, (cases->count + 1) * sizeof *items)
                          : NULL;
        if (!items) return "too many cases";
        memcpy(d.c.label, label, strlen(label) + 1);
        cases->items = items;
        items[cases->count++] = d.c;
    }
}

const char *pattern_expand(const char *pattern, Sample sample, Cases *cases)
{
    for (const char *at = pattern; *at && *at != '@'; at++)
        sample.seed = (sample.seed * 31) + (unsigned char)*at;
    if (!skip(&pattern, "all:")) return expand(pattern, 0, &sample, cases);
    const char *error = NULL;
    for (const char *type = "sdcz"; *type && !error; type++)
        error = expand(pattern, *type, &sample, cases);
    return error;
}
