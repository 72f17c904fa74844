// Writing a large output into the previous one's file, whose pages are already in the cache.
#pragma once

#include "base/types.h"

#include <sys/types.h>

// Moves the file at `path` to `temporary`, in the same folder, and reserves `size` bytes in it.
// Returns its descriptor. If anyone could tell it from a file newly created with `mode`, or if
// there is no room, returns -1 and leaves the file as it was.
int reuse_file(const char *path, const char *temporary, mode_t mode, u64 size);
