add_subdirectory(race)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT MOPA_SANITIZE)
    add_subdirectory(simulator)
endif()
