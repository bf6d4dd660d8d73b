#include "calls.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void *reference;

typedef void function(void);
#define TYPES(real, unreal)                                                                        \
    {#real, #unreal},                                                                              \
    {                                                                                              \
        (function *)MOPA_SYMBOL(s##real##_), (function *)MOPA_SYMBOL(d##real##_),                  \
            (function *)MOPA_SYMBOL(c##unreal##_), (function *)MOPA_SYMBOL(z##unreal##_)           \
    }

/* An argument is a letter, as call_with() lists them. R and Q are a complex type's alone. */
static const struct {
    const char *names[2];
    function *functions[4];
    const char *arguments;
} routines[ROUTINES] = {
    {TYPES(syev, heev), "jpnAaSWwRi"},
    {TYPES(syevd, heevd), "jpnAaSWwRQKki"},
    {TYPES(syevr, heevr), "jrpnAa<>[]tcSUuFWwRQKki"},
    {TYPES(syevx, heevx), "jrpnAa<>[]tcSUuWwRKFi"},
    {TYPES(sygvd, hegvd), "gjpnAaBbSWwRQKki"},
    {TYPES(gesdd, gesdd), "jmnAaSUuVvWwRKi"},
    {TYPES(gesvd, gesvd), "jJmnAaSUuVvWwRi"},
    {TYPES(gelsd, gelsd), "mnhAaBbStcWwRKi"},
    {TYPES(gels, gels), "jmnhAaBbWwi"},
};

const char *name_of(enum routine routine) { return routines[routine].names[is_complex()]; }

static mopa_int refused;

MOPA_API void MOPA_SYMBOL(xerbla_)(const char *routine, const mopa_int *position, size_t length);
void MOPA_SYMBOL(xerbla_)(const char *routine, const mopa_int *position, size_t length)
{
    (void)routine, (void)length;
    refused = *position;
}

static int most(int a, int b) { return a > b ? a : b; }
static size_t real_size(void) { return is_single() ? 4 : 8; }

static double get(const void *reals, size_t i)
{
    return is_single() ? (double)((const float *)reals)[i] : ((const double *)reals)[i];
}

static void put(void *reals, size_t i, double x)
{
    if (is_single())
        ((float *)reals)[i] = (float)x;
    else
        ((double *)reals)[i] = x;
}

static void *guarded(size_t count, size_t size)
{
    return guarded_alloc((count ? count : 1) * size, GUARD_AFTER);
}

/* A matrix in the type, with NaN in its padding and outside its triangle. */
struct stored {
    void *data;
    mopa_int ld;
    int m, n;
    char uplo;
};

static bool holds(struct stored s, int i, int j)
{
    return i < s.m && (s.uplo == 'L' ? i >= j : s.uplo != 'U' || i <= j);
}
static size_t count_of(struct stored s) { return s.m && s.n ? (size_t)s.ld * (s.n - 1) + s.m : 0; }

static struct stored store(struct matrix a, char uplo)
{
    struct stored s = {NULL, most(a.m, 1) + (a.m + a.n) % 3, a.m, a.n, uplo};
    s.data = guarded(count_of(s), real_size() << is_complex());
    for (size_t e = 0; e < count_of(s); e++) {
        const int i = (int)(e % s.ld), j = (int)(e / s.ld);
        put(s.data, e << is_complex(), holds(s, i, j) ? creal(AT(a, i, j)) : (double)NAN);
        if (is_complex()) put(s.data, 2 * e + 1, holds(s, i, j) ? cimag(AT(a, i, j)) : (double)NAN);
    }
    return s;
}

static void mix(uint64_t *digest, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        *digest = (*digest ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
}

static struct matrix load(struct stored s, uint64_t *digest)
{
    const struct matrix a = zeros(s.m, s.n);
    for (size_t e = 0; e < count_of(s); e++) {
        const int i = (int)(e % s.ld), j = (int)(e / s.ld);
        const double re = get(s.data, e << is_complex()),
                     im = is_complex() ? get(s.data, 2 * e + 1) : 0;
        require(holds(s, i, j) || isnan(re), "it wrote to (%d, %d)", i, j);
        if (holds(s, i, j)) AT(a, i, j) = __builtin_complex(re, im);
    }
    mix(digest, s.data, count_of(s) * real_size() << is_complex());
    guarded_free(s.data);
    return a;
}

struct arguments {
    struct stored a, b, u, vt;
    void *values, *work, *rwork;
    mopa_int *iwork, *flags, lwork, lrwork, liwork;
};

static void call_with(const struct call *c, struct arguments *x, struct result *r)
{
    const mopa_int m = c->a.m, n = c->a.n, nrhs = c->b.n;
    const float singles[] = {(float)c->vl, (float)c->vu, (float)c->tolerance};
    const void *const all[128] = {['j'] = &c->job,
                                  ['J'] = &c->second_job,
                                  ['p'] = &c->uplo,
                                  ['r'] = &c->range,
                                  ['g'] = &c->kind,
                                  ['m'] = &m,
                                  ['n'] = &n,
                                  ['h'] = &nrhs,
                                  ['A'] = x->a.data,
                                  ['a'] = &x->a.ld,
                                  ['B'] = x->b.data,
                                  ['b'] = &x->b.ld,
                                  ['U'] = x->u.data,
                                  ['u'] = &x->u.ld,
                                  ['V'] = x->vt.data,
                                  ['v'] = &x->vt.ld,
                                  ['S'] = x->values,
                                  ['<'] = is_single() ? (const void *)singles : &c->vl,
                                  ['>'] = is_single() ? (const void *)(singles + 1) : &c->vu,
                                  ['t'] = is_single() ? (const void *)(singles + 2) : &c->tolerance,
                                  ['['] = &c->il,
                                  [']'] = &c->iu,
                                  ['c'] = &r->count,
                                  ['F'] = x->flags,
                                  ['W'] = x->work,
                                  ['w'] = &x->lwork,
                                  ['R'] = x->rwork,
                                  ['Q'] = &x->lrwork,
                                  ['K'] = x->iwork,
                                  ['k'] = &x->liwork,
                                  ['i'] = &r->info};
    typedef const void *P;
    P p[26], *next = p;
    for (const char *l = routines[c->routine].arguments; *l; l++)
        if (is_complex() || !strchr("RQ", *l)) *next++ = all[(unsigned char)*l];
    while (next < p + 26) *next++ = (P)1; /* the letters' lengths */
    function *f = routines[c->routine].functions[2 * is_complex() + !is_single()];
    if (reference) {
        char name[16];
        (void)snprintf(name, sizeof name, "%c%s_", type, name_of(c->routine));
        *(void **)&f = dlsym(reference, name);
    }
    refused = 0;
    (void)feclearexcept(FE_ALL_EXCEPT);
    ((void (*)(P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P))f)(
        p[0], p[1], p[2], p[3], p[4], p[5], p[6], p[7], p[8], p[9], p[10], p[11], p[12], p[13],
        p[14], p[15], p[16], p[17], p[18], p[19], p[20], p[21], p[22], p[23], p[24], p[25]);
    r->flags = fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO);
    r->refused = refused;
    r->work = get(x->work, 0), r->rwork = get(x->rwork, 0), r->iwork = (double)x->iwork[0];
}

static void provide(struct arguments *x, int lwork, int lrwork, int liwork)
{
    x->lwork = lwork, x->lrwork = lrwork, x->liwork = liwork;
    x->work = guarded(most(lwork, 1), real_size() << is_complex());
    x->rwork = guarded(most(lrwork, 1), real_size());
    x->iwork = guarded(most(liwork, 1), sizeof(mopa_int));
}

static void take_back(const struct arguments *x)
{
    guarded_free(x->work);
    guarded_free(x->rwork);
    guarded_free(x->iwork);
}

/* `asked` has a query's answers. */
static void provide_least(const struct call *c, struct arguments *x, const struct result *asked)
{
    const int longer = most(c->a.m, c->a.n), n = c->a.m + c->a.n - longer, unreal = is_complex();
    int work = (int)asked->work, rwork = (int)asked->rwork, iwork = (int)asked->iwork;
    switch (c->routine) {
    case SYEV: work = (3 - unreal) * n - 1, rwork = 3 * n - 2; break;
    case SYEVR: work = (unreal ? 2 : 26) * n; break;
    case SYEVX: work = (unreal ? 2 : 8) * n, rwork = 7 * n, iwork = 5 * n; break;
    case GESVD: work = unreal ? 2 * n + longer : most(3 * n + longer, 5 * n), rwork = 5 * n; break;
    case GELS: work = n + most(n, c->b.n); break;
    case GELSD: break;
    case GESDD:
        if (c->job == 'N') work = unreal ? 2 * n + longer : 3 * n + most(longer, 7 * n);
        rwork = c->job == 'N' ? 5 * n : n * most(5 * n + 7, 2 * longer + 2 * n + 1), iwork = 8 * n;
        break;
    default:
        if (c->job == 'N') work = (2 - unreal) * n + 1;
    }
    provide(x, c->lwork ? (int)c->lwork : most(work, 1), most(rwork, 1), most(iwork, 1));
}

struct result run(struct call c)
{
    const int m = c.a.m, n = c.a.n, least = m + n - most(m, n);
    const bool svd = c.routine == GESDD || c.routine == GESVD,
               selects = c.routine == SYEVR || c.routine == SYEVX;
    char u_job = c.job, vt_job = c.second_job;
    if (c.routine != GESVD) vt_job = c.job;
    if (c.routine == GESDD && c.job == 'O') *(m < n ? &u_job : &vt_job) = 'S';
    const int wanted = c.range == 'I' ? most((int)(c.iu - c.il + 1), 0) : n;
    const int columns = selects && c.job == 'V' ? wanted
                        : !svd                  ? 0
                        : u_job == 'A'          ? m
                        : u_job == 'S'          ? least
                                                : 0;
    const int rows = !svd ? 0 : vt_job == 'A' ? n : vt_job == 'S' ? least : 0;
    struct arguments x = {store(c.a, c.uplo),
                          store(c.b, c.uplo),
                          store(zeros(m, columns), 0),
                          store(zeros(rows, n), 0),
                          .values = guarded(least, real_size()),
                          .flags = guarded(2 * (size_t)wanted, sizeof(mopa_int))};
    struct result r = {.count = least};
    provide(&x, -1, -1, -1);
    call_with(&c, &x, &r);
    if (c.lwork != -1 && !r.refused) {
        take_back(&x);
        provide_least(&c, &x, &r);
        call_with(&c, &x, &r);
    }
    take_back(&x);
    r.values = (double *)zeros(least, 1).data;
    for (int i = 0; i < least; i++) r.values[i] = get(x.values, i);
    mix(&r.digest, x.values, least * real_size());
    guarded_free(x.values);
    guarded_free(x.flags);
    const bool in_a = c.job == 'V' && !selects;
    if (in_a) x.a.uplo = 0;
    r.a = load(x.a, &r.digest), r.b = load(x.b, &r.digest);
    r.u = load(x.u, &r.digest), r.vt = load(x.vt, &r.digest);
    if (selects && c.job == 'V') r.u.n = (int)r.count;
    if (in_a || (svd && u_job == 'O')) r.u = part(r.a, m, least);
    if (svd && vt_job == 'O') r.vt = part(r.a, least, n);
    return r;
}
