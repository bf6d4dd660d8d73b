target_sources(mopa_core PRIVATE plan.c)
mopa_variants(mopa_core TYPES s d c z ISAS ${MOPA_ISAS}
    SOURCES block.c direct.c dots.c down.c small.c tile.c)
