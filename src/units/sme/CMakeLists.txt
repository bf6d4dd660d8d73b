target_sources(mopa_core PRIVATE gateway.c prefetcher.c plan.c)
mopa_variants(mopa_core SOURCES backend.c TYPES s d)
mopa_variants(mopa_core SOURCES macrokernel.c microkernel.c tiles.c pack.c pack_complex.c
    TYPES s d ISAS ${MOPA_SME_ISAS})
mopa_variants(mopa_core SOURCES gemv.c TYPES s d ISAS sme2)
mopa_variants(mopa_core SOURCES narrow/backend.c TYPES bf16 f16 i8)
mopa_variants(mopa_core SOURCES narrow/kernel.c TYPES bf16 f16 i8 ISAS ${MOPA_SME_ISAS})
add_subdirectory(triangle)
add_subdirectory(quantised)
