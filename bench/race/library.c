#include "library.h"

#include "call.h"
#include "clock.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const char *Text(void);

static void *blas;
static Call call;

static Function find_exactly(const char *name)
{
    const union {
        void *object;
        Function function;
    } address = {dlsym(blas, name)};
    return address.function;
}

/* Programs that are built with ACCELERATE_NEW_LAPACK call dgetrf$NEWLAPACK and
 * cblas_dgemm$NEWLAPACK. Accelerate's plain names are an older LAPACK. */
static Function find(const char *name)
{
    char renamed[NAME_SIZE + sizeof "$NEWLAPACK"];
    const int length = (int)strlen(name);
    (void)snprintf(renamed, sizeof renamed, "%.*s$NEWLAPACK", length - (name[length - 1] == '_'),
                   name);
    const Function newer = find_exactly(renamed);
    return newer ? newer : find_exactly(name);
}

static const char *text(const char *name)
{
    return find(name) ? ((Text *)find(name))() : "unknown";
}

static const char *describe(const char *path, char details[TEXT_SIZE])
{
    if (find("mopa_backend")) {
        (void)snprintf(details, TEXT_SIZE, "%s, backend %s", text("mopa_version"),
                       text("mopa_backend"));
        return "Mopa";
    }
    if (find("openblas_get_config")) {
        char version[32] = "";
        (void)sscanf(text("openblas_get_config"), "OpenBLAS %31s", version);
        (void)snprintf(details, TEXT_SIZE, "%s, kernel %s", version, text("openblas_get_corename"));
        return "OpenBLAS";
    }
    if (find("bli_arch_string") && find("bli_arch_query_id") && find("bli_init")) {
        find("bli_init")();
        const int id = ((int (*)(void))find("bli_arch_query_id"))();
        (void)snprintf(details, TEXT_SIZE, "%s, kernel %s", text("bli_info_get_version_str"),
                       ((const char *(*)(int))find("bli_arch_string"))(id));
        return "BLIS";
    }
    if (find("MKL_Get_Version")) {
        struct {
            int major, minor, update, patch;
            const char *status, *build, *processor, *platform;
        } v = {0};
        ((void (*)(void *))find("MKL_Get_Version"))(&v);
        (void)snprintf(details, TEXT_SIZE, "%d.%d, kernel for %s", v.major, v.update, v.processor);
        return "MKL";
    }
    (void)snprintf(details, TEXT_SIZE, "reports no version or kernel");
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

bool library_open(const char *path, Identity *identity)
{
    /* Global, as if the program were linked to it. No other BLAS enters this process. */
    blas = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (!blas || !find("cblas_sgemm")) {
        (void)snprintf(identity->details, TEXT_SIZE, "%s",
                       blas ? "it has no cblas_sgemm" : dlerror());
        return false;
    }
    (void)snprintf(identity->name, NAME_SIZE, "%s", describe(path, identity->details));
    return true;
}

static Function pack_b(const Case *c)
{
    typedef void *Pack(int, int, int, int, int, const void *, int);
    const bool single = c->type == 's';
    Pack *pack = (Pack *)find(single ? "mopa_sgemm_pack" : "mopa_dgemm_pack");
    const Matrix *b = &call.operands.b;
    if (pack)
        call.packed =
            pack(cblas_layout(c), OPERAND_B, cblas_option(c, 1), c->k, c->n, b->data, b->ld);
    return call.packed ? find(single ? "mopa_sgemm_packed" : "mopa_dgemm_packed") : NULL;
}

/* Gives a LAPACK routine the workspace that it asks for. */
static bool reserve_work(void)
{
    union {
        float single;
        double wide[2];
    } answer = {0};
    call.work = &answer;
    call.lwork = -1;
    call_repeatedly(&call, 1);
    call.lwork = (int)(case_is_double(&call.c) ? answer.wide[0] : (double)answer.single);
    call.work = call.lwork > 0 ? calloc((size_t)call.lwork, sizeof answer) : NULL;
    return call.work;
}

/* Room for any library's vectors, rwork and iwork, in one block. Few of its pages are touched. */
static bool reserve_spare(const Case *c)
{
    const size_t most = (size_t)case_side(c, 'w'), least = (size_t)c->m + (size_t)c->n - most;
    const size_t vectors = 2 * most * (strchr(c->letters, 'A') ? most : least);
    const size_t spare = (most + 1000) * (7 * least + 2 * (size_t)c->k + 10);
    double *const block = spare <= INT_MAX ? calloc(2 * (vectors + spare), sizeof *block) : NULL;
    if (!block) return false;
    call.u = block;
    call.vt = block + vectors;
    call.rwork = block + (2 * vectors);
    call.iwork = block + (2 * vectors) + spare;
    call.spare = (int)spare;
    return true;
}

static Function find_routine(const Case *c)
{
    char name[ROUTINE_NAME_SIZE], symbol[NAME_SIZE];
    routine_name(case_routine(c), c->type, name);
    if (case_has(c, FORTRAN))
        (void)snprintf(symbol, sizeof symbol, "%s_", name);
    else
        (void)snprintf(symbol, sizeof symbol, "cblas_%s%s%s", name, case_has(c, SUB) ? "_sub" : "",
                       call.batched ? "_batch_strided" : "");
    return find(symbol);
}

bool library_prepare(const Case *c, bool extensions)
{
    if (call.packed) ((void (*)(void *))find("mopa_packed_free"))(call.packed);
    free(call.work);
    free(call.u);
    call = (Call){.c = *c, .operands = operands_of(c), .batched = extensions && c->batch};
    call.function = extensions && c->packed ? pack_b(c) : find_routine(c);
    if (case_has(c, FREE_SIGNS) && !reserve_spare(c)) return false;
    return call.function && (!routine_takes(case_routine(c), "lwork") || reserve_work());
}

Call *library_call(void) { return &call; }

static double time_calls(long count)
{
    const double start = seconds_now();
    call_repeatedly(&call, count);
    return seconds_now() - start;
}

double library_time(long count)
{
    if (!case_has(&call.c, FRESH)) return time_calls(count);
    const int copies = call.operands.copies;
    double seconds = 0;
    for (; count > 0; count -= copies) {
        operands_reset(&call.c, &call.operands);
        seconds += time_calls(count < copies ? count : copies);
    }
    return seconds;
}
