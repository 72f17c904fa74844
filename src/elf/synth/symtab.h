// The size and order of .symtab, the symbol table for debuggers and profilers.
//
// It is made of parts that can be sized and written independently: first each object's own local
// symbols, then ranges of global ones. ELF wants all local entries first, and a hidden global
// becomes local, so a part has a run of entries in each half.
#pragma once

#include "elf/synth/dynamic_symbols.h"

typedef struct {
  u64 locals, globals, names_size;
} SymtabCounts;

typedef struct {
  const Symbols *symbols;
  const Sections *sections;
  const Liveness *liveness;
  const Copies *copies;
  const Options *options;
  u32 part_count;
  SymtabCounts *starts; // by part; globals count from the end of the locals
  SymtabCounts total;
} Symtab;

Symtab plan_symtab(const Symbols *symbols, const Sections *sections, const Liveness *liveness,
                   const Copies *copies, const Options *options);

enum { SYMTAB_GLOBALS_PER_PART = 2048 };

bool lists_local(const Symtab *symtab, const SymbolView *view, u32 index);
bool lists_global(const Symtab *symtab, SymbolId id);

// A global's name, with the version that its file gave it.
Text listed_name_of(const Resolution *resolution, SymbolId id);
