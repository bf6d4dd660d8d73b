/* usage: logits MODEL
 * Runs a prompt and then single tokens, with the extra buffer types and without, as --no-repack
 * does, and fails unless the logits agree. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "llama.h"

enum { PROMPT = 40, STEPS = 3, TOKENS = 96 };

static bool run(const char *path, bool extra, float logits[STEPS][TOKENS])
{
    struct llama_model_params loading = llama_model_default_params();
    loading.use_extra_bufts = extra;
    struct llama_model *model = llama_model_load_from_file(path, loading);
    struct llama_context_params running = llama_context_default_params();
    running.n_ctx = 256;
    running.n_threads = running.n_threads_batch = 2;
    struct llama_context *context = model ? llama_init_from_model(model, running) : NULL;
    if (!context) return false;
    llama_token tokens[PROMPT];
    for (int i = 0; i < PROMPT; i++) tokens[i] = 7 * i % TOKENS;
    for (int step = 0; step < STEPS; step++) {
        if (llama_decode(context, llama_batch_get_one(tokens + step, step ? 1 : PROMPT)))
            return false;
        memcpy(logits[step], llama_get_logits_ith(context, -1), sizeof logits[step]);
    }
    llama_free(context);
    llama_model_free(model);
    return true;
}

int main(int count, char **words)
{
    static float theirs[STEPS][TOKENS], ours[STEPS][TOKENS];
    ggml_backend_load_all();
    if (count != 2 || !run(words[1], false, theirs)) return 2;
    (void)fputs("now with the extra buffer types\n", stderr);
    if (!run(words[1], true, ours)) return 2;
    for (int step = 0; step < STEPS; step++) {
        double errors = 0, squares = 0;
        for (int i = 0; i < TOKENS; i++) {
            errors += pow(ours[step][i] - theirs[step][i], 2);
            squares += pow(theirs[step][i], 2);
        }
        printf("step %d: the logits differ by %.4f of their size\n", step, sqrt(errors / squares));
        /* Each rounds the activations to 8 bits in its own way, in five products one after another.
         */
        if (!(sqrt(errors / squares) < 0.1)) return 1;
    }
    return 0;
}
