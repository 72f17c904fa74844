// glibc's ABI tags: symbol versions that stand for a feature of the loader, and have no functions.
//
// An old loader may run a module wrongly without noticing, as when it ignores DT_RELR and leaves
// pointers unrelocated. But every loader refuses a module that needs a version which libc.so lacks
// (verneed_verdef.h). So a glibc that has such a feature defines a version for it, and the linker
// makes each module that relies on the feature need that version.
#pragma once

#include "elf/synthetic/got.h"

// Returns the tags that the output needs from a shared library, which are none unless that is
// glibc's libc.so. `has_other_needs` says whether the output needs any of its other versions.
StringList list_glibc_abi_tags(const Link *link, const Got *got, const LinkedFile *library,
                               bool has_other_needs);
