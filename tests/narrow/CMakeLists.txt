mopa_test(narrow SOURCES suite.c blocks.c formats.c test_blocks.c test_expansion.c test_gemm.c test_hardship.c
    test_linear.c test_values.c WHITE_BOX LIBRARIES ${CMAKE_DL_LIBS} ON all TSAN_TAG threads)

# Python runs on the host, with its C library and without the sanitizers' run time.
if(NOT CMAKE_CROSSCOMPILING AND NOT MOPA_TEST_EMULATED AND NOT CMAKE_C_COMPILER MATCHES musl)
    mopa_test(narrow_digits SCRIPT digits ARGS $<TARGET_FILE:mopa> NO_SANITIZERS)
endif()
