/* A module that was built against another BLAS. Each call returns one element of its result. */
#pragma once

struct client {
    double (*ddot)(void), (*sdot)(void), (*zdotc)(void), (*dgemm)(void), (*cblas_dgemm)(void);
    double (*second_pivot)(void), (*dgeadd)(void), (*dsteqr)(void);
    double (*ddot_through_a_table)(void), (*ddot_through_an_old_pointer)(void);

    /* These return the position that its own xerbla was given. */
    double (*bad_dgemm)(void), (*bad_cblas_dgemm)(void);

    /* Whether the table holds the routine's address; and a call after it is given another. */
    double (*pointers_agree)(void), (*change_table)(void);
};
