// Merging .debug_names (--debug-names).
//
// `clang -gpubnames` gives each object a name index, which name_index.h explains. Ordinary linking
// puts these one after another, so a debugger has to search thousands of hash tables for each name.
// Merging makes one index, in which a name appears once and has the entries from all the objects:
//
//   a.o      parse: {DIE 0x23}             int: {DIE 0x40}
//   b.o      main:  {DIE 0x23}             int: {DIE 0x32}
//   output   parse: {DIE 0x23, unit 0}     int: {DIE 0x40, unit 0} {DIE 0x32, unit 1}
//            main:  {DIE 0x23, unit 1}
//
// The indexes are read from the linked image, where their relocations have been applied. The units
// of an object that has no index are not listed, which tells a debugger to read those itself.
#pragma once

#include "elf/debug/rewrite_non_alloc.h"
#include "elf/layout/layout.h"

// Returns the output's .debug_names if there is one and the options ask to merge it, or else NULL.
const OutputSection *debug_names_to_merge(const Link *link);

// Replaces the contents of that section in `sections`. A damaged input ends the process.
void merge_debug_names(ImageSections *sections, const Link *link);
