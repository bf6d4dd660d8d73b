add_library(test_process STATIC process.c)
target_link_libraries(test_process PUBLIC test_support)
add_library(test_routines STATIC routines.c ${PROJECT_SOURCE_DIR}/tools/promises.c)
target_include_directories(test_routines PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(test_routines PUBLIC test_process)

# The library with watch.c in front of its jobs.
set(job ${PROJECT_SOURCE_DIR}/src/threading/job.c)
set_source_files_properties(${job} PROPERTIES COMPILE_DEFINITIONS mopa_run_job=unwatched_run_job)
set(placement ${PROJECT_SOURCE_DIR}/src/threading/placement.c)
set_source_files_properties(${placement} PROPERTIES COMPILE_DEFINITIONS mopa_current_cache=real_cache)
add_library(watched_pool OBJECT watch.c ${job} ${placement})
target_link_libraries(watched_pool PRIVATE mopa_core test_process)

# watched_test(NAME ...): mopa_test() for a test that uses routines.h.
function(watched_test name)
    mopa_test(${name} UNLINKED LIBRARIES test_routines watched_pool mopa_interface ${ARGN})
    target_sources(test_${name} PRIVATE "$<FILTER:$<TARGET_OBJECTS:mopa_core>,EXCLUDE,/(job|placement)[.]c>")
    # Mopa is linked after all, so the test checks its backend as any other does.
    set_property(TARGET test_${name} PROPERTY COMPILE_DEFINITIONS "")
endfunction()

mopa_test(pool SOURCES test_pool.c LIBRARIES test_process WHITE_BOX TSAN ON native sme2-512)
mopa_test(team SOURCES test_team.c LIBRARIES test_process WHITE_BOX TSAN ON native sme2-512)
mopa_test(thread_counts SOURCES test_counts.c LIBRARIES test_process WHITE_BOX)
watched_test(thread_results SOURCES test_results.c TSAN ON backends sme2-512 neon-core)
watched_test(thread_races SOURCES test_races.c TSAN)
watched_test(thread_sme SOURCES test_sme_threads.c ON sme2-128 sme2-512 sme1 sme-no-f64)
watched_test(thread_guest SOURCES test_guest.c TSAN ON native sme2-512)
watched_test(thread_resources SOURCES test_resources.c TSAN ON native sme2-512)
mopa_test(thread_loading SOURCES test_loading.c LIBRARIES test_process UNLINKED TSAN
    ON native sme2-512)
target_compile_definitions(test_thread_loading PRIVATE LIBRARY="$<TARGET_FILE:mopa>")
add_dependencies(test_thread_loading mopa)
mopa_test(thread_openblas SOURCES test_openblas.c LIBRARIES test_process)

add_library(test_square STATIC square.c)
target_link_libraries(test_square PUBLIC test_process)
# A sanitizer cannot start threads in the child of a threaded program.
mopa_test(thread_forks SOURCES test_forks.c LIBRARIES test_square NO_SANITIZERS)
mopa_test(thread_jumps SOURCES test_jumps.c LIBRARIES test_square NO_SANITIZERS)
mopa_test(thread_handlers SOURCES test_handlers.c LIBRARIES test_square ON backends sme2-512
    ENVIRONMENT MOPA_MASK_SIGNALS=1)
# Not under smetrace, which cannot see that returning from a handler resumes streaming mode.
mopa_test(thread_handlers_streaming SOURCES test_handlers.c LIBRARIES test_square ON sme1
    ENVIRONMENT MOPA_TEST_SYSTEM_QEMU=1)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_sources(test_square PRIVATE workers.c)
    mopa_test(thread_workers SOURCES test_workers.c LIBRARIES test_square TSAN)
    mopa_test(thread_stale_lock SOURCES test_stale_lock.c LIBRARIES test_process WHITE_BOX NO_SANITIZERS)
    target_link_options(test_thread_stale_lock PRIVATE -Wl,--wrap=pthread_cond_wait)
    add_executable(last_thread last_thread.c)
    target_link_libraries(last_thread PRIVATE mopa Threads::Threads)
    target_compile_definitions(test_thread_workers PRIVATE LAST_THREAD="$<TARGET_FILE:last_thread>")
    add_dependencies(test_thread_workers last_thread)
    if(MOPA_SME_ISAS)
        mopa_test(thread_masking SOURCES test_masking.c ON sme2-512)
    endif()
    include(CheckSymbolExists)
    check_symbol_exists(__GLIBC__ features.h HAVE_GLIBC) # which the run times are built for
    if(HAVE_GLIBC)
        mopa_test(thread_openmp SOURCES test_openmp.c LIBRARIES test_square NO_SANITIZERS)
    endif()
endif()
