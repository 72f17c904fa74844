// Symbol definitions: what each symbol stands for, in the form that relocations need.
//
// Symbol resolution has chosen a file for each name. This phase turns that choice into a Symbol: 16
// bytes that say where the definition is, and whether the linker may rely on it. There are no
// addresses yet, so most symbols are an input section and an offset. Three terms recur:
//
//   - An *imported* symbol is defined by a shared library, so only the loader learns its address.
//   - A *preemptible* symbol is one that the loader binds by name, and may bind to another module's
//     definition. Every imported symbol is preemptible, and by default so is every symbol that a
//     shared library exports (symbols/exports.h says why). A reference to such a symbol must go
//     through the GOT, the PLT or a dynamic relocation, even if the output has a definition.
//   - An *ifunc* (STT_GNU_IFUNC) is a function whose implementation is chosen at load time, as
//     the C library chooses a memcpy for the processor. The symbol's value is not the function, but
//     a *resolver* that returns the function's address.
//
// synthetic/got.h and synthetic/plt.h show how references to each of these are made to work.
//
// For example, when this is linked into a shared library:
//
//   source                          kind                flags
//   static int count;               SYMBOL_IN_SECTION   none
//   int api(void) { ... }           SYMBOL_IN_SECTION   IS_FUNCTION, IS_EXPORTED, IS_PREEMPTIBLE
//   a call of puts, from libc.so    SYMBOL_IMPORTED     IS_FUNCTION, IS_PREEMPTIBLE
//   a use of __start_table          SYMBOL_ANCHORED     IS_EXPORTED
//
// Each global symbol has a Symbol in an array. Local symbols are far more numerous and need no
// resolution, so a local's Symbol is made from its file's symbol table whenever it is wanted.
// Locals still have SymbolIds, which follow those of the globals, since some need a GOT entry.
#pragma once

#include "elf/sections/input_sections.h"
#include "elf/sections/script_symbols.h"
#include "elf/symbols/exports.h"
#include "elf/symbols/linker_defined.h"

typedef enum {
  SYMBOL_UNUSED,     // The linker could define the symbol, but nothing refers to it.
  SYMBOL_IN_SECTION, // The value is an offset in `section`.
  SYMBOL_ABSOLUTE,   // The value is a number (SHN_ABS), wherever the output is loaded.
  SYMBOL_ANCHORED,   // The linker defines an address. The value is a packed SymbolAnchor.
  SYMBOL_COMPUTED,   // Like SYMBOL_ANCHORED, but the result is an absolute number.
  SYMBOL_IMPORTED,
  SYMBOL_UNDEFINED,
  SYMBOL_DISCARDED, // The symbol was defined in a section that is not in the output.
} SymbolKind;
_Static_assert(SYMBOL_UNUSED == 0, "a zeroed Symbol is unused");
_Static_assert(SYMBOL_ABSOLUTE == SYMBOL_IN_SECTION + 1 && SYMBOL_ANCHORED == SYMBOL_ABSOLUTE + 1 &&
                   SYMBOL_COMPUTED == SYMBOL_ANCHORED + 1,
               "is_defined tests for this range");

enum {
  IS_PREEMPTIBLE = 1 << 0,
  // An ifunc that is not preemptible. The loader runs the resolver of a preemptible one as it binds
  // the name, so references treat that like any other preemptible function.
  IS_IFUNC = 1 << 1,
  IS_TLS = 1 << 2,
  IS_FUNCTION = 1 << 3,
  IS_WEAK = 1 << 4,     // The output does not define the symbol, and every reference is weak.
  IS_EXPORTED = 1 << 5, // The definition is in .dynsym, for other modules to use.
  IS_LOCAL = 1 << 6,    // A global symbol that its visibility or a version script makes local.
  IS_SECTION = 1 << 7,  // STT_SECTION: the symbol stands for the start of its section.
};

typedef struct {
  u64 value;
  SectionId section;
  u8 kind; // A SymbolKind.
  u8 flags;
  u16 version; // A definition's version index, as in .gnu.version.
} Symbol;

// What it takes to look up one object's symbols by their index in the file, as relocations do.
typedef struct {
  SymbolTable table;
  const SymbolId *globals;   // Indexed by the symbol's index less table.first_global.
  const SectionId *sections; // Indexed by section header.
  u32 section_count;
  SymbolId first_local; // The id of the symbol with index 0.
} SymbolView;

typedef struct Symbols {
  const Resolution *resolution; // Its SymbolIds and FileIds index `globals` and `views`.
  const Target *target;
  Symbol *globals;
  SymbolId global_limit, limit; // Ids below the first are global. The rest are local.
  SymbolView *views;
  const ScriptSymbol *script_symbols; // Indexed by slot: see script_symbols.h.
  bool exports_ifuncs;
  bool has_gnu_extensions; // Some definition is STB_GNU_UNIQUE or STT_GNU_IFUNC.
  // The versions that an executable's symbols name but no version script defines.
  StringList new_versions;
} Symbols;

const Symbols *define_symbols(const Link *link);

static ALWAYS_INLINE u8 flags_for_type(u8 type) {
  static const u8 flags[16] = {[STT_FUNC] = IS_FUNCTION,
                               [STT_SECTION] = IS_SECTION,
                               [STT_TLS] = IS_TLS,
                               [STT_GNU_IFUNC] = IS_FUNCTION | IS_IFUNC};
  return flags[type];
}

// Returns a symbol as its own file defines it. For a global symbol, that may not be the definition
// that won.
static ALWAYS_INLINE Symbol own_symbol(const SymbolView *view, u32 index) {
  const ElfSym *entry = &view->table.entries[index];
  Symbol symbol = {.value = entry->st_value, .flags = flags_for_type(st_type(entry))};
  u32 section = section_index_of(&view->table, index);
  symbol.section = section < view->section_count ? view->sections[section] : 0;
  if (LIKELY(symbol.section))
    symbol.kind = SYMBOL_IN_SECTION;
  else
    symbol.kind = entry->st_shndx == SHN_ABS || index == 0 ? SYMBOL_ABSOLUTE : SYMBOL_DISCARDED;
  return symbol;
}

static ALWAYS_INLINE SymbolId id_in(const SymbolView *view, u32 index) {
  u32 first_global = view->table.first_global;
  return index < first_global ? view->first_local + index : view->globals[index - first_global];
}

// Returns what a relocation with this symbol index refers to: the file's own local symbol, or the
// winning definition of a global one. The caller checks that the index is in range.
static ALWAYS_INLINE Symbol symbol_by_index(const Symbols *symbols, const SymbolView *view,
                                            u32 index) {
  return index < view->table.first_global ? own_symbol(view, index)
                                          : symbols->globals[id_in(view, index)];
}

// Returns the sections called NAME for `__start_NAME` or `__stop_NAME`, and none for other symbols.
IdList sections_bounded_by(const InputSections *sections, Symbol symbol);

// Returns the object's definition that a script's assignment overrides, or SYMBOL_UNUSED.
Symbol overridden_symbol(const Symbols *symbols, u32 slot);

// Returns the section that a reference to the symbol keeps alive, or 0.
SectionId section_kept_for(const Symbols *symbols, Symbol symbol);

// Returns the view of the file that a local symbol belongs to.
const SymbolView *view_of_local(const Symbols *symbols, SymbolId id);

// Takes a local or a global id. A local one costs a binary search, which symbol_by_index avoids.
Symbol symbol_by_id(const Symbols *symbols, SymbolId id);

// Returns the name of a file's symbol for a message. A section symbol goes by its section's name.
const char *describe_symbol(const Symbols *symbols, FileId file_id, u32 index);

// Returns the symbol with a value that is just the offset or address of its first byte.
static inline Symbol without_isa_bit(const Target *target, Symbol symbol) {
  symbol.value &= symbol.flags & IS_FUNCTION ? ~(u64)target->isa_bit : UINT64_MAX;
  return symbol;
}

static inline bool is_defined(Symbol symbol) {
  return symbol.kind >= SYMBOL_IN_SECTION && symbol.kind <= SYMBOL_COMPUTED;
}

// Whether the loader may run one of this output's ifunc resolvers when it binds the symbol.
static inline bool is_preemptible_ifunc(const Symbols *symbols, SymbolId id) {
  return UNLIKELY(symbols->exports_ifuncs) && symbols->globals[id].flags & IS_PREEMPTIBLE &&
         is_defined(symbols->globals[id]) &&
         st_type(elf_sym_of(symbols->resolution, id)) == STT_GNU_IFUNC;
}

// Whether the symbol's value is a packed SymbolAnchor.
static inline bool is_anchored(Symbol symbol) {
  return symbol.kind == SYMBOL_ANCHORED || symbol.kind == SYMBOL_COMPUTED;
}
