// The GOT, which got.h explains: allocating its entries, then writing them.
//
// Entries are in the order of their symbols. The same code runs twice over each range of symbols,
// so that the passes cannot disagree. The first pass only counts. The second starts each range from
// the sum of the counts before it, and records the entries.
#include "elf/synthetic/got.h"

#include "base/atomic.h"
#include "base/parallel.h"
#include "elf/relocs/references.h"
#include "elf/write/image.h"

#include <assert.h>

enum { GRAIN = GRAIN_OF(512) };

// The next free numbers, for one range of symbols.
typedef struct {
  GotCounts got;
  PltCounts plt;
} NextIndexes;

typedef struct {
  Got *got;
  const Link *link;
  IdList symbols;    // The symbols that need a GOT or PLT entry.
  NextIndexes *next; // Indexed by range.
} GotBuilder;

// What it takes to allocate the entries of one symbol.
typedef struct {
  Got *got;
  const Link *link;
  GotCounts *next;
  SymbolId id;
  Symbol symbol;
} EntryAllocator;

// Returns the entry's number. If the loader looks the symbol up, `value` is not needed.
static u32 add_entry(const EntryAllocator *allocator, GotValue value, u32 reloc_type,
                     RelocList list) {
  bool names_symbol = reloc_type && allocator->symbol.flags & IS_PREEMPTIBLE;
  GotEntry entry = {.symbol = allocator->id,
                    .reloc_type = reloc_type,
                    .list = list,
                    .value = names_symbol ? GOT_ZERO : value,
                    .names_symbol = names_symbol};
  if (list == RELOCS_RELATIVE && allocator->link->mode->has_relr) {
    entry = (GotEntry){.symbol = allocator->id, .value = value, .is_relr = true};
    STORE_RELAXED(&allocator->got->has_relr, true);
  }
  if (entry.reloc_type)
    entry.reloc_index = allocator->next->relocs[list]++;
  if (allocator->got->entries) // The array is NULL in the counting pass.
    allocator->got->entries[allocator->next->entries] = entry;
  return allocator->next->entries++;
}

static u32 add_constant(const EntryAllocator *allocator, GotValue value) {
  return add_entry(allocator, value, 0, RELOCS_SYMBOLIC);
}

// An ifunc with a canonical PLT entry has that entry for its address, like an ordinary function.
static u32 add_address(const EntryAllocator *allocator, u8 needs) {
  const Target *target = allocator->link->target;
  if (allocator->symbol.flags & IS_PREEMPTIBLE)
    return add_entry(allocator, GOT_ZERO, target->dynamic.glob_dat, RELOCS_SYMBOLIC);
  if (allocator->symbol.flags & IS_IFUNC && !(needs & NEEDS_CANONICAL_PLT))
    return add_entry(allocator, GOT_RESOLVER, target->dynamic.irelative, RELOCS_IRELATIVE);
  if (allocator->link->mode->is_pic && !is_absolute_value(allocator->symbol))
    return add_entry(allocator, GOT_ADDRESS, target->dynamic.relative, RELOCS_RELATIVE);
  return add_constant(allocator, GOT_ADDRESS);
}

static bool has_constant_tp_offset(const EntryAllocator *allocator) {
  return best_tls_model(*allocator->link->mode, allocator->symbol) == TLS_LOCAL_EXEC;
}

static u32 add_tp_offset(const EntryAllocator *allocator, bool is_negated) {
  const Target *target = allocator->link->target;
  if (has_constant_tp_offset(allocator))
    return add_constant(allocator, is_negated ? GOT_NEGATED_TPOFF : GOT_TPOFF);
  STORE_RELAXED(&allocator->got->uses_static_tls, true);
  return is_negated ? add_entry(allocator, GOT_NEGATED_TLS_OFFSET, target->dynamic.negated_tpoff,
                                RELOCS_SYMBOLIC)
                    : add_entry(allocator, GOT_TLS_OFFSET, target->dynamic.tpoff, RELOCS_SYMBOLIC);
}

// A tls_index is the argument of __tls_get_addr: a module id and an offset.
static u32 add_tls_index(const EntryAllocator *allocator) {
  const Target *target = allocator->link->target;
  u32 first = has_constant_tp_offset(allocator)
                  ? add_constant(allocator, GOT_ONE)
                  : add_entry(allocator, GOT_ZERO, target->dynamic.dtpmod, RELOCS_SYMBOLIC);
  if (allocator->symbol.flags & IS_PREEMPTIBLE)
    add_entry(allocator, GOT_ZERO, target->dynamic.dtpoff, RELOCS_SYMBOLIC);
  else
    add_constant(allocator, allocator->id ? GOT_DTPOFF : GOT_ZERO);
  return first;
}

// A REL relocation has no addend field, so the descriptor's second word holds the addend.
static u32 add_tls_descriptor(const EntryAllocator *allocator) {
  const Target *target = allocator->link->target;
  STORE_RELAXED(&allocator->got->has_tls_descriptors, true);
  u32 first = add_entry(allocator, GOT_TLS_OFFSET, target->dynamic.tlsdesc, RELOCS_SYMBOLIC);
  add_constant(allocator, target->class->is_rela || allocator->symbol.flags & IS_PREEMPTIBLE
                              ? GOT_ZERO
                              : GOT_TLS_OFFSET);
  return first;
}

static GotIndexes allocate_for_symbol(const GotBuilder *builder, NextIndexes *next, SymbolId id) {
  const Link *link = builder->link;
  EntryAllocator allocator = {.got = builder->got,
                              .link = link,
                              .next = &next->got,
                              .id = id,
                              .symbol = symbol_by_id(link->symbols, id)};
  u8 needs = got_needs(link)[id];
  GotIndexes indexes = {.symbol = id};
  if (needs & NEEDS_NEGATED_TLS_IE && allocator.symbol.flags & IS_TLS &&
      link->target->dynamic.negated_tpoff)
    indexes.address = add_tp_offset(&allocator, true);
  else if (needs & NEEDS_GOT)
    indexes.address = add_address(&allocator, needs);
  if (needs & NEEDS_TLS_IE)
    indexes.tls_ie = add_tp_offset(&allocator, false);
  if (needs & NEEDS_TLS_GD)
    indexes.tls_gd = add_tls_index(&allocator);
  if (needs & NEEDS_TLSDESC)
    indexes.tlsdesc = add_tls_descriptor(&allocator);
  if (needs & NEEDS_PLT)
    indexes.plt =
        add_plt_entry(&builder->got->plt, &next->plt, link->symbols, id, allocator.symbol);
  return indexes;
}

static void allocate_for_range(void *context, u32 begin, u32 end) {
  const GotBuilder *builder = context;
  for (u32 i = begin; i < end; i++) {
    SymbolId id = builder->symbols.items[i];
    builder->got->indexes[i] = allocate_for_symbol(builder, &builder->next[begin / GRAIN], id);
    builder->got->index_numbers[id] = i;
  }
}

// The GOT starts with the entries that belong to no symbol.
static GotCounts allocate_for_module(Got *got, const Link *link) {
  GotCounts counts = {0};
  EntryAllocator allocator = {.got = got, .link = link, .next = &counts};
  // Older loaders find their own .dynamic through the word at _GLOBAL_OFFSET_TABLE_.
  if (link->target->got_has_base && defines_got_symbol(link->symbols))
    add_constant(&allocator, GOT_DYNAMIC_SECTION);
  if (link->liveness->needs_tls_ld)
    got->tls_ld = add_tls_index(&allocator);
  return counts;
}

static NextIndexes add_counts(NextIndexes a, NextIndexes b) {
  a.got.entries += b.got.entries;
  for (u32 i = 0; i < RELOC_LIST_COUNT; i++)
    a.got.relocs[i] += b.got.relocs[i];
  for (u32 i = 0; i < PLT_KIND_COUNT; i++)
    a.plt.of_kind[i] += b.plt.of_kind[i];
  return a;
}

static bool needs_entries(const void *needs, SymbolId id) {
  return ((const u8 *)needs)[id] & ~(NEEDS_COPY | NEEDS_DYNSYM);
}

Got plan_got(const Link *link) {
  IdList symbols = parallel_filter(link->symbols->limit, needs_entries, got_needs(link));
  u32 ranges = divide_up(symbols.count, GRAIN);
  Got got = {.indexes = NEW_ARRAY(GotIndexes, symbols.count),
             .index_numbers = NEW_ARRAY(u32, link->symbols->limit)};
  GotBuilder builder = {
      .got = &got, .link = link, .symbols = symbols, .next = NEW_ARRAY(NextIndexes, ranges)};

  parallel_ranges(symbols.count, GRAIN, allocate_for_range, &builder);
  NextIndexes total = {.got = allocate_for_module(&got, link)};
  for (u32 i = 0; i < ranges; i++) {
    NextIndexes counts = builder.next[i];
    builder.next[i] = total;
    total = add_counts(total, counts);
  }

  got.counts = total.got;
  got.entries = NEW_ARRAY(GotEntry, got.counts.entries);
  got.plt.counts = total.plt;
  got.plt.symbols = NEW_ARRAY(SymbolId, plt_count(&got.plt));
  allocate_for_module(&got, link);
  parallel_ranges(symbols.count, GRAIN, allocate_for_range, &builder);
  assert(!ranges || builder.next[ranges - 1].got.entries == got.counts.entries);
  return got;
}

void size_got(Extent *extents, const Got *got, const ElfClass *class) {
  extents[SYN_GOT].size = (u64)got->counts.entries * class->word;
}

// Writing

static u64 value_of_entry(const Link *link, const GotEntry *entry) {
  Symbol symbol = placed_by_id(link, entry->symbol);
  switch ((GotValue)entry->value) {
  case GOT_ONE:
    return 1;
  case GOT_ADDRESS:
    return visible_address(link, symbol, entry->symbol);
  case GOT_RESOLVER:
    return symbol.value;
  case GOT_TLS_OFFSET:
    return symbol.value - link->addresses->tls_start;
  case GOT_DTPOFF:
    return symbol.value - link->addresses->dtp;
  case GOT_DYNAMIC_SECTION:
    return link->mode->is_dynamic ? synthetic_address(link, SYN_DYNAMIC) : 0;
  case GOT_TPOFF:
    return symbol.value - link->addresses->tp;
  case GOT_NEGATED_TLS_OFFSET:
    return link->addresses->tls_start - symbol.value;
  case GOT_NEGATED_TPOFF:
    return link->addresses->tp - symbol.value;
  case GOT_ZERO:
    break;
  }
  return 0;
}

static ElfRela *reloc_of_entry(const Image *image, const GotEntry *entry) {
  const Synthetic *synthetic = image->link->synthetic;
  const RelaDynPlan *plan = &synthetic->dynamic.relocs;
  if (entry->list == RELOCS_IRELATIVE)
    return irelative_relocs(image) + synthetic->got.plt.counts.of_kind[PLT_IFUNC] +
           entry->reloc_index;
  u32 first = entry->list == RELOCS_RELATIVE ? plan->first_got_relative : plan->first_got_symbolic;
  return (ElfRela *)synthetic_data(image, SYN_RELA_DYN) + first + entry->reloc_index;
}

static void write_entries(void *context, u32 begin, u32 end) {
  const Image *image = context;
  const Link *link = image->link;
  const ElfClass *class = link->target->class;
  u8 *got = synthetic_data(image, SYN_GOT);
  for (u32 i = begin; i < end; i++) {
    const GotEntry *entry = &link->synthetic->got.entries[i];
    u64 value = value_of_entry(link, entry);
    // A REL relocation takes its addend from the entry. Under RELA the loader ignores the entry,
    // but one with a relative relocation still gets its link-time address, for tools to read.
    bool is_stored = !entry->reloc_type || entry->list == RELOCS_RELATIVE || !class->is_rela;
    store_word(class, got + (u64)i * class->word, is_stored ? value : 0);
    u32 symbol = entry->names_symbol ? link->synthetic->dynamic.dynsym.indexes[entry->symbol] : 0;
    if (entry->reloc_type)
      *reloc_of_entry(image, entry) = (ElfRela){.r_offset = got_address(link, i),
                                                .r_type = entry->reloc_type,
                                                .r_sym = symbol,
                                                .r_addend = (i64)value};
  }
}

void write_got(const Image *image) {
  parallel_ranges(image->link->synthetic->got.counts.entries, FINE_GRAIN, write_entries,
                  (void *)image);
}
