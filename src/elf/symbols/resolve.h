// Symbol resolution for ELF. symbols/resolve.h explains resolution itself. This adds what is
// particular to ELF: visibility, discarded sections, symbol versions, common symbols and PROVIDE.
#pragma once

#include "elf/input/file.h"
#include "elf/options.h"
#include "elf/symbols/common.h"
#include "symbols/lazy.h"

// ELF's own bits in ResolvedSymbol.flags.
enum {
  // The gABI gives a symbol the strictest visibility that any object declares for it.
  DECLARED_PROTECTED = FIRST_FORMAT_FLAG << 0,
  DECLARED_HIDDEN = FIRST_FORMAT_FLAG << 1,
  DECLARED_VARIANT_PCS = FIRST_FORMAT_FLAG << 2, // The function has its own calling convention.
  HAS_DEFAULT_VERSION = FIRST_FORMAT_FLAG << 3,  // It is spelt `f@V`, but overrode a weak `f@@V`.
  // A library defines the name. These say which kind of symbol in the program would interpose it.
  REPLACEABLE_BY_FUNCTION = FIRST_FORMAT_FLAG << 4,
  REPLACEABLE_BY_VARIABLE = FIRST_FORMAT_FLAG << 5,
  REPLACEABLE = REPLACEABLE_BY_FUNCTION | REPLACEABLE_BY_VARIABLE,
  // A PROVIDE takes effect for these. A library that uses `end` defines it too, as a fallback.
  WANTS_PROVIDE = REFERENCED | REPLACEABLE,
};

// A file's sections, less those of its COMDAT groups that have been discarded.
typedef struct {
  u8 *uses;            // Indexed by section header: a SectionUse.
  u32 count;           // How many will become input sections.
  bool lost_non_alloc; // One that was discarded is not SHF_ALLOC.
} KeptSections;

// What Resolution.format_data points to.
typedef struct {
  KeptSections *kept_sections; // Indexed by file.
  Commons commons;
} ElfResolution;

// Reports duplicate symbols. start_resolving explains `before_lto`.
const Resolution *resolve_symbols(Interner *interner, LinkedFiles files,
                                  const Resolution *before_lto, const ElfOptions *options);

// The rank with which a global symbol takes part, once COMDAT groups have been chosen.
SymbolRank effective_rank(const Resolution *resolution, SymbolRef symbol);

static inline const KeptSections *kept_sections_of(const Resolution *resolution, FileId id) {
  return &((const ElfResolution *)resolution->format_data)->kept_sections[id];
}

static inline const Commons *commons_of(const Resolution *resolution) {
  return &((const ElfResolution *)resolution->format_data)->commons;
}

static inline const ElfFile *elf_file(const Resolution *resolution, FileId id) {
  return as_elf(resolution->files[id].file);
}

static inline const ElfSym *elf_sym_at(const Resolution *resolution, SymbolRef symbol) {
  return global_at(resolution->files[symbol.file].file, symbol.index);
}

// The winning symbol's entry in its own file.
static inline const ElfSym *elf_sym_of(const Resolution *resolution, SymbolId id) {
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  return elf_sym_at(resolution, (SymbolRef){resolved->file, resolved->global});
}

// Prefetches a symbol's entry and its name, for a loop that will soon copy them.
static inline void prefetch_global(const Resolution *resolution, SymbolId id) {
  Text name = name_of(resolution, id);
  prefetch(elf_sym_of(resolution, id));
  prefetch_bytes(name.data, min(name.size, 256));
}

// The visibility of the linker's own definition counts only if that definition has won.
static inline u8 merged_visibility(const Resolution *resolution, SymbolId id) {
  const ResolvedSymbol *resolved = &resolution->resolved[id];
  u8 own =
      resolved->file == INTERNAL_FILE ? st_visibility(elf_sym_of(resolution, id)) : STV_DEFAULT;
  if (resolved->flags & DECLARED_HIDDEN || own == STV_HIDDEN)
    return STV_HIDDEN;
  return resolved->flags & DECLARED_PROTECTED ? STV_PROTECTED : own;
}

// The REPLACEABLE bits that suit a symbol's type.
static inline u16 replacing_flags(const ElfSym *symbol) {
  if (is_function(symbol))
    return REPLACEABLE_BY_FUNCTION;
  return st_type(symbol) == STT_NOTYPE ? REPLACEABLE : REPLACEABLE_BY_VARIABLE;
}

// Whether a shared library must be able to see the output's definition of a symbol. That is so if
// the library refers to the name, or has a definition that the output's interposes.
static inline bool is_seen_by_library(const Resolution *resolution, SymbolId id) {
  u16 flags = resolution->resolved[id].flags;
  return flags & REFERENCED_BY_SHARED ||
         (flags & REPLACEABLE && flags & replacing_flags(elf_sym_of(resolution, id)));
}
