// Detecting mapped inputs that change during the link.
//
// weld maps its large inputs, and a mapping is not a snapshot. If another process truncates the
// file, as a compiler does when it rewrites an object, reading the lost part gives zeros or raises
// SIGBUS. The link could then crash, report a misleading error, or even succeed with wrong bytes.
// So weld records the size of each mapped input, and looks at the files again after writing the
// output, after an error and after a fault.
#pragma once

#include "base/types.h"

#include <sys/stat.h>

// Records a mapped input, with its status at the time of mapping. Any thread may call this.
void note_mapping(const char *path, const struct stat *status);

// Ends the process with an error if any recorded input has changed its size.
void check_mappings(void);
void check_mappings_in_parallel(void); // Quicker, but not for a link that is already failing.

// Installs handlers for SIGBUS and SIGSEGV, which name the changed input if there is one.
void install_fault_handlers(void);
