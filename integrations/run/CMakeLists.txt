add_executable(mopa-run compare.c main.c program.c summary.c supervise.c)
target_link_libraries(mopa-run PRIVATE mopa_internals)
add_dependencies(mopa-run mopa_switch)

set(name ${CMAKE_SHARED_LIBRARY_PREFIX}mopa-switch${CMAKE_SHARED_LIBRARY_SUFFIX})
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(mopa-run PRIVATE SWITCH_NAME="${name}" BIN_TO_LIB="${bin_to_lib}")
set_target_properties(mopa-run PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS mopa-run)

# A folder that can go on LD_LIBRARY_PATH without offering a program any other library.
if(NOT APPLE)
    file(MAKE_DIRECTORY ${MOPA_DROP_INS}/preload)
    file(CREATE_LINK ../../${name} ${MOPA_DROP_INS}/preload/${name} SYMBOLIC)
    install(FILES ${MOPA_DROP_INS}/preload/${name} DESTINATION ${MOPA_INSTALL_DROP_INS}/preload)
endif()
