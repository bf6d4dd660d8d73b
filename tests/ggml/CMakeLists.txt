# The block formats and the plug-in against ggml itself: conda-forge's build on x86-64 Linux, and one
# from source on the emulated chips. `scripts/test --all` installs them in the folder MOPA_TEST_LLAMA.
if(MOPA_SANITIZE OR NOT CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux"
        OR NOT CMAKE_HOST_SYSTEM_PROCESSOR STREQUAL "x86_64")
    return()
endif()
if(NOT MOPA_TEST_LLAMA)
    mopa_test(ggml SCRIPT run ARGS missing ON native sme2-512 SLOW)
    return()
endif()

enable_language(CXX)
include(${PROJECT_SOURCE_DIR}/integrations/ggml/Plugin.cmake)
set(here ${CMAKE_CURRENT_BINARY_DIR})
set(tree ${MOPA_TEST_LLAMA}/llama.cpp-0.3.24)
mopa_ggml_plugin(tested_plugin ${tree} ${here} COMPONENT tested_plugin EXCLUDE_FROM_ALL)

add_library(ggml_host INTERFACE)
if(MOPA_TEST_EMULATED)
    set(libraries ${here}/llama/bin)
    set(headers ${tree}/include ${tree}/ggml/include)
else()
    set(libraries ${MOPA_TEST_LLAMA}/llama/lib)
    set(headers ${MOPA_TEST_LLAMA}/llama/include)
    mopa_ggml_plugin(newest_plugin ${MOPA_TEST_LLAMA}/llama.cpp-0.3.38 ${here}/newest
        COMPONENT newest_plugin EXCLUDE_FROM_ALL)
    # They need a newer C++ library than the system's, and have it beside them.
    target_link_options(ggml_host INTERFACE LINKER:--allow-shlib-undefined)
endif()
set(files llama ggml ggml-cpu ggml-base)
list(TRANSFORM files REPLACE .+ ${libraries}/lib\\0.so)
target_include_directories(ggml_host SYSTEM INTERFACE ${headers})
target_link_libraries(ggml_host INTERFACE ${files} m)
if(MOPA_TEST_EMULATED)
    include(ExternalProject)
    ExternalProject_Add(emulated_llama SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/llama
        BINARY_DIR ${here}/llama INSTALL_COMMAND "" BUILD_BYPRODUCTS ${files}
        CMAKE_ARGS -DTREE=${tree} -DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE} -DCMAKE_BUILD_TYPE=None)
    add_dependencies(ggml_host emulated_llama)
endif()

add_library(test_layers STATIC layers.c)
target_link_libraries(test_layers PUBLIC test_support ggml_host)
mopa_test(ggml_decoder SOURCES test_decoder.c LIBRARIES test_layers SLOW
    ON simd sme2-128 sme2-512 sme2-2048 sme1)
mopa_test(ggml_plugin SOURCES test_plugin.c LIBRARIES test_layers SLOW ON avx2 avx512 neon-core sme2-512
    ENVIRONMENT GGML_BACKEND_PATH=$<TARGET_FILE:tested_plugin>)

add_executable(generate ${PROJECT_SOURCE_DIR}/bench/llama/generate.c)
add_executable(logits logits.c)
foreach(program generate logits)
    target_link_libraries(${program} PRIVATE ggml_host)
endforeach()
mopa_test(ggml_model SCRIPT run ARGS model ${PROJECT_BINARY_DIR} ON avx2 sme2-512 SLOW)
foreach(name programs declines divergence)
    mopa_test(ggml_${name} SCRIPT run ARGS ${name} ${PROJECT_BINARY_DIR} SLOW)
endforeach()
