# These loops are unrolled by hand, and many are short: -O3's copies of them and long padding would
# only slow small calls, and the build. At -O0 the inlined code would need 300 KB of stack.
set(level -O2)
if(MOPA_SANITIZE)
    set(level -O1)
endif()
foreach(isa IN LISTS MOPA_ISAS)
    list(APPEND MOPA_FLAGS_${isa} ${level})
    list(TRANSFORM MOPA_FLAGS_${isa} REPLACE "-falign-loops=64" "-falign-loops=16")
endforeach()
mopa_variants(mopa_core SOURCES vector.c level2.c TYPES s d c z ISAS ${MOPA_ISAS})
