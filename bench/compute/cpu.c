#include "cpu.h"

#include <string.h>

#include "base/index.h"
#include "cpu/cpu.h"
#include "instruction_sets.h"
#include "kernels/table.h"
#include "parallel.h"
#include "runtime/runtime.h"
#include "stages.h"
#include "standard/standard.h"
#include "threading/limits.h"

#define DECLARE(isa) extern const struct compute_kernels compute_##isa##_s, compute_##isa##_d;
#define ENTRY(isa) {&compute_##isa##_s, &compute_##isa##_d},
EACH_SIMD(DECLARE)
static const struct compute_kernels *const simd[][PRECISIONS] = {EACH_SIMD(ENTRY)};

#if MOPA_HAVE_SME
DECLARE(sme)
static const struct compute_kernels *const sme[PRECISIONS] = {&compute_sme_s, &compute_sme_d};
#else
static const struct compute_kernels *const sme[PRECISIONS] = {NULL, NULL};
#endif

/* These only name the two ways in which a standard workload runs. */
static const struct compute_kernels standard_scalar = {.name = "scalar"},
                                    standard_mopa = {.name = "mopa"};

const char *cpu_backend(int index)
{
    if (index == 0) return "scalar";
    const struct listed_kernel *k = NULL;
    int count = 0;
    while ((k = mopa_next_backend(k))) count++;
    for (; count >= index; count--) k = mopa_next_backend(k);
    return k ? k->backend : NULL;
}

/* NULL unless it runs here. */
static const struct listed_kernel *find_backend(const char *name)
{
    const struct listed_kernel *k = mopa_next_backend(NULL);
    while (k && strcmp(k->backend, name) != 0) k = mopa_next_backend(k);
    return k;
}

static const struct compute_kernels *simd_kernels(const struct listed_kernel *backend, bool wide)
{
    size_t i = 0;
    while (backend->is_unit) backend = mopa_next_backend(backend);
    while (i + 1 < COUNT_OF(simd) && strcmp(simd[i][wide]->name, backend->backend) != 0) i++;
    return simd[i][wide];
}

const struct compute_kernels *cpu_kernels(const char *name, const struct job *job)
{
    static const struct compute_kernels *const scalar[PRECISION_KINDS] = {
        &compute_scalar_s, &compute_scalar_d, &compute_scalar_half};
    const bool plain = !strcmp(name, "scalar"), automatic = !strcmp(name, "auto");
    if (job->workload == STANDARD) {
        if (automatic && job->standard->mopa) return &standard_mopa;
        return automatic || plain ? &standard_scalar : NULL;
    }
    if (plain) return scalar[job->precision];

    const bool wide = job->precision == DOUBLE;
    const char *usual = mopa_runtime()->name; /* also reads the settings that streaming needs */
    const struct listed_kernel *backend = find_backend(automatic ? usual : name);
    if (!backend || job->precision == HALF) return NULL;

    /* Streaming SVE is slower than NEON on the chips so far, so it runs only by name. */
    const bool streams = job->workload == MANDELBROT
                             ? !automatic
                             : !wide || mopa_cpu()->features & FEATURE_SME_F64F64;
    return streams && backend->needs & FEATURE_SME ? sme[wide] : simd_kernels(backend, wide);
}

int cpu_threads(const struct compute_kernels *kernels)
{
    if (kernels == &standard_scalar) return 1;
    return kernels == sme[FLOAT] || kernels == sme[DOUBLE] ? mopa_sme_thread_limit()
                                                           : mopa_thread_limit();
}

/* What a thread takes at a time, and the outputs made from one mirrored copy of a signal's end. */
enum { CHUNK_ROWS = 16, CHUNK_OUTPUTS = 16384, EDGE_OUTPUTS = 16 };

struct work {
    const struct compute_kernels *kernels;
    const struct job *job;
    const struct stage *stage;
};

static char *address(const struct job *job, struct place place, ptrdiff_t i)
{
    return (char *)job->data[place.buffer] + (place.offset + i) * real_bytes(job->precision);
}

static void escape_chunk(void *context, ptrdiff_t chunk)
{
    const struct work *work = context;
    const struct job *job = work->job;
    const ptrdiff_t width = job->frame.width, row = chunk * CHUNK_ROWS;
    work->kernels->escape(&(struct band){
        .re = job->data[INPUT],
        .im = address(job, (struct place){INPUT, width}, row),
        .width = width,
        .rows = min(job->frame.height - row, CHUNK_ROWS),
        .limit = (uint32_t)job->frame.limit,
        .counts = (uint32_t *)job->data[OUTPUT] + row * width,
    });
}

/* ... x1 x0 | x0 x1 ... , repeated for a signal shorter than the filter. */
static ptrdiff_t mirrored(ptrdiff_t i, ptrdiff_t length)
{
    i = (i < 0 ? -1 - i : i) % (2 * length);
    return min(i, 2 * length - 1 - i);
}

static void filter_chunk(void *context, ptrdiff_t chunk)
{
    const struct work *work = context;
    const struct job *job = work->job;
    const struct stage *stage = work->stage;
    const struct filter *f = &filters[stage->kind];
    const ptrdiff_t size = real_bytes(job->precision), reach = (TAPS - 1) * f->in_step + f->gap + 1;
    const ptrdiff_t end = min((chunk + 1) * CHUNK_OUTPUTS, stage->count);
    double edge[2 * (EDGE_OUTPUTS + TAPS)];
    struct span span = {.kind = stage->kind};
    for (ptrdiff_t i = chunk * CHUNK_OUTPUTS; i < end; i += span.count) {
        const ptrdiff_t first = i * f->in_step - f->lead, spare = stage->length - first - reach;
        const bool inside = first >= 0 && spare >= 0;
        span.count = min(end - i, inside ? spare / f->in_step + 1 : EDGE_OUTPUTS);
        for (ptrdiff_t k = 0; !inside && k < (span.count - 1) * f->in_step + reach; k++)
            memcpy((char *)edge + k * size,
                   address(job, stage->in[0], mirrored(first + k, stage->length)), (size_t)size);
        for (int s = 0; s < 2; s++) {
            span.in[s] =
                (inside ? address(job, stage->in[s], first) : (char *)edge) + s * f->gap * size;
            span.out[s] = address(job, stage->out[s], i * f->out_step);
        }
        work->kernels->filter(&span);
    }
}

void cpu_run(const struct compute_kernels *kernels, int threads, const struct job *job)
{
    if (kernels == &standard_scalar) {
        job->standard->scalar(job);
        return;
    }
    if (kernels == &standard_mopa) {
        mopa_set_limit(LIMIT_THREADS, threads);
        job->standard->mopa(job);
        mopa_set_limit(LIMIT_THREADS, 0);
        return;
    }
    struct work work = {kernels, job, NULL};
    if (job->workload == MANDELBROT) {
        run_in_parallel(threads, ceil_div(job->frame.height, CHUNK_ROWS), escape_chunk, &work);
        return;
    }
    struct stage stages[MOST_LEVELS];
    const ptrdiff_t count = plan_stages(job, stages);
    for (work.stage = stages; work.stage < stages + count; work.stage++)
        run_in_parallel(threads, ceil_div(work.stage->count, CHUNK_OUTPUTS), filter_chunk, &work);
}

bool cpu_check(const struct job *job)
{
    struct job reference = *job;
    if (!job_allocate(&reference, 0)) return false;
    memcpy(reference.data[INPUT], job->data[INPUT], (size_t)job->bytes[INPUT]);
    cpu_run(cpu_kernels("scalar", job), mopa_thread_limit(), &reference);
    const bool agrees = job_agrees(job, &reference);
    job_free(&reference);
    return agrees;
}
