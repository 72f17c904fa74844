// Builds a small relocatable object in memory, from a few sections and a symbol table.
#pragma once

#include "elf/input/file.h"

typedef struct {
  const char *name;
  ElfShdr header; // The name, offset and size are filled in, and so is a relocation section's link.
  Bytes contents;
} BuiltSection;

// The sections get the indexes from 1 on. `flags` is the object's e_flags.
Bytes build_object(const Target *target, u32 flags, const BuiltSection *sections, u32 count,
                   SymbolTable symbols);

// Returns ELF64's records in the layout of a class.
Bytes narrowed(const ElfClass *class, RecordKind record, const void *wide, u32 count);
