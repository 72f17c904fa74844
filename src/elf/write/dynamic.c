// Writes what the loader reads: the dynamic symbols, their hash tables and the dynamic section.
#include "base/atomic.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "elf/write/parts.h"

// If this module uses an ifunc's PLT entry as its address, others must too.
static ElfSymbol as_plt_entry(const Addresses *addresses, SymbolId id, ElfSymbol entry) {
  Table plt = addresses->tables->plt.has_secondary ? TABLE_PLT_SEC : TABLE_PLT;
  return (ElfSymbol){
      .name = entry.name,
      .info = ELF64_ST_INFO(binding_of(&entry), STT_FUNC),
      .other = entry.other,
      .section = output_holding(addresses->layout, table_section(addresses->sections, plt))->header,
      .value = plt_address(addresses, id)};
}

// Writes the symbol's name too.
static ElfSymbol describe_symbol_at(const Image *image, u32 index) {
  const Addresses *addresses = image->addresses;
  const Dynamic *dynamic = &addresses->tables->dynamic;
  SymbolId id = dynamic->symbols.symbols[index];
  ElfSymbol entry;
  // The loader asks only whether a symbol has a section, and has no table for large indexes.
  if (describe_global(addresses, id, &entry) >= SHN_LORESERVE)
    entry.section = SHN_LORESERVE - 1;
  entry.name = dynamic->strings.count + dynamic->symbols.name_offsets[index];
  Text name = dynamic_name_of(addresses->symbols->resolution, id);
  *(char *)mempcpy((char *)table_data(image, TABLE_DYNSTR) + entry.name, name.data, name.size) =
      '\0';

  // Tools know a version's own symbol by its sharing the version's string.
  Symbol symbol = addresses->symbols->globals[id];
  if (symbol.kind == SYMBOL_COMPUTED && unpack_place(symbol.value).kind == PLACE_VERSION)
    entry.name = dynamic->versions.names.items[symbol.version - 1];
  return symbol.flags & IS_IFUNC && addresses->liveness->needs[id] & NEEDS_PLT_AS_ADDRESS
             ? as_plt_entry(addresses, id, entry)
             : entry;
}

static void write_symbols(void *job, u32 begin, u32 end) {
  const Image *image = job;
  const Dynamic *dynamic = &image->addresses->tables->dynamic;
  ElfSymbol *entries = table_data(image, TABLE_DYNSYM);
  ElfHalf *versions = has_versions(&dynamic->versions) ? table_data(image, TABLE_VERSYM) : NULL;
  for (u32 i = begin; i < end; i++) {
    entries[i] = i ? describe_symbol_at(image, i) : (ElfSymbol){0};
    if (versions)
      versions[i].value =
          i ? version_of(&dynamic->versions, image->addresses->symbols, dynamic->symbols.symbols[i])
            : VER_NDX_LOCAL;
  }
}

// .gnu.hash is a Bloom filter that turns most lookups away, each bucket's first symbol, and the
// symbols' hashes, in which the low bit marks the end of a bucket.
enum { FILTER_SHIFT = 26 };

typedef struct {
  const DynamicSymbols *table;
  u32 word_bits;
  u8 *filter;
  ElfWord *buckets, *chains;
} GnuHash;

static void set_bit(u8 *bits, u32 number) { SET_BITS(&bits[number / 8], 1 << number % 8); }

static void chain_symbols(void *job, u32 begin, u32 end) {
  const GnuHash *out = job;
  const DynamicSymbols *table = out->table;
  const u32 *hashes = table->gnu_hashes + table->first_findable;
  u32 count = table->count - table->first_findable;
  for (u32 i = begin; i < end; i++) {
    u32 hash = hashes[i], bucket = hash % table->bucket_count;
    u32 width = out->word_bits, word = hash & (table->filter_size * 8 - 1) & -width;
    set_bit(out->filter, word + (hash & (width - 1)));
    set_bit(out->filter, word + ((hash >> FILTER_SHIFT) & (width - 1)));
    if (i == 0 || hashes[i - 1] % table->bucket_count != bucket)
      out->buckets[bucket].value = table->first_findable + i;
    bool is_last = i + 1 == count || hashes[i + 1] % table->bucket_count != bucket;
    out->chains[i].value = (hash & ~1U) | is_last;
  }
}

static void write_gnu_hash(const Image *image, const DynamicSymbols *table) {
  u32 word = image->target->class->word;
  u32 header[] = {table->bucket_count, table->first_findable, table->filter_size / word,
                  FILTER_SHIFT};
  u8 *out = memcpy(table_data(image, TABLE_GNU_HASH), header, sizeof header);
  u64 filter_size = table->filter_size;
  GnuHash hash = {table, 8 * word, allocate(filter_size),
                  .buckets = (ElfWord *)(out + sizeof header + filter_size)};
  hash.chains = hash.buckets + table->bucket_count;
  memset(hash.buckets, 0, table->bucket_count * sizeof(ElfWord));
  parallel_ranges(table->count - table->first_findable, FINE_GRAIN, chain_symbols, &hash);
  memcpy(out + sizeof header, hash.filter, filter_size);
}

// .hash has each bucket's first symbol, and each symbol's next.
typedef struct {
  const Resolution *resolution;
  const DynamicSymbols *table;
  Keyed *order;
  ElfWord *buckets, *chains;
} SysvHash;

static void key_by_bucket(void *job, u32 begin, u32 end) {
  const SysvHash *out = job;
  for (u32 i = begin; i < end; i++)
    out->order[i] = keyed(sysv_hash(dynamic_name_of(out->resolution, out->table->symbols[i + 1])) %
                              out->table->count,
                          i + 1);
}

static void link_buckets(void *job, u32 begin, u32 end) {
  const SysvHash *out = job;
  for (u32 i = begin; i < end; i++) {
    Keyed item = out->order[i];
    if (i == 0 || key_of(out->order[i - 1]) != key_of(item))
      out->buckets[key_of(item)].value = value_of(item);
    else
      out->chains[value_of(out->order[i - 1])].value = value_of(item);
  }
}

static void write_sysv_hash(const Image *image, const DynamicSymbols *table) {
  ElfWord *words = memset(table_data(image, TABLE_SYSV_HASH), 0, sysv_hash_size(table));
  words[0].value = words[1].value = table->count;
  u32 count = table->count - 1;
  SysvHash hash = {image->addresses->symbols->resolution, table, NEW_ARRAY(Keyed, count), words + 2,
                   words + 2 + table->count};
  parallel_ranges(count, FINE_GRAIN, key_by_bucket, &hash);
  hash.order = sort_by_key(hash.order, count, table->count);
  parallel_ranges(count, FINE_GRAIN, link_buckets, &hash);
}

typedef struct {
  const Symbols *symbols;
  const DynamicSymbols *table;
  ElfReloc *relocs, *unsorted;
  Keyed *order;
} RelocSort;

static void key_by_symbol(void *job, u32 begin, u32 end) {
  const RelocSort *sort = job;
  for (u32 i = begin; i < end; i++) {
    sort->unsorted[i] = sort->relocs[i];
    u32 index = sort->relocs[i].symbol;
    bool is_late = sort->symbols->exports_ifuncs &&
                   is_preemptible_ifunc(sort->symbols, sort->table->symbols[index]);
    sort->order[i] = keyed(is_late ? sort->table->count + index : index, i);
  }
}

static void put_in_order(void *job, u32 begin, u32 end) {
  const RelocSort *sort = job;
  for (u32 i = begin; i < end; i++)
    sort->relocs[i] = sort->unsorted[value_of(sort->order[i])];
}

// The loader remembers its last lookup, so programs start faster with each symbol's uses together.
// Those of the output's own ifuncs come last, since a resolver may read what the others fill in.
static void sort_relocs_by_symbol(const Image *image, const Dynamic *dynamic) {
  u32 count = dynamic->relocs.copies - dynamic->relocs.first_other;
  if (!count)
    return;
  const Symbols *symbols = image->addresses->symbols;
  RelocSort sort = {symbols, &dynamic->symbols,
                    (ElfReloc *)table_data(image, TABLE_RELA_DYN) + dynamic->relocs.first_other,
                    NEW_ARRAY(ElfReloc, count), NEW_ARRAY(Keyed, count)};
  parallel_ranges(count, 4 * FINE_GRAIN, key_by_symbol, &sort);
  sort.order =
      sort_by_key(sort.order, count, (1 + symbols->exports_ifuncs) * dynamic->symbols.count);
  parallel_ranges(count, 4 * FINE_GRAIN, put_in_order, &sort);
}

static u64 value_of_entry(const Addresses *addresses, const DynamicEntry *entry) {
  switch (entry->kind) {
  case ENTRY_TABLE:
    return table_address(addresses, entry->value);
  case ENTRY_PACKED_SIZE:
    return addresses->layout->packed_relocs.count * addresses->tables->class->word;
  case ENTRY_OUTPUT:
    return addresses->layout->outputs[entry->value].address;
  case ENTRY_OUTPUT_SIZE:
    return addresses->layout->outputs[entry->value].size;
  case ENTRY_SYMBOL:
    return addresses->globals[entry->value].value;
  case ENTRY_NUMBER:
    break;
  }
  return entry->value;
}

void write_dynamic(const Image *image) {
  const Dynamic *dynamic = &image->addresses->tables->dynamic;
  if (!dynamic->entries.count)
    return;
  ElfDynamic *out = table_data(image, TABLE_DYNAMIC);
  EACH(entry, dynamic->entries)
    *out++ = (ElfDynamic){entry->tag, value_of_entry(image->addresses, entry)};
  memcpy(table_data(image, TABLE_DYNSTR), dynamic->strings.items, dynamic->strings.count);
  parallel_ranges(dynamic->symbols.count, FINE_GRAIN / 2, write_symbols, (void *)image);
  if (table_size(image, TABLE_GNU_HASH))
    write_gnu_hash(image, &dynamic->symbols);
  if (table_size(image, TABLE_SYSV_HASH))
    write_sysv_hash(image, &dynamic->symbols);
  PackedRelocs packed = image->addresses->layout->packed_relocs;
  for (u64 i = 0, word = image->target->class->word; i < packed.count; i++)
    store_word(image->target->class, (u8 *)table_data(image, TABLE_RELR_DYN) + i * word,
               packed.items[i]);
  sort_relocs_by_symbol(image, dynamic);
}
