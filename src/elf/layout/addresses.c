// Symbol addresses: see addresses.h. Linker-defined symbols come first, then the global
// symbols, and then each file's table.
#include "elf/layout/addresses.h"

#include "base/parallel.h"

ScriptValue value_of_anchor(const Layout *layout, const InputSections *sections,
                            SymbolAnchor anchor) {
  OutputId id;
  switch (anchor.kind) {
  case ANCHOR_ASSIGNED:
    return layout->assigned[anchor.number].value;
  case ANCHOR_SYNTHETIC:
    id = output_of(layout->plan, synthetic_section_id(sections, anchor.number));
    return (ScriptValue){id,
                         layout->section_addresses[synthetic_section_id(sections, anchor.number)] -
                             layout->outputs[id].vma};
  case ANCHOR_GOT_OUTPUT:
    return (ScriptValue){output_of(layout->plan, synthetic_section_id(sections, SYN_GOT)), 0};
  case ANCHOR_OUTPUT_START:
  case ANCHOR_OUTPUT_END:
    id = find_output(layout->plan, sections->all[anchor.number].name);
    return (ScriptValue){id, anchor.kind == ANCHOR_OUTPUT_END ? layout->outputs[id].size : 0};
  case ANCHOR_VERSION:
    return (ScriptValue){0};
  default:
    return (ScriptValue){ABSOLUTE_ADDRESS, layout->image_base};
  }
}

const OutputSection *output_of_anchor(const Layout *layout, const InputSections *sections,
                                      SymbolAnchor anchor) {
  if (anchor.kind == ANCHOR_ASSIGNED) {
    OutputId id = layout->assigned[anchor.number].output;
    return id ? &layout->outputs[id] : NULL;
  }
  if (anchor.kind == ANCHOR_VERSION)
    return NULL;
  if (anchor.kind == ANCHOR_TLS_BASE)
    EACH_OUTPUT(output, layout)
      if (output->flags & SHF_TLS)
        return output;
  return &layout->outputs[value_of_anchor(layout, sections, anchor).section];
}

static u64 address_of_anchor(const Layout *layout, const Addresses *addresses,
                             const InputSections *sections, SymbolAnchor anchor) {
  if (anchor.kind == ANCHOR_TLS_BASE)
    return addresses->module_base;
  ScriptValue value = value_of_anchor(layout, sections, anchor);
  u8 isa_bit = anchor.kind == ANCHOR_ASSIGNED ? layout->assigned[anchor.number].isa_bit : 0;
  return (layout->outputs[value.section].vma + value.offset) | isa_bit;
}

// An imported symbol has an address in the output only through a copy relocation or a canonical PLT
// entry.
static u64 imported_address(const Link *link, SymbolId id) {
  const CopyReloc *copy = copy_reloc_of(&link->synthetic->copies, id);
  if (copy)
    return synthetic_address(link, copy->section) + copy->offset;
  return link->liveness->needs[id] & NEEDS_CANONICAL_PLT ? plt_address(link, id) : 0;
}

typedef struct {
  const Link *link;
  Symbol *globals;
} GlobalPlacer;

static void place_globals(void *context, u32 begin, u32 end) {
  const GlobalPlacer *placer = context;
  const Link *link = placer->link;
  for (SymbolId id = begin; id < end; id++) {
    Symbol symbol = place_symbol(link, link->symbols->globals[id], 0);
    if (is_anchored(symbol))
      symbol.value = address_of_anchor(link->layout, link->addresses, link->sections,
                                       unpack_anchor(symbol.value));
    else if (symbol.kind == SYMBOL_IMPORTED)
      symbol.value = imported_address(link, id);
    placer->globals[id] = symbol;
  }
}

const Addresses *find_addresses(const Link *link) {
  const Symbols *symbols = link->symbols;
  const Synthetic *synthetic = link->synthetic;
  const Target *target = link->target;
  const Layout *layout = link->layout;
  Addresses addresses = {.globals = NEW_SHARED_ARRAY(Symbol, symbols->global_limit)};
  addresses.got = synthetic_address(link, SYN_GOT);
  addresses.got_plt = synthetic_address(link, SYN_GOT_PLT);
  addresses.got_base = target->got_has_base ? addresses.got : addresses.got_plt;
  if (target->got_base_starts_output)
    addresses.got_base = output_holding(layout, synthetic_section_id(link->sections, SYN_GOT))->vma;
  addresses.plt_calls = synthetic->plt.has_plt_sec
                            ? synthetic_address(link, SYN_PLT_SEC)
                            : synthetic_address(link, SYN_PLT) + synthetic->plt.header_size;
  addresses.plt_calls |= synthetic->plt.isa_bit;
  const ElfPhdr *tls = find_segment(layout, PT_TLS);
  if (tls) {
    addresses.tls_start = tls->p_vaddr;
    addresses.dtp = tls->p_vaddr + target->tls.dtp_bias;
    addresses.tp = target->tls.is_variant_1
                       ? tls->p_vaddr - align_up(target->tls.tcb_size, tls->p_align)
                       : align_up(tls->p_vaddr + tls->p_memsz, tls->p_align);
    addresses.module_base = target->tls.dtpoff_becomes_tpoff && !link->mode->is_shared
                                ? addresses.tp
                                : addresses.tls_start;
  }
  // A symbol may stand for a PLT entry or for the TLS block, whose addresses are known by now.
  Link provisional = *link;
  provisional.addresses = &addresses;
  parallel_ranges(symbols->global_limit, FINE_GRAIN, place_globals,
                  &(GlobalPlacer){&provisional, addresses.globals});
  if (target->global_pointer && !link->options->no_relax_gp &&
      !link->sections->abi.has_no_global_pointer) {
    Symbol pointer =
        addresses.globals[find_symbol(symbols->resolution, text_of(target->global_pointer))];
    addresses.global_pointer = is_defined(pointer) ? pointer.value : 0;
  }
  return NEW_COPY(addresses);
}

typedef struct {
  const Link *link;
  u64 **tables;
  FileId file;
} TableFiller;

static ALWAYS_INLINE u64 own_address(Symbol placed) {
  bool is_own =
      (placed.kind == SYMBOL_IN_SECTION) & !(placed.flags & (IS_PREEMPTIBLE | IS_IFUNC | IS_TLS));
  return placed.value & -(u64)is_own;
}

static ALWAYS_INLINE bool depends_on_addend(const Link *link, Symbol symbol) {
  return symbol.flags & IS_SECTION &&
         (mergeable_section_of(link->merged, symbol.section) ||
          relaxed_section_of(&link->layout->relaxation, symbol.section));
}

static void fill_table(void *context, u32 begin, u32 end) {
  enum { AHEAD = 64 };
  const TableFiller *filler = context;
  const Link *link = filler->link;
  const SymbolView view = link->symbols->views[filler->file];
  const Symbol *globals = link->addresses->globals;
  u64 *table = filler->tables[filler->file];
  for (u32 i = begin; i < min(end, view.table.first_global); i++) {
    prefetch(&view.table.entries[min(i + AHEAD, end)]);
    Symbol symbol = own_symbol(&view, i);
    if (!depends_on_addend(link, symbol))
      table[i] = own_address(place_symbol(link, symbol, 0));
  }
  for (u32 i = max(begin, view.table.first_global); i < end; i++)
    table[i] = own_address(globals[view.globals[i - view.table.first_global]]);
}

static void make_table(void *context, FileId id) {
  TableFiller filler = *(TableFiller *)context;
  u32 count = filler.link->symbols->views[id].table.count;
  filler.file = id;
  filler.tables[id] = NEW_ARRAY(u64, count);
  parallel_ranges(count, 4 * FINE_GRAIN, fill_table, &filler);
}

u64 **find_own_addresses(const Link *link) {
  TableFiller filler = {link, .tables = NEW_ARRAY(u64 *, link->resolution->file_count)};
  parallel_for(link->resolution->file_count, make_table, &filler);
  return filler.tables;
}
