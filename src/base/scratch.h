// A private folder for temporary files, which goes away with all that is in it when weld ends.
#pragma once
#include "base/arena.h"

// Makes the folder on the first call. Call it from the main thread.
const char *scratch_folder(void);

// Some text with the folder's paths made relative to it, and without their random parts, so that it
// reads the same in every link.
Buffer without_scratch_folder(Buffer text);
