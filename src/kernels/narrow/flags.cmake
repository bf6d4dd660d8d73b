# The instruction sets with the extensions that narrow formats use.
list(APPEND MOPA_FLAGS_avx2 -mf16c)
if(NOT MOPA_PORTABLE_AVX512)
    list(APPEND MOPA_FLAGS_avx512 -mf16c)
    set(vnni -mavx512vnni)
endif()
set(MOPA_FLAGS_avx512_vnni ${MOPA_FLAGS_avx512} ${vnni})
set(MOPA_FLAGS_neon_dot ${MOPA_FLAGS_neon} -march=armv8.2-a+dotprod)
