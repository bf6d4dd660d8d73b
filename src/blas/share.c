#include "blas/share.h"

#include "base/index.h"
#include "threading/job.h"

enum { PIECE_BYTES = 8 << 20, PIECE_GRAINS = 16 };

struct pieces {
    struct share share;
    ptrdiff_t size;
};

static void run_piece(void *context, ptrdiff_t index)
{
    const struct pieces *pieces = context;
    const ptrdiff_t first = index * pieces->size;
    pieces->share.run(pieces->share.context, first,
                      min(pieces->size, pieces->share.length - first));
}

int mopa_share(struct share share, int thread_limit)
{
    const ptrdiff_t wanted = clamp(share.bytes / max(mopa_tuning.vector_task, 1), 1, thread_limit);
    /* With several pieces each, a slow core holds nobody up. But small ones would change cores from
     * call to call, and so lose their place in the cache. */
    const ptrdiff_t each =
        min(share.bytes / PIECE_BYTES, share.length / share.grain / PIECE_GRAINS) / wanted;
    const ptrdiff_t size = ceil_div(share.length, wanted == 1 ? 1 : wanted * max(each, 1));
    struct pieces pieces = {share, round_up(size, share.grain)};
    const ptrdiff_t count = ceil_div(share.length, pieces.size);
    const int threads = (int)min(wanted, count);
    mopa_parallel(threads, count, run_piece, &pieces);
    return threads;
}
