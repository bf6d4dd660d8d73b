/* The tensors in the plug-in's buffers. Each has Mopa's handles, one for each matrix, or is
 * *plain*: its bytes are at its `data` as ggml has them, which until then is only reserved.
 * Whatever the handles cannot serve makes it plain, and ggml does that work. A read leaves it with
 * both. */
#pragma once
#include "ggml.h"
#include "mopa.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether Mopa multiplies by such a tensor. */
bool is_packable(const struct ggml_tensor *tensor);

/* What one buffer holds. Those that return NULL or false had no memory. */
struct store;
struct store *store_new(size_t bytes);
void *store_base(const struct store *store);
bool store_add(struct store *store, struct ggml_tensor *tensor);
bool store_fill(struct store *store, uint8_t value);
void store_free(struct store *store);

/* These take a view too. */
bool write_weights(const struct ggml_tensor *tensor, const void *from, size_t offset, size_t bytes);
bool make_plain(const struct ggml_tensor *tensor, bool for_writing);

/* NULL if it has none, as a view never does. */
const mopa_packed *handle_of(const struct ggml_tensor *tensor, int64_t matrix);

#ifdef __cplusplus
}
#endif
