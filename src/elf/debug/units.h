// The DWARF units of a linked program, with what .gdb_index needs of each: the names that it
// defines, and the addresses of its code.
//
// A unit's names come from .debug_gnu_pubnames and .debug_gnu_pubtypes, which -ggnu-pubnames and
// -gsplit-dwarf make. Those sections have no other use, so they are read from the objects and left
// out of the output. A unit without them has its debugging information entries (DIEs) read one by
// one, because gdb assumes that an index is complete.
#pragma once

#include "base/intern.h"
#include "base/sort.h"
#include "elf/debug/rewrite_non_alloc.h"
#include "elf/link.h"

// A symbol's kind and its static bit, as the top four bits of a CU vector's entry have them.
enum { NAMES_TYPE = 1, NAMES_VARIABLE = 2, NAMES_FUNCTION = 3, NAME_IS_STATIC = 8 };

typedef struct {
  u64 start, end;
} CodeRange;

typedef struct {
  u64 offset, size;
  u64 root; // The offset of the unit's first DIE.
  VEC(CodeRange) ranges;
  VEC(KeyedList) name_lists; // Each item is a kind, keyed by the number of its interned name.

  // The rest are for a type unit.
  bool is_type;
  u64 type_offset, signature;
} DebugUnit;

typedef struct {
  VEC(DebugUnit) all;
  Interner *names;
} DebugUnits;

// `image` is the linked file, and `sections` is its list of sections.
DebugUnits read_debug_units(Bytes image, const ImageSections *sections, const Link *link);
