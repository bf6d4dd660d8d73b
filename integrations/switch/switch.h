/* The switch: rebinds a running program's imports of BLAS and LAPACK routines to Mopa. It turns
 * itself on when it is loaded with MOPA_SWITCH=1. Any thread may call these. */
#pragma once

#pragma GCC visibility push(default)

/* Switches every module that is loaded, now or later. Returns 0, or an errno if libmopa is not
 * beside the switch. */
int mopa_switch_on(void);

/* Gives every import back to the library that served it. */
void mopa_switch_off(void);

int mopa_switch_is_on(void);

/* A line for each import of a BLAS or LAPACK routine, with tabs between its fields: the importing
 * module's path, the symbol, the path of the library that serves it, and `switched` or the reason
 * that it was left. NULL without memory. */
char *mopa_switch_report(void);
void mopa_switch_free(char *report);

/* The path of the libmopa that takes the calls. */
const char *mopa_switch_library(void);

#pragma GCC visibility pop
