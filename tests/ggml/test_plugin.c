/* The plug-in, through ggml's public interface. */
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ggml-alloc.h"
#include "ggml-cpu.h"
#include "layers.h"
#include "support.h"

enum { OUTPUTS = 40, INPUTS = 256 };

static ggml_backend_dev_t cpu;
static ggml_backend_t backend;
static ggml_backend_buffer_type_t ours;
static struct ggml_context *graph_context;

static struct ggml_context *new_context(void)
{
    return ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
}

static void load(void)
{
    setenv("MOPA_VERBOSE", "1", 1);
    setenv("MOPA_NUM_THREADS", "8", 1); /* which ggml's count must overrule */
    ggml_backend_load_all();
    ggml_backend_load_all(); /* as llama.cpp's programs may */
    cpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
    backend = ggml_backend_dev_init(cpu, NULL);
    ggml_backend_dev_get_extra_bufts_t list = NULL;
    *(void **)&list = ggml_backend_reg_get_proc_address(ggml_backend_dev_backend_reg(cpu),
                                                        "ggml_backend_dev_get_extra_bufts");
    ggml_backend_buffer_type_t *types = list(cpu);
    ck_assert_ptr_nonnull(ours = types[0]);
    ck_assert_str_eq(ggml_backend_buft_name(ours), "CPU_MOPA");
    ck_assert_ptr_ne(types[1], ours);
    graph_context = new_context();
    random_seed(1);
}

struct weights {
    struct ggml_tensor *tensor;
    char *bytes;
};

static struct weights new_weights(enum ggml_type type, int inputs, int outputs, int matrices)
{
    struct ggml_context *context = new_context();
    struct weights w = {ggml_new_tensor_3d(context, type, inputs, outputs, matrices),
                        random_blocks(type, (int64_t)inputs * outputs * matrices)};
    ggml_backend_buffer_set_usage(ggml_backend_alloc_ctx_tensors_from_buft(context, ours),
                                  GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
    ggml_backend_tensor_set(w.tensor, w.bytes, 0, ggml_nbytes(w.tensor));
    return w;
}

static struct ggml_tensor *new_input(enum ggml_type type, int a, int b, int c, int d)
{
    struct ggml_context *context = new_context();
    struct ggml_tensor *t = ggml_new_tensor_4d(context, type, a, b, c, d);
    ggml_backend_alloc_ctx_tensors(context, backend);
    for (int64_t i = 0; type == GGML_TYPE_F32 && i < ggml_nelements(t); i++)
        ((float *)t->data)[i] = (float)random_real();
    return t;
}

/* Through the scheduler, as llama.cpp does. Returns Mopa's log. */
static const char *compute(struct ggml_tensor *result, int threads)
{
    struct ggml_cgraph *graph = ggml_new_graph(graph_context);
    ggml_build_forward_expand(graph, result);
    ggml_backend_cpu_set_n_threads(backend, threads);
    ggml_backend_sched_t scheduler = ggml_backend_sched_new(&backend, NULL, 1, 64, false, true);
    capture_begin();
    const enum ggml_status status = ggml_backend_sched_graph_compute(scheduler, graph);
    const char *log = capture_end();
    ck_assert_int_eq(status, GGML_STATUS_SUCCESS);
    return log;
}

static int calls_in(const char *log)
{
    int calls = 0;
    for (; (log = strstr(log, "linear ")); log++) calls++;
    return calls;
}

static const float *row_at(const struct ggml_tensor *t, int64_t i, int64_t j, int64_t k)
{
    return (const void *)((const char *)t->data + i * t->nb[1] + j * t->nb[2] + k * t->nb[3]);
}

/* `bytes` are those of the first operand. */
static void assert_product(const struct ggml_tensor *y, const char *bytes)
{
    const struct ggml_tensor *w = y->src[0], *x = y->src[1];
    for (int k = 0; k < y->ne[3]; k++)
        for (int j = 0; j < y->ne[2]; j++)
            for (int i = 0; i < y->ne[1]; i++)
                assert_row(w->type, bytes + j / (y->ne[2] / w->ne[2]) * w->nb[2], w->ne[1],
                           w->ne[0], row_at(x, i, j, k), row_at(y, i, j, k));
}

/* Returns how many calls Mopa made of it. */
static int multiply(struct ggml_tensor *w, const char *bytes, struct ggml_tensor *x)
{
    struct ggml_tensor *y = ggml_mul_mat(graph_context, w, x);
    const int calls = calls_in(compute(y, 3));
    assert_product(y, bytes);
    return calls;
}

static struct ggml_tensor *rows_of_x(int rows)
{
    return new_input(GGML_TYPE_F32, INPUTS, rows, 1, 1);
}

START_TEST(each_format_multiplies_and_reads_back)
{
    const struct weights w = new_weights(PAIRINGS[_i].type, 2 * INPUTS, OUTPUTS, 1);
    ck_assert_int_eq(multiply(w.tensor, w.bytes, new_input(GGML_TYPE_F32, 2 * INPUTS, 1, 1, 1)), 1);
    static char copy[2 * INPUTS * OUTPUTS * 2];
    ggml_backend_tensor_get(w.tensor, copy, 0, ggml_nbytes(w.tensor));
    ck_assert(memcmp(copy, w.bytes, ggml_nbytes(w.tensor)) == 0);
    ck_assert_int_eq(multiply(w.tensor, w.bytes, new_input(GGML_TYPE_F32, 2 * INPUTS, 3, 1, 1)), 1);
}
END_TEST

START_TEST(x_may_be_any_view_with_contiguous_rows)
{
    const struct weights w = new_weights(GGML_TYPE_Q4_K, INPUTS, OUTPUTS, 1);
    struct ggml_context *c = graph_context;
    struct ggml_tensor *x = new_input(GGML_TYPE_F32, INPUTS, 3, 2, 2);
    const size_t row = x->nb[1];
    ck_assert_int_eq(multiply(w.tensor, w.bytes, x), 1);
    ck_assert_int_eq(multiply(w.tensor, w.bytes, ggml_permute(c, x, 0, 2, 1, 3)), 6);
    struct ggml_tensor *sparse = ggml_view_3d(c, x, INPUTS, 1, 4, row, 2 * row + 4, 4);
    ck_assert_int_eq(multiply(w.tensor, w.bytes, sparse), 1);
    struct ggml_tensor *overlapping = ggml_view_2d(c, x, INPUTS, 3, 8, 0);
    ck_assert_int_eq(multiply(w.tensor, w.bytes, overlapping), 3);
}
END_TEST

static int thread_count(void)
{
    int count = 0;
    DIR *folder = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(folder);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

/* The first thread to need a worker would start it, and it would stay for a second. */
START_TEST(products_run_on_ggml_s_threads_within_the_cap)
{
    enum { THREADS = 3, ROWS = 48 };
    struct ggml_threadpool_params pool = ggml_threadpool_params_default(THREADS);
    ggml_backend_cpu_set_threadpool(backend, ggml_threadpool_new(&pool));
    (void)compute(ggml_sqr(graph_context, ggml_soft_max(graph_context, rows_of_x(8))), THREADS);
    const int before = thread_count();

    mopa_set_sme_units(2);
    const struct weights w = new_weights(GGML_TYPE_Q4_0, 2 * INPUTS, emulated() ? 768 : 4096, 1);
    struct ggml_tensor *x = new_input(GGML_TYPE_F32, 2 * INPUTS, ROWS, 1, 1);
    for (int threads = THREADS; threads > 0; threads -= 2) {
        struct ggml_tensor *y = ggml_mul_mat(graph_context, w.tensor, x);
        const char *log = compute(y, threads);
        const char *shared = expects_sme() ? "threads=2" : "threads=3";
        ck_assert_msg(log_has_field(log, threads == 1 ? "threads=1" : shared), "%s", log);
        ck_assert(log_has_path(log, "streaming") == expects_sme());
        ck_assert_int_le(thread_count(), before);
        for (int row = 0; row < ROWS; row += ROWS - 1)
            assert_row(w.tensor->type, w.bytes, y->ne[0], x->ne[0], row_at(x, row, 0, 0),
                       row_at(y, row, 0, 0));
    }
}
END_TEST

/* One token, a few, and a prompt with a favourite expert; x has a row for each slot, or one for
 * all.
 */
START_TEST(experts_get_their_own_rows)
{
    enum { EXPERTS = 14, USED = 4 };
    const int outputs = _i % 2 ? 17 : 32; /* packed apart, or together */
    const int tokens = (int[]){1, 5, emulated() ? 70 : 600}[_i % 3], slots = _i / 3 % 2 ? USED : 1;
    const int threads = (int[]){1, 3, 4}[_i / 6];
    mopa_set_sme_units(2);
    const struct weights w = new_weights(GGML_TYPE_MXFP4, 64, outputs, EXPERTS);
    struct ggml_tensor *x = new_input(GGML_TYPE_F32, 64, slots, tokens, 1);
    struct ggml_tensor *ranks = new_input(GGML_TYPE_I32, EXPERTS, tokens, 1, 1);
    int32_t(*const ids)[EXPERTS] = ranks->data;
    for (int t = 0; t < tokens; t++)
        for (int s = 0; s < USED; s++)
            ids[t][s] = s ? (int32_t)random_between(4 * s - 3, 4 * s) : 0;
    struct ggml_tensor *y =
        ggml_mul_mat_id(graph_context, w.tensor, x,
                        ggml_view_2d(graph_context, ranks, USED, tokens, ranks->nb[1], 0));
    const char *log = compute(y, threads);
    ck_assert_int_ge(calls_in(log), USED);
    ck_assert(log_has_path(log, "streaming") == (expects_sme() && tokens > 5));
    for (int t = 0; t < tokens; t++)
        for (int s = 0; s < USED; s++)
            assert_row(w.tensor->type, w.bytes + ids[t][s] * w.tensor->nb[2], outputs, 64,
                       row_at(x, s % slots, t, 0), row_at(y, s, t, 0));
}
END_TEST

START_TEST(fewer_threads_than_planned_stay_within_the_work_buffer)
{
    enum { TOKENS = 512, DEPTH = 2048, FEW_OUTPUTS = 16 };
    const struct weights w = new_weights(GGML_TYPE_Q4_0, DEPTH, FEW_OUTPUTS, 2);
    struct ggml_tensor *x = new_input(GGML_TYPE_F32, DEPTH, 1, TOKENS, 1);
    struct ggml_tensor *ids = new_input(GGML_TYPE_I32, 1, TOKENS, 1, 1);
    for (int t = 0; t < TOKENS; t++) ((int32_t *)ids->data)[t] = t % 2;
    struct ggml_tensor *y = ggml_mul_mat_id(graph_context, w.tensor, x, ids);
    ggml_backend_alloc_ctx_tensors(graph_context, backend);
    struct ggml_cgraph *graph = ggml_new_graph(graph_context);
    ggml_build_forward_expand(graph, y);
    struct ggml_cplan plan = ggml_graph_plan(graph, 7, NULL);
    plan.work_data = guarded_alloc(plan.work_size, GUARD_AFTER);
    plan.n_threads = 2;
    capture_begin();
    ck_assert_int_eq(ggml_graph_compute(graph, &plan), GGML_STATUS_SUCCESS);
    ck_assert_int_eq(calls_in(capture_end()), 2);
    assert_row(w.tensor->type, w.bytes + w.tensor->nb[2], FEW_OUTPUTS, DEPTH,
               row_at(x, 0, TOKENS - 1, 0), row_at(y, 0, TOKENS - 1, 0));
}
END_TEST

/* Newer versions of ggml allow this. */
START_TEST(a_slot_without_an_expert_gives_zeros)
{
    const struct weights w = new_weights(GGML_TYPE_Q8_0, INPUTS, OUTPUTS, 2);
    struct ggml_tensor *x = rows_of_x(1), *ids = new_input(GGML_TYPE_I32, 2, 1, 1, 1);
    memcpy(ids->data, (int32_t[]){-1, 1}, 2 * sizeof(int32_t));
    struct ggml_tensor *y = ggml_mul_mat_id(graph_context, w.tensor, x, ids);
    ggml_backend_buffer_clear(ggml_backend_alloc_ctx_tensors(graph_context, backend), 0xff);
    ck_assert_int_eq(calls_in(compute(y, 2)), 1);
    for (int i = 0; i < OUTPUTS; i++) ck_assert_float_eq(row_at(y, 0, 0, 0)[i], 0);
    assert_row(w.tensor->type, w.bytes + w.tensor->nb[2], OUTPUTS, INPUTS, x->data,
               row_at(y, 1, 0, 0));
}
END_TEST

START_TEST(ggml_does_what_mopa_cannot)
{
    const struct weights w = new_weights(GGML_TYPE_Q5_0, INPUTS, OUTPUTS, _i == 2 ? 2 : 1);
    const size_t row = w.tensor->nb[1];
    if (_i == 0) {
        struct ggml_tensor *index = new_input(GGML_TYPE_I32, 1, 1, 1, 1);
        *(int32_t *)index->data = 33;
        struct ggml_tensor *y = ggml_get_rows(graph_context, w.tensor, index);
        (void)compute(y, 2);
        float decoded[INPUTS];
        ggml_get_type_traits(w.tensor->type)->to_float(w.bytes + 33 * row, decoded, INPUTS);
        for (int l = 0; l < INPUTS; l++) ck_assert_float_eq(row_at(y, 0, 0, 0)[l], decoded[l]);
    } else if (_i == 1) {
        struct ggml_tensor *part = ggml_view_2d(graph_context, w.tensor, INPUTS, 20, row, 3 * row);
        ck_assert_int_eq(multiply(part, w.bytes + 3 * row, rows_of_x(2)), 0);
    } else {
        ck_assert_int_eq(multiply(w.tensor, w.bytes, new_input(GGML_TYPE_F32, INPUTS, 2, 4, 1)), 0);
        return;
    }
    ck_assert_int_eq(multiply(w.tensor, w.bytes, rows_of_x(2)), 1);
}
END_TEST

START_TEST(no_write_leaves_a_stale_copy)
{
    const struct weights w = new_weights(GGML_TYPE_Q8_0, INPUTS, OUTPUTS, 1);
    const size_t row = w.tensor->nb[1], all = ggml_nbytes(w.tensor);
    if (_i == 0) {
        memcpy(w.bytes + row, w.bytes + 5 * row, row);
        ggml_backend_tensor_set(w.tensor, w.bytes + row, row, row);
    } else if (_i == 1) {
        memset(w.bytes + row, 0, row);
        ggml_backend_tensor_memset(w.tensor, 0, row, row);
    } else if (_i == 2) {
        memset(w.bytes, 0, all);
        ggml_backend_buffer_clear(w.tensor->buffer, 0);
    } else {
        (void)compute(ggml_cpy(graph_context, rows_of_x(OUTPUTS), w.tensor), 2);
        ggml_backend_tensor_get(w.tensor, w.bytes, 0, all);
    }
    ck_assert_int_eq(multiply(w.tensor, w.bytes, rows_of_x(2)), 0);

    char *const others = random_blocks(w.tensor->type, ggml_nelements(w.tensor));
    ggml_backend_tensor_set(w.tensor, others, 0, all);
    ck_assert_int_eq(multiply(w.tensor, others, rows_of_x(2)), 1);
    ggml_backend_tensor_get(w.tensor, w.bytes, 0, all);
    ck_assert(memcmp(w.bytes, others, all) == 0);
    ggml_backend_buffer_free(w.tensor->buffer);
}
END_TEST

/* As weight_buft_supported() in llama.cpp asks. */
static bool is_wanted(const char *name, enum ggml_type type, int outputs, enum ggml_op op)
{
    struct ggml_context *c = graph_context;
    struct ggml_tensor *w = ggml_set_name(ggml_new_tensor_2d(c, type, 4096, outputs), name);
    w->buffer = ggml_backend_buft_alloc_buffer(ours, 0);
    return ggml_backend_dev_supports_op(
        cpu, op == GGML_OP_MUL_MAT
                 ? ggml_mul_mat(c, w, ggml_new_tensor_2d(c, GGML_TYPE_F32, 4096, 512))
                 : ggml_get_rows(c, w, ggml_new_tensor_1d(c, GGML_TYPE_I32, 512)));
}

START_TEST(it_asks_only_for_weights_that_it_multiplies_by)
{
    for (int i = 0; i < FORMATS; i++)
        ck_assert(is_wanted("w", PAIRINGS[i].type, 16, GGML_OP_MUL_MAT));
    ck_assert(!is_wanted("w", GGML_TYPE_Q4_0, 16, GGML_OP_GET_ROWS));
    ck_assert(!is_wanted("w", GGML_TYPE_Q4_0, 15, GGML_OP_MUL_MAT));
    ck_assert(!is_wanted("w", GGML_TYPE_Q5_1, 16, GGML_OP_MUL_MAT));
    ck_assert(!is_wanted("w", GGML_TYPE_F16, 16, GGML_OP_MUL_MAT));
}
END_TEST

/* Weights of a ninth of the machine's memory each, asked about twice. */
START_TEST(a_model_beyond_the_memory_stays_partly_with_ggml)
{
    const int outputs = (int)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 9 /
                              (long)ggml_row_size(GGML_TYPE_Q8_0, 4096));
    bool wanted[2][8];
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < 8; i++)
            wanted[pass][i] =
                is_wanted((char[]){(char)('a' + i), 0}, GGML_TYPE_Q8_0, outputs, GGML_OP_MUL_MAT);
    ck_assert(!wanted[0][4]);
    ck_assert_mem_eq(wanted[0], wanted[1], sizeof *wanted);
    ck_assert(is_wanted("small", GGML_TYPE_Q8_0, 16, GGML_OP_MUL_MAT));
}
END_TEST

/* The plug-in lets go of a mapped file's pages, which would erase those of a private mapping. */
START_TEST(the_source_keeps_its_bytes)
{
    const struct weights w = new_weights(GGML_TYPE_Q8_0, INPUTS, 400, 1);
    const size_t all = ggml_nbytes(w.tensor);
    FILE *file = tmpfile();
    ck_assert(file && ftruncate(fileno(file), (off_t)all) == 0);
    char *source =
        mmap(NULL, all, PROT_READ | PROT_WRITE, _i ? MAP_SHARED : MAP_PRIVATE, fileno(file), 0);
    ck_assert_int_eq(fclose(file), 0);
    memcpy(source, w.bytes, all);
    ck_assert_int_eq(mprotect(source, all, PROT_READ), 0);
    ggml_backend_tensor_set(w.tensor, source, 0, all);
    ck_assert(memcmp(source, w.bytes, all) == 0);
}
END_TEST

Suite *test_suite(void)
{
    ggml_cpu_init(); /* its tables take long under an emulator */
    Suite *suite = suite_create("plugin");
    TCase *tests = tcase_create("plugin");
    tcase_add_checked_fixture(tests, load, NULL);
    tcase_add_loop_test(tests, each_format_multiplies_and_reads_back, 0, FORMATS);
    tcase_add_test(tests, x_may_be_any_view_with_contiguous_rows);
    tcase_add_test(tests, products_run_on_ggml_s_threads_within_the_cap);
    tcase_add_loop_test(tests, experts_get_their_own_rows, 0, 18);
    tcase_add_test(tests, fewer_threads_than_planned_stay_within_the_work_buffer);
    tcase_add_test(tests, a_slot_without_an_expert_gives_zeros);
    tcase_add_loop_test(tests, ggml_does_what_mopa_cannot, 0, 3);
    tcase_add_loop_test(tests, no_write_leaves_a_stale_copy, 0, 4);
    tcase_add_test(tests, it_asks_only_for_weights_that_it_multiplies_by);
    tcase_add_test(tests, a_model_beyond_the_memory_stays_partly_with_ggml);
    tcase_add_loop_test(tests, the_source_keeps_its_bytes, 0, 2);
    suite_add_tcase(suite, tests);
    return suite;
}
