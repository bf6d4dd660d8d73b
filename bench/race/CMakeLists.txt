enable_language(CXX)
find_package(benchmark 1.6.1 REQUIRED)

# It links no BLAS: each is loaded at run time, in a process of its own.
add_executable(mopa-race bandwidth.c call.cpp case.c cpus.c lane.c library.c lineup.c main.cpp meet.c
    operands.c options.c pattern.c peak.c race.c routine.c sets.c table.c)
target_compile_definitions(mopa-race PRIVATE _GNU_SOURCE _DARWIN_C_SOURCE
    RACE_MOPA="$<TARGET_FILE:mopa>")
if(MOPA_COMPILER_HAS_SME)
    target_compile_definitions(mopa-race PRIVATE RACE_SME)
endif()
target_compile_features(mopa-race PRIVATE cxx_std_17)
target_link_libraries(mopa-race PRIVATE benchmark::benchmark ${CMAKE_DL_LIBS} m)
set_target_properties(mopa-race PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
