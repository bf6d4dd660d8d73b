# .ci/run also builds the wheel as pip does for a user.
if(NOT CMAKE_CROSSCOMPILING AND NOT MOPA_TEST_EMULATED)
    mopa_test(python SCRIPT run NO_SANITIZERS ARGS ${PROJECT_BINARY_DIR})
endif()
