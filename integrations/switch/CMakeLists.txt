# libmopa-switch, and libmopa64, which shares its jumps. Both load libmopa from their own folder.

# The lists of entry points, from the objects themselves.
set(wide_objects $<TARGET_OBJECTS:mopa64_interface>)
if(APPLE)
    list(APPEND wide_objects $<TARGET_OBJECTS:mopa64_interface_accelerate>)
endif()
add_custom_command(OUTPUT stems.c wide_jumps.c DEPENDS mopa64_interface ${wide_objects} EntryPoints.cmake
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${wide_objects}"
        -P ${CMAKE_CURRENT_SOURCE_DIR}/EntryPoints.cmake VERBATIM)
add_custom_target(mopa_entry_points DEPENDS stems.c wide_jumps.c)

add_library(mopa_switch_settings INTERFACE)
target_include_directories(mopa_switch_settings INTERFACE .)
target_compile_definitions(mopa_switch_settings INTERFACE MOPA_SONAME="${MOPA_SONAME}")
target_compile_options(mopa_switch_settings INTERFACE -fno-lto)
target_link_libraries(mopa_switch_settings INTERFACE mopa_internals ${CMAKE_DL_LIBS})
add_dependencies(mopa_switch_settings mopa_entry_points)

# All of the switch but its loader.
add_library(mopa_switch_core OBJECT bindings.c conventions.c library.c libmopa.c loader_lock.c
    names.c stems.c stubs.c switch.c verdict.c ${PROJECT_SOURCE_DIR}/src/config/text.c)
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
    add_library(mopa64_jumps OBJECT libmopa.c wide.c wide_jumps.c)
    target_link_libraries(mopa64_jumps PRIVATE mopa_switch_settings)
    target_sources(mopa64 PRIVATE $<TARGET_OBJECTS:mopa64_jumps>)
    target_link_libraries(mopa64 PRIVATE ${CMAKE_DL_LIBS})
    add_dependencies(mopa64 mopa)
endif()
