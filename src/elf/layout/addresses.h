// Symbol addresses: the values that relocations and symbol tables use, once the layout is known.
//
// Until now a symbol has been a section and an offset. Its address is usually the sum of the
// section's address and that offset, but string merging and relaxation move bytes within a section,
// a symbol that the linker defines has an anchor (symbols/linker_defined.h) instead of a section,
// and an imported symbol may stand for its copy or its PLT entry. Global symbols get their
// addresses in each pass of relaxation. Local ones get theirs once, when the layout is final.
#pragma once

#include "elf/layout/layout.h"
#include "elf/sections/merge_strings.h"
#include "elf/synthetic/synthetic.h"

typedef struct Addresses {
  Symbol *globals; // A copy of Symbols.globals in which the values are addresses.
  u64 got, got_plt;
  u64 got_base;  // _GLOBAL_OFFSET_TABLE_, which is one of those two.
  u64 plt_calls; // The first PLT entry that calls go to, in .plt.sec if there is one.

  // relocs/tls.h explains these. They are 0 if there is no PT_TLS.
  u64 tls_start;   // The address of the TLS template.
  u64 dtp, tp;     // The addresses that DTPOFF and TPOFF values are relative to.
  u64 module_base; // _TLS_MODULE_BASE_, to which local-dynamic code adds a variable's offset.

  u64 global_pointer; // RISC-V's __global_pointer$, or 0 if relaxation must not use it.
} Addresses;

const Addresses *find_addresses(const Link *link);

// Most relocations refer to the output's *own* symbols, of which only the address matters: those in
// a live section that are not preemptible, thread-local or ifuncs. This returns a table for each
// file, which maps a symbol's index to that address. Any other symbol has 0, and so does a section
// symbol whose address depends on the addend.
u64 **find_own_addresses(const Link *link);

// Returns the output section of a linker-defined symbol, or NULL if the symbol is absolute.
const OutputSection *output_of_anchor(const Layout *layout, const InputSections *sections,
                                      SymbolAnchor anchor);
ScriptValue value_of_anchor(const Layout *layout, const InputSections *sections,
                            SymbolAnchor anchor);

static inline u64 synthetic_address(const Link *link, SyntheticSection synthetic) {
  return link->layout->section_addresses[synthetic_section_id(link->sections, synthetic)];
}

// Replaces a symbol's offset in its section by its address. With a section symbol it is `addend`
// that selects the byte, which may have moved independently of the section's start. So the byte's
// address is found, and the addend is subtracted for the caller to add again.
static ALWAYS_INLINE Symbol place_symbol(const Link *link, Symbol symbol, i64 addend) {
  if (symbol.kind != SYMBOL_IN_SECTION)
    return symbol;
  const u64 *section_addresses = link->layout->section_addresses;
  const MergeableSection *mergeable = mergeable_section_of(link->merged, symbol.section);
  u64 into = symbol.flags & IS_SECTION ? addend : 0;
  if (mergeable) {
    symbol.value = merged_address(mergeable, section_addresses, (i64)(symbol.value + into)) - into;
  } else if (LIKELY(link->liveness->live[symbol.section])) {
    symbol.value = section_addresses[symbol.section] +
                   relaxed_offset(&link->layout->relaxation, symbol.section, symbol.value + into) -
                   into;
  } else {
    symbol.kind = SYMBOL_DISCARDED;
  }
  return symbol;
}

// Returns a global or local symbol, with its address as its value.
static inline Symbol placed_by_id(const Link *link, SymbolId id) {
  if (id < link->symbols->global_limit)
    return link->addresses->globals[id];
  return place_symbol(link, symbol_by_id(link->symbols, id), 0);
}

static inline u64 got_address(const Link *link, u32 index) {
  return link->addresses->got + (u64)index * link->target->class->word;
}

static inline u64 plt_address(const Link *link, SymbolId id) {
  const Synthetic *synthetic = link->synthetic;
  return link->addresses->plt_calls +
         plt_entry_offset(&synthetic->plt, got_indexes_of(&synthetic->got, id)->plt);
}

// Returns the address that the program sees for a symbol from place_symbol. An ifunc's value is the
// address of its resolver, so its PLT entry stands in for it.
static ALWAYS_INLINE u64 visible_address(const Link *link, Symbol symbol, SymbolId id) {
  return UNLIKELY(symbol.flags & IS_IFUNC) ? plt_address(link, id) : symbol.value;
}
