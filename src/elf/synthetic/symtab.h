// .symtab, the symbol table for debuggers, profilers and later links, with its string table
// .strtab. If a section index may not fit in st_shndx, .symtab_shndx holds the full indexes.
//
// All local symbols must come before the global ones (gABI, chapter 4, "Symbol Table"):
//
//   the null symbol
//   section symbols and groups' signatures, if relocations are emitted (emit_relocs.h)
//   the PLT's mapping symbol, if the processor needs one
//   each object's local symbols, which usually start with its STT_FILE symbol
//   global symbols that have become local, such as hidden ones
//   the symbols of thunks (layout/thunk_symbols.h)
//   the other global symbols
//
// The table can have millions of entries, so it is divided into *parts* that threads count and
// write independently. A part is a range of SymbolIds, either local ones or global ones.
// A part of the second kind has a run of local entries and a run of global ones.
#pragma once

#include "base/map.h"
#include "elf/synthetic/dynsym.h"
#include "elf/synthetic/emit_relocs.h"

typedef struct {
  u64 locals, globals, names_size;
} SymtabCounts;

typedef struct {
  // Indexed by SymbolId: how many earlier local symbols have the same name. It is NULL without
  // -z unique-symbol.
  u32 *suffixes;
  bool *is_listed;         // Indexed by SymbolId.
  const char *plt_mapping; // The PLT's mapping symbol, or NULL.
  const Map *retained;     // The names in --retain-symbols-file, or NULL.
  u32 part_count;          // 0 if the output has no .symtab.
  SymtabCounts *starts;    // Indexed by part. `globals` counts from the end of the local symbols.
  SymtabCounts total;      // Without the symbols of thunks.

  // Indexes in .symtab, or 0. The arrays are NULL unless relocations are emitted.
  u32 *section_symbols; // Indexed by OutputId.
  u32 *group_symbols;   // Parallel to EmittedRelocs.groups.
} Symtab;

Symtab plan_symtab(const Link *link, const CopyRelocs *copies, const EmittedRelocs *emitted,
                   const char *plt_mapping);
void size_symtab(Extent *extents, const Symtab *symtab, const struct Plan *plan,
                 const EmittedRelocs *emitted, const ElfClass *class);
void write_symtab(const struct Image *image);

typedef struct {
  const char *name;
  u32 section; // The SectionId of the input section that the thunk follows.
  u32 size;    // 0 for a mapping symbol.
  u64 address;
} ThunkSymbol;

typedef VEC(ThunkSymbol) ThunkSymbolList;

// Both lists are in the order of the output.
typedef struct {
  ThunkSymbolList all;
  ThunkSymbolList listed; // Those that go in .symtab, under the names that they have there.
  u64 names_size;         // The room that those take in .strtab.
} ThunkSymbols;

// Decides which of the thunks' symbols are listed. The layout calls this.
ThunkSymbols choose_thunk_symbols(const Link *link, ThunkSymbolList all);

// These two count the symbols of thunks too. `table` is .symtab, .symtab_shndx or .strtab.
u64 final_symtab_size(const Link *link, SyntheticSection table);
u64 first_global_index(const Link *link);

// Makes a global symbol's entry for .symtab or .dynsym, all but st_name. Returns the index of its
// output section, which may be too large for st_shndx, or 0 if it is in none.
u32 describe_global(const Link *link, SymbolId id, ElfSym *entry);
