mopa_variants(mopa_core TYPES s d SOURCES divide.c join.c subset.c)
mopa_variants(mopa_core TYPES s d c z SOURCES band.c eigen.c generalised.c least_squares.c strided.c svd.c)
