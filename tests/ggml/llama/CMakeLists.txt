# libllama and ggml for the emulated chips, built as cheaply as can be.
cmake_minimum_required(VERSION 3.21)
project(EmulatedLlama C CXX)

set(BUILD_SHARED_LIBS ON CACHE BOOL "")
foreach(option GGML_NATIVE GGML_OPENMP GGML_CCACHE GGML_LLAMAFILE LLAMA_ALL_WARNINGS)
    set(${option} OFF CACHE BOOL "")
endforeach()
add_subdirectory(${TREE} tree)

# One compilation for the models, which share their headers. The others have names that clash.
file(GLOB others ${TREE}/src/*.cpp ${TREE}/src/models/gemma4.cpp ${TREE}/src/models/qwen3next.cpp)
set_target_properties(llama PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(${others} TARGET_DIRECTORY llama PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
