/* usage: generate FILE 1B|tiny MIX [VOCABULARY]
 * Writes a Llama of random weights, in the formats that llama-quantize gives that mix. The
 * vocabulary comes from another GGUF file; without one, the tokens have no text. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ggml.h"
#include "gguf.h"

struct shape {
    uint32_t layers, width, hidden, heads, kv_heads, tokens, experts;
};

/* Llama-3.2-1B; and one that an emulator can run, whose tokens each use all of its experts. */
static const struct shape LARGE = {16, 2048, 8192, 32, 8, 128256, 0};
static const struct shape TINY = {1, 256, 256, 4, 2, 96, 2};

/* `finer` is for some layers' attn_v and ffn_down. The embedding is also the output layer. */
static const struct mix {
    const char *name;
    enum ggml_type most, finer, embedding;
} MIXES[] = {{"Q4_0", GGML_TYPE_Q4_0, GGML_TYPE_Q4_0, GGML_TYPE_Q6_K},
             {"Q4_K_M", GGML_TYPE_Q4_K, GGML_TYPE_Q6_K, GGML_TYPE_Q6_K},
             {"Q6_K", GGML_TYPE_Q6_K, GGML_TYPE_Q6_K, GGML_TYPE_Q6_K},
             {"Q8_0", GGML_TYPE_Q8_0, GGML_TYPE_Q8_0, GGML_TYPE_Q8_0}};
enum { MIX_COUNT = sizeof MIXES / sizeof *MIXES };

static struct ggml_context *tensors;
static struct gguf_context *model;

static void add(const char *name, uint32_t layer, enum ggml_type type, int64_t inputs,
                int64_t outputs, int64_t matrices)
{
    char full[GGML_MAX_NAME];
    if (layer == UINT32_MAX)
        (void)snprintf(full, sizeof full, "%s.weight", name);
    else
        (void)snprintf(full, sizeof full, "blk.%u.%s.weight", layer, name);
    gguf_add_tensor(
        model, ggml_set_name(ggml_new_tensor_3d(tensors, type, inputs, outputs, matrices), full));
}

static void add_layer(struct shape s, struct mix mix, uint32_t i)
{
    /* use_more_bits() in llama.cpp's src/llama-quant.cpp. */
    const bool more = i < s.layers / 8 || i >= 7 * s.layers / 8 || (i - s.layers / 8) % 3 == 2;
    const enum ggml_type finer = more ? mix.finer : mix.most;
    const uint32_t kv = s.width / s.heads * s.kv_heads, matrices = s.experts ? s.experts : 1;
    add("attn_norm", i, GGML_TYPE_F32, s.width, 1, 1);
    add("attn_q", i, mix.most, s.width, s.width, 1);
    add("attn_k", i, mix.most, s.width, kv, 1);
    add("attn_v", i, finer, s.width, kv, 1);
    add("attn_output", i, mix.most, s.width, s.width, 1);
    add("ffn_norm", i, GGML_TYPE_F32, s.width, 1, 1);
    if (s.experts) add("ffn_gate_inp", i, mix.most, s.width, s.experts, 1);
    add(s.experts ? "ffn_gate_exps" : "ffn_gate", i, mix.most, s.width, s.hidden, matrices);
    add(s.experts ? "ffn_up_exps" : "ffn_up", i, mix.most, s.width, s.hidden, matrices);
    add(s.experts ? "ffn_down_exps" : "ffn_down", i, finer, s.hidden, s.width, matrices);
}

static void describe(struct shape s, struct mix mix)
{
    gguf_set_val_str(model, "general.architecture", "llama");
    gguf_set_val_u32(model, "llama.block_count", s.layers);
    gguf_set_val_u32(model, "llama.context_length", 4096);
    gguf_set_val_u32(model, "llama.embedding_length", s.width);
    gguf_set_val_u32(model, "llama.feed_forward_length", s.hidden);
    gguf_set_val_u32(model, "llama.attention.head_count", s.heads);
    gguf_set_val_u32(model, "llama.attention.head_count_kv", s.kv_heads);
    gguf_set_val_f32(model, "llama.attention.layer_norm_rms_epsilon", 1e-5F);
    gguf_set_val_u32(model, "llama.rope.dimension_count", s.width / s.heads);
    gguf_set_val_u32(model, "llama.vocab_size", s.tokens);
    gguf_set_val_u32(model, "llama.expert_count", s.experts);
    gguf_set_val_u32(model, "llama.expert_used_count", s.experts);
    add("token_embd", UINT32_MAX, mix.embedding, s.width, s.tokens, 1);
    add("output_norm", UINT32_MAX, GGML_TYPE_F32, s.width, 1, 1);
    for (uint32_t i = 0; i < s.layers; i++) add_layer(s, mix, i);
}

static uint32_t draw(void)
{
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

/* Quantising every weight would take minutes, so pieces are drawn from a few that are quantised. */
static void write_tensor(FILE *file, const struct ggml_tensor *t)
{
    enum { PIECE = 256, PIECES = 64 };
    static float values[PIECES * PIECE];
    static char pieces[sizeof values];
    const float range = sqrtf(3 / (float)t->ne[0]);
    for (int i = 0; i < PIECES * PIECE; i++)
        values[i] = t->ne[1] == 1 ? 1 : range * ((float)draw() * 0x1p-31F - 1);
    const size_t bytes =
        ggml_quantize_chunk(t->type, values, pieces, 0, PIECES, PIECE, NULL) / PIECES;
    for (int64_t i = 0; i < ggml_nelements(t); i += PIECE)
        (void)fwrite(pieces + draw() % PIECES * bytes, bytes, 1, file);
    for (size_t end = ggml_nbytes(t); end % GGUF_DEFAULT_ALIGNMENT; end++) (void)fputc(0, file);
}

static int fail(const char *what, const char *which)
{
    (void)fprintf(stderr, "generate: %s %s\n", what, which);
    return 2;
}

int main(int count, char **words)
{
    if (count < 4 || count > 5) return fail("takes", "FILE 1B|tiny MIX [VOCABULARY]");
    const bool tiny = strcmp(words[2], "tiny") == 0;
    if (!tiny && strcmp(words[2], "1B") != 0) return fail("has no shape", words[2]);
    const struct mix *mix = MIXES;
    while (mix < MIXES + MIX_COUNT && strcmp(mix->name, words[3]) != 0) mix++;
    if (mix == MIXES + MIX_COUNT) return fail("has no mix", words[3]);

    model = words[4] ? gguf_init_from_file(words[4], (struct gguf_init_params){.no_alloc = true})
                     : gguf_init_empty();
    if (!model) return fail("cannot read", words[4]);
    if (!words[4]) gguf_set_val_str(model, "tokenizer.ggml.model", "none");
    tensors = ggml_init((struct ggml_init_params){.mem_size = 1 << 20, .no_alloc = true});
    describe(tiny ? TINY : LARGE, *mix);

    FILE *file = gguf_write_to_file(model, words[1], true) ? fopen(words[1], "ab") : NULL;
    if (!file) return fail("cannot write", words[1]);
    for (struct ggml_tensor *t = ggml_get_first_tensor(tensors); t;
         t = ggml_get_next_tensor(tensors, t))
        write_tensor(file, t);
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? fail("cannot write", words[1]) : 0;
}
