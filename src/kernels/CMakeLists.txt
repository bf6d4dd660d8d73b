add_subdirectory(gemm)
add_subdirectory(narrow)
add_subdirectory(vector)
mopa_variants(mopa_core SOURCES triangles/leaf.c factor/factor.c TYPES s d c z ISAS ${MOPA_ISAS})
