# mopa_ggml_plugin(TARGET TREE FOLDER [INSTALL_OPTION...]): builds libggml-mopa in FOLDER. It takes
# only headers from llama.cpp's TREE, among them ggml's private ones.
function(mopa_ggml_plugin target tree folder)
    set(ggml ${tree}/ggml)
    if(NOT EXISTS ${ggml}/src/ggml-cpu/traits.h)
        message(FATAL_ERROR "${tree} is no source tree of llama.cpp, or too old a one: it lacks "
            "ggml/src/ggml-cpu/traits.h")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ggml}/CMakeLists.txt)
    file(STRINGS ${ggml}/CMakeLists.txt version REGEX "^set\\(GGML_VERSION_(MAJOR|MINOR|PATCH) ")
    list(TRANSFORM version REPLACE "[^0-9]" "")
    list(JOIN version . version)
    if(NOT version OR version VERSION_LESS 0.11)
        message(FATAL_ERROR "libggml-mopa needs ggml 0.11 or later, and ${tree} has an older one")
    endif()

    set(sources host.c plugin.cpp products.c weights.c)
    list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
    add_library(${target} SHARED ${sources}) # not a module, so that macOS can preload it
    target_include_directories(${target} SYSTEM PRIVATE ${ggml}/include ${ggml}/src ${ggml}/src/ggml-cpu)
    target_compile_definitions(${target} PRIVATE BUILT_FOR="${version}")
    target_link_libraries(${target} PRIVATE mopa mopa_internals ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ggml-mopa LIBRARY_OUTPUT_DIRECTORY ${folder}
        SUFFIX .so CXX_STANDARD 17 CXX_VISIBILITY_PRESET hidden
        INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
    install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ${ARGN})
endfunction()
