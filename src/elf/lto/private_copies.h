// Private copies of inline functions, for the files of LTO's working set.
//
// Files that share a COMDAT function depend on each other: the one whose copy is linked must keep
// it for the rest. An object that only calls its copy has no need to share it. Under a name of its
// own, the copy no longer affects how the rest of the program is optimised.
#pragma once

#include "base/map.h"
#include "elf/input/file.h"

// Returns a copy of the object's bytes in which each such function that is among `names` is hidden,
// and has `suffix` added to its name. A function whose address the object takes is left alone,
// since the program may compare that with an address from another file.
Bytes make_copies_private(const ElfFile *object, const Map *names, const char *suffix,
                          const Target *target);
