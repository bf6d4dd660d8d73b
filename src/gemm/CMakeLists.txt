target_sources(mopa_core PRIVATE expanded.c gemm.c linear.c nest.c prepack.c split.c threaded.c)
mopa_variants(mopa_core SOURCES scale.c TYPES s d)
