# spectral_calls(TARGET): the oracles. Under a sanitizer they would take longer than the library.
function(spectral_calls target)
    add_library(${target} STATIC calls.c errors.c matrices.c)
    target_link_libraries(${target} PUBLIC test_support)
    target_compile_options(${target} PRIVATE -O2 -fno-sanitize=all)
endfunction()

# They replace the allocator and the error handler, which on macOS takes a static link.
spectral_calls(spectral_calls)
mopa_test(spectral SOURCES test_results.c LIBRARIES spectral_calls WHITE_BOX
    ON backends neon-core sme2-512 TSAN_TAG threads)
string(COMPARE NOTEQUAL "${MOPA_SANITIZE}" "" sanitized)
target_compile_definitions(test_spectral PRIVATE SANITIZED=${sanitized})
mopa_test(spectral_values SOURCES test_values.c LIBRARIES spectral_calls WHITE_BOX ON backends neon-core)

if(MOPA_BUILD_ILP64)
    spectral_calls(spectral64_calls)
    target_compile_definitions(spectral64_calls PUBLIC MOPA_ILP64)
    mopa_test(spectral64_values SOURCES test_values.c
        LIBRARIES spectral64_calls mopa_core mopa64_interface UNLINKED NO_SANITIZERS)
endif()

# The program exports xerbla_ and nothing else, so the reference calls only its own routines.
if(CMAKE_LIBRARY_ARCHITECTURE MATCHES "linux-gnu" AND NOT CMAKE_CROSSCOMPILING)
    spectral_calls(spectral_exact_calls)
    target_compile_definitions(spectral_exact_calls PRIVATE EXACT_ERRORS)
    mopa_test(spectral_reference SOURCES test_reference.c LIBRARIES spectral_exact_calls WHITE_BOX NO_SANITIZERS)
    target_link_options(test_spectral_reference PRIVATE -Wl,--export-dynamic-symbol=xerbla_)
endif()
