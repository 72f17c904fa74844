// .dynsym and .dynstr, which dynsym.h explains: choosing the symbols and ordering them, then
// writing their entries and names.
#include "elf/synthetic/dynsym.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/synthetic/hash_tables.h"
#include "elf/write/image.h"

typedef struct {
  Dynsym *dynsym;
  const Link *link;
  const CopyRelocs *copies;
  IdList unsorted;          // The table's symbols, in order of id.
  u32 *hashes, *name_sizes; // Parallel to `unsorted`.
  Keyed *order;             // Positions in `unsorted`, keyed by bucket.
} DynsymBuilder;

bool is_import_referenced(const Symbols *symbols, const Liveness *liveness,
                          const ElfOptions *options, SymbolId id) {
  return liveness->needs[id] ||
         (!options->gc_sections && symbols->resolution->resolved[id].flags & SEEN_IN_OBJECT);
}

static bool belongs_in_dynsym(const void *context, SymbolId id) {
  const DynsymBuilder *builder = context;
  Symbol symbol = builder->link->symbols->globals[id];
  if (symbol.flags & IS_EXPORTED || copy_reloc_of(builder->copies, id))
    return true;
  // An executable lists a strong symbol that no library defines only if a relocation needs it.
  if (symbol.kind == SYMBOL_UNDEFINED && !(symbol.flags & IS_WEAK) &&
      !builder->link->mode->is_shared && !builder->link->liveness->needs[id])
    return false;
  return symbol.flags & IS_PREEMPTIBLE &&
         is_import_referenced(builder->link->symbols, builder->link->liveness,
                              builder->link->options, id);
}

// Whether other modules must be able to find the symbol here. That includes a library's symbol for
// which the executable has a copy or a canonical PLT entry.
static bool is_hashed(const DynsymBuilder *builder, SymbolId id) {
  return builder->link->symbols->globals[id].flags & IS_EXPORTED ||
         copy_reloc_of(builder->copies, id) ||
         builder->link->liveness->needs[id] & NEEDS_CANONICAL_PLT;
}

// Symbols that are not hashed get key 0, which sorts them before the first bucket.
static void hash_symbols(void *context, u32 begin, u32 end) {
  const DynsymBuilder *builder = context;
  for (u32 i = begin; i < end; i++) {
    enum { AHEAD = 8 };
    if (i + AHEAD < end)
      prefetch_global(builder->link->resolution, builder->unsorted.items[i + AHEAD]);
    SymbolId id = builder->unsorted.items[i];
    Text name = dynamic_name_of(builder->link->resolution, id);
    builder->name_sizes[i] = name.size + 1;
    u32 key = 0;
    if (is_hashed(builder, id)) {
      builder->hashes[i] = gnu_hash(name);
      key = 1 + builder->hashes[i] % builder->dynsym->bucket_count;
    }
    builder->order[i] = keyed(key, i);
  }
}

// name_offsets gets each name's size, which a prefix sum then turns into its offset.
static void assign_indexes(void *context, u32 begin, u32 end) {
  const DynsymBuilder *builder = context;
  Dynsym *dynsym = builder->dynsym;
  for (u32 i = begin; i < end; i++) {
    u32 position = value_of(builder->order[i]), index = i + 1;
    SymbolId id = builder->unsorted.items[position];
    dynsym->symbols[index] = id;
    dynsym->indexes[id] = index;
    dynsym->gnu_hashes[index] = builder->hashes[position];
    dynsym->name_offsets[index] = builder->name_sizes[position];
  }
}

Dynsym plan_dynsym(const Link *link, const CopyRelocs *copies) {
  const Symbols *symbols = link->symbols;
  Dynsym dynsym = {0};
  DynsymBuilder builder = {.dynsym = &dynsym, .link = link, .copies = copies};
  builder.unsorted = parallel_filter(symbols->global_limit, belongs_in_dynsym, &builder);
  u32 count = builder.unsorted.count;
  dynsym = (Dynsym){.count = count + 1,
                    .symbols = NEW_ARRAY(SymbolId, count + 1),
                    .indexes = NEW_ARRAY(u32, symbols->global_limit),
                    .name_offsets = NEW_ARRAY(u64, count + 1),
                    .gnu_hashes = NEW_ARRAY(u32, count + 1),
                    .bucket_count = gnu_hash_bucket_count(count)};

  builder.hashes = NEW_ARRAY(u32, count);
  builder.name_sizes = NEW_ARRAY(u32, count);
  builder.order = NEW_ARRAY(Keyed, count);
  parallel_ranges(count, FINE_GRAIN, hash_symbols, &builder);
  builder.order = sort_by_key(builder.order, count, dynsym.bucket_count);
  parallel_ranges(count, FINE_GRAIN, assign_indexes, &builder);

  dynsym.names_size = prefix_sum(dynsym.name_offsets, dynsym.count, 0);
  dynsym.first_hashed = 1 + find_key(builder.order, count, 1);
  return dynsym;
}

void size_dynsym(Extent *extents, const Dynsym *dynsym, const Buffer *strings,
                 const ElfClass *class) {
  extents[SYN_DYNSYM].size = (u64)dynsym->count * class->sizes[RECORD_SYM];
  extents[SYN_DYNSTR].size = dynstr_size(dynsym, strings);
  if (extents[SYN_DYNSTR].size > UINT32_MAX)
    fatal("the dynamic symbols' names take more than the 4 GiB that ELF allows");
}

// Writing

// An ifunc with a canonical PLT entry is exported as an ordinary function at that entry, so that
// every module takes the same address for it.
static ElfSym as_plt_entry(const Link *link, SymbolId id, ElfSym entry) {
  SyntheticSection plt = link->synthetic->plt.has_plt_sec ? SYN_PLT_SEC : SYN_PLT;
  return (ElfSym){
      .st_name = entry.st_name,
      .st_info = ELF64_ST_INFO(st_bind(&entry), STT_FUNC),
      .st_other = entry.st_other,
      .st_shndx = output_holding(link->layout, synthetic_section_id(link->sections, plt))->shndx,
      .st_value = plt_address(link, id)};
}

// Writes a symbol's name into .dynstr, and returns its entry.
static ElfSym write_name_and_describe(const Image *image, u32 index) {
  const Link *link = image->link;
  const Dynamic *dynamic = &link->synthetic->dynamic;
  SymbolId id = dynamic->dynsym.symbols[index];
  ElfSym entry;
  // .dynsym has no counterpart of .symtab_shndx, and the loader only tells defined from undefined
  // and absolute. So any ordinary index can stand in for one that is too large.
  if (describe_global(link, id, &entry) >= SHN_LORESERVE)
    entry.st_shndx = SHN_LORESERVE - 1;
  entry.st_name = dynamic->strings.count + dynamic->dynsym.name_offsets[index];
  Text name = dynamic_name_of(link->resolution, id);
  *(char *)mempcpy((char *)synthetic_data(image, SYN_DYNSTR) + entry.st_name, name.data,
                   name.size) = '\0';

  // Each version has a symbol of the same name. Tools recognise that symbol by its st_name being
  // equal to the version's vda_name.
  Symbol symbol = link->symbols->globals[id];
  if (symbol.kind == SYMBOL_COMPUTED && unpack_anchor(symbol.value).kind == ANCHOR_VERSION)
    entry.st_name = dynamic->versions.name_offsets.items[symbol.version - 1];
  return symbol.flags & IS_IFUNC && link->liveness->needs[id] & NEEDS_CANONICAL_PLT
             ? as_plt_entry(link, id, entry)
             : entry;
}

static void write_symbols(void *context, u32 begin, u32 end) {
  const Image *image = context;
  ElfSym *entries = synthetic_data(image, SYN_DYNSYM);
  enum { FAR = 24, MIDDLE = 16, NEAR = 8 };
  const Link *link = image->link;
  const SymbolId *ids = link->synthetic->dynamic.dynsym.symbols;
  for (u32 i = begin; i < end; i++) {
    if (i + FAR < end) {
      prefetch(&link->resolution->resolved[ids[i + FAR]]);
      prefetch(&link->symbols->globals[ids[i + FAR]]);
      prefetch(&link->addresses->globals[ids[i + FAR]]);
      prefetch_interned(link->resolution->interner,
                        link->resolution->resolved[ids[i + MIDDLE]].name);
      prefetch_global(link->resolution, ids[i + NEAR]);
    }
    entries[i] = i ? write_name_and_describe(image, i) : (ElfSym){0};
  }
}

void write_dynsym(const Image *image) {
  const Dynamic *dynamic = &image->link->synthetic->dynamic;
  memcpy(synthetic_data(image, SYN_DYNSTR), dynamic->strings.items, dynamic->strings.count);
  parallel_ranges(dynamic->dynsym.count, FINE_GRAIN / 2, write_symbols, (void *)image);
}
