target_sources(mopa_core PRIVATE
    interruptions.c job.c limits.c mode.c once.c openmp.c placement.c pool.c team.c workspace.c)
