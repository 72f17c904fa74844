// Writing .gdb_index, which gdb_index.h explains. Sorting the units' names by their numbers brings
// each name's *entries* together, and such a run is its CU vector. The numbers depend on the timing
// of threads, so the symbols are then put in the order of their first entries.
#include "elf/debug/gdb_index.h"

#include "base/diagnostics.h"
#include "base/parallel.h"
#include "elf/debug/units.h"

enum { VERSION = 8, KIND_SHIFT = 28 };

typedef struct {
  u32 version;
  u32 cu_list, types_cu_list, address_area, symbol_table, constant_pool; // Offsets in the section.
} IndexHeader;

// The lists of units and addresses

typedef VEC(const DebugUnit *) NumberedUnits;

static void put32(Buffer *out, u32 value) { append(out, &value, sizeof value); }
static void put64(Buffer *out, u64 value) { append(out, &value, sizeof value); }

static void add_unit_list(Buffer *out, const DebugUnits *units, bool of_types,
                          NumberedUnits *numbered) {
  EACH(unit, units->all) {
    if (unit->is_type != of_types)
      continue;
    PUSH(numbered, unit);
    put64(out, unit->offset);
    put64(out, unit->is_type ? unit->type_offset : unit->size);
    if (unit->is_type)
      put64(out, unit->signature);
  }
}

static void add_address_area(Buffer *out, NumberedUnits units) {
  for (u32 number = 0; number < units.count; number++)
    EACH(range, units.items[number]->ranges) {
      put64(out, range->start);
      put64(out, range->end);
      put32(out, number);
    }
}

// Grouping the entries by name

typedef struct {
  NumberedUnits units;
  const Interner *names;
  u64 *first_entries; // Indexed by unit.
  u32 entry_count;
  u32 *values;    // Indexed by entry: its unit's number, with the symbol's kind on top.
  Keyed *by_name; // Entries, keyed by name.
  IdList runs;    // Where each name starts in `by_name`.
  Keyed *symbols; // Indexes in `runs`, keyed by their first entries.

  // These are parallel to `symbols`, once that is sorted. The offsets are in the constant pool.
  u64 *vector_offsets, *name_offsets;
  u32 *hashes;
  u8 *pool;
} SymbolLister;

static void list_entries(void *context, u32 unit) {
  const SymbolLister *lister = context;
  u32 entry = lister->first_entries[unit];
  EACH(list, lister->units.items[unit]->name_lists)
    EACH(name, *list) {
      lister->values[entry] = value_of(*name) << KIND_SHIFT | unit;
      lister->by_name[entry] = keyed(key_of(*name), entry);
      entry++;
    }
}

static bool starts_run(const void *context, u32 index) {
  const Keyed *by_name = context;
  return !index || key_of(by_name[index - 1]) != key_of(by_name[index]);
}

static void key_by_first_entry(void *context, u32 begin, u32 end) {
  const SymbolLister *lister = context;
  for (u32 run = begin; run < end; run++)
    lister->symbols[run] = keyed(value_of(lister->by_name[lister->runs.items[run]]), run);
}

static void check_size(u64 size) {
  if (size > UINT32_MAX)
    fatal(".gdb_index would take more than the 4 GiB that its format allows");
}

static void group_entries(SymbolLister *lister) {
  lister->first_entries = NEW_ARRAY(u64, lister->units.count);
  for (u32 unit = 0; unit < lister->units.count; unit++)
    EACH(list, lister->units.items[unit]->name_lists)
      lister->first_entries[unit] += list->count;
  u64 count = lister->entry_count = prefix_sum(lister->first_entries, lister->units.count, 0);
  check_size(count * sizeof(u32));
  lister->values = NEW_SHARED_ARRAY(u32, count);
  lister->by_name = NEW_SHARED_ARRAY(Keyed, count);
  parallel_for(lister->units.count, list_entries, lister);
  lister->by_name = sort_by_key(lister->by_name, count, interned_limit(lister->names));
  lister->runs = parallel_filter(count, starts_run, lister->by_name);
  lister->symbols = NEW_SHARED_ARRAY(Keyed, lister->runs.count);
  parallel_ranges(lister->runs.count, 4 * FINE_GRAIN, key_by_first_entry, lister);
  lister->symbols = sort_by_key(lister->symbols, lister->runs.count, count);
}

// The constant pool and the symbol table

static KeyedList entries_of(const SymbolLister *lister, u32 symbol) {
  u32 run = value_of(lister->symbols[symbol]), start = lister->runs.items[run];
  u32 end = run + 1 < lister->runs.count ? lister->runs.items[run + 1] : lister->entry_count;
  return (KeyedList){lister->by_name + start, .count = end - start};
}

static Text name_of_symbol(const SymbolLister *lister, u32 symbol) {
  return interned_text(lister->names, key_of(*entries_of(lister, symbol).items));
}

// Replaces the entries in a run by their values, without the repeats that overloads give.
static void measure_symbols(void *context, u32 begin, u32 end) {
  const SymbolLister *lister = context;
  for (u32 symbol = begin; symbol < end; symbol++) {
    KeyedList entries = entries_of(lister, symbol);
    u32 count = 0;
    EACH(entry, entries) {
      Keyed value = keyed(key_of(*entry), lister->values[value_of(*entry)]);
      if (!count || entries.items[count - 1] != value)
        entries.items[count++] = value;
    }
    lister->vector_offsets[symbol] = (1 + (u64)count) * sizeof(u32);
    lister->name_offsets[symbol] = name_of_symbol(lister, symbol).size + 1;
  }
}

enum { HASH_FACTOR = 67, HASH_BLOCK = 16 };

static ALWAYS_INLINE u32 hash_term(u8 byte) {
  return (u8)(byte + ((u8)(byte - 'A') < 26 ? 'a' - 'A' : 0)) - 113;
}

// gdb's manual specifies this hash, and the probing in fill_symbol_table. It is a polynomial, so a
// block's terms can be computed side by side, and compilers use vector instructions for that.
static u32 hash_name(Text name, const u32 *powers) {
  u32 hash = 0, done = 0;
  for (; done + HASH_BLOCK <= name.size; done += HASH_BLOCK) {
    const char *block = name.data + done;
    hash *= powers[0] * HASH_FACTOR;
    for (u32 i = 0; i < HASH_BLOCK; i++)
      hash += hash_term(block[i]) * powers[i];
  }
  for (; done < name.size; done++)
    hash = hash * HASH_FACTOR + hash_term(name.data[done]);
  return hash;
}

static void write_symbols(void *context, u32 begin, u32 end) {
  const SymbolLister *lister = context;
  u32 powers[HASH_BLOCK];
  for (u32 i = HASH_BLOCK, power = 1; i--; power *= HASH_FACTOR)
    powers[i] = power;
  for (u32 symbol = begin; symbol < end; symbol++) {
    const Keyed *values = entries_of(lister, symbol).items;
    ElfWord *vector = (ElfWord *)(lister->pool + lister->vector_offsets[symbol]);
    vector->value =
        (lister->vector_offsets[symbol + 1] - lister->vector_offsets[symbol]) / sizeof(u32) - 1;
    for (u32 i = 0; i < vector->value; i++)
      vector[1 + i].value = value_of(values[i]);
    Text name = name_of_symbol(lister, symbol);
    memcpy(lister->pool + lister->name_offsets[symbol], name.data, name.size);
    lister->hashes[symbol] = hash_name(name, powers);
  }
}

// A name's offset is never 0, so a slot is 0 only if it is empty.
static void fill_symbol_table(const SymbolLister *lister, u8 *table, u32 slot_count) {
  enum { AHEAD = 16 };
  u64 mask = slot_count - 1, count = lister->runs.count;
  for (u32 symbol = 0; symbol < count; symbol++) {
    prefetch(table + (lister->hashes[min(symbol + AHEAD, count - 1)] & mask) * sizeof(u64));
    u64 hash = lister->hashes[symbol], slot = hash & mask;
    while (load64(table + slot * sizeof(u64)))
      slot = (slot + ((hash * 17 & mask) | 1)) & mask;
    store64(table + slot * sizeof(u64),
            lister->vector_offsets[symbol] << 32 | lister->name_offsets[symbol]);
  }
}

// Returns the size of the constant pool.
static u64 lay_out_pool(SymbolLister *lister) {
  u32 count = lister->runs.count;
  lister->vector_offsets = NEW_SHARED_ARRAY(u64, count + 1);
  lister->name_offsets = NEW_SHARED_ARRAY(u64, count);
  lister->hashes = NEW_SHARED_ARRAY(u32, count);
  parallel_ranges(count, FINE_GRAIN, measure_symbols, lister);
  return prefix_sum(lister->name_offsets, count, prefix_sum(lister->vector_offsets, count + 1, 0));
}

Bytes make_gdb_index(Bytes image, const ImageSections *sections, const Link *link) {
  DebugUnits units = read_debug_units(image, sections, link);
  SymbolLister lister = {.names = units.names};
  IndexHeader header = {.version = VERSION, .cu_list = sizeof header};
  Buffer lists = {0};
  append(&lists, &header, sizeof header);
  add_unit_list(&lists, &units, false, &lister.units);
  header.types_cu_list = lists.count;
  add_unit_list(&lists, &units, true, &lister.units);
  header.address_area = lists.count;
  add_address_area(&lists, lister.units);
  header.symbol_table = lists.count;

  group_entries(&lister);
  u64 slot_count = (u64)1 << ceil_log2((u64)lister.runs.count * 4 / 3 + 2);
  u64 pool_offset = header.symbol_table + slot_count * sizeof(u64);
  u64 size = pool_offset + lay_out_pool(&lister);
  check_size(size);
  header.constant_pool = pool_offset;
  u8 *out = memcpy(allocate_for_threads(size), lists.items, lists.count);
  lister.pool = out + pool_offset;
  parallel_ranges(lister.runs.count, FINE_GRAIN, write_symbols, &lister);
  fill_symbol_table(&lister, out + header.symbol_table, slot_count);
  return (Bytes){memcpy(out, &header, sizeof header), size};
}
