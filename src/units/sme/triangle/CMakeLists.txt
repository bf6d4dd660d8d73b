mopa_variants(mopa_core SOURCES leaf.c TYPES s d c z)
mopa_variants(mopa_core SOURCES strips.c exchange.c pack.c TYPES s d ISAS ${MOPA_SME_ISAS})
