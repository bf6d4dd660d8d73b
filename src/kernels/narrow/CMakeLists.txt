target_sources(mopa_core PRIVATE plan.c)

include(flags.cmake)

mopa_variants(mopa_core SOURCES simd.c TYPES ${MOPA_NARROW_FORMATS} ISAS ${MOPA_ISAS})
if(avx512 IN_LIST MOPA_ISAS)
    mopa_variants(mopa_core SOURCES simd.c TYPES i8 ISAS avx512_vnni DEFINES ISA_IS_AVX512)
elseif(neon IN_LIST MOPA_ISAS)
    mopa_variants(mopa_core SOURCES simd.c TYPES i8 ISAS neon_dot DEFINES ISA_IS_NEON)
    # Each feature is detected alone, so neither file may assume the other's.
    set(MOPA_FLAGS_neon_mmla ${MOPA_FLAGS_neon} -march=armv8.2-a+i8mm)
    mopa_variants(mopa_core SOURCES simd.c TYPES i8 ISAS neon_mmla DEFINES ISA_IS_NEON)
    set(MOPA_FLAGS_neon_mmla ${MOPA_FLAGS_neon} -march=armv8.2-a+bf16)
    mopa_variants(mopa_core SOURCES simd.c TYPES bf16 ISAS neon_mmla DEFINES ISA_IS_NEON)
endif()
