# Every kernel in this build, best first. For each format and family of routines, the run time takes
# the first that the processor can run. What a UNIT declines goes to the first that is no unit.
#
# mopa_kernels(BACKEND[+EXTENSION] [UNIT] [LEVEL n] [CODE variant] [NEEDS feature...] FAMILY format... ...)
#
# A FAMILY is a member of struct kernels (kernels/kernels.h), whose table is named mopa_FAMILY_VARIANT_FORMAT.
# The variant is the first argument with _ for +, unless CODE names another. Features are those of
# cpu/cpu.h, and LEVEL is the least value of the knob narrow_extensions that allows the line.
function(mopa_kernels name)
    set(families gemm gemv triangles vector factors spectral quantiser expander)
    set(structs gemm_kernel gemv_kernel triangle_kernels vector_kernels factor_kernels spectral_kernels quantiser
        expander)
    cmake_parse_arguments(arg UNIT "LEVEL;CODE" "NEEDS;${families}" ${ARGN})
    string(REGEX REPLACE "[+].*" "" backend ${name})
    if(NOT arg_CODE)
        string(REPLACE "+" "_" arg_CODE ${name})
    endif()
    list(TRANSFORM arg_NEEDS PREPEND " | FEATURE_")
    string(CONCAT needs 0 ${arg_NEEDS})
    string(TOLOWER ${arg_UNIT} unit)
    math(EXPR level "0${arg_LEVEL}")
    foreach(family struct IN ZIP_LISTS families structs)
        foreach(format IN LISTS arg_${family})
            set(table mopa_${family}_${arg_CODE}_${format})
            string(TOUPPER TYPE_${format} type)
            set_property(GLOBAL APPEND_STRING PROPERTY MOPA_KERNEL_LIST "KERNEL(${family}, ${struct}, \
${table}, \"${name}\", \"${backend}\", ${type}, ${needs}, ${level}, ${unit})\n")
        endforeach()
    endforeach()
endfunction()

# All that src/kernels compiles for a SIMD instruction set, with NARROW_NEEDS for the narrow formats.
function(mopa_simd_kernels name)
    cmake_parse_arguments(arg "" "" "NARROW_NEEDS" ${ARGN})
    set(blas s d c z)
    mopa_kernels(${name} ${arg_UNPARSED_ARGUMENTS} gemm ${blas} triangles ${blas} vector ${blas} factors ${blas}
        spectral ${blas})
    mopa_kernels(${name} ${arg_UNPARSED_ARGUMENTS} NEEDS ${arg_NARROW_NEEDS}
        gemm ${MOPA_NARROW_FORMATS} ${MOPA_BLOCK_FORMATS} quantiser ${MOPA_NARROW_FORMATS} x8)
endfunction()

if(MOPA_SME_ISAS)
    mopa_kernels(sme2 UNIT NEEDS SME SME2 gemm s c bf16 f16 i8 triangles s c gemv s)
    mopa_kernels(sme2 UNIT NEEDS SME SME2 SME_F64F64 gemm d z triangles d z gemv d)
    mopa_kernels(sme2 UNIT CODE sme NEEDS SME SME2 expander ${MOPA_BLOCK_FORMATS})
    mopa_kernels(sme UNIT NEEDS SME gemm s c bf16 f16 i8 triangles s c expander ${MOPA_BLOCK_FORMATS})
    mopa_kernels(sme UNIT NEEDS SME SME_F64F64 gemm d z triangles d z)
endif()
if(neon IN_LIST MOPA_ISAS)
    mopa_kernels(neon+mmla LEVEL 2 NEEDS BF16 gemm bf16)
    mopa_kernels(neon+mmla LEVEL 2 NEEDS I8MM gemm i8)
    mopa_kernels(neon+mmla LEVEL 2 NEEDS I8MM DOT gemm ${MOPA_BLOCK_FORMATS})
    mopa_kernels(neon+dot LEVEL 1 NEEDS DOT gemm i8 ${MOPA_BLOCK_FORMATS})
    mopa_simd_kernels(neon NEEDS NEON)
endif()
if(avx512 IN_LIST MOPA_ISAS AND MOPA_PORTABLE_AVX512)
    mopa_kernels(avx512+vnni LEVEL 1 gemm i8 ${MOPA_BLOCK_FORMATS})
    mopa_simd_kernels(avx512)
elseif(avx512 IN_LIST MOPA_ISAS)
    mopa_kernels(avx512+vnni LEVEL 1 NEEDS AVX512 F16C VNNI gemm i8 ${MOPA_BLOCK_FORMATS})
    mopa_simd_kernels(avx512 NEEDS AVX512 NARROW_NEEDS F16C)
endif()
if(avx2 IN_LIST MOPA_ISAS)
    mopa_simd_kernels(avx2 NEEDS AVX2 NARROW_NEEDS F16C)
endif()
if(sse2 IN_LIST MOPA_ISAS)
    mopa_simd_kernels(sse2 NEEDS SSE2)
endif()
if(generic IN_LIST MOPA_ISAS)
    mopa_simd_kernels(generic)
elseif(sse2 IN_LIST MOPA_ISAS)
    mopa_simd_kernels(generic CODE sse2)
endif()
mopa_kernels(generic quantiser q4_0 q8_0)

get_property(list GLOBAL PROPERTY MOPA_KERNEL_LIST)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/src/generated/kernel_list.def CONTENT "${list}")
