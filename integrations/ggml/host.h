/* The ggml that loaded the plug-in. Nothing is linked against it, so that the plug-in loads into
 * any version, and into one whose CPU backend is itself a plug-in. */
#pragma once
#include "ggml-backend-impl.h"
#include "ggml-cpu-impl.h"

#ifdef __cplusplus
extern "C" {
#endif

#define HOST_FUNCTIONS(X)                                                                          \
    X(ggml_backend_buffer_get_size)                                                                \
    X(ggml_backend_buffer_init)                                                                    \
    X(ggml_backend_buft_get_device)                                                                \
    X(ggml_backend_buft_name)                                                                      \
    X(ggml_backend_dev_supports_op)                                                                \
    X(ggml_backend_reg_dev_get)                                                                    \
    X(ggml_get_name)                                                                               \
    X(ggml_nbytes)                                                                                 \
    X(ggml_op_name)

struct host {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    HOST_FUNCTIONS(MEMBER)
    MEMBER(ggml_barrier)
#undef MEMBER
    void *(*extra_buffer_types)(void); /* a std::vector of them, best first */
    ggml_backend_dev_t cpu;
};

extern struct host host;

/* An address in ggml's CPU backend, if the program is linked to that; otherwise NULL. */
const void *linked_backend(void);

/* Fills `host`, given an address in ggml's code. Otherwise says why not, and returns false. */
bool find_host(const void *caller);

/* Says on stderr that the plug-in stays out, and why. Returns false. */
__attribute__((format(printf, 1, 2))) bool decline(const char *format, ...);

#ifdef __cplusplus
}
#endif
