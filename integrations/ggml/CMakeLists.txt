enable_language(CXX)
include(Plugin.cmake)
mopa_ggml_plugin(ggml_mopa ${MOPA_LLAMA_SOURCE} ${PROJECT_BINARY_DIR})
