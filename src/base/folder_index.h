// An index of the files in a search path's folders. Trying each of thousands of names in each of
// thousands of folders would take millions of system calls. Listing each folder once does not.
#pragma once

#include "base/map.h"

// A zeroed index is ready for use.
typedef struct {
  u64 tries;   // How many tries the searches so far would take with no index.
  u32 listed;  // How many of the folders have been listed.
  Map numbers; // For MAP_ITEM on `holders`, keyed by a file's name in lower case.
  VEC(IdList) holders;
  IdList unlisted; // The folders that may be searched but not read.
} FolderIndex;

// Returns, in order, the positions of the folders that may have a file with one of the names. The
// list of folders may grow between calls. Listing is slower than a few searches, so the first calls
// return every folder.
IdList folders_to_try(FolderIndex *index, StringList folders, StringList names);
