# lapack_problems(TARGET): the oracles. Under a sanitizer they would take longer than the library.
function(lapack_problems target)
    add_library(${target} STATIC matrix.c problems.c)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${target} PUBLIC test_support ${CMAKE_DL_LIBS} m)
    target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all)
endfunction()

# They replace the allocator and the error handler, which on macOS takes a static link.
lapack_problems(lapack_problems)
mopa_test(lapack SOURCES test_results.c LIBRARIES lapack_problems WHITE_BOX
    ON backends neon-core sme2-128 sme2-512 sme1 sme-no-f64 TSAN_TAG threads)
mopa_test(lapack_values SOURCES test_values.c LIBRARIES lapack_problems WHITE_BOX
    ON backends neon-core sme2-512)
mopa_test(lapack_errors SOURCES test_errors.c arguments.c LIBRARIES lapack_problems WHITE_BOX)
mopa_test(reflectors SOURCES test_reflectors.c WHITE_BOX)
target_compile_definitions(test_reflectors PRIVATE LETTER=z IS_DOUBLE=1 IS_COMPLEX=1)

if(MOPA_BUILD_ILP64)
    lapack_problems(lapack64_problems)
    target_compile_definitions(lapack64_problems PUBLIC MOPA_ILP64)
    set(wide LIBRARIES lapack64_problems mopa_core mopa64_interface UNLINKED NO_SANITIZERS)
    mopa_test(lapack64 SOURCES test_results.c ${wide})
    mopa_test(lapack64_values SOURCES test_values.c ${wide})
    mopa_test(lapack64_errors SOURCES test_errors.c arguments.c ${wide})
endif()

# The program exports xerbla_ and nothing else, so the reference calls only its own routines.
if(CMAKE_LIBRARY_ARCHITECTURE MATCHES "linux-gnu" AND NOT CMAKE_CROSSCOMPILING)
    lapack_problems(lapack_exact_problems)
    target_compile_definitions(lapack_exact_problems PUBLIC EXACT_ERRORS)
    mopa_test(lapack_reference SOURCES test_reference.c arguments.c
        LIBRARIES lapack_exact_problems WHITE_BOX NO_SANITIZERS)
    target_link_options(test_lapack_reference PRIVATE -Wl,--export-dynamic-symbol=xerbla_)
endif()
