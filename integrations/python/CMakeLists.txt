# The files of the Python package, as an install component that only pyproject.toml and
# `cmake --install --component python` ask for.

# pip hides CMake's warnings, and on a Mac with SME, NEON alone is several times slower than Accelerate.
if(SKBUILD AND APPLE AND "neon" IN_LIST MOPA_ISAS AND NOT MOPA_SME_ISAS)
    message(FATAL_ERROR "This compiler lacks SME. Update Xcode's tools, or run `brew install llvm` and "
        "then pip with CC=/opt/homebrew/opt/llvm/bin/clang.")
endif()

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY mopa DESTINATION . ${component} PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/tools/mopa_threadpoolctl.py DESTINATION . ${component})
install(TARGETS mopa_switch LIBRARY DESTINATION mopa ${component})
# A wheel holds no links, so the library goes by the name that the switch asks for.
install(PROGRAMS $<TARGET_FILE:mopa> DESTINATION mopa RENAME ${MOPA_SONAME} ${component})
