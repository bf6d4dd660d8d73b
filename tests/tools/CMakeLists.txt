mopa_test(info SCRIPT info.sh ARGS $<TARGET_FILE:mopa-info> ON native emulated)
mopa_test(self_test SCRIPT self_test.sh ARGS $<TARGET_FILE:mopa-info> ON native sme2-512 sme-no-f64)
mopa_test(calibrate SCRIPT calibrate.sh ARGS $<TARGET_FILE:mopa-info> ON native sme2-512 sme1)
# The model charges for what other code adds to a loop: GCC's copies, unoptimised code's stores.
if(MOPA_TEST_EMULATED AND CMAKE_C_COMPILER_ID MATCHES Clang AND NOT CMAKE_C_FLAGS_RELEASE MATCHES "-O0")
    foreach(chip likely cautious)
        mopa_test(calibrate_${chip} SCRIPT calibrate.sh ARGS $<TARGET_FILE:mopa-info> ${chip} ON sme2-512 SLOW)
    endforeach()
endif()
