// The roots and edges of the section graph that gc.h explains.
//
// Two traversals use them: the parallel marking in gc.c, and the breadth-first search in
// why_live.c. The functions that take a visitor are always inlined, so each traversal gets a copy
// with its own visitor compiled in, and makes no indirect call.
#pragma once

#include "elf/sections/eh_frame.h"

// Roots

typedef enum {
  ROOT_NONE,
  ROOT_NAMED,         // A symbol that is the entry point, or that an option or a script names.
  ROOT_EXPORTED,      // A symbol that other modules can use.
  ROOT_KEEP_EXPORTED, // A symbol that could be exported, under --gc-keep-exported.
  ROOT_RETAINED,      // A section with is_gc_root.
  ROOT_EXEMPT,        // A section that is never collected: .eh_frame, or a lone non-alloc section.
} RootReason;

static ALWAYS_INLINE RootReason why_symbol_is_root(const Symbols *symbols,
                                                   const ElfOptions *options, SymbolId id) {
  u16 resolved_flags = symbols->resolution->resolved[id].flags;
  u8 flags = symbols->globals[id].flags;
  if (resolved_flags & SEEN_ON_COMMAND_LINE)
    return ROOT_NAMED;
  if (flags & IS_EXPORTED)
    return ROOT_EXPORTED;
  if (options->gc_keep_exported && !(flags & IS_LOCAL) && !(resolved_flags & DECLARED_HIDDEN))
    return ROOT_KEEP_EXPORTED;
  return ROOT_NONE;
}

static ALWAYS_INLINE RootReason why_section_is_root(const InputSection *section) {
  if (section->kind == SECTION_DROPPED)
    return ROOT_NONE;
  if (section->kind == SECTION_EH_FRAME)
    return ROOT_EXEMPT;
  if (section->kind == SECTION_SFRAME) // Even under KEEP, it must not keep its group alive.
    return section->next_dependent ? ROOT_NONE : ROOT_EXEMPT;
  if (section->is_gc_root)
    return ROOT_RETAINED;
  return !is_alloc(section) && !section->next_dependent ? ROOT_EXEMPT : ROOT_NONE;
}

// Edges from a symbol

typedef void KeptSectionVisitor(void *context, SectionId id, bool through_start_stop);

// Visits the section that defines a symbol. Code that walks from __start_NAME to __stop_NAME uses
// every section in between, so either of those symbols keeps them all. The exception is an
// SHF_LINK_ORDER section, which is live only if the section that it describes is.
static ALWAYS_INLINE void each_section_kept_by(const Link *link, Symbol symbol,
                                               KeptSectionVisitor *visit, void *context) {
  SectionId defining = section_kept_for(link->symbols, symbol);
  if (defining)
    visit(context, defining, false);
  if (link->options->z_start_stop_gc)
    return;
  IdList bounded = sections_bounded_by(link->sections, symbol);
  EACH(id, bounded)
    if (!link->sections->all[*id].linked_to)
      visit(context, *id, true);
}

// Edges from a section

// Dependent sections form a circular list, so one edge from each to the next keeps them all. The
// section must have a next_dependent. An SHF_LINK_ORDER section may have been dropped after it
// joined the list, and is skipped.
static inline SectionId next_kept_dependent(const InputSections *sections, SectionId id) {
  SectionId next = sections->all[id].next_dependent;
  while (next != id && sections->kinds[next] == SECTION_DROPPED)
    next = sections->all[next].next_dependent;
  return next;
}

typedef enum {
  RUN_ALLOC,     // The relocations of an alloc section.
  RUN_NON_ALLOC, // The relocations of a non-alloc section that keeps what it refers to.
  RUN_EH_RECORD, // The relocations of one of the section's FDEs, or of that FDE's CIE.
} RelocRunKind;

// Consecutive relocations of one section, each of which is an edge to its symbol.
typedef struct {
  RelocRunKind kind;
  SectionId section; // For RUN_EH_RECORD, this is the .eh_frame.
  u32 first, count;
  u64 end; // The offset in the section before which their fields must end.
} RelocRun;

typedef void RelocRunVisitor(void *context, RelocRun run);

static ALWAYS_INLINE RelocRun run_of_section(const InputSection *section, SectionId id,
                                             RelocRunKind kind) {
  return (RelocRun){
      .kind = kind, .section = id, .count = section->reloc_count, .end = section->size};
}

static ALWAYS_INLINE RelocRun run_of_eh_record(const EhRecord *record, u32 skipped) {
  return (RelocRun){.kind = RUN_EH_RECORD,
                    .section = record->section,
                    .first = record->first_reloc + skipped,
                    .count = record->reloc_count - skipped,
                    .end = record->offset + record->size};
}

// Visits the relocations that count once the section `id` is live. An .eh_frame section has none,
// because its records are visited with their functions.
static ALWAYS_INLINE void each_reloc_run(const Link *link, const InputSection *section,
                                         SectionId id, RelocRunVisitor *visit, void *context) {
  if (!is_alloc(section)) {
    if (section->reloc_count && is_non_alloc_root(section))
      visit(context, run_of_section(section, id, RUN_NON_ALLOC));
    return;
  }
  if (section->kind != SECTION_PLAIN && section->kind != SECTION_EXIDX)
    return;
  visit(context, run_of_section(section, id, RUN_ALLOC));
  for (const EhRecord *fde = link->eh_frames->fdes_to_scan[id]; fde; fde = fde->next) {
    visit(context, run_of_eh_record(fde, fde->skipped_relocs));
    visit(context,
          run_of_eh_record(&link->eh_frames->inputs[fde->input_index].cies.items[fde->cie], 0));
  }
}

// Returns a relocation's symbol, or a blank one if the index is bad. The scan uses scan_symbol
// instead, which also reports errors.
static inline Symbol symbol_of_reloc(const Symbols *symbols, const InputSection *section,
                                     const ElfRela *reloc) {
  const SymbolView *view = &symbols->views[section->file];
  return reloc->r_sym < view->table.count ? symbol_by_index(symbols, view, reloc->r_sym)
                                          : (Symbol){0};
}
