// Translating the units, abbreviations and entries of the inputs' name indexes, for the merged
// index of debug_names.h.
//
// The merged index lists the units of all the inputs, so they get new numbers, and every entry has
// to name its unit. That changes the entry's abbreviation and its size:
//
//   in b.o, the second input      {code 3, DIE 0x4c, parent at 9}
//   in the output                 {code 7, DIE 0x4c, parent at 0x1d2, compilation unit 1}
//
// DW_IDX_parent is the offset in the entry pool of the entry for the enclosing class or namespace,
// so it follows that entry to its new place. Any other attribute is copied.
//
// A local type unit is in a COMDAT group, so the output has only one object's copy. The other
// objects' entries for it are left out. Foreign type units stay in their .dwo files, so each keeps
// its entries, whose compilation unit tells the debugger which file to open.
#pragma once

#include "base/map.h"
#include "elf/debug/name_index.h"

// What an input's abbreviation has become.
typedef struct {
  u32 code;
  bool adds_unit; // The input's entries imply its only compilation unit, and the output's name it.
} NewAbbreviation;

typedef struct {
  NameIndex index;
  u32 *unit_numbers[UNIT_KIND_COUNT]; // Each unit's position in the merged list, or DROPPED_UNIT.
  NewAbbreviation *abbreviations;     // Parallel to NameIndex.abbreviations.
} InputIndex;

#define DROPPED_UNIT UINT32_MAX

// The lists that the inputs' entries come to share. A zeroed one is empty.
typedef struct {
  VEC(u64) units[UNIT_KIND_COUNT];
  Map unit_numbers[UNIT_KIND_COUNT];
  Buffer abbreviations; // The encoded table, without the 0 that ends it.
  Map codes;
} MergedLists;

// The steps are in the order in which they run, each for all inputs before the next. Those that
// return a string return NULL, or what is wrong with the input.

const char *merge_units(MergedLists *lists, InputIndex *input, u64 debug_info_size);
void merge_abbreviations(MergedLists *lists, InputIndex *input);

// Stores the size in the output of each name's entries, without the 0 that ends a series.
const char *measure_entries(const MergedLists *lists, const InputIndex *input, u32 *sizes);

// Writes each name's entries at its offset in `pool`.
const char *write_entries(const MergedLists *lists, const InputIndex *input, const u32 *offsets,
                          u8 *pool);
