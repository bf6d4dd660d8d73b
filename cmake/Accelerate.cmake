# With ACCELERATE_NEW_LAPACK, Apple's headers rename cblas_dgemm to cblas_dgemm$NEWLAPACK and dgemm_ to
# dgemm$NEWLAPACK, and add $ILP64 for 64-bit integers (vecLib's lapack_version.h). A library without
# those names would leave such a program on Accelerate, so each entry point gets a jump under its own.

set(MOPA_JUMP_MACRO [[
#ifdef __x86_64__
#define JUMP "jmp "
#else
#define JUMP "b "
#endif
#define ALSO(name, target) __asm__(".text\n.p2align 2\n.globl " #name "\n" #name ": " JUMP #target "\n");
]])

# mopa_accelerate_names(INTERFACE_OBJECTS): makes the object library INTERFACE_OBJECTS_accelerate.
function(mopa_accelerate_names interface)
    set(source ${PROJECT_BINARY_DIR}/package/${interface}_accelerate$<CONFIG>.c)
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
    add_custom_command(OUTPUT ${source} DEPENDS ${interface} $<TARGET_OBJECTS:${interface}> ${script}
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=$<TARGET_OBJECTS:${interface}>"
            -DSOURCE=${source} -P ${script} VERBATIM)
    add_library(${interface}_accelerate OBJECT ${source} ${PROJECT_SOURCE_DIR}/src/interface/accelerate.c)
    target_link_libraries(${interface}_accelerate PRIVATE mopa_internals)
    target_compile_definitions(${interface}_accelerate PRIVATE $<TARGET_PROPERTY:${interface},COMPILE_DEFINITIONS>)
    target_compile_options(${interface}_accelerate PRIVATE -fno-lto)
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
    return()
endif()

# Run as a script, this writes the jumps.
execute_process(COMMAND ${NM} -g -U -j ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n]+" symbols "${symbols}")
# Handlers are the program's to define, and the complex dots are in src/interface/accelerate.c.
list(FILTER symbols EXCLUDE REGEX "xerbla|^_[cz]dot[cu]_")
set(text "${MOPA_JUMP_MACRO}")
foreach(symbol IN LISTS symbols)
    set(suffix "$NEWLAPACK")
    string(REGEX REPLACE "64_$" "" name "${symbol}")
    if(NOT name STREQUAL symbol)
        string(APPEND suffix "$ILP64")
    endif()
    if(name MATCHES "^_(cblas_.+|[isdcz][a-z0-9_]+_)$")
        string(REGEX REPLACE "_$" "" name ${name})
        string(APPEND text "ALSO(${name}${suffix}, ${symbol})\n")
    endif()
endforeach()
file(WRITE ${SOURCE} "${text}")
