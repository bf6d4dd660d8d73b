# Typed code is written once and compiled for each element type and instruction set.

include(CheckCSourceCompiles)
include(CheckCSourceRuns)

# Sets RESULT to whether this machine's x86 processor has FEATURE, in GCC's spelling.
function(mopa_host_has feature result)
    check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"${feature}\"); }" ${result})
endfunction()

set(isas generic)
set(sme_isas "")
if(CMAKE_OSX_ARCHITECTURES)
    set(processor "${CMAKE_OSX_ARCHITECTURES}")
else()
    string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
endif()

if(processor MATCHES ";")
    message(FATAL_ERROR "Build Mopa for one architecture at a time, and join the results with lipo")
elseif(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
    # A 32-bit target gets the generic backend alone.
elseif(processor MATCHES "^(x86_64|amd64)$")
    list(APPEND isas sse2 avx2 avx512)
elseif(processor MATCHES "^(aarch64|arm64)$")
    list(APPEND isas neon)
endif()

# A build that tests one processor need not compile the others' kernels. avx512 uses avx2's.
set(MOPA_OMIT_BACKENDS "" CACHE STRING "SIMD backends to leave out of a build for testing")
mark_as_advanced(MOPA_OMIT_BACKENDS)
set(MOPA_EVERY_ISA ${isas})
list(REMOVE_ITEM isas "" ${MOPA_OMIT_BACKENDS})
# Portable C would compile to SSE2 all the same, so there `generic` runs that backend's code.
if(sse2 IN_LIST isas)
    list(REMOVE_ITEM isas generic)
endif()

set(MOPA_ISAS ${isas})
set(MOPA_NARROW_FORMATS bf16 f16 i8) # that kernels/narrow/simd.c is compiled for
set(MOPA_BLOCK_FORMATS q4_0 q5_0 q8_0 q4_k q5_k q6_k mxfp4) # and kernels/quantised/simd.c
set(MOPA_SME_ISAS ${sme_isas})
# Aligned depth loops gain 1%, and the vectoriser would turn their broadcasting loads into shuffles.
set(MOPA_FLAGS_avx2 -mavx2 -mfma -falign-loops=64 -fno-tree-slp-vectorize)
set(MOPA_FLAGS_avx512 ${MOPA_FLAGS_avx2} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
if(MOPA_PORTABLE_AVX512)
    set(MOPA_FLAGS_avx512 -Wno-psabi)
endif()
if(MOPA_SANITIZE MATCHES "address")
    # Unrolled kernels compile seven times faster without scope checks and UBSan's messages; undefined
    # behaviour there is a trap, whose place ASan prints.
    foreach(isa IN LISTS MOPA_ISAS)
        list(APPEND MOPA_FLAGS_${isa} -fno-sanitize-address-use-after-scope -fsanitize-undefined-trap-on-error)
    endforeach()
endif()
if(MOPA_SANITIZE AND "avx512" IN_LIST MOPA_ISAS AND NOT MOPA_PORTABLE_AVX512 AND NOT CMAKE_CROSSCOMPILING)
    # Instrumenting the largest kernels is slow, and of no use where they cannot run.
    mopa_host_has(avx512vl HOST_AVX512)
    if(NOT HOST_AVX512)
        list(APPEND MOPA_FLAGS_avx512 -fno-sanitize=all)
    endif()
endif()
if("neon" IN_LIST MOPA_ISAS)
    include(${CMAKE_CURRENT_LIST_DIR}/Sme.cmake OPTIONAL)
endif()

# mopa_variants(TARGET SOURCES file... [TYPES s d c z] [ISAS name...] [DEFINES name...])
#
# Adds to TARGET one compilation of each file for each type and instruction set. The file sees
# LETTER, IS_DOUBLE and IS_COMPLEX (base/real.h), and ISA and ISA_IS_<NAME> (simd/simd.h). Each
# compilation is a generated file that includes the source, so that one target holds them all.
function(mopa_variants target)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TYPES;ISAS;DEFINES")
    if("ISAS" IN_LIST arg_KEYWORDS_MISSING_VALUES)
        return()
    endif()
    foreach(axis TYPES ISAS)
        if(NOT arg_${axis})
            set(arg_${axis} any)
        endif()
    endforeach()
    foreach(source IN LISTS arg_SOURCES)
        get_filename_component(path ${source} ABSOLUTE)
        file(RELATIVE_PATH stem ${PROJECT_SOURCE_DIR} ${path})
        string(REGEX REPLACE "^src/|\\.c$" "" stem ${stem})
        string(REPLACE "/" "_" stem ${stem})
        foreach(isa IN LISTS arg_ISAS)
            foreach(type IN LISTS arg_TYPES)
                set(defines ${arg_DEFINES})
                if(NOT type STREQUAL "any")
                    string(REGEX MATCH "^[dz]$" double ${type})
                    string(REGEX MATCH "^[cz]$" complex ${type})
                    string(LENGTH "${double}" double)
                    string(LENGTH "${complex}" complex)
                    list(APPEND defines LETTER=${type} IS_DOUBLE=${double} IS_COMPLEX=${complex})
                endif()
                if(NOT isa STREQUAL "any")
                    string(TOUPPER ${isa} upper)
                    list(APPEND defines ISA=${isa} ISA_IS_${upper}=1)
                endif()
                set(variant ${PROJECT_BINARY_DIR}/variants/${target}/${stem}.${isa}.${type}.c)
                file(CONFIGURE OUTPUT ${variant} CONTENT "#include \"${path}\"\n")
                target_sources(${target} PRIVATE ${variant})
                set_source_files_properties(${variant} TARGET_DIRECTORY ${target} PROPERTIES
                    COMPILE_DEFINITIONS "${defines}" COMPILE_OPTIONS "${MOPA_FLAGS_${isa}}")
            endforeach()
        endforeach()
    endforeach()
endfunction()
