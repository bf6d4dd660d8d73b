# What code that includes the library's internal headers is compiled with. Fused multiply-adds are
# written out where they are meant, so that a result does not depend on the compiler.
add_library(mopa_internals INTERFACE)
target_include_directories(mopa_internals INTERFACE
    . ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_options(mopa_internals INTERFACE -ffp-contract=off -fno-math-errno)
target_compile_definitions(mopa_internals INTERFACE _GNU_SOURCE _DARWIN_C_SOURCE
    MOPA_HAVE_SME=$<BOOL:${MOPA_SME_ISAS}> MOPA_PORTABLE_AVX512=$<BOOL:${MOPA_PORTABLE_AVX512}>)
# GCC would clear a call's structures with `rep stos`, which takes longer than a small product.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND "sse2" IN_LIST MOPA_EVERY_ISA)
    target_compile_options(mopa_internals INTERFACE -mstringop-strategy=libcall)
endif()
target_link_libraries(mopa_internals INTERFACE Threads::Threads m)

# Everything below the interface, which is compiled apart for each integer width.
add_library(mopa_core OBJECT)
target_link_libraries(mopa_core PUBLIC mopa_internals)
foreach(layer cpu config threading pack kernels units runtime gemm blas lapack interface)
    add_subdirectory(${layer})
endforeach()
