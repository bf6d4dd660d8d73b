find_path(CHECK_INCLUDE_DIR check.h REQUIRED)
find_library(CHECK_LIBRARY NAMES check_pic check REQUIRED)
find_library(SUBUNIT_LIBRARY NAMES libsubunit.a subunit) # Debian's Check needs it

add_library(test_support STATIC buffer.c capture.c random.c reference.c)
set_source_files_properties(reference.c PROPERTIES
    COMPILE_DEFINITIONS LIBRARIES="/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_include_directories(test_support SYSTEM PUBLIC ${CHECK_INCLUDE_DIR})
target_compile_definitions(test_support PUBLIC _GNU_SOURCE _DARWIN_C_SOURCE)
target_link_libraries(test_support PUBLIC ${CHECK_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})
if(SUBUNIT_LIBRARY)
    target_link_libraries(test_support PUBLIC ${SUBUNIT_LIBRARY})
endif()

if(MOPA_TEST_EMULATED)
    add_library(hide_features MODULE hide_features.c)
    target_link_libraries(hide_features PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(test_support hide_features)
endif()

configure_file(launch.in ${PROJECT_BINARY_DIR}/tests/launch @ONLY)

add_subdirectory(oracle)
