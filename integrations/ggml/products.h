/* MUL_MAT and MUL_MAT_ID by a tensor that has handles, on ggml's threads. */
#pragma once
#include "host.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the operation is one of those, with operands laid out as Mopa reads them. */
bool is_layer(const struct ggml_tensor *op);

/* The room that it needs in ggml's work buffer. */
size_t work_bytes(const struct ggml_tensor *op, int threads);

/* Each of ggml's threads calls this. */
void run_layer(const struct ggml_compute_params *params, const struct ggml_tensor *op);

#ifdef __cplusplus
}
#endif
