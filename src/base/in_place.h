// Overwriting an output that cannot be renamed over: a mount point, or a file in a folder that the
// user may not change.
#pragma once

#include "base/types.h"

// Whether creating or renaming a file failed for such a reason.
bool forbids_replacing(int error);

// Gives the file at `path` all the contents of `source`. Returns 0 or an errno value. It uses
// system calls alone, and so may run in a signal handler.
int copy_in_place(int source, const char *path, bool is_program);
