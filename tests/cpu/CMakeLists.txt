mopa_test(cpu SOURCES test_machines.c ${PROJECT_SOURCE_DIR}/tools/cores.c WHITE_BOX)
target_include_directories(test_cpu PRIVATE ${PROJECT_SOURCE_DIR}/tools)
mopa_test(this_cpu SOURCES test_this_cpu.c WHITE_BOX ON native emulated)
