# The reference BLAS's and LAPACK's own testers, as Debian builds them.
set(testers ${MOPA_TEST_ROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
endif()

# netlib_test(NAME INTERFACES TYPES ROUTINES SIZES PATH mopa_test's options...); see `run`.
function(netlib_test name interfaces types routines sizes path)
    mopa_test(netlib-${name} SCRIPT run NO_SANITIZERS ${ARGN}
        ARGS ${PROJECT_BINARY_DIR} ${testers} ${interfaces} ${types} ${routines} ${sizes} ${path})
endfunction()

mopa_test(netlib-names SCRIPT names NO_SANITIZERS ARGS ${MOPA_DROP_INS} ${testers} libblas.so.3)
netlib_test(level1 "fortran cblas" "s d c z" level1 "" "" ON native neon-core)
netlib_test(level2 "fortran cblas" "s d c z" level2 "0 1 2 7 20 41" "")
netlib_test(level3 "fortran cblas" "s d c z" level3 "0 1 2 7 33" "")
netlib_test(preloaded "fortran cblas" "s d c z" preloaded "0 1 5 33" ".")

# Emulation is slow, so the thresholds come down to the sizes.
netlib_test(gemv-sme "fortran cblas" "s d" gemv "0 1 5 65" streaming ON sme2-512
    ENVIRONMENT MOPA_TUNE=sme_gemv_bytes=0,sme_gemv_side=0)
netlib_test(level3-sme "fortran cblas" "s d c z" level3 "2 19" streaming ON sme2-512
    ENVIRONMENT MOPA_TUNE=sme_leaf=8,sme_least_work=0,sme_tiny_bytes=0)

set(testers ${MOPA_TEST_ROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack)
mopa_test(netlib-lapack-names SCRIPT names NO_SANITIZERS ARGS ${MOPA_DROP_INS} ${testers} liblapack.so.3)

# lapack_test(NAME TYPE SUITE ORDERS PATH mopa_test's options...); see `lapack`.
function(lapack_test name type suite orders path)
    mopa_test(netlib-${type}-${name} SCRIPT lapack NO_SANITIZERS ${ARGN}
        ARGS ${MOPA_DROP_INS} ${testers} ${type} ${suite} ${orders} ${path})
endfunction()

foreach(type s d c z)
    lapack_test(factor ${type} factor "3 17 100" .)
    lapack_test(spectral ${type} spectral "3 12 27" .)
    lapack_test(band ${type} spectral "4 37" . ENVIRONMENT MOPA_TUNE=eigen_band_order=1)
    lapack_test(linear ${type} linear "" "" SLOW)
    lapack_test(eigen ${type} eigen "" "" SLOW)
endforeach()
set(small_on_sme ENVIRONMENT MOPA_TUNE=sme_least_work=0,sme_tiny_bytes=0)
lapack_test(factor-sme d factor "19 70" streaming ON sme2-512)
lapack_test(spectral-sme d spectral "19 21" streaming ON sme2-512 ${small_on_sme})
lapack_test(band-sme z spectral "5 21" streaming ON sme2-512 SLOW ${small_on_sme},eigen_band_order=1)
foreach(type s c z)
    lapack_test(spectral-sme ${type} spectral "19 21" streaming ON sme2-512 SLOW ${small_on_sme})
    lapack_test(factor-sme ${type} factor "19 70" streaming ON sme2-512 SLOW)
endforeach()
