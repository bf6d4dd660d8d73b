# The libraries that stand in for the reference BLAS and LAPACK, and for Accelerate. All of them lead
# to the one libmopa, so that a process has one pool and one set of settings.

include(CheckCSourceCompiles)
set(MOPA_DROP_INS ${PROJECT_BINARY_DIR}/blas)
set(MOPA_INSTALL_DROP_INS ${CMAKE_INSTALL_LIBDIR}/mopa) # where no program finds them unasked

# Builds the whole folder. It has a source only because that makes it a target of the build tool.
add_library(mopa_blas INTERFACE ${CMAKE_CURRENT_LIST_FILE})
target_link_libraries(mopa_blas INTERFACE mopa)
add_dependencies(mopa_blas mopa)

add_library(mopa_accelerate STATIC integrations/accelerate/f2c.c)
add_library(Mopa::mopa_accelerate ALIAS mopa_accelerate)
target_link_libraries(mopa_accelerate PUBLIC mopa)
set_target_properties(mopa_accelerate PROPERTIES OUTPUT_NAME mopa-accelerate)

# A loader takes a file once, by whatever names it is asked for.
if(APPLE)
    set(MOPA_SONAME libmopa.${PROJECT_VERSION_MAJOR}.dylib)
    # APFS ignores case, so on DYLD_LIBRARY_PATH a libblas.dylib or liblapack.dylib would be loaded in
    # place of Accelerate's own libBLAS.dylib or libLAPACK.dylib. find_library also looks for .so.
    set(links libblas.so libblas.3.dylib libcblas.dylib libcblas.3.dylib)
else()
    set(MOPA_SONAME libmopa.so.${PROJECT_VERSION_MAJOR})
    set(links libblas.so libblas.so.3 libcblas.so libcblas.so.3)
endif()
if(CMAKE_PLATFORM_NO_VERSIONED_SONAME)
    set(MOPA_SONAME libmopa.so)
else()
    # FindLAPACK moves the BLAS's own file behind liblapack, so mopa-lapack.pc names it by this link.
    list(APPEND links libmopa${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()
file(MAKE_DIRECTORY ${MOPA_DROP_INS})
foreach(link IN LISTS links MOPA_SONAME)
    file(CREATE_LINK ../${MOPA_SONAME} ${MOPA_DROP_INS}/${link} SYMBOLIC)
    install(FILES ${MOPA_DROP_INS}/${link} DESTINATION ${MOPA_INSTALL_DROP_INS})
endforeach()

# liblapack.so.3 is the reference's archive, linked as an ELF filter on libmopa: it defines every name
# for the linker, and the loader looks each one up in libmopa first, for the reference's own calls too.
function(mopa_lapack_over_reference)
    # musl and bionic ignore filters, and before 2.32 glibc's dlopen crashed on them (its bug 16272).
    check_c_source_compiles([[
        #include <features.h>
        #if !__GLIBC_PREREQ(2, 32)
        #error
        #endif
        int main(void) { return 0; }]] MOPA_LOADER_HAS_FILTERS)
    if(NOT MOPA_LOADER_HAS_FILTERS)
        message(STATUS "Mopa: building no liblapack drop-in, which takes glibc 2.32 or later; "
            "link Mopa before a LAPACK instead")
        return()
    endif()
    # A plain liblapack.a may be OpenBLAS's, or unfit for a shared library.
    find_library(MOPA_REFERENCE_LAPACK liblapack_pic.a
        DOC "The reference LAPACK, as an archive of position-independent code; OFF for no drop-in")
    find_library(MOPA_FORTRAN_RUNTIME libgfortran.so.5 DOC "What MOPA_REFERENCE_LAPACK needs to run")
    if(NOT MOPA_REFERENCE_LAPACK OR NOT MOPA_FORTRAN_RUNTIME)
        message(STATUS "Mopa: building no liblapack.so.3, for want of the reference LAPACK's "
            "liblapack_pic.a and libgfortran.so.5; install liblapack-dev, or set MOPA_REFERENCE_LAPACK")
        return()
    endif()

    execute_process(COMMAND ${CMAKE_NM} -g --defined-only ${MOPA_REFERENCE_LAPACK}
        OUTPUT_VARIABLE symbols ERROR_QUIET)
    if(NOT symbols MATCHES " T dsyev_\n")
        message(FATAL_ERROR "MOPA_REFERENCE_LAPACK, ${MOPA_REFERENCE_LAPACK}, is no LAPACK")
    endif()
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${MOPA_REFERENCE_LAPACK})
    # From 3.12 it may hold a second copy of everything, for 64-bit integers.
    string(REGEX MATCHALL " T [^\n]+" names "${symbols}")
    list(FILTER names EXCLUDE REGEX "_64_?$")
    list(TRANSFORM names REPLACE "^ T " "-u ")
    list(JOIN names "\n" names)
    set(stem ${PROJECT_BINARY_DIR}/package/lapack)
    file(CONFIGURE OUTPUT ${stem}.names CONTENT "${names}\n")
    file(CONFIGURE OUTPUT ${stem}.c CONTENT "typedef int no_code_of_its_own;\n")

    add_library(mopa_lapack SHARED ${stem}.c)
    target_link_libraries(mopa_lapack PRIVATE ${MOPA_REFERENCE_LAPACK} mopa ${MOPA_FORTRAN_RUNTIME} m)
    target_link_options(mopa_lapack PRIVATE -Wl,@${stem}.names -Wl,--filter=${MOPA_SONAME} -Wl,-z,defs)
    set_target_properties(mopa_lapack PROPERTIES OUTPUT_NAME lapack VERSION 3 SOVERSION 3
        LIBRARY_OUTPUT_DIRECTORY ${MOPA_DROP_INS} LINK_DEPENDS ${stem}.names
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
    add_dependencies(mopa_blas mopa_lapack)
    install(TARGETS mopa_lapack LIBRARY DESTINATION ${MOPA_INSTALL_DROP_INS})

    # The reference's licence asks that its notice go with its code.
    find_file(MOPA_REFERENCE_LAPACK_NOTICE copyright PATHS /usr/share/doc/liblapack-dev NO_DEFAULT_PATH
        DOC "The licence of MOPA_REFERENCE_LAPACK, to install with the drop-in")
    if(MOPA_REFERENCE_LAPACK_NOTICE)
        install(FILES ${MOPA_REFERENCE_LAPACK_NOTICE} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/mopa
            RENAME copyright.liblapack)
    endif()
endfunction()

# liblapack.3.dylib has a jump from each of LAPACK's names to its $NEWLAPACK one, which returns as
# gfortran does. The linker finds that in libmopa if Mopa has the routine, and otherwise in Accelerate.
function(mopa_lapack_over_accelerate)
    find_library(MOPA_ACCELERATE Accelerate DOC "The SDK's Accelerate.framework; OFF for no LAPACK drop-in")
    set(exports ${MOPA_ACCELERATE}/Versions/A/Frameworks/vecLib.framework/Versions/A/libLAPACK.tbd)
    set(names "")
    if(EXISTS ${exports})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${exports})
        file(READ ${exports} symbols)
        string(REGEX MATCHALL "'_[a-z0-9_]+\\$NEWLAPACK'" names "${symbols}")
    endif()
    if(NOT names)
        message(STATUS "Mopa: building no liblapack.3.dylib, which takes the SDK of macOS 13.3 or later")
        return()
    endif()
    list(TRANSFORM names REPLACE "'(.+)\\$NEWLAPACK'" "\\1")
    list(REMOVE_DUPLICATES names)
    # These are in lapack.c.
    list(FILTER names EXCLUDE REGEX "^_(xerbla.*|lsame|[cz]ladiv|second|dsecnd)$")
    # Weak, since the SDK may be newer than the system and have more routines.
    list(TRANSFORM names REPLACE ".+" "ALSO(\\0_, \\0$NEWLAPACK) __asm__(\".weak_reference \\0$NEWLAPACK\")@end@")
    list(JOIN names "\n" jumps)
    set(source ${PROJECT_BINARY_DIR}/package/lapack.c)
    set(end ";")
    file(CONFIGURE OUTPUT ${source} CONTENT "${MOPA_JUMP_MACRO}${jumps}\n" @ONLY)

    add_library(mopa_lapack SHARED ${source} integrations/accelerate/lapack.c)
    target_compile_options(mopa_lapack PRIVATE -fno-lto)
    target_compile_definitions(mopa_lapack PRIVATE _DARWIN_C_SOURCE)
    target_link_libraries(mopa_lapack PRIVATE mopa ${MOPA_ACCELERATE})
    set_target_properties(mopa_lapack PROPERTIES OUTPUT_NAME lapack.3
        LIBRARY_OUTPUT_DIRECTORY ${MOPA_DROP_INS} BUILD_WITH_INSTALL_RPATH ON
        INSTALL_NAME_DIR @rpath INSTALL_RPATH @loader_path)
    add_dependencies(mopa_blas mopa_lapack)
    install(TARGETS mopa_lapack LIBRARY DESTINATION ${MOPA_INSTALL_DROP_INS})
    file(CREATE_LINK liblapack.3.dylib ${MOPA_DROP_INS}/liblapack.so SYMBOLIC)
    install(FILES ${MOPA_DROP_INS}/liblapack.so DESTINATION ${MOPA_INSTALL_DROP_INS})
endfunction()

if(PROJECT_IS_TOP_LEVEL AND NOT MOPA_SANITIZE)
    if(APPLE)
        mopa_lapack_over_accelerate()
    else()
        mopa_lapack_over_reference()
    endif()
endif()
