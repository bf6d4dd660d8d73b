#include "products.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "interface/plugin.h"
#include "threading/limits.h"
#include "threading/team.h"
#include "weights.h"

/* The rows that go to one expert. */
struct group {
    int expert, first, rows;
};

/* Groups from `first` to `end`, heaviest first, on which at most `threads` may work. The whole team
 * multiplies those before `next`, one after another. Then each thread takes the rest one by one. */
struct queue {
    int first, end, threads;
    atomic_int next;
};

/* What the threads share, in ggml's work buffer. The arrays follow it there. */
struct board {
    struct team team;
    const struct ggml_tensor *op;
    int threads;
    struct queue queues[2]; /* those for a matrix unit, if it has a cap; then the others */
    bool any_shared;
    struct group *groups;
    int *choices; /* each group's in turn, as token * the experts for each token + slot */
    float *scratch;
};

static bool has_float_rows(const struct ggml_tensor *t)
{
    bool fits = t->type == GGML_TYPE_F32 && t->nb[0] == sizeof(float) &&
                t->ne[1] * t->ne[2] * t->ne[3] <= INT_MAX;
    for (int i = 1; i < GGML_MAX_DIMS; i++)
        fits &= t->nb[i] % sizeof(float) == 0 && t->nb[i] / sizeof(float) <= INT_MAX;
    return fits;
}

bool is_layer(const struct ggml_tensor *op)
{
    const bool experts = op->op == GGML_OP_MUL_MAT_ID;
    return (experts || (op->op == GGML_OP_MUL_MAT && op->src[0]->ne[2] == 1)) &&
           is_packable(op->src[0]) && has_float_rows(op->src[1]) && has_float_rows(op);
}

static void multiply(const mopa_packed *w, int64_t rows, const float *x, int64_t ldx, float *y,
                     int64_t ldy)
{
    (void)mopa_linear(w, (mopa_int)rows, x, (mopa_int)ldx, NULL, -INFINITY, INFINITY, y,
                      (mopa_int)ldy);
}

/* Rows count through all three of the higher dimensions. */
static float *row_of(const struct ggml_tensor *t, int64_t row)
{
    const int64_t plane = row / t->ne[1];
    return (float *)(void *)((char *)t->data + row % t->ne[1] * t->nb[1] +
                             plane % t->ne[2] * t->nb[2] + plane / t->ne[2] * t->nb[3]);
}

/* How many rows at a time lie evenly apart and do not overlap, and by how many floats. */
static int64_t even_rows(const struct ggml_tensor *t, int64_t *ld)
{
    int64_t rows = 1;
    *ld = t->ne[0];
    for (int i = 1; i < GGML_MAX_DIMS; i++) {
        const int64_t stride = (int64_t)(t->nb[i] / sizeof(float));
        if (t->ne[i] == 1) continue;
        if (rows == 1 && stride >= *ld) *ld = stride;
        if (stride != rows * *ld) break;
        rows *= t->ne[i];
    }
    return rows;
}

static void run_dense(void *argument)
{
    const struct ggml_tensor *y = ((const struct board *)argument)->op, *x = y->src[1];
    int64_t ldx = 0, ldy = 0;
    const int64_t rows = min(even_rows(x, &ldx), even_rows(y, &ldy));
    for (int64_t row = 0; row < y->ne[1] * y->ne[2] * y->ne[3]; row += rows)
        multiply(handle_of(y->src[0], 0), rows, row_of(x, row), ldx, row_of(y, row), ldy);
}

/* An expert's rows of x are gathered, and those of y scattered, so many at a time by one thread. */
static ptrdiff_t scratch_rows(const struct ggml_tensor *op, int threads)
{
    return clamp(512 / threads, min(64, op->ne[2]), op->ne[2]);
}

static ptrdiff_t scratch_floats(const struct ggml_tensor *op, int threads)
{
    return round_up(scratch_rows(op, threads) * (op->src[1]->ne[0] + op->ne[0]), LONGEST_LINE);
}

/* OpenMP may give ggml fewer threads than it planned for, and those may need more between them. */
size_t work_bytes(const struct ggml_tensor *op, int threads)
{
    const size_t board = LONGEST_LINE + sizeof(struct board);
    if (op->op == GGML_OP_MUL_MAT) return board;
    ptrdiff_t floats = 0;
    for (int given = 1; given <= threads; given++)
        floats = max(floats, given * scratch_floats(op, given));
    return board + floats * sizeof(float) + op->src[0]->ne[2] * sizeof(struct group) +
           op->ne[1] * op->ne[2] * sizeof(int);
}

/* A token has a row of x for each of its experts, or one for all. */
static const float *input_of(const struct ggml_tensor *op, int choice)
{
    const struct ggml_tensor *x = op->src[1];
    return row_of(x, choice / op->ne[1] * x->ne[1] + choice % op->ne[1] % x->ne[1]);
}

static void run_group(const struct board *board, struct group group, float *x, ptrdiff_t most)
{
    const struct ggml_tensor *op = board->op;
    const mopa_packed *w = handle_of(op->src[0], group.expert);
    const int64_t inputs = op->src[1]->ne[0], outputs = op->ne[0];
    const int *choices = board->choices + group.first;
    if (group.rows == 1) {
        multiply(w, 1, input_of(op, *choices), inputs, row_of(op, *choices), outputs);
        return;
    }
    for (ptrdiff_t left = group.rows, rows = 0; left > 0; left -= rows, choices += rows) {
        rows = ceil_div(left, ceil_div(left, most));
        float *const y = x + rows * inputs;
        for (ptrdiff_t i = 0; i < rows; i++)
            memcpy(x + i * inputs, input_of(op, choices[i]), inputs * sizeof *x);
        multiply(w, rows, x, inputs, y, outputs);
        for (ptrdiff_t i = 0; i < rows; i++)
            memcpy(row_of(op, choices[i]), y + i * outputs, outputs * sizeof *y);
    }
}

/* -1 stands for no expert. */
static int expert_of(const struct ggml_tensor *op, int choice)
{
    const struct ggml_tensor *ids = op->src[2];
    int32_t id = 0;
    memcpy(&id,
           (char *)ids->data + choice % op->ne[1] * ids->nb[0] + choice / op->ne[1] * ids->nb[1],
           sizeof id);
    return id >= 0 && id < op->src[0]->ne[2] ? id : -1;
}

static int by_rows(const void *a, const void *b)
{
    return ((const struct group *)b)->rows - ((const struct group *)a)->rows;
}

/* Returns how many experts have any rows. */
static int form_groups(const struct board *board)
{
    const struct ggml_tensor *op = board->op;
    const int experts = (int)op->src[0]->ne[2], choices = (int)(op->ne[1] * op->ne[2]);
    struct group *const groups = board->groups;
    for (int e = 0; e < experts; e++) groups[e] = (struct group){e, 0, 0};
    for (int choice = 0; choice < choices; choice++) {
        const int e = expert_of(op, choice);
        if (e >= 0)
            groups[e].rows++;
        else
            memset(row_of(op, choice), 0, op->ne[0] * sizeof(float));
    }
    for (int e = 0, end = 0; e < experts; e++) groups[e].first = end += groups[e].rows;
    for (int choice = choices - 1; choice >= 0; choice--) {
        const int e = expert_of(op, choice);
        if (e >= 0) board->choices[--groups[e].first] = choice;
    }
    int count = 0;
    for (int e = 0; e < experts; e++)
        if (groups[e].rows) groups[count++] = groups[e];
    qsort(groups, (size_t)count, sizeof *groups, by_rows);
    return count;
}

/* A thread that has a group to itself waits for nobody. So groups are shared only while one would
 * outlast a thread's fair part of the rest, or a few would leave threads idle in the last round. */
static void fill_queue(struct board *board, struct queue *queue, int first, int end, int threads)
{
    enum { READING = 4, FEW_ROUNDS = 4 }; /* reading the weights takes as long as some rows */
    int64_t rest = 0;
    for (int i = first; i < end; i++) rest += board->groups[i].rows + READING;
    int next = first;
    for (; next < end; next++) {
        const int64_t cost = board->groups[next].rows + READING;
        const int left = end - next;
        if (cost * threads <= rest && (left % threads == 0 || left > FEW_ROUNDS * threads)) break;
        rest -= cost;
    }
    *queue = (struct queue){first, end, threads, next};
    board->any_shared |= next > first;
}

static void route(struct board *board)
{
    const struct ggml_tensor *op = board->op;
    board->scratch = (float *)(void *)(board + 1);
    board->groups = (void *)(board->scratch + board->threads * scratch_floats(op, board->threads));
    board->choices = (void *)(board->groups + op->src[0]->ne[2]);
    const int count = form_groups(board), units = mopa_get_sme_units();
    const ptrdiff_t least =
        units && units < board->threads ? mopa_private_block_kernels().unit_rows : PTRDIFF_MAX;
    int large = 0;
    while (large < count && board->groups[large].rows >= least) large++;
    fill_queue(board, &board->queues[0], 0, large, units);
    fill_queue(board, &board->queues[1], large, count, board->threads);
}

static void run_shared_groups(void *argument)
{
    const struct board *board = argument;
    const ptrdiff_t most = board->threads * scratch_rows(board->op, board->threads);
    for (const struct queue *queue = board->queues; queue < board->queues + 2; queue++)
        for (int i = queue->first; i < queue->next; i++)
            run_group(board, board->groups[i], board->scratch, most);
}

struct member {
    struct board *board;
    int number;
};

static void run_own_groups(void *argument)
{
    const struct member *member = argument;
    struct board *board = member->board;
    float *scratch = board->scratch + member->number * scratch_floats(board->op, board->threads);
    for (struct queue *queue = board->queues; queue < board->queues + 2; queue++)
        for (int i = 0; member->number < queue->threads && (i = queue->next++) < queue->end;)
            run_group(board, board->groups[i], scratch, scratch_rows(board->op, board->threads));
}

/* ggml's barrier after each operation keeps the board until the last thread has left. */
void run_layer(const struct ggml_compute_params *params, const struct ggml_tensor *op)
{
    const bool leads = params->ith == 0, dense = op->op == GGML_OP_MUL_MAT;
    char *const work = params->wdata;
    struct board *const board = (void *)(work + -(uintptr_t)work % LONGEST_LINE);
    if (leads) {
        *board = (struct board){
            .team.size = (int)min(params->nth, MOST_THREADS), .op = op, .threads = params->nth};
        if (!dense) route(board);
    }
    host.ggml_barrier(params->threadpool);
    if (dense || board->any_shared)
        mopa_private_work_as_team(&board->team,
                                  !leads  ? NULL
                                  : dense ? run_dense
                                          : run_shared_groups,
                                  board);
    if (!dense)
        mopa_private_work_as_team(&(struct team){.size = 1}, run_own_groups,
                                  &(struct member){board, params->ith});
}
