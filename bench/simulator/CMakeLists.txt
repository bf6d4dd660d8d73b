# The library, with its scheduler compiled as for ThreadSanitizer: each atomic operation then calls
# a function, which machine.c supplies. The linker sends the calls on threads and clocks there too.
set(scheduler gemm/threaded.c lapack/graph.c threading/job.c threading/pool.c)
list(TRANSFORM scheduler PREPEND ${PROJECT_SOURCE_DIR}/src/)
add_library(simulated_scheduler OBJECT ${scheduler})
target_link_libraries(simulated_scheduler PRIVATE mopa_internals)
target_compile_options(simulated_scheduler PRIVATE -fsanitize=thread)

add_executable(mopa-simulate atomics.c machine.c main.c threads.c timeline.c
    "$<FILTER:$<TARGET_OBJECTS:mopa_core>,EXCLUDE,/(threaded|graph|job|pool)[.]c>")
target_link_libraries(mopa-simulate PRIVATE
    simulated_scheduler mopa_interface mopa_internals ${CMAKE_DL_LIBS})
foreach(name clock_gettime sched_getcpu sched_yield mopa_admit_signals mopa_current_cache
        mopa_nest pthread_create pthread_join
        pthread_getspecific pthread_setspecific pthread_mutex_lock pthread_mutex_trylock
        pthread_mutex_unlock
        pthread_cond_wait pthread_cond_timedwait pthread_cond_signal pthread_cond_broadcast)
    target_link_options(mopa-simulate PRIVATE LINKER:--wrap=${name})
endforeach()
target_compile_definitions(mopa-simulate PRIVATE REAL_MOPA="$<TARGET_FILE:mopa>")
add_dependencies(mopa-simulate mopa)
set_target_properties(mopa-simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
