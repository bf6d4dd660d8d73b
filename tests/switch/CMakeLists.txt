if(NOT TARGET mopa_switch OR APPLE OR MOPA_SANITIZE)
    return()
endif()

mopa_test(switch SOURCES test_switch.c UNLINKED LIBRARIES mopa_switch ON native neon-core)
target_include_directories(test_switch PRIVATE ${PROJECT_SOURCE_DIR}/integrations/switch)
target_compile_definitions(test_switch PRIVATE FOLDER="${CMAKE_CURRENT_BINARY_DIR}")

# A fake BLAS of that ABI, and a module that calls it.
function(fake_abi name prefix cblas fortran bits f2c)
    add_library(fake_${name} SHARED fake_blas.c)
    add_library(client_${name} MODULE client.c)
    target_compile_definitions(fake_${name} PUBLIC PREFIX="${prefix}" CBLAS_SUFFIX="${cblas}"
        FORTRAN_SUFFIX="${fortran}" INTEGER=int${bits}_t F2C=${f2c} ${ARGN})
    target_link_libraries(client_${name} PRIVATE fake_${name})
    add_dependencies(test_switch client_${name})
endfunction()

fake_abi(plain "" "" _ 32 0)
fake_abi(plain_wide "" "" _ 64 0)
fake_abi(f2c "" "" _ 32 1)
fake_abi(f2c_wide "" "" _ 64 1)
fake_abi(suffixed "" 64_ _64_ 64 0)
fake_abi(mkl "" _64 _64 64 1)
fake_abi(numpy scipy_ 64_ _64_ 64 0)
fake_abi(scipy scipy_ "" _ 32 0)
fake_abi(accelerate "" $NEWLAPACK $NEWLAPACK 32 0)
fake_abi(accelerate_wide "" $NEWLAPACK$ILP64 $NEWLAPACK$ILP64 64 0)
fake_abi(partial "" "" _ 32 0 PARTIAL)
# As in the wheels, all of the slots are read-only.
target_link_options(client_numpy PRIVATE -Wl,-z,relro,-z,now)

if(NOT CMAKE_CROSSCOMPILING AND TARGET mopa_lapack)
    # The switch as macOS has it, over a stand-in for dyld.
    set(sources ${PROJECT_SOURCE_DIR}/integrations/switch)
    add_library(switch_for_macho MODULE dyld/dyld.c ${sources}/loader_dyld.c ${sources}/macho.c)
    target_include_directories(switch_for_macho PRIVATE dyld)
    target_link_libraries(switch_for_macho PRIVATE mopa_switch_core)
    set_target_properties(switch_for_macho PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    mopa_test(switch_macho SCRIPT macho.sh ARGS $<TARGET_FILE:switch_for_macho> linked)
    mopa_test(switch_macho_wheels SCRIPT macho.sh SLOW ARGS $<TARGET_FILE:switch_for_macho> wheels)
endif()
