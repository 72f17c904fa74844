// Describes a place in an input section for a message: its file, section and offset, and where
// possible its function and source line.
#pragma once

#include "elf/sections/definitions.h"

// Returns text such as "file.o:(.text+0x1f), in main at file.c:12"
const char *describe_use(const InputSections *sections, const Symbols *symbols, SectionId id,
                         u64 offset);

typedef struct {
  SectionId section;
  u64 offset;
  const char *text; // The result.
} DescribedUse;

// Does the same for many uses, and reads each file's tables only once. They must be sorted by
// section and offset.
void describe_sorted_uses(const InputSections *sections, const Symbols *symbols, DescribedUse *uses,
                          u32 count);

// Reports an error of the form "PLACE: relocation TYPE against SYMBOL PROBLEM".
void report_reloc(const InputSections *sections, const Symbols *symbols, const Target *target,
                  SectionId id, const ElfRela *reloc, Reporter *report, const char *problem) COLD;
