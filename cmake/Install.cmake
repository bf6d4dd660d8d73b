# What `cmake --install` puts where. Nothing names the prefix, so an installed tree can be moved.

include(CMakePackageConfigHelpers)
set(staging ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY include/ TYPE INCLUDE)

# The install name starts with @rpath, so that the tree can move, and dyld has no default for that.
set(pc_rpath "")
if(APPLE)
    set(pc_rpath [[-Wl,-rpath,${libdir}]])
endif()

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(name IN LISTS MOPA_LIBRARIES)
    install(TARGETS ${name} ${name}_static EXPORT Mopa)
    set(pc_defines "")
    if(name STREQUAL "mopa64")
        set(pc_defines -DMOPA_ILP64)
    endif()
    configure_file(cmake/package/mopa.pc.in ${staging}/${name}.pc @ONLY)
    install(FILES ${staging}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

install(TARGETS mopa_accelerate EXPORT Mopa)
set(pc_lapack -llapack)
if(APPLE AND TARGET mopa_lapack)
    set(pc_lapack -llapack.3)
endif()
foreach(name mopa-lapack mopa-accelerate)
    configure_file(cmake/package/${name}.pc.in ${staging}/${name}.pc @ONLY)
    install(FILES ${staging}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Mopa)
install(EXPORT Mopa NAMESPACE Mopa:: FILE MopaConfig.cmake DESTINATION ${cmake_folder})
write_basic_package_version_file(${staging}/MopaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${staging}/MopaConfigVersion.cmake DESTINATION ${cmake_folder})
