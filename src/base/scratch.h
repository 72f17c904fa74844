// A private folder for temporary files, which goes away with all that is in it when weld ends.
#pragma once

// Makes the folder on the first call. Call it from the main thread.
const char *scratch_folder(void);
