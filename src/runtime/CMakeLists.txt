target_sources(mopa_core PRIVATE log.c profile.c runtime.c)
include(${PROJECT_SOURCE_DIR}/cmake/Kernels.cmake)
