/* What level2.c adds to the table in vector.c. */
#pragma once
#include "kernels/vector/vector.h"

void VARIANT(mopa_band)(const struct matrix *shape, const struct matvec *p);
void VARIANT(mopa_hermitian)(const struct matrix *shape, const struct matvec *p);
void VARIANT(mopa_trmv_trsv)(const struct matrix *shape, const struct triangular *t);
void VARIANT(mopa_ger)(const struct matrix *shape, const struct update *u);
void VARIANT(mopa_rank_1)(const struct matrix *shape, const struct update *u);
void VARIANT(mopa_rank_2)(const struct matrix *shape, const struct update *u);
