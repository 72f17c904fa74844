// Inputs are mapped, so another process can cut one short while weld reads it. Reading what has
// gone then gives zeros, or a fault. Neither may pass for anything else.
#pragma once

#include "base/types.h"

#include <sys/stat.h>

// Any thread may call this.
void note_mapping(const char *path, const struct stat *status);

// Ends the process with an error if any of those files has changed its size.
void check_mappings(void);

// From now on, a fault that such a change may have caused is reported in the same way.
void explain_faults(void);
