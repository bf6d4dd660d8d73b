if(MOPA_SME_ISAS)
    add_subdirectory(sme)
endif()
