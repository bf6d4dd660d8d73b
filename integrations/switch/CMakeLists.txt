# libmopa-switch, and libmopa64, which shares its jumps. Both load libmopa from their own folder.

# The lists of entry points, from the objects themselves.
set(wide_objects $<TARGET_OBJECTS:mopa64_interface>)
if(APPLE)
    list(APPEND wide_objects $<TARGET_OBJECTS:mopa64_interface_accelerate>)
endif()
set(header ${CMAKE_CURRENT_BINARY_DIR}/entry_points.h)
add_custom_command(OUTPUT ${header} DEPENDS mopa64_interface ${wide_objects} EntryPoints.cmake VERBATIM
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${wide_objects}" -DHEADER=${header}
        -P ${CMAKE_CURRENT_SOURCE_DIR}/EntryPoints.cmake)
add_custom_target(mopa_entry_points DEPENDS ${header})

add_library(mopa_switch_settings INTERFACE)
target_include_directories(mopa_switch_settings INTERFACE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(mopa_switch_settings INTERFACE MOPA_SONAME="${MOPA_SONAME}")
target_compile_options(mopa_switch_settings INTERFACE -fno-lto)
target_link_libraries(mopa_switch_settings INTERFACE mopa_internals ${CMAKE_DL_LIBS})
add_dependencies(mopa_switch_settings mopa_entry_points)

# All of the switch but its loader.
add_library(mopa_switch_core OBJECT bindings.c conventions.c library.c libmopa.c loader_lock.c
    names.c stubs.c switch.c verdict.c ${PROJECT_SOURCE_DIR}/src/config/text.c)
target_link_libraries(mopa_switch_core PUBLIC mopa_switch_settings)

add_library(mopa_switch SHARED)
target_link_libraries(mopa_switch PRIVATE mopa_switch_core)
if(APPLE)
    target_sources(mopa_switch PRIVATE loader_dyld.c macho.c)
else()
    target_sources(mopa_switch PRIVATE loader_elf.c)
    # Slots point into it. dyld likewise keeps a library that has registered callbacks.
    target_link_options(mopa_switch PRIVATE -Wl,-z,nodelete)
endif()
set_target_properties(mopa_switch PROPERTIES OUTPUT_NAME mopa-switch
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(mopa_switch mopa)
install(TARGETS mopa_switch)

if(TARGET mopa64)
    target_sources(mopa64 PRIVATE libmopa.c wide.c)
    target_link_libraries(mopa64 PRIVATE $<BUILD_INTERFACE:mopa_switch_settings>)
    add_dependencies(mopa64 mopa)
endif()
