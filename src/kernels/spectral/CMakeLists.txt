# These loops are unrolled by hand, so -O3's copies of them would only slow the build.
foreach(isa IN LISTS MOPA_ISAS)
    list(APPEND MOPA_FLAGS_${isa} -O2)
endforeach()
mopa_variants(mopa_core SOURCES spectral.c TYPES s d c z ISAS ${MOPA_ISAS})
