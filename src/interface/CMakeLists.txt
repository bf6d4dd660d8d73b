# mopa_interface(TARGET): the entry points, as an object library.
function(mopa_interface target)
    add_library(${target} OBJECT)
    target_link_libraries(${target} PUBLIC mopa_internals)
    target_sources(${target} PRIVATE auxiliary.c errors.c info.c linear.c threads.c)
    mopa_variants(${target} SOURCES level3_sided.c level3_updates.c TYPES s d c z)
    mopa_variants(${target} SOURCES gemm.c batch.c TYPES s d c z)
    mopa_variants(${target} SOURCES packed.c TYPES s d)
    mopa_variants(${target} SOURCES narrow.c TYPES s)
    mopa_variants(${target} TYPES s d c z SOURCES level1.c level2.c extensions.c)
    mopa_variants(${target} TYPES s d c z
        SOURCES lapack_cholesky.c lapack_eigen.c lapack_lu.c lapack_qr.c lapack_svd.c lapack_triangles.c)
endfunction()

mopa_interface(mopa_interface)
mopa_interface(mopa64_interface)
target_compile_definitions(mopa64_interface PRIVATE MOPA_ILP64)
target_sources(mopa_core PRIVATE host.c plugin.c)
