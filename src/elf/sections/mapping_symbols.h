// Mapping symbols, which tell code from data inside a section ("Mapping symbols" in AAELF32 and
// AAELF64).
//
// Arm's compilers put constants between functions, and 32-bit Arm has two instruction sets. So the
// assembler adds a local symbol wherever the kind of contents changes: `$a` before Arm code, `$t`
// before Thumb code, `$x` before AArch64 code and `$d` before data. A name may go on after a dot.
#pragma once

#include "elf/sections/definitions.h"

typedef struct {
  char letter; // The one after the `$`, or 0 if no mapping symbol applies.
  u64 start;
} Mapping;

static inline bool is_mapping_symbol(const char *name) {
  return name[0] == '$' && name[1] && strchr("adtx", name[1]) && (!name[2] || name[2] == '.');
}

// Returns the last mapping symbol at or before an offset. It searches all of the file's local
// symbols, so it is for rare cases.
Mapping mapping_at(const InputSections *sections, const Symbols *symbols, SectionId id, u64 offset);
