# The commands and the Python module of docs/switching.md.

# Alone in its folder, which the commands put on a Python's path.
configure_file(tools/mopa_threadpoolctl.py ${MOPA_DROP_INS}/python/mopa_threadpoolctl.py COPYONLY)
install(FILES tools/mopa_threadpoolctl.py DESTINATION ${MOPA_INSTALL_DROP_INS}/python)

if(MOPA_CAN_SWITCH)
    add_subdirectory(integrations/run)
    add_subdirectory(integrations/python)
endif()

# It finds the drop-ins from its own place, so the build tree and the installed one each get a copy.
file(RELATIVE_PATH drop_ins ${PROJECT_BINARY_DIR} ${MOPA_DROP_INS})
configure_file(tools/mopa-conda.in mopa-conda @ONLY)
file(RELATIVE_PATH drop_ins ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/mopa)
configure_file(tools/mopa-conda.in package/mopa-conda @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/package/mopa-conda TYPE BIN)
