# Programs that were written for another BLAS, as Debian and conda-forge build them.
if(CMAKE_CROSSCOMPILING OR NOT EXISTS /etc/debian_version OR MOPA_PORTABLE_AVX512)
    return()
endif()

function(client_test name)
    mopa_test(client_${name} SCRIPT run NO_SANITIZERS ARGS ${PROJECT_BINARY_DIR} ${name} ${ARGN})
endfunction()

foreach(client scipy lapacke packed_solves gsl)
    client_test(${client})
endforeach()
client_test(scipy_suites SLOW)
client_test(eigen SLOW)
client_test(hpl SLOW)
# The stand-in for MKL fits conda-forge's x86-64 build only.
if("avx2" IN_LIST MOPA_ISAS)
    client_test(ggml SLOW)
endif()
