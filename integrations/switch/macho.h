/* The imports of a Mach-O image in memory. It uses nothing of Apple's, so that any system can test
 * it. */
#pragma once
#include "loader.h"

/* False for the system's own libraries, which share their slots, and for arm64e, which signs them.
 */
bool macho_is_rebindable(const void *header);

void visit_macho_imports(struct module module, import_visitor *visit, void *context);
