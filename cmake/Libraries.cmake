# The libraries that users link. libmopa is mopa_core under the entry points of both integer widths.

include(GNUInstallDirs)
include(${CMAKE_CURRENT_LIST_DIR}/Accelerate.cmake)

# The switch has a few lines of assembly for each processor.
if("sse2" IN_LIST MOPA_EVERY_ISA OR "neon" IN_LIST MOPA_EVERY_ISA)
    set(MOPA_CAN_SWITCH ON)
endif()

# An archive shows the linker its members' hidden symbols too. Where the tools can, this joins the
# objects into one and makes those local. The Fortran names turn weak, since that one object also
# comes in after a LAPACK archive has defined some of them.
function(mopa_seal target objects)
    if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" OR NOT CMAKE_LINKER OR NOT CMAKE_OBJCOPY
            OR CMAKE_INTERPROCEDURAL_OPTIMIZATION OR CMAKE_C_FLAGS MATCHES "-flto|-m32")
        target_sources(${target} PRIVATE ${objects})
        return()
    endif()
    set(sealed ${CMAKE_CURRENT_BINARY_DIR}/${target}$<CONFIG>.o)
    add_custom_command(OUTPUT ${sealed} DEPENDS ${objects} ${ARGN} COMMAND_EXPAND_LISTS VERBATIM
        COMMAND ${CMAKE_LINKER} -r -o ${sealed} ${objects}
        COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard --weaken-symbol=[a-z]*_ ${sealed})
    target_sources(${target} PRIVATE ${sealed})
endfunction()

# mopa_library(TARGET SHARED|STATIC FILE_NAME): a library, as yet without code.
function(mopa_library target kind name)
    add_library(${target} ${kind})
    add_library(Mopa::${target} ALIAS ${target})
    foreach(folder "" /mopa) # the second is for programs that include <cblas.h>
        target_include_directories(${target} INTERFACE
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include${folder}>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}${folder}>)
    endforeach()
    # By name, since a Fortran project that finds the package could not find Threads.
    target_link_libraries(${target} PRIVATE ${CMAKE_THREAD_LIBS_INIT} m)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C
        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

set(objects $<TARGET_OBJECTS:mopa_core>)
foreach(interface mopa_interface mopa64_interface)
    list(APPEND objects $<TARGET_OBJECTS:${interface}>)
    if(APPLE)
        mopa_accelerate_names(${interface})
        list(APPEND objects $<TARGET_OBJECTS:${interface}_accelerate>)
    endif()
endforeach()

set(MOPA_LIBRARIES mopa)
if(MOPA_BUILD_ILP64)
    list(APPEND MOPA_LIBRARIES mopa64)
endif()
foreach(name IN LISTS MOPA_LIBRARIES)
    mopa_library(${name} SHARED ${name})
    mopa_library(${name}_static STATIC ${name})
    # The archives are alike, so a program that links both takes one.
    mopa_seal(${name}_static "${objects}" mopa_core mopa_interface mopa64_interface)
    # Where the switch is built, the shared libmopa64 is a set of its jumps into libmopa.
    if(name STREQUAL "mopa" OR NOT MOPA_CAN_SWITCH)
        target_sources(${name} PRIVATE ${objects})
    endif()
endforeach()
if(MOPA_BUILD_ILP64)
    target_compile_definitions(mopa64 INTERFACE MOPA_ILP64)
    target_compile_definitions(mopa64_static INTERFACE MOPA_ILP64)
endif()
