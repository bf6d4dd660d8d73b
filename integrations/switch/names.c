#include "names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

const struct decoration PLAIN_NAMES = {"", "", "_"}, WIDE_NAMES = {"", "64_", "_64_"};

/* A symbol takes the first that fits, so the shortest come last. */
static const struct decoration *const DECORATIONS[] = {
    /* The OpenBLAS in NumPy's and in SciPy's wheels. */
    &(const struct decoration){"scipy_", "64_", "_64_"},
    &(const struct decoration){"scipy_", "", "_"},
    /* Accelerate, by vecLib's lapack_version.h. */
    &(const struct decoration){"", "$NEWLAPACK$ILP64", "$NEWLAPACK$ILP64"},
    &(const struct decoration){"", "$NEWLAPACK", "$NEWLAPACK"},
    &WIDE_NAMES,
    /* MKL, and the reference's CBLAS. */
    &(const struct decoration){"", "_64", "_64"},
    &PLAIN_NAMES,
};

static const char *suffix_for(const struct decoration *decoration, const char *stem)
{
    return strncmp(stem, "cblas_", 6) == 0 ? decoration->cblas_suffix : decoration->fortran_suffix;
}

bool parse_name(const char *symbol, struct name *name)
{
    if (*symbol < 'a' || *symbol > 'z') return false; /* most symbols are C++'s or Python's */
    for (size_t i = 0; i < COUNT_OF(DECORATIONS); i++) {
        const size_t prefix = strlen(DECORATIONS[i]->prefix);
        if (strncmp(symbol, DECORATIONS[i]->prefix, prefix) != 0) continue;
        const char *stem = symbol + prefix, *suffix = suffix_for(DECORATIONS[i], stem);
        const size_t length = strlen(stem) - strlen(suffix); /* wraps if the suffix is longer */
        if (length == 0 || length >= LONGEST_STEM || strcmp(stem + length, suffix) != 0) continue;
        *name = (struct name){.decoration = DECORATIONS[i]};
        memcpy(name->stem, stem, length);
        return true;
    }
    return false;
}

void decorate(char symbol[LONGEST_SYMBOL], const struct decoration *decoration, const char *stem)
{
    (void)snprintf(symbol, LONGEST_SYMBOL, "%s%s%s", decoration->prefix, stem,
                   suffix_for(decoration, stem));
}

static int compare_stems(const void *a, const void *b) { return strcmp(a, b); }

const char *reason_to_leave(const char *stem)
{
    if (strstr(stem, "xerbla")) return "errors stay with the program's own handler";
    /* OpenBLAS 0.3.34 gave geadd two more arguments, and AMD's BLIS has no layout in Fortran's
     * matcopy. */
    if (strstr(stem, "geadd") || (strstr(stem, "matcopy") && !strchr(stem, '_')))
        return "libraries disagree on its arguments";
    if (strcmp(stem, "lsame") == 0) return "it does no arithmetic";
    const bool known = bsearch(stem, MOPA_STEMS, MOPA_STEM_COUNT, LONGEST_STEM, compare_stems);
    return known ? NULL : "Mopa lacks this routine";
}
