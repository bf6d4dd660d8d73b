target_sources(mopa_core PRIVATE graph.c update.c)
mopa_variants(mopa_core TYPES s d c z SOURCES cholesky.c lu.c qr.c reflectors.c swaps.c triangles.c)
add_subdirectory(spectral)
