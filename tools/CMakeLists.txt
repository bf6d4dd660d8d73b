# It holds its own copy of the library, whose reasons the public interface does not give.
add_executable(mopa-info cores.c info.c product.c promises.c self_test.c)
if(MOPA_SME_ISAS)
    target_sources(mopa-info PRIVATE calibrate/calibrate.c calibrate/costs.c calibrate/knobs.c)
    mopa_variants(mopa-info SOURCES calibrate/loops.c TYPES s ISAS ${MOPA_SME_ISAS})
endif()
target_link_libraries(mopa-info PRIVATE mopa_core mopa_interface)
set_target_properties(mopa-info PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS mopa-info)
