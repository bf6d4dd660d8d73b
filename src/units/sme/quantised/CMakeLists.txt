target_sources(mopa_core PRIVATE limits.c)

set(MOPA_FLAGS_neon_fp16 ${MOPA_FLAGS_neon} -march=armv8.2-a+fp16)
foreach(format IN LISTS MOPA_BLOCK_FORMATS)
    string(TOUPPER TYPE_${format} type)
    mopa_variants(mopa_core SOURCES expand.c TYPES ${format} ISAS neon_fp16 DEFINES BLOCK_TYPE=${type} ISA_IS_NEON)
endforeach()
