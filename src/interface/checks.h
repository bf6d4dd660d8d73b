/* An entry point checks its arguments in the order of its caller's list, so that the first bad one
 * is reported by its position there:
 *     struct checks c = CHECKS(entry);
 *     require(&c, n >= 0);
 *     check_matrix(&c, lda, n);
 *     if (refused(&c)) return;
 * Inlined, the counting is done at compile time, and leaves a branch for each condition. */
#pragma once
#include "config/text.h"
#include "interface/abi.h"

/* Who hears of a bad argument: cblas_xerbla, xerbla_, or for Mopa's own calls the messages. */
enum api { CBLAS_API, FORTRAN_API, OWN_API };

struct entry {
    const char *routine; /* "sgemm" */
    enum api api;
    CBLAS_LAYOUT layout;
};

#define C_ENTRY(name) ((struct entry){ROUTINE(name), CBLAS_API, layout})
#define F_ENTRY(name) ((struct entry){ROUTINE(name), FORTRAN_API, CblasColMajor})

struct checks {
    struct entry entry;
    int position, bad; /* of the last argument looked at, and of the first illegal one */
    const char *reason;
};

#define CHECKS(of_entry) ((struct checks){.entry = (of_entry)})

INLINE void skip(struct checks *c, int arguments) { c->position += arguments; }

/* A further condition on the last argument. Only Mopa's own calls give the reason. */
INLINE void also(struct checks *c, bool legal, const char *reason)
{
    if (UNLIKELY(!legal) && !c->bad) c->bad = c->position, c->reason = reason;
}

INLINE void require_or(struct checks *c, bool legal, const char *reason)
{
    skip(c, 1);
    also(c, legal, reason);
}

INLINE void require(struct checks *c, bool legal) { require_or(c, legal, "has an illegal value"); }

/* Fortran's lists have no layout. Returns whether it is row-major. */
INLINE bool check_layout(struct checks *c)
{
    if (c->entry.api != FORTRAN_API) require(c, is_layout(c->entry.layout));
    return c->entry.layout == CblasRowMajor;
}

/* A pointer and its increment. */
INLINE void check_vector(struct checks *c, ptrdiff_t inc)
{
    skip(c, 1);
    require(c, inc != 0);
}

/* A pointer, and a leading dimension that must hold a row or column of that length. */
INLINE void check_matrix(struct checks *c, ptrdiff_t ld, ptrdiff_t length)
{
    skip(c, 1);
    require(c, ld >= length && ld >= 1);
}

/* Reports the bad argument, if there is one, and returns its position. */
INLINE int refused(const struct checks *c)
{
    if (!UNLIKELY(c->bad)) return 0;
    if (c->entry.api == OWN_API)
        mopa_say("parameter %d of mopa_%s %s", c->bad, c->entry.routine, c->reason);
    else
        MOPA_SYMBOL(mopa_report_argument)(c->entry.routine, c->entry.api == FORTRAN_API, c->bad);
    return c->bad;
}
