add_subdirectory(gemm)
add_subdirectory(narrow)
add_subdirectory(quantised)
add_subdirectory(spectral)
add_subdirectory(vector)
mopa_variants(mopa_core SOURCES triangles/leaf.c TYPES s d c z ISAS ${MOPA_ISAS})

# GCC's -O3 takes a third longer over these hand-unrolled loops, and they run no faster.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_BUILD_TYPE STREQUAL "Release"
        AND CMAKE_C_FLAGS_RELEASE MATCHES "-O3")
    foreach(isa IN LISTS MOPA_ISAS)
        list(APPEND MOPA_FLAGS_${isa} -O2)
    endforeach()
endif()
mopa_variants(mopa_core SOURCES factor/factor.c TYPES s d c z ISAS ${MOPA_ISAS})
