# Finds out whether the compiler has the SME intrinsics, and the flags that streaming code needs.
#
# These flags are for files that hold streaming functions alone: GCC has no SME without SVE2, which
# Apple's chips lack outside streaming mode. Streaming code must call nothing that the compiler
# thinks up (memset, a stack check, a sanitizer), since such a call would switch modes.
set(streaming_flags -fno-builtin -fno-stack-protector -fno-sanitize=all -fno-tree-vectorize
    -fno-tree-slp-vectorize -fno-lto -ffixed-x18)
set(base armv8-a)
set(sme2_flags "")
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(base armv8-a+sve2)
    # It would save registers inside loops, and a store by the core holds up the unit.
    list(APPEND streaming_flags -fno-shrink-wrap-separate)
    # GCC 15's early register allocator can give two live tuples the same registers when it turns
    # one into SME2's strided kind.
    set(sme2_flags -mearly-ra=none)
endif()
set(MOPA_FLAGS_sme -march=${base}+sme+sme-f64f64 ${streaming_flags})
set(MOPA_FLAGS_sme2 -march=${base}+sme2+sme-f64f64 ${streaming_flags} ${sme2_flags})

function(mopa_probe_sme)
    list(JOIN MOPA_FLAGS_sme2 " " CMAKE_REQUIRED_FLAGS)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/sme_probe.in source)
    check_c_source_compiles("${source}" MOPA_COMPILER_HAS_SME)
endfunction()
mopa_probe_sme()

if(MOPA_COMPILER_HAS_SME)
    set(MOPA_SME_ISAS sme sme2)
else()
    message(WARNING "Mopa: ${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION} is too old for SME "
        "(it takes clang 19 or GCC 14); on a chip with SME, this build will run on NEON alone")
endif()
