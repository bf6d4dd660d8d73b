/* The libmopa beside the library that this is linked into. It is loaded privately: as a dependency,
 * its names would show through that library's handle. */
#pragma once

/* Empty if the library cannot tell its own folder. */
const char *libmopa_path(void);

/* Loads it for good; NULL if that fails. */
void *open_libmopa(void);
