# A project of its own: llama.cpp's TREE as its users build it for this machine, and the generator.
cmake_minimum_required(VERSION 3.21)
project(LlamaRace C CXX)

set(BUILD_SHARED_LIBS ON CACHE BOOL "")
set(LLAMA_OPENSSL OFF CACHE BOOL "")
set(LLAMA_BUILD_SERVER OFF CACHE BOOL "")
# These are on by default only where llama.cpp is the top project.
foreach(option LLAMA_BUILD_COMMON LLAMA_BUILD_TOOLS)
    set(${option} ON CACHE BOOL "")
endforeach()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_subdirectory(${TREE} tree)
# Most of the build's time would go to parsers and downloads, which are not timed.
foreach(target llama-common cpp-httplib)
    target_compile_options(${target} PRIVATE -O0)
endforeach()

add_executable(generate generate.c)
target_link_libraries(generate PRIVATE ggml-base m)
